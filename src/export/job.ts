import { dirname, isAbsolute, posix, resolve } from "node:path";
import { InputError } from "../base/errors.ts";
import { portablePath } from "../base/paths.ts";
import { type Action, checkAction, refsOf } from "../schema/action.ts";
import { programOf } from "../schema/programs.ts";
import { refuseRouteFiles } from "../schema/routes.ts";
import { type CheckedSettings, settingsSchema } from "../schema/settings.ts";
import { FOUND_SECRET, literal, mapStrings, partsOf } from "../schema/variables.ts";
import { finalFailure } from "../take/completeness.ts";
import { needsItsTest } from "../take/completeness.ts";
import type { Take } from "../take/reader.ts";
import type { Header, Step } from "../take/records.ts";

/** What a take did, without its evidence and its dead ends. Flows and specs are written from this. */
export interface ExportedFlow {
  header: Header;
  /** With its variables unresolved. */
  url: string;
  settings: CheckedSettings;
  /** From step 1. The paths of uploads start at the export's folder. */
  steps: { action: Action; step: Step }[];
}

/** Where an export goes, and who hears of what it leaves out. */
export interface ExportDestination {
  folder: string;
  notify(notice: string): void;
}

export function exportedFlowOf(take: Take, destination: ExportDestination): ExportedFlow {
  const { header, path } = take;
  const refuse = (what: string, why: string): InputError =>
    new InputError("invalid-take", `${what} cannot be exported by this version of sametake: ${why}`);
  const ofTest = needsItsTest(take);
  if (ofTest) throw new InputError("invalid-take", ofTest);
  const [opening, ...steps] = take.steps.flatMap((step) => {
    const checked = checkAction(step.action);
    if (!checked.ok) throw refuse(`Step ${step.index} of ${path}`, checked.problem.message);
    if (step.index > 0 && !belongs(checked.value, step, take, destination)) return [];
    return [{ action: withMovedFiles(checked.value, step, take, destination), step }];
  });
  if (!opening || !("goto" in opening.action || "app" in opening.action))
    throw new InputError("invalid-take", `${path} has no step that opens a page.`);
  const settings = settingsSchema.strip().safeParse(header.settings).data;
  if (!settings) throw refuse(path, "its settings are not valid.");
  refuseRouteFiles(settings.routes, path);
  // The tokens and cookies of routes' answers are not in the take, and become secret inputs.
  const inputs = { ...header.inputs };
  const asInput = (placeholder: string): string => {
    const name = placeholder.slice(2, -1).replace(/\W/g, "_");
    if (!Object.hasOwn(inputs, name))
      destination.notify(`A route answers with a secret, which is now the input "${name}".`);
    inputs[name] = { secret: true };
    return `\${${name}}`;
  };
  settings.routes = mapStrings(settings.routes, (text) => text.replace(FOUND_SECRET, asInput));
  if (take.end?.unfinished) destination.notify(`${path} was never finished. ${take.end.unfinished}`);
  if ("goto" in opening.action) return { header: { ...header, inputs }, url: opening.action.goto, settings, steps };
  // A flow says with its first step which program it begins in.
  const isSaid = programOf(steps[0]?.action) === programOf(opening.action);
  return { header: { ...header, inputs }, url: header.url, settings, steps: isSaid ? steps : [opening, ...steps] };
}

function belongs(action: Action, { index, outcome }: Step, take: Take, destination: ExportDestination): boolean {
  const isFinal = index === finalFailure(take)?.index;
  // A replay skips the failures that its baseline got over.
  const isDeadEnd = outcome.status === "failed" ? !isFinal : outcome.status === "skipped" && !action.optional;
  if (isDeadEnd) destination.notify(`Step ${index} is left out: it failed, and the recording went on without it.`);
  else if (refsOf(action).length > 0)
    destination.notify(`Step ${index} is left out: its ref names an element of one view, and that was not found.`);
  else {
    if (outcome.status === "failed") destination.notify(`Step ${index} failed when it was recorded, and is kept.`);
    return true;
  }
  return false;
}

function withMovedFiles(action: Action, step: Step, take: Take, destination: ExportDestination): Action {
  if (!("files" in action) || action.files === undefined) return action;
  const start = resolve(dirname(take.path), step.folder ?? ".");
  const way = literal(portablePath(destination.folder, start));
  const move = (file: string): string => {
    // What an earlier step gave, as a download's path, starts at no folder of the take's.
    const [first] = partsOf(file);
    const isOutput = typeof first === "object" && !Object.hasOwn(take.header.inputs, first.name);
    const moved = way === "" || isOutput || isAbsolute(file) ? file : posix.join(way, file);
    // A take may be a stranger's, and its export is run with none of a replay's limits.
    destination.notify(`Step ${step.index} ${"upload" in action ? "uploads" : "hands the app"} ${moved}.`);
    return moved;
  };
  return { ...action, files: typeof action.files === "string" ? move(action.files) : action.files.map(move) };
}
