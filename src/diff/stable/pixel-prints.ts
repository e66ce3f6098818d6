// Hashes of pixels that noise has no part in, and that stay the same wherever in the frame those pixels are.
import { crc32 } from "node:zlib";
import { sha256 } from "../../base/file-hash.ts";
import type { Box, Evidence, LayoutItem } from "../../schema/evidence.ts";
import type { Pixels } from "../../take/pixels.ts";
import { grow, INK_MARGIN, overlap, union } from "../../take/boxes.ts";
import type { StableText } from "./stable-text.ts";

/** The low bits of each channel are left out: the browser rounds them otherwise when it draws a part anew. */
const KEPT_BITS = 0xf8;
/** A text of another width pushes what follows it this closely in its line. */
const NEIGHBOURLY = 32;
/** So many rows that are each the same as the one above them are a gap. */
const STRIP_GAP = 4;

/** The places in a step's frame that differ from run to run. */
export function noiseIn(evidence: Evidence, step: number, stable: StableText): Box[] {
  const passing = new Set(evidence.passing?.flatMap(({ text, until }) => (until === undefined ? [] : text)));
  const varies = ({ text, value, box, ticked }: LayoutItem): boolean =>
    ticked !== undefined ||
    [text, value].some((one) => one && (passing.has(one) || stable.at({ kind: "text", step, box }, one) !== one));
  const comeAndGo = stable.excuses.rules.filter(({ kind, varies: how }) => kind === "text" && how !== "value");
  return [
    ...evidence.layout.filter(varies).map(({ box }) => box),
    ...evidence.masks.map(({ box }) => box),
    ...stable.excuses.varyingPixels(step),
    ...comeAndGo.flatMap(({ box, varies: how }) =>
      box && stable.excuses.isMeasured({ kind: "text", step, box }, how) ? [box] : [],
    ),
  ];
}

/** Each place with what it pushes along its line. */
export function withNeighbours(noise: readonly Box[], { layout, viewport }: Evidence): Box[] {
  return noise.map((box) => {
    const [, top, , height] = box;
    const line = layout
      .map((item) => item.box)
      .filter((one) => one[1] < top + height && top < one[1] + one[3])
      .filter((one) => one[3] <= 2 * height + 8 && one[2] <= viewport[0] / 2);
    for (let reach = box; ;) {
      const wider = union([reach, ...line.filter((one) => overlap(grow(reach, NEIGHBOURLY), one) > 0)]);
      if (wider[2] === reach[2]) return grow(wider, INK_MARGIN);
      reach = wider;
    }
  });
}

export class PixelPrints {
  readonly #frame: Pixels;
  readonly #scale: number;
  /** In the frame's pixels. */
  readonly #noise: Box[];

  constructor(frame: Pixels, scale: number, noise: readonly Box[]) {
    this.#frame = frame;
    this.#scale = scale;
    this.#noise = noise.map((box) => this.#scaled(box));
  }

  /** Of a box, or of its pixels that are opaque in `mask`. */
  of(box: Box, mask?: Pixels): string {
    const [left, top, width, height] = this.#scaled(box);
    const rows = Array.from({ length: height }, (_, row) => this.#row(top + row, left, left + width, mask));
    return sha256(rows.join(), 16);
  }

  /** The frame cut into strips, each of which ends in the widest gap between two of these `lines` of text. */
  strips(lines: readonly number[]): { top: number; bottom: number; hash: string }[] {
    const { width, height } = this.#frame;
    const rows = Array.from({ length: height }, (_, y) => this.#row(y, 0, width));
    const marks = lines.map((y) => Math.round(y * this.#scale)).sort((a, b) => a - b);
    const cuts = marks.slice(1).flatMap((to, at) => {
      let [widest, end, length] = [0, 0, 0];
      for (let y = Math.max(1, marks[at] ?? 0); y < Math.min(to, height); y++) {
        length = rows[y] === rows[y - 1] ? length + 1 : 0;
        if (length > widest) [widest, end] = [length, y];
      }
      return widest >= STRIP_GAP ? end : [];
    });
    return [0, ...cuts].map((top, at) => {
      // How much room is left below the last thing on a page depends on all above it.
      const bottom = cuts[at] ?? rows.findLastIndex((row, y) => row !== rows[y - 1]) + 1;
      const hash = sha256(rows.slice(top, bottom).join(), 8);
      return { top: top / this.#scale, bottom: (cuts[at] ?? height) / this.#scale, hash };
    });
  }

  /** Noise has no fixed width, so in a row that has some, only the order of the colours around it counts. */
  #row(y: number, from: number, to: number, mask?: Pixels): number {
    const { width, data } = this.#frame;
    const noise = this.#noise.filter(([, top, , height]) => y >= top && y < top + height);
    const colours = new Uint32Array(to - from);
    let count = 0;
    for (let x = from; x < to; x++) {
      const at = (y * width + x) * 4;
      const isMasked = mask !== undefined && mask.data[at + 3] === 0;
      if (noise.length > 0 && (isMasked || noise.some(([left, , wide]) => x >= left && x < left + wide))) continue;
      const colour = isMasked
        ? 1
        : (((data[at] ?? 0) & KEPT_BITS) << 16) |
          (((data[at + 1] ?? 0) & KEPT_BITS) << 8) |
          ((data[at + 2] ?? 0) & KEPT_BITS);
      if (noise.length === 0 || colours[count - 1] !== colour) colours[count++] = colour;
    }
    return crc32(colours.subarray(0, count));
  }

  #scaled([x, y, width, height]: Box): Box {
    const within = (at: number, size: number): number => Math.min(size, Math.max(0, Math.round(at * this.#scale)));
    const [left, top] = [within(x, this.#frame.width), within(y, this.#frame.height)];
    return [left, top, within(x + width, this.#frame.width) - left, within(y + height, this.#frame.height) - top];
  }
}
