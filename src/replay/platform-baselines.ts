// A take's baselines: the first, as ship.take, and one beside it for each other platform, as ship.linux-chromium.take.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { drawAlike, type Renderer } from "../diff/screen/missing-pixels.ts";
import { headerAt, readTake, type Take } from "../take/reader.ts";

const RENDERERS: Renderer[] = ["linux", "darwin", "win32"].flatMap((platform) =>
  ["headless-shell", "chromium", "electron", "native"].map((flavour) => ({ platform, flavour })),
);
const suffixOf = ({ platform, flavour }: Renderer): string => `.${platform}-${flavour}.take`;

/** The path of the first baseline, given that of any. */
export function firstBaseline(path: string): string {
  const suffix = RENDERERS.map(suffixOf).find((one) => path.endsWith(one));
  return suffix === undefined ? path : `${path.slice(0, -suffix.length)}.take`;
}

/** Where a renderer's own baseline goes. A take may be a stranger's, so one that we do not know has no place. */
export function baselinePathFor(path: string, renderer: Renderer): string | undefined {
  if (!RENDERERS.some((known) => drawAlike(known, renderer))) return undefined;
  return firstBaseline(path).replace(/(\.take)?$/i, suffixOf(renderer));
}

/** Of files that are baselines of one take, only the first. One that is listed alone stays as it is. */
export function onePerTake(files: readonly string[]): string[] {
  const listed = new Map<string, string>();
  for (const file of files) {
    const first = firstBaseline(file);
    listed.set(resolve(first), listed.has(resolve(first)) ? first : file);
  }
  return [...listed.values()];
}

export interface Variant {
  path: string;
  renderer: Renderer | undefined;
}

/** The baselines that a replay of `path` chooses from. Naming another platform's leaves no choice. */
export function variantsOf(path: string): Variant[] {
  const own = { path, renderer: headerAt(path)?.browser };
  if (firstBaseline(path) !== path) return [own];
  const others = RENDERERS.flatMap((renderer) => {
    const file = baselinePathFor(path, renderer) ?? "";
    if (!existsSync(file)) return [];
    const [first, take] = [closed(path), closed(file)];
    return first && take && isOutdated(take, first) ? [] : [{ path: file, renderer: take?.header.browser ?? renderer }];
  });
  return others.length === 0 || existsSync(path) ? [own, ...others] : others;
}

/** The baseline that a renderer can be compared with, or else the one of its platform, or else the first. */
export function baselineFor(variants: readonly Variant[], { platform, flavour }: Partial<Renderer>): Variant {
  const native = variants.filter(({ renderer }) => renderer?.platform === platform);
  return native.find(({ renderer }) => renderer?.flavour === flavour) ?? native[0] ?? (variants[0] as Variant);
}

/** The platform of a browser that is launched here, as a take names it. */
export const THIS_PLATFORM = ["darwin", "win32"].includes(process.platform) ? process.platform : "linux";

/** With no flow to check it against, a baseline is good as long as the first has the steps that it was made from. */
function isOutdated(take: Take, first: Take): boolean {
  const idsOf = ({ steps }: Take): string => steps.map(({ id }) => id).join();
  return !take.header.flow && take.damage === undefined && idsOf(take) !== idsOf(first);
}

function closed(path: string): Take | undefined {
  try {
    return readTake(path);
  } catch {
    // The replay that chooses it tells what is wrong with it.
    return undefined;
  }
}
