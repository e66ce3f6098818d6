// What a change has done to a step's frame. What it has only pushed is left out, so an unrelated edit there does not count.
import type { Box, Evidence, LayoutItem } from "../../schema/evidence.ts";
import { grow, holds, INK_MARGIN, overlap } from "../../take/boxes.ts";
import { eachPixel } from "../screen/colours.ts";
import { unaccounted } from "../screen/follow-pushes.ts";
import type { PixelScene } from "../screen/pixels.ts";
import { type Change, isResized, type Move, moveOf, pushedBy, TABLES } from "../screen/pushes.ts";
import { regionsOf } from "../screen/regions.ts";
import { noiseIn, PixelPrints, withNeighbours } from "./pixel-prints.ts";
import type { StableText } from "./stable-text.ts";

const TALLEST_LINE = 100;

/** `varied` are the places of noise in the old frame. */
export function changedLook(
  scene: PixelScene,
  evidence: Evidence,
  step: number,
  stable: StableText,
  varied: Box[],
): string[] {
  const { old, now, scale, changed, elements, text } = scene;
  const excused = new Set<LayoutItem | undefined>(text.tolerated.map(([, is]) => is));
  // A text that has changed no longer fits its rule, and may still have the noise in it.
  const reworded = text.changes.flatMap(({ was, is }) => (was && is && varied.includes(was.box) ? [is.box] : []));
  const noisy = [...noiseIn(evidence, step, stable), ...reworded, ...text.tolerated.map(([, { box }]) => box)];
  const noise = withNeighbours(noisy, evidence);
  const isInNoise = ({ box }: LayoutItem): boolean => noise.some((place) => holds(place, box));
  const nameOf = ({ role, text: words, name, box }: LayoutItem): string =>
    `${role} ${stable.at({ kind: "text", step, box }, words ?? name ?? "")}`;

  const pairs = [...elements.pairs.values()];
  const redrawn = pairs.filter(
    (move) => move.was.paint !== move.is.paint || (isResized(move) && elements.isLeaf(move.is)),
  );
  const own: Change[] = [
    ...text.changes.filter(({ is }) => !excused.has(is)),
    ...elements.withText,
    ...elements.lone,
    ...redrawn,
  ];
  const blanks = [...own, ...text.changes, ...text.crossed, ...elements.crossed];
  const boxesOf = (changes: Change[], side: keyof Change): Box[] =>
    changes.flatMap((change) => (change[side] ? [change[side].box] : []));
  const mask = unaccounted(changed, {
    before: old,
    after: now,
    scale,
    blank: { was: boxesOf(blanks, "was"), is: [...boxesOf(blanks, "is"), ...noise] },
    pushed: elements.moves,
    isLeaf: elements.isLeaf,
    still: elements.stillBeside(elements.moves),
  });
  const paint = (boxes: Box[], alpha: number): void => {
    for (const box of boxes) eachPixel(mask, box, scale, (at) => (mask.data[at + 3] = alpha));
  };
  paint(
    boxesOf(own, "is").map((box) => grow(box, INK_MARGIN)),
    255,
  );
  paint(noise, 0);

  // A place is given from the nearest element that both runs have, since an edit above it moves them together.
  const landmarks = [...pairs, ...text.changes].flatMap(({ was, is }) =>
    was && is && (is.text ?? is.name) && !isInNoise(is) ? is : [],
  );
  const placeOf = (box: Box): string => {
    const distance = (item: LayoutItem): number => Math.hypot(item.box[0] - box[0], item.box[1] - box[1]);
    const near = landmarks.reduce<LayoutItem | undefined>(
      (best, item) => (best && distance(best) <= distance(item) ? best : item),
      undefined,
    );
    const [x = 0, y = 0] = near?.box ?? [];
    const twins = landmarks.filter(({ text: words, name }) => words === near?.text && name === near?.name);
    return `${near && `${nameOf(near)} ${twins.indexOf(near)}`} ${sharesRow(box, noise) ? "" : box[0] - x} ${box[1] - y}`;
  };
  const prints = new PixelPrints(now, scale, noise);
  const drawn = regionsOf(mask, scale).map(({ box }) => `drawn ${placeOf(box)} ${prints.of(box, mask)}`);
  // These have no pixels that hold from run to run.
  const styled = own.flatMap(({ was, is }) =>
    is && noise.some((place) => overlap(place, is.box) > 0) && (!was || was.paint !== is.paint)
      ? `styled ${was ? is.role : nameOf(is)} ${is.paint} ${is.box[3]}`
      : [],
  );
  const gone = elements.lone.flatMap(({ was, is }) =>
    was && !is ? `gone ${nameOf(was)} ${was.box.slice(2).join()}` : [],
  );

  return [...drawn, ...styled, ...gone, ...movesIn(scene, evidence.layout, noise, nameOf)];
}

/** Of all that has gone one way, the first is enough. */
function movesIn(
  { elements, text }: PixelScene,
  layout: LayoutItem[],
  noise: Box[],
  nameOf: (item: LayoutItem) => string,
): string[] {
  const excused = new Map(text.tolerated.map(([was, is]) => [is, moveOf(was, is)]));
  const rewrapped = [...excused.values()].filter(({ taller }) => taller !== 0);
  const pushedDown = new Set(pushedBy(rewrapped, elements.moves, elements.holdersOf));
  const all = layout
    .flatMap((item) => elements.pairs.get(item) ?? excused.get(item) ?? [])
    .filter((move) => !pushedDown.has(move));
  // Noise moves what shares its line or its table sideways. That is left out whether it did so in this run or not.
  const isInNoisyTable = (item: LayoutItem): boolean =>
    [item, ...elements.holdersOf(item)].some(
      ({ role, box }) => TABLES.has(role) && noise.some((place) => overlap(place, box) > 0),
    );
  const steady = all.filter(({ is }) => !(sharesRow(is.box, noise) && is.box[3] < TALLEST_LINE) && !isInNoisyTable(is));
  const wayOf = ({ left = 0, top = 0, wider = 0, taller = 0 }: Partial<Move> = {}): string =>
    [left, top, wider, taller].join();
  const tops = all.flatMap(({ top }, at) => (top === (all[at - 1]?.top ?? 0) ? [] : top));
  return [
    ...steady.flatMap((move, at) =>
      wayOf(move) === wayOf(steady[at - 1]) ? [] : `moved ${nameOf(move.is)} ${wayOf(move)}`,
    ),
    ...(tops.length > 0 ? [`down ${tops.join()}`] : []),
  ];
}

const sharesRow = (box: Box, places: Box[]): boolean =>
  places.some(([, y, , height]) => y < box[1] + box[3] && box[1] < y + height);
