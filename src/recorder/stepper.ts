import { milliseconds } from "../base/duration.ts";
import { inSpan, inSpanNow } from "../base/spans.ts";
import { loadProject, scratchFolder } from "../config/project.ts";
import type {
  ActionResult,
  AppWindow,
  Expectation,
  Observation,
  PerformOptions,
  RecordedElements,
  WindowState,
} from "../page/app-window.ts";
import { queryOf, type RecordedElement } from "../page/locate/resolve-target.ts";
import { pause } from "../protocol/cancel.ts";
import { HEALING_DELAY_MS, LONGEST_REPLAY_WAIT_MS } from "../rules/limits.ts";
import { type Action, extractsDownload, targetOf, withTarget } from "../schema/action.ts";
import { hasEvent } from "../schema/events.ts";
import type { Fingerprint } from "../schema/fingerprint.ts";
import { SHORTEST_IDENTIFYING } from "../schema/generalise.ts";
import type { Target } from "../schema/target.ts";
import { type Files, withFiles } from "../schema/upload-files.ts";
import { mapStrings, substitute, variablesIn } from "../schema/variables.ts";
import type { Step } from "../take/records.ts";
import { type BuiltStep, isDeadEnd, isPassedOver, type Repair, StepBuilder, type TakenStep } from "./build-step.ts";
import { pageReader } from "./page-reader.ts";
import type { ActionProposal, Explain, Proposal, UserProposal } from "./planner.ts";
import type { Scope } from "./scope.ts";
import { withLateMasks } from "./secrets/late-masks.ts";
import { redactSeen } from "./secrets/redaction.ts";
import { StepStyles } from "./step-styles.ts";

const LATENESS_MARGIN_MS = 50;

/** Turns proposals into steps: perform, observe, build. */
export class Stepper {
  readonly #window: AppWindow;
  readonly #scope: Scope;
  readonly #files: Files;
  readonly #builder: StepBuilder;
  readonly #styles: StepStyles;
  /** In a replay: when the last step would have ended, had it taken as long as when it was recorded. */
  #recordedEnd = 0;

  /** With `generalise`, the values of inputs become their variables in stored actions. */
  constructor(window: AppWindow, scope: Scope, files: Files, generalise: boolean, explain?: Explain) {
    this.#window = window;
    this.#scope = scope;
    this.#files = { ...files, downloaded: new Set() };
    this.#builder = new StepBuilder(scope, files.stored, generalise);
    this.#styles = new StepStyles(window, scope, explain);
  }

  async step(proposal: Proposal, signal: AbortSignal): Promise<BuiltStep> {
    const taken = await (proposal.source === "user" ? this.#watch(proposal, signal) : this.#take(proposal, signal));
    const built = this.#builder.build(taken);
    const { action, result } = taken;
    if ("as" in action && action.as !== undefined && built.step.outcome.status !== "failed")
      this.#scope.setOutput(action.as, result.output ?? "");
    if (extractsDownload(action)) this.#files.downloaded?.add(result.output);
    return built;
  }

  async #take(proposed: ActionProposal, signal: AbortSignal): Promise<TakenStep> {
    const proposal = { ...proposed, action: await this.#window.queries.pin(proposed.action) };
    const action = proposal.performed ? this.#scope.resolve(proposal.action) : this.#resolve(proposal.action);
    const result = proposal.performed ?? (await this.#perform(proposal, action, signal));
    // A password that was typed has to be known before the page is looked at.
    const stored = this.#builder.storedAction(proposal.action, result);
    let hasMatched = false;
    const expected = expectationOf(proposal, this.#scope, (matches) => (hasMatched = matches));
    const observation = await this.#observe(proposal, action, result, expected, signal);
    const hasFailed = result.failure && !isPassedOver(proposal, result);
    const kept = hasFailed
      ? {}
      : await inSpan("compare", this.#styles.after(proposal, action, observation, hasMatched, signal));
    return { proposal, action, stored, result, observation, kept };
  }

  async #watch(proposal: UserProposal, signal: AbortSignal): Promise<TakenStep> {
    const { template, result, observe } = await proposal.finish(this.#scope, signal);
    const action = this.#scope.resolve(template);
    const stored = this.#builder.storedAction(template, result);
    return { proposal: { action: template }, action, stored, result, observation: observe() };
  }

  #resolve(template: Action): Action {
    return withFiles(this.#scope.resolve(template), this.#files);
  }

  async #perform(
    proposal: ActionProposal,
    action: Action,
    signal: AbortSignal,
  ): Promise<ActionResult & { repair?: Repair }> {
    const recorded = proposal.source === "baseline" ? proposal.recorded : undefined;
    // Where the page changed by itself before a step was recorded, it gets the time to do so again.
    const late = Math.min(recorded?.ms.late ?? 0, LONGEST_REPLAY_WAIT_MS);
    if (late > 0) await pause(this.#recordedEnd + late + LATENESS_MARGIN_MS - performance.now(), signal);
    const { vars, plainValues } = this.#scope;
    const options = {
      startUrl: this.#window.start.url,
      folder: this.#files.folder,
      downloadFolder: () => this.#files.scratch ?? scratchFolder(loadProject().folder),
      vars,
      values: plainValues.map(([, value]) => value).filter((value) => value.length >= SHORTEST_IDENTIFYING),
      recorded: recordedElements(proposal, this.#scope),
      clock: recorded?.clock,
      readOnly: proposal.readOnly === true,
      // A failure that the recording got over is repeated only if it touched the page.
      skip: recorded !== undefined && isDeadEnd(proposal) && !hasEvent(recorded, "touched"),
      repair: this.#repairer(proposal, signal),
    };
    const result = await inSpan("action", this.#window.perform(action, options, signal));
    if (recorded) this.#recordedEnd = performance.now() + recorded.ms.settle + recorded.ms.capture;
    return result;
  }

  #observe(
    proposal: ActionProposal,
    action: Action,
    result: ActionResult,
    expected: Expectation | undefined,
    signal: AbortSignal,
  ): Promise<Observation> {
    const options = {
      settle: !result.failure || isPassedOver(proposal, result),
      timeout: action.timeout === undefined ? 0 : milliseconds(action.timeout),
      expected,
      awaitsLateTimers: !result.failure && (proposal.endsBaseline === true || expected?.lateTimers !== undefined),
      secrets: this.#scope,
      mask: action.mask,
    };
    return this.#window.observe(result, options, signal);
  }

  /** Asks the planner for another element. What only checks is never repaired. */
  #repairer(proposal: ActionProposal, signal: AbortSignal): PerformOptions<Repair>["repair"] {
    const { action, repairTarget, reason } = proposal;
    const isCheck = action.optional || "expect" in action || "wait" in action;
    if (!repairTarget || isCheck || isDeadEnd(proposal) || isNamedByInput(targetOf(action))) return undefined;
    return async (message, objectionTo) => {
      const reader = pageReader(this.#window, this.#scope);
      const objection = async (chosen: Target): Promise<string | undefined> => {
        const why = await objectionTo(substitute(chosen, this.#scope.variables));
        return why && reader.redact(why);
      };
      const recorded = proposal.source && proposal.recorded.fingerprint;
      const found = await repairTarget({
        ...reader,
        action,
        reason,
        recorded,
        message: reader.redact(message),
        objection,
        signal,
      });
      const template = found && withTarget(action, found.target);
      return template && { ...found, template, action: this.#resolve(template) };
    };
  }
}

/** An element that an input names is data, and no other element is that. */
function isNamedByInput(target: Target | undefined): boolean {
  return target !== undefined && variablesIn({ ...queryOf(target), within: undefined }).length > 0;
}

/** With the same inputs, the fingerprints of an earlier run confirm or heal the targets. */
function recordedElements(proposal: ActionProposal, { variables, secrets }: Scope): RecordedElements | undefined {
  if (!proposal.source) return undefined;
  const { action, recorded, sameInputs } = proposal;
  const elementOf = (fingerprint: Fingerprint | undefined, target: Target | undefined): RecordedElement | undefined =>
    sameInputs && fingerprint
      ? {
          fingerprint: mapStrings(fingerprint, (text) => secrets.reveal(text)),
          values: variablesIn(target).map(({ name }) => substitute(`\${${name}}`, variables)),
          patience: recorded.ms.locate + HEALING_DELAY_MS,
        }
      : undefined;
  return {
    element: elementOf(recorded.fingerprint, targetOf(action)),
    destination: elementOf(recorded.destination, "drag" in action ? action.to : undefined),
    formerly: isNamedByInput(targetOf(action)) ? undefined : recorded.fingerprint,
    drawn: [recorded.fingerprint, recorded.destination].some((print) => print?.drawn),
    renames: proposal.source === "cache",
  };
}

function expectationOf(
  proposal: ActionProposal,
  { secrets }: Scope,
  onCompared: (matches: boolean) => void,
): Expectation | undefined {
  // A step that is not compared settles as it does in a recording, and waits for nothing that it once showed.
  if (proposal.source !== "baseline" || proposal.action.compare === false) return undefined;
  const { recorded, isLast, sameInputs, matches } = proposal;
  const { ms, harmlessTimers, evidence }: Step = recorded;
  const isAsRecorded = (state: WindowState): boolean => {
    const masked = withLateMasks(state, secrets);
    const isSame = matches(redactSeen(masked.evidence, secrets), masked.png);
    onCompared(isSame);
    return isSame || proposal.differsAsBefore?.() === true;
  };
  return {
    ms: ms.late + ms.locate + ms.settle,
    captureMs: ms.capture,
    harmlessTimers,
    hurry: proposal.hurry,
    moving: evidence.masks.filter(({ reason }) => reason === "picture").map(({ box }) => box),
    settled: !hasEvent(recorded, "unsettled"),
    allAnswered: evidence.requests.every(({ status, error }) => status !== undefined || error !== undefined),
    waitedBriefly: evidence.passing === undefined,
    watched: evidence.watched !== undefined,
    isLast,
    restsFirst: proposal.restsFirst === true && evidence.passing !== undefined,
    lateTimers: evidence.lateTimers,
    hasParts: evidence.parts !== undefined,
    matches: sameInputs ? (state) => inSpanNow("compare", () => isAsRecorded(state)) : undefined,
  };
}
