// One action in a desktop program: finding its elements until they are ready, and sending its input.
import { area } from "../../take/boxes.ts";
import { quote } from "../../base/text.ts";
import type { ActionOptions, ActionResult } from "../../page/app-window.ts";
import { ActionError } from "../../page/errors.ts";
import { describeMatch } from "../../page/locate/explain-miss.ts";
import { type Attempt, DONE, Operation, timeoutOf } from "../../page/operation.ts";
import { pause } from "../../protocol/cancel.ts";
import type { Action } from "../../schema/action.ts";
import type { StepEvent } from "../../schema/events.ts";
import type { Box } from "../../schema/evidence.ts";
import type { Fingerprint } from "../../schema/fingerprint.ts";
import type { Modifier } from "../../schema/keys.ts";
import type { Place, Target } from "../../schema/target.ts";
import { type Camera, notResponding } from "../camera.ts";
import type { Direction, InputEvent, Obstacle } from "../host/api.ts";
import { centreOf, holds } from "../host/geometry.ts";
import { blockedBy, describe, type Purpose, type Refs } from "../locate.ts";
import type { Program } from "../launch/program.ts";
import { resolveTarget } from "../resolve-target.ts";
import type { RestWatcher } from "../rest.ts";
import { above, areAlike, below, blockerOf, type Element, type Frame, frontOf, inFrame, type Scene } from "../scene.ts";
import type { UnseenSecrets } from "../unseen-secrets.ts";

/** A window manager takes a moment to raise a window and give it the focus. */
const OBSTACLE_PATIENCE_MS = 1000;
/** How long an element may take to come before its words are looked for in the pixels. */
const READING_DELAY_MS = 500;
const [DOUBLE_CLICK_MS, DOUBLE_CLICK_PX] = [520, 16];
const SLOW_TRY_MS = 150;
const LONGEST_EXTENSION_MS = 30_000;
const NOTCHES_A_TURN = 3;

const OBSTACLES: Record<Obstacle, (name: string) => string> = {
  covered: (name) => `Another program's window covers that of ${name}.`,
  behind: (name) => `Another program is in front of ${name}, and has the keyboard.`,
  grabbed: () => "A program has taken hold of the keyboard or the pointer, as an open menu or a locked screen does.",
  "other-window": (name) => `Another window of ${name} has come in front of the one that the keys are for.`,
  gone: (name) => `The window of ${name} has gone.`,
  elsewhere: (name) => `That place is off the screen, or is not in a window of ${name}.`,
  "keys-held": () => "A key or button is held down, or Caps Lock or a second keyboard layout is on.",
  shortcut: (name) => `The desktop takes that key for itself, so it would not reach ${name}.`,
  "no-key": () => "The keyboard has no such key.",
};

export interface ProgramContext {
  program: Program;
  camera: Camera;
  rest: RestWatcher;
  refs: Refs;
  unseen: UnseenSecrets;
  lastClick?: { place: Place; time: number };
}

export type Known = Pick<ActionResult, "element" | "destination" | "intoPassword" | "output">;

export const heldKeys = (modifiers: Modifier | Modifier[] | undefined): string[] =>
  [modifiers ?? []]
    .flat()
    .map((key) => (key !== "ControlOrMeta" ? key : process.platform === "darwin" ? "Meta" : "Control"));

/** Places in a box, from its middle outwards. */
function placesIn(box: Box): Place[] {
  const shares = [0.5, 0.25, 0.75, 0.08, 0.92];
  const grid = shares.flatMap((down) =>
    shares.map((across): Place => [Math.floor(box[0] + box[2] * across), Math.floor(box[1] + box[3] * down)]),
  );
  return [centreOf(box), ...grid];
}

export class Step {
  readonly context: ProgramContext;
  readonly operation: Operation;
  readonly options: ActionOptions;
  /** It outlasts a failure. */
  readonly known: Known = {};
  /** What it has typed into something else than a field of the tree, and the frame before that. */
  typedUnseen: { text: string; before: Frame } | undefined;
  /** The window that its keys have to go to, once it has chosen one. */
  keysFor: number | undefined;
  readonly events: StepEvent[] = [];
  /** Whether the action names a place in its element. */
  readonly #isPlaced: boolean;
  #hasLooked = false;

  constructor(context: ProgramContext, action: Action, options: ActionOptions, signal: AbortSignal) {
    this.context = context;
    this.operation = new Operation(timeoutOf(action), signal);
    this.#isPlaced = "at" in action || "path" in action;
    this.options = options;
  }

  /** Each part of an action has the whole of its time. */
  anew(): Operation {
    return new Operation(this.operation.timeout, this.operation.signal);
  }

  /** Tries with a new scene each time. The time that a try spends on reading pixels or on scrolling is not waiting. */
  async until<T>(
    kind: ActionError["kind"],
    attempt: (scene: Scene) => Attempt<T> | Promise<Attempt<T>>,
    operation = this.operation,
  ): Promise<T> {
    const { camera, program } = this.context;
    const longest = operation.timeout + LONGEST_EXTENSION_MS;
    return operation.retry(kind, async () => {
      const scene = await (this.#hasLooked ? camera.look() : camera.recall());
      this.#hasLooked = true;
      if (scene.isHung) throw notResponding(program.name);
      const start = performance.now();
      const result = await attempt(scene);
      const spent = performance.now() - start;
      if (spent > SLOW_TRY_MS) operation.timeout = Math.min(longest, operation.timeout + Math.ceil(spent));
      if (!("value" in result) && scene.windows.length === 0 && (await program.exit()))
        throw new ActionError("navigation", `${quote(program.name)} has ended.`);
      return result;
    });
  }

  /** Whether it is time to read the pixels for a target that no element fits. */
  reads({ elements }: Scene): boolean {
    return (
      this.operation.elapsed >= Math.min(READING_DELAY_MS, this.operation.timeout / 2) ||
      elements.every(({ parent }) => !parent)
    );
  }

  async find(
    scene: Scene,
    target: Target,
    purpose: Purpose,
    slot: "element" | "destination" = "element",
  ): Promise<Attempt<Element>> {
    const { recorded, values } = this.options;
    const found = await resolveTarget(scene, {
      target,
      purpose,
      values,
      refs: this.context.refs,
      recorded: recorded?.[slot],
      formerly: slot === "element" ? recorded?.formerly : undefined,
      renames: recorded?.renames,
      elapsed: this.operation.elapsed,
      reads: this.reads(scene),
      isPlaced: slot === "element" && this.#isPlaced,
    });
    if (!("value" in found)) return found;
    const { element, identity } = found.value;
    this.known[slot] = {
      ...identity,
      ...(slot === "element" && !element.away && { box: inFrame(scene, element.box) }),
    };
    return { value: element };
  }

  /** Waits until `pick` gives an element that is in sight, enabled, still and not behind anything, and then acts on it. */
  async ready(
    pick: (scene: Scene) => Attempt<Element> | Promise<Attempt<Element>>,
    act: (element: Element, scene: Scene) => Promise<Attempt<void> | void>,
    operation = this.operation,
  ): Promise<void> {
    let earlier: string | undefined;
    let [isBehindDialog, isMissedForDialog] = [false, false];
    const attempt = async (scene: Scene): Promise<Attempt<void>> => {
      const found = await pick(scene);
      const front = frontOf(scene);
      const blocker = "value" in found ? blockerOf(scene, found.value) : undefined;
      isBehindDialog = blocker?.kind === "dialog";
      if (!("value" in found)) {
        isMissedForDialog = front?.isModal === true;
        const dialog = front?.isModal ? ` The dialog${front.name && ` ${quote(front.name)}`} is open.` : "";
        return { ...found, explain: async () => `${await found.explain()}${dialog}` };
      }
      const element = found.value;
      if (blocker) return { explain: () => blockedBy(blocker, element) };
      if (element.states.includes("disabled")) return { explain: () => `${describe(element)} is disabled.` };
      if (element.away) {
        const pane = [...above(element)].find(({ scrolls, away }) => scrolls && !away);
        const hasMoved = await this.turnWheel(scene, pane, element.away, NOTCHES_A_TURN, element.window, false);
        return {
          explain: () => `${describe(element)} cannot be scrolled into sight.`,
          giveUpAfter: hasMoved ? undefined : 0,
        };
      }
      const hasStayed = earlier === (earlier = `${element.key} ${element.box.join()}`);
      // Reading pixels takes long enough for them to change.
      const isCurrent = scene.isSteady && (!element.isDrawn || areAlike(scene, await this.context.camera.frame()));
      if (!isCurrent && !hasStayed) return { explain: () => `${describe(element)} keeps moving.` };
      return (await act(element, scene)) ?? DONE;
    };
    await this.until("target", attempt, operation).catch((error: unknown) => {
      if (isMissedForDialog) this.events.push({ code: "behind-dialog" });
      throw isBehindDialog && error instanceof ActionError && error.kind === "target"
        ? new ActionError("dialog", error.message)
        : error;
    });
  }

  on(
    target: Target,
    purpose: Purpose,
    act: (element: Element, scene: Scene) => Promise<Attempt<void> | void>,
  ): Promise<void> {
    return this.ready((scene) => this.find(scene, target, purpose), act);
  }

  /** For an action without a target: notes what gets it, and refuses anything else than got it when it was recorded. */
  confirm(role: string, name: string, isSame: (was: Fingerprint) => boolean): void {
    const was = this.options.recorded?.element?.fingerprint;
    if (was && !isSame(was))
      throw new ActionError(
        "dialog",
        `This was recorded for ${describeMatch(was)}, and would now go to ${describeMatch({ role, name })}. Nothing was touched.`,
      );
    this.known.element = { fingerprint: { role, name, tag: "native", attributes: {}, frames: [] } };
  }

  /** A place in an element that no other window of the program lies over, and that is none of `avoided`. */
  placeIn(scene: Scene, { box, window }: Pick<Element, "box" | "window">, at?: Place, avoided: Box[] = []): Place {
    const over = scene.windows
      .slice(scene.windows.findIndex(({ id }) => id === window) + 1)
      .filter(({ kind }) => kind !== "notice");
    const places: Place[] = at ? [[Math.round(box[0] + at[0]), Math.round(box[1] + at[1])]] : placesIn(box);
    if (!holds(box, places[0] as Place))
      throw new ActionError(
        "target",
        `The place [${at?.join(", ")}] lies outside the element, which is ${box[2]} by ${box[3]} px.`,
      );
    const free = places.find(
      (place) => ![...over.map((one) => one.box), ...avoided].some((other) => holds(other, place)),
    );
    if (free) return free;
    const { title = "" } = over.findLast((one) => holds(one.box, places[0] as Place)) ?? {};
    throw new ActionError(
      "dialog",
      `The element lies under the program's window${title && ` ${quote(title)}`}. Close that first.`,
    );
  }

  /** Stops the action rather than let another window get the event. */
  async send(event: InputEvent, window?: number, touches = !("move" in event)): Promise<void> {
    const { program, camera } = this.context;
    const deadline = performance.now() + OBSTACLE_PATIENCE_MS;
    camera.forget();
    for (;;) {
      this.operation.signal.throwIfAborted();
      const obstacle = await program.host.send(event, window);
      if (!obstacle) return touches ? this.operation.touch() : undefined;
      if (performance.now() >= deadline) {
        const sent =
          this.operation.touchedAfter === undefined ? "No input was sent." : "The rest of the input was not sent.";
        if (obstacle === "other-window" && this.operation.touchedAfter !== undefined)
          this.events.push({ code: "interrupted" });
        throw new ActionError(
          obstacle === "other-window" ? "dialog" : "navigation",
          `${OBSTACLES[obstacle](quote(program.name))} ${sent}`,
        );
      }
      await pause(50, this.operation.signal);
    }
  }

  async click(
    scene: Scene,
    element: Element,
    { at, ...press }: Partial<Extract<InputEvent, { click: string }>> & { at?: Place | undefined } = {},
  ): Promise<void> {
    const [, , width, height] = element.box;
    // Qt stretches a box over its whole line, and takes a click only on the mark and the words.
    if (/^(checkbox|radio)$/.test(element.role) && width > 2 * height) at ??= [Math.min(9, height >> 1), height >> 1];
    // The button inside a field or tab, which may clear or close it, is not what is meant.
    const inner =
      /^(textbox|tab|spinbutton)$/.test(element.role) && !at
        ? below(element).filter(({ role }) => role === "button")
        : [];
    const avoided = inner.map(({ box }) => box);
    const place = this.placeIn(scene, element, at, avoided);
    // A replay is quick enough for the clicks of two steps to count as a double click.
    const { place: [x, y] = [Infinity, 0], time = 0 } = this.context.lastClick ?? {};
    if (Math.hypot(x - place[0], y - place[1]) < DOUBLE_CLICK_PX)
      await pause(time + DOUBLE_CLICK_MS - performance.now(), this.operation.signal);
    await this.send({ move: place }, element.window);
    await this.send({ click: "left", count: 1, held: [], ...press }, element.window);
    this.context.lastClick = { place, time: performance.now() };
  }

  key(key: string, ...held: string[]): Promise<void> {
    return this.send({ key, held }, this.keysFor);
  }

  /** Scrolls a pane, or else a window, and gives whether anything moved. */
  async turnWheel(
    scene: Scene,
    pane: Element | undefined,
    direction: Direction,
    notches: number,
    window: number,
    touches = true,
  ): Promise<boolean> {
    const box =
      pane && area(pane.box) > 0 && pane.window === window
        ? pane.box
        : scene.windows.find(({ id }) => id === window)?.box;
    if (!box) return false;
    // Over one of these, the wheel would change its value.
    const turning = scene.elements.filter(
      (one) =>
        one.window === window &&
        /^(combobox|spinbutton|slider|tab)$/.test(one.role) &&
        one.children.every(({ scrolls }) => !scrolls),
    );
    await this.send(
      {
        move: this.placeIn(
          scene,
          { box, window },
          undefined,
          turning.map((one) => one.box),
        ),
      },
      window,
    );
    const before = await this.settled();
    for (let count = 0; count < notches; count++) await this.send({ wheel: direction, held: [] }, window, touches);
    return !areAlike(before, await this.settled());
  }

  /** Lets the program work off the input so far. */
  settled(): ReturnType<RestWatcher["brief"]> {
    return this.context.rest.brief(this.operation.signal);
  }
}
