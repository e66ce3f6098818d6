import type { Box } from "../../schema/evidence.ts";
import { markedRows, type Pixels } from "../../take/pixels.ts";
import { union } from "../../take/boxes.ts";
import { mismatch } from "./pixel-match.ts";

/** Changed pixels in the same or in touching cells of this size are one region. */
const CELL = 16;

export interface Region {
  /** In CSS pixels. */
  box: Box;
  pixels: number;
}

/**
 * An image that is opaque where two frames of one size differ and transparent elsewhere. Anti-aliasing does not count,
 * nor does anything inside `ignored`. `scale` is the frame's pixels per CSS pixel.
 */
export function changedPixels(before: Pixels, after: Pixels, ignored: readonly Box[], scale: number): Pixels {
  const { width, height } = after;
  const changed = { width, height, data: mismatch(before, after) };
  erase(changed, ignored, scale);
  return changed;
}

export function erase({ width, height, data }: Pixels, boxes: readonly Box[], scale: number): void {
  const clamp = (value: number, limit: number): number => Math.min(limit, Math.max(0, value));
  for (const [x, y, boxWidth, boxHeight] of boxes) {
    const [left, right] = [clamp(Math.floor(x * scale), width), clamp(Math.ceil((x + boxWidth) * scale), width)];
    const bottom = clamp(Math.ceil((y + boxHeight) * scale), height);
    for (let row = clamp(Math.floor(y * scale), height); row < bottom; row++) {
      data.fill(0, (row * width + left) * 4, (row * width + right) * 4);
    }
  }
}

export function regionsOf(changed: Pixels, scale: number): Region[] {
  const { width, data } = changed;
  const columns = Math.ceil(width / CELL) + 1;
  const cells = new Map<number, { left: number; top: number; right: number; bottom: number; pixels: number }>();
  for (const y of markedRows(changed)) {
    for (let from = 0; from < width; from += CELL) {
      let left = -1;
      let right = -1;
      let pixels = 0;
      for (let x = from; x < from + CELL && x < width; x++) {
        if (data[(y * width + x) * 4 + 3] === 0) continue;
        if (pixels++ === 0) left = x;
        right = x;
      }
      if (pixels === 0) continue;
      const key = Math.floor(y / CELL) * columns + from / CELL;
      const cell = cells.get(key) ?? { left, top: y, right, bottom: y, pixels: 0 };
      cell.left = Math.min(cell.left, left);
      cell.right = Math.max(cell.right, right);
      cell.bottom = y;
      cell.pixels += pixels;
      cells.set(key, cell);
    }
  }

  const regions: Region[] = [];
  for (const start of cells.keys()) {
    const boxes: Box[] = [];
    let pixels = 0;
    const open = [start];
    for (let key = open.pop(); key !== undefined; key = open.pop()) {
      const cell = cells.get(key);
      if (!cell) continue;
      cells.delete(key);
      pixels += cell.pixels;
      boxes.push([cell.left, cell.top, cell.right - cell.left + 1, cell.bottom - cell.top + 1]);
      for (const row of [key - columns, key, key + columns]) open.push(row - 1, row, row + 1);
    }
    regions.push({ box: union(boxes).map((value) => value / scale) as Box, pixels });
  }
  return regions;
}
