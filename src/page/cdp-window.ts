// A page behind CDP, as the recorder uses it.
import { EnvironmentError } from "../base/errors.ts";
import { ClosedError, type Connection, InterruptedError, TimeoutError } from "../protocol/index.ts";
import { type Action, targetOf } from "../schema/action.ts";
import type { Stack } from "../schema/cause.ts";
import type { Box } from "../schema/evidence.ts";
import { pointsOf } from "../schema/points.ts";
import type { BrowserSession } from "../session/browser-session.ts";
import type {
  ActionOptions,
  ActionResult,
  AppWindow,
  Expectation,
  LiveStyles,
  Observation,
  ObserveOptions,
  PerformOptions,
  SecretSource,
  StepWindow,
  StylesOptions,
  WindowQueries,
  WindowStart,
} from "./app-window.ts";
import { prepareFullPage } from "./capture/capture.ts";
import { boxOf } from "./capture/walk-frames.ts";
import { ActionError, BehindDialog, ConnectionLost, DialogOpen, unlessGone } from "./errors.ts";
import { passClipboard } from "./input/clipboard.ts";
import { deliveryStatus } from "./input/delivery-status.ts";
import { matchesIn, whatShows } from "./locate/frame-paths.ts";
import { pinPoints } from "./locate/points.ts";
import { elementsFor, holdsNow } from "./locate/query.ts";
import { isRepairable, objectionTo } from "./locate/repair-limits.ts";
import { Observer } from "./observe.ts";
import { Page } from "./page.ts";
import { ActionRunner, type Progress } from "./perform.ts";
import { saveSignIn } from "./sign-in/storage.ts";
import { PageStyles } from "./styles/page-styles.ts";
import { assess } from "./view/action-risk.ts";
import type { View } from "./view/format-view.ts";
import { alternativesFor, readPage } from "./view/page-data.ts";
import type { ViewOptions } from "./view/take-view.ts";
import type { Handle } from "./world/isolated-world.ts";

type Sent = Progress & { failure: ActionError | undefined; ms: number };

/** The actions that do nothing before they have found their element. */
const SEARCHING = ["click", "tap", "hover", "fill", "type", "select", "check", "uncheck"];

export class CdpWindow implements AppWindow, StepWindow {
  readonly programs = [];
  readonly start: WindowStart;
  readonly queries: WindowQueries;
  readonly #page: Page;
  readonly #styles: PageStyles;
  #hasBegun = false;
  /** The element of the step under way, if the frame before did not show it. */
  #unseen: Handle | undefined;

  constructor(page: Page) {
    this.#page = page;
    this.#styles = new PageStyles(page);
    this.start = {
      url: page.opening?.url ?? page.url,
      browser: page.session.info,
      settings: page.context.settings,
      ...page.opened,
      time: Date.now() - (page.clock - page.opened.clock),
      credentials: [...page.access.secrets, ...page.routes.secrets],
    };
    // A page that cannot be asked fails the step itself, and says why.
    const pin = async (action: Action): Promise<Action> =>
      pointsOf(action).length === 0
        ? action
        : ((await this.#attempt(() => page.inWindow((context) => pinPoints(context, action)))).value ?? action);
    this.queries = {
      pin,
      assess: (action) => page.inWindow((context) => assess(context, action)),
      read: () => page.inWindow(readPage),
      alternatives: (action) => page.inWindow((context) => alternativesFor(context, action)),
      count: async (action) => (await page.inWindow((context) => elementsFor(context, action))).length,
      matchesIn: (action, path) => page.inWindow((context) => matchesIn(context, action, path)),
      whatShows: (url) => page.inWindow((context) => whatShows(context, url)),
      holds: (check) => page.inWindow((context) => holdsNow(context, check)),
      window() {
        const { tab } = page.context;
        return () =>
          tab.cdp.closed.aborted
            ? undefined
            : { url: tab.frame(tab.mainFrameId)?.url ?? "", isCurrent: tab === page.context.tab };
      },
    };
  }

  get page(): Page {
    return this.#page;
  }

  get url(): string {
    return this.#page.url;
  }

  get reachesMain(): boolean {
    return typeof this.#page.session.main === "object";
  }

  get showsDialog(): boolean {
    return this.#page.context.dialogs.open !== undefined;
  }

  get isLost(): boolean {
    return this.#page.cdp.closed.aborted;
  }

  settled(): Promise<void> {
    return this.#page.settled();
  }

  confine(origins: string[], staysSignedIn: boolean | undefined): Promise<void> {
    return this.#page.inWindow(() => this.#page.windows.confine(origins, staysSignedIn));
  }

  onConnection(use: (connection: Connection) => void): void {
    use(this.#page.session.cdp);
  }

  readClipboard(): Promise<string | undefined> {
    return passClipboard(this.#page.session);
  }

  async writeClipboard(text: string): Promise<void> {
    await passClipboard(this.#page.session, text);
  }

  async perform<Repair extends { action: Action }>(
    action: Action,
    options: PerformOptions<Repair>,
    signal: AbortSignal,
  ): Promise<ActionResult & { repair?: Repair }> {
    const page = this.#page;
    page.windows.readOnly = options.readOnly;
    if (!this.#hasBegun)
      return { touched: false, clock: page.opened.clock, ms: { locate: 0, act: page.opening?.ms ?? 0, late: 0 } };
    const began = performance.now();
    const acting = "dialog" in action ? signal : page.untilDialog(signal);
    const starting = page.inWindow(() => page.beginStep(action, options.clock), signal);
    // In a browser that is far away, the search for the target shares its round trip with the start of the step.
    const searchesFirst = page.session.remote && !options.skip && SEARCHING.some((name) => name in action);
    const early = searchesFirst ? this.#send(action, { ...options, begun: starting }, acting) : undefined;
    early?.catch(() => {});
    const begun = await this.#attempt(() => starting);
    const [clock, beginning] = [page.clock, early ? 0 : performance.now() - began];
    const first: Sent =
      (await early) ??
      (begun.failure || options.skip ? { failure: begun.failure, ms: 0 } : await this.#send(action, options, acting));
    const missed = first.failure?.kind === "target" && first.touchedAfter === undefined;
    const sent = (missed && (await this.#repair(action, first, options, acting))) || {
      ...first,
      ms: beginning + first.ms,
    };
    const { failure, touchedAfter, recipient: _, unseen, ms, ...known } = sent;
    this.#unseen = unseen;
    const touched = touchedAfter !== undefined;
    const { stepLog } = page.context;
    if (touched) stepLog.touchedAt = performance.now();
    // A dialog that an action opens ends that action well.
    const endedInDialog = touched && failure instanceof DialogOpen;
    if (endedInDialog && ("fill" in action || "type" in action)) stepLog.note("interrupted");
    if (failure instanceof BehindDialog) stepLog.note("behind-dialog");
    const locate = Math.min(touchedAfter ?? ms, ms);
    return {
      ...known,
      failure: endedInDialog ? undefined : failure,
      touched,
      clock,
      ms: { locate, act: ms - locate, late: begun.value ?? 0 },
    };
  }

  async observe(
    { failure, isCheckpoint, output }: ActionResult,
    options: ObserveOptions,
    signal: AbortSignal,
  ): Promise<Observation> {
    const page = this.#page;
    const { expected } = options;
    const tours = isCheckpoint === true && expected?.hasParts !== false;
    const prepare = (): Promise<number> => page.inWindow(prepareFullPage, signal);
    const fullHeight = isCheckpoint && !tours ? (await this.#attempt(prepare)).value : undefined;
    const observer = new Observer(page, options.secrets, {
      output,
      fullHeight,
      watched: options.expected?.watched,
      mask: options.mask,
    });
    const watching = page.untilDialog(signal);
    const isLost =
      failure instanceof ConnectionLost ||
      failure?.cause instanceof TimeoutError ||
      failure?.cause instanceof ClosedError;
    const look = (like: Expectation | undefined): Promise<void> =>
      tours ? observer.tour(options.timeout, like, watching) : observer.settle(options.timeout, like, watching);
    const looked = await this.#attempt(async () => {
      if (options.settle && options.awaitsLateTimers)
        await page.inWindow(() => observer.outlastTimers(look, expected, watching), watching);
      else if (options.settle) await page.inWindow(() => look(expected), watching);
      else if (!isLost) await page.inWindow(() => observer.capture(watching), watching);
    });
    if (fullHeight !== undefined)
      await this.#attempt(() =>
        page.inWindow(async ({ worlds }) => worlds.top().call("scrollBack").catch(unlessGone), signal),
      );
    const boxAfter = await this.#placeOfUnseen(!isLost && !looked.failure, watching);
    const { navigation, stepLog, dialogs } = page.context;
    const errorPage = isLost ? undefined : navigation.failure(stepLog.network.requests);
    page.access.adviseOnSignIn(stepLog, !options.settle);
    this.#hasBegun = true;
    return {
      ...observer.endStep(observer.state(), dialogs.open !== undefined),
      failure: looked.failure instanceof DialogOpen ? undefined : looked.failure,
      errorPage,
      boxAfter,
    };
  }

  styles(options: StylesOptions, signal: AbortSignal): Promise<LiveStyles | undefined> {
    return this.#styles.read(options, signal);
  }

  view(options: ViewOptions, secrets: SecretSource): Promise<View> {
    return this.#page.viewHiding(secrets, options);
  }

  get files(): AppWindow["files"] {
    return this.#page.context.stepLog.network.files.all;
  }

  async stacks(resolve: boolean): Promise<Stack[]> {
    const { stepLog, sources } = this.#page.context;
    return resolve ? stepLog.stacks.resolved(sources) : stepLog.stacks.served(sources);
  }

  get notices(): string[] {
    return this.#page.routes.unmatched;
  }

  async saveState(): Promise<string | undefined> {
    const { session, context, access, url } = this.#page;
    return access.saveTo && saveSignIn(session, context.tab, access.saveTo, url);
  }

  async #placeOfUnseen(isAnswering: boolean, signal: AbortSignal): Promise<Box | undefined> {
    const [element, { worlds, dialogs }] = [this.#unseen, this.#page.context];
    this.#unseen = undefined;
    if (!element || !isAnswering || dialogs.open || !worlds.all().includes(element.world)) return undefined;
    return (await this.#attempt(() => this.#page.inWindow(() => boxOf(element).catch(unlessGone), signal))).value;
  }

  /** If the connection breaks under an action, it is sent again only once the page has shown that it never came. */
  async #send(
    action: Action,
    options: ActionOptions & { begun?: Promise<unknown> },
    signal: AbortSignal,
  ): Promise<Sent> {
    const page = this.#page;
    const began = performance.now();
    let runner: ActionRunner | undefined;
    let interruption: InterruptedError | undefined;
    const { failure } = await this.#attempt(() =>
      page.inWindow(async (context) => {
        if (runner && interruption) {
          const status = await deliveryStatus(
            context,
            action,
            runner.progress,
            page.windows.recovery.lingering,
            signal,
          );
          if (status === "unknown") throw new ConnectionLost(UNKNOWN_DELIVERY, { cause: interruption });
          if (status === "undone") runner = undefined;
          interruption = undefined;
        }
        // An action that closed its window is done, and must not be tried on the opener.
        if (runner?.progress.touchedAfter !== undefined) return;
        signal.throwIfAborted();
        runner = new ActionRunner(context, action, { ...options, origins: page.windows.origins }, signal);
        await runner.run().catch((error: unknown) => {
          if (error instanceof InterruptedError) interruption = error;
          throw error;
        });
      }, signal),
    );
    return { ...runner?.progress, failure, ms: performance.now() - began };
  }

  /** Does the action on the element that `repair` names for a target which has found none. */
  async #repair<Repair extends { action: Action }>(
    action: Action,
    missed: Sent,
    { repair: ask, recorded, ...options }: PerformOptions<Repair>,
    signal: AbortSignal,
  ): Promise<(Sent & { repair?: Repair }) | undefined> {
    const { worlds } = this.#page.context;
    const target = targetOf(action);
    if (!ask || target === undefined) return undefined;
    const { value: repair, failure } = await this.#attempt(async () => {
      if (!(await isRepairable(worlds, target))) return undefined;
      return ask(missed.failure?.message ?? "", (chosen) =>
        objectionTo(worlds, chosen, target, recorded?.element?.fingerprint),
      );
    });
    if (!repair) return failure && { ...missed, failure };
    const sent = await this.#send(repair.action, options, signal);
    return { ...sent, candidates: sent.candidates ?? missed.candidates, repair };
  }

  /** Gives a fault of the page as a failure. One of ours, of the machine or of the caller is thrown on. */
  async #attempt<T>(work: () => Promise<T>): Promise<{ value?: T; failure?: ActionError }> {
    try {
      return { value: await work() };
    } catch (cause) {
      return { failure: failureFor(cause, this.#page.session) };
    }
  }
}

export const windowOf = (subject: Page | AppWindow): AppWindow =>
  subject instanceof Page ? new CdpWindow(subject) : subject;

const UNKNOWN_DELIVERY =
  "The connection broke while this action was being sent, and the page cannot tell whether it arrived. " +
  "It was not sent again: look in the app whether it took effect.";

function failureFor(cause: unknown, { isApp, launched, closing, remote }: BrowserSession): ActionError {
  if (cause instanceof ActionError) return cause;
  if (cause instanceof TimeoutError)
    return new ActionError("navigation", `The page does not answer. ${cause.message}`, { cause });
  if (cause instanceof EnvironmentError && cause.code === "disconnected")
    return new ConnectionLost(cause.message, { cause });
  if (!(cause instanceof ClosedError)) throw cause;
  if (cause.code === "disconnected") {
    if (closing || (launched && !isApp && !remote)) throw cause;
    if (!launched || remote) return new ConnectionLost(cause.message, { cause });
  }
  const told = { crashed: "The page crashed.", detached: "The window was closed.", disconnected: "The app has ended." };
  return new ActionError("navigation", told[cause.code], { cause });
}
