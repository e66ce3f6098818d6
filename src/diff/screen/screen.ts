import { quote } from "../../base/text.ts";
import { describeExit, type Dialog, type Evidence, type LayoutItem, showsDialog } from "../../schema/evidence.ts";
import { isProgramAddress } from "../../schema/programs.ts";
import { type Difference, summarize } from "../difference.ts";
import type { Excuses, Ticks } from "../excuses/excuses.ts";
import { withMovingPictures } from "../passing/moving-pictures.ts";
import type { PassingStates } from "../passing/passing-states.ts";
import { withMasks } from "./masks.ts";
import { comparePixels, type PixelComparison, type Screen } from "./pixels.ts";
import { compareText, type TextComparison } from "./text.ts";
import { excusedPixels, sawOtherParts } from "./watched-steps.ts";

const TEXTS_AT_MOST = 20;

export interface ScreenComparison {
  excuses: Excuses;
  /** Whether both runs have the same fonts, and whether their pixels are compared. */
  drawnAlike: boolean;
  pixels: boolean;
  /** What the two runs changed by themselves, which is left out. */
  passing?: PassingStates;
  onScene?: PixelComparison["onScene"];
}

/** The dialogs of a desktop program, which are in its layout. One without a title goes by what it says. */
function windowsOf({ url, layout }: Evidence): Dialog[] {
  const roots = isProgramAddress(url)
    ? layout.filter(({ parent, role }) => parent === undefined && role.endsWith("dialog"))
    : [];
  const firstTextOf = (root: LayoutItem): string | undefined =>
    layout.slice(layout.indexOf(root)).find(({ text }) => text)?.text;
  return roots.map((root) => ({ type: "dialog", message: root.name || (firstTextOf(root) ?? "") }));
}

/** Compares what two steps show: URL, title, dialogs, text and pixels. Lazy, so that a caller can stop at the first. */
export function* compareScreens(
  recorded: Screen,
  shown: Screen,
  step: number,
  { excuses, drawnAlike, pixels, passing, onScene }: ScreenComparison,
): Generator<Difference> {
  const [earlier, later] = withMasks(recorded, shown, step, excuses);
  const still = withMovingPictures(
    step,
    earlier.evidence,
    later.evidence,
    excuses,
    (box) => passing?.hasMoved(box) ?? true,
  );
  const atRest = passing?.atRest(step, still.before, still.after) ?? { ...still, hasPushed: false };
  const [before, after] = [
    { ...earlier, evidence: atRest.before },
    { ...later, evidence: atRest.after },
  ];
  const [old, now] = [before.evidence, after.evidence];
  const differ = (kind: string, was: string, is: string, ticks?: Ticks): Pick<Difference, "clues"> | undefined => {
    const clue = excuses.check({ kind, step }, was, is, ticks);
    return clue && { clues: was && is ? [clue] : [] };
  };

  // Whether a slow mock has answered by the time that its test goes on is a matter of timing.
  const unseen = old.watched === "hurried" || now.watched === "hurried" || !old.held !== !now.held;
  const moved = !unseen && differ("page", old.url, now.url);
  if (moved) {
    const [was, is] = [excuses.local("before", old.url), excuses.local("after", now.url)];
    yield { kind: "navigation", message: `The page was ${was} and is now ${is}.`, before: was, after: is, ...moved };
  }

  const [then, today] = [old, now].map(({ exit }) => (exit ? `has ${describeExit(exit)}` : "is running"));
  if (then !== today) {
    yield {
      kind: "navigation",
      message: `The program ${today}, where in the take it ${then}.`,
      before: then,
      after: today,
    };
    return;
  }

  const told = (dialogs: Dialog[]): string =>
    dialogs
      .map(
        ({ type, message, buttons }) => `${type} ${quote(message, 2000)}${buttons ? ` (${buttons.join(", ")})` : ""}`,
      )
      .join(", ");
  const [was = "", is = ""] = [old, now].map((evidence) => told([...evidence.dialogs, ...windowsOf(evidence)]));
  const asked = differ("dialog", was, is);
  if (asked) {
    const message =
      was && is ? `${was} is now ${is}` : was ? `${was} no longer opens` : `${is} opens, which it did not`;
    yield { kind: "dialog", message: `The ${message}.`, before: was || undefined, after: is || undefined, ...asked };
  }
  // A page cannot be looked at while a dialog is open.
  if (showsDialog(old) || showsDialog(now) || unseen) return;

  const retitled = differ("title", old.title, now.title, { before: old.titleTicked, after: now.titleTicked });
  if (retitled) {
    const message = `Title: ${quote(old.title)} is now ${quote(now.title)}`;
    yield { kind: "text", message, before: old.title, after: now.title, ...retitled };
  }
  if (sawOtherParts(old, now)) return;
  const text = compareText(old, now, step, { excuses, drawnAlike });
  yield* text.findings.slice(0, TEXTS_AT_MOST);
  const rest = text.findings.slice(TEXTS_AT_MOST);
  if (rest.length > 0) yield summarize(rest, { kind: "text", message: `Text differs in ${rest.length} more places.` });

  const explained = text.changes.flatMap(({ was, is }) => [was, is].flatMap((item) => (item ? [item.box] : [])));
  const excused = pixels ? excusedPixels(old, now, [...explained, ...excuses.varyingPixels(step)]) : undefined;
  const isWatched = (old.watched ?? now.watched) !== undefined;
  const ignored = isWatched ? (excused ?? []) : [];
  const drawn = excused ? comparePixels(before, after, { step, excuses, text, ignored, isWatched, onScene }) : [];
  yield* drawn;
  if (text.findings.length + drawn.length === 0 && !atRest.hasPushed && !isPushedOutOfSight(text))
    yield* text.scrolled();
}

/** Whether texts that changed can account for those that are in sight in one run only. */
function isPushedOutOfSight({ changes, crossed }: TextComparison): boolean {
  if (changes.some(({ was, is }) => was?.box[3] !== is?.box[3])) return true;
  const reach = changes.reduce((sum, { was, is }) => sum + 1 + Math.abs((was?.box[2] ?? 0) - (is?.box[2] ?? 0)), 0);
  return crossed.every(({ was, is }) => ((was ?? is)?.box[2] ?? 0) <= reach);
}
