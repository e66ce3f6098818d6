// Pixel work for which the browser has what Node lacks: fonts, scaling and a JPEG encoder. None of it is in the page.
import type { WorldApi } from "../../world/api.ts";

export function decode(png: string): Promise<ImageBitmap> {
  return createImageBitmap(new Blob([Uint8Array.from(atob(png), (byte) => byte.charCodeAt(0))]));
}

export function sheet(width: number, height: number): CanvasRenderingContext2D {
  const canvas = document.createElementNS("http://www.w3.org/1999/xhtml", "canvas") as HTMLCanvasElement;
  Object.assign(canvas, { width: Math.max(1, Math.round(width)), height: Math.max(1, Math.round(height)) });
  return canvas.getContext("2d", { willReadFrequently: true }) as CanvasRenderingContext2D;
}

export function encode({ canvas }: CanvasRenderingContext2D, type: string): string {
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
