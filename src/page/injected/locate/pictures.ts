// The canvases and images that text may be drawn on, and their pixels.
import type { WorldApi } from "../../world/api.ts";
import { decode, encode, sheet } from "../capture/images.ts";
import { closest, styleOf } from "../dom/tree.ts";
import { whyHidden } from "../dom/visibility.ts";

const LARGEST_READING = 4_000_000;
/** Of more images than this, only those in the viewport are read. */
const IMAGES_READ = 40;

function isInViewport(element: Element): boolean {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  return right > 0 && bottom > 0 && left < innerWidth && top < innerHeight;
}

function isImage(element: Element): boolean {
  // An SVG is read as a whole, with the images in it.
  if (!element.matches("img, input[type=image i], svg:not(svg *)")) return false;
  const { width, height } = element.getBoundingClientRect();
  return width >= 16 && height >= 8 && width + height > 48 && !whyHidden(element);
}

export function picturesAmong(elements: Element[], wantsImages: boolean): Element[] {
  if (!wantsImages) return elements.filter((element) => element.localName === "canvas" && !whyHidden(element));
  const images = [...new Set(elements)].filter(isImage);
  return images.length > IMAGES_READ ? images.filter(isInViewport) : images;
}

export function imageUrl(element: Element): string | undefined {
  if (element instanceof HTMLImageElement) return element.currentSrc;
  return element instanceof HTMLInputElement ? element.src : undefined;
}

/** Where an element shows a picture of a size, measured from the corner of its border. */
function placeIn(element: HTMLElement, [width, height]: [number, number]): [content: DOMRect, picture: DOMRect] {
  const style = styleOf(element);
  const [left = 0, top = 0, right = 0, bottom = 0] = ["left", "top", "right", "bottom"].map(
    (side) =>
      parseFloat(style.getPropertyValue(`padding-${side}`)) +
      parseFloat(style.getPropertyValue(`border-${side}-width`)),
  );
  const content = new DOMRect(left, top, element.offsetWidth - left - right, element.offsetHeight - top - bottom);
  const ratios = [content.width / width, content.height / height];
  const scales: Record<string, number> = {
    contain: Math.min(...ratios),
    cover: Math.max(...ratios),
    none: 1,
    "scale-down": Math.min(1, ...ratios),
  };
  const scale = scales[style.objectFit];
  if (scale === undefined || !width || !height) return [content, content];
  const [x = 0, y = 0] = (style.objectPosition.match(/calc\([^)]*\)|\S+/g) ?? []).map((position, axis) => {
    const room = axis === 0 ? content.width - scale * width : content.height - scale * height;
    const inPixels = position.replace(/[\d.]+%/g, (share) => `${(parseFloat(share) * room) / 100}px`);
    return CSSNumericValue.parse(inPixels.replace("--", "")).to("px").value;
  });
  return [content, new DOMRect(left + x, top + y, scale * width, scale * height)];
}

/** Draws what an element shows. There are no pixels to be had from another site, or from WebGL between its drawings. */
async function drawOwn(
  element: HTMLElement,
  file: string | undefined,
  pen: CanvasRenderingContext2D,
): Promise<boolean> {
  try {
    const source = file === undefined ? element : await decode(file);
    const isImg = source instanceof HTMLImageElement;
    if (!isImg && !(source instanceof HTMLCanvasElement || source instanceof ImageBitmap)) return false;
    const sized = element instanceof HTMLImageElement ? element : undefined;
    const [content, { x, y, width, height }] = placeIn(element, [
      sized?.naturalWidth ?? source.width,
      sized?.naturalHeight ?? source.height,
    ]);
    pen.scale(pen.canvas.width / element.offsetWidth, pen.canvas.height / element.offsetHeight);
    pen.rect(content.x, content.y, content.width, content.height);
    pen.clip();
    pen.drawImage(source, x, y, width, height);
    const pixels = new Uint32Array(pen.getImageData(0, 0, pen.canvas.width, pen.canvas.height).data.buffer);
    return pixels.some((pixel) => pixel !== pixels[0]);
  } catch {
    return false;
  }
}

export async function picture(
  element: Element,
  { file, frame }: Parameters<WorldApi["picture"]>[1] = {},
): ReturnType<WorldApi["picture"]> {
  const { x, y, width, height } = element.getBoundingClientRect();
  const scale = Math.min(1, Math.sqrt(LARGEST_READING / (width * height)));
  const pen = sheet(width * scale, height * scale);
  const size = [pen.canvas.width, pen.canvas.height] as const;
  const painted = closest(element, (outer) => !styleOf(outer).backgroundColor.startsWith("rgba"));
  pen.fillStyle = painted ? styleOf(painted).backgroundColor : "#fff";
  pen.fillRect(0, 0, ...size);
  pen.imageSmoothingQuality = "high";
  if (frame !== undefined) {
    if (!isInViewport(element)) return undefined;
    const image = await decode(frame);
    const ratio = image.width / innerWidth;
    const [left = 0, top = 0, across = 0, down = 0] = [x, y, width, height].map((side) => Math.round(side * ratio));
    pen.drawImage(image, left, top, across, down, 0, 0, ...size);
  } else if (!(element instanceof HTMLElement && (await drawOwn(element, file, pen)))) return undefined;
  return encode(pen, "image/png");
}
