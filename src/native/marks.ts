// Draws the refs of a view on its picture.
import type { Box } from "../schema/evidence.ts";
import type { Pixels } from "../take/pixels.ts";
import { common } from "./host/geometry.ts";

/** Three dots by five, row by row, each row as one octal digit. */
const GLYPHS: Record<string, string> = {
  e: "25743",
  0: "75557",
  1: "26227",
  2: "71747",
  3: "71717",
  4: "55711",
  5: "74717",
  6: "74757",
  7: "71122",
  8: "75757",
  9: "75717",
};
const DOT = 2;
const GROUND = Uint8Array.of(200, 0, 90, 255);
const INK = Uint8Array.of(255, 255, 255, 255);

export function withMarks({ width, height, data }: Pixels, labels: { box: Box; ref: string }[]): Pixels {
  const copy = Buffer.from(data);
  const paint = (box: Box, colour: Uint8Array): void => {
    const [x, y, across, down] = common(box, [0, 0, width, height]) ?? [0, 0, 0, 0];
    for (let row = y; row < y + down; row++) copy.fill(colour, 4 * (row * width + x), 4 * (row * width + x + across));
  };
  for (const {
    box: [x, y],
    ref,
  } of labels) {
    paint([x, y, 4 * DOT * ref.length, 5 * DOT + 2], GROUND);
    for (const [place, letter] of Array.from(ref).entries())
      for (const [row, dots] of Array.from(GLYPHS[letter] ?? "", Number).entries())
        for (const column of [0, 1, 2].filter((one) => dots & (4 >> one)))
          paint([x + 1 + DOT * (4 * place + column), y + 1 + DOT * row, DOT, DOT], INK);
  }
  return { width, height, data: copy };
}
