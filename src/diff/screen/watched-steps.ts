// What a step that a person did can be held to.
import { type Box, type Evidence, isApiCall, type PointerRegion } from "../../schema/evidence.ts";
import type { Step } from "../../take/records.ts";
import { grow, holds } from "../../take/boxes.ts";

/** Rings and shadows reach past their element. */
const SWAY_MARGIN = 24;

/** Whether two steps had different parts of the page in sight, because a person scrolled or pointed elsewhere. */
export function sawOtherParts(before: Evidence, after: Evidence): boolean {
  return (before.watched ?? after.watched) !== undefined && before.stance !== after.stance;
}

/**
 * Where the pixels of two steps may differ: in what is `explained`, and where a person's pointer or focus was not the
 * replay's. Undefined if that may be anywhere, as when a menu has opened or a card was dropped at another spot.
 */
export function excusedPixels(before: Evidence, after: Evidence, explained: Box[]): Box[] | undefined {
  if ((before.watched ?? after.watched) === undefined) return explained;
  if (!before.sway || !after.sway) return undefined;
  const onlyIn = (own: PointerRegion[], other: PointerRegion[]): Box[] => {
    const shared = new Set(other.flatMap(({ key }) => key ?? []));
    return own.flatMap(({ box, key = "" }) => (shared.has(key) ? [] : [grow(box, SWAY_MARGIN)]));
  };
  const excused = [...explained, ...onlyIn(before.sway, after.sway), ...onlyIn(after.sway, before.sway)];
  const blank = [...excused, ...[...before.masks, ...after.masks].map(({ box }) => box)];
  const placesIn = ({ layout }: Evidence): string =>
    layout
      .filter(({ box }) => !blank.some((one) => holds(one, box)))
      .map(({ box, fraction }) => [box, fraction])
      .join(" ");
  return placesIn(before) === placesIn(after) ? excused : undefined;
}

/** A person who goes on at once cuts off reads, such as a debounced search, that a replay waits for. */
export function withLooseReads(step: Step): Step {
  const requests = step.evidence.requests.map((request) =>
    request.method === "GET" && isApiCall(request) ? { ...request, background: true, time: undefined } : request,
  );
  return { ...step, evidence: { ...step.evidence, requests } };
}

export function isHurried(step: Step | undefined): boolean {
  return step?.evidence.watched === "hurried";
}
