// The marks in a picture: letters, words and icons, without the rules and frames around them. They are found by their
// outlines, so their colour and that of their ground do not matter.

/** RGBA. Alpha is ignored. */
export interface Picture {
  width: number;
  height: number;
  data: Uint8Array;
}

/** In pixels, with both ends included. */
export interface Area {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** Neighbours that differ by more than this have an outline between them. Gradients and JPEG noise stay below it. */
const OUTLINE = 28;
const TALLEST_LETTER = 160;
/** No letter of small print has a straight stroke of this length. */
const RULE = 24;
/** Flags of a pixel: it differs from the one above it, or from the one to its left. */
const [ACROSS, DOWN] = [1, 2];

export const widthOf = ({ left, right }: Area): number => right - left + 1;
export const heightOf = ({ top, bottom }: Area): number => bottom - top + 1;

/** How much two pixels differ, in the channel where they differ most. */
export function contrast({ data }: Picture, a: number, b: number): number {
  const gap = (channel: number): number => Math.abs((data[4 * a + channel] ?? 0) - (data[4 * b + channel] ?? 0));
  return Math.max(gap(0), gap(1), gap(2));
}

function outlinesOf(picture: Picture): Uint8Array {
  const { width, height } = picture;
  const flags = new Uint8Array(width * height);
  for (let at = 0; at < flags.length; at++) {
    const across = at >= width && contrast(picture, at, at - width) > OUTLINE;
    const down = at % width > 0 && contrast(picture, at, at - 1) > OUTLINE;
    flags[at] = (across ? ACROSS : 0) | (down ? DOWN : 0);
  }
  return flags;
}

interface Shape extends Area {
  pixels: number[];
}

/** The connected outlines that pass through `starts`. */
function* shapesOf(flags: Uint8Array, width: number, starts: Iterable<number>, seen: Uint8Array): Generator<Shape> {
  for (const start of starts) {
    if (!flags[start] || seen[start]) continue;
    const shape = { left: width, top: Infinity, right: 0, bottom: 0, pixels: [start] };
    seen[start] = 1;
    for (const at of shape.pixels) {
      const [x, y] = [at % width, Math.floor(at / width)];
      shape.left = Math.min(shape.left, x);
      shape.right = Math.max(shape.right, x);
      shape.top = Math.min(shape.top, y);
      shape.bottom = Math.max(shape.bottom, y);
      for (let row = at - width; row <= at + width; row += width) {
        for (let next = x > 0 ? row - 1 : row; next <= (x < width - 1 ? row + 1 : row); next++) {
          if (!flags[next] || seen[next]) continue;
          seen[next] = 1;
          shape.pixels.push(next);
        }
      }
    }
    yield shape;
  }
}

/** The straight stretches of an outline, each as its first pixel and its length. `gap` bridges the crossings of a grid. */
function runsOf({ pixels }: Shape, flags: Uint8Array, flag: number, step: number, gap: number): [number, number][] {
  const distanceToNext = (from: number, stride: number): number => {
    for (let steps = 1; steps <= gap + 1; steps++) if ((flags[from + steps * stride] ?? 0) & flag) return steps;
    return 0;
  };
  return pixels
    .filter((at) => (flags[at] ?? 0) & flag && distanceToNext(at, -step) === 0)
    .map((at) => {
      let length = 0;
      for (let steps = 1; steps > 0; length += steps) steps = distanceToNext(at + length * step, step);
      return [at, length + 1];
    });
}

export function marksOf(picture: Picture): Area[] {
  const { width } = picture;
  const flags = outlinesOf(picture);
  const [seen, seenAgain] = [new Uint8Array(flags.length), new Uint8Array(flags.length)];
  const marks: Area[] = [];
  const keep = ({ left, top, right, bottom }: Area): void => {
    const area = { left, top, right, bottom };
    if (heightOf(area) <= TALLEST_LETTER) marks.push(area);
  };
  for (const shape of Array.from(shapesOf(flags, width, flags.keys(), seen))) {
    const height = heightOf(shape);
    const strokes = runsOf(shape, flags, ACROSS, 1, 0).filter(([, length]) => length >= RULE);
    const rules = runsOf(shape, flags, ACROSS, 1, 2).filter(([, length]) => length >= RULE);
    const isRuled = strokes.length > 0 && rules.some(([, length]) => length > 1.3 * height);
    if (!isRuled && height <= TALLEST_LETTER) {
      keep(shape);
      continue;
    }
    // Text may touch a grid or its underline, so only the straight lines go.
    const shortest = Math.max(14, Math.min(RULE, height / 2));
    const posts = runsOf(shape, flags, DOWN, width, 2).filter(([, length]) => length >= shortest);
    const erase = (runs: [number, number][], flag: number, step: number): void => {
      for (const [from, length] of runs)
        for (let at = from; at < from + length * step; at += step) flags[at] = (flags[at] ?? 0) & ~flag;
    };
    erase(rules, ACROSS, 1);
    erase(posts, DOWN, width);
    const isFrame = [shape.top, shape.bottom].every((y) => strokes.some(([at]) => Math.floor(at / width) === y));
    for (const rest of shapesOf(flags, width, shape.pixels, seenAgain)) {
      const isCorner =
        isFrame && widthOf(rest) < height && (rest.left <= shape.left + 1 || rest.right >= shape.right - 1);
      if (!isCorner && rest.pixels.length > 3) keep(rest);
    }
  }
  return marks;
}
