// The desktop programs of a run, and whether a take begins in one.
import { InputError } from "../base/errors.ts";
import { shellWord } from "../base/paths.ts";
import type { Project } from "../config/project.ts";
import type { Action } from "../schema/action.ts";
import { isBrowser, isSameName, nameOf, type NativeProgram, programOf, unknownProgram } from "../schema/programs.ts";
import { variablesIn } from "../schema/variables.ts";
import type { RunOptions } from "./options.ts";

/** `NAME=` in capitals is a variable for the shell. */
const NAMED = /^(?![A-Z_][A-Z\d_]*=\S*\s)([\p{L}\p{N}_.-]+)=(.+)$/su;

function fromFlags(
  { native = [], join = [], args = [] }: RunOptions,
  { native: declared = [] }: Project,
): NativeProgram[] {
  const read = (text: string, key: "command" | "join"): NativeProgram => {
    const [, name, rest = text] = NAMED.exec(text) ?? [];
    const known = key === "command" ? declared.find((one) => isSameName(one.name, rest)) : undefined;
    const program = {
      folder: process.cwd(),
      ...(known ?? { [key]: rest }),
      name: name ?? known?.name ?? nameOf({ [key]: rest }),
    };
    if (program.name.trim() && !isBrowser(program.name)) return program;
    throw new InputError(
      "usage",
      `Write it like --${key === "join" ? "join" : "native"} mousepad, or editor=mousepad. The name cannot be "browser".`,
    );
  };
  const [first, ...others] = [native].flat().map((text) => read(text, "command"));
  const withArgs = first?.command ? { ...first, command: [first.command, ...args.map(shellWord)].join(" ") } : first;
  const all = [...(withArgs ? [withArgs] : []), ...others, ...[join].flat().map((text) => read(text, "join"))];
  const twin = all.find(({ name }, index) => all.findIndex((one) => isSameName(one.name, name)) < index);
  if (twin)
    throw new InputError("usage", `Two programs are called "${twin.name}". Name one, as in --native "second=COMMAND".`);
  return all;
}

/**
 * Those of the flags, and then the project's. A take that `begins` in a program by another name gets the only one that
 * a flag gives, which is another build of it.
 */
export function programsOf(options: RunOptions, project: Project, begins?: string): NativeProgram[] {
  const given = fromFlags(options, project);
  const all = [
    ...given,
    ...(project.native ?? []).filter(({ name }) => !given.some((one) => isSameName(one.name, name))),
  ];
  const [only, other] = given;
  const isRenamed = begins !== undefined && only && !other && !all.some(({ name }) => isSameName(name, begins));
  return isRenamed ? [{ ...only, name: begins }, ...all.slice(1)] : all;
}

/** The program that a run begins in, unless it has a page to begin in. `first` is a flow's first action. */
export function firstProgram(options: RunOptions, project: Project, first?: Action): string | undefined {
  const { url, attach, app, native, join } = options;
  const named = programOf(first);
  if ((url ?? attach ?? app) !== undefined || (first && !named && ("app" in first || "goto" in first)))
    return undefined;
  if (named !== undefined && variablesIn(named).length === 0) return named;
  const hasPage = (project.url ?? project.serve ?? project.app) !== undefined;
  return (native ?? join) !== undefined || !hasPage ? programsOf(options, project)[0]?.name : undefined;
}

/** Finds before the first step that one of them names a program which the run does not have. */
export function refuseUnknownPrograms(actions: Action[], programs: NativeProgram[]): void {
  const names = programs.map(({ name }) => name);
  const unknown = actions
    .flatMap((action) => programOf(action) ?? [])
    .find((name) => variablesIn(name).length === 0 && !names.some((known) => isSameName(known, name)));
  if (unknown !== undefined) throw new InputError("no-app", unknownProgram(unknown, names));
}

/** A flag that no take or flow of a run makes use of would pass for a test of that program. */
export function refuseUnusedPrograms(options: RunOptions, jobs: { project: Project; actions?: object[] }[]): void {
  const isUsed = (place: number): boolean =>
    jobs.some(({ project, actions = [] }) => {
      const { name = "" } = programsOf(options, project, programOf(actions[0]))[place] ?? {};
      return actions
        .flatMap((action) => programOf(action) ?? [])
        .some((used) => isSameName(used, name) || variablesIn(used).length > 0);
    });
  const unused = [options.native ?? [], options.join ?? []].flat().find((_, place) => !isUsed(place));
  if (unused === undefined || jobs.length === 0) return;
  const names = [...new Set(jobs.flatMap(({ actions = [] }) => actions.flatMap((action) => programOf(action) ?? [])))];
  const hint =
    names[0] === undefined ? "" : ` To use it for "${names[0]}", write it as ${shellWord(`${names[0]}=${unused}`)}.`;
  throw new InputError("usage", `No step goes on in the program "${unused}".${hint}`);
}
