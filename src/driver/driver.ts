import { dirname } from "node:path";
import { type Permissions, Policy } from "../agent/policy.ts";
import type { Toolbox } from "../agent/skills/toolbox.ts";
import { EnvironmentError, InputError } from "../base/errors.ts";
import type { AppWindow } from "../page/app-window.ts";
import { parseViewOptions } from "../page/view/take-view.ts";
import { CdpError } from "../protocol/errors.ts";
import { Recording } from "../recorder/recording.ts";
import type { OpenWindow } from "../runner/runner.ts";
import { type Action, actionName, targetOf } from "../schema/action.ts";
import { type Input, valuesOf } from "../schema/inputs.ts";
import { filesIn } from "../schema/upload-files.ts";
import { variablesIn } from "../schema/variables.ts";
import type { Step } from "../take/records.ts";
import { callSkills } from "./call-skills.ts";
import { type DriverAction, readRegion } from "./parse-actions.ts";
import type { ActionReport, DriverReply, Offered } from "./reply.ts";
import { type Binding, withheld } from "./secret-origins.ts";
import { type Shown, ViewHistory } from "./shown-view.ts";

export interface DriverSetup {
  /** Where the take is written. */
  draft: string;
  /** The project's folder: uploads come from nowhere else. */
  folder: string;
  inputs: Record<string, Input>;
  permissions: Permissions;
  skills?: Toolbox | undefined;
  /** Where the agent chose the start URL, and not the user. */
  binding?: Binding | undefined;
  signal: AbortSignal;
}

export interface LookOptions {
  within?: string | undefined;
  search?: string | undefined;
  screenshot?: boolean | undefined;
  marks?: boolean | undefined;
  boxes?: boolean | undefined;
}

interface Held {
  window: AppWindow;
  policy: Policy;
  recording: Recording;
  /** The secret inputs that are not for these origins, each with the reason. */
  withheld: Map<string, string>;
  /** The inputs, and what steps have read. */
  variables: Map<string, unknown>;
  /** The last step that was recorded. */
  last(): Step | undefined;
  release(): Promise<void>;
}

/** A page that an outside agent drives, and its recording. Calls must come one at a time. */
export class Driver implements AsyncDisposable {
  readonly draft: string;
  readonly #setup: DriverSetup;
  readonly #held: Held;
  readonly #views = new ViewHistory();
  readonly #noticed = new Set<string>();
  #closing: Promise<void> | undefined;

  /** `release` ends the page with its browser. */
  static async start(
    { window, setup: { wire, onStep: tell } }: OpenWindow,
    setup: DriverSetup,
    release: Held["release"],
  ): Promise<Driver> {
    const { draft: path, folder, permissions, binding, signal } = setup;
    const startUrl = window.start.url;
    await window.settled();
    const policy = new Policy(startUrl, window.url, { ...permissions, programs: window.programs });
    const kept = binding ? withheld(setup.inputs, policy.origins, binding) : new Map<string, string>();
    const inputs = Object.fromEntries(Object.entries(setup.inputs).filter(([name]) => !kept.has(name)));
    const files = { ...filesIn(".", dirname(path)), allowed: [folder] };
    let last: Step | undefined;
    const variables = new Map<string, unknown>(valuesOf(inputs));
    const onStep = (step: Step): void => {
      const { action, outcome } = (last = step);
      if (typeof action.as === "string" && outcome.status === "done") variables.set(action.as, outcome.output ?? "");
      tell?.(step);
    };
    const confined = { confinedTo: policy.origins, generalise: true };
    const recording = await Recording.start(window, { path, inputs, files, wire, onStep, signal, ...confined });
    return new Driver(setup, { window, policy, recording, withheld: kept, variables, last: () => last, release });
  }

  private constructor(setup: DriverSetup, held: Held) {
    this.draft = setup.draft;
    this.#setup = setup;
    this.#held = held;
  }

  get inputs(): Offered {
    const offered = Object.entries(this.#setup.inputs)
      .filter(([name]) => !this.#held.withheld.has(name))
      .map(([name, { value, secret }]) => [name, secret ? { secret } : { value }] as const);
    return Object.fromEntries(offered);
  }

  /** Why secret inputs are not offered. */
  get withheld(): string[] {
    return [...this.#held.withheld.values()];
  }

  /** The skills that `use` can call, one a line. */
  get skills(): string[] {
    return this.#setup.skills?.catalogue.split("\n") ?? [];
  }

  async look({ within, search, ...rest }: LookOptions = {}): Promise<Shown & { screenshot?: Uint8Array }> {
    const options = parseViewOptions({ within: within && readRegion(within), search, ...rest });
    const view = await this.#held.recording.view(options);
    // The next reply tells what has changed in a view without boxes.
    if (within === undefined && search === undefined)
      this.#views.whole(rest.boxes ? await this.#held.recording.view() : view);
    return { ...view, whole: true };
  }

  /** Does the actions up to the first that fails. `cancel` stops them between two, so that each is recorded whole. */
  async do(actions: DriverAction[], cancel?: AbortSignal): Promise<DriverReply> {
    const steps: ActionReport[] = [];
    for (const action of actions) {
      cancel?.throwIfAborted();
      steps.push(await this.#attempt(action, steps.length === 0, cancel));
      if (steps.at(-1)?.error) break;
    }
    const { error, status } = steps.at(-1) ?? {};
    const outcome = { ok: !error, steps, notTried: actions.length - steps.length };
    const action = actions[steps.length - 1];
    const target = action && !("calls" in action) ? targetOf(action) : undefined;
    try {
      const view = await this.#held.recording.view();
      const missed = status === "failed" && error?.code === "target";
      const named = typeof target === "object" ? target.ref : undefined;
      return {
        ...outcome,
        ...(missed ? this.#views.afterMiss(view, error.message) : this.#views.changes(view, named)),
      };
    } catch (cause) {
      // What was done must be told, even if it was the end of the page.
      const text = `(The page cannot be seen. ${cause instanceof Error ? cause.message : String(cause)})`;
      return { ...outcome, url: "", title: "", whole: false, text, elements: [] };
    }
  }

  /** Ends the take, and then the browser. */
  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #attempt(action: DriverAction, isFirst: boolean, cancel?: AbortSignal): Promise<ActionReport> {
    const { policy, recording, variables } = this.#held;
    const { skills, signal } = this.#setup;
    const untried = { action: "calls" in action ? "use" : actionName(action), feedback: [], notices: [] };
    const [unbound] = variablesIn(action).flatMap(({ name }) =>
      variables.has(name) ? [] : (this.#held.withheld.get(name) ?? []),
    );
    const refusal = unbound ?? ("calls" in action ? undefined : policy.refusal(action));
    if (refusal) return { ...untried, status: "refused", error: { code: "not-allowed", message: refusal } };
    try {
      if ("calls" in action) return await callSkills(action, { skills, recording, variables, signal, cancel });
      const { index, outcome, feedback, events, notices } = await recording.propose({ action }, signal);
      const news = notices.filter((notice) => !this.#noticed.has(notice));
      for (const notice of news) this.#noticed.add(notice);
      const error = outcome.error && { code: outcome.error.kind, message: outcome.error.message };
      return {
        index,
        ...untried,
        status: outcome.status,
        error,
        output: outcome.output,
        feedback,
        events,
        notices: news,
      };
    } catch (error) {
      if (isFirst || !(error instanceof InputError)) throw error;
      return { ...untried, status: "invalid", error: { code: error.code, message: error.message } };
    }
  }

  async #close(): Promise<void> {
    try {
      await this.#endWell().finally(() => this.#held.recording.close());
    } finally {
      await this.#held.release();
    }
  }

  /** A take whose last step failed is a failed take, but an agent's last miss is only an attempt. */
  async #endWell(): Promise<void> {
    const { window, recording } = this.#held;
    if (this.#held.last()?.outcome.status !== "failed") return;
    const action: Action = window.showsDialog ? { dialog: "dismiss" } : { checkpoint: "end" };
    await recording.propose({ action }).catch((error: unknown) => {
      // The browser is gone, and the take's verdict will say so.
      if (!(error instanceof EnvironmentError || error instanceof CdpError)) throw error;
    });
  }
}
