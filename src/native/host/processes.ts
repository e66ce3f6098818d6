// Which processes are the program.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { MARKER } from "./api.ts";

/** A process may end between two reads, or be another user's. */
function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** The fields of `stat` that follow the name, from the state on. */
function statOf(folder: string): string[] {
  const stat = orNothing(() => readFileSync(`${folder}/stat`, "latin1")) ?? "";
  return stat.slice(stat.lastIndexOf(")") + 2).split(" ");
}

/** Each process with its parent, where there is no /proc. */
function parents(): Map<number, number> {
  const listing =
    process.platform === "win32"
      ? execFileSync("powershell", [
          "-NoProfile",
          "-Command",
          "Get-CimInstance Win32_Process | Format-Table ProcessId, ParentProcessId -HideTableHeaders",
        ])
      : execFileSync("ps", ["-A", "-o", "pid=", "-o", "ppid="]);
  return new Map(Array.from(String(listing).matchAll(/(\d+)[ \t]+(\d+)/g), ([, pid, up]) => [Number(pid), Number(up)]));
}

export class Processes {
  readonly #hasProc: boolean;
  readonly #marker: string | undefined;
  readonly #known = new Map<number, boolean>();
  #leader: number | undefined;

  constructor(hasProc: boolean, marker: string | undefined) {
    this.#hasProc = hasProc;
    this.#marker = marker;
  }

  follow(pid: number): void {
    this.#leader = pid;
    this.#known.clear();
  }

  /** A launcher may leave its program behind in another session, and a program may overwrite its environment. */
  has(pid: number): boolean {
    if (this.#marker === undefined || this.#leader === undefined || pid === this.#leader) return pid === this.#leader;
    const isOwn = this.#known.get(pid) ?? (this.#hasProc ? this.#isMarked(pid) : this.#descends(pid));
    this.#known.set(pid, isOwn);
    return isOwn;
  }

  isBusy(): boolean {
    const threadsOf = (pid: number): string[] =>
      (orNothing(() => readdirSync(`/proc/${pid}/task`)) ?? []).map((thread) => `/proc/${pid}/task/${thread}`);
    return this.#running().some((pid) => threadsOf(pid).some((thread) => /^[RD]$/.test(statOf(thread)[0] ?? "")));
  }

  endStrays(): void {
    if (this.#marker === undefined) return;
    this.#known.clear();
    for (const pid of this.#running()) if (pid !== this.#leader) orNothing(() => process.kill(pid, "SIGKILL"));
  }

  #running(): number[] {
    const all = new Set(this.#hasProc ? readdirSync("/proc").map(Number).filter(Boolean) : []);
    // The system gives the number of an ended process to another.
    for (const pid of this.#known.keys()) if (!all.has(pid)) this.#known.delete(pid);
    return [...all].filter((pid) => this.has(pid));
  }

  #isMarked(pid: number): boolean {
    if (Number(statOf(`/proc/${pid}`)[3]) === this.#leader) return true;
    const environment = orNothing(() => readFileSync(`/proc/${pid}/environ`, "latin1"));
    return environment?.split("\0").includes(`${MARKER}=${this.#marker}`) === true;
  }

  #descends(pid: number): boolean {
    const [above, seen] = [parents(), new Set<number>()];
    for (let at: number | undefined = pid; at !== undefined && !seen.has(at); at = above.get(at)) seen.add(at);
    return seen.has(this.#leader ?? -1);
  }
}
