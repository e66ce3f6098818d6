// Finds text in a picture. It needs no browser.
import { sha256 } from "../../base/file-hash.ts";
import { partPattern, squash } from "../../base/text.ts";
import type { Box } from "../../schema/evidence.ts";
import type { Target } from "../../schema/target.ts";
import type { Purpose } from "../world/api.ts";
import { readLine, type Word } from "./ocr.ts";
import { heightOf, type Picture, widthOf } from "./picture-marks.ts";
import { inkOf, type Phrase, phrasesOf, printOf } from "./picture-phrases.ts";

export type { Picture };

export interface DrawnText {
  text: string;
  /** In the picture's pixels. */
  box: Box;
}

/** The heights that a phrase is read at, until one reading is sure. */
const PRINT_HEIGHTS = [32, 22, 44];
const MARGIN = 12;
const SURE = 88;
/** Below this, what was read is more likely an icon or a piece of a photo. */
const LEGIBLE = 60;
const PICTURES_REMEMBERED = 64;
const PHRASES_REMEMBERED = 10_000;
const UNSPACED = String.raw`[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Thai}]`;
const SPACE_IN_UNSPACED = new RegExp(`(?<=${UNSPACED}) (?=${UNSPACED})`, "gu");

/** One way to read a phrase. Its words are placed from the phrase's left edge. */
interface Reading {
  words: Word[];
  confidence: number;
}

const layouts = new Map<string, Phrase[]>();
/** By a phrase's own pixels, so that only what has changed in a window is read again. */
const readings = new Map<string, Promise<Reading[]>>();

function remembered<T>(memory: Map<string, T>, limit: number, key: string, make: () => T): T {
  if (memory.size >= limit) memory.clear();
  const value = memory.get(key) ?? make();
  memory.set(key, value);
  return value;
}

const textOf = (words: Word[]): string =>
  words
    .map(({ text }) => text)
    .join(" ")
    .replace(SPACE_IN_UNSPACED, "");

/** The likeliest reading comes first. */
async function readInk(ink: Uint8Array, width: number): Promise<Reading[]> {
  const height = ink.length / width;
  const all: Reading[] = [];
  // Print leaves much of its ground bare, and a piece of a photo does not.
  if (width > height / 2 && ink.filter((value) => value < 64).length < 0.3 * ink.length) return all;
  for (const printed of PRINT_HEIGHTS) {
    const scale = printed / height;
    const placeOf = (x: number): number => Math.min(width, Math.max(0, Math.round((x - MARGIN) / scale)));
    for (const read of await readLine(printOf(ink, width, scale, MARGIN))) {
      const words = read.map((word) => ({ ...word, left: placeOf(word.left), right: placeOf(word.right) }));
      // A reading that skips a word would pass for a shorter text.
      const ends = [0, ...words.map(({ right }) => right)];
      const starts = [...words.map(({ left }) => left), width];
      const skips = starts.some((start, at) => start - (ends[at] ?? 0) > (at % words.length ? 1.5 : 0.5) * height);
      if (words.length === 0 || skips) continue;
      all.push({ words, confidence: words.reduce((sum, { confidence }) => sum + confidence, 0) / words.length });
    }
    if (all.some(({ words }) => words.every(({ confidence }) => confidence >= SURE))) break;
    if (printed !== PRINT_HEIGHTS[0] && all.every(({ confidence }) => confidence < LEGIBLE / 2)) break;
  }
  return all.filter(({ confidence }) => confidence >= LEGIBLE).sort((a, b) => b.confidence - a.confidence);
}

interface Search {
  /** Whether a phrase of this width, in units of its height, is worth reading. */
  mayFit(length: number): boolean;
  /** The places in a phrase that are wanted. */
  pick(words: Word[]): Word[][];
}

async function searchIn(
  picture: Picture,
  phrases: Phrase[],
  search: Search,
  signal?: AbortSignal,
): Promise<DrawnText[]> {
  const found: DrawnText[] = [];
  const isWorthReading = (phrase: Phrase): boolean =>
    search.mayFit(widthOf(phrase) / heightOf(phrase)) || phrase.inner.some(isWorthReading);
  for (const phrase of phrases.filter(isWorthReading)) {
    signal?.throwIfAborted();
    const [ink, width] = [inkOf(picture, phrase), widthOf(phrase)];
    const key = `${width} ${sha256(ink)}`;
    const [best] = await remembered(readings, PHRASES_REMEMBERED, key, () => readInk(ink, width));
    // A frame around a label may be read as a letter, or as brackets.
    const isText = best && (phrase.inner.length === 0 || /^[^|[\]()]{2,}$/.test(textOf(best.words)));
    const inner = isText ? [] : await searchIn(picture, phrase.inner, search, signal);
    found.push(...inner);
    for (const words of best && inner.length === 0 ? search.pick(best.words) : []) {
      const [left, right] = [words[0]?.left ?? 0, words.at(-1)?.right ?? width];
      found.push({
        text: textOf(words),
        box: [phrase.left + left, phrase.top, Math.max(1, right - left), heightOf(phrase)],
      });
    }
  }
  return found;
}

function inReadingOrder(texts: DrawnText[]): DrawnText[] {
  const middle = ({ box: [, top, , height] }: DrawnText): number => top + height / 2;
  const lines: DrawnText[][] = [];
  for (const text of texts.toSorted((a, b) => middle(a) - middle(b))) {
    const first = lines.at(-1)?.[0];
    if (first && middle(text) - middle(first) <= Math.min(first.box[3], text.box[3]) / 2) lines.at(-1)?.push(text);
    else lines.push([text]);
  }
  return lines.flatMap((line) => line.sort((a, b) => a.box[0] - b.box[0]));
}

async function searchPicture(picture: Picture, search: Search, signal?: AbortSignal): Promise<DrawnText[]> {
  const key = `${picture.width} ${sha256(picture.data)}`;
  const phrases = remembered(layouts, PICTURES_REMEMBERED, key, () => phrasesOf(picture));
  return inReadingOrder(await searchIn(picture, phrases, search, signal));
}

function wordsOf(target: Target): { text: string | undefined; contains: string | undefined } | undefined {
  if (typeof target === "string") return wordsOf({ text: target });
  const { name, text = name, contains, within: _, nth: __, ...others } = target;
  const isPlain = Object.values(others).every((value) => value === undefined);
  return isPlain && squash(text ?? contains ?? "") ? { text, contains } : undefined;
}

/** Whether a target is nothing but words, apart from `within` and `nth`, and is only pointed or looked at. */
export function canBeDrawn(target: Target, purpose: Purpose): boolean {
  return (purpose === "point" || purpose === "look") && wordsOf(target) !== undefined;
}

/** Pixels do not tell `…` from three dots, or one kind of quotation mark from another. */
const asDrawn = (text: string): string =>
  text
    .normalize("NFKC")
    .replace(/\.{2,}/g, "...")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"');

/** The shortest runs of words that hold a part. */
function runsWith(part: RegExp, words: Word[]): Word[][] {
  const has = (from: number, to: number): boolean => part.test(asDrawn(textOf(words.slice(from, to))));
  const to = words.findIndex((_, index) => has(0, index + 1)) + 1;
  if (to === 0) return [];
  const from = words.findLastIndex((_, index) => has(index, to));
  return [words.slice(from, to), ...runsWith(part, words.slice(to))];
}

/** Every place where a target's words are drawn, in reading order. Its `within` and `nth` are left to the caller. */
export async function findDrawn(picture: Picture, target: Target, signal?: AbortSignal): Promise<DrawnText[]> {
  const wanted = wordsOf(target);
  if (!wanted) return [];
  const { text, contains = "" } = wanted;
  const [whole, part] = [squash(asDrawn(text ?? contains)), partPattern(asDrawn(contains))];
  const letters = whole.replace(/\p{M}/gu, "").length;
  const search: Search = {
    // No letter is narrower than a sixth of its line's height, or wider than two such heights with its spacing.
    mayFit: (length) => length >= letters / 6 && (text === undefined || length <= 2 * letters + 1),
    pick(words) {
      if (text === undefined) return runsWith(part, words);
      const read = asDrawn(textOf(words));
      return squash(read) === whole && part.test(read) ? [words] : [];
    },
  };
  return searchPicture(picture, search, signal);
}

/** All phrases of a picture, in reading order. */
export function readDrawn(picture: Picture): Promise<DrawnText[]> {
  return searchPicture(picture, {
    mayFit: () => true,
    pick: (words) => (/[\p{L}\p{N}]/u.test(textOf(words)) ? [words] : []),
  });
}
