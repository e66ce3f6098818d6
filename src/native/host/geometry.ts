import { union } from "../../take/boxes.ts";
import type { Box } from "../../schema/evidence.ts";
import type { Place } from "../../schema/target.ts";

export function common(a: Box, b: Box): Box | undefined {
  const [x, y] = [Math.max(a[0], b[0]), Math.max(a[1], b[1])];
  const [width, height] = [Math.min(a[0] + a[2], b[0] + b[2]) - x, Math.min(a[1] + a[3], b[1] + b[3]) - y];
  return width > 0 && height > 0 ? [x, y, width, height] : undefined;
}

export const around = (boxes: Box[]): Box => (boxes.length === 0 ? [0, 0, 0, 0] : union(boxes));
export const centreOf = ([x, y, width, height]: Box): Place => [x + (width >> 1), y + (height >> 1)];
export const shifted = ([x, y, width, height]: Box, [right, down]: Place): Box => [x + right, y + down, width, height];
export const holds = (box: Box, [x, y]: Place): boolean => common(box, [x, y, 1, 1]) !== undefined;
