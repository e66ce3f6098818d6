// The programs and the web page of one take, behind the recorder's one interface. `app` says which of them has the steps.
import { EnvironmentError } from "../base/errors.ts";
import { PageAccess } from "../page/access.ts";
import type {
  ActionResult,
  AppWindow,
  Observation,
  ObserveOptions,
  PerformOptions,
  SecretSource,
  StepWindow,
  StylesOptions,
  WindowQueries,
  WindowStart,
} from "../page/app-window.ts";
import { CdpWindow } from "../page/cdp-window.ts";
import { ActionError } from "../page/errors.ts";
import { newMoment, type Page, type PinnedStart } from "../page/page.ts";
import type { View } from "../page/view/format-view.ts";
import type { ViewOptions } from "../page/view/take-view.ts";
import type { Connection } from "../protocol/index.ts";
import type { Action } from "../schema/action.ts";
import { addressOf, BROWSER, isBrowser, isSameName, type NativeProgram, unknownProgram } from "../schema/programs.ts";
import { mergeSettings } from "../schema/settings.ts";
import type { Variables } from "../schema/variables.ts";
import { requireAccessibilityPackage } from "./launch/host-process.ts";
import { TOO_LONG } from "./host/api.ts";
import { Refs } from "./locate.ts";
import { NativeWindow, type Shared } from "./native-window.ts";
import { Program, type ProgramOptions } from "./launch/program.ts";
import { SavedFiles } from "./saved-files.ts";
import { openDisplay, type Service } from "./launch/services.ts";

/** A ref of the page must not name an element of a program. */
const FIRST_REF_BESIDE_A_PAGE = 5001;

export interface ApplicationsOptions extends ProgramOptions {
  programs: NativeProgram[];
  /** The project's. */
  folder: string;
  /** Where the page begins, if there is to be one. */
  url: string | undefined;
  variables: Variables | undefined;
  /** The pins of the take that is being replayed. */
  recorded: PinnedStart | undefined;
  openPage(moment: PinnedStart): Promise<Page>;
}

export class Applications implements AppWindow {
  readonly programs: string[];
  readonly queries: WindowQueries;
  readonly #options: ApplicationsOptions;
  readonly #shared: Shared;
  readonly #moment: PinnedStart;
  readonly #windows = new Map<NativeProgram, NativeWindow>();
  /** What waits for the page to be opened. */
  readonly #forPage: ((page: CdpWindow) => unknown)[] = [];
  #start: WindowStart | undefined;
  #current: StepWindow | undefined;
  #page: CdpWindow | undefined;
  #display: Service | undefined;
  /** What the current application had on its clipboard when it was turned to. The user's own text is never passed on. */
  #clipboard: string | undefined;
  #copied: string | undefined;

  /** It begins in a page that is open, or in the program of that name. */
  static async open(first: Page | string, options: ApplicationsOptions): Promise<Applications> {
    const applications = new Applications(options);
    try {
      await applications.#begin(first);
      return applications;
    } catch (error) {
      await applications.close();
      throw error;
    }
  }

  private constructor(options: ApplicationsOptions) {
    const { programs, settings, folder, url } = options;
    this.programs = programs.map(({ name }) => name);
    this.#options = options;
    this.#moment = options.recorded ?? newMoment(Date.now());
    this.#shared = {
      settings,
      folder,
      refs: new Refs(url === undefined ? 1 : FIRST_REF_BESIDE_A_PAGE),
      saved: new SavedFiles(),
    };
    this.queries = new Proxy({} as WindowQueries, {
      get:
        (_, name: keyof WindowQueries) =>
        (...args: unknown[]): unknown =>
          Reflect.apply(this.#window.queries[name], undefined, args),
    });
  }

  get start(): WindowStart {
    return this.#start as WindowStart;
  }

  get #window(): StepWindow {
    return this.#current as StepWindow;
  }

  get page(): Page | undefined {
    return this.#page?.page;
  }

  get url(): string {
    return this.#page?.url ?? this.start.url;
  }

  get showsDialog(): boolean {
    return this.#current === this.#page && this.#page?.showsDialog === true;
  }

  get reachesMain(): boolean {
    return this.#page?.reachesMain === true;
  }

  get isLost(): boolean {
    return this.#page?.isLost === true;
  }

  /** The take keeps those of the page that it begins in. */
  get files(): AppWindow["files"] {
    return this.#page?.files;
  }

  get notices(): string[] {
    return this.#page?.notices ?? [];
  }

  async settled(): Promise<void> {
    if (this.#current === this.#page) await this.#page?.settled();
  }

  async confine(origins: string[], staysSignedIn: boolean | undefined): Promise<void> {
    await this.#withPage((page) => page.confine(origins, staysSignedIn));
  }

  onConnection(use: (connection: Connection) => void): void {
    void this.#withPage((page) => page.onConnection(use));
  }

  async perform<Repair extends { action: Action }>(
    action: Action,
    options: PerformOptions<Repair>,
    signal: AbortSignal,
  ): Promise<ActionResult & { repair?: Repair }> {
    const began = performance.now();
    if (!("app" in action) || options.skip) return this.#window.perform(action, options, signal);
    const known = isBrowser(action.app) || this.#named(action.app);
    if (known) await this.#turnTo(action.app, signal);
    const act = performance.now() - began;
    const result = await this.#window.perform(action, { ...options, skip: !known }, signal);
    const failure = known
      ? result.failure
      : new ActionError("target", unknownProgram(action.app, [...this.programs, BROWSER]));
    return { ...result, failure, ms: { ...result.ms, act: result.ms.act + act } };
  }

  observe(result: ActionResult, options: ObserveOptions, signal: AbortSignal): Promise<Observation> {
    return this.#window.observe(result, options, signal);
  }

  async styles(options: StylesOptions, signal: AbortSignal): ReturnType<AppWindow["styles"]> {
    return this.#current === this.#page ? this.#page?.styles(options, signal) : undefined;
  }

  async view(options: ViewOptions, secrets: SecretSource): Promise<View> {
    const view = await this.#window.view(options, secrets);
    const hasPage = this.#page ?? this.#options.url;
    const others = [
      ...this.#options.programs.filter((one) => this.#windows.get(one) !== this.#current).map(({ name }) => name),
      ...(hasPage && this.#current !== this.#page ? [BROWSER] : []),
    ];
    const note = `(Other applications: ${others.map((name) => `"${name}"`).join(", ")}. An "app" action goes on in one.)`;
    return others.length > 0 ? { ...view, text: `${view.text}\n${note}` } : view;
  }

  async stacks(resolve: boolean): ReturnType<AppWindow["stacks"]> {
    return this.#page?.stacks(resolve) ?? [];
  }

  async saveState(): Promise<string | undefined> {
    return this.#page?.saveState();
  }

  /** Ends the programs that it has started. The page is its opener's to close. */
  async close(): Promise<void> {
    await Promise.allSettled(Array.from(this.#windows.values(), ({ program }) => program.close()));
    this.#windows.clear();
    await this.#display?.close();
  }

  async #begin(first: Page | string): Promise<void> {
    const { url, settings, signal } = this.#options;
    if (typeof first !== "string") {
      this.#current = this.#page = new CdpWindow(first);
      this.#start = this.#page.start;
      return;
    }
    const browser = { flavour: "native" as const, version: "", platform: process.platform };
    const shown = { url: url ?? addressOf(first), program: first, browser, settings: mergeSettings(settings) };
    const [{ seed, seedRules, roleRules, pointerAway, clientHints, inputRules }, time] = [this.#moment, Date.now()];
    const pins = { seed, seedRules, roleRules, pointerAway, clientHints, inputRules };
    const { secrets } = new PageAccess(settings, this.#options.variables);
    this.#start = { ...shown, ...pins, clock: time, time, credentials: secrets };
    await this.#turnTo(first, signal, this.#options.window);
  }

  #named(name: string): NativeProgram | undefined {
    return this.#options.programs.find((one) => isSameName(one.name, name));
  }

  #withPage(use: (page: CdpWindow) => unknown): unknown {
    return this.#page ? use(this.#page) : this.#forPage.push(use);
  }

  async #turnTo(name: string, signal: AbortSignal, window?: string): Promise<void> {
    const [from, wanted] = [this.#current, this.#named(name)];
    const isStaying = from !== undefined && from === (wanted ? this.#windows.get(wanted) : this.#page);
    const left = isStaying ? undefined : await from?.readClipboard();
    if (left && left !== this.#clipboard) this.#copied = left;
    const to = (this.#current = wanted ? await this.#windowOf(wanted, signal, window) : await this.#webPage());
    if (to === from) return;
    // Programs on one display share their clipboard already, with more than its text.
    this.#clipboard = await to.readClipboard();
    if (this.#copied === undefined || this.#copied === this.#clipboard) return;
    if (this.#copied === TOO_LONG)
      throw new EnvironmentError(
        "clipboard",
        "What a step has copied is too long to pass to the browser. Pass it in a file.",
      );
    await to.writeClipboard((this.#clipboard = this.#copied));
  }

  /** A program that has ended is started again. */
  async #windowOf(wanted: NativeProgram, signal: AbortSignal, window: string | undefined): Promise<NativeWindow> {
    const known = this.#windows.get(wanted);
    if (known && !(await known.program.exit())) return known;
    await known?.program.close();
    requireAccessibilityPackage();
    this.#display ??= await openDisplay(signal);
    const program = await Program.open(wanted, this.#display, { ...this.#options, window, signal });
    const opened = new NativeWindow(program, this.#shared);
    this.#windows.set(wanted, opened);
    await opened.settled(signal);
    return opened;
  }

  async #webPage(): Promise<CdpWindow> {
    if (this.#page) return this.#page;
    const page = (this.#page = new CdpWindow(await this.#options.openPage(this.#moment)));
    for (const use of this.#forPage.splice(0)) await use(page);
    return page;
  }
}
