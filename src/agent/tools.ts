import type { JSONSchema7 } from "@ai-sdk/provider";
import * as z from "zod";
import { STATED_RISKS } from "../rules/risk.ts";
import { ACTIONS } from "../schema/action.ts";
import { STEP_SETTING_KEYS } from "../schema/step-settings.ts";
import { placeSchema, targetSchema } from "../schema/target.ts";
import type { ModelRequest } from "./models/model.ts";
import type { Permissions } from "./policy.ts";

const { checkpoint: _, pause: _pause, evaluate, upload, menu, app, expect, ...always } = ACTIONS;
const LEFT_OUT = new Set([
  "optional",
  "note",
  "timeout",
  "modifiers",
  "at",
  "toAt",
  "scripted",
  "keys",
  "position",
  "process",
  "files",
  ...STEP_SETTING_KEYS,
]);
export const LONGEST_PLAN = 3;
/** Controls have refs. What these actions read may have none, so they are offered more ways to name it. */
const READING = new Set(["wait", "expect", "extract", "until"]);
const POINTING = new Set(["click", "hover", "drag", "to", "wheel", "tap"]);

const TEXT: JSONSchema7 = { type: "string" };
const FLAG: JSONSchema7 = { type: "boolean" };
const PAIR: JSONSchema7 = { type: "array", items: { type: "number" } };
const REASON: JSONSchema7 = { type: "string", description: "Why, in one short sentence." };
const RISK: JSONSchema7 = { type: "string", enum: [...STATED_RISKS] };
/** All that the prompt teaches. A server that enforces the schema lets a model write no other key. */
const TARGET = { ref: TEXT, text: TEXT, contains: TEXT, within: objectOf({ role: TEXT, text: TEXT }) };

function objectOf(properties: Record<string, JSONSchema7>, required?: string[]): JSONSchema7 {
  return { type: "object", properties, required };
}

/** Many servers refuse `$ref`, unions or patterns in a tool's schema, so each key is cut down to a plain type. */
function plain(key: string, schema: z.ZodType): JSONSchema7 {
  if (schema instanceof z.ZodOptional) return plain(key, schema.unwrap() as z.ZodType);
  if (READING.has(key)) {
    const url = key === "wait" || key === "expect" ? { url: TEXT } : undefined;
    return objectOf({ ...TARGET, role: TEXT, name: TEXT, ...url });
  }
  if (key === "window") return objectOf({ title: TEXT, url: TEXT });
  if (schema === targetSchema) return objectOf({ ...TARGET, ...(POINTING.has(key) && { point: PAIR }) });
  if (schema === placeSchema) return PAIR;
  if (key === "path") return { type: "array", items: PAIR };
  if (schema instanceof z.ZodEnum) return { ...TEXT, enum: schema.options };
  return schema instanceof z.ZodNumber ? { type: "integer" } : TEXT;
}

/** Every key of some actions, for one object. Small models fill that in better than a union. */
function keysOf(actions: z.ZodObject[]): Record<string, JSONSchema7> {
  const keys = actions.flatMap(({ shape }) => Object.entries(shape)).filter(([key]) => !LEFT_OUT.has(key));
  return Object.fromEntries(keys.map(([key, schema]) => [key, plain(key, schema)]));
}

/** What a model may call. Its answers are checked by the vocabulary itself, so these schemas only guide it. */
export function toolsFor(
  { allowEvaluate, allowUpload, allowMain, programs = [] }: Permissions,
  output?: JSONSchema7,
  calls?: JSONSchema7,
): ModelRequest["tools"] {
  const offered = [
    ...Object.values(always),
    ...(allowEvaluate ? [evaluate] : []),
    ...(allowUpload ? [upload] : []),
    ...(allowMain || programs.length > 0 ? [menu] : []),
    ...(programs.length > 0 ? [app] : []),
  ];
  const action = objectOf(
    {
      ...keysOf(offered),
      ...((allowUpload || programs.length > 0) && { files: TEXT }),
      ...(allowEvaluate && allowMain && { process: TEXT }),
      risk: RISK,
    },
    ["risk"],
  );
  const check = objectOf(keysOf([expect]), ["expect"]);
  return {
    ...(calls && {
      skills: {
        description: "Call skills, one after another.",
        input: objectOf({ reason: REASON, calls, risk: RISK }, ["reason", "calls", "risk"]),
      },
    }),
    act: {
      description: `Do up to ${LONGEST_PLAN} actions on the page.`,
      input: objectOf(
        { reason: REASON, actions: { type: "array", items: action }, fromPage: FLAG, notes: TEXT, resume: FLAG },
        ["reason", "actions"],
      ),
    },
    look: {
      description: "See more of the page, without acting.",
      input: objectOf({ search: TEXT, screenshot: FLAG, marks: FLAG }),
    },
    finish: {
      description: "Say that the goal is reached, with a check that proves it.",
      input: objectOf({ reason: REASON, check, ...(output && { output }) }, [
        "reason",
        "check",
        ...(output ? ["output"] : []),
      ]),
    },
    give_up: { description: "Say that the goal cannot be reached.", input: objectOf({ reason: REASON }, ["reason"]) },
  };
}
