import { type Command, InvalidArgumentError, Option } from "commander";
import { browserArgProblem } from "../base/browser-args.ts";
import { InputError } from "../base/errors.ts";
import type { FailOn } from "../diff/result.ts";
import type { DriverOptions } from "../driver/open-driver.ts";
import type { FlowOptions } from "../flow/job.ts";
import { deviceNamed, unknownDevice } from "../rules/devices.ts";
import type { Selection } from "../runner/selection.ts";
import type { Shard } from "../runner/shard.ts";
import { stderr } from "./terminal.ts";

/** The flags that describe a run. Each command has some of them. */
export interface RunFlags {
  attach?: string;
  attachHeader?: Record<string, string>;
  grid?: string;
  gridCapability?: Record<string, unknown>;
  app?: string;
  native?: string[];
  join?: string[];
  /** What follows `--`. */
  args?: string[];
  allowMain?: boolean;
  inspectPort?: number;
  /** Both in ms. */
  heartbeat?: number;
  reconnect?: number;
  wire?: boolean;
  browser?: string;
  browserArg?: string[];
  headed?: boolean;
  profile?: string;
  url?: string;
  device?: string;
  window?: string;
  var?: Record<string, string>;
  skills?: string;
  verify?: "light" | "standard" | "full";
}

/** The one place where flags become the description of a run. */
export function runOptionsOf(flags: RunFlags, signal?: AbortSignal): FlowOptions & { browser?: string } {
  const { attach: endpoint, attachHeader: headers, allowMain, inspectPort, heartbeat, reconnect } = flags;
  const attach =
    endpoint === undefined ? undefined : { endpoint, headers, allowMain, inspectPort, heartbeat, reconnect };
  const { url, var: vars, browser, headed, profile, app, args, window, wire, skills, verify } = flags;
  const shown = { url, window, device: flags.device, grid: gridOf(flags) };
  const launched = {
    browser,
    browserArgs: flags.browserArg,
    headed,
    heartbeat,
    profile,
    app,
    args,
    native: flags.native,
    join: flags.join,
  };
  const options = { ...shown, ...launched, vars, attach, allowMain, wire, skills, verify, signal };
  const findSaver: FlowOptions["findSaver"] = async (name, project) =>
    (await import("../flow/find-saver.ts")).flowSaverOf(name, project, options) ??
    (await import("../replay/find-saver.ts")).takeSaverOf(name, project, options);
  return { ...options, findSaver };
}

function gridOf({ grid: url, gridCapability: capabilities, heartbeat }: RunFlags): FlowOptions["grid"] {
  if (url !== undefined) return { url, capabilities, heartbeat, onQueued: (notice) => stderr.note(notice) };
  if (capabilities) throw new InputError("usage", "--grid-capability goes with --grid.");
  return undefined;
}

export interface SelectionFlags extends Omit<Selection, "tags"> {
  tag?: string[];
}

export function selectionOf({ grep, grepInvert, tag: tags, lastFailed, shard: part }: SelectionFlags): Selection {
  return { grep, grepInvert, tags, lastFailed, shard: part };
}

/** Runs a command that is likely to launch the usual browser, which starts while the command's code is loaded. */
export async function withBrowserStarting(
  flags: RunFlags & { watch?: boolean },
  run: () => Promise<void>,
): Promise<void> {
  const { attach, grid, app, profile, headed, watch, browser, browserArg: browserArgs, heartbeat } = flags;
  if ((attach ?? grid ?? app ?? profile ?? flags.native ?? flags.join) !== undefined || headed || watch) return run();
  return (await import("../runner/early-browser.ts")).withEarlyBrowser({ browser, browserArgs, heartbeat }, run);
}

export interface DriverFlags extends RunFlags {
  allowOrigin?: string[];
  allowEvaluate?: boolean;
  allowUpload?: boolean;
}

export function driverOptionsOf(flags: DriverFlags): DriverOptions {
  const { allowOrigin: allowOrigins, allowEvaluate, allowUpload } = flags;
  return { ...runOptionsOf(flags), allowOrigins, allowEvaluate, allowUpload };
}

export interface ResultFlags {
  json?: boolean;
  report?: string;
  junit?: string;
  markdown?: string;
  failOn?: FailOn;
  /** The ids of the changes that may pass. Only a command that compares has the list. */
  approve?: string[] | undefined;
  /** False for --no-pixels. */
  pixels?: boolean | undefined;
}

function addChangeId(id: string, others: string[]): string[] {
  if (!/^[\da-f]{16}$/i.test(id))
    throw new InvalidArgumentError("Give the id that a run with this change has printed: 16 hexadecimal digits.");
  return [...others, id.toLowerCase()];
}

function addVariable(pair: string, others: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
  if (name === undefined || value === undefined) throw new InvalidArgumentError("Write it as name=value.");
  return { ...others, [name]: value };
}

/** Its own error, since the parser's would repeat the value, which is a secret. */
function addHeader(line: string, others: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^\s*([\w-]+)\s*[:=]\s*([ -~]*)$/.exec(line) ?? [];
  if (name === undefined || value === undefined)
    throw new InputError("usage", 'Write --attach-header like "Authorization: Bearer …", on one line.');
  return { ...others, [name]: value.trim() };
}

/** A version such as 140 is a text. Its errors do not repeat the value, which may hold a hosted Grid's key. */
function addCapability(pair: string, others: Record<string, unknown> = {}): Record<string, unknown> {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
  if (name === undefined || value === undefined)
    throw new InputError("usage", "Write --grid-capability like platformName=linux.");
  try {
    return { ...others, [name]: /^([[{]|true$|false$)/.test(value) ? JSON.parse(value) : value };
  } catch {
    throw new InputError("usage", `The value of --grid-capability ${name} is not valid JSON.`);
  }
}

function addOrigin(pair: string, others: Record<string, string> = {}): Record<string, string> {
  const [, from, to] = /^([^=]+)=([^=]+)$/.exec(pair) ?? [];
  if (from === undefined || to === undefined)
    throw new InvalidArgumentError("Write it like https://api.example.com=http://127.0.0.1:4000.");
  if (Object.hasOwn(others, from) && others[from] !== to)
    throw new InvalidArgumentError(`${from} is already mapped to ${others[from]}.`);
  return { ...others, [from]: to };
}

function addBrowserArg(flag: string, others: string[] = []): string[] {
  const problem = browserArgProblem(flag);
  if (problem) throw new InputError("usage", `--browser-arg: ${problem}`);
  return [...others, flag];
}

export const collect = (one: string, others: string[] = []): string[] => [...others, one];

/** The first of two patterns would be dropped unnoticed. */
function single(pattern: string, earlier: string | undefined): string {
  if (earlier !== undefined) throw new InvalidArgumentError('Give it once. Write "a|b" for either of two.');
  return pattern;
}

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Give a whole number, from 1.");
  return Number(text);
}

export function duration(text: string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)\s*(ms|s|m)$/i.exec(text === "0" ? "0s" : text) ?? [];
  if (amount === undefined) throw new InvalidArgumentError("Give a number and a unit, such as 500ms or 10s.");
  return Number(amount) * ({ s: 1000, m: 60_000 }[unit.toLowerCase()] ?? 1);
}

function device(text: string): string {
  const known = deviceNamed(text);
  if (!known) throw new InputError("usage", unknownDevice(text));
  return known.name;
}

function shard(text: string): Shard {
  const [index = 0, total = 0] = /^(\d{1,6})\/(\d{1,6})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index < 1 || index > total) throw new InvalidArgumentError("Write it like 2/4: a number from 1 up to the total.");
  return { index, total };
}

export function checkScreenshotPath(file: string | undefined): void {
  if (file !== undefined && !/\.jpe?g$/i.test(file))
    throw new InputError("invalid-path", `--screenshot writes a JPEG. Name it like page.jpg, not ${file}.`);
}

export const FLAGS = {
  workers: () => new Option("--workers <n>", "how many takes may run at a time (default: 1)").argParser(wholeNumber),
  retries: () =>
    new Option(
      "--retries <n>",
      "run a take that did not pass again, up to n times; one that then passes is flaky",
    ).argParser((text) => {
      if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError("Give a whole number, from 0.");
      return Number(text);
    }),
  shard: () => new Option("--shard <i/n>", "only the i-th of n parts, for a CI matrix").argParser(shard),
  grep: () => new Option("--grep <regex>", "only those with a match in their path, name or @tags").argParser(single),
  grepInvert: () => new Option("--grep-invert <regex>", "only those without a match").argParser(single),
  tag: () => new Option("--tag <name>", "only those with this tag; repeat it for any of several").argParser(collect),
  lastFailed: () => new Option("--last-failed", "only those that changed or failed when they were last run"),
  url: (description: string) => new Option("--url <url>", description),
  device: () => new Option("--device <name>", 'show the page as on this device, such as "Pixel 7"').argParser(device),
  var: () => new Option("--var <name=value>", "a value for an input; can be repeated").argParser(addVariable),
  mapOrigin: () =>
    new Option(
      "--map-origin <a=b>",
      "another origin, such as an API's, has moved from a to b; can be repeated",
    ).argParser(addOrigin),
  attach: () =>
    new Option("--attach <port|url|profile>", "use a running browser or Electron app, and leave it running").conflicts([
      "app",
      "browser",
      "browserArg",
      "headed",
      "profile",
    ]),
  attachHeader: () =>
    new Option("--attach-header <name: value>", "a header for connecting to a hosted browser; can be repeated")
      .env("SAMETAKE_ATTACH_HEADER")
      .argParser(addHeader),
  grid: () =>
    new Option("--grid <url>", "give each worker a browser on this Selenium Grid")
      .env("SAMETAKE_GRID")
      .conflicts(["attach", "app", "browser", "profile", "watch"]),
  gridCapability: () =>
    new Option("--grid-capability <name=value>", "choose nodes, as by platformName=linux; can be repeated").argParser(
      addCapability,
    ),
  window: () =>
    new Option("--window <text>", "with --attach, --app or --join: the window that has this in its title or URL"),
  app: () =>
    new Option(
      "--app <executable>",
      "launch this Electron app, or the one in this folder; its arguments follow --",
    ).conflicts("browser"),
  native: () =>
    new Option(
      "--native <command>",
      "start this desktop program, as COMMAND or NAME=COMMAND; can be repeated",
    ).argParser(collect),
  join: () => new Option("--join <name>", "use this running desktop program, and leave it running").argParser(collect),
  allowMain: () => new Option("--allow-main", "let steps reach the app's main process: menu, native dialogs, evaluate"),
  inspectPort: () =>
    new Option(
      "--inspect-port <n>",
      "with --attach: the app's --inspect port, if its command line does not tell",
    ).argParser(wholeNumber),
  heartbeat: () =>
    new Option(
      "--heartbeat <duration>",
      "ping the browser after this much silence; two misses are a break (default: 5s; 2.5s with --attach)",
    ).argParser(duration),
  reconnect: () =>
    new Option(
      "--reconnect <duration>",
      "with --attach: how long to try to mend a break, or 0 (default: 30s)",
    ).argParser(duration),
  allowOrigin: () =>
    new Option("--allow-origin <origin>", "another origin that the agent may go to; can be repeated").argParser(
      collect,
    ),
  allowEvaluate: () => new Option("--allow-evaluate", "let the agent run JavaScript"),
  allowUpload: () => new Option("--allow-upload", "let the agent hand files of this project to the page"),
  skills: () => new Option("--skills <dir>", "the folder of skills (default for a flow: its own folder, and skills/)"),
  verify: () =>
    new Option("--verify <level>", "check the end, every skill (the default) or every step").choices([
      "light",
      "standard",
      "full",
    ]),
  wire: () => new Option("--wire", "log every CDP message into the take"),
  browser: () => new Option("--browser <path>", "the browser to launch (or SAMETAKE_BROWSER)"),
  browserArg: () =>
    new Option(
      "--browser-arg <flag>",
      "a Chromium flag, such as --no-sandbox; can be repeated (or SAMETAKE_BROWSER_ARGS)",
    ).argParser(addBrowserArg),
  headed: () => new Option("--headed", "show the browser's window"),
  profile: () => new Option("--profile <dir>", "use and keep this browser profile"),
  json: () => new Option("--json", "print one JSON object on stdout"),
  report: () => new Option("--report <file.html>", "write a report, as one file that works offline"),
  junit: () => new Option("--junit <file>", "write JUnit XML"),
  markdown: () => new Option("--markdown <file.md>", "write a summary that fits a comment on a pull request"),
  approve: () =>
    new Option("--approve <id>", "let the change with this id pass, and no other; can be repeated")
      .argParser(addChangeId)
      .default([], "none"),
  failOn: () =>
    new Option("--fail-on <verdict>", "the verdict from which the exit status is 1")
      .choices(["flaky", "changed", "failed"])
      .default("changed"),
} satisfies Record<string, (description: string) => Option>;

export function addFlags(command: Command, ...names: Exclude<keyof typeof FLAGS, "url">[]): Command {
  for (const name of names) command.addOption(FLAGS[name]());
  return command;
}

export const RESULTS = ["json", "report", "junit"] as const;
export const SELECTION = ["grep", "grepInvert", "tag", "lastFailed", "shard"] as const;
export const REVIEW = ["markdown", "approve"] as const;

export const examples = (...lines: string[]): string =>
  `\nExamples:\n${lines.map((line) => `  sametake ${line}`).join("\n")}`;
export const LAUNCH = ["attach", "attachHeader", "app", "browser", "browserArg", "headed", "profile"] as const;
export const NATIVE = ["native", "join"] as const;
export const GRID = ["grid", "gridCapability"] as const;
export const STEPS = ["window", "allowMain", "inspectPort", "heartbeat", "reconnect", "wire"] as const;
export const PERMISSIONS = ["allowOrigin", "allowEvaluate", "allowUpload"] as const;
