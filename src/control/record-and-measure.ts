// Records a flow, and then measures its noise with control runs, as far as those may go unasked.
import { EnvironmentError, InputError } from "../base/errors.ts";
import { ownCommand } from "../base/package.ts";
import { shellWord } from "../base/paths.ts";
import { clockPinOf, describeClock } from "../diff/clock/decision.ts";
import { describeRules } from "../diff/excuses/sites.ts";
import type { Stability, TakeResult } from "../diff/result.ts";
import type { FlowJob } from "../flow/job.ts";
import type { KnownValues } from "../recorder/recording.ts";
import { type HurryPlan, withProof } from "../replay/hurry.ts";
import { type Measurement, measureTake } from "../replay/learn/control-loop.ts";
import { type ControlRun, ControlRunner } from "../replay/learn/control-run.ts";
import { isWorthProbing, probeClock, tryClock } from "../replay/pins/clock-trials.ts";
import { type ControlPlan, NOWHERE, planControlRuns } from "../runner/control-policy.ts";
import { isolates } from "../runner/options.ts";
import type { Runner } from "../runner/runner.ts";
import { extractsDownload } from "../schema/action.ts";
import type { Rule } from "../take/noise-rules.ts";
import { headerAt, readTake, Take } from "../take/reader.ts";
import { type ClockPin, type Header, type Step, withRules } from "../take/records.ts";
import { rewriteTake } from "../take/rewrite.ts";
import { keepingRules } from "./keep-rules.ts";

export interface MeasureOptions {
  /** With `false`, there are no control runs. */
  learn?: boolean | undefined;
  /** A flow that cannot be run again whole is not run again at all. */
  onlyWhole?: boolean | undefined;
  /** Told what the recording knew, and its take does not hold. */
  onKnown?: ((known: KnownValues) => void) | undefined;
}

/** A control run never changes the recording's verdict. */
export async function recordAndMeasure(
  runner: Runner,
  job: FlowJob,
  path: string,
  { learn = true, onlyWhole = false, onKnown }: MeasureOptions = {},
): Promise<TakeResult> {
  let known: KnownValues = { inputs: {}, redact: (text) => text };
  const onClose = (values: KnownValues): void => void (known = values);
  const result = await keepingRules(
    path,
    () =>
      runner.surviving(job, () =>
        runner.withWindow(job, ({ window, setup }) =>
          job.record(window, path, { ...setup, onClose, isBaseline: true }),
        ),
      ),
    (text) => known.redact(text),
  );
  onKnown?.(known);
  if (!learn || result.verdict !== "passed" || result.file !== path) return result;

  const stability = await measure(runner, job, path, known, onlyWhole).catch(
    async (error: unknown): Promise<Stability> => {
      runner.options.signal?.throwIfAborted();
      if (!(error instanceof Error)) throw error;
      // The browser may be what broke.
      await runner.closeBrowsers();
      const isOurs = error instanceof EnvironmentError || error instanceof InputError;
      const message = `A control run could not be made. ${known.redact(isOurs ? error.message : String(error))}`;
      return { status: "unmeasured", runs: 0, cause: "error", message };
    },
  );
  const { header, steps } = readTake(path);
  return {
    ...result,
    stability,
    clock: clockPinOf({ header, steps })?.cause === "none" ? undefined : describeClock({ header, steps }),
    rules: header.measured?.length ? describeRules(header.measured, steps) : undefined,
  };
}

async function measure(
  runner: Runner,
  job: FlowJob,
  path: string,
  { inputs }: KnownValues,
  onlyWhole: boolean,
): Promise<Stability> {
  using take = new Take(path);
  const { project, settings } = job;
  const isApp = take.header.browser.flavour === "electron";
  const plan = planControlRuns(take.steps, { project, isApp, hasTemporaryProfile: isolates(runner.options) });
  const unmeasured = (runs: number): Stability => ({ status: "unmeasured", runs, ...whyNot(plan, job, path) });
  if (plan.extent === "none" || (plan.extent === "part" && onlyWhole)) return unmeasured(0);
  const lastStep = plan.extent === "part" ? plan.lastStep : undefined;
  const isEchoing = ({ index, evidence }: Step): boolean => index <= (lastStep ?? 0) && evidence.echoed?.length !== 0;
  const measures = plan.extent === "whole" || take.steps.some(isEchoing);
  const probes = lastStep !== undefined && isWorthProbing(take, lastStep);
  if (!measures && !probes) return unmeasured(0);

  using control = new ControlRunner(runner, take, {
    overrides: { vars: inputs, justRecorded: { project, settings } },
    writable: plan.extent === "whole" ? plan.writable : NOWHERE,
    lastStep,
  });
  const found: Measurement = measures
    ? await measureTake(control, plan.extent === "whole" ? "recording" : "echoes")
    : { measuring: "echoes", runs: [], failed: [], rules: take.header.measured ?? [], unexplained: [] };
  const clockPin = await (probes ? probeClock(control, lastStep, found.rules) : tryClock(control, found));
  store(take, found, clockPin, plan.extent === "whole" && found.failed.length === 0);
  const runs = found.runs.length + found.failed.length;
  if (plan.extent === "part") return unmeasured(runs);
  const held = found.runs.find((run) => run.held !== undefined)?.held;
  if (held === undefined) return stabilityOf(found, runs);
  const message = `A control run would have sent ${held}, which was held. ${howToMeasure(job, path)}`;
  return { status: "unmeasured", runs, cause: "write", message };
}

/** It closes the take, since Windows does not replace a file that is open. */
function store(
  take: Take,
  { rules, replacement, proved = new Map() }: Measurement,
  clockPin: ClockPin | undefined,
  isWhole: boolean,
): void {
  take.close();
  // Another recording may have replaced it meanwhile.
  if (headerAt(take.path)?.time !== take.header.time) return;
  const changeStep = (step: Step): Step => withProof(step, proved.get(step.index));
  if (replacement) replace(take, replacement, rules, clockPin, proved);
  else if (clockPin || proved.size > 0 || rules.length > (take.header.measured?.length ?? (isWhole ? -1 : 0)))
    rewriteTake(take.path, take.path, (header) => withRules({ ...header, clockPin }, rules), changeStep);
}

/** The evidence is the run's. What the recording knew of its flow, and how long it had to wait, stays. */
function replace(
  recording: Take,
  run: ControlRun,
  rules: Rule[],
  clockPin: ClockPin | undefined,
  proved: HurryPlan,
): void {
  const { url, flow, settings } = recording.header;
  const changeHeader = (header: Header): Header =>
    withRules({ ...header, url, flow, settings, clockPin, replayOf: undefined }, rules);
  const changeStep = (step: Step): Step => {
    const { action, ms, outcome, folder, notices } = recording.steps[step.index] ?? step;
    return {
      ...withProof(step, proved.get(step.index)),
      action,
      folder,
      notices,
      // A replay marks a dead end as skipped, and its downloads are gone.
      outcome: outcome.status === "failed" || extractsDownload(action) ? outcome : step.outcome,
      // A replay that does not match yet waits as long as this says, and the run went on as soon as it matched.
      ms: { ...step.ms, settle: Math.max(ms.settle, step.ms.settle), late: Math.max(ms.late, step.ms.late) },
    };
  };
  rewriteTake(run.file, recording.path, changeHeader, changeStep, "keep", recording.end);
}

function stabilityOf({ failed, replacement, unexplained, unconfirmed }: Measurement, runs: number): Stability {
  const failures = failed.flatMap(({ failure }) =>
    failure ? [{ step: failure.step, kind: "failure" as const, message: failure.message }] : [],
  );
  const findings = (unexplained.length > 0 ? unexplained : [unconfirmed ?? []].flat())
    .flatMap(({ steps }) => steps)
    .flatMap(({ index, findings: own }) => own.map(({ kind, message }) => ({ step: index, kind, message })));
  const all = [...failures, ...findings].sort((a, b) => a.step - b.step);
  const unstable = [...new Map(all.map((one) => [`${one.step} ${one.message}`, one])).values()];
  return {
    status: unstable.length > 0 ? "unstable" : "stable",
    runs,
    ...(replacement && { replaced: true }),
    ...(unstable.length > 0 && { unstable }),
  };
}

function whyNot(plan: ControlPlan, job: FlowJob, path: string): Pick<Stability, "cause" | "message"> {
  if (plan.extent === "whole") return {};
  const { cause } = plan;
  if (cause === "profile")
    return { cause, message: `The profile is not a temporary one. To measure it in that profile: ${learning(path)}` };
  if (cause === "native")
    return { cause, message: `A desktop program is never run again unasked. To do that: ${learning(path)}` };
  if (cause === "app")
    return { cause, message: `An app can change data where that cannot be held. ${howToMeasure(job, path)}` };
  const what = cause.kind === "write" ? `sent ${cause.description}` : `is risky (${cause.description})`;
  return { cause: cause.kind, message: `Step ${cause.step} ${what}, and is not repeated. ${howToMeasure(job, path)}` };
}

const learning = (path: string): string => `${ownCommand()} replay ${shellWord(path)} --learn`;

function howToMeasure({ project }: FlowJob, path: string): string {
  return project.before === undefined
    ? `Reset the app's data with a "before" command in sametake.yaml, or repeat it with: ${learning(path)}`
    : `Only what goes to loopback or to the "url" of sametake.yaml is. To repeat it: ${learning(path)}`;
}
