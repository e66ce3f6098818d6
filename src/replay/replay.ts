import { rmSync } from "node:fs";
import { InputError } from "../base/errors.ts";
import { type Project, resultsFolder } from "../config/project.ts";
import { judgeReplay } from "../diff/compare-takes.ts";
import type { TakeResult } from "../diff/result.ts";
import { judgeTake } from "../diff/verdict.ts";
import type { RepairTarget } from "../recorder/planner.ts";
import { FailureLog } from "../runner/failure-log.ts";
import type { RunOptions } from "../runner/options.ts";
import { refuseUnusedPrograms } from "../runner/programs.ts";
import { commonFolder } from "../runner/results-folder.ts";
import { Runner } from "../runner/runner.ts";
import { select, type Selection } from "../runner/selection.ts";
import { resultOrFirstError, runSuite, type SuiteJob, type SuiteProgress, type SuiteRun } from "../runner/suite.ts";
import type { SuiteResult } from "../runner/suite-result.ts";
import { refuseUndeclared } from "../schema/inputs.ts";
import { findBrowser } from "../session/launch/find-browser.ts";
import { incompleteness } from "../take/completeness.ts";
import { headerAt, readTake, readTakeHeader, Take } from "../take/reader.ts";
import { baselineOf, replayableAt } from "./baseline.ts";
import { candidatesOf, type TakeCandidate } from "./candidates.ts";
import { saverAt, takeSaverOf } from "./find-saver.ts";
import { learnTake } from "./learn/learn-take.ts";
import { newTakePath } from "./new-take-path.ts";
import { baselineFor, onePerTake, THIS_PLATFORM, variantsOf } from "./platform-baselines.ts";
import { CutShort, refuseUnreachable, replayPageOf, replayTake } from "./replay-take.ts";
import { checkRetries, withRetries } from "./retries.ts";
import { FlowChecker } from "./source-flow.ts";
import { noticesOnRoutes } from "./stored-routes.ts";
import { liftMark, markSuperseded } from "./superseded.ts";

/** A model that mends targets. */
export interface Repairer {
  readonly kind: "repairer";
  /** @internal */
  repairTarget: RepairTarget;
}

export interface ReplayOptions extends RunOptions, Selection {
  /** Moves the takes to another origin, port or folder. */
  url?: string;
  /** For each other origin of the takes that has moved, such as an API's, where it is now. */
  mapOrigin?: Record<string, string>;
  /** Answers calls and forms from the take, and lets no write leave the browser. */
  offline?: boolean;
  /** With `false`, everything but pixels is compared. Otherwise a replay that cannot compare them does not pass. */
  pixels?: boolean;
  /** Finds what varies by itself on this build, and stores that in the takes. */
  learn?: boolean;
  /** From `repairer()`: lets a model name another element for a target that finds none. The verdict is then `changed`. */
  repair?: Repairer;
  /** Values for inputs. They go before `SAMETAKE_VAR_<NAME>`. With others than the recorded ones, pages are not compared. */
  vars?: Record<string, string>;
  /** The folder for the takes that this run leaves. Unless set: `.sametake/`. */
  out?: string;
  /** How many takes may run at a time. Unless set: 1. Those that share a `before` reset never overlap. */
  workers?: number;
  /** How often a take that did not pass is run again. Unless set: 0. One that then passes is `flaky`. */
  retries?: number;
  /** @internal The caller is going to accept the changes. */
  updates?: boolean | undefined;
  /** @internal The takes are done for their effect: nothing is reset or compared. */
  asWork?: boolean;
  /** @internal */
  progress?: SuiteProgress;
  /** @internal Told once the takes are checked, and before any runs. */
  onPlan?: (takes: { file: string; newTake: string }[]) => void;
}

/**
 * Replays takes, or folders of them. It resolves with every verdict, `failed` too. A take that could not be run has an
 * `error`, and if none could be run it rejects with the first.
 */
export async function replay(takes: string | readonly string[], options: ReplayOptions = {}): Promise<SuiteResult> {
  return resultOrFirstError(await replaySuite([takes].flat(), options));
}

/** @internal Every take is checked before anything starts, and none is held open meanwhile. */
export async function replaySuite(paths: readonly string[], given: ReplayOptions): Promise<SuiteRun> {
  const findSaver: ReplayOptions["findSaver"] = async (name, project) =>
    given.offline ? undefined : (takeSaverOf(name, project, given) ?? given.findSaver?.(name, project));
  // Offline there is no backend to reset.
  await using runner = new Runner({ ...given, findSaver, keepData: given.offline || given.asWork });
  const options = { ...given, browser: (await runner.givenBrowser()) ?? given.browser };
  const { vars = {}, out, learn, offline } = options;
  if (learn && offline) throw new InputError("usage", "Learning needs the live backend, so it cannot be done offline.");
  if (learn && options.repair)
    throw new InputError("usage", "Learning needs the build that was recorded, so it does not go with repairing.");
  checkRetries(options);
  const found = replayableAt(paths, out);
  const files = onePerTake(found.files);
  if (files.length === 0) throw new InputError("no-file", "There is no take to replay.");
  const flows = new FlowChecker(options);
  const all = candidatesOf(files, flows, { offline, rewrites: learn || options.updates });
  // Takes of several projects may have one name. All shards must tell them apart in the same way.
  const root = out === undefined ? undefined : commonFolder([...new Set(all.map(({ project }) => project.folder))]);
  using failures = new FailureLog("replay");
  const { takes, helpers } = select(all, options, failures);
  const likely = takes.map((take) => ({ take, path: likelyBaseline(take.file, options) }));
  flows.refuseChanged(
    likely.filter(({ take }) => !helpers.has(take)).map(({ path }) => ({ path, header: readTakeHeader(path) })),
  );
  const context = { root, flows, failures: options.asWork ? undefined : failures };
  const planned = likely.map(({ take, path }, place) => {
    // An older take may hover over the top left corner, as only a browser's first page does. So the first stay first.
    const staysFirst = place < (options.workers ?? 1) && headerAt(path)?.pointerAway === undefined;
    const timed = staysFirst ? { ...take, time: () => Number.MAX_SAFE_INTEGER } : take;
    return (helpers.has(take) ? helperOf : jobOf)(timed, path, context, options);
  });
  const jobs = planned.filter((job): job is ReplayJob => "places" in job);
  if (Object.keys(vars).length > 0)
    refuseUndeclared(vars, [
      ...new Set(files.flatMap((file) => Object.keys(readTakeHeader(likelyBaseline(file, options)).inputs))),
    ]);
  if ((options.native ?? options.join) !== undefined) {
    // A shard or a selection may have none of the takes that use it.
    const actionsOf = (file: string): object[] =>
      readTake(likelyBaseline(file, options)).steps.map(({ action }) => action);
    refuseUnusedPrograms(
      options,
      all.map(({ file, project }) => ({ project, actions: actionsOf(file) })),
    );
  }
  // What an earlier run left must not pass for this one's, in `accept` or in a merged report.
  for (const { places } of jobs) for (const place of places) markSuperseded(place);
  options.onPlan?.(jobs.map(({ file, places: [newTake] }) => ({ file, newTake })));
  const run = await runSuite(runner, planned, options);
  run.result.takes.at(-1)?.notices.push(...found.notices);
  return run;
}

/** @internal The baseline for the browser that is named. Any other is launched to fit the baseline, if it can be. */
export function likelyBaseline(file: string, { browser, headed }: Pick<ReplayOptions, "browser" | "headed">): string {
  const variants = variantsOf(file);
  if (typeof browser === "object") return baselineFor(variants, browser.session.info).path;
  const isNamed = variants.length > 1 && (browser ?? (headed || process.env.SAMETAKE_BROWSER));
  const flavour = isNamed ? findBrowser({ path: browser, headed }).flavour : undefined;
  return baselineFor(variants, { platform: THIS_PLATFORM, flavour }).path;
}

interface ReplayJob extends SuiteJob {
  /** Where its take goes, and where that of a run without `out` would. */
  places: [string, string];
}

interface JobContext {
  root: string | undefined;
  flows: FlowChecker;
  failures: FailureLog | undefined;
}

/** A take that was not chosen refuses nothing: the sign-in that an earlier run has saved may still be good. */
function helperOf(candidate: TakeCandidate, likely: string, { flows }: JobContext, options: ReplayOptions): SuiteJob {
  const job = { ...candidate, file: likely, signIn: saverAt(likely, { ...options, flows }) };
  try {
    const { url, flavour } = replayPageOf(baselineOf(readTake(likely), { ...options, flows }));
    return { ...job, startUrl: url, flavour };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { ...job, startUrl: candidate.project.url };
  }
}

function jobOf(
  candidate: TakeCandidate,
  likely: string,
  { root, flows, failures }: JobContext,
  options: ReplayOptions,
): ReplayJob {
  const { out, signal } = options;
  const { file, project } = candidate;
  if (out === undefined) resultsFolder(project.folder);
  const path = newTakePath(file, root ?? project.folder, out);
  const places: ReplayJob["places"] = [path, newTakePath(file, project.folder, undefined)];
  const job = { ...candidate, file: likely, places, signIn: saverAt(likely, { ...options, flows }) };
  const noted = (running: Promise<TakeResult>): Promise<TakeResult> => failures?.follow(candidate, running) ?? running;
  const checked = readTake(likely);
  if (checked.damage !== undefined && checked.steps.length === 0) {
    const result = judgeTake(checked);
    return { ...job, startUrl: undefined, run: () => noted(Promise.resolve(result)) };
  }
  const baseline = baselineOf(checked, { ...options, flows, project });
  refuseUnreachable(baseline, options);
  const spec = replayPageOf(baseline);
  const variants = variantsOf(file);
  // Only the browser itself can say what kind it is.
  const mustAsk = variants.length > 1 && spec.flavour !== "electron" && spec.program === undefined;

  const run = async (runner: Runner, copy: Project): Promise<TakeResult> => {
    try {
      const chosen = mustAsk ? baselineFor(variants, await runner.browserInfo(spec)).path : likely;
      using take = new Take(chosen);
      if (chosen !== likely) flows.refuseChanged([take]);
      // A baseline that is not whole can never pass.
      const retries = incompleteness(take) === undefined ? (options.retries ?? 0) : 0;
      const result = await withRetries(path, retries, (retry) => {
        if (options.learn) return learnTake(runner, take, path, { ...options, flows, project: copy });
        if (retry > 0) options.progress?.begun(`${likely}, attempt ${retry + 1}`);
        return replayTake(runner, take, path, { ...options, flows, retry, project: copy }).catch(
          async (error: unknown) => {
            // On a Grid it has been run again already, wherever that repeats no write.
            const isFinal = retry === retries || options.grid !== undefined || signal?.aborted;
            if (!(error instanceof CutShort) || isFinal) throw error;
            await runner.closeBrowsers();
            using partial = new Take(path);
            return { ...judgeReplay(take, partial), file: take.path, verdict: "failed" };
          },
        );
      });
      for (const place of places) liftMark(place);
      return {
        ...result,
        notices: [...result.notices, ...flows.noticesOn(take), ...noticesOnRoutes(take, project.settings.routes)],
      };
    } catch (error) {
      if (signal?.aborted) throw error;
      if (!(error instanceof CutShort) && headerAt(path)?.replayOf) rmSync(path);
      liftMark(path);
      throw error;
    }
  };
  return {
    ...job,
    startUrl: baseline.startUrl,
    flavour: spec.flavour,
    run: (runner, copy) => noted(run(runner, copy)),
  };
}
