import type { Cause } from "../schema/cause.ts";
import type { Box } from "../schema/evidence.ts";

/**
 * `passed`: every step was done, and the evidence is the same. `changed`: every step was done, and there are findings.
 * `failed`: a step could not be done, or an `expect` did not hold. `flaky`: a take passed only when it was retried.
 */
export type Verdict = "passed" | "flaky" | "changed" | "failed";

/** The verdict from which a run counts as a failure. */
export type FailOn = Exclude<Verdict, "passed">;

/** @internal From the best to the worst. */
export const VERDICTS: readonly Verdict[] = ["passed", "flaky", "changed", "failed"];

/** Later versions may add kinds. */
export type FindingKind =
  | "target"
  | "assertion"
  | "healed"
  | "pixels"
  | "text"
  | "network"
  | "storage"
  | "console"
  | "navigation"
  | "dialog"
  | "download";

export interface Finding {
  kind: FindingKind;
  /** One sentence that a person can act on. */
  message: string;
  before?: string;
  after?: string;
  /** For a request that differs: in what. */
  part?: "query" | "header" | "body" | "status" | "answer";
  /** Where it is in the frame: x, y, width and height in CSS pixels. */
  box?: Box;
  /** For a change that lasts: the last step that shows it. It is told only in the first. */
  lastsUntil?: number;
  /** For one in which only times, durations, UUIDs or keys differ. */
  suggestion?: Suggestion;
  cause?: Cause;
}

/** The findings that have one cause. */
export interface CauseGroup {
  cause: Cause;
  /** The cause in words, and how widely it shows. */
  message: string;
  /** How many steps show it, in all takes. */
  steps: number;
  /** `take` is a take's `file`, and `finding` an index into that step's findings. */
  findings: { take: string; step: number; finding: number }[];
}

/** What to do about a finding if it is noise. */
export interface Suggestion {
  message: string;
  /** One line of YAML, and where it goes: on the finding's step, at the top level of the flow, or in `sametake.yaml`. */
  rule?: string;
  scope?: "step" | "flow" | "project";
  /** Beside a rule: the advice to run `--learn`, for a take whose noise was never measured. */
  learn?: string;
}

/** A difference that is no finding. */
export interface Excuse {
  /**
   * `traced`: the value has an origin in its own run, as a new order's id has. `measured`: it varied between runs of the
   * recorded build. `declared`: a `mask`, an `ignore` or the step's own setting says so.
   */
  reason: "traced" | "measured" | "declared";
  message: string;
  before?: string;
  after?: string;
  /** Where it is in the frame. */
  box?: Box;
}

export interface StepResult {
  /** 0 opens the start URL. */
  index: number;
  /** The index of the step of the old take that it was compared with, if there is one. */
  beforeIndex?: number;
  /** The action's name, such as `click`. */
  action: string;
  /** The whole action in words. */
  description: string;
  /** The file and line that the step came from. */
  place?: string;
  verdict: Verdict;
  ms: number;
  findings: Finding[];
  /** The differences that were excused, if there are any. */
  excuses?: Excuse[];
  /** In the JSON of the command line: how many further excuses the step has. */
  unlistedExcuses?: number;
  /** What came of the action in this run, in sentences. */
  feedback: string[];
  /** Where a replay had to choose or refuse: the elements that it weighed, and why each but the chosen one lost. */
  candidates?: { element: string; lost?: string }[];
}

/** What a goal has cost. */
export interface Effort {
  /** Requests to the model. */
  calls: number;
  /** Steps that came from the cache. */
  cachedSteps: number;
  /** `cached` is the part of `input` that the provider read from its prompt cache. */
  tokens: { input: number; output: number; cached: number };
  /** Time by phase. */
  ms: { model: number; view: number; locate: number; act: number; settle: number; capture: number };
}

/** What the control runs of a recording showed. */
export interface Stability {
  /** `stable`: each control run passed, by the take's rules. `unmeasured`: the flow was not run again, or only in part. */
  status: "stable" | "unstable" | "unmeasured";
  /** How many control runs were made. */
  runs: number;
  /** The recording was the odd one out, so the take holds a control run. */
  replaced?: boolean;
  /** What no rule explains. A `failure` is a step that a control run could not do. */
  unstable?: { step: number; kind: FindingKind | "failure"; message: string }[];
  /** Why noise was not measured, and in `message` how to have it measured. */
  cause?: "write" | "risky-step" | "profile" | "app" | "native" | "error";
  message?: string;
}

export interface TakeResult {
  /** In a comparison of two builds: its flow's file, and whether the change has added or edited that. */
  flow?: string;
  flowChange?: "added" | "edited";
  /** In a comparison: which variant of the flow's matrix it is, such as `Pixel 7, dark`. */
  variant?: string;
  /** The take that was recorded, replayed or, in a diff, compared with the first. */
  file: string;
  /** The take that this run left, where that is not `file`. */
  newTake?: string;
  verdict: Verdict;
  ms: number;
  /** What `extract` and `evaluate` gave, by their `as`. */
  outputs: Record<string, unknown>;
  /** Of a goal with a schema. */
  output?: unknown;
  /** Of a goal. */
  effort?: Effort;
  steps: StepResult[];
  /** Of a comparison: how many differences were excused, by their reason. */
  excused?: Record<Excuse["reason"], number>;
  /** Of a flow's recording. */
  stability?: Stability;
  /** Of a recording, and in `show`: the take's rules for what varies by itself, in words. */
  rules?: string[];
  /** With retries: the runs before this one, which did not pass. */
  attempts?: TakeResult[];
  /** Of a recording: whether replays pin the page's clock, and why. */
  clock?: string;
  /** Its change was approved, so it is no failure. Its verdict stays `changed`. */
  approved?: boolean;
  /** Notices inform, and never change a verdict. */
  notices: string[];
}

/** One of the two builds of a comparison. */
export interface ComparedSide {
  kind: "url" | "revision" | "working-tree";
  /** The URL or the revision as it was given, or `the working tree`. */
  name: string;
  /** Of a revision. For a branch as the base, it is the merge base. */
  commit?: string;
}

export interface Comparison {
  base: ComparedSide;
  head: ComparedSide;
  /** The flows that only the base has. They are not run. */
  deleted: string[];
  notices: string[];
}

/** @internal */
export function describeSide({ name, commit }: ComparedSide): string {
  return commit === undefined || commit.startsWith(name) ? name : `${name} (${commit.slice(0, 7)})`;
}

export interface Result {
  /** Of a comparison of two builds. Each take's `file` is then the base's, and its `newTake` the head's. */
  comparison?: Comparison;
  /** The worst verdict of the takes. */
  verdict: Verdict;
  takes: TakeResult[];
  /** Where findings have causes. */
  causes?: CauseGroup[];
  /** On the command line, where takes changed: the id of their change, and whether `--approve` had it. */
  approval?: { id: string; approved: boolean };
}

/** @internal */
export function worstVerdict(results: readonly { verdict: Verdict }[]): Verdict {
  return VERDICTS.findLast((wanted) => results.some(({ verdict }) => verdict === wanted)) ?? "passed";
}

/** @internal */
export function isFailure(verdict: Verdict, failOn: FailOn = "changed"): boolean {
  return VERDICTS.indexOf(verdict) >= VERDICTS.indexOf(failOn);
}

/** @internal What a person knows a result by: its take, or in a comparison its flow. */
export function nameOfTake({ file, flow, variant }: Pick<TakeResult, "file" | "flow" | "variant">): string {
  return flow === undefined ? file : variant === undefined ? flow : `${flow} (${variant})`;
}
