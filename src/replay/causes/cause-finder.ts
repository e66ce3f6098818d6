// Looks into a page that has not become what it was, for the styles that are to blame.
import { shorten } from "../../base/text.ts";
import { screenOf } from "../../diff/compare-takes.ts";
import { marksOf } from "../../diff/difference.ts";
import type { PassingStates } from "../../diff/passing/passing-states.ts";
import { area, overlap } from "../../take/boxes.ts";
import { compareScreens, type ScreenComparison } from "../../diff/screen/screen.ts";
import type { StyledElement } from "../../page/world/styles-api.ts";
import type { ChangedPage } from "../../recorder/planner.ts";
import { HURRIED_STYLE_SEARCH_MS, STYLE_SEARCH_A_TAKE_MS, STYLE_SEARCH_MS } from "../../rules/limits.ts";
import type { Cause } from "../../schema/cause.ts";
import type { Box } from "../../schema/evidence.ts";
import type { Take } from "../../take/reader.ts";
import type { Step } from "../../take/records.ts";
import { decodeScreenshot } from "../../take/screenshot.ts";
import { unpackStyles } from "../../take/styles.ts";
import { changesBetween, type StyleChange } from "./changes.ts";
import { explain, type Explanation, isVisible, persists } from "./search.ts";
import { type Judge, Trials } from "./trials.ts";

const LONGEST_VALUE = 200;

export class CauseFinder {
  readonly #take: Take;
  readonly #comparison: ScreenComparison;
  /** The marks of earlier steps' findings. A finding that lasts is told once, and so needs one cause. */
  readonly #told = new Set<string>();
  /** The keys of the changes that those came from. */
  readonly #known = new Set<string>();
  #spent = 0;

  constructor(take: Take, comparison: ScreenComparison) {
    this.#take = take;
    this.#comparison = comparison;
  }

  async find(recorded: Step, page: ChangedPage, passing: PassingStates): Promise<Step["causes"]> {
    const against = recorded.evidence.frame;
    if (!this.#comparison.pixels || against === undefined || this.#spent >= STYLE_SEARCH_A_TAKE_MS) return undefined;
    const start = performance.now();
    try {
      const found = await this.#search(recorded, page, passing);
      return found.length > 0 ? { against, found } : undefined;
    } finally {
      this.#spent += performance.now() - start;
    }
  }

  async #search(
    recorded: Step,
    page: ChangedPage,
    passing: PassingStates,
  ): Promise<NonNullable<Step["causes"]>["found"]> {
    const start = performance.now();
    const old = unpackStyles(this.#take.styleRecords(recorded.styles));
    const differing = old ? changesBetween(old, page.lines) : [];
    if (differing.every(({ of }) => of === "scroll")) return [];
    const judge: Judge = {
      old: screenOf(this.#take, recorded),
      varying: this.#comparison.excuses.varyingPixels(recorded.index),
      compare: (before, after) => [...compareScreens(before, after, recorded.index, { ...this.#comparison, passing })],
    };
    const all = judge
      .compare(judge.old, { evidence: page.evidence, pixels: () => decodeScreenshot(page.png) })
      .filter(isVisible);
    const wanted = all.filter((finding) => marksOf(finding).some((mark) => !this.#told.has(mark)));
    for (const mark of all.flatMap(marksOf)) this.#told.add(mark);
    if (wanted.length === 0) return [];

    const styled = (await page.styledElements(differing.map(({ subjects }) => subjects))) ?? [];
    const elements = new Map(differing.map((change, at) => [change, styled[at] ?? []]));
    const changes = differing.filter((change) => elements.get(change)?.length);
    const isHurried =
      recorded.index < this.#take.steps.length - 1 &&
      page.evidence.passing?.some(({ timed, floats, until }) => timed && floats && until === undefined);
    const time = Math.min(isHurried ? HURRIED_STYLE_SEARCH_MS : STYLE_SEARCH_MS, STYLE_SEARCH_A_TAKE_MS - this.#spent);
    const trials = new Trials(page, judge, (isHurried ? performance.now() : start) + time);
    let explained: Explanation[] = [];
    try {
      explained = await explain({ all, wanted }, changes, this.#known, trials);
      const control = trials.hasTouched ? await trials.control() : undefined;
      explained = explained.filter(({ finding }) => persists(finding, control, trials.asShown()));
    } finally {
      if (trials.hasTouched) await page.restore();
    }
    for (const { key } of explained.flatMap((one) => one.changes)) this.#known.add(key);
    return Promise.all(
      explained.map(async ({ finding: { kind, box }, changes: own, proved }) => {
        const element = nearest(
          own.flatMap((change) => elements.get(change) ?? []),
          box,
        );
        return { kind, box, cause: { ...wordsOf(own), proved, element, ...(await placeOf(own[0], page)) } };
      }),
    );
  }
}

function wordsOf(changes: StyleChange[]): Omit<Cause, "proved"> {
  const [first] = changes;
  const joined = (part: "property" | "before" | "after"): string | undefined => {
    const parts = changes.map(({ told }) => told[part]);
    return parts.some(Boolean) ? shorten(parts.map((one) => one ?? "none").join("; "), LONGEST_VALUE) : undefined;
  };
  const kind = first?.of === "class" ? "class" : "style";
  return {
    kind,
    rule: first?.told.rule,
    property: joined("property"),
    before: joined("before"),
    after: joined("after"),
  };
}

/** The one that is most like the finding's box, or else the closest. */
function nearest(elements: StyledElement[], place: Box): string | undefined {
  const score = ({ box }: StyledElement): number =>
    overlap(box, place) / (area(box) + area(place) || 1) ||
    -Math.hypot(box[0] - place[0], box[1] - place[1]) - (area(box) ? 0 : 1e6);
  return elements.toSorted((a, b) => score(b) - score(a))[0]?.name;
}

async function placeOf(
  change: StyleChange | undefined,
  page: ChangedPage,
): Promise<Pick<Cause, "file" | "line" | "inBase">> {
  const source = change?.source;
  if (!source) return {};
  if ("inBase" in source) return source.inBase ? { ...source.inBase, inBase: true } : {};
  return (
    ("rule" in source
      ? await page.placeOf(source.rule, source.property)
      : page.placeOfClasses(source.classes, source.gained)) ?? {}
  );
}
