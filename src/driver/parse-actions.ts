// Actions as an agent types them: a flow's YAML, and the near misses that have only one meaning.
import * as z from "zod";
import { InputError } from "../base/errors.ts";
import { isRecord } from "../base/json.ts";
import { YamlFile } from "../config/yaml-file.ts";
import { type Action, ACTION_KEYS, ACTION_NAMES, type ActionName, checkAction } from "../schema/action.ts";
import { STEP_SETTING_KEYS } from "../schema/step-settings.ts";
import { TARGET_KEYS } from "../schema/target.ts";
import { check, type Checked } from "../schema/validation.ts";

/** Calls of skills, as a `SkillBox` reads them. */
export interface SkillCalls {
  calls: unknown;
}

export type DriverAction = Action | SkillCalls;

const useSchema = z.strictObject({ use: z.string(), with: z.record(z.string(), z.unknown()).nullish() });
const WORDS = [...ACTION_NAMES, "use" as const];

const FORMS: Record<ActionName | "use", string> = {
  use: "{use: ship-order, with: {order: A-1042}}",
  goto: "goto: /orders",
  history: "history: back",
  click: "click: e12",
  tap: "tap: e12",
  hover: "hover: e12",
  drag: "{drag: e3, to: e7}, or {drag: {point: [40, 90]}, path: [[60, 95], [80, 120]]}",
  wheel: "{wheel: e3, by: [0, 120]}",
  pause: "pause: 500ms",
  fill: '{fill: e3, value: "some text"}',
  type: '{type: e3, value: "some text"}',
  press: "press: Enter",
  select: '{select: e3, option: "DHL"}',
  check: "check: e12",
  uncheck: "uncheck: e12",
  upload: "{upload: e3, files: photo.png}",
  scroll: "scroll: down",
  dialog: "dialog: accept",
  menu: "menu: File > Import",
  app: "app: mousepad, or app: browser",
  window: 'window: {title: "Help"}',
  wait: 'wait: {text: "Saved"}',
  expect: 'expect: {text: "Shipped", within: {role: row, text: "A-1042"}}',
  extract: "{extract: {role: status}, as: message}",
  checkpoint: "checkpoint: shipped",
  evaluate: '{evaluate: "document.title", as: title}',
};

const TARGET_SLOTS = new Set(
  "click hover drag wheel to fill type select check uncheck upload wait expect extract on in until within".split(" "),
);
const REF = /^(?:\[(e\d+)\]|(?:@|ref[= ])?(e\d+))$/;
const NAMES = WORDS.join("|");
const BEGINS_ACTION = new RegExp(String.raw`^(?:\{|(?:${NAMES})\b)`, "i");
const WITHOUT_COLON = new RegExp(String.raw`^(${NAMES})(?:\s+(?!:)|:(?=\S))`, "i");
const IN_BRACES = new RegExp(String.raw`^\{\s*((?:${NAMES}):.*?)\s*\},?$`);
const OWN_KEYS = ACTION_KEYS.filter((key) => !STEP_SETTING_KEYS.includes(key));
const NEXT_KEY = new RegExp(String.raw`^(?:\s*[,;]\s*|\s+)(?=(?:${OWN_KEYS.join("|")}|use|with):\s)`);
/** After a target, any key begins a pair, so that an unknown one is named. After a value it may be part of the text. */
const ANY_KEY = /^\s*,\s*(?=\w+:\s)/;
const TEXT_PAIR = /^(?:value|option|text|note|evaluate):/;
const DOUBLE_CLICK = /^(\{\s*)?(?:dbl|double)[-_ ]?click:?\s+/i;
const QUOTED = /^(?:"(?:[^"\\]|\\.)*"|'[^']*')/;

/** `e12` and `[e12]`, as a view spells it, mean that ref. A text that looks like one is `{ text: e12 }`. */
function withRefs(target: unknown): unknown {
  if (isRecord(target)) return "within" in target ? { ...target, within: withRefs(target.within) } : target;
  const word: unknown = Array.isArray(target) && target.length === 1 ? target[0] : target;
  const [, bracketed, ref = bracketed] = (typeof word === "string" && REF.exec(word)) || [];
  return ref === undefined ? target : { ref };
}

/** Also moves what belongs beside the target out of it, as in `fill: { ref: e3, value: x }`. */
function tidied(step: unknown): unknown {
  if (!isRecord(step)) return step;
  const isStray = ([key]: [string, unknown]): boolean =>
    OWN_KEYS.includes(key) && !TARGET_KEYS.some((own) => own === key) && !(key in step);
  const entries = Object.entries(step).flatMap(([key, value]): [string, unknown][] => {
    if (!TARGET_SLOTS.has(key)) return [[key, value]];
    if (!isRecord(value)) return [[key, withRefs(value)]];
    const inner = Object.entries(value);
    // A response has a `path` of its own, which is not a drag's.
    const moves = (one: [string, unknown]): boolean => isStray(one) && !(one[0] === "path" && "response" in value);
    return [[key, withRefs(Object.fromEntries(inner.filter((one) => !moves(one))))], ...inner.filter(moves)];
  });
  return Object.fromEntries(entries);
}

/** Moves what narrows a target into it, as in `click: {name: Ship}, within: e3`. */
function narrowed(step: unknown): unknown {
  const name = isRecord(step) ? ACTION_NAMES.find((one) => one in step && TARGET_SLOTS.has(one)) : undefined;
  // In a drag, it could narrow either target.
  if (!isRecord(step) || !name || name === "drag") return step;
  const target = step[name];
  if (!isRecord(target)) return step;
  const narrows = ([key]: [string, unknown]): boolean => TARGET_KEYS.some((own) => own === key) && !(key in target);
  const entries = Object.entries(step);
  return {
    ...Object.fromEntries(entries.filter((entry) => !narrows(entry))),
    [name]: withRefs({ ...target, ...Object.fromEntries(entries.filter(narrows)) }),
  };
}

/** Cuts `fill: e3, value: a, b` before each key of an action that is not inside quotes or brackets. */
function pairsOf(line: string): string[] {
  const pairs = [""];
  for (let at = 0, depth = 0; at < line.length;) {
    const rest = line.slice(at);
    const pair = pairs.at(-1) ?? "";
    const next = NEXT_KEY.exec(rest) ?? (TEXT_PAIR.test(pair) ? undefined : ANY_KEY.exec(rest));
    const gap = depth === 0 ? next?.[0] : undefined;
    // A mere space is part of a text, unless a target or a quotation has just ended.
    if (gap !== undefined && (gap.trim() !== "" || /([}\]"']|^\w+: e\d+)$/.test(pair))) {
      pairs.push("");
      at += gap.length;
      continue;
    }
    const piece = (/[:,[{]\s*$/.test(pair) && QUOTED.exec(rest)?.[0]) || rest.charAt(0);
    if (piece === "{" || piece === "[") depth++;
    if (piece === "}" || piece === "]") depth--;
    pairs[pairs.length - 1] = pair + piece;
    at += piece.length;
  }
  return pairs;
}

/** A value is always a text, so one in brackets is JSON or code that is to be typed. */
function respelled(pair: string): string {
  return pair
    .replace(/^(\w+: )@(?=e\d+$)/, "$1")
    .replace(/^value: +([[{].*[\]}])\s*$/, (_, text: string) => `value: ${JSON.stringify(text)}`);
}

/** The YAML list that a text means, if it has actions on lines of their own, or several keys on one. */
function asList(text: string): string {
  const lines = text.split("\n").flatMap((whole) => {
    if (/^\s/.test(whole)) return [whole];
    const bare = whole.replace(/^- +/, "");
    const line = bare.replace(DOUBLE_CLICK, "$1click: ").replace(IN_BRACES, "$1");
    const pairs = pairsOf(line.replace(WITHOUT_COLON, "$1: ")).map(respelled);
    return DOUBLE_CLICK.test(bare) ? [...pairs, "clicks: 2"] : pairs;
  });
  const listed = text.startsWith("- ");
  return lines
    .map((line, index) =>
      index === 0 || BEGINS_ACTION.test(line) ? `- ${line}` : listed && /^\s/.test(line) ? line : `  ${line}`,
    )
    .join("\n");
}

function readYaml(text: string, what: string): unknown {
  try {
    return new YamlFile("", text).value;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError("invalid-action", `${error.message}\n${what}`, { cause: error });
  }
}

function formFor(text: string): string {
  const name = WORDS.find((one) => one === /[a-z]+/i.exec(text)?.[0].toLowerCase());
  return `Write it like this: ${name ? FORMS[name] : `${FORMS.click}, or ${FORMS.fill}`}`;
}

function checkUse(step: unknown): Checked<SkillCalls> {
  const result = check(useSchema, step);
  return result.ok ? { ok: true, value: { calls: [{ skill: result.value.use, with: result.value.with }] } } : result;
}

/** An agent does not decide what its own take is held to. */
function refuseSettings(step: unknown): Checked<never> | undefined {
  const key = STEP_SETTING_KEYS.find((one) => isRecord(step) && one in step);
  return key === undefined
    ? undefined
    : { ok: false, problem: { path: [key], message: `"${key}" is for flows and the SDK.` } };
}

function checked(value: unknown): DriverAction[] {
  const steps: unknown[] = Array.isArray(value) ? value : [value];
  return steps.map((step, index) => {
    const result =
      refuseSettings(step) ?? (isRecord(step) && "use" in step ? checkUse(step) : checkAction(narrowed(tidied(step))));
    if (result.ok) return result.value;
    const which = steps.length > 1 ? `Nothing was done, because of action ${index + 1}. ` : "";
    throw new InputError("invalid-action", `${which}${result.problem.message}\n${formFor(JSON.stringify(step))}`);
  });
}

/** One action or several, in YAML or JSON. All are checked before any is done. */
export function readActions(typed: string): DriverAction[] {
  const indent = /^ */.exec(typed.replace(/^\s*\n/, ""))?.[0] ?? "";
  const text = typed.replace(/\r\n?/g, "\n").replaceAll(`\n${indent}`, "\n").trim();
  if (/^(\[\s*\])?$/.test(text)) throw new InputError("invalid-action", `There is no action.\n${formFor("")}`);
  try {
    return checked(readYaml(text, formFor(text)));
  } catch (error) {
    // Brackets that span lines have no looser reading, and their own fault is the one to tell.
    if (!(error instanceof InputError) || /^(\[|\{ *\n)/.test(text)) throw error;
    return checked(readYaml(asList(text), formFor(text)));
  }
}

/** A region to look at: a ref, a name, or a target as in a flow. */
export function readRegion(text: string): unknown {
  const form = "Write it like this: {role: dialog}";
  return withRefs(text.trim().startsWith("{") ? readYaml(text, form) : text);
}
