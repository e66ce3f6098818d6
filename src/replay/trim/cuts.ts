import type { Side, Normalizer } from "../../diff/normalizer.ts";
import { isWrite } from "../../rules/writes.ts";
import { actionName } from "../../schema/action.ts";
import { hasEvent } from "../../schema/events.ts";
import { type Request, withoutTicks } from "../../schema/evidence.ts";
import { isProgramAddress } from "../../schema/programs.ts";
import type { Step } from "../../take/records.ts";

/** A run of steps that a take may do without. Two cuts lie apart, or one inside the other. */
export interface Cut {
  why: "dead-end" | "no-effect" | "detour";
  steps: number[];
}

/** These check or report something, or may do what leaves no evidence. */
const KEPT_IF_DONE = new Set(["expect", "checkpoint", "extract", "evaluate", "menu", "app"]);

/** The requests of a step that may have changed data, at any origin. */
export function writesOf({ evidence }: Step, side: Side, normalizer: Normalizer): Request[] {
  return evidence.requests.filter((request) => isWrite(request) && !normalizer.ignoresRequest(side, request));
}

function mustStay(step: Step, normalizer: Normalizer): boolean {
  const { index, action, outcome, evidence, breaks } = step;
  if (index === 0 || breaks || evidence.downloads.length > 0) return true;
  if (writesOf(step, "before", normalizer).length > 0) return true;
  // What a desktop program writes is not seen.
  if (isProgramAddress(evidence.url) && hasEvent(step, "touched")) return true;
  // An optional step sets its variable even when it is skipped.
  if (action.as !== undefined && action.optional === true) return true;
  return outcome.status === "done" && KEPT_IF_DONE.has(actionName(action));
}

/** What is done at a place, as on a canvas, may show in nothing but pixels. */
function hasDrawn({ action, outcome, evidence, fingerprint }: Step, before: Step | undefined): boolean {
  const isPlaced =
    fingerprint?.tag === "canvas" ||
    fingerprint?.place?.size !== undefined ||
    "by" in action ||
    ("drag" in action && "path" in action);
  return isPlaced && outcome.status === "done" && evidence.frame !== before?.evidence.frame;
}

/** Nothing can be seen of a page while a dialog is open, so such a step is like no other. */
function screenKey({ index, evidence: { url, title, layout, dialogs } }: Step): string {
  return dialogs.length > 0 ? String(index) : JSON.stringify([url, title, withoutTicks(layout)]);
}

/** What a take might do without, judged by its evidence alone. An inner cut comes before the one around it. */
export function findCuts(steps: readonly Step[], normalizer: Normalizer): Cut[] {
  const cuts: Cut[] = [];
  /** The way from the last step that must stay, without its loops. */
  let way: { index: number; key: string }[] = [];
  for (const step of steps) {
    const { index } = step;
    const key = screenKey(step);
    const back = way.findLastIndex((one) => one.key === key);
    const from = way[back]?.index;
    const stoodStill = back === way.length - 1;
    if (mustStay(step, normalizer) || hasDrawn(step, steps[index - 1])) way = [{ index, key }];
    else if (step.outcome.status !== "done") cuts.push({ why: "dead-end", steps: [index] });
    // That one quick run can do without a `wait` or a `pause` proves nothing about a slow one.
    else if (from === undefined || (stoodStill && ("wait" in step.action || "pause" in step.action)))
      way.push({ index, key });
    else if (stoodStill) cuts.push({ why: "no-effect", steps: [index] });
    else {
      cuts.push({ why: "detour", steps: steps.slice(from + 1, index + 1).map((one) => one.index) });
      way.length = back + 1;
    }
  }
  return cuts;
}
