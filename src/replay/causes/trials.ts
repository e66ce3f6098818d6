// Puts sets of old styles back, and says what still differs from the baseline's frame.
import type { Difference } from "../../diff/difference.ts";
import { grow, INK_MARGIN, overlap } from "../../take/boxes.ts";
import type { Screen } from "../../diff/screen/pixels.ts";
import type { TrialLook } from "../../page/app-window.ts";
import type { ChangedPage } from "../../recorder/planner.ts";
import { MOST_STYLE_TRIALS } from "../../rules/limits.ts";
import type { Box, LayoutItem } from "../../schema/evidence.ts";
import type { Pixels } from "../../take/pixels.ts";
import { frameHash } from "../../take/screenshot-encoder.ts";
import { decodeScreenshot } from "../../take/screenshot.ts";
import type { StyleChange } from "./changes.ts";

/** In a colour's channel. A part of a page that is drawn again may come out a few levels off. */
const TOLERANCE = 6;

export interface Trial {
  /** A rough look, which is enough to search by: 1 for each pixel of the old frame that is not back, and their number. */
  wrong: Uint8Array;
  count: number;
  /** What the comparer finds. Only this proves anything. */
  differences: () => Difference[];
}

export interface Judge {
  old: Screen;
  /** Places that vary by themselves. */
  varying: Box[];
  compare: (old: Screen, now: Screen) => Difference[];
}

export class Trials {
  readonly #page: ChangedPage;
  readonly #judge: Judge;
  readonly #deadline: number;
  readonly #done = new Map<string, Trial | undefined>();
  /** Many sets give the same frame. */
  readonly #byFrame = new Map<string, Trial>();

  constructor(page: ChangedPage, judge: Judge, deadline: number) {
    this.#page = page;
    this.#judge = judge;
    this.#deadline = deadline;
  }

  get hasTouched(): boolean {
    return this.#done.size > 0;
  }

  /** The page as the step left it. */
  asShown(): Trial | undefined {
    return this.#trialOf({ ...this.#page.evidence, png: this.#page.png });
  }

  /** Undefined once time or tries have run out. */
  async with(changes: StyleChange[]): Promise<Trial | undefined> {
    const key = JSON.stringify(changes.map((change) => change.key).sort());
    const isSpent = this.#done.size >= MOST_STYLE_TRIALS || performance.now() > this.#deadline;
    if (!this.#done.has(key) && !isSpent) {
      this.#done.set(key, undefined);
      this.#done.set(key, this.#trialOf(await this.#page.look(changes.flatMap(({ edits }) => edits))));
    }
    return this.#done.get(key);
  }

  /** The page with nothing put back. One that has come right by itself would prove any cause. */
  async control(): Promise<Trial | undefined> {
    return this.#trialOf(await this.#page.look([]));
  }

  /** The fewest of `changes` that bring back all that `goal` does. It is more than that if the tries run out. */
  async narrow(changes: StyleChange[], goal: Trial, kept: StyleChange[] = []): Promise<StyleChange[]> {
    if (changes.length <= 1) return changes;
    const halves = [changes.slice(0, changes.length >> 1), changes.slice(changes.length >> 1)] as const;
    for (const half of halves) {
      const trial = await this.with([...kept, ...half]);
      if (!trial) return changes;
      if (isAsGood(trial, goal)) return this.narrow(half, goal, kept);
    }
    const first = await this.narrow(halves[0], goal, [...kept, ...halves[1]]);
    return [...first, ...(await this.narrow(halves[1], goal, [...kept, ...first]))];
  }

  #trialOf(look: TrialLook | undefined): Trial | undefined {
    const { old, varying, compare } = this.#judge;
    const before = old.pixels();
    if (!look?.png || !before) return undefined;
    const { png, layout, masks, viewport, parts } = look;
    const frame = frameHash(png);
    const known = this.#byFrame.get(frame);
    if (known) return known;
    const evidence = { ...this.#page.evidence, layout, masks, viewport, parts, frame, document: undefined };
    const hidden = [...old.evidence.masks, ...masks].map(({ box }) => box);
    const ignored = [...hidden, ...varying, ...otherTexts(old.evidence.layout, layout)];
    const wrong = wrongPixels(before, decodeScreenshot(png), ignored, before.width / old.evidence.viewport[0]);
    let differences: Difference[] | undefined;
    const trial: Trial = {
      wrong,
      count: wrong.reduce((sum, one) => sum + one, 0),
      differences: () =>
        (differences ??= compare(
          { ...old, evidence: { ...old.evidence, document: undefined } },
          { evidence, pixels: () => decodeScreenshot(png) },
        )),
    };
    this.#byFrame.set(frame, trial);
    return trial;
  }
}

export function isAsGood(trial: Trial, goal: Trial): boolean {
  return trial === goal || !trial.wrong.some((wrong, at) => wrong > (goal.wrong[at] ?? 0));
}

/** Where a text stands for another, as a clock's or an id's does. A text that is only missing may be a style's doing. */
function otherTexts(old: LayoutItem[], now: LayoutItem[]): Box[] {
  const wordsOf = ({ text, value }: LayoutItem): string => `${text ?? ""}\n${value ?? ""}`;
  const lone = (own: LayoutItem[], other: LayoutItem[]): Box[] => {
    const known = new Set(["\n", ...other.map(wordsOf)]);
    return own.flatMap((item) => (item.ticked === undefined && known.has(wordsOf(item)) ? [] : [item.box]));
  };
  const [gone, added] = [lone(old, now), lone(now, old)];
  const meeting = (own: Box[], other: Box[]): Box[] => own.filter((box) => other.some((one) => overlap(box, one) > 0));
  return [...meeting(gone, added), ...meeting(added, gone)];
}

function wrongPixels(old: Pixels, now: Pixels, ignored: Box[], scale: number): Uint8Array {
  const { width, height } = old;
  const wrong = new Uint8Array(width * height).fill(1);
  const [was, is, across] = [old.data, now.data, Math.min(width, now.width)];
  for (let y = 0; y < Math.min(height, now.height); y++) {
    const [from, to] = [y * width * 4, y * now.width * 4];
    wrong.fill(0, y * width, y * width + across);
    if (Buffer.compare(was.subarray(from, from + across * 4), is.subarray(to, to + across * 4)) === 0) continue;
    for (let at = 0; at < across * 4; at++)
      if (Math.abs((was[from + at] ?? 0) - (is[to + at] ?? 0)) > TOLERANCE) wrong[y * width + (at >> 2)] = 1;
  }
  for (const box of ignored) {
    const [x, y, wide, high] = grow(box, INK_MARGIN).map((side) => Math.round(side * scale)) as Box;
    const [left, right] = [Math.max(0, x), Math.min(width, x + wide)];
    for (let row = Math.max(0, y); row < Math.min(height, y + high) && left < right; row++)
      wrong.fill(0, row * width + left, row * width + right);
  }
  return wrong;
}
