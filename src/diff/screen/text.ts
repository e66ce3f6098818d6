import { describeElement, quote, TICKING } from "../../base/text.ts";
import type { Box, Evidence, LayoutItem } from "../../schema/evidence.ts";
import type { Difference } from "../difference.ts";
import type { Clue, Excuses } from "../excuses/excuses.ts";
import type { Side } from "../normalizer.ts";
import { align, alignBy, type Hunk, movesIn, roughOutline } from "./align.ts";
import { area, overlap, union } from "../../take/boxes.ts";
import { DocumentComparison, pathsOf } from "./document.ts";
import type { Change } from "./pushes.ts";
import { describeAll, describeChange, listOf } from "./wording.ts";

/** Where fonts differ, so does what fits in the viewport. This share of its height at each edge is then left out. */
const UNSURE_EDGE = 0.15;
/** Looking for each text's partner by its place takes time by the square of their number. */
const MOST_PLACED = 500;

interface TextEntry {
  item: LayoutItem;
  /** What it says, as it is compared. */
  words: string;
  value: string;
  key: string;
}

export interface TextComparison {
  findings: Difference[];
  /** The items with text that stand for each other. */
  pairs: [LayoutItem, LayoutItem][];
  /** Texts that differ, came or went, excused or not. Their pixels are not compared, and they may push others. */
  changes: Change[];
  /** Those of them that are excused, and should have kept their colours. */
  tolerated: [LayoutItem, LayoutItem][];
  /** Further places whose pixels differ because of text. */
  explained: Box[];
  /** Texts that are in sight in one run only, and the findings that this is if nothing else accounts for it. */
  crossed: Change[];
  scrolled(): Difference[];
}

/** Each text and value of a step. One that is out of sight has a `path` and no box. */
export function shownTexts({ layout, document = [] }: Evidence): { text: string; box?: Box; path?: string }[] {
  const inSight = layout.flatMap(({ text, name, value, box }) =>
    [text ?? name, value].flatMap((one) => (one ? [{ text: one, box }] : [])),
  );
  const paths = pathsOf(document);
  const others = document.flatMap(({ text, item }, index) =>
    text && item === undefined ? [{ text, path: paths[index]?.text }] : [],
  );
  return [...inSight, ...others];
}

function entriesOf({ layout }: Evidence, side: Side, excuses: Excuses): TextEntry[] {
  const holders = new Set(layout.map(({ parent }) => parent));
  return layout.flatMap((item, index) => {
    // The name of a container is told by the heading or label that gives it.
    const said = item.text ?? (holders.has(index) ? undefined : item.name);
    if (said === undefined && item.value === undefined && !item.states) return [];
    const [words, value] = [excuses.comparable(side, said ?? ""), excuses.comparable(side, item.value ?? "")];
    return [{ item, words, value, key: `${words}\n${value}\n${item.states?.join() ?? ""}` }];
  });
}

const keyOf = ({ key }: TextEntry): string => key;
const placeOf = (entries: TextEntry[]): Box => union(entries.map(({ item }) => item.box));
const changesOf = (gone: TextEntry[], added: TextEntry[]): Change[] => [
  ...gone.map(({ item }) => ({ was: item })),
  ...added.map(({ item }) => ({ is: item })),
];

export function compareText(
  before: Evidence,
  after: Evidence,
  step: number,
  { excuses, drawnAlike }: { excuses: Excuses; drawnAlike: boolean },
): TextComparison {
  const document = DocumentComparison.of(before, after, step, excuses);
  const [old, now] = [entriesOf(before, "before", excuses), entriesOf(after, "after", excuses)];
  const isOut = ({ item }: TextEntry): boolean => document?.isOutOfSight(item) ?? false;
  const isIn = (entry: TextEntry): boolean => !isOut(entry);
  const aligned = align(old.filter(isIn), now.filter(isIn), keyOf, true);
  const [, height] = after.viewport;
  const isSure = ({ item: { box } }: TextEntry): boolean =>
    drawnAlike || (box[1] + box[3] > height * UNSURE_EDGE && box[1] < height * (1 - UNSURE_EDGE));

  const [left, came] = [old.filter(isOut), now.filter(isOut)];
  const result: TextComparison = {
    findings: [],
    pairs: [],
    changes: [],
    tolerated: [],
    explained: [],
    crossed: changesOf(left, came),
    scrolled: () => comeAndGone(left.filter(isSure), came.filter(isSure), ["out of sight now", "in sight now"]),
  };
  const told = new Set<LayoutItem>();
  const placed: [top: number, finding: Difference][] = [];
  const tell = (findings: Difference[], entries: TextEntry[]): void => {
    for (const { item } of findings.length > 0 ? entries : []) told.add(item);
    for (const finding of findings) placed.push([finding.box?.[1] ?? 0, finding]);
  };

  function comeAndGone(lost: TextEntry[], fresh: TextEntry[], states: [string, string], place?: Box): Difference[] {
    const findings = [...listed(lost, states[0], "before"), ...listed(fresh, states[1], "after")];
    if (findings.length === 0) return [];
    // Texts that are replaced by more or fewer are one place where any text may stand. Others come or go by themselves.
    const path = place ? undefined : [...lost, ...fresh].map(({ words }) => words).join(" ");
    const what = findings.map(({ message }) => message).join(". ");
    const site = { kind: "text", step, path, box: place ?? placeOf([...lost, ...fresh]) };
    const clue = excuses.checkVarying(site, "presence", what);
    return clue ? findings.map((finding) => ({ ...finding, clues: [{ ...clue, values: ["", what] }] })) : [];
  }

  function comparePair(was: TextEntry, is: TextEntry): Difference[] {
    const [old, now] = [was.item, is.item];
    result.pairs.push([old, now]);
    // What ticks may have done so between the reading of its text and the frame.
    const ticks = { before: old.ticked, after: now.ticked };
    const varies = old.text !== now.text || old.value !== now.value || (old.ticked ?? now.ticked) !== undefined;
    if (varies || was.key !== is.key) result.changes.push({ was: old, is: now });
    const site = { kind: "text", step, box: old.box };
    const clues =
      was.key === is.key || document?.showSameText(old, now)
        ? []
        : [excuses.check(site, was.words, is.words, ticks), excuses.check(site, was.value, is.value)];
    const unexcused = clues.filter((clue): clue is Clue => clue !== undefined);
    if (unexcused.length > 0 || old.states?.join() !== now.states?.join())
      return [{ ...replaced(was, is, clues[0] !== undefined, clues[1] !== undefined), clues: unexcused }];
    if (varies || was.key !== is.key || old.text?.includes(TICKING)) result.tolerated.push([old, now]);
    return [];
  }

  for (const [was, is] of aligned.pairs) tell(comparePair(was, is), [was, is]);

  const moves = areSwapped(aligned.hunks) ? [] : movesIn(aligned.hunks, keyOf);
  const moved = new Set(moves.flat());
  // The order in the document changed. Where the place did not, a person sees nothing of it.
  const hasShifted = ([a, b]: [TextEntry, TextEntry]): boolean => a.item.box.join() !== b.item.box.join();
  const seenMoving = moves.filter(hasShifted).map(([, entry]) => entry);
  for (const [was, is] of moves) result.pairs.push([was.item, is.item]);
  if (seenMoving.length > 0) {
    const message = `Text is in another order: ${listOf(seenMoving, nameOf)}`;
    // What stayed between the texts that moved has moved on the screen too.
    const box = placeOf([...moves.flat(), ...aligned.pairs.filter(hasShifted).flat()]);
    const clue = excuses.checkVarying({ kind: "text", step, box }, "order", message);
    const marks = seenMoving.map((entry) => `order ${entry.words}`);
    const finding = { kind: "text" as const, message, box: placeOf(seenMoving), marks };
    if (clue) tell([{ ...finding, clues: [{ ...clue, values: ["", message] }] }], moves.flat());
    result.explained.push(box);
  }

  for (const hunk of aligned.hunks) {
    const [gone, added] = [hunk.gone.filter((one) => !moved.has(one)), hunk.added.filter((one) => !moved.has(one))];
    const rest = replacementsOf({ ...hunk, gone, added });
    const own = rest.pairs.flatMap(([was, is]) => comparePair(was, is));
    result.changes = result.changes.concat(changesOf(rest.gone, rest.added));
    const [lost, fresh] = [rest.gone.filter(isSure), rest.added.filter(isSure)];
    // A text that has only changed its numbers makes no place in which any text may stand.
    const isReplaced = rest.gone.length * rest.added.length > 0 || rest.pairs.length > rest.alike;
    const uneven = comeAndGone(lost, fresh, ["gone", "new"], isReplaced ? placeOf([...gone, ...added]) : undefined);
    const isExcused = isReplaced && uneven.length === 0 && lost.length + fresh.length > 0;
    if (!isExcused) tell([...own, ...uneven], [...gone, ...added]);
  }
  const inSight = placed.sort(([a], [b]) => a - b).map(([, finding]) => finding);
  return { ...result, findings: inSight.concat(document?.findings(told) ?? []) };
}

/** Two texts that have each taken the other's place are two that changed. */
function areSwapped(hunks: Hunk<TextEntry>[]): boolean {
  const [gone, added] = [hunks.flatMap((hunk) => hunk.gone), hunks.flatMap((hunk) => hunk.added)];
  return gone.length <= 2 && gone.every((entry) => added.some(({ item }) => samePlace(item, entry.item)));
}

function samePlace(a: LayoutItem, b: LayoutItem): boolean {
  return a.role === b.role && overlap(a.box, b.box) > 0.5 * Math.min(area(a.box), area(b.box));
}

interface Replacements extends Pick<Hunk<TextEntry>, "gone" | "added"> {
  pairs: [TextEntry, TextEntry][];
  /** How many of the pairs have one outline. */
  alike: number;
}

/** Which new entry stands for which old one: the next in line when all have a partner, else by outline, then by place. */
function replacementsOf(hunk: Hunk<TextEntry>): Replacements {
  const { gone, added } = hunk;
  if (gone.length === added.length && gone.every(({ item }, index) => item.role === added[index]?.item.role))
    return { pairs: gone.map((entry, index) => [entry, added[index] ?? entry]), alike: 0, gone: [], added: [] };
  const outline = ({ item, words }: TextEntry): string => `${item.role} ${roughOutline(words)}`;
  const { pairs, hunks } = alignBy(hunk, [(entry) => `${outline(entry)} ${entry.item.box[1]}`, outline]);
  const alike = pairs.length;
  const free = new Set(hunks.flatMap((one) => one.added));
  const lost = hunks
    .flatMap((one) => one.gone)
    .filter((entry) => {
      const partner = free.size > MOST_PLACED ? undefined : [...free].find(({ item }) => samePlace(entry.item, item));
      if (!partner) return true;
      free.delete(partner);
      pairs.push([entry, partner]);
      return false;
    });
  return { pairs, alike, gone: lost, added: [...free] };
}

const wordsOf = ({ item }: TextEntry): string => item.text ?? item.name ?? item.value ?? "";

function nameOf(entry: TextEntry): string {
  const { role } = entry.item;
  return role === "text" ? quote(wordsOf(entry), 60) : describeElement({ role, name: wordsOf(entry) });
}

function listed(entries: TextEntry[], state: string, side: Side): Difference[] {
  if (entries.length === 0) return [];
  const message = describeAll(entries, nameOf, state);
  const marks = entries.map(({ words, value }) => `${state} ${words || value}`);
  return [{ kind: "text", message, box: placeOf(entries), marks, [side]: entries.map(wordsOf).join(" ") }];
}

function replaced(was: TextEntry, is: TextEntry, inWords: boolean, inValue: boolean): Difference {
  const { item } = is;
  // The marks are those that the document gives it, so that scrolling does not tell it again.
  const told = (change: ReturnType<typeof describeChange>, mark: string): Difference => ({
    kind: "text",
    ...change,
    box: union([was.item.box, item.box]),
    marks: [mark],
    details: [item.role, ...(item.states ?? [])],
  });
  if (inWords) {
    const subject = item.caption ?? (item.role === "text" ? undefined : item.role);
    return told(describeChange(subject, wordsOf(was), wordsOf(is)), `${was.words}\n${is.words}`);
  }
  const subject = describeElement({ role: item.role, name: item.name ?? item.text });
  if (was.item.role !== item.role) {
    const message = `${describeElement({ role: was.item.role, name: wordsOf(was) })} is now ${subject}`;
    return { kind: "text", message, before: was.item.role, after: item.role, box: item.box };
  }
  if (inValue)
    return told(describeChange(subject, was.item.value ?? "", item.value ?? "", false), `${was.value}\n${is.value}`);
  const [before = "", after = ""] = [was.item, item].map(({ states }) => states?.join(", ") ?? "");
  const message = `${subject} ${after ? `is now ${after}` : `is no longer ${before}`}${before && after ? `, and was ${before}` : ""}`;
  return { kind: "text", message, before, after, box: item.box };
}
