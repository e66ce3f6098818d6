// Pixel work for which the browser has what Node lacks: fonts, scaling and a JPEG encoder. None of it is in the page.
import type { WorldApi } from "../../world/api.ts";
import { closest, styleOf } from "../dom/tree.ts";

const LARGEST_READING = 4_000_000;

function decode(png: string): Promise<ImageBitmap> {
  return createImageBitmap(new Blob([Uint8Array.from(atob(png), (byte) => byte.charCodeAt(0))]));
}

function sheet(width: number, height: number): CanvasRenderingContext2D {
  const canvas = document.createElementNS("http://www.w3.org/1999/xhtml", "canvas") as HTMLCanvasElement;
  Object.assign(canvas, { width: Math.max(1, Math.round(width)), height: Math.max(1, Math.round(height)) });
  return canvas.getContext("2d", { willReadFrequently: true }) as CanvasRenderingContext2D;
}

function encode({ canvas }: CanvasRenderingContext2D, type: string): string {
  return canvas.toDataURL(type, 0.8).replace(/^[^,]*,/, "");
}

export const annotate: WorldApi["annotate"] = async (frame, labels, scale) => {
  const image = await decode(frame);
  const pen = sheet(innerWidth * scale, innerHeight * scale);
  pen.drawImage(image, 0, 0, pen.canvas.width, pen.canvas.height);
  pen.font = "bold 11px sans-serif";
  const placed = labels.map(({ box, text }, index) => ({
    box: box.map((side) => side * scale),
    text,
    colour: `hsl(${(index * 137) % 360} 85% 30%)`,
  }));
  for (const {
    box: [x = 0, y = 0, width = 0, height = 0],
    colour,
  } of placed) {
    pen.strokeStyle = colour;
    pen.strokeRect(Math.round(x) + 0.5, Math.round(y) + 0.5, width, height);
  }
  for (const {
    box: [x = 0, y = 0],
    text,
    colour,
  } of placed) {
    // On the box's upper edge, where it hides the least of the control's own words.
    const width = pen.measureText(text).width + 4;
    const [left, top] = [Math.max(0, Math.min(x, pen.canvas.width - width)), Math.max(0, y - 9)];
    pen.fillStyle = colour;
    pen.fillRect(left, top, width, 12);
    pen.fillStyle = "#fff";
    pen.fillText(text, left + 2, top + 10);
  }
  return encode(pen, "image/jpeg");
};

/** A canvas that holds a picture from another site, or a WebGL one that is not being drawn, gives no pixels. */
function ownPixels(canvas: HTMLCanvasElement, pen: CanvasRenderingContext2D): boolean {
  try {
    pen.drawImage(canvas, 0, 0, pen.canvas.width, pen.canvas.height);
    const pixels = new Uint32Array(pen.getImageData(0, 0, pen.canvas.width, pen.canvas.height).data.buffer);
    return pixels.some((pixel) => pixel !== pixels[0]);
  } catch {
    return false;
  }
}

export async function picture(canvas: Element, frame: string | undefined): ReturnType<WorldApi["picture"]> {
  const { x, y, width, height } = canvas.getBoundingClientRect();
  const scale = Math.min(1, Math.sqrt(LARGEST_READING / (width * height)));
  const pen = sheet(width * scale, height * scale);
  const size: [number, number] = [pen.canvas.width, pen.canvas.height];
  if (frame === undefined) {
    const painted = closest(canvas, (outer) => !styleOf(outer).backgroundColor.startsWith("rgba"));
    pen.fillStyle = painted ? styleOf(painted).backgroundColor : "#fff";
    pen.fillRect(0, 0, ...size);
    if (!(canvas instanceof HTMLCanvasElement && ownPixels(canvas, pen))) return undefined;
  } else {
    const image = await decode(frame);
    const ratio = image.width / innerWidth;
    pen.drawImage(image, x * ratio, y * ratio, width * ratio, height * ratio, 0, 0, ...size);
  }
  return encode(pen, "image/png");
}
