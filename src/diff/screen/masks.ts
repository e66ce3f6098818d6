// The user's masks, in both takes. A take that was made before a mask was added never located its element.
import { diffArrays } from "diff";
import { groupBy, pairUp } from "../../base/pairing.ts";
import type { Box, DocumentLine, Evidence, LayoutItem, Mask } from "../../schema/evidence.ts";
import { isProgramAddress } from "../../schema/programs.ts";
import type { Excuses } from "../excuses/excuses.ts";
import { tokensOf } from "../excuses/templates.ts";
import { area, grow, holds, overlap, union } from "../../take/boxes.ts";

/** How far a masked part of a line can be from the rest of that line: a space or two. */
const WORD_GAP = 16;

/** Keeps the place of a line that a mask covers in sight, by which the lines after it are named. */
export const LEFT_OUT: DocumentLine = { text: "", masked: true };

interface Shown {
  evidence: Evidence;
}

/** One take's screen, and what is to be left out of it. */
interface Side {
  layout: LayoutItem[];
  masks: Mask[];
  hidden: Set<LayoutItem>;
  /** Texts of which a part is masked, without that part. */
  cut: Map<LayoutItem, string>;
}

/** Two screens without the items that masks cover in either. Their `masks` then have all the boxes that go unseen. */
export function withMasks<T extends Shown>(before: T, after: T, step: number, excuses: Excuses): [T, T] {
  const [old, now] = [sideOf(before), sideOf(after)];
  if (old.masks.length + now.masks.length === 0) return [before, after];
  const partners = partnersOf(old.layout, now.layout);
  const { pairs, gone, added } = pairMasks(old.masks, now.masks);
  const places = pairs.map(([was, is]): [Box, Box] => [was.box, is.box]);
  const alone: Box[] = [];
  for (const [masks, own, other] of [[added, now, old] as const, [gone, old, now] as const]) {
    for (const mask of masks) {
      // Under the same settings, a mask that one take lacks is of an element that it did not have.
      const found = excuses.hasOtherMasks(step) ? counterpartOf(mask, own, other, partners) : undefined;
      if (!found) alone.push(mask.box);
      else places.push(own === now ? [found.there, found.here] : [found.here, found.there]);
    }
  }
  const [olds, news] = [places.map(([was]) => was), places.map(([, is]) => is)];
  const boxes = [...olds, ...news, ...alone];
  const declare = (box: Box, message: string): void => excuses.add(step, { reason: "declared", message, box });
  for (const box of [...news, ...alone]) declare(box, `This place is left out by "mask".`);
  for (const [was, is] of places)
    if (!holds(is, was)) declare(was, `This is where an element that "mask" leaves out was before.`);

  // What is drawn on a masked place, such as the labels of a map, goes with it.
  const dialogs = new Map([...dialogsOf(before.evidence), ...dialogsOf(after.evidence)]);
  const isOn = (all: Box[], item: LayoutItem): boolean => {
    const dialog = dialogs.get(item);
    return all.some((place) => holds(grow(place, 1), item.box) && (!dialog || holds(grow(dialog, 1), place)));
  };
  const sides = [[old, now, olds] as const, [now, old, news] as const];
  for (const [own, other, masked] of sides) {
    for (const item of own.layout.filter((one) => isOn([...masked, ...alone], one))) {
      const partner = partners.get(item);
      // A sentence with a masked part is compared without that part.
      if (item.text !== undefined && [...old.cut.values(), ...now.cut.values()].includes(item.text)) continue;
      if (own.cut.has(item) || (partner && !isOn(boxes, partner))) continue;
      own.hidden.add(item);
      if (partner) other.hidden.add(partner);
    }
  }
  // In one order, by which the pixels' comparer sees that one has another size, and follows what that has pushed.
  return [without(before, old, [...olds, ...alone]), without(after, now, [...news, ...alone])];
}

/** The box of the program's dialog that each item is in. A mask that reaches out of it is of a window behind it. */
function dialogsOf({ url, layout }: Evidence): Map<LayoutItem, Box> {
  const boxes = new Map<LayoutItem, Box>();
  for (const item of isProgramAddress(url) ? layout : []) {
    const parent = parentOf(item, layout);
    const box = parent ? boxes.get(parent) : item.role.endsWith("dialog") && item.box;
    if (box) boxes.set(item, box);
  }
  return boxes;
}

function sideOf({ evidence: { layout, masks } }: Shown): Side {
  return { layout, masks: masks.filter(({ reason }) => reason === "setting"), hidden: new Set(), cut: new Map() };
}

function without<T extends Shown>(screen: T, { layout, hidden, cut }: Side, boxes: Box[]): T {
  const kept = layout.filter((item) => !hidden.has(item));
  const positions = new Map(kept.map((item, index) => [item, index]));
  const holderOf = (item: LayoutItem): number | undefined => {
    const parent = parentOf(item, layout);
    return parent && (positions.get(parent) ?? holderOf(parent));
  };
  const masks = [
    ...screen.evidence.masks.filter(({ reason }) => reason !== "setting"),
    ...boxes.map((box) => ({ box, reason: "declared" })),
  ];
  const items = kept.map((item) => ({ ...item, text: cut.get(item) ?? item.text, parent: holderOf(item) }));
  const document = screen.evidence.document?.map((line) => {
    const shown = line.item === undefined ? undefined : layout[line.item];
    return !shown ? line : hidden.has(shown) ? LEFT_OUT : { ...line, item: positions.get(shown) };
  });
  return { ...screen, evidence: { ...screen.evidence, layout: items, document, masks } };
}

/** A holder comes before what it holds, so a damaged take cannot lead in a circle. */
function parentOf(item: LayoutItem, layout: LayoutItem[]): LayoutItem | undefined {
  return item.parent !== undefined && item.parent < layout.indexOf(item, item.parent) ? layout[item.parent] : undefined;
}

function pairMasks(before: Mask[], after: Mask[]): ReturnType<typeof pairUp<Mask>> {
  const corner = ({ box }: Mask): string => `${box[0]} ${box[1]}`;
  const opposite = ({ box }: Mask): string => `${box[0] + box[2]} ${box[1]}`;
  const position = ({ at, box }: Mask): string => `${at ?? box[1]}`;
  return pairUp(before, after, [corner, opposite, before.length === after.length ? () => "" : position]);
}

/** For the items of either layout, the one that stands for it in the other, even if its text has changed. */
function partnersOf(before: LayoutItem[], after: LayoutItem[]): Map<LayoutItem, LayoutItem> {
  const words = new Map<LayoutItem, string>();
  for (const layout of [before, after]) {
    // A holder without words is known by the first ones in it.
    const first = new Map<number, string>();
    for (const [index, item] of [...layout.entries()].reverse()) {
      const said = item.text ?? item.name ?? first.get(index) ?? "";
      words.set(item, `${item.role} ${said}`);
      if (said && item.parent !== undefined) first.set(item.parent, said);
    }
  }
  const { pairs } = pairUp(before, after, [
    (item) => `${words.get(item)} ${item.box.join()}`,
    (item) => `${words.get(item)} ${item.box[2]}`,
    (item) => `${words.get(item)}`,
    ({ role, box }) => `${role} ${box.join()}`,
    ({ role, box }) => `${role} ${box[0]} ${box[1]}`,
    ({ role, box }) => `${role} ${box[0] + box[2]} ${box[1]}`,
  ]);
  return new Map(pairs.flatMap(([was, is]) => [[was, is] as const, [is, was] as const]));
}

/** Finds in `other` what a mask of `own` covers, and leaves it out there. Gives the places of that in both. */
function counterpartOf(
  mask: Mask,
  own: Side,
  other: Side,
  partners: Map<LayoutItem, LayoutItem>,
): { here: Box; there: Box } | undefined {
  const inLine = partOfText(mask, own, other, partners);
  if (inLine) return inLine;
  const trees = chooseTrees(mask, loneTrees(mask, own, other, partners));
  for (const item of trees.flatMap(({ items }) => items)) other.hidden.add(item);
  const boxes = trees.flatMap(({ items }) => items.map(({ box }) => box));
  return boxes.length > 0 ? { here: mask.box, there: union(boxes) } : undefined;
}

/** An element inside a sentence has no item of its own: the other take has the sentence with more words in one place. */
function partOfText(
  { box: place }: Mask,
  own: Side,
  other: Side,
  partners: Map<LayoutItem, LayoutItem>,
): { here: Box; there: Box } | undefined {
  const [x, y, width, height] = place;
  const line: Box = [x - WORD_GAP, y, width + 2 * WORD_GAP, height];
  const parts = ({ box }: LayoutItem): number =>
    own.masks.filter((mask) => overlap(grow(mask.box, WORD_GAP), box) > 0).length;
  for (const item of own.layout) {
    if (item.text === undefined || overlap(line, item.box) === 0) continue;
    const rest = wordsOf(item.text);
    const whole = other.layout.find((one) => {
      if (one.role !== item.role || !one.text || one.text === item.text) return false;
      if (overlap(one.box, place) === 0 || partners.get(one)?.text === one.text) return false;
      return insertionsIn(rest, wordsOf(one.text)) <= parts(item);
    });
    if (!whole) continue;
    other.cut.set(whole, item.text);
    return { here: union([item.box, place]), there: whole.box };
  }
  return undefined;
}

const wordsOf = (text: string): string[] => tokensOf(text).filter((token) => token !== " ");

/** In how many places `whole` has tokens that `rest` lacks, if that is all the difference. */
function insertionsIn(rest: string[], whole: string[]): number {
  let [lead, tail] = [0, 0];
  while (lead < rest.length && rest[lead] === whole[lead]) lead++;
  while (lead + tail < rest.length && rest.at(-1 - tail) === whole.at(-1 - tail)) tail++;
  if (lead + tail === rest.length) return whole.length > rest.length ? 1 : Infinity;
  const changes = diffArrays(rest, whole);
  return changes.some(({ removed }) => removed) ? Infinity : changes.filter(({ added }) => added).length;
}

/** An item with all that it holds. */
interface Tree {
  root: LayoutItem;
  items: LayoutItem[];
}

/** What only `other` has, whole, between the same neighbours as the masked element. */
function loneTrees({ at, box }: Mask, own: Side, other: Side, partners: Map<LayoutItem, LayoutItem>): Tree[] {
  const { layout, hidden } = other;
  const positionOf = (item: LayoutItem | undefined): number | undefined => {
    const partner = item && partners.get(item);
    return partner && layout.indexOf(partner);
  };
  const isPaired = (item: LayoutItem): boolean => partners.has(item);
  const from = (at === undefined ? undefined : positionOf(own.layout.slice(0, at).findLast(isPaired))) ?? -1;
  const to = (at === undefined ? undefined : positionOf(own.layout.slice(at).find(isPaired))) ?? layout.length;
  const shared = new Set<LayoutItem>();
  for (const item of layout.toReversed()) {
    const parent = parentOf(item, layout);
    if (parent && (isPaired(item) || shared.has(item))) shared.add(parent);
  }
  const isLone = (item: LayoutItem): boolean => !isPaired(item) && !shared.has(item) && !hidden.has(item);
  const between = layout.slice(from + 1, to).filter(isLone);
  // The element may have gone to another part of the document too.
  const lone = new Set(between.length > 0 ? between : layout.filter(isLone));
  const rootOf = (item: LayoutItem): LayoutItem => {
    const parent = parentOf(item, layout);
    return parent && lone.has(parent) ? rootOf(parent) : item;
  };
  const trees = Array.from(groupBy([...lone], rootOf), ([root, items]) => ({ root, items }));
  const isNear = at !== undefined && between.length > 0;
  return isNear ? trees : trees.filter(({ root }) => overlap(root.box, box) > 0 || isSized(root.box, box));
}

const isSized = (one: Box, other: Box): boolean => one[2] === other[2] && one[3] === other[3];

/** Of these, the ones that were the masked element. The others have really gone, and are findings. */
function chooseTrees({ box: place }: Mask, trees: Tree[]): Tree[] {
  const likeness = ({ root: { box } }: Tree): number => box.filter((side, at) => side === place[at]).length;
  const within = (box: Box): Tree[] =>
    trees.filter(({ root }) => overlap(root.box, box) > 0.5 * Math.min(area(root.box), area(box)));
  const inPlace = within(place);
  // Any block shares its left edge and width with the element, so what is in its place goes first.
  const [itself] = (inPlace.length > 0 ? inPlace : trees)
    .filter((tree) => tree.root.role !== "text" && likeness(tree) >= 2)
    .sort((a, b) => likeness(b) - likeness(a));
  // The rows of a bare wrapper share them too, and are then not alone in it.
  if (itself && (likeness(itself) >= 3 || inPlace.length <= 1) && !hasLikeSibling(itself, inPlace)) return [itself];
  const [first] = trees;
  if (!first) return [];
  const held = inPlace.length > 0 ? inPlace : within([first.root.box[0], first.root.box[1], place[2], place[3]]);
  // A wrapper that draws nothing may have had more rows: they go on in the same way.
  for (const next of trees.slice(trees.indexOf(held.at(-1) ?? first) + 1)) {
    const [second, last] = held.slice(-2).map(({ root }) => root);
    if (!second || !last || !areInStep(second, last, next.root)) break;
    held.push(next);
  }
  return held;
}

function hasLikeSibling({ root }: Tree, trees: Tree[]): boolean {
  return trees.some(({ root: other }) => other !== root && other.role === root.role && isSized(other.box, root.box));
}

function areInStep(first: LayoutItem, second: LayoutItem, third: LayoutItem): boolean {
  const isEven = (side: 0 | 1): boolean => Math.abs(first.box[side] + third.box[side] - 2 * second.box[side]) <= 1;
  return second.role === third.role && second.parent === third.parent && isEven(0) && isEven(1);
}
