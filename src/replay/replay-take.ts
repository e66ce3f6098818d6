import { existsSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { draftPath, moveFile } from "../base/atomic-file.ts";
import { EnvironmentError, InputError } from "../base/errors.ts";
import { hashOf } from "../base/file-hash.ts";
import { ownCommand } from "../base/package.ts";
import { portablePath } from "../base/paths.ts";
import { inSpanNow } from "../base/spans.ts";
import { originOf, withoutOrigin } from "../base/url.ts";
import { hasLineCause } from "../diff/causes.ts";
import { pinsClockAt } from "../diff/clock/decision.ts";
import { judgeReplay } from "../diff/compare-takes.ts";
import type { TakeResult } from "../diff/result.ts";
import { Excuses } from "../diff/excuses/excuses.ts";
import { Normalizer } from "../diff/normalizer.ts";
import { comparesPixels } from "../diff/screen/missing-pixels.ts";
import { judgeTake } from "../diff/verdict.ts";
import type { Browser } from "../page/browser.ts";
import { hasRacingWrite } from "../page/network/write-order.ts";
import type { Backend } from "../page/network/backend.ts";
import type { Page } from "../page/page.ts";
import type { OwnPlanner, RepairTarget } from "../recorder/planner.ts";
import { Recording } from "../recorder/recording.ts";
import { SECRET_RULES } from "../rules/secret-names.ts";
import { isWrite } from "../rules/writes.ts";
import { appLaunch, type RunOptions } from "../runner/options.ts";
import { programsOf, refuseUnknownPrograms } from "../runner/programs.ts";
import type { PageSpec, Runner, StartOptions } from "../runner/runner.ts";
import { refuseMain } from "../schema/action.ts";
import { hasFailed } from "../schema/evidence.ts";
import { environmentName, valuesOf } from "../schema/inputs.ts";
import { isProgramAddress } from "../schema/programs.ts";
import type { Rule } from "../take/noise-rules.ts";
import { Take } from "../take/reader.ts";
import type { Step } from "../take/records.ts";
import { rewriteTake } from "../take/rewrite.ts";
import { type Baseline, baselineOf, type BaselineOverrides } from "./baseline.ts";
import { type Hurry, hurryOf } from "./hurry.ts";
import { RecordedBackend } from "./offline/recorded-backend.ts";
import { unseededSteps } from "./pins/seeds.ts";
import { flowFrom } from "./source-flow.ts";
import { TakePlanner } from "./take-planner.ts";

export interface ReplayTakeOptions extends BaselineOverrides {
  /** The take is the base's in a comparison of two live builds. */
  comparison?: boolean | undefined;
  /** How many attempts came before this one. */
  retry?: number | undefined;
  /** Only the `expect`s decide. */
  asWork?: boolean | undefined;
  repair?: { repairTarget: RepairTarget } | undefined;
  /** No wait of the app is skipped. */
  inRealTime?: boolean | undefined;
  /** Runs when the new take is whole, before its page is closed. */
  whileOpen?: ((recording: Recording) => Promise<void>) | undefined;
}

/** How a control run differs from any other replay. */
export interface ControlConditions {
  backend: Backend;
  /** In place of the take's own. */
  rules: Rule[] | undefined;
  lastStep: number | undefined;
  /** How far the page's clock is set back from the recorded one, in ms. */
  clockBack: number | undefined;
  stopwatchRate: number | undefined;
  restsFirst: boolean | undefined;
  /** In place of the run's own. */
  onStep(step: Step): void;
}

/** A replay lost its connection, and has left a take of how far it came. */
export class CutShort extends EnvironmentError {}

/** The page in which a take is replayed. */
export function replayPageOf({ take, project, settings, inApp, startUrl, program }: Baseline): PageSpec {
  const url = inApp || isProgramAddress(startUrl) ? undefined : startUrl;
  return { project, settings, url, program, flavour: take.header.browser.flavour };
}

/** Replays one take to `path`. A replay is a recording whose planner is an old take, and then a comparison of the two. */
export async function replayTake(
  runner: Runner,
  take: Take,
  path: string,
  options: ReplayTakeOptions = {},
): Promise<TakeResult> {
  const baseline = baselineOf(take, { ...runner.options, ...options });
  const { project, offline } = baseline;
  return runner.surviving({ project, offline, steps: take.steps }, () =>
    replayHurried(runner, baseline, path, options),
  );
}

/** Skips the app's own waits where it may. What then differs is judged by a run in real time. */
async function replayHurried(
  runner: Runner,
  baseline: Baseline,
  path: string,
  options: ReplayTakeOptions,
): Promise<TakeResult> {
  // A model would be asked twice.
  const hurry = options.inRealTime || options.asWork || options.repair ? undefined : hurryOf(baseline, runner.options);
  const first = await replayOnce(runner, baseline, path, options, hurry);
  if (first.verdict === "passed" || !hurry?.hasSkipped) return first;
  if (!hurry.isRepeatable) return { ...first, notices: [...first.notices, NOT_REPEATED] };
  // Until the second run has left its take, nothing may pass for its result.
  rmSync(path, { force: true });
  const second = await replayOnce(runner, baseline, path, options);
  const notices = second.verdict === "passed" ? [...second.notices, REPEATED] : second.notices;
  return { ...second, ms: first.ms + second.ms, notices };
}

const REPEATED = "A first run, which skipped the app's own waits, differed. This one was in real time.";
const NOT_REPEATED =
  "This run skipped the app's own waits. It was not done again in real time, since it may have changed data that the recording did not.";

async function replayOnce(
  runner: Runner,
  baseline: Baseline,
  path: string,
  options: ReplayTakeOptions,
  hurry?: Hurry,
): Promise<TakeResult> {
  const { take } = baseline;
  const spec = replayPageOf(baseline);
  await runner.prepare(spec);
  const start = performance.now();
  // Two runs may replay one take at the same time.
  const draft = draftPath(path);
  const judge = (): TakeResult => {
    using fresh = new Take(path, draft);
    return inSpanNow("compare", () => (options.asWork ? judgeTake(fresh) : judgeReplay(take, fresh)));
  };
  let judged: TakeResult | undefined;
  // Source maps are read only for findings, and can be only while the page is open.
  const whileOpen = async (recording: Recording): Promise<void> => {
    judged = judge();
    const findings = judged.steps.flatMap((step) => step.findings);
    if (findings.length > 0 && hurry?.isRepeatable) return;
    if (!findings.some((finding) => hasLineCause(finding) && !finding.cause?.inBase)) return;
    rewriteTake(draft, draft, (header) => header, undefined, "keep", undefined, await recording.stacks(true));
    judged = undefined;
  };
  try {
    await recordAgain(runner, baseline, draft, { ...runner.options, ...options, whileOpen, hurry }).catch(
      (error: unknown) => {
        if (!(error instanceof EnvironmentError && error.code === "disconnected" && existsSync(draft))) throw error;
        moveFile(draft, path);
        throw new CutShort(error.code, `${error.message}\n  Evidence: ${ownCommand()} show ${path}`, { cause: error });
      },
    );
    const result = judged ?? judge();
    moveFile(draft, path);
    const notices = [...result.notices, ...(options.asWork ? [] : adviceOn(baseline, result))];
    return {
      ...result,
      file: take.path,
      newTake: path,
      ms: Math.round(performance.now() - start),
      notices,
    };
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Does a take's steps again, and records that to `path`. `options` are those that the baseline was made with. */
export async function recordAgain(
  runner: Runner,
  baseline: Baseline,
  path: string,
  options: ReplayTakeOptions & { hurry?: Hurry | undefined },
  control?: ControlConditions,
): Promise<void> {
  const { take, startUrl, settings, inputs, files, inApp } = baseline;
  const { header } = take;
  const { offline, passedInputs, origins } = baseline;
  const replayOf = {
    path: portablePath(dirname(path), take.path),
    sha256: await hashOf(take.path),
    offline: offline || undefined,
    retry: options.retry || undefined,
    comparison: options.comparison,
    pixels: baseline.pixels ? undefined : false,
    otherInputs: passedInputs.length > 0 ? passedInputs : undefined,
    origins,
  };
  const backend = offline
    ? new RecordedBackend(baseline, new Normalizer(header, { ...header, url: startUrl, settings }))
    : undefined;
  const start = (browser: Browser, given: StartOptions): Promise<Page> => {
    if (inApp && !browser.session.isApp) throw notAnApp(take.path);
    const like = inApp ? take.steps[0]?.evidence : undefined;
    const recorded = {
      like,
      moment: header,
      pinsClock: settings.pins?.clock ?? pinsClockAt(take, Date.now()),
      clockBack: control?.clockBack,
      stopwatchRate: control?.stopwatchRate,
      skipsTime: options.hurry?.movesClock,
      ordersWrites: !offline && take.steps.some(({ evidence }) => hasRacingWrite(evidence)),
      unseeded: unseededSteps(baseline),
      backend: control?.backend ?? backend ?? given.backend,
      variables: valuesOf(inputs),
    };
    return browser.start(inApp ? undefined : isProgramAddress(startUrl) ? "about:blank" : startUrl, settings, {
      ...given,
      ...recorded,
    });
  };
  await runner.withWindow(
    { ...replayPageOf(baseline), prepare: false, start, moment: header },
    async ({ window, setup: { wire, onStep, beforeStep, signal } }) => {
      const today = {
        ...header,
        url: inApp ? window.url : startUrl,
        settings,
        browser: window.start.browser,
        clock: window.start.clock,
        time: Date.now(),
        secretRules: SECRET_RULES,
        replayOf,
      };
      // An app's window may show another URL today.
      const followed = inApp ? baselineOf(take, { ...options, shown: window.url }) : baseline;
      const comparison = { excuses: new Excuses(take, today, control?.rules), ...comparesPixels(header, today) };
      const planner = new TakePlanner(followed, comparison, {
        repairTarget: options.repair?.repairTarget,
        restsFirst: control?.restsFirst,
        hurry: options.hurry,
        explains: !control && !options.asWork,
      });
      const { name, goal, clockPin, measured, staysSignedIn } = header;
      const recording = await Recording.start(window, {
        path,
        name,
        goal,
        flow: flowFrom(take, path),
        clockPin,
        measured,
        confinedTo: header.confinedTo && [
          ...new Set([...header.confinedTo.map(baseline.moved), startUrl, window.url].map(originOf)),
        ],
        staysSignedIn,
        replayOf,
        inputs,
        files,
        opening: planner.proposal(0),
        donor: take,
        wire,
        beforeStep,
        onStep(step) {
          options.hurry?.noteStep(step);
          backend?.beginStep(step.index + 1);
          if (control) control.onStep(step);
          else onStep?.(step);
        },
        signal,
      });
      await recording.follow(upTo(control?.lastStep, planner), signal).finally(() => recording.close());
      await options.whileOpen?.(recording);
    },
  );
}

/** A run that is stopped short is unfinished, and so saves no sign-in. */
function upTo(lastStep: number | undefined, planner: OwnPlanner): OwnPlanner {
  if (lastStep === undefined) return planner;
  const unfinished = `The run was stopped after step ${lastStep}.`;
  return { next: (turn) => (turn.last.index < lastStep ? planner.next(turn) : { done: true, unfinished }) };
}

/** Refuses a take that needs an app, or an app's main process, which the run does not have. */
export function refuseUnreachable({ take, project, inApp, actions, program }: Baseline, options: RunOptions): void {
  const { browser, allowMain } = options;
  const programs = programsOf(options, project, program);
  refuseUnknownPrograms(actions, programs);
  if (inApp && typeof browser !== "object" && !appLaunch(options, project)) throw notAnApp(take.path);
  if (!(typeof browser === "object" ? browser.session.main : allowMain)) refuseMain(actions, programs.length > 0);
}

function notAnApp(take: string): InputError {
  return new InputError(
    "no-app",
    `${take} is a take of an Electron app, and a take starts no program. Name the app with --app or under "app" in sametake.yaml, or --attach to it.`,
  );
}

export function adviceOn(
  { take, project, otherInputs, passedInputs }: Baseline,
  { verdict, steps }: TakeResult,
): string[] {
  if (take.damage !== undefined) return [`Restore ${take.path}, or record it again.`];
  if (otherInputs.length > 0) {
    return otherInputs
      .filter((name) => !passedInputs.includes(name))
      .map((name) => `${environmentName(name)} gives the input "${name}" another value than the recorded one.`);
  }
  const [saved] = take.steps.flatMap(({ evidence }) => (isProgramAddress(evidence.url) ? evidence.downloads : []));
  const isAsked = steps.some(({ findings }) => findings.some(({ kind }) => kind === "dialog"));
  if (saved && project.before === undefined && isAsked)
    return [
      `The recording saved ${saved.name}. If this run found it there, remove it with a "before" command in sametake.yaml.`,
    ];
  const write = take.steps
    .flatMap(({ evidence }) => evidence.requests)
    .findLast((request) => isWrite(request) && !hasFailed(request) && !request.routed);
  const otherData = steps.some(({ findings }) =>
    findings.some(({ part, after }) => part === "answer" || (part === "status" && after?.startsWith("4"))),
  );
  const showsData =
    write?.type === "document" && steps.some(({ findings }) => findings.some(({ kind }) => kind === "text"));
  if (!write || project.before !== undefined || !(verdict === "failed" || otherData || showsData)) return [];
  return [
    `The recording changed the app's data (${write.method} ${withoutOrigin(write.url)}). ` +
      'If this run found it still changed, reset it with a "before" command in sametake.yaml.',
  ];
}
