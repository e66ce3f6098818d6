import { dirname } from "node:path";
import { EnvironmentError, InputError } from "../base/errors.ts";
import { VERSION } from "../base/package.ts";
import { isFolder } from "../base/paths.ts";
import { inSpan, noteSpan } from "../base/spans.ts";
import type { AppWindow } from "../page/app-window.ts";
import { windowOf } from "../page/cdp-window.ts";
import { Page } from "../page/page.ts";
import type { View } from "../page/view/format-view.ts";
import type { ViewOptions } from "../page/view/take-view.ts";
import { SECRET_RULES } from "../rules/secret-names.ts";
import { storedAccess } from "../schema/access.ts";
import { type Action, parseAction } from "../schema/action.ts";
import { hasEvent } from "../schema/events.ts";
import { allRequests } from "../schema/evidence.ts";
import type { Input } from "../schema/inputs.ts";
import type { CheckedSettings } from "../schema/settings.ts";
import { type Files, filesIn } from "../schema/upload-files.ts";
import { literal, mapStrings } from "../schema/variables.ts";
import type { Take } from "../take/reader.ts";
import type { End, Header, Step } from "../take/records.ts";
import { WireListener } from "../wire/listener.ts";
import { StepError } from "./errors.ts";
import { type PageReader, pageReader } from "./page-reader.ts";
import type { Explain, OwnPlanner, Planner, Proposal } from "./planner.ts";
import { Scope } from "./scope.ts";
import { redactStacks, redactText } from "./secrets/redaction.ts";
import { Stepper } from "./stepper.ts";
import { TakeFile } from "./take-file.ts";
import { shareSecrets } from "./wire-log.ts";

const NEVER = new AbortController().signal;

export interface RecordOptions {
  /** Where the take goes. One that is there is replaced only by a recording that ends well. */
  path: string;
  name?: string;
  /** Values for `${name}` in actions. They are stored, and a replay may give others. */
  vars?: Record<string, string>;
  /** Values for `${name}` that stay out of the take. A replay has to be given them. */
  secrets?: Record<string, string>;
  /** Logs every CDP message of the page's connection into the take, from now on. */
  wire?: boolean;
}

/** @internal What a recording knew, and its take does not hold. */
export interface KnownValues {
  inputs: Record<string, string>;
  redact(text: string): string;
}

/** @internal A second source of steps, which takes turns with those that a recording is asked for. */
export interface SideSteps {
  /** Runs a step once all that came before it is recorded. */
  between<T>(step: () => Promise<T>): Promise<T>;
  /** Gives why the take is unfit to replay, if no step has told that. */
  end(): Promise<string | undefined>;
}

/** @internal */
export type SideStepsOf = (take: (proposal: Proposal) => Promise<Step>, redact: (text: string) => string) => SideSteps;

/** @internal */
export interface RecordingSetup extends Pick<
  Header,
  "flow" | "test" | "clockPin" | "measured" | "replayOf" | "confinedTo" | "staysSignedIn"
> {
  path: string;
  name?: string | undefined;
  goal?: string | undefined;
  inputs: Record<string, Input>;
  /** Unless given, the paths of uploads start in the working directory. */
  files?: Files | undefined;
  /** Whether an input's value is stored as its variable wherever an action spells it out, as an agent's may. */
  generalise?: boolean | undefined;
  /** Step 0, where that is more than the page's URL. */
  opening?: Proposal | undefined;
  /** How a window that sametake has not pinned shows its page, for a replay to show it so too. */
  shownWith?: OwnPlanner["shownWith"];
  /** Settings that are known only as it goes on. */
  laterSettings?: () => CheckedSettings;
  sideSteps?: SideStepsOf;
  /** A take whose frames this one is likely to repeat. */
  donor?: Take;
  /** Its messages go into the take. The recording stops it. */
  wire?: WireListener | undefined;
  /** Nobody will read a verdict of it, so it has to throw if it keeps the old take for a reason that no step has told. */
  unjudged?: boolean;
  /** Its stacks are resolved when it ends, for a take that is compared after its app has gone. */
  keepsSources?: boolean | undefined;
  /** Asked before each action of a planner, and with none at its end. What it throws ends the recording. */
  beforeStep?: ((action: Action | undefined, reader: PageReader) => Promise<void>) | undefined;
  explain?: Explain | undefined;
  onStep?: ((step: Step) => void) | undefined;
  onClose?: ((known: KnownValues) => void) | undefined;
  signal?: AbortSignal | undefined;
}

/** A take that is being written. */
export class Recording implements AsyncDisposable {
  readonly #window: AppWindow;
  readonly #setup: RecordingSetup;
  readonly #scope: Scope;
  readonly #stepper: Stepper;
  readonly #take: TakeFile;
  /** They go into the first step. */
  readonly #notices: string[];
  /** The numbers of the stacks that its steps refer to. */
  readonly #stacks = new Set<number>();
  /** Steps run one at a time, in the order in which they were asked for. */
  #latest: Promise<unknown> = Promise.resolve();
  #side: SideSteps | undefined;
  #last: Step | undefined;
  /** The text of the view that a planner has had since the last step. */
  #viewed: string | undefined;
  #end: End = {};
  #isUnfit = false;
  #closing: Promise<void> | undefined;

  /** @internal */
  static async start(subject: Page | AppWindow, setup: RecordingSetup): Promise<Recording> {
    const window = windowOf(subject);
    const { confinedTo, staysSignedIn } = setup;
    if (confinedTo) await window.confine(confinedTo, staysSignedIn);
    const recording = new Recording(window, setup);
    window.onConnection((connection) => shareSecrets(connection, recording.#scope.secrets));
    const { url, program } = window.start;
    const action = program === undefined ? { goto: literal(url) } : { app: literal(program) };
    try {
      await recording.#step(setup.opening ?? { action }, setup.signal);
    } catch (error) {
      await recording.close();
      throw error;
    }
    recording.#side = setup.sideSteps?.(
      (proposal) => recording.#append(proposal, NEVER),
      (text) => recording.#scope.secrets.redact(text),
    );
    return recording;
  }

  /** @internal */
  private constructor(window: AppWindow, setup: RecordingSetup) {
    const { url, browser, clock, time, seed, seedRules, roleRules, pointerAway, clientHints, inputRules } =
      window.start;
    const { project: _, ...settings } = { ...window.start.settings, ...setup.shownWith };
    const { stored, notices } = storedAccess(settings);
    const { name, goal, flow, clockPin, measured, replayOf, confinedTo, staysSignedIn } = setup;
    const scope = new Scope(setup.inputs, window.start, !setup.test);
    const header = (): Header => ({
      writer: VERSION,
      secretRules: SECRET_RULES,
      url,
      name,
      goal,
      flow,
      test: setup.test,
      inputs: scope.storedInputs,
      settings: { ...settings, ...stored, ...setup.laterSettings?.() },
      browser,
      clock,
      seed,
      seedRules,
      roleRules,
      pointerAway,
      clientHints,
      inputRules,
      clockPin,
      time,
      measured,
      replayOf,
      confinedTo,
      staysSignedIn,
    });
    this.#window = window;
    this.#setup = setup;
    this.#scope = scope;
    this.#notices = notices;
    this.#stepper = new Stepper(
      window,
      scope,
      setup.files ?? filesIn(".", dirname(setup.path)),
      setup.generalise === true,
      setup.explain,
    );
    this.#take = new TakeFile(header, scope, setup, window.files);
  }

  /** @internal Where the take is: beside an older one of its name, until it has ended well. */
  get file(): string {
    return this.#take.path;
  }

  /** Does one action, and gives its step. A step that fails is recorded too, and then thrown as a `StepError`. */
  async do(action: Action, options: { signal?: AbortSignal } = {}): Promise<Step> {
    const step = await this.#step({ action: parseAction(action) }, options.signal);
    if (step.outcome.status === "failed") throw new StepError(step, this.#take.publish());
    return step;
  }

  /**
   * Does what a planner proposes until it is done. A step that fails is the planner's next `last`, so that it can try
   * another way. If it is done right after one, that is thrown as a `StepError`.
   */
  async run(planner: Planner, options: { signal?: AbortSignal } = {}): Promise<void> {
    const next: OwnPlanner["next"] = async ({ view, last, signal }) => {
      const plan = await planner.next({ view, last, signal });
      if (plan && typeof plan === "object" && "action" in plan)
        return { action: parseAction(plan.action), reason: plan.reason };
      if (plan?.done) return { done: true };
      throw new InputError("invalid-plan", "A planner answers { action } or { done: true }.");
    };
    await this.follow({ next }, options.signal);
    if (this.#last?.outcome.status === "failed") throw new StepError(this.#last, this.#take.publish());
  }

  /** Ends the take. The page stays open. */
  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** @internal The view as an agent may have it, with secrets as placeholders and masked in its picture. */
  async view(options?: ViewOptions): Promise<View> {
    const view = await pageReader(this.#window, this.#scope).view(options);
    // A view shows what a mask keeps out of the take.
    const hasMasks = [this.#window.start.settings.mask, this.#last?.action.mask].some((mask) => [mask ?? []].flat()[0]);
    const isPart = (options?.within ?? options?.search) !== undefined;
    if (!hasMasks) this.#viewed = isPart && this.#viewed ? `${this.#viewed}\n\n${view.text}` : view.text;
    return view;
  }

  /** @internal The stacks of its requests and errors, without secrets. To `resolve` them, the page has to be open. */
  async stacks(resolve: boolean): Promise<End["stacks"]> {
    const stacks = await this.#window.stacks(resolve);
    // The page may have had another recording, with other secrets.
    const own = stacks.map((stack, number) => (this.#stacks.has(number) ? stack : { frames: [] }));
    return this.#stacks.size > 0 ? redactStacks(own, this.#scope.secrets) : undefined;
  }

  /** @internal Does one action, and gives its step also if that failed. */
  propose(proposal: Proposal, signal?: AbortSignal): Promise<Step> {
    return this.#step(proposal, signal);
  }

  /** @internal */
  async follow(planner: OwnPlanner<Proposal>, signal = NEVER): Promise<void> {
    const reader = { ...pageReader(this.#window, this.#scope), view: (options?: ViewOptions) => this.view(options) };
    // What a model has begun is done and recorded, since nobody else knows what that was.
    const stepSignal = this.#setup.generalise ? NEVER : signal;
    await this.#latest;
    try {
      while (this.#last) {
        signal.throwIfAborted();
        const plan = await planner.next({ ...reader, last: this.#last, signal });
        await this.#setup.beforeStep?.("done" in plan ? undefined : plan.action, reader);
        if ("done" in plan) {
          const { done: _, ...end } = plan;
          return void (this.#end = mapStrings(end, reader.redact));
        }
        await this.#step(plan, stepSignal);
      }
    } catch (error) {
      this.#end = { unfinished: `The recording was stopped after step ${this.#last?.index}.` };
      throw error;
    }
  }

  #step(proposal: Proposal, signal = NEVER): Promise<Step> {
    if (this.#closing) return Promise.reject(new InputError("closed", "This recording is closed."));
    return this.#side?.between(() => this.#append(proposal, signal)) ?? this.#append(proposal, signal);
  }

  #append(proposal: Proposal, signal: AbortSignal): Promise<Step> {
    const taken = this.#latest.then(async () => {
      const start = performance.now();
      this.#take.wireLog?.beginStep(proposal.action);
      const built = await this.#stepper.step(proposal, signal).catch((error: unknown) => {
        throw error instanceof InputError
          ? new InputError(error.code, this.#scope.secrets.redact(error.message))
          : error;
      });
      const { step, lostBy } = built;
      // The step may have made a secret known that the view had shown.
      if (this.#viewed !== undefined) step.view = redactText(this.#viewed, "request", this.#scope.secrets);
      this.#viewed = undefined;
      step.notices.push(...this.#notices.splice(0), ...(this.#take.wireLog?.takeNotices() ?? []));
      await inSpan("capture", this.#take.write(built));
      noteSpan("step", performance.now() - start);
      for (const { stack } of [...allRequests(step.evidence), ...step.evidence.console])
        if (stack !== undefined) this.#stacks.add(stack);
      this.#last = step;
      this.#isUnfit ||= hasEvent(step, "unfit");
      this.#setup.onStep?.(step);
      if (lostBy) {
        const told = new StepError(step, this.#setup.replayOf ? undefined : this.file).message;
        throw new EnvironmentError("disconnected", step.outcome.status === "failed" ? told : lostBy.message, {
          cause: lostBy,
        });
      }
      return step;
    });
    this.#latest = taken.catch(() => {});
    return taken;
  }

  async #close(): Promise<void> {
    const unfinished = await this.#side?.end();
    if (unfinished) this.#end = { ...this.#end, unfinished: this.#scope.secrets.redact(unfinished) };
    await this.#latest;
    const { inputValues, secrets } = this.#scope;
    this.#setup.onClose?.({ inputs: inputValues, redact: (text) => secrets.redact(text) });
    const isWhole =
      this.#last !== undefined && this.#last.outcome.status !== "failed" && !this.#end.unfinished && !this.#isUnfit;
    let [end, replaces] = [this.#end, false];
    try {
      if (Object.keys(this.#setup.laterSettings?.() ?? {}).length > 0) this.#take.reviseHeader();
      const stacks = await this.stacks(this.#setup.keepsSources === true && isWhole);
      if (stacks) end = { ...end, stacks };
      const objection = isWhole ? this.#take.objection(end) : undefined;
      if (objection) end = { ...end, unfinished: objection };
      if (objection && this.#setup.unjudged)
        throw new EnvironmentError("baseline-kept", `${this.#setup.path} is as it was. ${objection}`);
      replaces = isWhole && !objection;
      const unsaved = replaces ? await this.#window.saveState() : undefined;
      const told = isWhole ? this.#window.notices.map((notice) => redactText(notice, "request", secrets)) : [];
      if (unsaved) told.push(unsaved);
      if (told.length > 0) end = { ...end, notices: [...(end.notices ?? []), ...told] };
    } finally {
      await this.#take.close(this.#last && end, replaces);
    }
  }
}

/** @internal */
export async function startRecording(page: Page, options: RecordOptions, sideSteps: SideStepsOf): Promise<Recording> {
  const { path, name, vars = {}, secrets = {} } = options;
  if (!(page instanceof Page))
    throw new InputError("invalid-page", "record() takes the page that `await browser.open(url)` gives.");
  if (isFolder(path)) throw new InputError("invalid-path", `${path} is a folder.`);
  const inputs = [
    ...Object.entries(vars).map(([key, value]): [string, Input] => [key, { value: String(value) }]),
    ...Object.entries(secrets).map(([key, value]): [string, Input] => [key, { value: String(value), secret: true }]),
  ];
  const wire = options.wire ? new WireListener(page.session.cdp) : undefined;
  return Recording.start(page, {
    path,
    name,
    inputs: Object.fromEntries(inputs),
    wire,
    unjudged: true,
    sideSteps,
  }).catch((error: unknown) => {
    wire?.stop();
    throw error;
  });
}
