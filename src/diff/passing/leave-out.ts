// Takes items out of a step's evidence, with what only wraps them and the pixels that they account for.
import { groupBy } from "../../base/pairing.ts";
import type { Box, DocumentLine, Evidence, LayoutItem } from "../../schema/evidence.ts";
import { area, grow, holds } from "../../take/boxes.ts";

const SHADOW_MARGIN = 32;
/** A box that takes up more of the viewport is no part of a message. */
const LARGEST_SHARE = 1 / 6;

/** The items of a layout that the other has fewer of. Of equals, those in a place of their own. */
export function surplusOf(layout: LayoutItem[], other: LayoutItem[]): Set<LayoutItem> {
  const said = ({ role, name, text, value, box }: LayoutItem): string =>
    text ?? JSON.stringify([role, name, value, box[2], box[3]]);
  const theirs = groupBy(other, said);
  return new Set(
    [...groupBy(layout, said)].flatMap(([key, own]) => {
      const partners = theirs.get(key) ?? [];
      if (own.length <= partners.length) return [];
      const places = new Set(partners.map(({ box }) => box.join()));
      const isPlaced = ({ box }: LayoutItem): number => Number(places.has(box.join()));
      return own.toSorted((a, b) => isPlaced(b) - isPlaced(a)).slice(partners.length);
    }),
  );
}

/** The same for the lines of the document that are out of sight. */
export function surplusLinesOf({ document = [] }: Evidence, other: Evidence): DocumentLine[] {
  const theirs = groupBy(other.document ?? document, ({ text }) => text);
  return [...groupBy(document, ({ text }) => text)].flatMap(([text, own]) =>
    own.slice(theirs.get(text)?.length ?? 0).filter(({ item }) => item === undefined),
  );
}

/** The outermost item around a text that says nothing else that stays, and that `mayGo` with it. */
export function wrapperOf(
  item: LayoutItem,
  { layout, viewport }: Evidence,
  texts: Set<LayoutItem>,
  mayGo: (item: LayoutItem) => boolean,
): LayoutItem {
  let wrapper = item;
  for (
    let outer = layout[item.parent ?? -1], depth = 0;
    outer && depth < 20;
    outer = layout[outer.parent ?? -1], depth++
  ) {
    const around = outer;
    const saysMore = (other: LayoutItem): boolean =>
      (other.text ?? other.value) !== undefined && !texts.has(other) && isInside(other, around, layout);
    if (!mayGo(outer) || area(outer.box) > LARGEST_SHARE * viewport[0] * viewport[1] || layout.some(saysMore)) break;
    wrapper = outer;
  }
  return wrapper;
}

export function isInside(item: LayoutItem, outer: LayoutItem, layout: LayoutItem[]): boolean {
  let current: LayoutItem | undefined = item;
  for (let depth = 0; current && current !== outer && depth < 50; depth++) current = layout[current.parent ?? -1];
  return current === outer;
}

export const reachOf = ({ box }: LayoutItem, floats: boolean): Box => (floats ? grow(box, SHADOW_MARGIN) : box);

/** The places of what is elsewhere in the other layout, from the height of `top` down. A line that comes pushes it. */
export function pushedIn(layout: LayoutItem[], other: LayoutItem[], top: number): Box[] {
  const placeOf = ({ role, box, fraction }: LayoutItem): string => `${role} ${box.join()} ${fraction}`;
  const places = new Set(other.map(placeOf));
  return layout
    .filter((item) => item.box[1] + item.box[3] > top && !places.has(placeOf(item)))
    .map(({ box: [x, y, width, height] }): Box => [x, Math.max(y, top), width, y + height - Math.max(y, top)])
    .filter((box, index, all) => !all.slice(0, index).some((outer) => holds(outer, box)));
}

export function without(evidence: Evidence, items: Set<LayoutItem>, lines: Set<DocumentLine>, boxes: Box[]): Evidence {
  if (items.size + lines.size + boxes.length === 0) return evidence;
  const { layout, masks } = evidence;
  const kept = layout.filter((item) => !items.has(item));
  const positions = new Map(kept.map((item, index) => [item, index]));
  const parentOf = ({ parent }: LayoutItem): number | undefined => {
    let outer = layout[parent ?? -1];
    for (let depth = 0; outer && !positions.has(outer) && depth < 50; depth++) outer = layout[outer.parent ?? -1];
    return outer && positions.get(outer);
  };
  return {
    ...evidence,
    layout: kept.map((item) => ({ ...item, parent: parentOf(item) })),
    document: evidence.document?.flatMap((line) => {
      const shown = layout[line.item ?? -1];
      if (!shown) return lines.has(line) ? [] : line;
      return items.has(shown) ? [] : { ...line, item: positions.get(shown) };
    }),
    masks: [...masks, ...boxes.map((box) => ({ box, reason: "passing" }))],
  };
}
