// Checks that this machine and project can record and replay.
import { once } from "node:events";
import { accessSync, constants } from "node:fs";
import { connect } from "node:net";
import { formatDuration } from "../base/duration.ts";
import { EnvironmentError } from "../base/errors.ts";
import { loadProject, type Project } from "../config/project.ts";
import type { Browser } from "../page/browser.ts";
import { parseAddress, socketOptions } from "../protocol/transport/address.ts";
import { headlineOf } from "../session/launch/launch-failure.ts";
import { endpointOf } from "../session/launch/port-file.ts";
import { exposedAt, isThisMachine } from "../session/open-port.ts";
import { withBrowser } from "./browsers.ts";
import type { RunOptions } from "./options.ts";
import { programsOf } from "./programs.ts";

const DIAL_PATIENCE_MS = 2000;
/** A check whose prerequisite failed would repeat that fault, or pass and mean nothing. */
export const PREREQUISITES: Record<string, string> = { browser: "display", port: "browser" };

function checkDisplay({ headed }: RunOptions, isApp: boolean): string {
  const display = process.env.DISPLAY || process.env.WAYLAND_DISPLAY;
  if (display) return `${display} is set`;
  if (!headed && !isApp) return "none is set; only --headed and Electron apps need one";
  throw new EnvironmentError(
    "no-display",
    "There is no display to show a window on: neither DISPLAY nor WAYLAND_DISPLAY is set.\n" +
      `${isApp ? "Put" : "Do without --headed, or put"} \`xvfb-run -a\` before the command (on Debian: sudo apt install xvfb).`,
  );
}

const portOf = ({ port, protocol }: URL): string => port || (/^(https|wss):/.test(protocol) ? "443" : "80");

/** Adds the cure where a local port takes the connection, and then does not speak as a browser. */
async function explainAttach(error: unknown, endpoint: string): Promise<unknown> {
  if (!(error instanceof EnvironmentError) || !["not-devtools", "unreachable"].includes(error.code)) return error;
  const url = parseAddress(endpointOf(endpoint));
  // A browser too refuses a ws:// URL that has gone stale, and its error says so.
  if (url.protocol !== "http:" || !isThisMachine(url) || !(await isListening(url))) return error;
  return new EnvironmentError(
    "not-devtools",
    `Something is listening on port ${portOf(url)}, but it does not answer as a browser.\n${error.message}\n` +
      "If that is another program, end it or give the browser another --remote-debugging-port. `sametake launch` picks a free one.",
    { cause: error },
  );
}

async function isListening(url: URL): Promise<boolean> {
  const socket = connect({
    host: url.hostname.replace(/[[\]]/g, ""),
    port: Number(portOf(url)),
    ...socketOptions(url),
  });
  const connected = once(socket, "connect", { signal: AbortSignal.timeout(DIAL_PATIENCE_MS) });
  return connected.then(Boolean, () => false).finally(() => socket.destroy());
}

async function checkPort(endpoint: string): Promise<string> {
  const url = parseAddress(endpointOf(endpoint));
  if (!isThisMachine(url))
    return `${url.hostname} is not one of this machine's addresses, so its port was not examined`;
  const port = portOf(url);
  const open = await exposedAt(port);
  if (open.length === 0) return `no browser answers on port ${port} beyond loopback`;
  throw new EnvironmentError(
    "port-exposed",
    `The debugging port also answers at ${open.join(", ")}, so whoever reaches that can read the browser's cookies and files.\n` +
      `Start the browser without --remote-debugging-address, and publish or forward the port as 127.0.0.1:${port} only.`,
  );
}

/** An app's window is somebody's work, and so is only looked at. */
async function checkApp(app: Browser, where: string): Promise<string> {
  const { info, main } = app.session;
  await using page = await app.window();
  const { title, elements } = await page.view();
  if (typeof main === "string")
    throw new EnvironmentError("no-main-process", `Its main process is out of reach. ${main}`);
  const reached = main ? ", and its main process answers" : "";
  return `Electron with Chromium ${info.version} at ${where} shows "${title}" with ${elements.length} controls${reached}`;
}

/** Each check says what it found, or throws what is wrong. */
export function checksFor(options: RunOptions & { browser?: string }): Record<string, () => string | Promise<string>> {
  const endpoint = options.attach?.endpoint;
  // A project that cannot be read fails its own check, and not the browser's too.
  let project: Project = { folder: process.cwd(), settings: {} };
  return {
    node(): string {
      const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
      if (major > 20 || (major === 20 && minor >= 19)) return process.version;
      throw new EnvironmentError("old-node", `${process.version} is too old. Install Node 20.19 or later.`);
    },
    project(): string {
      const { folder, serve, before, settings, browserArgs, native } = (project = loadProject());
      accessSync(folder, constants.W_OK);
      const said = [
        serve && "serve",
        before && "before",
        native && "native",
        browserArgs && "browserArgs",
        ...Object.keys(settings),
      ].filter(Boolean);
      return said.length > 0
        ? `sametake.yaml in ${folder} sets ${said.join(", ")}`
        : "nothing is set in a sametake.yaml, which is optional";
    },
    ...(process.platform === "linux" &&
      endpoint === undefined && { display: () => checkDisplay(options, options.app !== undefined) }),
    async browser(): Promise<string> {
      const start = performance.now();
      const named = endpoint?.replace(/\/\/[^/]*@|\?.*/g, (part) => (part.startsWith("/") ? "//" : "")) ?? options.app;
      return withBrowser(
        options,
        async (browser) => {
          const { path = "", passedOver = [] } = browser.session.process ?? {};
          const where = named ?? path;
          if (browser.session.isApp) return checkApp(browser, where);
          const page = await browser.open("data:text/html,<button>Ready</button>");
          const [{ elements }] = await Promise.all([page.view(), page.cdp.send("Page.captureScreenshot")]);
          if (elements[0]?.name !== "Ready")
            throw new EnvironmentError("blind", `${where} starts, but our script does not see its page.`);
          const { flavour, version } = browser.session.info;
          const shown = `${flavour} ${version} at ${where} showed a page in ${formatDuration(performance.now() - start)}`;
          return [shown, ...passedOver.map((failure) => `Passed over: ${headlineOf(failure)}`)].join("\n");
        },
        project,
      ).catch(async (error: unknown) => {
        throw endpoint === undefined ? error : await explainAttach(error, endpoint);
      });
    },
    ...(endpoint !== undefined && { port: () => checkPort(endpoint) }),
    native: async () => (await import("../native/doctor.ts")).checkPrograms(programsOf(options, project)),
  };
}
