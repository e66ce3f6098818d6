// How a part of a flow fails.
import type { Recovery } from "../config/flow-steps.ts";
import type { ActionProposal, OwnTurn } from "../recorder/planner.ts";
import { troubles } from "../recorder/step-problems.ts";
import { hasEvent } from "../schema/events.ts";
import type { Step } from "../take/records.ts";

export interface FlowFailure {
  /** Missing where the last step says it all. */
  message?: string;
  /** False once anything may have taken effect. */
  mayRepeat: boolean;
  /** What a recovery's `on` may call it. Missing where no action failed, as when a loop has run out of rounds. */
  kinds?: string[];
  /** The recovery that has been tried on it in vain. */
  outlasted?: Recovery;
}

/** Yields proposals, is sent the turn after each, and gives a failure or nothing. */
export type Steps<T = FlowFailure | undefined> = AsyncGenerator<ActionProposal, T, OwnTurn>;

export function failureOf(step: Step): FlowFailure | undefined {
  const { status, error } = step.outcome;
  if (status !== "failed") return undefined;
  return {
    mayRepeat: !hasEvent(step, "touched") || "fill" in step.action,
    kinds: [...(error ? [error.kind] : []), ...(hasEvent(step, "behind-dialog") ? ["dialog"] : [])],
  };
}

/** What the strictest checking takes for a failure, although the action was done. */
export function faultsOf(step: Step): string[] {
  const thrown = step.evidence.console.some(({ kind, background }) => kind === "exception" && !background);
  return [
    ...troubles(step).filter((trouble) => !trouble.endsWith(" opened")),
    ...(thrown ? ["the page threw an exception"] : []),
  ];
}
