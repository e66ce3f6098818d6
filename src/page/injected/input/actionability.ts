import { describeElement } from "../../../base/text.ts";
import type { Box } from "../../../schema/evidence.ts";
import type { TargetQuery } from "../../../schema/target.ts";
import type { NotReady, Point, Readiness, WorldApi } from "../../world/api.ts";
import type { Aim } from "../../world/pointer-api.ts";
import { isInToast } from "../settle/passing.ts";
import { boxOf, type Edges, intersection, isEmpty, viewportEdges } from "../dom/geometry.ts";
import { corrects } from "../dom/edition.ts";
import { isIcon, ownPartsOf } from "../dom/items.ts";
import { labelsOf } from "../dom/labels.ts";
import { isBehindModal, openModal } from "../dom/modal.ts";
import { displayNameOf, nameOf } from "../dom/names.ts";
import { DIALOGS, hasControlRole, roleOf } from "../dom/roles.ts";
import { isEnabled } from "../dom/states.ts";
import { textOf } from "../dom/text.ts";
import { closest, elementAt, elementsBelow, holds, lineOf, styleOf } from "../dom/tree.ts";
import { containerOf, edgesOf, isRoot, standInOf, whyHidden } from "../dom/visibility.ts";
import { intruderAt, resizedFrom } from "../locate/element-at.ts";
import { isLasting, runningAnimations } from "../settle/animations.ts";
import { nextFrame } from "../settle/quiet.ts";
import { liesIn, placeIn, pointOf, scrollToPlaces, sizeOf } from "./places.ts";

/** Where in a box to try, as shares of its width and height. */
const SPOTS = [0.5, 0.25, 0.75, 0.08, 0.92].flatMap((y) => [0.5, 0.25, 0.75, 0.08, 0.92].map((x): Point => [x, y]));
const DROP_MARGIN = 40;
const DISMISSING = /accept|agree|allow|got it|^ok|close|dismiss|^[×✕x]$|同意|关闭|知道/i;

const MOVING: NotReady = { ready: false, why: "is still moving", isMoving: true };
export const GONE: NotReady = { ready: false, why: "is no longer in the page" };

/** Whether a press at a point goes to the element, and not to a control of its own inside it. */
export function hits(element: Element, [x, y]: Point): boolean {
  const hit = elementAt(x, y);
  // A picture is often made of several canvases, one on the other.
  if (element.localName === "canvas" && hit?.localName === "canvas" && hit.parentNode === element.parentNode)
    return true;
  const receiver = [element, ...labelsOf(element), standInOf(element)].find(
    (candidate) => candidate && holds(candidate, hit),
  );
  if (receiver) {
    const inner = closest(hit, (current) => current === receiver || hasControlRole(current));
    if (!inner || inner === receiver || inner === element) return true;
    return receiver !== document.documentElement && areaOf(inner) > 0.6 * areaOf(receiver);
  }
  // The text in a button may let the pointer through to the button.
  const control = closest(element, hasControlRole);
  if (control) return holds(control, hit) && closest(hit, hasControlRole) === control;
  return hit !== undefined && isWrittenOn(element, hit);
}

/** An icon in a row or a card may do something else than the row does. */
function isOnIcon(row: Element, [x, y]: Point): boolean {
  if (!corrects() || hasControlRole(row)) return false;
  const hit = elementAt(x, y);
  const icon = hit instanceof SVGElement ? (hit.ownerSVGElement ?? hit) : hit;
  return icon !== undefined && icon !== row && holds(row, icon) && isIcon(icon) && textOf(row) !== "";
}

/** Whether an element lets the pointer through to the shape or card that it is the caption of. */
function isWrittenOn(element: Element, ground: Element): boolean {
  if (styleOf(element).pointerEvents !== "none" || !/pointer|move|grab/.test(styleOf(ground).cursor)) return false;
  const group = lineOf(element)
    .take(4)
    .find((outer) => holds(outer, ground));
  const isDrawnFirst = (ground.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING) !== 0;
  return group !== undefined && !isRoot(group) && isDrawnFirst;
}

function areaOf(element: Element): number {
  const { left, top, right, bottom } = edgesOf(element);
  return (right - left) * (bottom - top);
}

/** Whether a field lies under nothing but a part of its own widget, such as a placeholder. */
function showsThrough(field: Element, [x, y]: Point): boolean {
  const { top, bottom } = edgesOf(standInOf(field) ?? field);
  const isWidget = (outer: Element): boolean =>
    !isRoot(outer) && outer.getBoundingClientRect().height < bottom - top + 50;
  const widget = Array.from(lineOf(field).take(5)).findLast(isWidget);
  const cover = elementAt(x, y);
  return (
    widget !== undefined &&
    holds(widget, cover) &&
    !closest(cover, (outer) => !holds(outer, field) && styleOf(outer).position === "fixed")
  );
}

/** Whether a point shows a board's own ground, with nothing small lying there. */
function isFree(board: Element, [x, y]: Point): boolean {
  return [-DROP_MARGIN, 0, DROP_MARGIN].every((offset) => {
    const hit = elementAt(x + offset, y);
    return hit !== undefined && holds(board, hit) && areaOf(hit) > 0.6 * areaOf(board);
  });
}

/** The part of an element that its scrollers and the viewport show. */
function shownPart(element: Element, edges: Edges): Edges {
  let shown = intersection(edges, viewportEdges());
  for (let outer = containerOf(element); outer; outer = containerOf(outer)) {
    const { overflowX, overflowY, display } = styleOf(outer);
    if (!isRoot(outer) && overflowX !== "visible" && overflowY !== "visible" && !/^(inline|contents)$/.test(display))
      shown = intersection(shown, outer.getBoundingClientRect());
  }
  return shown;
}

function partOf(surface: Element, [x, y, width, height]: Box): Edges {
  const whole = surface.getBoundingClientRect();
  const [left, top] = [whole.left + x * whole.width, whole.top + y * whole.height];
  return { left, top, right: left + width * whole.width, bottom: top + height * whole.height };
}

function spotsOn(surface: Element, part?: Box): Point[] {
  const own = corrects() ? ownPartsOf(surface) : undefined;
  const boxes: Edges[] = part
    ? [partOf(surface, part)]
    : (own ?? Array.from(surface.getClientRects()).filter((rect) => !isEmpty(rect)));
  return (boxes.length > 0 ? boxes.slice(0, 3) : [edgesOf(surface)])
    .map((edges) => shownPart(surface, edges))
    .filter((edges) => !isEmpty(edges))
    .flatMap(({ left, top, right, bottom }) =>
      SPOTS.map(([x, y]): Point => [left + x * (right - left), top + y * (bottom - top)]),
    );
}

/** Where a frame shows an element. Nowhere, if it is scrolled out of sight or all of it is covered. */
export function shownBox(element: Element): Box | undefined {
  const surface = standInOf(element) ?? element;
  const isBare = (spot: Point): boolean => {
    const hit = elementAt(...spot);
    // What takes no pointer input lets it through to an ancestor.
    if (hit && (holds(surface, hit) || (styleOf(surface).pointerEvents === "none" && holds(hit, surface)))) return true;
    return hits(element, spot) || showsThrough(element, spot);
  };
  return spotsOn(surface).some(isBare) ? boxOf(shownPart(surface, edgesOf(surface))) : undefined;
}

export function coveredBy(hit: Element | undefined, element: Element): NotReady {
  if (!hit) return { ready: false, why: "cannot be scrolled into view" };
  if (holds(hit, element) && !isBehindModal(element)) return { ready: false, why: "takes no pointer input" };
  const layers = Array.from(lineOf(hit)).filter((layer) => !holds(layer, element));
  const cover =
    (isBehindModal(element) ? openModal(document) : undefined) ??
    layers.find((layer) => DIALOGS.has(roleOf(layer))) ??
    layers.findLast((layer) => styleOf(layer).position !== "static") ??
    hit;
  const [role, name] = [roleOf(cover), displayNameOf(cover)];
  const buttons = elementsBelow(cover).filter(
    (inner) => roleOf(inner) === "button" && nameOf(inner) && !whyHidden(inner),
  );
  const button =
    buttons.find((candidate) => DISMISSING.test(nameOf(candidate))) ?? (buttons.length === 1 ? buttons[0] : undefined);
  const control: TargetQuery | undefined = button && { role: "button", name: nameOf(button) };
  const told =
    role === "generic"
      ? describeElement({ role: `<${cover.localName}${cover.id ? ` id="${cover.id}"` : ""}>`, name })
      : describeElement({ role, name });
  const isDialog = DIALOGS.has(role) || cover === openModal(document);
  return { ready: false, why: `is covered by ${told}`, cover: { control, isDialog } };
}

export function unusable(element: Element, mustBeEnabled: boolean): NotReady | undefined {
  const hidden = whyHidden(element);
  if (hidden) return { ready: false, why: `is ${hidden}` };
  return mustBeEnabled && !isEnabled(element) ? { ready: false, why: "is disabled" } : undefined;
}

function isSliding(element: Element): boolean {
  return runningAnimations().some(({ animation, effect, element: moved }) => {
    if (isLasting(animation) || !holds(moved, element)) return false;
    return effect
      .getKeyframes()
      .some((frame) =>
        Object.keys(frame).some((key) =>
          /transform|translate|scale|^(left|top|right|bottom)$|margin|height|width/i.test(key),
        ),
      );
  });
}

/** Scrolls only if no point can be hit as things are, and scrolls back if that does not help. */
export async function reach(element: Element, aim: Aim, recentlyChanged: boolean): Promise<Readiness> {
  const surface = standInOf(element) ?? element;
  const placeOf = (): string => JSON.stringify(surface.getBoundingClientRect());
  if (recentlyChanged) {
    const before = placeOf();
    await nextFrame();
    if (!element.isConnected) return GONE;
    if (placeOf() !== before) return MOVING;
  }
  const fault = unusable(element, aim.for === "press" || aim.for === "field");
  if (fault) return fault;
  if (isSliding(element)) return MOVING;
  if (aim.at) return reachPlace(element, aim.at, aim);

  const find = (): Point | undefined => {
    const spots = spotsOn(surface, aim.part);
    if (aim.for === "drop") {
      const board = areaOf(surface) > 16 * DROP_MARGIN ** 2 && surface.getBoundingClientRect().height > 4 * DROP_MARGIN;
      const free = board ? spots.find((spot) => isFree(surface, spot)) : undefined;
      return free ?? spots.find((spot) => holds(surface, elementAt(...spot)));
    }
    if (aim.for === "wheel") return spots.find((spot) => holds(surface, elementAt(...spot)));
    const fits = (spot: Point): boolean => hits(element, spot) || (aim.for === "field" && showsThrough(element, spot));
    return spots.find((spot) => fits(spot) && !isOnIcon(element, spot)) ?? spots.find(fits);
  };
  const obstacle = (): Element | undefined =>
    spotsOn(surface, aim.part)
      .slice(0, 1)
      .map(([x, y]) => elementAt(x, y))[0];
  let point = find();
  // A frame may itself be out of view, which only scrolling finds out.
  if (point && (window === top || aim.asItIs)) return { ready: true, point };
  let hit = obstacle();
  // A toast goes by itself, and scrolling round it would make the frame depend on timing.
  if (!point && (aim.asItIs || (hit && (isInToast(hit) || isBehindModal(element))))) return coveredBy(hit, element);

  const scrollBack = noteScrolling(surface);
  for (const block of point ? (["nearest"] as const) : (["center", "end", "start"] as const)) {
    const before = placeOf();
    surface.scrollIntoView({
      block,
      inline: block === "nearest" || block === "center" ? "nearest" : "center",
      behavior: "instant",
    });
    if (aim.part && block === "center")
      scrollBy({ top: partOf(surface, aim.part).top - innerHeight / 2, behavior: "instant" });
    // Input is routed by the last frame that was drawn, and sticky headers react to scrolling.
    if (placeOf() !== before || window !== top) await nextFrame().then(nextFrame);
    if (!element.isConnected) return GONE;
    point = find();
    if (point) return { ready: true, point };
    hit = block === "center" ? obstacle() : hit;
  }
  scrollBack();
  return coveredBy(hit, element);
}

/** Gives what puts everything around an element back to where it is scrolled now. */
function noteScrolling(element: Element): () => void {
  const positions = Array.from(lineOf(element), (scroller) => ({
    scroller,
    left: scroller.scrollLeft,
    top: scroller.scrollTop,
  }));
  return () => {
    for (const { scroller, ...position } of positions) scroller.scrollTo({ ...position, behavior: "instant" });
  };
}

/** No other spot will do, so whatever lies on this one is an obstacle. */
async function reachPlace(element: Element, at: Point, aim: Aim): Promise<Readiness> {
  const place = `[${at.join(", ")}]`;
  const presses = aim.for !== "wheel" && aim.for !== "hover";
  const resized = resizedFrom(element, aim.was);
  if (resized) return { ready: false, why: `${resized}, so ${place} is no longer the same place in it` };
  // A badge, or a link that is stretched over its card, takes the pointer outside its box.
  if (!liesIn(element, at) && !holds(element, elementAt(...pointOf(element, at))))
    return { ready: false, why: `is ${sizeOf(element).join(" by ")} px, so ${place} lies outside it` };
  const look = (): Readiness => {
    const point = pointOf(element, at);
    const hit = elementAt(...point);
    const intruder = intruderAt(element, point, aim.was);
    if (!intruder && (hits(element, point) || (!presses && holds(element, hit)))) return { ready: true, point };
    if (hit && holds(element, hit)) {
      const inner = closest(hit, hasControlRole) ?? intruder ?? hit;
      const role = roleOf(inner) === "generic" ? `<${inner.localName}>` : roleOf(inner);
      const before = intruder ? ", where there was nothing when it was recorded" : "";
      return { ready: false, why: `has ${describeElement({ role, name: displayNameOf(inner) })} at ${place}${before}` };
    }
    const covered = coveredBy(hit, element);
    return { ...covered, why: `${covered.why} at ${place}` };
  };
  const places = [at, ...(aim.path ?? []).filter((one) => liesIn(element, one))];
  const showsAll = places.every((one) => {
    const [x, y] = pointOf(element, one);
    return x >= 0 && y >= 0 && x < innerWidth && y < innerHeight;
  });
  let readiness = look();
  const hit = elementAt(...pointOf(element, at));
  if (readiness.ready ? showsAll : hit && (isInToast(hit) || isBehindModal(element))) return readiness;
  if (aim.asItIs) return readiness;

  const scrollBack = noteScrolling(element);
  for (const always of [false, true]) {
    const before = String(pointOf(element, at));
    scrollToPlaces(element, places, always);
    if (String(pointOf(element, at)) !== before) await nextFrame().then(nextFrame);
    if (!element.isConnected) return GONE;
    readiness = look();
    if (readiness.ready) return readiness;
  }
  scrollBack();
  return readiness;
}

export function frameBox(frame: Element): ReturnType<WorldApi["frameBox"]> {
  if (!(frame instanceof HTMLElement) || frame.offsetWidth === 0) return undefined;
  const { left, top, width } = frame.getBoundingClientRect();
  const scale = Math.abs(width - frame.offsetWidth) < 1 ? 1 : width / frame.offsetWidth;
  const { paddingLeft, paddingTop } = styleOf(frame);
  const [x, y] = [frame.clientLeft + Number.parseFloat(paddingLeft), frame.clientTop + Number.parseFloat(paddingTop)];
  return { box: [left + x * scale, top + y * scale, frame.clientWidth * scale, frame.clientHeight * scale], scale };
}

export function throughFrame(frame: Element, [x, y]: Point): Readiness {
  const placed = frameBox(frame);
  if (!placed) return GONE;
  const point: Point = [placed.box[0] + x * placed.scale, placed.box[1] + y * placed.scale];
  const hit = elementAt(...point);
  if (hit === frame) return { ready: true, point };
  // The next attempt finds the frame clear of a sticky header.
  if (!isBehindModal(frame) && !isInToast(hit)) {
    const place = placeIn(frame, point);
    scrollToPlaces(frame, [place]);
    scrollBy({ top: pointOf(frame, place)[1] - innerHeight / 2, behavior: "instant" });
  }
  return coveredBy(hit, frame);
}
