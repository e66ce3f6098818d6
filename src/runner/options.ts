import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { InputError } from "../base/errors.ts";
import { parseStartUrl } from "../base/url.ts";
import { ANY_PORT, atOwnPort, type Project } from "../config/project.ts";
import type { Browser, PageSetup } from "../page/browser.ts";
import type { Backend } from "../page/network/backend.ts";
import type { RecordingSetup } from "../recorder/recording.ts";
import type { CheckedSettings } from "../schema/settings.ts";
import type { AttachOptions } from "../session/attach.ts";
import type { GridOptions } from "../session/grid/launch.ts";
import type { LaunchOptions } from "../session/launch/launch.ts";
import type { Step } from "../take/records.ts";
import type { FindSaver } from "./sign-ins/renewal.ts";

/** @internal */
export interface PageGuard {
  backend: Backend;
  beforeStep: NonNullable<RecordingSetup["beforeStep"]>;
}

/** Describes a run: which browser or app it uses, and what all of its pages have in common. */
export interface RunOptions {
  /** The start URL, in place of a flow's, a take's or the project's. */
  url?: string;
  /** Values for inputs. They go before `SAMETAKE_VAR_<NAME>`. */
  vars?: Record<string, string>;
  /** A browser to use and leave open, or the path of one to launch. Unless set: the best installed one of the recorded kind. */
  browser?: Browser | string;
  headed?: boolean;
  /** Chromium flags for what is launched, such as `--no-sandbox`. They follow those of sametake.yaml and `SAMETAKE_BROWSER_ARGS`. */
  browserArgs?: string[];
  /** A Selenium Grid, on which each worker gets a browser. */
  grid?: string | GridOptions;
  /** An Electron app to launch for each take. Unless set: the one in sametake.yaml. */
  app?: string;
  /** Its arguments, or those of the first `native`. */
  args?: string[];
  /** Desktop programs to start for each take, each as `COMMAND` or `NAME=COMMAND`. They add to those of sametake.yaml. */
  native?: string | string[];
  /** Running desktop programs to go on in, by their names. */
  join?: string | string[];
  /** Lets the takes reach that app's main process. */
  allowMain?: boolean;
  /** Goes on in the open window that has this in its title or URL. */
  window?: string;
  /** Logs every CDP message into the takes that this run leaves. */
  wire?: boolean;
  /** Runs in each new page before it opens its URL, for what settings do not cover. */
  setup?: PageSetup;
  signal?: AbortSignal;
  /** @internal In place of a flow's or the project's. A take keeps the one that it was recorded on. */
  device?: string;
  /** @internal A running browser or app to join. */
  attach?: AttachOptions & { endpoint: string };
  /** @internal Each take gets a context of its own in that browser. */
  ownContexts?: boolean;
  /** @internal Of a launched browser. */
  heartbeat?: number;
  /** @internal */
  profile?: string;
  /** @internal Variables of the environment that a launched app does not get. */
  withheld?: readonly string[];
  /** @internal The app's data is used as it is: the project's `before` is not run. */
  keepData?: boolean;
  /** @internal Recordings resolve their stacks, so that a request that is gone later has its line in the source. */
  keepsSources?: boolean;
  /** @internal Makes what keeps each page from changing the app's data. */
  guard?: (spec: { url: string | undefined; settings: CheckedSettings }) => PageGuard;
  /** @internal Looks for what saves a sign-in, where no job of the run does. */
  findSaver?: FindSaver | undefined;
  /** @internal */
  onStep?: (step: Step) => void;
}

/** @internal How to launch the app that the user or else the project names, if one of them does. */
export function appLaunch(
  options: RunOptions,
  project: Project,
  { locale, timezone }: CheckedSettings = {},
): LaunchOptions | undefined {
  const { app, args, allowMain, profile, browser, attach, withheld, browserArgs } = options;
  const shared = { allowMain, profile, withheld, browserArgs, projectArgs: project.browserArgs };
  if (app !== undefined) return { app, args, ...shared, place: { locale, timezone } };
  if (!project.app || (browser ?? attach) !== undefined) return undefined;
  const { folder } = project;
  // What is not in the project's folder is a command on PATH.
  const path = resolve(folder, project.app.path);
  return {
    app: existsSync(path) ? path : project.app.path,
    args: [...(project.app.args ?? []), ...(args ?? [])],
    ...shared,
    place: { folder, locale, timezone },
  };
}

/** @internal Whether each take gets cookies and storage of its own. A profile and an attached browser are used for theirs. */
export function isolates({ browser, attach, profile, ownContexts }: RunOptions): boolean {
  if (ownContexts) return true;
  if (typeof browser === "object") return browser.session.launched && !browser.session.isApp;
  return (attach ?? profile) === undefined;
}

/** @internal */
export function refuseWindow({ window, attach, app, native, join }: RunOptions): void {
  if (window !== undefined && (attach ?? app ?? native ?? join) === undefined)
    throw new InputError("usage", "--window chooses among the windows of --attach, --app, --native or --join.");
}

/** @internal The start URL: the first that is given. A window that is open, or that an app opens, goes before the project's. */
export function startUrlOf(options: RunOptions, project: Project, own?: string): string | undefined {
  const given = options.url ?? own;
  if (given === undefined && (options.attach || appLaunch(options, project))) return undefined;
  refuseWindow(options);
  const url = given ?? project.url ?? project.serve?.url;
  if (url === undefined) {
    throw new InputError(
      "no-url",
      'There is no page to open. Pass --url, or set "url" in the flow or in sametake.yaml.',
    );
  }
  const start = options.url === undefined ? atOwnPort(project, parseStartUrl(url)) : parseStartUrl(url);
  if (new URL(start).port === String(ANY_PORT))
    throw new InputError("no-url", 'A flow can have ${port} only if the "url" of sametake.yaml has it too.');
  return start;
}

/** @internal Where the page of a take that begins in a desktop program opens. */
export function projectUrlOf(project: Project): string | undefined {
  const url = project.url ?? project.serve?.url;
  return url && atOwnPort(project, parseStartUrl(url));
}
