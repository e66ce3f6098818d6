import { dirname, join } from "node:path";
import { InputError } from "../base/errors.ts";
import { isFolder } from "../base/paths.ts";
import { parseStartUrl } from "../base/url.ts";
import { loadProject, resultsFolder } from "../config/project.ts";
import type { TakeResult } from "../diff/result.ts";
import type { AppWindow } from "../page/app-window.ts";
import { windowOf } from "../page/cdp-window.ts";
import type { Page } from "../page/page.ts";
import type { RecordingSetup } from "../recorder/recording.ts";
import type { Repairer } from "../replay/replay.ts";
import { recordWith } from "../runner/record-with.ts";
import { goalInputs, type Input } from "../schema/inputs.ts";
import { filesIn } from "../schema/upload-files.ts";
import { type ApprovalOptions, Approvals } from "./approvals.ts";
import { CachedSteps } from "./cache/cached-steps.ts";
import { GoalCache, goalTemplate } from "./cache/goal-cache.ts";
import { ModelPlanner } from "./model-planner.ts";
import { ModelSession } from "./model-session.ts";
import type { Model } from "./models/model.ts";
import { KEY_VARIABLES } from "./models/providers.ts";
import { OutputSchema } from "./output.ts";
import { type Permissions, Policy } from "./policy.ts";
import { instructionsFor } from "./prompt.ts";
import { repairWith } from "./repair.ts";
import type { Toolbox } from "./skills/toolbox.ts";
import { toolsFor } from "./tools.ts";

const SHORTEST_KEY = 12;
const MAX_STEPS = 30;
const MAX_TIME_MS = 15 * 60_000;

export interface ModelOptions {
  /** `provider:name`, or a language model of AI SDK 5, 6 or 7. Unless set: `SAMETAKE_MODEL`. */
  model?: string | { readonly specificationVersion: string; readonly modelId: string } | undefined;
  /** The provider's endpoint, where that is not its usual one. */
  baseUrl?: string | undefined;
  /** For a model without tool calls. */
  jsonMode?: boolean | undefined;
  /** `false` for a model that takes no screenshots. */
  images?: boolean | undefined;
}

export interface GoalOptions extends ModelOptions, Omit<Permissions, "allowMain" | "programs">, ApprovalOptions {
  /** What is to be done, in words. */
  goal: string;
  /** Where the take goes. One that is there is replaced only if the goal is reached. */
  path: string;
  /** Values that stay variables in the take, wherever the goal or the model spells them out. */
  vars?: Record<string, string> | undefined;
  /** Values that the model knows only as `${name}`. */
  secrets?: Record<string, string> | undefined;
  /** A JSON Schema or zod schema for the result's `output`. */
  schema?: object | undefined;
  /** The folder for the steps of goals that were reached, or `false`. Unless set: `.sametake/goals`. */
  cache?: string | false | undefined;
  /** A folder of skills that the model may call. The cache is then not used. */
  skills?: string | undefined;
  /** Unless set: 30. */
  maxSteps?: number | undefined;
  /** In milliseconds. Unless set: 15 minutes. */
  maxTime?: number | undefined;
  /** Input and output together. Unless set: no limit. */
  maxTokens?: number | undefined;
  /** Stops the run after the step that is under way. */
  signal?: AbortSignal | undefined;
}

/** The providers' code is slow to load, and a run from the cache never needs it. */
async function connect({
  model = process.env.SAMETAKE_MODEL,
  baseUrl,
  jsonMode,
  images,
}: ModelOptions): Promise<Model> {
  return (await import("./models/connect.ts")).connectModel({ model, baseUrl, jsonMode, images });
}

/** @internal A goal that has been checked, and has not begun. */
export interface Goal {
  inputs: Record<string, Input>;
  run: (window: Page | AppWindow, setup?: Pick<RecordingSetup, "onStep" | "wire">) => Promise<TakeResult>;
}

/** @internal */
export async function prepareGoal(options: GoalOptions, toolbox?: Toolbox): Promise<Goal> {
  const { path, vars = {}, secrets = {}, maxSteps = MAX_STEPS, maxTime = MAX_TIME_MS, maxTokens, signal } = options;
  if (typeof options.goal !== "string" || !options.goal.trim()) throw new InputError("usage", "The goal is empty.");
  if (isFolder(path)) throw new InputError("invalid-path", `${path} is a folder.`);
  if ((options.approve ?? "risky") !== "risky" && !options.ask) throw new InputError("usage", '"approve" needs "ask".');
  const inputs = { ...toolbox?.inputs, ...goalInputs(options.goal, { ...vars, ...secrets }) };
  for (const [name, input] of Object.entries(inputs)) if (toolbox?.secretNames.has(name)) input.secret = true;
  for (const [name, value] of Object.entries(secrets)) inputs[name] = { value, secret: true };
  const goal = goalTemplate(options.goal, inputs);
  const allowOrigins = options.allowOrigins?.map(parseStartUrl);
  const schema = options.schema && new OutputSchema(options.schema);
  const { folder } = loadProject(path);
  const cache =
    // A skill may loop, skip or have been edited, and so is no fixed list of steps.
    options.cache === false || toolbox
      ? undefined
      : new GoalCache(options.cache ?? join(folder, ".sametake", "goals"), goal, schema?.json);
  let connecting = cache?.isKnown ? undefined : Promise.resolve(await connect(options));
  const model: Model = async (request, until) => (await (connecting ??= connect(options)))(request, until);

  const run: Goal["run"] = async (subject, setup) => {
    const window = windowOf(subject);
    const { url: startUrl, credentials } = window.start;
    // A short one is a placeholder for a server that needs none, such as "ollama".
    const keys = KEY_VARIABLES.map((name) => process.env[name] ?? "").filter(({ length }) => length >= SHORTEST_KEY);
    credentials.push(...keys.map((value) => ({ name: "field:api_key", value })));
    await window.settled();
    const permissions = { ...options, allowOrigins, allowMain: window.reachesMain, programs: window.programs };
    const policy = new Policy(startUrl, window.url, permissions);
    const fixed = {
      instructions: instructionsFor(permissions, schema !== undefined, toolbox?.catalogue),
      tools: toolsFor(permissions, schema?.json, toolbox?.schema),
    };
    const files = { ...filesIn(".", dirname(path)), allowed: [folder] };
    const success = cache?.find(startUrl);
    const cached = success && CachedSteps.from(success, inputs, startUrl);
    const planner = new ModelPlanner({
      goal,
      inputs,
      policy,
      files,
      schema,
      toolbox,
      cached,
      isCached: cache !== undefined,
      modelSession: new ModelSession(model, fixed, maxTokens),
      approvals: new Approvals(options),
      examples: cached ? "" : (cache?.examples(startUrl) ?? ""),
      // What was allowed its steps once is not cut short by the default.
      maxSteps: options.maxSteps ?? maxSteps + (cached?.rest.length ?? 0),
      maxTime,
    });
    const recorded = { ...setup, path, goal, inputs, files, generalise: true, confinedTo: policy.origins, signal };
    const result = await recordWith(window, planner, recorded);
    if (cache && result.verdict === "passed") {
      if (options.cache === undefined) resultsFolder(folder);
      cache.keep(startUrl, path);
    }
    return result;
  };
  return { inputs, run };
}

/** For `replay`'s option `repair`. */
export async function repairer(options: ModelOptions = {}): Promise<Repairer> {
  const fixed = { instructions: instructionsFor({}, false), tools: toolsFor({}) };
  return { kind: "repairer", repairTarget: repairWith(new ModelSession(await connect(options), fixed)) };
}
