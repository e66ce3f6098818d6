// The take of one run of a test. Where there is a baseline, that tells each step what to wait for, as in a replay.
import { dirname } from "node:path";
import { hashOf } from "../base/file-hash.ts";
import { isLoopback } from "../base/hosts.ts";
import { portablePath } from "../base/paths.ts";
import { hasLineCause } from "../diff/causes.ts";
import { compareTakes } from "../diff/compare-takes.ts";
import { Excuses } from "../diff/excuses/excuses.ts";
import type { TakeResult } from "../diff/result.ts";
import { comparesPixels } from "../diff/screen/missing-pixels.ts";
import type { Page } from "../page/page.ts";
import type { ActionProposal } from "../recorder/planner.ts";
import { Recording } from "../recorder/recording.ts";
import { TakePlanner } from "../replay/take-planner.ts";
import { SECRET_RULES } from "../rules/secret-names.ts";
import { type Action, actionName, describeAction } from "../schema/action.ts";
import { literal, mapStrings } from "../schema/variables.ts";
import { Take } from "../take/reader.ts";
import type { Header, Step } from "../take/records.ts";
import { rewriteTake } from "../take/rewrite.ts";
import { TestWindow, type Turn } from "./test-window.ts";

export interface TestTakeSetup {
  path: string;
  test: NonNullable<Header["test"]>;
  /** With its file, since its `path` is what findings call it. */
  baseline: { take: Take; file: string } | undefined;
}

export class TestTake {
  readonly #page: Page;
  readonly #setup: TestTakeSetup;
  readonly #steps: Step[] = [];
  readonly #stopped = new AbortController();
  #begun: { recording: Recording; window: TestWindow } | undefined;
  #planner: TakePlanner | undefined;

  constructor(page: Page, setup: TestTakeSetup) {
    this.#page = page;
    this.#setup = setup;
  }

  /** The evidence of the last step whose page was looked at. */
  get lastSeen(): Step["evidence"] | undefined {
    return this.#steps.findLast(({ evidence }) => evidence.watched !== "hurried")?.evidence;
  }

  /** The baseline's step in the place of the next one. */
  get expected(): Step | undefined {
    return this.#setup.baseline?.take.steps[this.#steps.length];
  }

  async step(action: Action, place: string | undefined, turn: Turn, isLast: boolean): Promise<void> {
    if (!this.#begun) return this.#start(action, place, turn, isLast);
    this.#begun.window.turn = turn;
    await this.#begun.recording.propose(this.#proposal(action, place, isLast), this.#stopped.signal);
  }

  /** Ends the take, and compares it with the baseline. */
  async close(): Promise<TakeResult | undefined> {
    const { path, baseline, test } = this.#setup;
    const { recording, window } = this.#begun ?? {};
    if (!recording || !window) return undefined;
    await recording.close();
    const origins = this.#steps
      .flatMap(({ action }) => URL.parse(typeof action.goto === "string" ? action.goto : "") ?? [])
      .filter(({ hostname, origin }) => isLoopback(hostname) && `${origin}/` !== window.start.url)
      .map(({ origin }) => origin);
    if (origins.length > 0)
      rewriteTake(path, path, (header) => ({ ...header, test: { ...test, origins: [...new Set(origins)] } }));
    if (!baseline) return undefined;
    const judge = (): TakeResult => {
      using fresh = new Take(path);
      return compareTakes(baseline.take, fresh);
    };
    const result = judge();
    if (!result.steps.some(({ findings }) => findings.some((one) => hasLineCause(one) && !one.cause?.inBase)))
      return result;
    const stacks = await recording.stacks(true).catch(() => undefined);
    rewriteTake(path, path, (header) => header, undefined, "keep", undefined, stacks);
    return judge();
  }

  async abandon(): Promise<void> {
    this.#stopped.abort();
    await this.#begun?.recording.close().catch(() => {});
  }

  async #start(action: Action, place: string | undefined, turn: Turn, isLast: boolean): Promise<void> {
    const [page, { path, test, baseline }] = [this.#page, this.#setup];
    // Only the origin stands for the app: a changed build may send the first address elsewhere.
    const opened = page.context.stepLog.network.requests.find(({ type }) => type === "document")?.url;
    const { origin = "null" } = URL.parse(opened ?? page.url) ?? {};
    page.opening = { url: origin === "null" ? "about:blank" : `${origin}/`, ms: 0 };
    const window = new TestWindow(page, turn);
    const replayOf = baseline && {
      path: portablePath(dirname(path), baseline.file),
      sha256: await hashOf(baseline.file),
      pixels: window.start.settings.pixels === false ? false : undefined,
    };
    if (baseline) {
      const { take } = baseline;
      const { url, settings, browser, clock, time } = window.start;
      const today = { ...take.header, url, settings, browser, clock, time, secretRules: SECRET_RULES, replayOf };
      const actions = take.steps.map((step) => step.action as Action);
      this.#planner = new TakePlanner(
        { take, actions, places: [], otherInputs: [], offline: false },
        { excuses: new Excuses(take, today), ...comparesPixels(take.header, today) },
        { explains: true },
      );
    }
    const setup = {
      path,
      name: test.title,
      test,
      inputs: {},
      replayOf,
      measured: baseline?.take.header.measured,
      ...(baseline && { donor: baseline.take }),
      opening: this.#proposal(action, place, isLast),
      onStep: (step: Step) => void this.#steps.push(step),
      signal: this.#stopped.signal,
    };
    this.#begun = { recording: await Recording.start(window, setup), window };
  }

  #proposal(done: Action, place: string | undefined, isLast: boolean): ActionProposal {
    const own = { action: mapStrings(done, literal), place };
    const [last, recorded] = [this.#steps.at(-1), this.expected];
    const planned = last ? this.#planner?.next({ last }) : this.#planner?.proposal(0);
    if (!planned || "done" in planned || planned.source !== "baseline" || !recorded) return own;
    // What is typed may be new in each run, or a secret, and the test's lines may have moved.
    const [was, is] = [recorded.action, own.action].map((action) => describeAction({ ...action, value: undefined }));
    const isSame = was === is || (recorded.place === place && actionName(recorded.action) === actionName(done));
    return isSame && recorded.evidence.watched === undefined ? { ...planned, ...own, isLast } : own;
  }
}
