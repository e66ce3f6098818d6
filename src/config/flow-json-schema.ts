// For editors. It is made from the vocabulary itself, and is looser where YAML's reading makes up the difference.
import * as z from "zod";
import { ACTIONS, TARGET_SLOTS } from "../schema/action.ts";
import { targetSchema } from "../schema/target.ts";
import { flowSchema } from "./flow.ts";
import { recoverySchema, repeatSchema, useSchema } from "./flow-steps.ts";

export function flowJsonSchema(): object {
  const steps: z.ZodType = z.lazy(() => z.array(step).min(1));
  const { expect: subject, state, value, count, timeout, compare, mask, ignore } = ACTIONS.expect.shape;
  const condition = z.union([
    ACTIONS.expect,
    subject,
    z.looseObject({ state, value, count, timeout, compare, mask, ignore }),
  ]);
  const oneOrMore = (one: z.ZodType): z.ZodOptional => z.union([one, z.array(one)]).optional();
  const recovery = recoverySchema.extend({ steps: steps.optional() });
  const recover = z.union([z.enum(["retry", "stop"]), steps, recovery, z.array(recovery).min(1)]).optional();
  const actions = Object.values(ACTIONS).map((action: z.ZodObject) => {
    const slots = Object.entries(action.shape).filter(([key]) => TARGET_SLOTS.includes(key));
    const lists = slots.map(([key, one]) => [key, z.union([one, z.array(targetSchema).min(1)])]);
    return action.extend({ ...Object.fromEntries(lists), verify: oneOrMore(condition), recover });
  });
  const step: z.ZodType = z.union([
    ...actions,
    useSchema.extend({ recover }),
    repeatSchema.extend({ repeat: steps, until: condition, next: steps.optional() }),
  ]);
  const requirement = z.union([
    ACTIONS.expect.extend({ otherwise: z.union([z.enum(["fail", "skip"]), steps]) }),
    condition,
  ]);
  const { inputs, outputs } = flowSchema.shape;
  const flow = flowSchema.extend({
    inputs: z.record(z.string(), inputs.unwrap().valueType.nullable()).optional(),
    outputs: z.union([outputs, z.record(z.string(), z.null().or(z.string()).or(z.object({})))]).optional(),
    requires: oneOrMore(requirement),
    steps,
    verify: oneOrMore(condition),
    recover,
  });
  const schema = z.toJSONSchema(flow, {
    target: "draft-7",
    io: "input",
    reused: "ref",
    unrepresentable: "any",
    override({ jsonSchema }) {
      // An editor reads `007` as a number, and knows no Unicode classes in patterns.
      if (jsonSchema.type === "string" && !jsonSchema.enum)
        Object.assign(jsonSchema, { type: ["string", "number", "boolean"] });
      delete jsonSchema.pattern;
    },
  });
  return { ...schema, title: "A sametake flow or skill" };
}
