import { sha256 } from "../base/file-hash.ts";
import { isRecord } from "../base/json.ts";
import type { Action } from "../schema/action.ts";
import { withStepSettings } from "../schema/step-settings.ts";
import { mapStrings } from "../schema/variables.ts";
import type { Flow } from "./flow.ts";
import type { FlowStep, Recovery, Requirement } from "./flow-steps.ts";
import { type Skill, withUsed } from "./skill-library.ts";

/**
 * A hash of what a flow and its skills do. What only describes them does not count: comments, layout, notes, names, tags
 * and versions. Nor does what they leave out of comparisons, which a replay reads anew. Takes store it, so a field that a
 * flow does not use must never change it.
 */
export function flowHash(skill: Skill): string {
  const flows = Array.from(withUsed(skill), ({ flow }) => essenceOf(flow));
  return sha256(JSON.stringify(flows, withSortedKeys).normalize("NFC"));
}

function withSortedKeys(_: string, value: unknown): unknown {
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

const withPlainLineEnds = (text: string): string => text.replaceAll("\r\n", "\n");

function essenceOf({ url, inputs, outputs, settings, requires, steps, verify, recover }: Flow): object {
  // A secret's value is no part of a take, and could be guessed from a hash.
  const declared = Object.entries(inputs).map(([name, { type = "string", secret = false, default: value }]) => [
    name,
    { type, secret, default: secret ? undefined : value },
  ]);
  return {
    url,
    inputs: Object.fromEntries(declared),
    outputs: outputs && Object.keys(outputs).sort(),
    // Git may give a route's file other line ends on another machine.
    settings: {
      ...settings,
      mask: undefined,
      ignore: undefined,
      routes: mapStrings(settings.routes, withPlainLineEnds),
    },
    requires: requires.map(bareStep),
    steps: steps.map(bareStep),
    verify: verify.map(bareStep),
    recover: bareRecovery(recover),
  };
}

function bareStep(step: FlowStep | Requirement): object {
  const { place: _, path: __, ...all } = step;
  const rest = { ...all, settings: undefined, fromRecorder: undefined };
  if ("repeat" in step)
    return { ...rest, repeat: step.repeat.map(bareStep), until: bareStep(step.until), next: step.next.map(bareStep) };
  if ("use" in step) return { ...rest, recover: bareRecovery(step.recover) };
  const action = bareAction(step.action);
  if ("otherwise" in step)
    return { action, otherwise: Array.isArray(step.otherwise) ? step.otherwise.map(bareStep) : step.otherwise };
  const { fallbacks, verify, recover } = step;
  return {
    ...rest,
    action,
    fallbacks: fallbacks?.map(bareAction),
    verify: verify?.map(bareStep),
    recover: bareRecovery(recover),
  };
}

function bareAction(action: Action): object {
  return { ...withStepSettings(action, {}), note: undefined };
}

/** One alone is not hashed as a list, however it is written. */
function bareRecovery(recoveries: Recovery[] | undefined): object | undefined {
  const bare = recoveries?.map((recovery) => ({ ...recovery, steps: recovery.steps.map(bareStep) }));
  return bare?.length === 1 ? bare[0] : bare;
}
