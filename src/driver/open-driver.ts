import type { Permissions } from "../agent/policy.ts";
import { SkillBox } from "../agent/skills/skill-box.ts";
import { InputError } from "../base/errors.ts";
import { parseStartUrl } from "../base/url.ts";
import type { Project } from "../config/project.ts";
import type { FlowOptions } from "../flow/job.ts";
import { type OpenWindow, Runner, startWindowOf } from "../runner/runner.ts";
import { environmentName, goalInputs, valuesOf } from "../schema/inputs.ts";
import { variableNameSchema } from "../schema/variables.ts";
import { Driver } from "./driver.ts";
import { LONGEST_OUTPUT } from "./reply.ts";
import type { Binding } from "./secret-origins.ts";

export type DriverOptions = FlowOptions & Permissions;

/** Nothing declares an outside agent's inputs, so each `SAMETAKE_VAR_*` is one. */
export function givenInputs(given: Record<string, string> = {}): Record<string, string> {
  const named = new Set(Object.keys(given).map(environmentName));
  const inherited = Object.entries(process.env).flatMap(([key, value]) => {
    const name = /^SAMETAKE_VAR_([A-Z_][A-Z\d_]*)$/.exec(key)?.[1];
    return name && value && !named.has(key) ? [[name.toLowerCase(), value] as const] : [];
  });
  return { ...Object.fromEntries(inherited), ...given };
}

/** Starts the app and the browser as `record` does, for an agent to drive. */
export async function openDriver(
  options: DriverOptions,
  project: Project,
  draft: string,
  signal: AbortSignal,
  binding?: Binding,
): Promise<Driver> {
  const { allowOrigins = [], allowEvaluate, allowUpload, allowMain } = options;
  const permissions = { allowOrigins: allowOrigins.map(parseStartUrl), allowEvaluate, allowUpload, allowMain };
  const skills =
    options.skills === undefined
      ? undefined
      : new SkillBox(options.skills, project.folder, options.verify, LONGEST_OUTPUT);
  const inputs = { ...skills?.inputs, ...goalInputs("", givenInputs(options.vars)) };
  // The environment gives `doorCode` as `doorcode` too.
  const secrets = new Set(Array.from(skills?.secretNames ?? [], environmentName));
  for (const [name, input] of Object.entries(inputs)) if (secrets.has(environmentName(name))) input.secret = true;
  const strange = Object.keys(inputs).find((name) => !variableNameSchema.safeParse(name).success);
  if (strange !== undefined)
    throw new InputError("invalid-input", `"${strange}" cannot name an input. Use letters, digits and _.`);
  const spec = startWindowOf(options, project, valuesOf(inputs));
  const setup = { draft, folder: project.folder, inputs, permissions, skills, signal, binding };
  const runner = new Runner({ ...options, signal });
  let opened: OpenWindow | undefined;
  const release = (): Promise<void> => Promise.resolve(opened?.close()).finally(() => runner.close());
  try {
    opened = await runner.openWindow(spec);
    return await Driver.start(opened, setup, release);
  } catch (error) {
    await release();
    throw error;
  }
}
