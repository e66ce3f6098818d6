// The flow that a take was recorded from. A take that lags behind it would pass without what the flow has gained.
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, parse, resolve } from "node:path";
import { InputError } from "../base/errors.ts";
import { groupBy } from "../base/pairing.ts";
import { filesBelow, shellWord, shownPath } from "../base/paths.ts";
import { moveStartUrl, parseStartUrl } from "../base/url.ts";
import { loadFlow } from "../config/flow.ts";
import { flowHash } from "../config/flow-hash.ts";
import { matrixVariants, variantName, variantPath, withoutVariant } from "../config/matrix.ts";
import { loadProject } from "../config/project.ts";
import { Library, type Skill } from "../config/skill-library.ts";
import type { RunOptions } from "../runner/options.ts";
import { filesIn } from "../schema/upload-files.ts";
import { substitute, variablesIn } from "../schema/variables.ts";
import type { Take } from "../take/reader.ts";
import type { Header } from "../take/records.ts";
import { firstBaseline } from "./platform-baselines.ts";

type FlowSource = NonNullable<Header["flow"]>;
type LocatedFlow = Pick<Take, "path" | "header">;

/** A take's `flow`, for a copy of that take at `destination`. */
export function flowFrom({ path, header: { flow } }: LocatedFlow, destination: string): FlowSource | undefined {
  return flow && { ...flow, path: filesIn(resolve(dirname(path), flow.path), dirname(destination)).stored };
}

/** Checks takes against their flows. It reads each folder of skills once, however many takes there are. */
export class FlowChecker {
  readonly #options: RunOptions;
  readonly #libraries = new Map<string, Library>();
  /** For each project, the files that may be flows, by their names without the ending. */
  readonly #listings = new Map<string, Map<string, string[]>>();

  /** The options are the replay's, which a new recording needs too. */
  constructor(options: RunOptions) {
    this.#options = options;
  }

  /** Refuses the takes whose flows have changed, all in one error. */
  refuseChanged(takes: readonly LocatedFlow[]): void {
    const complaints = takes.flatMap((take) => this.#complaint(take) ?? []);
    if (complaints.length > 0) throw new InputError("flow-changed", complaints.join("\n"));
  }

  /** A take holds all that its replay needs, and so may be handed on without its flow. */
  noticesOn(take: LocatedFlow): string[] {
    const { flow } = take.header;
    return flow && this.#candidates(take, flow).length === 0
      ? [`Its flow ${basename(flow.path)} is not in this project, so the take is replayed as it was recorded.`]
      : this.#matrixGaps(take);
  }

  /** A matrix may change while the takes that it has stay good. */
  #matrixGaps(take: LocatedFlow): string[] {
    const [skill, source] = [this.flowOf(take), take.header.flow];
    if (!skill || !source) return [];
    const file = skill.flow.file.path;
    const names = matrixVariants(skill.flow, loadProject(file), source.device).map(variantName);
    const stem = withoutVariant(firstBaseline(take.path), source.variant);
    const missing = names.filter((name) => name !== source.variant && !existsSync(variantPath(stem, name)));
    const command = this.#command(take, source, file, skill);
    const isLeftOver = source.variant !== undefined && !names.includes(source.variant);
    return [
      ...(isLeftOver ? [`${file} no longer has ${source.variant} in its matrix, so ${take.path} can be deleted.`] : []),
      ...(missing.length > 0
        ? [`The matrix of ${file} has no take for ${missing.join("; ")}. To record it: ${command}`]
        : []),
    ];
  }

  /** A take's flow as it is today, if it is found and still does the same. */
  flowOf(take: LocatedFlow): Skill | undefined {
    const source = take.header.flow;
    return (
      source &&
      this.#candidates(take, source)
        .map((file) => this.#read(file, source))
        .find((skill): skill is Skill => !(skill instanceof Error) && flowHash(skill) === source.hash)
    );
  }

  /** Those that its flow has today, even if that has changed. Without the flow, the recorded ones. */
  tagsOf(take: LocatedFlow): string[] {
    const source = take.header.flow;
    if (!source) return [];
    const read = this.#candidates(take, source).map((file) => orFault(() => loadFlow(file)));
    const flow = read.length > 1 ? this.flowOf(take)?.flow : read[0];
    return (flow && !(flow instanceof Error) ? flow.tags : source.tags) ?? [];
  }

  #complaint(take: LocatedFlow): string | undefined {
    const source = take.header.flow;
    if (!source) return undefined;
    const readings = this.#candidates(take, source).map((file) => ({ file, skill: this.#read(file, source) }));
    const [first] = readings;
    if (!first || readings.some(({ skill }) => !(skill instanceof Error) && flowHash(skill) === source.hash))
      return undefined;
    const { file, skill } = first;
    const subject = skill instanceof Error || skill.uses.size === 0 ? file : `${file} or a skill that it uses`;
    const changed = `${subject} has changed since ${take.path} was recorded`;
    const command = this.#command(take, source, file, skill instanceof Error ? undefined : skill);
    return skill instanceof Error
      ? `${changed}, and has a fault. ${skill.message}\nMend that. If its steps are then not the recorded ones, record it again: ${command}`
      : `${changed}. Record it again: ${command}`;
  }

  /** The file that the take names. If either has been moved: those of its name, with any ending, beside the take or else in the project. */
  #candidates({ path, header }: LocatedFlow, source: FlowSource): string[] {
    const name = basename(source.path);
    const named = [path, existsSync(path) ? realpathSync(path) : path]
      .map((one) => resolve(dirname(one), source.path))
      .find(existsSync);
    if (named !== undefined) return [shownPath(named)];
    const { folder } = loadProject(path);
    const beside = resolve(dirname(path), name);
    const listing =
      this.#listings.get(folder) ??
      groupBy(filesBelow(folder, /\.(ya?ml|json)$/i, { skipUnreadable: true }), (file) => parse(file).name);
    this.#listings.set(folder, listing);
    return (existsSync(beside) ? [beside] : (listing.get(parse(name).name) ?? [])).map(shownPath).filter((file) => {
      const flow = orFault(() => loadFlow(file));
      return !(flow instanceof Error) && (flow.name === undefined || flow.name === header.name);
    });
  }

  /** With the skills where they were, or else where `record` looks for them today. */
  #read(file: string, { skills = [] }: FlowSource): Skill | InputError {
    const folders = skills.map((folder) => join(dirname(file), folder)).filter(existsSync);
    const asRecorded = this.#link(file, folders);
    return asRecorded instanceof Error ? this.#link(file, Library.around(undefined, file).folders) : asRecorded;
  }

  #link(file: string, folders: string[]): Skill | InputError {
    return orFault(() => {
      const library = this.#libraries.get(folders.join("\0")) ?? new Library(folders);
      this.#libraries.set(folders.join("\0"), library);
      return library.link(loadFlow(file));
    });
  }

  #command({ path, header }: LocatedFlow, source: FlowSource, file: string, skill: Skill | undefined): string {
    const { url: today, browser, headed, profile, app, args = [], browserArgs = [] } = this.#options;
    // A replay's URL moves the recorded one, while a recording's is the page itself. It may hold a password or token.
    const place = today && parseStartUrl(today).replace(/(?<=\/\/)[^/]*@|[?#].*/g, "");
    const url = place ? moveStartUrl(header.url, place) : source.moved ? header.url : undefined;
    const finds = (folders: string[]): boolean => {
      const linked = this.#link(file, folders);
      return !skill || (!(linked instanceof Error) && flowHash(linked) === flowHash(skill));
    };
    const skills = finds(Library.around(undefined, file).folders)
      ? undefined
      : source.skills?.map((folder) => join(dirname(file), folder)).find((folder) => finds([folder]));
    const vars = (source.vars ?? []).flatMap((name) => {
      const value = header.inputs[name]?.value;
      const isOfUse = value !== undefined && variablesIn(value).length === 0 && (!skill || name in skill.inputs);
      return isOfUse ? ["--var", `${name}=${substitute(value, new Map())}`] : [];
    });
    const recording = ["sametake", "record", file, "-o", withoutVariant(path, source.variant), "--update"];
    const flags = {
      url,
      skills,
      device: source.device,
      browser: typeof browser === "string" ? browser : undefined,
      profile,
      app,
    };
    return [
      ...recording,
      ...vars,
      ...Object.entries(flags).flatMap(([flag, value]) => (value === undefined ? [] : [`--${flag}`, value])),
      ...browserArgs.map((flag) => `--browser-arg=${flag}`),
      ...(["native", "join"] as const).flatMap((flag) =>
        [this.#options[flag] ?? []].flat().flatMap((one) => [`--${flag}`, one]),
      ),
      ...(headed ? ["--headed"] : []),
      ...(this.#options.allowMain ? ["--allow-main"] : []),
      ...(args.length > 0 ? ["--", ...args] : []),
    ]
      .map(shellWord)
      .join(" ");
  }
}

function orFault<T>(read: () => T): T | InputError {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}
