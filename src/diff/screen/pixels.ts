import type { Box, Evidence, LayoutItem } from "../../schema/evidence.ts";
import type { Pixels } from "../../take/pixels.ts";
import { type Difference, summarize } from "../difference.ts";
import type { Excuses } from "../excuses/excuses.ts";
import { grow, holds, INK_MARGIN, overlap } from "../../take/boxes.ts";
import { eachPixel, lookOf } from "./colours.ts";
import { Elements } from "./elements.ts";
import { unaccounted } from "./follow-pushes.ts";
import { PixelFindings } from "./pixel-findings.ts";
import { type Change, isResized, type Move, pushedBy } from "./pushes.ts";
import { changedPixels, erase, regionsOf } from "./regions.ts";
import type { TextComparison } from "./text.ts";

const TOLD_AT_MOST = 6;
/** An element whose size varies may reach this far past where it was measured. */
const MEASURED_MARGIN = 8;
/** A row or a card lights up under the pointer, and a whole pane does not. */
const TALLEST_HOVERED = 400;

/** What a step showed. Its pixels are decoded only when they are needed. */
export interface Screen {
  evidence: Evidence;
  pixels(): Pixels | undefined;
}

const masksOf = (before: Screen, after: Screen): Box[] =>
  [...before.evidence.masks, ...after.evidence.masks].map(({ box }) => grow(box, INK_MARGIN));

/**
 * Where two screens differ, masks aside. It is as large as both together, and what only one of them has differs.
 * Undefined where one has no frame, or their scales differ.
 */
export function differenceOf(before: Screen, after: Screen): Pixels | undefined {
  const [old, now] = [before.pixels(), after.pixels()];
  if (!old || !now) return undefined;
  const scale = now.width / after.evidence.viewport[0];
  const [width, height] = [Math.max(old.width, now.width), Math.max(old.height, now.height)];
  if (old.width !== now.width && Math.abs(old.width / before.evidence.viewport[0] - scale) > 0.01) return undefined;
  const shared = changedPixels(cropped(old, now), cropped(now, old), masksOf(before, after), scale);
  if (shared.width === width && shared.height === height) return shared;
  const data = Buffer.alloc(width * height * 4, Uint8Array.of(255, 0, 0, 255));
  for (let row = 0; row < shared.height; row++)
    data.set(shared.data.subarray(row * shared.width * 4, (row + 1) * shared.width * 4), row * width * 4);
  return { width, height, data };
}

/** Two frames of one size, where they differ, and what stands for what in them. */
export interface PixelScene {
  old: Pixels;
  now: Pixels;
  scale: number;
  changed: Pixels;
  elements: Elements;
  text: TextComparison;
}

export interface PixelComparison {
  step: number;
  excuses: Excuses;
  text: TextComparison;
  /** Further places that are not compared. */
  ignored: Box[];
  /** A person's pointer may have lit a text up. */
  isWatched: boolean;
  /** Is told of frames that differ. It gets no scene if they cannot be laid over each other. */
  onScene?: ((scene: PixelScene | undefined) => void) | undefined;
}

/**
 * First what changed text has pushed is followed to its new place. If that leaves a difference, what has come, gone or
 * grown is told, and what that has pushed is followed too. The rest has moved, or looks different.
 */
export function comparePixels(before: Screen, after: Screen, comparison: PixelComparison): Difference[] {
  const { step, excuses, text, ignored, isWatched } = comparison;
  const varying = excuses.varyingPixels(step);
  const isMeasured = ({ box }: LayoutItem): boolean => varying.some((place) => overlap(place, box) > 0);
  const unmeasured = (pairs: [LayoutItem, LayoutItem][]): typeof pairs =>
    isWatched ? [] : pairs.filter(([, is]) => !isMeasured(is));
  const layouts = { was: before.evidence.layout, is: after.evidence.layout };
  const words = new PixelFindings(layouts, step, after.evidence.viewport);
  const isSame = before.evidence.frame === after.evidence.frame;
  const [whole, wholeNow] = isSame ? [] : [before.pixels(), after.pixels()];
  if (!whole || !wholeNow) return unmeasured(text.tolerated).flatMap((pair) => words.repainted(pair));
  const resizing = words.resizedFrame(whole, wholeNow);
  const scale = wholeNow.width / after.evidence.viewport[0];
  // A checkpoint's frame is as large as its page, which a longer text can make larger.
  const isOtherWindow = resizing.length > 0 && before.evidence.viewport.join() === after.evidence.viewport.join();
  if (whole.width / before.evidence.viewport[0] !== scale || isOtherWindow) {
    comparison.onScene?.(undefined);
    return resizing;
  }
  const [old, now] = [cropped(whole, wholeNow), cropped(wholeNow, whole)];

  const unseen = ignored.concat(text.explained).map((box) => grow(box, INK_MARGIN));
  const changed = changedPixels(old, now, masksOf(before, after).concat(unseen), scale);
  for (const box of varying.filter((place) => differsIn(changed, place, scale)))
    excuses.add(step, { reason: "measured", message: "These pixels varied between runs of the recorded build.", box });
  erase(
    changed,
    varying.map((box) => grow(box, INK_MARGIN)),
    scale,
  );

  const frames = { was: old, is: now };
  const elements = new Elements(layouts, text, after.evidence.viewport, (side, box) =>
    lookOf(frames[side], box, scale),
  );
  const isInVarying = ({ was, is }: Change): boolean =>
    [was, is].every((item) => !item || varying.some((place) => holds(grow(place, MEASURED_MARGIN), item.box)));
  const causes: Change[] = [
    ...text.changes,
    ...elements.withText,
    ...resizedMasks(before.evidence, after.evidence),
    ...[...elements.lone, ...elements.moves.filter(isResized)].filter(isInVarying),
  ];
  const hidden = masksOf(before, after);
  const findings = unmeasured(text.tolerated).flatMap(([was, is]) =>
    words.repainted([was, is], hidden.some((mask) => overlap(mask, is.box) > 0) ? undefined : { old, now, scale }),
  );
  // The pixels that a passing state has moved or shaded are left out, but their texts should keep their colours.
  const passing = after.evidence.masks.flatMap(({ box, reason }) => (reason === "passing" ? [box] : []));
  const pointer = passing.length > 0 ? excuses.pointerAt(step) : undefined;
  const mayBeHovered = (item: LayoutItem): boolean =>
    pointer !== undefined &&
    [item, ...elements.holdersOf(item)].some(({ box }) => overlap(box, pointer) > 0 && box[3] <= TALLEST_HOVERED);
  const covered = text.pairs.filter(([, is]) => passing.some((box) => holds(box, is.box)) && elements.pairs.has(is));
  findings.push(...unmeasured(covered).flatMap((pair) => (pair.some(mayBeHovered) ? [] : words.repainted(pair))));
  const follow = (): { pushed: Move[]; rest: Pixels; repainted: Difference[] } => {
    const pushed = pushedBy(causes, elements.moves, elements.holdersOf);
    const texts = pushed.filter(({ is }) => is.text !== undefined);
    const recoloured = texts
      .filter(({ was, is }) => was.paint && is.paint && was.paint !== is.paint)
      .filter(({ is }) => !passing.some((box) => holds(box, is.box)));
    const rewrapped = texts.filter(
      ({ is, wider, taller }) => is.role === "text" && Math.abs(wider) > 1 && taller !== 0,
    );
    const blanks = [...causes, ...text.crossed, ...elements.crossed, ...recoloured, ...rewrapped];
    const blank = {
      was: blanks.flatMap(({ was }) => (was ? [was.box] : [])),
      is: blanks.flatMap(({ is }) => (is ? [is.box] : [])),
    };
    const scene = {
      before: old,
      after: now,
      scale,
      blank,
      pushed,
      isLeaf: elements.isLeaf,
      still: elements.stillBeside(pushed),
    };
    return {
      pushed,
      rest: blanks.length > 0 ? unaccounted(changed, scene) : changed,
      repainted: unmeasured(recoloured.map(({ was, is }) => [was, is])).flatMap((pair) => words.repainted(pair)),
    };
  };

  let followed = follow();
  let regions = regionsOf(followed.rest, scale);
  if (regions.length > 0) {
    const shows = ({ was, is }: Change): boolean =>
      [was, is].some((item) => item && differsIn(followed.rest, item.box, scale));
    const lone = elements.lone.filter((change) => !isInVarying(change) && shows(change));
    const pushed = new Set(pushedBy(causes.concat(lone), elements.moves, elements.holdersOf));
    const others = elements.moves.filter((move) => !pushed.has(move));
    const resized = elements
      .resizedAmong(others)
      .filter((move) => !isInVarying(move) && (shows(move) || others.some((other) => !isResized(other))));
    findings.push(...lone.map((change) => words.cameOrWent(change)), ...resized.map((move) => words.resized(move)));
    if (lone.length + resized.length > 0) {
      causes.push(...lone, ...resized);
      followed = follow();
      regions = regionsOf(followed.rest, scale);
    }
  }
  findings.push(...followed.repainted);
  findings.push(...words.ofRegions(regions, elements, followed.pushed, { old, now, scale, changed: followed.rest }));
  if (findings.length === 0 && causes.length === 0) findings.push(...words.movedTimes(before.evidence, after.evidence));
  const isPushedOut = (side: "wider" | "taller"): boolean =>
    causes.some(({ was, is }) => !was || !is || was.box[side === "wider" ? 2 : 3] !== is.box[side === "wider" ? 2 : 3]);
  const isSizeExplained =
    (whole.width === wholeNow.width || isPushedOut("wider")) &&
    (whole.height === wholeNow.height || isPushedOut("taller"));
  if (!isSizeExplained) findings.push(...resizing);
  if (findings.length + text.findings.length > 0) comparison.onScene?.({ old, now, scale, changed, elements, text });
  if (findings.length <= TOLD_AT_MOST) return findings;
  const rest = findings.splice(TOLD_AT_MOST - 1);
  return [...findings, summarize(rest, words.more(rest))];
}

function differsIn(changed: Pixels, box: Box, scale: number): boolean {
  let differs = false;
  eachPixel(changed, box, scale, (at) => (differs ||= changed.data[at + 3] !== 0));
  return differs;
}

/** What is hidden in a frame, such as a secret, has a width too. */
function resizedMasks({ masks: old }: Evidence, { masks }: Evidence): Change[] {
  return (old.length === masks.length ? masks : []).flatMap(({ box, reason }, index) => {
    const was = old[index];
    if (was?.reason !== reason || was.box.slice(2).join() === box.slice(2).join()) return [];
    return { was: { role: "box", box: was.box }, is: { role: "box", box } };
  });
}

/** As much of a frame as the other has too. */
function cropped(frame: Pixels, other: Pixels): Pixels {
  const [width, height] = [Math.min(frame.width, other.width), Math.min(frame.height, other.height)];
  if (width === frame.width) return { width, height, data: frame.data.subarray(0, width * height * 4) };
  const data = new Uint8Array(width * height * 4);
  for (let row = 0; row < height; row++)
    data.set(frame.data.subarray(row * frame.width * 4, (row * frame.width + width) * 4), row * width * 4);
  return { width, height, data };
}
