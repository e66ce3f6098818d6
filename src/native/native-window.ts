// The windows of one desktop program, as the recorder uses them.
import { quote } from "../base/text.ts";
import type {
  ActionResult,
  Observation,
  ObserveOptions,
  PerformOptions,
  SecretSource,
  StepWindow,
  WindowQueries,
} from "../page/app-window.ts";
import { ActionError } from "../page/errors.ts";
import type { View } from "../page/view/format-view.ts";
import type { ViewOptions } from "../page/view/take-view.ts";
import { STEP_TIMEOUT_MS } from "../rules/limits.ts";
import { type Action, onlyLooks } from "../schema/action.ts";
import type { StepEvent } from "../schema/events.ts";
import { addressOf } from "../schema/programs.ts";
import type { CheckedSettings } from "../schema/settings.ts";
import { Camera, notResponding } from "./camera.ts";
import { type Folders, foldersOf } from "./evidence.ts";
import type { Refs } from "./locate.ts";
import { Observer } from "./observe.ts";
import { perform } from "./actions/perform.ts";
import { takesInput } from "./host/api.ts";
import type { Program } from "./launch/program.ts";
import { queriesOf } from "./queries.ts";
import { RestWatcher } from "./rest.ts";
import type { SavedFiles } from "./saved-files.ts";
import { type ProgramContext, Step } from "./actions/step.ts";
import { UnseenSecrets } from "./unseen-secrets.ts";
import { takeView } from "./view.ts";

/** A toolkit tells of a window a moment after it has shown it. */
const TREE_PATIENCE_MS = 2000;
const START = { quiet: 300, limit: STEP_TIMEOUT_MS };

export interface Shared {
  settings: CheckedSettings;
  /** The project's. */
  folder: string;
  refs: Refs;
  saved: SavedFiles;
}

export class NativeWindow implements StepWindow {
  readonly url: string;
  readonly queries: WindowQueries;
  readonly program: Program;
  readonly #context: ProgramContext;
  readonly #shared: Shared;
  readonly #observer: Observer;
  readonly #folders: Folders;
  #events: StepEvent[] = [];
  #typedUnseen: Step["typedUnseen"];
  #isSlow = true;
  /** From the recorded clock to ours, by the end of the program's first step. */
  #clock: { recorded: number | undefined; offset?: number } = { recorded: undefined };

  constructor(program: Program, shared: Shared) {
    const camera = new Camera(program);
    this.program = program;
    this.url = addressOf(program.name);
    this.#shared = shared;
    this.#context = {
      program,
      camera,
      rest: new RestWatcher(program, camera),
      refs: shared.refs,
      unseen: new UnseenSecrets(),
    };
    this.#observer = new Observer(this.#context, shared.saved);
    this.#folders = foldersOf(shared.folder, program.profile);
    this.queries = queriesOf(this.#context, this.url);
  }

  /** Waits until the program has started, and puts the pointer where it hovers over the same thing in each run. */
  async settled(signal: AbortSignal): Promise<void> {
    const { camera, rest } = this.#context;
    camera.signal = signal;
    await rest.wait(START, signal);
    const deadline = performance.now() + TREE_PATIENCE_MS;
    while (!(await camera.look()).elements.some(({ parent }) => parent) && performance.now() < deadline)
      await rest.wait(START, signal);
    await this.#park();
    await rest.brief(signal);
  }

  async perform<Repair extends { action: Action }>(
    action: Action,
    options: PerformOptions<Repair>,
    signal: AbortSignal,
  ): Promise<ActionResult> {
    const step = new Step(this.#context, action, options, signal);
    const clock = Date.now();
    Object.assign(this.#context.camera, { signal, patience: step.operation.timeout });
    this.#clock.recorded = options.clock;
    if (!onlyLooks(action)) this.#context.camera.showsTooltips = "hover" in action;
    this.#isSlow ||= "hover" in action;
    let failure: ActionError | undefined;
    try {
      if (!options.skip) await perform(step, action, this.#shared.saved);
    } catch (error) {
      if (!(error instanceof ActionError)) throw error;
      failure = error;
    }
    [this.#events, this.#typedUnseen] = [step.events, step.typedUnseen];
    const { touchedAfter, elapsed } = step.operation;
    const locate = touchedAfter ?? elapsed;
    return {
      ...step.known,
      failure,
      touched: touchedAfter !== undefined,
      clock,
      ms: { locate, act: elapsed - locate, late: 0 },
    };
  }

  async observe(_: ActionResult, options: ObserveOptions, signal: AbortSignal): Promise<Observation> {
    const { settings, refs, saved } = this.#shared;
    const { camera, unseen } = this.#context;
    const isSecret = options.secrets.patterns.some((pattern) =>
      new RegExp(pattern, "u").test(this.#typedUnseen?.text ?? ""),
    );
    unseen.beginStep(isSecret ? this.#typedUnseen?.before : undefined);
    const { recorded, offset } = this.#clock;
    const { expected, awaitsLateTimers } = options;
    const recordedEnd = (recorded ?? 0) + (expected ? expected.ms + expected.captureMs : 0);
    const waiting = {
      ...options,
      isSlow: this.#isSlow || awaitsLateTimers,
      evenAt: offset === undefined ? 0 : recordedEnd + offset,
    };
    const showing = {
      url: this.url,
      refs,
      mask: [settings.mask ?? [], options.mask ?? []].flat(),
      folders: this.#folders,
      unseen,
    };
    this.#clock.offset ??= recorded && expected ? performance.now() - recorded : undefined;
    const { name } = this.program;
    const { isHung, ...state } = await this.#observer.observe(waiting, showing, this.#events, signal);
    const crash = state.evidence.exit?.signal;
    saved.endStep();
    unseen.endStep(await camera.frame());
    this.#isSlow = false;
    return {
      ...state,
      failure: crash
        ? new ActionError("navigation", `${quote(name)} crashed, with ${crash}.`)
        : isHung
          ? notResponding(name)
          : undefined,
      events: this.#events.splice(0),
      harmlessTimers: [],
      breaks: [],
    };
  }

  view(options: ViewOptions, secrets: SecretSource): Promise<View> {
    return takeView(this.#context, this.url, options, secrets);
  }

  readClipboard(): Promise<string | undefined> {
    return this.program.host.readClipboard();
  }

  writeClipboard(text: string): Promise<void> {
    return this.program.host.writeClipboard(text);
  }

  /** If the window is covered, the first step that sends input says so. */
  async #park(): Promise<void> {
    const [{ id, box: [x, y] } = { id: 0, box: [0, 0] }] = (await this.program.windows()).filter(takesInput).slice(-1);
    await this.program.host.send({ move: [x ?? 0, y ?? 0] }, id);
  }
}
