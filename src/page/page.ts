import { randomInt } from "node:crypto";
import { waitAtMost } from "../base/deadline.ts";
import { EnvironmentError, InputError } from "../base/errors.ts";
import { reachesLoopback } from "../base/hosts.ts";
import { quote } from "../base/text.ts";
import { type CdpSession, TimeoutError } from "../protocol/index.ts";
import type { Passage } from "../protocol/session.ts";
import { LONGEST_CLOCK_LEAD_MS, NAVIGATION_TIMEOUT_MS, STEP_TIMEOUT_MS } from "../rules/limits.ts";
import { type Action, onlyLooks } from "../schema/action.ts";
import type { CheckedSettings } from "../schema/settings.ts";
import type { Variables } from "../schema/variables.ts";
import type { BrowserSession } from "../session/browser-session.ts";
import type { Tab } from "../session/tab.ts";
import { requireRecentBrowser } from "../session/version.ts";
import { unlessAborted, withReconnect } from "../session/with-reconnect.ts";
import type { PageAccess } from "./access.ts";
import type { SecretSource } from "./app-window.ts";
import { ActionError, DialogOpen, unlessGone } from "./errors.ts";
import type { Backend } from "./network/backend.ts";
import { Routes } from "./network/routes.ts";
import { Operation } from "./operation.ts";
import { settle } from "./settle/settle.ts";
import { dialogView, type View } from "./view/format-view.ts";
import { takeView, type ViewOptions } from "./view/take-view.ts";
import type { WindowContext } from "./window-context.ts";
import { Windows } from "./windows.ts";
import { type Pins, SEED_STRIDE } from "./world/api.ts";
import { INPUT_RULES } from "./world/typing-api.ts";

const ADVICE: [error: RegExp, advice: string][] = [
  [/ERR_(PROXY|TUNNEL|SOCKS)/, 'Check the setting "proxy".'],
  [/ERR_CERT_/, 'If its certificate is self-signed, set "ignoreCertificateErrors: true".'],
  [/ERR_INVALID_AUTH/, 'It asks for a username and password: check the setting "httpCredentials".'],
  [/REFUSED/, 'Start the app, or say how under "serve" in sametake.yaml.'],
];

const NO_ROUTE = /ERR_(CONNECTION_|NAME_|ADDRESS_|INTERNET_|TIMED_OUT|FILE_NOT_FOUND)/;

function adviceOn(errorText: string, url: string, { remote }: BrowserSession): string {
  if (!remote || !NO_ROUTE.test(errorText)) return ADVICE.find(([error]) => error.test(errorText))?.[1] ?? "";
  const { hostname } = new URL(url);
  const why =
    hostname === "" || reachesLoopback(hostname) ? "for which this address means itself" : "which must reach the app";
  return (
    `The browser runs on a node of the Grid, ${why}. Have the app listen on an address that the nodes reach, ` +
    'and give that as --url, or as "url" in sametake.yaml.'
  );
}

/** @internal What a replay starts a page with, to make it as it was. */
export interface PinnedStart {
  clock: number;
  seed: number;
  seedRules?: number | undefined;
  roleRules?: number | undefined;
  pointerAway?: boolean | undefined;
  clientHints?: boolean | undefined;
  inputRules?: number | undefined;
}

/** Under the first rules, which a take without `seedRules` has, a document repeated the numbers of the one that it replaced. */
const SEED_RULES = 2;
/** The first rules for roles and names differed from the browser's in grids, trees and more. */
const ROLE_RULES = 2;

/** @internal What a new recording starts with. */
export function newMoment(clock: number): PinnedStart {
  const rules = { seedRules: SEED_RULES, roleRules: ROLE_RULES, inputRules: INPUT_RULES };
  return { clock, seed: randomInt(2 ** 31), ...rules, pointerAway: true, clientHints: true };
}

/** @internal What a page starts with, besides its settings. */
export interface PageStart {
  moment?: PinnedStart;
  /** Whether the clock is set to that moment where the settings leave it open. A user's own browser keeps its clock. */
  pinsClock?: boolean | undefined;
  /** How far the clock is behind that moment and each step's, whatever the settings say. */
  clockBack?: number | undefined;
  /** How far the test that drives it has set its clock ahead. That is only noted. */
  clockAhead?: number | undefined;
  /** The steps in which `Math.random` has to give other numbers than it did. */
  unseeded?: readonly number[] | undefined;
  /** Answers its calls, which then do not leave the browser. */
  backend?: Backend | undefined;
  /** Whether a write waits for the calls about the same thing that are under way. */
  ordersWrites?: boolean | undefined;
  /** How many times as long its own work seems to the page. */
  stopwatchRate?: number | undefined;
  /** Whether its timers may be run early, which moves its clock. */
  skipsTime?: boolean | undefined;
  /** The inputs that its settings may name. */
  variables?: Variables;
  /** Ends the wait for its first document. */
  signal?: AbortSignal | undefined;
}

/** @internal Gets the calls that a program makes through `page.cdp`. */
export interface CallGate {
  pass(context: WindowContext, ...call: Parameters<Passage>): Promise<unknown>;
  /** Takes the evidence of those so far. */
  catchUp(): Promise<void>;
}

type AccessedStart = PageStart & { access: PageAccess };

/** A window as its user sees it. After a `window` action, that is one of the windows which the first has opened. */
export class Page implements AsyncDisposable {
  /** @internal */
  readonly windows: Windows;
  /** @internal */
  readonly session: BrowserSession;
  /** @internal */
  readonly access: PageAccess;
  /** @internal */
  readonly routes: Routes;
  /** @internal The page's clock when it was opened, and the seed of its `Math.random`. */
  readonly opened: PinnedStart;
  /** @internal The URL that it was opened with and how long that took, until a recording has made that its step 0. */
  opening: { url: string; ms: number } | undefined;
  /** @internal Set while a program records it. */
  gate: CallGate | undefined;
  readonly #gated = new WeakMap<WindowContext, CdpSession>();
  readonly #backend: Backend | undefined;
  readonly #stopwatchRate: number | undefined;
  readonly #unseeded: ReadonlyMap<number, number>;
  /** Set if the clock is pinned. */
  readonly #clockBack: number | undefined;
  readonly #skipsTime: boolean;
  #clockOffset: number;
  #steps = 0;

  /** @internal */
  static async create(
    session: BrowserSession,
    tab: Tab,
    settings: CheckedSettings,
    beginning: AccessedStart,
  ): Promise<Page> {
    requireRecentBrowser(session.info);
    const page = new Page(session, tab, settings, beginning);
    await page.windows.install().catch(async (error: unknown) => {
      await page.#leave(() => page.windows.letGo());
      throw error;
    });
    return page;
  }

  /** @internal */
  private constructor(
    session: BrowserSession,
    tab: Tab,
    settings: CheckedSettings,
    {
      moment,
      pinsClock = false,
      clockBack,
      clockAhead = 0,
      unseeded = [],
      backend,
      ordersWrites,
      stopwatchRate,
      skipsTime = false,
      access,
      variables,
    }: AccessedStart,
  ) {
    this.access = access;
    this.session = session;
    this.#backend = backend;
    this.#stopwatchRate = stopwatchRate;
    this.#skipsTime = skipsTime;
    const isPinned = settings.pins?.clock ?? (pinsClock && session.launched && !session.isApp);
    this.#clockBack = clockBack ?? (isPinned ? 0 : undefined);
    this.#clockOffset =
      moment && this.#clockBack !== undefined ? moment.clock - this.#clockBack - Date.now() : clockAhead;
    const { seed, seedRules, roleRules, pointerAway, clientHints, inputRules } = moment ?? newMoment(0);
    this.opened = { clock: this.clock, seed, seedRules, roleRules, pointerAway, clientHints, inputRules };
    this.#unseeded = new Map(unseeded.map((step) => [step, randomInt(2 ** 31)]));
    this.routes = new Routes(settings.routes, variables);
    const interception = { access, routes: this.routes, backend, ordersWrites };
    this.windows = new Windows(session, tab, settings, this.#pins(settings), interception);
  }

  /** The window's own CDP session, for whatever the actions do not cover. In a recording, input through it is a step. */
  get cdp(): CdpSession {
    const { context } = this;
    const gated =
      this.#gated.get(context) ??
      context.tab.cdp.through((method, params, send) => this.gate?.pass(context, method, params, send) ?? send(params));
    this.#gated.set(context, gated);
    return gated;
  }

  /** @internal */
  get context(): WindowContext {
    return this.windows.current;
  }

  get url(): string {
    const { tab } = this.context;
    return tab.frame(tab.mainFrameId)?.url ?? "about:blank";
  }

  /** What the page shows now, as compact text with a ref for each control. */
  view(options: ViewOptions = {}): Promise<View> {
    return this.viewHiding(undefined, options);
  }

  /** @internal With secrets masked in its picture. */
  async viewHiding(secrets: SecretSource | undefined, options: ViewOptions): Promise<View> {
    const { dialogs } = this.context;
    try {
      const view = await this.inWindow((context) => takeView(context, options, secrets));
      const others = await this.inWindow(() => this.windows.others());
      const titles = others.map(({ title, url }) => quote(title || url, 60)).join(", ");
      return titles
        ? { ...view, text: `${view.text}\n(Other windows: ${titles}. A "window" action goes on in one.)` }
        : view;
    } catch (error) {
      if (error instanceof DialogOpen && dialogs.open) return dialogView(this.url, dialogs.open);
      if (error instanceof ActionError && error.kind === "target")
        throw new InputError("invalid-view", error.message, { cause: error });
      throw error;
    }
  }

  /** Closes a window that we opened, with those that it has opened. Lets go of any other. */
  async close(): Promise<void> {
    if (this.gate) await this.gate.catchUp();
    return this.#leave(() => this.windows.close());
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /**
   * @internal Does work that is safe to repeat, in the current window. It is done again if the connection breaks and comes
   * back, and in the opener if the window closes. Its calls into the page end when a dialog opens.
   */
  async inWindow<T>(work: (context: WindowContext) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const { recovery } = this.windows;
    const { main } = this.session;
    // An app that a dialog blocks misses its heartbeats, and is back only when that has been answered.
    if (!(typeof main === "object" && main.asking)) await unlessAborted(recovery.ready(), signal);
    return withReconnect(recovery, () => this.windows.following(work), signal);
  }

  /** @internal A page that shows a dialog answers nothing, so what waits for it has to end then too. */
  untilDialog(signal?: AbortSignal): AbortSignal {
    const { dialogs } = this.context;
    return signal ? AbortSignal.any([signal, dialogs.signal]) : dialogs.signal;
  }

  /** @internal The time as the page sees it. */
  get clock(): number {
    return Date.now() + this.#clockOffset;
  }

  /** @internal */
  async open(url: string, signal?: AbortSignal): Promise<void> {
    await this.access.enter(this.session, this.context.tab, url);
    // Nobody has told us yet which parts of the URL are secrets.
    const shown = /^https?:/.test(url) ? `${new URL(url).origin}/` : url.replace(/[?#,].*/s, "");
    const operation = new Operation(NAVIGATION_TIMEOUT_MS, this.untilDialog(signal));
    try {
      const before = this.url;
      await this.inWindow(async ({ navigation }) =>
        this.url === before ? navigation.goto(url, operation, true) : undefined,
      );
    } catch (cause) {
      if (cause instanceof ActionError && cause.kind === "navigation") {
        const errorText = String(cause.cause);
        const advice = adviceOn(errorText, url, this.session);
        throw new EnvironmentError("unreachable", `Could not open ${shown}: ${errorText}. ${advice}`.trim());
      }
      if (cause instanceof TimeoutError)
        throw new EnvironmentError(
          "unreachable",
          `${shown} did not answer in 30 s. ${adviceOn("ERR_TIMED_OUT", url, this.session)}`.trim(),
          { cause },
        );
      if (!(cause instanceof DialogOpen)) throw cause;
    }
    this.opening = { url, ms: operation.elapsed };
  }

  /** @internal Waits until the page has settled, or shows a dialog. */
  async settled(): Promise<void> {
    const settling = { timeout: STEP_TIMEOUT_MS, patient: false, signal: this.untilDialog() };
    await this.inWindow((context) => settle(context, settling)).catch((error: unknown) => {
      if (!(error instanceof DialogOpen)) throw error;
    });
  }

  /**
   * @internal Moves the pins on to the next step, and gives how long after the last one the page changed by itself.
   * The clock jumps to a recorded time, but never backwards.
   */
  async beginStep(action: Action, recordedClock: number | undefined): Promise<number> {
    const { settings, stepLog, dialogs } = this.context;
    if (this.#clockBack !== undefined && recordedClock !== undefined)
      this.#clockOffset = Math.max(this.#clockOffset, recordedClock - this.#clockBack - Date.now());
    this.#steps++;
    stepLog.beginStep(!onlyLooks(action));
    // The answer to a dialog goes on with what the step before it began.
    if (dialogs.open) return 0;
    const begin = (): Promise<number> =>
      this.windows.begin(this.#pins(settings), !onlyLooks(action) && !("window" in action || "app" in action));
    return (await this.windows.following(begin).catch(unlessGone)) ?? 0;
  }

  /** @internal */
  mayMoveClock(ms: number): boolean {
    return this.#skipsTime && this.#clockOffset + ms <= LONGEST_CLOCK_LEAD_MS;
  }

  /** @internal Moves the animations on. `withClock`, so are the timers, and the clock of every window and worker. */
  async skip(ms: number, withClock: boolean): Promise<void> {
    const { context, windows } = this;
    if (!withClock) return context.worlds.skip({ ms });
    this.#clockOffset += ms;
    const pins = this.#pins(context.settings);
    const others = windows.repin(pins).map(({ worlds }) => worlds.setClock(pins, false));
    // A timer may ask any of them for the time. One that hangs is given as long as that timer has anyway.
    const elsewhere = waitAtMost(ms, Promise.allSettled([...others, windows.workers.moved]));
    await Promise.all([context.worlds.setClock(pins, true), elsewhere]);
    await context.worlds.skip({ ms, clockOffset: pins.clockOffset });
  }

  #leave(close: () => Promise<void>): Promise<void> {
    return this.#backend?.leave?.(close) ?? close();
  }

  #pins({ pins }: CheckedSettings): Pins {
    const seed = this.#unseeded.get(this.#steps) ?? this.opened.seed;
    return {
      clockOffset: this.#clockBack === undefined && !this.#skipsTime ? undefined : this.#clockOffset,
      skipsTime: this.#skipsTime || undefined,
      seed: pins?.random ? (seed + Math.imul(this.#steps, SEED_STRIDE)) | 0 : undefined,
      window: this.opened.seedRules === undefined ? undefined : 0,
      inputRules: this.opened.inputRules,
      roleRules: this.opened.roleRules,
      clientHints: this.opened.clientHints,
      hidesParserPauses: this.session.launched,
      stopwatchRate: this.#stopwatchRate,
    };
  }
}
