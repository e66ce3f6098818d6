import { dirname } from "node:path";
import * as z from "zod";
import { fillPort } from "../base/ports.ts";
import { startUrlSchema } from "../base/url.ts";
import type { Action } from "../schema/action.ts";
import { type InputDeclaration, inputSchema, misfit } from "../schema/inputs.ts";
import { readRouteFiles } from "../schema/route-files.ts";
import { type CheckedSettings, settingsSchema } from "../schema/settings.ts";
import { check } from "../schema/validation.ts";
import {
  malformedVariable,
  misplacedVariable,
  unknownVariable,
  variableNameSchema,
  variablesIn,
} from "../schema/variables.ts";
import { withAdvice } from "./flow-advice.ts";
import {
  type ActionStep,
  type Condition,
  everyStep,
  type FlowStep,
  type Path,
  type Recovery,
  type Requirement,
  StepReader,
  stepsToRecover,
  type UseStep,
} from "./flow-steps.ts";
import { type Matrix, matrixSchema } from "./matrix.ts";
import { ANY_PORT, foldersAround } from "./project.ts";
import { DevToolsRecording } from "./recorder-import/recording.ts";
import { isDevToolsRecording } from "./recorder-import/schema.ts";
import { YamlFile } from "./yaml-file.ts";

/** Text alone is the default, but nobody who writes `price: number` means that. */
const declarationSchema = z.union([
  inputSchema,
  z.string().transform((text): InputDeclaration => inputSchema.safeParse({ type: text }).data ?? { default: text }),
]);
const outputSchema = z.union([
  z.strictObject({ description: z.string().optional() }),
  z.string().transform((description) => ({ description })),
]);
const orEmpty = <T extends z.ZodType>(schema: T): z.ZodType<z.output<T>> =>
  z.preprocess((given) => given ?? {}, schema);

const tagSchema = z
  .string()
  .regex(/^@?[\p{L}\p{N}][\p{L}\p{M}\p{N}_.:/-]*$/u, "must be one word, such as smoke. Write several as [smoke, slow].")
  .transform((tag) => tag.replace(/^@/, ""));

export const flowSchema = z.strictObject({
  $schema: z.string().optional(),
  name: z.string().optional(),
  version: z.string().optional(),
  description: z.string().optional(),
  tags: z.union([z.array(tagSchema), tagSchema.transform((tag) => [tag])]).optional(),
  url: startUrlSchema.optional(),
  inputs: z.record(variableNameSchema, orEmpty(declarationSchema)).optional(),
  outputs: z
    .union([
      z.record(variableNameSchema, orEmpty(outputSchema)),
      z.array(variableNameSchema).transform((names) => Object.fromEntries(names.map((name) => [name, {}]))),
    ])
    .optional(),
  requires: z.unknown().optional(),
  steps: z.array(z.unknown()).min(1),
  verify: z.unknown().optional(),
  recover: z.unknown().optional(),
  matrix: matrixSchema.optional(),
  ...settingsSchema.shape,
});

/** A flow. One with a `version` is a skill. */
export interface Flow {
  file: YamlFile;
  name: string | undefined;
  version?: string | undefined;
  description?: string | undefined;
  tags?: string[] | undefined;
  url: string | undefined;
  inputs: Record<string, InputDeclaration>;
  /** Unless declared, all that it reads is its output. */
  outputs?: Record<string, { description?: string | undefined }> | undefined;
  settings: CheckedSettings;
  matrix?: Matrix | undefined;
  requires: Requirement[];
  steps: FlowStep[];
  verify: Condition[];
  /** For each step that has none of its own. */
  recover?: Recovery[] | undefined;
}

/** Reads a flow or a recording of Chrome's DevTools Recorder, and finds every fault that can be found in that file alone. */
export function loadFlow(path: string, source?: string): Flow {
  const file = new YamlFile(path, source);
  if (typeof file.value !== "object" || file.value === null || Array.isArray(file.value)) {
    throw file.error(
      [],
      `This ${file.value === null ? "file is empty" : "is not a flow"}. A flow has a "url" and a list of "steps".`,
    );
  }
  if (isDevToolsRecording(file.value)) {
    const { name, url, settings, steps } = new DevToolsRecording(file);
    return {
      file,
      name,
      url,
      inputs: {},
      settings,
      requires: [],
      steps: steps.map((step) => ({ ...step, path: [] })),
      verify: [],
    };
  }
  for (const key of ["serve", "before", "app", "native"]) {
    const hint = key === "app" ? ' To begin in a desktop program, make "app: NAME" the first step.' : "";
    if (key in file.value) throw file.error([key], `Only sametake.yaml holds commands: move "${key}" there.${hint}`);
  }
  const {
    $schema: _,
    name,
    version,
    description,
    tags,
    url,
    inputs = {},
    outputs,
    requires,
    steps,
    verify,
    recover,
    matrix,
    ...settings
  } = file.accept(withAdvice(check(flowSchema, file.value)));
  for (const [input, declaration] of Object.entries(inputs)) {
    const fault = declaration.default === undefined ? undefined : misfit(input, declaration, declaration.default);
    if (fault !== undefined) throw file.error(["inputs", input, "default"], fault);
  }
  file.refuse(misplacedVariable({ mask: settings.mask, overlays: settings.overlays }));
  if (settings.routes)
    settings.routes = file.accept(readRouteFiles(settings.routes, dirname(path), foldersAround(path)));

  const read = new StepReader(file);
  const flow = {
    file,
    name,
    version,
    description,
    tags,
    url: url === undefined || Object.hasOwn(inputs, "port") ? url : fillPort(url, ANY_PORT),
    inputs,
    outputs,
    settings,
    matrix,
    requires: read.requirements(requires, ["requires"]),
    steps: read.steps(steps, ["steps"]),
    verify: read.conditions(verify, ["verify"]),
    recover: read.recoveries(recover, []),
  };
  checkVariables(flow, () => undefined);
  return flow;
}

export function stepsOf({ requires, steps, verify, recover }: Flow): (ActionStep | UseStep)[] {
  return [...everyStep([...requires, ...steps, ...verify, ...stepsToRecover(recover)])];
}

export function actionsOf(flow: Flow): Action[] {
  return stepsOf(flow).flatMap((step) => ("action" in step ? [step.action, ...(step.fallbacks ?? [])] : []));
}

/**
 * Refuses a variable that is used before it has a value, and gives the names of all that the flow reads. `gives` names
 * the variables that a `use` sets. Where it cannot, the check ends there.
 */
export function checkVariables(
  flow: Flow,
  gives: (step: UseStep, readBefore: string[]) => string[] | undefined,
): string[] {
  const { file } = flow;
  const read: string[] = [];
  const requireKnown = (value: unknown, base: Path): void => {
    file.refuse(malformedVariable(value), base);
    const known = [...Object.keys(flow.inputs), ...read];
    const unknown = variablesIn(value).find((variable) => !known.includes(variable.name));
    if (unknown) throw file.error([...base, ...unknown.path], unknownVariable(unknown.name, known));
  };
  requireKnown(flow.url, ["url"]);
  requireKnown(flow.settings.routes, ["routes"]);
  for (const step of stepsOf(flow)) {
    if ("use" in step) {
      requireKnown({ with: step.with }, step.path);
      const given = gives(step, read);
      if (!given) return read;
      read.push(...given);
      continue;
    }
    for (const action of [step.action, ...(step.fallbacks ?? [])]) requireKnown(action, step.path);
    if ("as" in step.action && step.action.as !== undefined) read.push(step.action.as);
  }
  const unread = Object.keys(flow.outputs ?? {}).find(
    (name) => !read.includes(name) && !Object.hasOwn(flow.inputs, name),
  );
  if (unread !== undefined)
    throw file.error(
      ["outputs", unread],
      `No step gives the output "${unread}". Read it with "extract" and "as: ${unread}".`,
    );
  return [...new Set(read)];
}
