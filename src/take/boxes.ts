import type { Box } from "../schema/evidence.ts";

/** Glyphs and focus rings reach a little past their box. */
export const INK_MARGIN = 3;

export function area([, , width, height]: Box): number {
  return width * height;
}

export function overlap(a: Box, b: Box): number {
  const width = Math.min(a[0] + a[2], b[0] + b[2]) - Math.max(a[0], b[0]);
  const height = Math.min(a[1] + a[3], b[1] + b[3]) - Math.max(a[1], b[1]);
  return Math.max(0, width) * Math.max(0, height);
}

/** Whether nearly all of `inner` lies in `outer`. */
export function holds(outer: Box, inner: Box): boolean {
  return overlap(outer, inner) >= 0.9 * area(inner);
}

export function grow([x, y, width, height]: Box, by: number): Box {
  return [x - by, y - by, width + 2 * by, height + 2 * by];
}

export function union(boxes: readonly Box[]): Box {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x, y, width, height] of boxes) {
    [left, top] = [Math.min(left, x), Math.min(top, y)];
    [right, bottom] = [Math.max(right, x + width), Math.max(bottom, y + height)];
  }
  return [left, top, right - left, bottom - top];
}
