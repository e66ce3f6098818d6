import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { moveUrl, originOf, parseStartUrl } from "../base/url.ts";
import { actionsOf, loadFlow } from "../config/flow.ts";
import { flowHash } from "../config/flow-hash.ts";
import { settingsOf } from "../config/flow-settings.ts";
import { type Variant, variantName } from "../config/matrix.ts";
import { loadProject } from "../config/project.ts";
import { Library, type Skill, withUsed } from "../config/skill-library.ts";
import type { TakeResult } from "../diff/result.ts";
import type { AppWindow } from "../page/app-window.ts";
import type { Page } from "../page/page.ts";
import type { RecordingSetup } from "../recorder/recording.ts";
import { projectUrlOf, type RunOptions, startUrlOf } from "../runner/options.ts";
import { firstProgram, programsOf, refuseUnknownPrograms } from "../runner/programs.ts";
import { recordWith } from "../runner/record-with.ts";
import type { OpenPage, PageSpec } from "../runner/runner.ts";
import { type Action, refuseMain } from "../schema/action.ts";
import { type Input, refuseUndeclared, resolveInputs, valuesOf } from "../schema/inputs.ts";
import { BROWSER, programOf } from "../schema/programs.ts";
import { checkFiles, filesIn } from "../schema/upload-files.ts";
import { literal, substitute, type Variables, variablesIn } from "../schema/variables.ts";
import type { Strictness } from "./interpreter.ts";
import { asBaseline, begunIn, skillPlanner, withAddresses } from "./planner.ts";
import { noteCalls } from "./skill-stats.ts";

export interface FlowOptions extends RunOptions {
  /** The folder of skills. */
  skills?: string | undefined;
  verify?: Strictness | undefined;
  /** Other addresses of the app than the flow's start. Steps that name one of them go to where it starts in this run. */
  aliases?: string[] | undefined;
  /** Of a matrix. */
  variant?: Variant | undefined;
}

/** One run of a flow or skill that has been checked, and has not begun. */
export interface FlowJob extends PageSpec {
  inputs: Record<string, Input>;
  variables: Variables;
  /** All that it may do. */
  actions?: Action[];
  /** A take that `isBaseline` also has what long timers do after its last step. */
  record(
    window: Page | AppWindow,
    path: string,
    setup?: OpenPage["setup"] & Pick<RecordingSetup, "onClose" | "replayOf" | "explain"> & { isBaseline?: boolean },
  ): Promise<TakeResult>;
}

/** The flow in a file, with the skills that it uses. */
export function skillAt(path: string, skills?: string): Skill {
  return Library.around(skills, path).link(loadFlow(path));
}

/** `subject` is a flow's file, or the name of a skill. */
export function skillNamed(subject: string, skills?: string): Skill {
  const isFile = /\.(ya?ml|json)$/i.test(subject) || (existsSync(subject) && statSync(subject).isFile());
  return isFile ? skillAt(subject, skills) : Library.around(skills).get(subject);
}

/** Moves an address from one of the origins of `aliases` to that of `start`, also where an input holds the origin. */
function mover(aliases: string[], start: string | undefined, inputs: Record<string, Input>): (text: string) => string {
  const move = (text: string): string =>
    aliases.map((from) => moveUrl(text, originOf(from), originOf(start ?? from))).find((one) => one !== text) ?? text;
  return (text) =>
    move(text).replace(/^\$\{\s*([^}\s]+)\s*\}/, (variable, name: string) => {
      const { value = "", secret } = inputs[name] ?? {};
      return secret || move(value) === value ? variable : literal(move(value));
    });
}

function firstActionOf(skill: Skill): Action | undefined {
  const [first] = skill.flow.steps;
  const used = first && "use" in first ? skill.uses.get(first) : undefined;
  return used ? firstActionOf(used) : first && "action" in first ? first.action : undefined;
}

export function flowJobOf(skill: Skill, options: FlowOptions, project = loadProject(skill.flow.file.path)): FlowJob {
  const { vars = {}, allowMain, verify, device, variant } = options;
  const isMoved = options.url !== undefined;
  const { flow } = skill;
  refuseUndeclared(vars, Object.keys(skill.inputs));
  const inputs = resolveInputs(skill.inputs, vars);
  const variables = valuesOf(inputs);
  const folder = dirname(flow.file.path);
  const flows = Array.from(withUsed(skill), (used) => used.flow);
  for (const each of flows)
    checkFiles(actionsOf(each), each === flow ? variables : new Map(), filesIn(dirname(each.file.path), folder));
  const [actions, programs] = [flows.flatMap(actionsOf), programsOf(options, project)];
  refuseUnknownPrograms(actions, programs);
  if (!allowMain) refuseMain(actions, programs.length > 0);
  // A start URL with variables is stored with them.
  const written = flow.url && substitute(flow.url, variables);
  const program = written ? undefined : firstProgram(options, project, firstActionOf(skill));
  const usesPage = actions.some((action) => "app" in action && programOf(action) === undefined);
  const url =
    program === undefined ? startUrlOf(options, project, written) : usesPage ? projectUrlOf(project) : undefined;
  // With `${port}` the app is elsewhere in each run, and the steps that name its address go along.
  const aliases =
    options.aliases ?? (!isMoved && written && parseStartUrl(written) !== url ? [parseStartUrl(written)] : []);
  const moved = mover(aliases, url, inputs);
  const template = flow.url && moved(flow.url);
  const isTemplate = !isMoved && template && variablesIn(template).length > 0;
  const opening =
    isTemplate && parseStartUrl(substitute(template, variables)) === url ? { action: { goto: template } } : undefined;
  const source = {
    hash: flowHash(skill),
    skills: skill.uses.size > 0 ? skill.folders.map((one) => filesIn(one, folder).stored) : undefined,
    vars: Object.keys(inputs).filter(
      (name) => !inputs[name]?.secret && inputs[name]?.value !== skill.inputs[name]?.default,
    ),
    moved: isMoved || undefined,
    device,
    variant: variant && variantName(variant),
    tags: flow.tags,
  };
  const settings = settingsOf(skill, project, variant ?? { device });
  return {
    project,
    url,
    program,
    actions: program === undefined ? actions : [{ app: program }, ...actions],
    settings: { ...settings, routes: settings.routes?.map((route) => ({ ...route, url: moved(route.url) })) },
    inputs,
    variables,
    record(window, path, { isBaseline, ...extras } = {}) {
      const own = begunIn(skillPlanner(skill, inputs, verify), program ?? BROWSER);
      const steps = aliases.length > 0 ? withAddresses(own, moved) : own;
      const planner = isBaseline ? asBaseline(steps, skill) : steps;
      const setup = {
        ...extras,
        path,
        name: flow.version === undefined ? flow.name : skill.name,
        flow: { path: filesIn(flow.file.path, dirname(path)).stored, ...source },
        inputs,
        opening,
        files: filesIn(folder, dirname(path)),
      };
      return recordWith(window, planner, setup, (end) => noteCalls(project.folder, end.skills));
    },
  };
}
