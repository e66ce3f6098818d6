import { dirname } from "node:path";
import { nodesOf } from "../config/flow-settings.ts";
import type { FlowNode } from "../config/flow-steps.ts";
import type { Skill } from "../config/skill-library.ts";
import type { OwnPlanner, OwnTurn } from "../recorder/planner.ts";
import { isCheck } from "../schema/action.ts";
import { type Input, valuesOf } from "../schema/inputs.ts";
import { isSameName } from "../schema/programs.ts";
import { stepSettingsOf } from "../schema/step-settings.ts";
import { mapStrings } from "../schema/variables.ts";
import type { End } from "../take/records.ts";
import type { Steps } from "./failure.ts";
import { FlowInterpreter, type Strictness } from "./interpreter.ts";

export function plannerOf(begin: (turn: OwnTurn) => Steps<End>): OwnPlanner {
  let doing: Steps<End> | undefined;
  return {
    async next(turn) {
      const next = await (doing ??= begin(turn)).next(turn);
      return next.done ? { done: true, ...next.value } : next.value;
    },
  };
}

/** The last step of a flow, after the steps that use the skills which it is in. */
function endOf(skill: Skill): FlowNode[] {
  const last = skill.flow.verify.at(-1) ?? skill.flow.steps.at(-1);
  const used = last && "use" in last ? skill.uses.get(last) : undefined;
  return last ? [last, ...(used ? endOf(used) : [])] : [];
}

/** Marks the proposal with which a flow ends. One that ends in a loop has none, since any round may be its last. */
export function asBaseline(planner: OwnPlanner, skill: Skill): OwnPlanner {
  const nodes = nodesOf(skill);
  const end = endOf(skill).map((node) => nodes.indexOf(node));
  return {
    async next(turn) {
      const plan = await planner.next(turn);
      return "done" in plan || plan.flowSteps?.join() !== end.join() ? plan : { ...plan, endsBaseline: true };
    },
  };
}

/** A first step that only names the application which step 0 has opened is that step. */
export function begunIn(planner: OwnPlanner, application: string): OwnPlanner {
  return {
    async next(turn) {
      const plan = await planner.next(turn);
      const isOpening =
        turn.last.index === 0 && "action" in plan && "app" in plan.action && isSameName(plan.action.app, application);
      return isOpening && Object.keys(stepSettingsOf(plan.action)).length === 0 ? planner.next(turn) : plan;
    },
  };
}

/** Passes what steps go to, expect and wait for through `moved`. */
export function withAddresses(planner: OwnPlanner, moved: (text: string) => string): OwnPlanner {
  return {
    async next(turn) {
      const plan = await planner.next(turn);
      if ("done" in plan || !("goto" in plan.action || isCheck(plan.action))) return plan;
      return { ...plan, action: mapStrings(plan.action, moved) };
    },
  };
}

/** Proposes the steps of a flow or skill, and stops at the first failure that it does not recover from. */
export function skillPlanner(
  skill: Skill,
  inputs: Record<string, Input>,
  strictness: Strictness = "standard",
): OwnPlanner {
  return plannerOf(async function* (turn) {
    if (turn.last.outcome.status === "failed") return {};
    const run = new FlowInterpreter(turn, valuesOf(inputs), { folder: dirname(skill.flow.file.path), strictness });
    const { failure, outputs } = yield* run.call(
      skill,
      new Map(Object.keys(inputs).map((name) => [name, `\${${name}}`])),
      0,
    );
    const given = [...outputs].filter(([, { value }]) => value !== null || skill.flow.outputs);
    return {
      unfinished: failure?.message,
      outputs: Object.fromEntries(given.map(([name, { value }]) => [name, value])),
      skills: run.calls,
      notices: run.notices,
    };
  });
}
