import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { KEY_VARIABLES } from "../../../agent/models/providers.ts";
import { prepareGoalWithSkills } from "../../../agent/skills/goal-with-skills.ts";
import { InputError } from "../../../base/errors.ts";
import { textOf } from "../../../base/text-file.ts";
import { loadProject } from "../../../config/project.ts";
import type { TakeResult } from "../../../diff/result.ts";
import type { FlowOptions } from "../../../flow/job.ts";
import { startWindowOf, withWindow } from "../../../runner/runner.ts";
import { valuesOf } from "../../../schema/inputs.ts";
import { Approver } from "../../approval.ts";
import { type GoalFlags, goalOptionsOf } from "../../declarations/goal-options.ts";
import { announce } from "../../progress.ts";

function schemaAt(path: string): object {
  const text = /^\s*\{/.test(path) ? path : textOf(readFileSync(path), path);
  try {
    const schema: unknown = parse(text);
    if (schema instanceof Object && !Array.isArray(schema)) return schema;
  } catch (cause) {
    throw new InputError("invalid-schema", `--schema is neither JSON nor YAML: ${(cause as Error).message}`, { cause });
  }
  throw new InputError(
    "invalid-schema",
    '--schema takes a JSON Schema, such as { "type": "object", "properties": { … } }.',
  );
}

export async function recordGoal(
  goal: string,
  path: string,
  flags: GoalFlags,
  options: FlowOptions,
): Promise<TakeResult> {
  const { verify, signal } = options;
  const start = startWindowOf(options, loadProject(path));
  const approver = new Approver(signal);
  const approve = flags.approve === true ? "step" : flags.approve;
  const prepared = await prepareGoalWithSkills(
    {
      ...goalOptionsOf(flags),
      goal,
      path,
      schema: flags.schema === undefined ? undefined : schemaAt(flags.schema),
      approve,
      ask: approve || process.stdin.isTTY ? (request) => approver.ask(request) : undefined,
      signal,
    },
    verify,
  );
  announce(`Recording ${path}`);
  const spec = { ...start, variables: valuesOf(prepared.inputs) };
  return withWindow({ ...options, withheld: KEY_VARIABLES }, spec, ({ window, setup }) =>
    prepared.run(window, setup),
  ).finally(() => approver.close());
}
