// What programs write to the files that their dialogs were given. That is evidence, as a page's downloads are.
import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { hashOf } from "../base/file-hash.ts";
import { isFolder } from "../base/paths.ts";
import { type Download, holdsItsTime } from "../schema/evidence.ts";

export class SavedFiles {
  readonly #chosen = new Set<string>();
  /** For each file: its size and time when it was last seen. */
  readonly #seen = new Map<string, string>();
  readonly #saved: string[] = [];

  watch(path: string): void {
    if (!this.#chosen.has(path)) for (const [file, mark] of marksOf(path)) this.#seen.set(file, mark);
    this.#chosen.add(path);
  }

  /** Those that have been written since the last step ended. */
  async written(): Promise<Download[]> {
    const downloads = this.#changed().map(async ([path]): Promise<Download> => {
      const name = basename(path);
      return holdsItsTime(name) ? { name } : { name, bytes: statSync(path).size, sha256: await hashOf(path) };
    });
    // A program may replace a file just then.
    return (await Promise.allSettled(downloads)).flatMap((one) => (one.status === "fulfilled" ? one.value : []));
  }

  endStep(): void {
    for (const [path, mark] of this.#changed()) {
      this.#seen.set(path, mark);
      this.#saved.push(path);
    }
  }

  /** The latest that has `part` in its name. */
  find(part: string): string | undefined {
    return [...this.#saved, ...this.#changed().map(([path]) => path)].findLast((path) =>
      basename(path).toLowerCase().includes(part.toLowerCase()),
    );
  }

  #changed(): [string, string][] {
    return [...new Map([...this.#chosen].flatMap(marksOf))].filter(([path, mark]) => this.#seen.get(path) !== mark);
  }
}

/** A program may add an extension to a name that has none. */
function marksOf(path: string): [string, string][] {
  const [folder, name] = [dirname(path), basename(path)];
  const longer =
    name.includes(".") || !isFolder(folder)
      ? []
      : readdirSync(folder).filter((other) => other.replace(/\.\w+$/, "") === name);
  return [...new Set([name, ...longer])].flatMap((one): [string, string][] => {
    const stats = statSync(join(folder, one), { throwIfNoEntry: false });
    return stats?.isFile() ? [[join(folder, one), `${stats.size} ${stats.mtimeMs}`]] : [];
  });
}
