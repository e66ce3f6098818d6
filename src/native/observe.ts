// Waits for a desktop program after one action, and gathers that step's evidence.
import { grow } from "../take/boxes.ts";
import { formatDuration } from "../base/duration.ts";
import type { ObserveOptions, WindowState } from "../page/app-window.ts";
import { pause } from "../protocol/cancel.ts";
import { LONGEST_REPLAY_WAIT_MS, STEP_TIMEOUT_MS } from "../rules/limits.ts";
import type { StepEvent } from "../schema/events.ts";
import type { Box } from "../schema/evidence.ts";
import { evidenceOf, pngOf, type Showing } from "./evidence.ts";
import { takesInput } from "./host/api.ts";
import type { SavedFiles } from "./saved-files.ts";
import { areAlike, changeBetween, isCaret, type Scene } from "./scene.ts";
import type { ProgramContext } from "./actions/step.ts";

const QUIET_MS = 250;
/** A replay that finds what was recorded has its second look in the recording. */
const QUICK_MS = 50;
/** Toolkits show a tooltip after 500 to 700 ms, and programs open their first dialogs once they are idle. */
const LONG_QUIET_MS = 1000;
/** A caret is on or off for at most this long. */
const BLINK_MS = 850;
/** How long a program without a window may take to end, or to open another. */
const WINDOWLESS_MS = 3000;
const LOOKS_AT_LEAST = 4;
const STEADY_CARETS = 2;
const POLL_MS = 30;
const MASK_MARGIN = 2;

export interface Waiting extends ObserveOptions {
  /** What the step brings about comes by a timer. */
  isSlow: boolean;
  /** When the program has run for as long as it had at the end of the recorded step. */
  evenAt: number;
}

interface Look {
  scene: Scene;
  evidence: WindowState["evidence"];
}

const masksOf = ({ evidence }: Look): Box[] => evidence.masks.map(({ box }) => grow(box, MASK_MARGIN));

function agree(one: Look, other: Look): boolean {
  const told = ({ evidence: { layout, title, dialogs, downloads } }: Look): string =>
    JSON.stringify([layout, title, dialogs, downloads]);
  return told(one) === told(other) && areAlike(one.scene, other.scene, masksOf(other));
}

/** It lasts as long as its program. */
export class Observer {
  readonly #context: ProgramContext;
  readonly #saved: SavedFiles;
  #masks: Box[] = [];
  /** How often a caret has been watched and did not blink, unless one ever did. A selection hides it. */
  #steadyCarets = 0;
  #captureMs = 0;
  #isHung = false;

  constructor(context: ProgramContext, saved: SavedFiles) {
    this.#context = context;
    this.#saved = saved;
  }

  async observe(
    waiting: Waiting,
    showing: Showing,
    events: StepEvent[],
    signal: AbortSignal,
  ): Promise<WindowState & { isHung: boolean; ms: { settle: number; capture: number } }> {
    const start = performance.now();
    this.#captureMs = 0;
    const look = (): Promise<Look> => this.#look(showing);
    const stateOf = ({ scene, evidence }: Look): WindowState => {
      waiting.secrets.learn({ credentials: [], shown: evidence });
      return { evidence, png: pngOf(scene.picture, evidence), hidden: [], changed: "attributes" };
    };
    const settled = waiting.settle ? await this.#settle(waiting, look, stateOf, events, signal) : stateOf(await look());
    const capture = this.#captureMs;
    return { ...settled, isHung: this.#isHung, ms: { settle: performance.now() - start - capture, capture } };
  }

  async #settle(
    { expected, timeout, isSlow, evenAt }: Waiting,
    look: () => Promise<Look>,
    stateOf: (look: Look) => WindowState,
    events: StepEvent[],
    signal: AbortSignal,
  ): Promise<WindowState> {
    const start = performance.now();
    const limit = Math.max(timeout, STEP_TIMEOUT_MS);
    const rest = (quiet: number): Promise<boolean> => this.#rest(quiet, limit, signal);
    const matching = (one: Look): WindowState | undefined => {
      const state = expected?.matches && stateOf(one);
      return state && expected?.matches?.(state) ? state : undefined;
    };
    let earlier: Look | undefined;
    if (expected?.matches && !expected.isLast && !expected.restsFirst) {
      await this.#rest(QUICK_MS, expected.settled ? limit : 0, signal);
      const state = matching((earlier = await look()));
      if (state) return state;
    }

    let latest: Look;
    let looks = 0;
    for (let quiet = isSlow || expected?.isLast ? LONG_QUIET_MS : QUIET_MS; ; quiet = QUICK_MS, earlier = latest) {
      const isStill = await rest(quiet);
      latest = await look();
      if (latest.scene.isHung) return stateOf(latest);
      if (isStill && earlier && agree(earlier, latest)) break;
      if (isStill && (++looks < LOOKS_AT_LEAST || performance.now() - start < 2 * limit)) continue;
      events.push({ code: "unsettled", details: [formatDuration(limit), "its window to stop changing"] });
      return stateOf(latest);
    }

    // What a timer of the program had done by the end of the recorded step may still be to come, and a caret may be off.
    const due = Math.min(Math.max(evenAt, start + (expected?.ms ?? 0)), start + LONGEST_REPLAY_WAIT_MS);
    const deadline = Math.max(due, performance.now()) + 2 * BLINK_MS;
    let state = matching(latest);
    while (expected?.matches && !state && performance.now() < deadline) {
      await pause(POLL_MS, signal);
      const frame = await this.#context.camera.frame();
      if (frame.picture === latest.scene.picture) continue;
      latest = areAlike(latest.scene, frame, this.#masks)
        ? { ...latest, scene: { ...latest.scene, picture: frame.picture } }
        : await rest(QUIET_MS).then(look);
      state = matching(latest);
    }
    return state ?? stateOf(await this.#withCaretFixed(latest, signal));
  }

  async #rest(quiet: number, limit: number, signal: AbortSignal): Promise<boolean> {
    const { program, rest } = this.#context;
    const wait = (): Promise<boolean> => rest.wait({ quiet, limit, ignored: this.#masks }, signal);
    const [isStill, deadline] = [await wait(), performance.now() + WINDOWLESS_MS];
    const isWindowless = async (): Promise<boolean> => !(await program.windows()).some(takesInput);
    if (!(await isWindowless())) return isStill;
    for (; performance.now() < deadline && (await isWindowless()); await pause(POLL_MS, signal))
      if (await program.exit()) return true;
    return wait();
  }

  async #look(showing: Showing): Promise<Look> {
    const { camera, program } = this.#context;
    const start = performance.now();
    const scene = await camera.look();
    const exit = scene.windows.length === 0 ? await program.exit() : undefined;
    const look = { scene, evidence: { ...evidenceOf(scene, showing), exit, downloads: await this.#saved.written() } };
    this.#masks = masksOf(look);
    this.#isHung = scene.isHung === true;
    this.#captureMs = performance.now() - start;
    return look;
  }

  /** Of the two frames that a blinking caret gives, each run keeps the same one. */
  async #withCaretFixed(look: Look, signal: AbortSignal): Promise<Look> {
    const { scene } = look;
    const hasCaret = scene.elements.some(
      ({ role, isFocused, isEditable }) => isFocused && isEditable && role !== "table",
    );
    const isSilent = scene.elements.length > 0 && scene.elements.every(({ parent }) => !parent);
    if (this.#steadyCarets >= STEADY_CARETS || !(hasCaret || isSilent) || look.evidence.viewport[0] === 0) return look;
    for (const deadline = performance.now() + BLINK_MS; performance.now() < deadline; await pause(POLL_MS, signal)) {
      const { picture } = await this.#context.camera.frame();
      const change = changeBetween(scene.picture, picture, this.#masks);
      if (!change) continue;
      if (isCaret(change)) this.#steadyCarets = -Infinity;
      const row = ({ data, width }: typeof picture): Uint8Array =>
        data.subarray(4 * (change[1] * width + change[0]), 4 * (change[1] * width + change[0] + change[2]));
      return isCaret(change) && Buffer.compare(row(picture), row(scene.picture)) > 0
        ? { ...look, scene: { ...scene, picture } }
        : look;
    }
    if (hasCaret) this.#steadyCarets++;
    return look;
  }
}
