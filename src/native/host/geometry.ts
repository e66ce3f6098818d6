import type { Box } from "../../schema/evidence.ts";
import type { Place } from "../../schema/target.ts";

export function common(a: Box, b: Box): Box | undefined {
  const [x, y] = [Math.max(a[0], b[0]), Math.max(a[1], b[1])];
  const [width, height] = [Math.min(a[0] + a[2], b[0] + b[2]) - x, Math.min(a[1] + a[3], b[1] + b[3]) - y];
  return width > 0 && height > 0 ? [x, y, width, height] : undefined;
}

export function around(boxes: Box[]): Box {
  if (boxes.length === 0) return [0, 0, 0, 0];
  const [x, y] = [Math.min(...boxes.map((box) => box[0])), Math.min(...boxes.map((box) => box[1]))];
  const [right, bottom] = [0, 1].map((axis) =>
    Math.max(...boxes.map((box) => (box[axis] ?? 0) + (box[axis + 2] ?? 0))),
  );
  return [x, y, (right ?? x) - x, (bottom ?? y) - y];
}

export const area = (box: Box | undefined): number => (box ? box[2] * box[3] : 0);
export const centreOf = ([x, y, width, height]: Box): Place => [x + (width >> 1), y + (height >> 1)];
export const shifted = ([x, y, width, height]: Box, [right, down]: Place): Box => [x + right, y + down, width, height];
export const holds = (box: Box, [x, y]: Place): boolean => common(box, [x, y, 1, 1]) !== undefined;
