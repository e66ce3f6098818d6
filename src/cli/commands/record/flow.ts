import { InputError } from "../../../base/errors.ts";
import { ownCommand } from "../../../base/package.ts";
import { isFile, isFolder, shellWord } from "../../../base/paths.ts";
import { keepingRules } from "../../../control/keep-rules.ts";
import { recordAndMeasure } from "../../../control/record-and-measure.ts";
import { flowJobOf, skillAt } from "../../../flow/job.ts";
import { recordFolder, recordTakes, type SuiteRecording, takesOf } from "../../../flow/record.ts";
import { ITSELF } from "../../../report/save.ts";
import { refuseUnusedPrograms } from "../../../runner/programs.ts";
import { withRunner } from "../../../runner/runner.ts";
import { suiteResult } from "../../../runner/suite-result.ts";
import { checkTakePath, takePathOf } from "../../../runner/take-path.ts";
import { goalFlagIn, type GoalFlags } from "../../declarations/goal-options.ts";
import { checkDestinations, deliver, deliverSuite } from "../../deliver.ts";
import { type ResultFlags, runOptionsOf, type SelectionFlags, selectionOf } from "../../options.ts";
import { announce, suiteProgress, printStep } from "../../progress.ts";
import { stderr } from "../../terminal.ts";

interface RecordFlags extends GoalFlags, SelectionFlags, Omit<ResultFlags, "approve"> {
  output?: string;
  update?: boolean;
  watch?: boolean;
  /** True unless --no-learn is given. */
  learn?: boolean;
  workers?: number;
}

/** Here `--approve` is about the actions of a model. */
const resultFlagsOf = ({ json, report, junit }: RecordFlags): ResultFlags => ({ json, report, junit });

export async function record(flow: string | undefined, flags: RecordFlags, signal: AbortSignal): Promise<void> {
  const { goal, watch } = flags;
  if (watch && (flow ?? goal) !== undefined) throw new InputError("usage", "--watch takes neither a flow nor --goal.");
  const { shard, grep, grepInvert, tag, lastFailed } = flags;
  for (const [flag, value] of Object.entries({
    shard,
    grep,
    "grep-invert": grepInvert,
    tag,
    "last-failed": lastFailed,
  }))
    if (value !== undefined) throw new InputError("usage", `--${flag} goes with a folder of flows.`);
  if (flow !== undefined && goal !== undefined) throw new InputError("usage", "Give a flow or --goal, and not both.");
  if (flow === undefined && !goal?.trim() && !watch)
    throw new InputError("usage", 'Say what to record: a flow file, --goal "…" or --watch.');
  if (flow !== undefined && /\.take$/i.test(flow))
    throw new InputError(
      "usage",
      `${flow} is a take, not a flow. To do it again: ${ownCommand()} replay ${shellWord(flow)}`,
    );
  if (flow !== undefined || watch) refuseGoalFlags(flags);
  const path = flags.output ?? (flow && takePathOf(flow));
  if (path === undefined) throw new InputError("usage", "Say where the take goes, as with -o ship.take.");
  const options = { ...runOptionsOf(flags, signal), onStep: printStep };
  const skill = flow === undefined ? undefined : skillAt(flow, options.skills);
  const job = skill && flowJobOf(skill, options);
  if (job) refuseUnusedPrograms(options, [job]);
  checkDestinations(resultFlagsOf(flags));
  const variants = skill ? takesOf(skill, path, options).filter(({ variant }) => variant) : [];
  if (variants.length > 0) {
    if (isFolder(path) || /\.(ya?ml|json)$/i.test(path)) checkTakePath(path, true);
    const run = await recordTakes(variants, suiteOf(flags, signal));
    return void (process.exitCode = await deliverSuite(run, resultFlagsOf(flags), ITSELF));
  }
  checkTakePath(path, flags.update);

  if (job) announce(`Recording ${path}`);
  const result = await (job
    ? withRunner(options, (runner) => recordAndMeasure(runner, job, path, flags))
    : keepingRules(path, async () =>
        watch
          ? (await import("./watch.ts")).recordWatching(path, options)
          : (await import("./goal.ts")).recordGoal(goal ?? "", path, flags, options),
      ));
  process.exitCode = await deliver(suiteResult([result]), resultFlagsOf(flags), ITSELF);
}

export async function recordAll(folder: string, flags: RecordFlags, signal: AbortSignal): Promise<void> {
  const { output } = flags;
  if (flags.goal !== undefined) throw new InputError("usage", "--goal does not go with a folder of flows.");
  if (flags.watch) throw new InputError("usage", "--watch does not go with a folder of flows.");
  refuseGoalFlags(flags);
  if (output !== undefined && (/\.take$/i.test(output) || isFile(output)))
    throw new InputError("invalid-path", `For a folder of flows, -o takes a folder, not ${output}.`);
  checkDestinations(resultFlagsOf(flags));
  const run = await recordFolder(folder, {
    ...suiteOf(flags, signal),
    output,
    onSkip: (file) => stderr.note(`Skipping ${file}: it has no "steps".`),
  });
  process.exitCode = await deliverSuite(run, resultFlagsOf(flags), ITSELF);
}

function suiteOf(flags: RecordFlags, signal: AbortSignal): SuiteRecording {
  const { update, workers } = flags;
  return {
    ...runOptionsOf(flags, signal),
    ...suiteProgress("Recording", workers),
    update,
    workers,
    ...selectionOf(flags),
    record: (runner, job, path) => recordAndMeasure(runner, job, path, flags),
  };
}

function refuseGoalFlags(flags: GoalFlags): void {
  const flag = goalFlagIn(flags);
  if (flag) throw new InputError("usage", `${flag} goes with --goal. A flow needs no model.`);
}
