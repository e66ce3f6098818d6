import { InputError } from "../base/errors.ts";
import { loadProject } from "../config/project.ts";
import type { Skill } from "../config/skill-library.ts";
import { type FlowJob, flowJobOf, type FlowOptions } from "../flow/job.ts";
import { startUrlOf } from "../runner/options.ts";
import { programsOf } from "../runner/programs.ts";
import { refuseUndeclared } from "../schema/inputs.ts";
import { readDataFile } from "./data-file.ts";
import { generate, type Recipe } from "./generate.ts";
import type { DecimalMark } from "./numbers.ts";
import { checkRows } from "./rows.ts";
import type { Table } from "./table.ts";

/** Where a batch's rows come from: a file, or else a recipe. */
export interface RowSource extends Partial<Recipe> {
  data?: string;
  decimal?: DecimalMark;
}

function tableOf({ inputs }: Skill, source: RowSource): Table {
  const { data, times, sequence, range } = source;
  if (data !== undefined) return readDataFile(data, Object.keys(inputs));
  if (times === undefined) throw new InputError("usage", "A batch needs its rows: pass --data FILE or --times N.");
  refuseUndeclared({ ...sequence, ...range }, Object.keys(inputs));
  return generate({ ...source, times });
}

/** Reads or makes the rows, and checks them all before any runs. */
export function planRows(skill: Skill, source: RowSource, options: FlowOptions): ReturnType<typeof checkRows> {
  const project = loadProject(skill.flow.file.path);
  // A start URL that is missing is no fault of a row.
  const hasProgram = programsOf(options, project).length > 0;
  if (options.url !== undefined || (skill.flow.url === undefined && !hasProgram)) startUrlOf(options, project);
  const jobFor = (vars: Record<string, string>): FlowJob => flowJobOf(skill, { ...options, vars }, project);
  const rules = { inputs: skill.inputs, vars: options.vars ?? {}, decimal: source.decimal, jobFor };
  return checkRows(tableOf(skill, source), rules);
}
