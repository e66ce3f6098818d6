import { PNG } from "pngjs";
import type { Box } from "../schema/evidence.ts";
import { packPixels, type Pixels, unpackPixels } from "./pixels.ts";
import type { FrameRecord } from "./records.ts";
import { decodeScreenshot } from "./screenshot.ts";

/** Glyphs reach a little past their box. In CSS pixels. */
const INK_MARGIN = 2;
const GREY = Uint8Array.of(160, 160, 160, 255);

/** Places in a frame, in the CSS pixels of a viewport that is `width` wide. */
export interface Cover {
  boxes: Box[];
  width: number;
}

export function painted({ width, height, data }: Pixels, cover: Cover): Pixels & { data: Buffer } {
  const copy = Buffer.from(data);
  const scale = width / cover.width;
  const within = (edge: number, size: number): number => Math.min(Math.max(Math.round(edge * scale), 0), size);
  for (const [x, y, across, down] of cover.boxes) {
    const [left, right] = [within(x - INK_MARGIN, width), within(x + across + INK_MARGIN, width)];
    for (let row = within(y - INK_MARGIN, height); row < within(y + down + INK_MARGIN, height); row++)
      copy.fill(GREY, (row * width + left) * 4, (row * width + right) * 4);
  }
  return { width, height, data: copy };
}

export function paintedScreenshot(png: Uint8Array, cover: Cover): Buffer {
  const image = Object.assign(new PNG(), painted(decodeScreenshot(png), cover));
  return PNG.sync.write(image, { deflateLevel: 1, filterType: 0 });
}

/** Takes the frames of one take in their order, and paints those that have a cover. Those based on one are packed anew. */
export function framePainter(covers: Map<string, Cover & { hash: string }>): (frame: FrameRecord) => FrameRecord {
  const records = new Map<string, FrameRecord>();
  const renamed = (hash: string): string => covers.get(hash)?.hash ?? hash;
  let last: { hash: string; before: Pixels; after: Pixels } | undefined;
  const decoded = (hash: string): NonNullable<typeof last> => {
    if (last?.hash === hash) return last;
    const [record, cover] = [records.get(hash), covers.get(hash)];
    if (!record) throw new Error("A frame comes before the one that it is based on.");
    const before = unpackPixels(record, record.base === undefined ? undefined : decoded(record.base).before);
    return (last = { hash, before, after: cover ? painted(before, cover) : before });
  };
  return (frame) => {
    const { hash, base } = frame;
    records.set(hash, frame);
    if (!covers.has(hash) && !covers.has(base ?? "")) return frame;
    const beneath = base === undefined ? undefined : decoded(base).after;
    return {
      ...frame,
      hash: renamed(hash),
      base: base && renamed(base),
      data: packPixels(decoded(hash).after, beneath),
    };
  };
}
