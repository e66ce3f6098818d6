// Starts the app, runs `before`, gets a browser, logs the wire, opens the page, and closes it all.
import { InputError } from "../base/errors.ts";
import type { Project } from "../config/project.ts";
import type { TakeResult } from "../diff/result.ts";
import type { AppWindow } from "../page/app-window.ts";
import type { Browser } from "../page/browser.ts";
import { CdpWindow } from "../page/cdp-window.ts";
import type { Page, PinnedStart } from "../page/page.ts";
import type { RecordingSetup } from "../recorder/recording.ts";
import { isAmong } from "../rules/writes.ts";
import { mergeAccess } from "../schema/access.ts";
import { type CheckedSettings, mergeSettings } from "../schema/settings.ts";
import { literal, type Variables } from "../schema/variables.ts";
import type { BrowserInfo } from "../session/browser-session.ts";
import { WireListener } from "../wire/listener.ts";
import { AppServer } from "./app-server.ts";
import { attachTo, Browsers } from "./browsers.ts";
import { resetIn } from "./control-policy.ts";
import { discardEarlyBrowser } from "./early-browser.ts";
import { GridWorker, type TakePlan } from "./grid-worker.ts";
import { appLaunch, isolates, projectUrlOf, type RunOptions, startUrlOf } from "./options.ts";
import { firstProgram, programsOf, refuseUnknownPrograms } from "./programs.ts";
import { signInsOf } from "./selection.ts";
import { renewalGuard } from "./sign-ins/guard.ts";
import { renewsSignIns, SignInRenewal } from "./sign-ins/renewal.ts";

export type StartOptions = NonNullable<Parameters<Browser["start"]>[2]>;

/** Describes one page of a run. */
export interface PageSpec {
  project: Project;
  /** Without one, it is the window that is open in the attached browser, or in the app. */
  url: string | undefined;
  settings: CheckedSettings;
  /** For `${name}` in the settings. */
  variables?: Variables;
  /** The kind of browser that is wanted. Unless set: the best one for a URL, and else the project's app. */
  flavour?: string;
  /** The desktop program that it begins in. The page is then opened only by a step that goes to it. */
  program?: string | undefined;
  /** In a replay: the recorded pins, for such a page. */
  moment?: PinnedStart | undefined;
  /** Whether `serve` and `before` come first. Unless set, they do for all but a window that is open already. */
  prepare?: boolean;
  /** In place of `browser.start(url, settings, options)`. */
  start?(browser: Browser, options: StartOptions): Promise<Page>;
}

export interface OpenPage extends AsyncDisposable {
  page: Page;
  /** What a recording of the page takes over from the run. */
  setup: Pick<RecordingSetup, "wire" | "onStep" | "beforeStep" | "signal" | "keepsSources">;
  /** Closes the page, and an app that was launched for it. The server and a browser stay for the next page. */
  close(): Promise<void>;
}

/** A page with the desktop programs of the run, or those alone. */
export interface OpenWindow extends Omit<OpenPage, "page"> {
  window: AppWindow;
}

/** The servers and browsers of a run, each started when it is first needed. It opens one page at a time. */
export class Runner implements AsyncDisposable {
  readonly options: RunOptions;
  readonly signIns: SignInRenewal;
  /** Whether another page is going to follow the one that is open. */
  expectsPage = false;
  /** The servers go by the folders and ports of their projects. */
  readonly #shared: { servers: Map<string, AppServer>; attached?: Promise<Browser> };
  readonly #isWorker: boolean;
  readonly #browsers: Browsers;
  readonly #grid: GridWorker | undefined;
  readonly #dismissed = new Map<Runner, Promise<void>>();
  /** The sign-ins that it is making again. Their pages follow a reset that is not theirs, and nobody is told of their steps. */
  readonly #signingIn = new Set<string>();
  #stopping: Promise<unknown> | undefined;

  /** With a `parent` it is a worker, which launches its own browsers and shares the rest. Its signal closes them. */
  constructor(options: RunOptions, parent?: Runner) {
    this.options = options;
    this.#shared = parent ? parent.#shared : { servers: new Map() };
    this.signIns = parent?.signIns ?? new SignInRenewal(options.findSaver);
    this.#isWorker = parent !== undefined;
    this.#browsers = new Browsers(options);
    if (options.grid !== undefined) this.#grid = new GridWorker(options.grid, options, parent && parent.#grid);
    if (parent) options.signal?.addEventListener("abort", this.#stop);
  }

  /** A page that is being opened heeds no signal, and would be waited for until its timeout. */
  readonly #stop = (): void => void (this.#stopping = Promise.allSettled([this.closeBrowsers()]));

  /** The browser that the user gave or has us attach to, if there is one. */
  async givenBrowser(): Promise<Browser | undefined> {
    const { browser, attach } = this.options;
    if (attach) return (this.#shared.attached ??= attachTo(attach));
    return typeof browser === "object" ? browser : undefined;
  }

  /**
   * Begins to launch the browser for such a page, and to open a blank tab in a new context. It is for when no page is
   * being recorded, which might notice another window. What goes wrong is told when the page is opened.
   */
  warm({ project, url, flavour, program }: Pick<PageSpec, "project" | "url" | "flavour" | "program">): void {
    const { attach, grid, profile, app, headed, browser, wire, signal } = this.options;
    const kind = flavour ?? (url === undefined ? "electron" : "headless-shell");
    // A `before` may reset a profile or an app's data, and a window would be in the user's way.
    const isOwn = (attach ?? grid ?? profile ?? app) === undefined && typeof browser !== "object";
    if (!isOwn || headed || kind === "electron" || program !== undefined || signal?.aborted) return;
    this.#browsers.like(kind, project.browserArgs).then(
      // A wire log has to begin with the opening of its tab.
      (launched) => wire || launched.keepTabReady(),
      () => {},
    );
  }

  /** Starts the project's server unless that is up, runs its `before`, and signs in again. The browser starts meanwhile. */
  async prepare(spec: PageSpec): Promise<void> {
    this.warm(spec);
    await (this.#signingIn.size > 0 ? this.serve(spec) : this.#serverOf(spec).prepare(spec.url, this.options.signal));
    await this.renewSignIn(spec);
  }

  /** Makes the sign-in that such a page uses again, where a `before` may have ended it. */
  async renewSignIn(spec: PageSpec): Promise<void> {
    const [name, { keepData, signal }] = [signInUsedBy(spec), this.options];
    if (name === undefined || this.#signingIn.has(name) || !renewsSignIns(spec.project)) return;
    if (!isolates(this.options) || !isOnResetApp(spec)) return;
    const saver = await this.signIns.saverOf(name, spec.project);
    if (!saver) return;
    const { expectsPage } = this;
    this.#signingIn.add(name);
    this.expectsPage = true;
    await this.signIns.renew(name, spec.project, !keepData, (path) => saver(this, spec.project, path));
    this.expectsPage = expectsPage;
    this.#signingIn.delete(name);
    signal?.throwIfAborted();
  }

  /** Only starts the server. */
  serve(spec: Pick<PageSpec, "project" | "url" | "variables">): Promise<void> {
    return this.#serverOf(spec).serve(spec.url, this.options.signal);
  }

  async open(spec: PageSpec): Promise<OpenPage> {
    if (spec.program !== undefined) throw notOfPrograms();
    const { url, settings, variables } = spec;
    const { attach, window: part, signal, keepsSources } = this.options;
    const window = (attach ?? this.options.app) === undefined ? undefined : part;
    const isAside = this.#signingIn.size > 0;
    const { setup, onStep } = isAside
      ? { setup: this.options.setup, onStep: undefined }
      : (this.#grid?.hooks() ?? this.options);
    if (spec.prepare ?? (url !== undefined || !attach)) await this.prepare(spec);
    const signIn = signInUsedBy(spec);
    const notice = signIn && this.signIns.noticeOn(signIn, spec.project);
    const browser = await this.#browserFor(spec);
    const wire = this.options.wire && !isAside ? new WireListener(browser.cdp) : undefined;
    const release = (): Promise<void> => {
      wire?.stop();
      return this.#browsers.closeApp();
    };
    try {
      const { backend, beforeStep: guarded } = this.options.guard?.(spec) ?? {};
      const beforeStep = isAside ? renewalGuard(!this.options.keepData && isOnResetApp(spec), guarded) : guarded;
      const options = {
        isolated: isolates(this.options),
        variables,
        window,
        backend,
        signal,
        setup,
      };
      const page = await (spec.start?.(browser, options) ?? browser.start(url, settings, options));
      if (notice) page.context.stepLog.note("remark", notice);
      const close = (): Promise<void> => {
        // It is awaited all the same, since a page that is still there could write after the next `before`.
        const closing = page.close().finally(release);
        if (this.expectsPage) this.warm(spec);
        return closing;
      };
      return { page, setup: { wire, onStep, beforeStep, signal, keepsSources }, close, [Symbol.asyncDispose]: close };
    } catch (error) {
      await release();
      if (notice && error instanceof InputError) error.message += `\n${notice}`;
      throw error;
    }
  }

  /** If closing fails too, that error is the one to tell: it says why an app was stopped. `await using` would wrap it. */
  async withPage<T>(spec: PageSpec, use: (page: Page, setup: OpenPage["setup"]) => Promise<T>): Promise<T> {
    const opened = await this.open(spec);
    return use(opened.page, opened.setup).finally(() => opened.close());
  }

  async openWindow(spec: PageSpec): Promise<OpenWindow> {
    const { project, program, url, settings, variables, moment: recorded } = spec;
    const programs = programsOf(this.options, project, program);
    if (programs.length === 0 && program === undefined) {
      const opened = await this.open(spec);
      return { ...opened, window: new CdpWindow(opened.page) };
    }
    const { signal = new AbortController().signal, onStep, profile, withheld, window: part, wire } = this.options;
    if (program !== undefined) {
      if (wire)
        throw new InputError("usage", "--wire logs the messages of a page, and this begins in a desktop program.");
      if (url === undefined) discardEarlyBrowser();
      refuseUnknownPrograms([{ app: literal(program) }], programs);
      if (spec.prepare ?? true) await this.prepare(spec);
    }
    const { Applications } = await import("../native/applications.ts");
    let opened = program === undefined ? await this.open(spec) : undefined;
    const { page, setup = { signal, onStep: this.#signingIn.size > 0 ? undefined : onStep } } = opened ?? {};
    const openPage = async (moment: PinnedStart): Promise<Page> => {
      const address = url ?? "about:blank";
      const start: PageSpec["start"] = (browser, how) =>
        spec.start?.(browser, { ...how, moment }) ?? browser.start(address, settings, { ...how, moment });
      opened = await this.open({
        ...spec,
        url: address,
        program: undefined,
        flavour: undefined,
        prepare: false,
        start,
      });
      return opened.page;
    };
    const options = {
      programs,
      folder: project.folder,
      url,
      settings,
      variables,
      profile,
      withheld,
      window: part,
      signal,
      recorded,
      openPage,
    };
    const window = await Applications.open(page ?? program ?? "", options).catch(async (error: unknown) => {
      await opened?.close();
      throw error;
    });
    const close = (): Promise<void> => window.close().finally(() => opened?.close());
    return { window, setup, close, [Symbol.asyncDispose]: close };
  }

  async withWindow<T>(spec: PageSpec, use: (opened: OpenWindow) => Promise<T>): Promise<T> {
    const opened = await this.openWindow(spec);
    return use(opened).finally(() => opened.close());
  }

  /** Runs a take. On a Grid it is run again if its node dies, where that does no harm. */
  surviving(plan: TakePlan, run: () => Promise<TakeResult>): Promise<TakeResult> {
    return this.#grid && this.#signingIn.size === 0 ? this.#grid.survive(plan, run) : run();
  }

  /** What kind of browser such a page would open in. */
  async browserInfo(spec: PageSpec): Promise<BrowserInfo> {
    const { session } = await this.#browserFor(spec);
    await this.#browsers.closeApp();
    return session.info;
  }

  /** Ends the browsers that it launched. The next page launches anew. */
  async closeBrowsers(): Promise<void> {
    await Promise.all([this.#browsers.close(), this.#grid?.close()]);
  }

  /** Begins to close one of its workers. Its own `close` waits for that. */
  dismiss(worker: Runner): void {
    if (this.#dismissed.has(worker)) return;
    const closing = worker.close();
    closing.catch(() => {});
    this.#dismissed.set(worker, closing);
  }

  async close(): Promise<void> {
    this.options.signal?.removeEventListener("abort", this.#stop);
    const own = [this.#stopping, this.closeBrowsers(), ...this.#dismissed.values()];
    const ends = await Promise.allSettled([...own, this.#isWorker ? undefined : this.#closeShared()]);
    for (const end of ends) if (end.status === "rejected") throw end.reason;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #serverOf({ project, variables = new Map() }: Pick<PageSpec, "project" | "variables">): AppServer {
    const { vars = {}, keepData } = this.options;
    const { servers } = this.#shared;
    const key = `${project.folder} ${project.port}`;
    const server = servers.get(key) ?? new AppServer(keepData ? { ...project, before: undefined } : project);
    servers.set(key, server);
    server.hide([...Object.entries(vars), ...variables]);
    return server;
  }

  async #browserFor({ project, url, settings, flavour }: PageSpec): Promise<Browser> {
    const attached = this.options.attach && (await this.givenBrowser());
    if (attached) return attached;
    const kind = flavour ?? (url === undefined ? "electron" : "headless-shell");
    const wantsApp = kind === "electron" || this.options.app !== undefined;
    const app = wantsApp ? appLaunch(this.options, project, settings) : undefined;
    if (app) return this.#browsers.launchApp(app);
    return this.#grid?.browser(project.browserArgs) ?? this.#browsers.like(kind, project.browserArgs);
  }

  async #closeShared(): Promise<void> {
    const { servers, attached } = this.#shared;
    // Whoever asked for the browser has been told that it cannot be reached.
    const browser = await attached?.catch(() => undefined);
    await Promise.all([browser?.close(), ...Array.from(servers.values(), (server) => server.close())]);
  }
}

function notOfPrograms(): InputError {
  return new InputError(
    "usage",
    "This works only in a web page. A desktop program takes flows, skills, goals, replays and an outside agent.",
  );
}

/** On any other server, `before` has ended no session and undoes no write. */
const isOnResetApp = ({ url, project }: PageSpec): boolean => url === undefined || isAmong(url, resetIn(project));

const signInUsedBy = ({ settings }: PageSpec): string | undefined =>
  signInsOf(mergeAccess(settings.project, settings)).used[0];

export async function withRunner<T>(options: RunOptions, use: (runner: Runner) => Promise<T>): Promise<T> {
  const runner = new Runner(options);
  return use(runner).finally(() => runner.close());
}

/** For a run of one page. */
export function withPage<T>(
  options: RunOptions,
  spec: PageSpec,
  use: (page: Page, setup: OpenPage["setup"]) => Promise<T>,
): Promise<T> {
  return withRunner(options, (runner) => runner.withPage(spec, use));
}

/** The same for a run that may have desktop programs. */
export function withWindow<T>(
  options: RunOptions,
  spec: PageSpec,
  use: (opened: OpenWindow) => Promise<T>,
): Promise<T> {
  return withRunner(options, (runner) => runner.withWindow(spec, use));
}

/** What the options and the project name, where that may be a desktop program. */
export function startWindowOf(options: RunOptions, project: Project, variables?: Variables): PageSpec {
  const program = firstProgram(options, project);
  if (program === undefined) return startPageOf(options, project, variables);
  return { project, program, url: projectUrlOf(project), settings: mergeSettings(project.settings), variables };
}

/** The page that the options and the project name, where no flow or take does. */
export function startPageOf(options: RunOptions, project: Project, variables?: Variables): PageSpec {
  if ((options.native ?? options.join) !== undefined && firstProgram(options, project) !== undefined)
    throw notOfPrograms();
  const settings = mergeSettings(project.settings, { device: options.device });
  return { project, url: startUrlOf(options, project), settings, variables };
}
