// The entry of the script that runs in our isolated world, in every frame.
import { type CoreApi, type ElementId, type NodeApi, WORLD } from "../world/api.ts";
import type { PointerApi } from "../world/pointer-api.ts";
import { passFrame } from "./capture/commits.ts";
import { release } from "./capture/freeze.ts";
import { annotate } from "./capture/images.ts";
import { imageUrl, picture } from "./locate/pictures.ts";
import { listenForOpening } from "./capture/open-menus.ts";
import { snapshot, takeViewedParts } from "./capture/snapshot.ts";
import { beginTour, endTour, listenForTours, tileNow, tourTo } from "./capture/tour.ts";
import { askProbe, hearShadowRoots, listenForDraws, listenForWaits } from "./channel.ts";
import { leave } from "./cleanup.ts";
import { followInputRules } from "./dom/code-boxes.ts";
import { useFirstRules } from "./dom/edition.ts";
import { addListening } from "./dom/listeners.ts";
import { takePossibleHosts } from "./dom/shadow-hosts.ts";
import { stateOf } from "./dom/states.ts";
import { adoptShadowRoot, focusedElement } from "./dom/tree.ts";
import { frameBox, GONE, reach, shownBox, throughFrame } from "./input/actionability.ts";
import { choose, focus, paste, refusal, setValue } from "./input/fields.ts";
import { dragging, guard, holdText, listenForPresses, releaseText, unguard } from "./input/hit-guard.ts";
import { clearInputCounts, listenForInput, readInputCounts } from "./input/input-count.ts";
import { choices } from "./input/options.ts";
import { pointerApi } from "./input/pointer-api.ts";
import { scrollBack, scroll, scrollOn, scrollThrough } from "./input/scrolling.ts";
import { typingApi } from "./input/typing.ts";
import { fingerprintOf, proposeTargets } from "./locate/fingerprint.ts";
import { isInContext } from "./locate/row-context.ts";
import { search } from "./locate/search.ts";
import { forget } from "./memo.ts";
import { elementOf, idOf } from "./refs.ts";
import { beginChanges, lastChange, lastSeenChange, watchActivity } from "./settle/activity.ts";
import { hurryApi } from "./settle/hurry.ts";
import { nextFrame, quiet } from "./settle/quiet.ts";
import { isAsCaptured, invalidateCapture, watchUnobservedChanges } from "./settle/unchanged-since-capture.ts";
import { storageKeys } from "./storage-keys.ts";
import { alternativesTo, pageParts } from "./view/page-data.ts";
import { clickTrigger, enterTrigger } from "./view/submit-target.ts";
import { rowsOf } from "./view/tables.ts";

/** What a script moves changes the DOM at every frame, so after a pause this long nothing is moving. */
const STILL_AFTER_MS = 40;

let capturedAt = Infinity;
/** The time of the last capture after which a frame has been drawn. */
let drawnAfter = -Infinity;

function noteCapture(): void {
  const at = (capturedAt = performance.now());
  requestAnimationFrame(() => (drawnAfter = at));
}

/** A frame that passed without a change shows as much as waiting for another would. */
function mayBeMoving(): boolean {
  return lastChange() >= drawnAfter && performance.now() - lastChange() < STILL_AFTER_MS;
}

function withElement<T>(id: ElementId, gone: T, use: (element: Element) => T): T {
  const element = elementOf(id);
  return element ? use(element) : gone;
}

function resume(): void {
  watchActivity();
  listenForPresses();
  listenForInput();
  listenForOpening();
  listenForTours();
  listenForDraws();
  listenForWaits();
  watchUnobservedChanges();
}

export function beginStep(): number | undefined {
  beginChanges();
  clearInputCounts();
  invalidateCapture();
  return lastSeenChange() > capturedAt ? lastSeenChange() - capturedAt : undefined;
}

/** The scripts for watching and patrolling add their methods to this, in the documents that need them. */
export const api: CoreApi & PointerApi = {
  ...pointerApi,
  resume,
  useFirstRules,
  leave() {
    release();
    askProbe({ leave: true });
    leave();
    Reflect.deleteProperty(globalThis, WORLD);
  },
  begin(pins) {
    askProbe({ begin: pins });
    followInputRules(pins.inputRules);
    resume();
    unguard();
    releaseText();
    return beginStep();
  },
  quiet,
  ...hurryApi,
  pendingTimers: () => askProbe().pending,
  isAsCaptured,
  lateTimers: () => askProbe({ listLate: true }).late,
  snapshot(request) {
    if (request.for === "evidence") noteCapture();
    return snapshot(request);
  },
  release,
  url: () => location.href,
  screen: () => ({ width: innerWidth, scale: devicePixelRatio }),

  search(request) {
    const [found, { context }] = [search(request), request];
    if (!context || "invalid" in found) return found;
    const best = found.matches.reduce((highest, { rank }) => Math.max(highest, rank), 0);
    for (const match of found.matches.filter(({ rank }) => rank === best))
      match.isInContext = withElement(match.id, false, (element) => isInContext(element, context));
    return found;
  },
  fingerprint: (id) => withElement(id, undefined, fingerprintOf),
  inContext: (ids, context) => ids.filter((id) => withElement(id, false, (element) => isInContext(element, context))),
  proposeTargets: (id) => withElement(id, [], proposeTargets),
  state: (id) => withElement(id, undefined, stateOf),
  box: (id) => withElement(id, undefined, shownBox),
  rows: (id) => withElement(id, undefined, rowsOf),

  async reach(id, aim) {
    const element = elementOf(id);
    if (!element) return GONE;
    const readiness = await reach(element, aim, mayBeMoving());
    if (readiness.ready && aim.guard) {
      guard(element, aim);
      clearInputCounts();
    }
    return readiness;
  },
  unguard,
  inputCounts: readInputCounts,
  dragging,
  throughFrame: (id, point) => withElement(id, GONE, (frame) => throughFrame(frame, point)),
  frameBox: (id) => withElement(id, undefined, frameBox),
  nextFrame,
  passFrame,

  focus: (id, caret) => withElement(id, GONE, (element) => focus(element, caret)),
  focused() {
    const element = focusedElement();
    return element && idOf(element);
  },
  hasFocus: () => document.hasFocus(),
  trigger: (id, by) => withElement(id, undefined, by === "click" ? clickTrigger : enterTrigger),
  parts: pageParts,
  alternatives: (id) => withElement(id, undefined, alternativesTo),
  refusal: (id, value) => withElement(id, undefined, (field) => refusal(field, value)),
  setValue: (id, value) => withElement(id, GONE.why, (field) => setValue(field, value)),
  ...typingApi,
  holdText,
  releaseText,
  paste: (id, text) => withElement(id, false, (field) => paste(field, text)),

  choose: (id, options) => withElement(id, GONE, (select) => choose(select, options)),
  choices: (id, label, start) => withElement(id, undefined, (box) => choices(box, label, start)),

  scroll: (direction, id) => scroll(direction, id === undefined ? undefined : elementOf(id)),
  scrollOn: (direction, id) => scrollOn(direction, id === undefined ? undefined : elementOf(id)),
  centre: (id) => elementOf(id)?.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" }),
  scrollThrough,
  scrollBack,
  beginTour,
  tourTo,
  tileNow,
  endTour,

  picture: async (id, from) => withElement(id, undefined, (element) => picture(element, from)),
  imageUrl: (id) => withElement(id, undefined, imageUrl),
  annotate,
  storageKeys,
};

export const nodeApi: Omit<NodeApi<Node>, "takeChosenFile"> = {
  element: elementOf,
  possibleHosts: takePossibleHosts,
  adoptRoots(...roots) {
    for (const root of roots) if (root instanceof ShadowRoot) adoptShadowRoot(root);
  },
  viewedParts: takeViewedParts,
  addListening,
};

resume();
hearShadowRoots(adoptShadowRoot);
Reflect.set(globalThis, WORLD, (method: string, ...args: unknown[]): unknown => {
  forget();
  if (method in nodeApi) return Reflect.apply(Reflect.get(nodeApi, method), nodeApi, args);
  // CDP copies an object out property by property, which takes several times as long as one string.
  return Promise.resolve(Reflect.apply(Reflect.get(api, method), api, args)).then((value) => JSON.stringify(value));
});
