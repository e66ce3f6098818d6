// Text on a canvas as a target. It is looked for only where no element fits.
import { PNG } from "pngjs";
import { quote } from "../../base/text.ts";
import type { Box } from "../../schema/evidence.ts";
import type { Target } from "../../schema/target.ts";
import type { Purpose } from "../world/api.ts";
import type { FrameWorlds } from "../world/frame-worlds.ts";
import type { Handle } from "../world/isolated-world.ts";
import { canBeDrawn, type DrawnText, findDrawn, type Picture, readDrawn } from "./drawn-text.ts";
import { findMatches, type Located } from "./locate.ts";
import { hasOcr, OCR_INSTALL } from "./ocr.ts";

const CANVASES_READ = 6;
const PHRASES_LISTED = 8;

type Finder = (picture: Picture) => Promise<DrawnText[]>;

function finderOf(target: Target, purpose: Purpose): Finder | undefined {
  const isDrawable = canBeDrawn(target) && (purpose === "point" || purpose === "look");
  return isDrawable ? (picture) => findDrawn(picture, target) : undefined;
}

async function pictureOf({ world, id }: Handle): Promise<string | undefined> {
  const own = await world.call("picture", id);
  if (own || !world.isTop) return own;
  const { data } = await world.ask((cdp, options) => cdp.send("Page.captureScreenshot", { format: "png" }, options));
  return world.call("picture", id, data);
}

async function findOn(canvas: Handle, find: Finder): Promise<Located[]> {
  const png = await pictureOf(canvas);
  if (!png) return [];
  const picture = PNG.sync.read(Buffer.from(png, "base64"));
  return (await find(picture)).map(({ text, box: [x, y, width, height] }) => {
    const part: Box = [x / picture.width, y / picture.height, width / picture.width, height / picture.height];
    return { ...canvas, role: "generic", name: text, rank: 0, part };
  });
}

async function findOnAll(canvases: Handle[], find: Finder): Promise<Located[]> {
  return (await Promise.all(canvases.slice(0, CANVASES_READ).map((canvas) => findOn(canvas, find)))).flat();
}

/** The elements that fit a target or, if there are none, the places where it is drawn. */
export async function locateOrRead(worlds: FrameWorlds, target: Target, purpose: Purpose): Promise<Located[]> {
  const { matches, canvases } = await findMatches(worlds, target, purpose);
  const find = matches.length === 0 && canvases.length > 0 && finderOf(target, purpose);
  return find && hasOcr() ? findOnAll(canvases, find) : matches;
}

/** What to add to the message for a missing target, if it could have been on a canvas. */
export async function explainCanvas(worlds: FrameWorlds, target: Target, purpose: Purpose): Promise<string> {
  const { canvases } = await findMatches(worlds, target, purpose);
  if (canvases.length === 0 || !finderOf(target, purpose)) return "";
  if (!hasOcr()) return ` If it is drawn on the page's canvas, install the optional OCR packages: ${OCR_INSTALL}`;
  const read = await findOnAll(canvases, readDrawn);
  const listed = read.slice(0, PHRASES_LISTED).map(({ name }) => quote(name, 40));
  return listed.length > 0
    ? ` The canvas reads ${listed.join(", ")}${read.length > listed.length ? " and more" : ""}.`
    : "";
}
