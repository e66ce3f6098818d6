// One desktop program, from its start or our joining it until its end.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { constants } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { waitAtMost } from "../../base/deadline.ts";
import { EnvironmentError, InputError } from "../../base/errors.ts";
import { isFolder } from "../../base/paths.ts";
import { quote } from "../../base/text.ts";
import { pause } from "../../protocol/cancel.ts";
import type { Exit } from "../../schema/evidence.ts";
import { isSameName, type NativeProgram } from "../../schema/programs.ts";
import type { CheckedSettings } from "../../schema/settings.ts";
import { spawnOwned } from "../../session/launch/process.ts";
import { groupIsRunning, processExists } from "../../session/launch/process-group.ts";
import { startHost } from "./host-process.ts";
import { type HostApi, MARKER, type ScreenWindow, takesInput } from "../host/api.ts";
import { environmentOf, makeProfile, profileEnv } from "./profile.ts";
import { hasUsableDisplay, privateBus, type Service, temporaryFolder } from "./services.ts";

const FIRST_WINDOW_MS = 60_000;
/** A launcher may end before the program that it has started shows anything. */
const AFTER_LAUNCHER_MS = 3000;
const LAST_WORDS_MS = 1000;
const QUITTING_MS = 3000;
const POLL_MS = 30;
const SIGNALLED = 128;

export interface ProgramOptions {
  settings: CheckedSettings;
  /** A folder in which its settings are kept. */
  profile?: string | undefined;
  /** Variables of the environment that it does not get. */
  withheld?: readonly string[] | undefined;
  /** A part of the title of the window to begin in. */
  window?: string | undefined;
  signal: AbortSignal;
}

/** A shell tells of a child that a signal has ended by its status. */
function exitOf(status: number | null, signal: string | null): Exit {
  const [relayed] = Object.entries(constants.signals).find(([, number]) => number + SIGNALLED === status) ?? [];
  const by = signal ?? relayed;
  return by ? { signal: by } : { status: status ?? undefined };
}

export class Program {
  readonly name: string;
  /** Where its settings are, if we chose that. */
  profile: string | undefined;
  #host: HostApi | undefined;
  readonly #cleanUps: (() => Promise<void>)[] = [];
  /** The processes that have had a window. */
  readonly #shown = new Set<number>();
  #launcher: { pid: number; ended: Promise<unknown>; exit?: Exit; output: string } | undefined;

  static async open(wanted: NativeProgram, display: Service, options: ProgramOptions): Promise<Program> {
    const program = new Program(wanted.name);
    try {
      if (wanted.command === undefined) await program.#join(wanted.join ?? wanted.name);
      else await program.#start(wanted, display, options);
      await program.#begin(wanted, options);
      await program.host.started();
      return program;
    } catch (error) {
      await program.close();
      throw error;
    }
  }

  private constructor(name: string) {
    this.name = name;
  }

  get host(): HostApi {
    return this.#host as HostApi;
  }

  async windows(): Promise<ScreenWindow[]> {
    const windows = await this.host.windows();
    for (const window of windows) if (takesInput(window)) this.#shown.add(window.pid);
    return windows;
  }

  /** Brings its windows to the front, with `top` above the others. */
  async raise(top?: ScreenWindow): Promise<void> {
    const windows = (await this.windows()).filter(takesInput);
    const own = windows.slice(
      Math.max(
        0,
        windows.findLastIndex(({ kind }) => kind === "main"),
      ),
    );
    const modal = windows.filter(({ isModal, id }) => isModal && id !== top?.id);
    for (const { id } of top ? [top, ...modal] : own) await this.host.raise(id);
  }

  /** How it has ended, if it has. That of a program which we joined is not known. */
  async exit(): Promise<Exit | undefined> {
    const launcher = this.#launcher;
    if ([...this.#shown].some((pid) => processExists(pid) && !(pid === launcher?.pid && launcher.exit)))
      return undefined;
    if (launcher) await waitAtMost(LAST_WORDS_MS, launcher.ended);
    return launcher ? launcher.exit : {};
  }

  async close(): Promise<void> {
    for (const cleanUp of this.#cleanUps.splice(0).reverse()) await cleanUp();
  }

  /** Closes its windows, so that it can remove its lock files. One that asks a question gets no answer. */
  async #quit(): Promise<void> {
    const [asked, deadline] = [new Set<number>(), performance.now() + QUITTING_MS];
    for (; this.#shown.size > 0 && !this.#launcher?.exit && performance.now() < deadline; await sleep(POLL_MS)) {
      const windows = (await this.windows()).filter(takesInput);
      const isAsking = windows.some(
        ({ kind, isModal, id }) => kind === "dialog" && (isModal || (asked.size > 0 && !asked.has(id))),
      );
      if (isAsking) return;
      for (const { id } of windows.filter((window) => !asked.has(window.id))) {
        asked.add(id);
        await this.host.closeWindow(id);
      }
    }
  }

  async #connect(env: NodeJS.ProcessEnv, marker?: string): Promise<void> {
    const host = startHost(env);
    this.#cleanUps.push(() => host.close());
    this.#host = host.api;
    await host.api.connect({ platform: process.platform, marker });
  }

  async #start(wanted: NativeProgram, display: Service, options: ProgramOptions): Promise<void> {
    const template = wanted.config && resolve(wanted.folder, wanted.config);
    if (template && !isFolder(template))
      throw new InputError("no-file", `The "config" of "${this.name}" has to be a folder, and ${template} is none.`);
    const marker = randomBytes(8).toString("hex");
    let env = { ...environmentOf(options.settings, options.withheld), ...display.env };
    if (process.platform === "linux") {
      const folder = temporaryFolder();
      const kept = options.profile && resolve(options.profile, "native", encodeURIComponent(this.name));
      this.profile = kept || folder;
      env = { ...env, ...profileEnv(this.profile) };
      const bus = await privateBus(env, folder);
      this.#cleanUps.push(() => bus.close());
      env = { ...env, ...bus.env, TMPDIR: bus.env.XDG_RUNTIME_DIR };
      if (!kept || !existsSync(join(kept, "config"))) makeProfile(this.profile, template);
    }
    await this.#connect(env, marker);
    const { child, stop } = spawnOwned(wanted.command ?? "", [], {
      shell: true,
      cwd: wanted.folder,
      env: { ...env, ...wanted.env, [MARKER]: marker },
      stdio: ["ignore", "pipe", "pipe"],
    });
    const streams = [child.stdout, child.stderr];
    this.#cleanUps.push(() => stop().finally(() => streams.forEach((stream) => stream?.destroy())));
    const launcher = (this.#launcher = {
      pid: child.pid ?? 0,
      output: "",
      exit: undefined as Exit | undefined,
      ended: once(child, "exit").then(
        ([status, signal]): unknown => (launcher.exit = exitOf(status, signal)),
        (error: Error): unknown => Object.assign(launcher, { exit: { status: 1 }, output: error.message }),
      ),
    });
    for (const stream of streams)
      stream
        ?.setEncoding("utf8")
        .on("data", (text: string) => (launcher.output = (launcher.output + text).slice(-1000)));
    await this.host.follow(launcher.pid);
    this.#cleanUps.push(() => this.#quit().catch(() => {}));
  }

  async #join(name: string): Promise<void> {
    if (!hasUsableDisplay())
      throw new EnvironmentError(
        "no-display",
        `Joining "${name}" needs the X display that it runs on. DISPLAY is not set, or this is Wayland. Start it with --native.`,
      );
    await this.#connect(process.env);
    const running = await this.host.programs();
    const pids = new Set(
      running.filter((one) => isSameName(one.name, name) || `${one.pid}` === name).map(({ pid }) => pid),
    );
    const [pid, twin] = pids;
    if (twin !== undefined)
      throw new InputError(
        "usage",
        `${pids.size} programs are called "${name}". Join one by its process id: ${[...pids].join(" or ")}.`,
      );
    if (pid !== undefined) return this.host.follow(pid);
    const names = [...new Set(running.map((one) => quote(one.name)))].join(", ");
    throw new EnvironmentError(
      "no-window",
      `No running program is called "${name}".${names && ` There are ${names}.`} One that started while accessibility was off is not listed: see "sametake doctor".`,
    );
  }

  /** Waits for its first window, and brings that to the front. */
  async #begin({ command }: NativeProgram, { window: part, signal }: ProgramOptions): Promise<void> {
    const launcher = this.#launcher;
    const fits = ({ title }: ScreenWindow): boolean => title.toLowerCase().includes(part?.toLowerCase() ?? "");
    let deadline = performance.now() + (launcher ? FIRST_WINDOW_MS : 0);
    for (;;) {
      const windows = (await this.windows()).filter(takesInput);
      const top = windows.findLast(fits);
      if (top && launcher && top.kind === "main") await this.host.arrange(top.id, { x: 0, y: 0 });
      if (top) return this.raise(part === undefined ? undefined : top);
      if (launcher?.exit && !groupIsRunning(launcher.pid))
        deadline = Math.min(
          deadline,
          performance.now() + (launcher.exit.status === 0 ? AFTER_LAUNCHER_MS : 2 * POLL_MS),
        );
      if (performance.now() >= deadline) throw this.#noWindow(command, part, windows);
      await pause(POLL_MS, signal);
    }
  }

  #noWindow(command: string | undefined, part: string | undefined, windows: ScreenWindow[]): EnvironmentError {
    const { exit, output = "" } = this.#launcher ?? {};
    if (windows.length > 0)
      return new EnvironmentError(
        "no-window",
        `No window of "${this.name}" has "${part}" in its title. There are ${windows.map(({ title }) => quote(title)).join(", ")}.`,
      );
    if (command === undefined)
      return new EnvironmentError("no-window", `"${this.name}" shows no window. Is it minimised?`);
    const what = exit
      ? `ended with ${exit.signal ?? `status ${exit.status}`}, and opened no window`
      : `opened no window in ${FIRST_WINDOW_MS / 1000} s`;
    const hint =
      exit?.status === 0 ? " If it allows only one copy, close the one that is running, or --join that." : "";
    return new EnvironmentError("launch-failed", `"${this.name}" ${what}.${hint}\n${output}`.trim());
  }
}
