import { relative, resolve } from "node:path";
import { formatDuration } from "../base/duration.ts";
import { InputError } from "../base/errors.ts";
import { ownCommand } from "../base/package.ts";
import { shorten } from "../base/text.ts";
import { originOf, parseStartUrl } from "../base/url.ts";
import { atOwnPort, type Project } from "../config/project.ts";
import type { Driver, LookOptions } from "../driver/driver.ts";
import { type DriverOptions, givenInputs, openDriver } from "../driver/open-driver.ts";
import { readActions } from "../driver/parse-actions.ts";
import { inputsText, plainText, replyText, viewText } from "../driver/reply.ts";
import { checkDestination, draftPath, savedLines, saveFinished } from "../driver/save-take.ts";
import { type Binding, refuseUnbound } from "../driver/secret-origins.ts";
import { replaySuite } from "../replay/replay.ts";
import { withAcceptCommand } from "../report/accept-command.ts";
import { REPLAYED, saveReport } from "../report/save.ts";
import { rememberReplay } from "../runner/run-list.ts";
import type { SuiteTake } from "../runner/suite-result.ts";
import { isProgramAddress } from "../schema/programs.ts";
import { headerAt } from "../take/reader.ts";
import type { Header, Step } from "../take/records.ts";
import { namedOrigins, startUrl, takePath } from "./allowed-paths.ts";

export type Vars = Record<string, string>;

export interface ToolResult {
  text: string;
  failed?: boolean;
  /** A JPEG. */
  picture?: Uint8Array | undefined;
}

/** The work behind the tools: one page at a time. Calls must come one at a time too. */
export class McpSession {
  /** Hears of the steps of the call that is under way. */
  onStep: ((step: Step) => void) | undefined;
  readonly #options: DriverOptions;
  readonly #project: Project;
  /** Where `open` may begin, if the user has named an app. */
  readonly #origins: string[] | undefined;
  readonly #signal: AbortSignal;
  #driver: Driver | undefined;
  /** The start URL, if the client chose it. */
  #start: string | undefined;

  constructor(options: DriverOptions, project: Project, signal: AbortSignal) {
    this.#options = { ...options, onStep: (step) => this.onStep?.(step) };
    this.#project = project;
    this.#origins = namedOrigins(options, project);
    this.#signal = signal;
  }

  async open(url: string | undefined, vars: Vars = {}): Promise<ToolResult> {
    const { folder } = this.#project;
    const start = url ? startUrl(folder, url, this.#origins) : undefined;
    const kept = await this.leave();
    this.#start = start;
    const options = { ...this.#options, url: start ?? this.#options.url, vars: { ...this.#options.vars, ...vars } };
    const binding = start === undefined ? undefined : this.#bindingOf(vars);
    const driver = await openDriver(options, this.#project, draftPath(folder, "mcp"), this.#signal, binding);
    this.#driver = driver;
    const earlier = kept ? [`The page that was open is closed. Its take is ${relative(folder, kept)}`] : [];
    return {
      text: [...earlier, viewText(await driver.look()), ...inputsText(driver.inputs), ...driver.withheld].join("\n"),
    };
  }

  async do(typed: string, cancel: AbortSignal): Promise<ToolResult> {
    const [driver, actions] = [this.#current(), readActions(typed)];
    // The policy lets a page that is a file go to its neighbours, and those may be files that `open` refuses.
    for (const action of this.#start?.startsWith("file:") ? actions : []) {
      const url = "goto" in action ? URL.parse(action.goto, this.#start) : null;
      if (url?.protocol === "file:") startUrl(this.#project.folder, url.href, undefined);
    }
    const reply = await driver.do(actions, cancel);
    return { text: replyText(reply), failed: !reply.ok };
  }

  async skills(calls: unknown, cancel: AbortSignal): Promise<ToolResult> {
    const reply = await this.#current().do([{ calls }], cancel);
    return { text: replyText(reply), failed: !reply.ok };
  }

  async look(options: LookOptions): Promise<ToolResult> {
    const shown = await this.#current().look(options);
    return { text: viewText(shown), picture: shown.screenshot };
  }

  async close(path: string | undefined, update?: boolean): Promise<ToolResult> {
    const { folder } = this.#project;
    const driver = this.#current();
    const destination = path ? { path: takePath(folder, path), update } : undefined;
    if (destination) checkDestination(destination, 'pass "update": true to replace it');
    this.#driver = undefined;
    await driver.close();
    const saved = saveFinished(driver.draft, destination);
    const file = relative(folder, saved.file);
    const next = `Replay it with the replay tool, or: ${ownCommand()} replay ${file}`;
    return { text: plainText([...savedLines(saved, file), next]), failed: saved.verdict === "failed" };
  }

  async replay(path: string, vars: Vars = {}, signal: AbortSignal): Promise<ToolResult> {
    const file = takePath(this.#project.folder, path);
    if (this.#driver)
      throw new InputError("already-open", "Call close first: a replay would change the app under the open page.");
    const { url, vars: given = {} } = this.#options;
    const header = headerAt(file);
    const start = url ?? this.#project.url ?? this.#project.serve?.url;
    // An app's window is the user's choice, wherever it is.
    if (header && header.browser.flavour !== "electron" && !isProgramAddress(header.url))
      refuseUnbound(
        atTodaysPort(header, this.#project),
        this.#bindingOf(vars),
        Object.keys(givenInputs(given)),
        start && parseStartUrl(start),
      );
    // The server's inputs are for all takes, and each has only some of them. The replay reads the environment itself.
    const own = Object.entries(given).filter(([name]) => Object.hasOwn(header?.inputs ?? {}, name));
    const { result, errors } = await replaySuite([relative(".", file)], {
      ...this.#options,
      // The server's URL is where `open` begins, and moves no take.
      url: undefined,
      vars: { ...Object.fromEntries(own), ...vars },
      signal: AbortSignal.any([signal, this.#signal]),
      onPlan: rememberReplay,
    });
    const [take] = result.takes;
    if (!take?.newTake) throw errors[0] ?? new InputError("invalid-take", take?.notices.join(" ") ?? "");
    const report = resolve(take.newTake.replace(/\.take$/i, ".html"));
    await saveReport(report, { takes: [withAcceptCommand(take)] }, REPLAYED);
    rememberReplay(result.takes);
    return { text: findingsText(take, report) };
  }

  /** Ends the page, if one is open, and gives the path of its take. */
  async leave(): Promise<string | undefined> {
    const driver = this.#driver;
    this.#driver = undefined;
    await driver?.close();
    return driver && saveFinished(driver.draft).file;
  }

  #bindingOf(vars: Vars): Binding {
    return { origins: this.#origins ?? [], own: Object.keys(vars) };
  }

  #current(): Driver {
    if (this.#driver) return this.#driver;
    throw new InputError("not-open", "No page is open. Call open first.");
  }
}

const FINDINGS_AT_MOST = 30;
const LONGEST_OUTPUT = 2000;

/** A replay's result in a few lines. The report has the rest. */
function findingsText({ verdict, steps, ms, outputs, notices, error }: SuiteTake, report: string): string {
  const findings = steps.flatMap(({ index, description, findings: found }) =>
    found.map(({ kind, message }) => `step ${index}, ${description}: [${kind}] ${message}`),
  );
  const more = findings.length - FINDINGS_AT_MOST;
  return plainText([
    `${verdict}: ${steps.length} steps, ${formatDuration(ms)}.`,
    ...(error ? [error.message] : []),
    ...findings.slice(0, FINDINGS_AT_MOST),
    ...(more > 0 ? [`The report has ${more} more findings.`] : []),
    ...Object.entries(outputs).map(
      ([name, value]) => `Output: ${name} = ${shorten(JSON.stringify(value), LONGEST_OUTPUT)}`,
    ),
    ...notices.map((notice) => `Notice: ${notice}`),
    `Report: ${report}`,
  ]);
}

/** With `${port}`, a take's own origin is the app's of this run, where its replay will go. */
function atTodaysPort(header: Header, project: Project): Header {
  const url = atOwnPort(project, header.url);
  const confinedTo = header.confinedTo?.map((origin) => (origin === originOf(header.url) ? originOf(url) : origin));
  return { ...header, url, confinedTo };
}
