// Text on a canvas or in an image as a target. It is looked for only where no element fits.
import { PNG } from "pngjs";
import { quote } from "../../base/text.ts";
import { ProtocolError } from "../../protocol/index.ts";
import { IMAGE_DELAY_MS, READING_OVERTIME_MS } from "../../rules/limits.ts";
import type { Action } from "../../schema/action.ts";
import type { Box } from "../../schema/evidence.ts";
import type { Target } from "../../schema/target.ts";
import { ActionError, unlessGone } from "../errors.ts";
import type { Operation } from "../operation.ts";
import type { Purpose } from "../world/api.ts";
import type { FrameWorlds } from "../world/frame-worlds.ts";
import type { Handle } from "../world/isolated-world.ts";
import { canBeDrawn, type DrawnText, findDrawn, type Picture, readDrawn } from "./drawn-text.ts";
import { findImages, findMatches, locate, type Located } from "./locate.ts";
import { hasOcr, OCR_INSTALL } from "./ocr.ts";

const CANVASES_READ = 6;
const PHRASES_LISTED = 8;
/** How long a try waits for a reading, before the elements are searched again. */
const TURN_MS = 50;

/** The file that the browser has loaded for an image, in Base64. Nothing is requested. */
async function fileOf({ world, id }: Handle): Promise<string | undefined> {
  const url = await world.call("imageUrl", id);
  if (!url) return undefined;
  try {
    const frameId: string = world.context.auxData?.frameId;
    const file = await world.ask((cdp, options) => cdp.send("Page.getResourceContent", { frameId, url }, options));
    return file.base64Encoded ? file.content : undefined;
  } catch (error) {
    if (error instanceof ProtocolError) return undefined;
    throw error;
  }
}

async function findOn(
  surfaces: Handle[],
  find: (picture: Picture) => Promise<DrawnText[]>,
  signal?: AbortSignal,
): Promise<Located[]> {
  let frame: string | undefined;
  const pictureOf = async ({ world, id }: Handle): Promise<string | undefined> => {
    const own = await world.call("picture", id);
    const file = own ? undefined : await fileOf({ world, id });
    const drawn = own ?? (file && (await world.call("picture", id, { file })));
    if (drawn || !world.isTop) return drawn;
    frame ??= (await world.ask((cdp, options) => cdp.send("Page.captureScreenshot", { format: "png" }, options))).data;
    return world.call("picture", id, { frame });
  };
  const found: Located[] = [];
  for (const surface of surfaces) {
    signal?.throwIfAborted();
    const png = await pictureOf(surface).catch(unlessGone);
    if (!png) continue;
    const picture = PNG.sync.read(Buffer.from(png, "base64"));
    for (const { text, box } of await find(picture)) {
      const [x, y, width, height] = box;
      const part: Box = [x / picture.width, y / picture.height, width / picture.width, height / picture.height];
      found.push({ ...surface, role: "generic", name: text, rank: 0, part });
    }
  }
  return found;
}

/** Whether a promise is settled within a time. */
function settlesWithin(promise: Promise<unknown>, ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, false);
    void Promise.allSettled([promise]).then(() => {
      clearTimeout(timer);
      resolve(true);
    });
  });
}

/**
 * One action's search of the page's images. Most pages have images, and a logo or a screenshot may show the words of an
 * element that is yet to come. So the search begins late, and an element that comes while it runs still wins.
 */
export class ImageSearch {
  /** Where the latest search found the words. */
  found: Located[] = [];
  readonly #operation: Operation;
  #delay: number;
  readonly #ended = new AbortController();
  readonly #running = new Map<Target, Promise<Located[]>>();

  constructor(operation: Operation, delay: number) {
    this.#operation = operation;
    this.#delay = delay;
  }

  end(): void {
    this.#ended.abort();
  }

  get #isLastTry(): boolean {
    return this.#operation.elapsed >= this.#operation.timeout - TURN_MS;
  }

  async find(worlds: FrameWorlds, target: Target, purpose: Purpose): Promise<Located[]> {
    if ((this.#operation.elapsed < this.#delay && !this.#isLastTry) || !hasOcr()) return [];
    const { signal } = this.#ended;
    const read = async (): Promise<Located[]> =>
      findOn(await findImages(worlds, target), (picture) => findDrawn(picture, target, signal), signal);
    // An image may change during a slow reading. The second one is quick, since phrases are remembered.
    const reading = this.#running.get(target) ?? read().then((first) => (first.length > 0 ? read() : first));
    this.#running.set(target, reading);
    const overtime = this.#operation.timeout + READING_OVERTIME_MS;
    while (!(await settlesWithin(reading, TURN_MS))) {
      this.#operation.signal.throwIfAborted();
      if (!this.#isLastTry) return [];
      if (this.#operation.elapsed < overtime) continue;
      const why = "no element fits, and the page's images are still being read. Say where to look, with within.";
      throw new ActionError("target", `Gave up: ${why}`);
    }
    this.#running.delete(target);
    const [drawn, elements] = [await reading, await locate(worlds, target, purpose)];
    if (drawn.length > 0 && this.#delay > 0) {
      // The wait for an element has used up the time in which the image may have to come to rest.
      this.#operation.timeout += Math.round(this.#operation.elapsed);
      this.#delay = 0;
    }
    this.found = elements.length > 0 ? [] : drawn;
    return elements.length > 0 ? elements : drawn;
  }
}

/** A replay reads images only if its recording did, so that none hides the loss of an element. */
export function imageSearchFor(
  action: Action,
  recorded: { drawn: boolean } | undefined,
  operation: Operation,
): ImageSearch | undefined {
  if (recorded) return recorded.drawn ? new ImageSearch(operation, 0) : undefined;
  return action.optional ? undefined : new ImageSearch(operation, IMAGE_DELAY_MS);
}

/** The elements that fit a target or, if there are none, the places where it is drawn. */
export async function locateOrRead(
  worlds: FrameWorlds,
  target: Target,
  purpose: Purpose,
  images?: ImageSearch,
): Promise<Located[]> {
  const { matches, pictures } = await findMatches(worlds, target, purpose);
  if (images) images.found = [];
  if (matches.length > 0 || !canBeDrawn(target, purpose)) return matches;
  const canvases = pictures.length > 0 && hasOcr() ? pictures.slice(0, CANVASES_READ) : [];
  const drawn = await findOn(canvases, (picture) => findDrawn(picture, target));
  return drawn.length === 0 && images ? images.find(worlds, target, purpose) : drawn;
}

/** What to add to the message for a missing target, if it could have been drawn. */
export async function explainDrawn(worlds: FrameWorlds, target: Target, purpose: Purpose): Promise<string> {
  if (!canBeDrawn(target, purpose)) return "";
  const { pictures: canvases } = await findMatches(worlds, target, purpose);
  if (!hasOcr()) {
    const where = canvases.length > 0 ? "on the page's canvas" : "in an image";
    const hasPictures = canvases.length > 0 || (await findImages(worlds, target)).length > 0;
    return hasPictures ? ` If it is drawn ${where}, install the optional OCR packages: ${OCR_INSTALL}` : "";
  }
  const read = await findOn(canvases.slice(0, CANVASES_READ), readDrawn);
  const listed = read.slice(0, PHRASES_LISTED).map(({ name }) => quote(name, 40));
  return listed.length > 0
    ? ` The canvas reads ${listed.join(", ")}${read.length > listed.length ? " and more" : ""}.`
    : "";
}
