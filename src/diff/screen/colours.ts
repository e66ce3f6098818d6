// Reads colours from frames, to say what a change of colour was.
import { crc32 } from "node:zlib";
import type { Box } from "../../schema/evidence.ts";
import type { Pixels } from "../../take/pixels.ts";
import { grow } from "../../take/boxes.ts";

/** How far into its box a border reaches, with the rounding of its corners. */
const BORDER = 6;

export interface Recolouring {
  part: "background" | "border" | "content";
  before: string;
  after: string;
}

/** Calls `use` with the offset of each pixel in a box, and its place in CSS pixels. */
export function eachPixel(
  { width, height }: Pixels,
  box: Box,
  scale: number,
  use: (at: number, x: number, y: number) => void,
): void {
  const [left, top, wide, high] = box.map((side) => Math.round(side * scale)) as Box;
  for (let y = Math.max(0, top); y < Math.min(height, top + high); y++)
    for (let x = Math.max(0, left); x < Math.min(width, left + wide); x++)
      use((y * width + x) * 4, x / scale, y / scale);
}

const colourAt = ({ data }: Pixels, at: number): number =>
  ((data[at] ?? 0) << 16) | ((data[at + 1] ?? 0) << 8) | (data[at + 2] ?? 0);
const hex = (colour: number): string => `#${colour.toString(16).padStart(6, "0")}`;
const distance = (a: number, b: number): number =>
  Math.abs((a >> 16) - (b >> 16)) + Math.abs(((a >> 8) & 255) - ((b >> 8) & 255)) + Math.abs((a & 255) - (b & 255));

/** CSS colours as people write them. */
export function withHexColours(css: string): string {
  return css.replace(/rgb\((\d+), (\d+), (\d+)\)/g, (_, red, green, blue) => hex((red << 16) | (green << 8) | blue));
}

class Tally extends Map<number, number> {
  total = 0;

  count(key: number, times = 1): void {
    this.total += times;
    this.set(key, (this.get(key) ?? 0) + times);
  }

  /** The most common key, and its share. */
  get top(): [key: number, share: number] {
    let best: [number, number] = [0, 0];
    for (const entry of this) if (entry[1] > best[1]) best = entry;
    return [best[0], best[1] / this.total];
  }
}

function coloursIn(frame: Pixels, box: Box, scale: number): Tally {
  const tally = new Tally();
  // Most pixels are like the one before them.
  let [last, run] = [0, 0];
  eachPixel(frame, box, scale, (at) => {
    const colour = colourAt(frame, at);
    if (colour !== last && run > 0) tally.count(last, run);
    run = colour === last ? run + 1 : 1;
    last = colour;
  });
  if (run > 0) tally.count(last, run);
  return tally;
}

/** The colour that most of a box has, if there is one. */
export function groundOf(frame: Pixels, box: Box, scale: number): string | undefined {
  const [colour, share] = coloursIn(frame, box, scale).top;
  return share > 0.6 ? hex(colour) : undefined;
}

export function areApart(one: string, other: string): boolean {
  return distance(Number.parseInt(one.slice(1), 16), Number.parseInt(other.slice(1), 16)) > 24;
}

/** How much a box differs from its first pixel, in all. */
export function inkOf(frame: Pixels, box: Box, scale: number): number {
  let [ground, ink] = [-1, 0];
  eachPixel(frame, box, scale, (at) => {
    if (ground < 0) ground = colourAt(frame, at);
    ink += distance(ground, colourAt(frame, at));
  });
  return ink;
}

/** Equal for boxes with the same pixels. */
export function lookOf(frame: Pixels, box: Box, scale: number): number {
  const colours: number[] = [];
  eachPixel(frame, box, scale, (at) => colours.push(colourAt(frame, at)));
  return crc32(Uint32Array.from(colours));
}

/** What has another colour in an element, if it has kept its shape. `changed` is opaque where the new frame differs. */
export function recolouringOf(
  [before, after, changed]: [Pixels, Pixels, Pixels],
  [was, is]: [Box, Box],
  scale: number,
): Recolouring | undefined {
  const [old, now] = [coloursIn(before, was, scale), coloursIn(after, is, scale)];
  const [[oldGround], [ground]] = [old.top, now.top];
  const isGone = (colour: number): boolean => (now.get(colour) ?? 0) < (old.get(colour) ?? 0) / 2;
  if (oldGround !== ground && isGone(oldGround) && distance(oldGround, ground) > 6)
    return { part: "background", before: hex(oldGround), after: hex(ground) };

  const back = (Math.round((was[1] - is[1]) * scale) * after.width + Math.round((was[0] - is[0]) * scale)) * 4;
  const [x, y, width, height] = grow(is, -BORDER);
  const changes = new Tally();
  let [reshaped, inside] = [0, 0];
  eachPixel(after, grow(is, 1), scale, (at, across, down) => {
    const [from, to] = [colourAt(before, at + back), colourAt(after, at)];
    if (changed.data[at + 3] === 0 || from === to) return;
    changes.count(from * 2 ** 24 + to);
    if (from === oldGround || to === ground) reshaped++;
    if (across >= x && across < x + width && down >= y && down < y + height) inside++;
  });
  const [commonest, share] = changes.top;
  const split = (key: number): [number, number] => [Math.floor(key / 2 ** 24), key % 2 ** 24];
  const told = (part: Recolouring["part"], key: number): Recolouring => {
    const [from, to] = split(key);
    return { part, before: hex(from), after: hex(to) };
  };
  if (inside === 0 && share > 0.6 && width > 0 && height > 0 && changes.total >= is[2] * scale * 0.8)
    return told("border", commonest);
  if (changes.total === 0 || reshaped > 0.2 * changes.total) return undefined;
  // The edges of glyphs are blended with the ground, so their own colour is the one that is furthest from it.
  const strength = (key: number): number => distance(split(key)[0], oldGround) + distance(split(key)[1], ground);
  const strongest = [...changes.keys()].reduce((best, key) => (strength(key) > strength(best) ? key : best));
  return isGone(split(strongest)[0]) && share > 0.02 ? told("content", share > 0.5 ? commonest : strongest) : undefined;
}
