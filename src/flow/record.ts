import { join, relative } from "node:path";
import { InputError } from "../base/errors.ts";
import { flowsBelow } from "../config/find-flows.ts";
import { loadFlow } from "../config/flow.ts";
import { settingsOf } from "../config/flow-settings.ts";
import { matrixVariants, type Variant, variantName, variantPath } from "../config/matrix.ts";
import { loadProject, type Project } from "../config/project.ts";
import { Library, type Skill } from "../config/skill-library.ts";
import type { TakeResult } from "../diff/result.ts";
import { FailureLog } from "../runner/failure-log.ts";
import { Runner } from "../runner/runner.ts";
import { flowTime, select, type Selection, signInsOf } from "../runner/selection.ts";
import { expectedTime } from "../runner/shard.ts";
import { runSuite, type SuiteJob, type SuiteOptions, type SuiteRun } from "../runner/suite.ts";
import { checkTakePath, takePathOf } from "../runner/take-path.ts";
import { mergeAccess } from "../schema/access.ts";
import { refuseUndeclared } from "../schema/inputs.ts";
import { recordedTime } from "../take/recorded-time.ts";
import { type FlowJob, flowJobOf, type FlowOptions } from "./job.ts";

/** Records one flow to one take. Its page is closed afterwards, and the runner's server and browser stay. */
export function recordFlow(runner: Runner, job: FlowJob, path: string): Promise<TakeResult> {
  return runner.withWindow(job, ({ window, setup }) => job.record(window, path, setup));
}

export interface SuiteRecording extends FlowOptions, SuiteOptions, Selection {
  /** Whether takes that are there may be replaced. */
  update?: boolean | undefined;
  /** Records one of them. */
  record: typeof recordFlow;
}

export interface FolderOptions extends SuiteRecording {
  /** The folder for the takes. Unless set, each goes beside its flow. */
  output?: string | undefined;
  /** Told of each file that is no flow. */
  onSkip(file: string): void;
}

/** Records every flow below a folder. All are checked before any browser starts. */
export async function recordFolder(folder: string, options: FolderOptions): Promise<SuiteRun> {
  const { output = folder } = options;
  const { flows, others } = flowsBelow(folder);
  for (const other of others) options.onSkip(other);
  if (flows.length === 0) throw new InputError("no-file", `There is no flow in ${folder}.`);

  const pathOf = (flow: string): string => takePathOf(join(output, relative(folder, flow)));
  const library = Library.around(options.skills, flows[0], folder);
  const takes = flows.flatMap((flow) => takesOf(library.link(loadFlow(flow)), pathOf(flow), options));
  return recordTakes(takes, options);
}

export interface PlannedTake {
  skill: Skill;
  file: string;
  variant?: Variant;
}

/** The take of a flow at `path`, or beside that one for each variant of its matrix. */
export function takesOf(skill: Skill, path: string, { device }: FlowOptions): PlannedTake[] {
  const variants = matrixVariants(skill.flow, loadProject(skill.flow.file.path), device);
  if (variants.length === 0) return [{ skill, file: path }];
  return variants.map((variant) => ({ skill, file: variantPath(path, variantName(variant)), variant }));
}

export async function recordTakes(takes: PlannedTake[], options: SuiteRecording): Promise<SuiteRun> {
  const { vars = {} } = options;
  const byFile = new Map<string, PlannedTake>();
  for (const take of takes) {
    const [other, flow] = [byFile.get(take.file), take].map((one) => one?.skill.flow.file.path);
    if (other !== undefined)
      throw new InputError("invalid-path", `${other} and ${flow} would both be recorded to ${take.file}. Rename one.`);
    byFile.set(take.file, take);
  }
  refuseUndeclared(vars, [...new Set(takes.flatMap(({ skill }) => Object.keys(skill.inputs)))]);

  const all = takes.map((take) => {
    const { skill, file, variant } = take;
    const { file: source, name, tags = [] } = skill.flow;
    const project = loadProject(source.path);
    return {
      ...take,
      project,
      signIns: signInsOf(mergeAccess(project.settings.project, settingsOf(skill, project, variant))),
      labels: () => ({ paths: [source.path, file], names: [name], tags }),
      time: () => flowTime(skill),
    };
  });
  using failures = new FailureLog("record");
  const { takes: chosen, helpers } = select(all, options, failures);

  const jobs = chosen.map((take): SuiteJob => {
    const { skill, file, variant, project, signIns } = take;
    const own = Object.entries(vars).filter(([name]) => Object.hasOwn(skill.inputs, name));
    // Each flow needs the reset, even in a window that is open already.
    const jobIn = (copy: Project): FlowJob => ({
      ...flowJobOf(skill, { ...options, variant, vars: Object.fromEntries(own) }, copy),
      prepare: true,
    });
    const time = (): number => {
      const recorded = recordedTime(file);
      return recorded ? expectedTime(recorded) : take.time();
    };
    const signIn: SuiteJob["signIn"] = async (worker, copy, path) => recordFlow(worker, jobIn(copy), path);
    const shared = { file, project, signIns, time, signIn };
    if (helpers.has(take))
      return { ...shared, file: skill.flow.file.path, startUrl: startOf(() => jobIn(project), project) };
    checkTakePath(file, options.update);
    const job = jobIn(project);
    return {
      ...shared,
      startUrl: job.url,
      run: async (worker, copy) =>
        failures.follow(take, options.record(worker, copy === project ? job : jobIn(copy), file)),
    };
  });
  await using runner = new Runner(options);
  await runner.givenBrowser();
  return await runSuite(runner, jobs, options);
}

/** A flow that was not chosen refuses nothing: the sign-in that an earlier run has saved may still be good. */
function startOf(job: () => FlowJob, project: Project): string | undefined {
  try {
    return job().url;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return project.url;
  }
}
