import * as z from "zod";
import { durationSchema, milliseconds } from "../base/duration.ts";
import { InputError } from "../base/errors.ts";
import { nearestTo, suggest } from "../base/suggest.ts";
import { LONGEST_HOLD_MS, MOST_PATH_POINTS } from "../rules/limits.ts";
import { jsonPathSchema } from "./json-path.ts";
import { MODIFIERS, parseChord } from "./keys.ts";
import { stepSettingsSchema } from "./step-settings.ts";
import { describeTarget, placeSchema as place, type Target, targetSchema as target } from "./target.ts";
import { check, type Checked, type Problem } from "./validation.ts";
import { isBoolean, variableNameSchema } from "./variables.ts";

const SCRIPTED_EVENTS = ["focus", "click", "input", "change"] as const;

const common = {
  timeout: durationSchema.optional(),
  optional: z.boolean().optional(),
  note: z.string().optional(),
  ...stepSettingsSchema.shape,
};
const at = place.optional();
const button = z.enum(["left", "middle", "right", "back", "forward"]).optional();
const modifiers = z.union([z.array(z.enum(MODIFIERS)), z.enum(MODIFIERS)]).optional();
const pointer = { at, button, clicks: z.int().min(1).max(3).optional(), modifiers };
const hold = durationSchema.refine((time) => milliseconds(time) <= LONGEST_HOLD_MS, "can be at most 1m").optional();
/** A script does it, with no pointer or keyboard. A list has the events that it sends; `focus` gives the focus first. */
const scripted = z.union([z.literal(true), z.array(z.enum(SCRIPTED_EVENTS))]).optional();
const side = z.int().min(1).max(4096);
const part = z.string().regex(/\S/, "cannot be empty");
const response = z.strictObject({
  response: part,
  path: jsonPathSchema.optional(),
  status: z.int().min(100).max(599).optional(),
});
const subject = z.union([target, z.strictObject({ url: part }), response]);
const oneOrMore = z.union([z.string(), z.array(z.string())]);
const files = z.union([part, z.array(part).min(1)]);
const condition = {
  state: z.enum(["visible", "hidden", "enabled", "disabled", "checked", "unchecked"]).optional(),
  value: z.string().optional(),
  count: z.int().min(0).optional(),
};
const wish = z.string().refine((text) => isBoolean(text) || text.includes("${"), "must be true or false");
const chord = z
  .string()
  .min(1)
  .superRefine((text, context) => {
    const parsed = parseChord(text);
    if ("problem" in parsed && !text.includes("${")) context.addIssue(parsed.problem);
  });

/** The vocabulary of flows, the SDK, models and takes. An action's name is the key that holds what it acts on. */
export const ACTIONS = {
  goto: z.strictObject({ goto: z.string().min(1), ...common }),
  history: z.strictObject({ history: z.enum(["back", "forward", "reload"]), ...common }),
  click: z.strictObject({ click: target, ...pointer, hold, scripted, ...common }),
  tap: z.strictObject({ tap: target, at, hold, ...common }),
  hover: z.strictObject({ hover: target, ...pointer, ...common }),
  drag: z.strictObject({
    drag: target,
    at,
    to: target.optional(),
    toAt: at,
    by: place.optional(),
    path: z.array(place).min(1).max(MOST_PATH_POINTS).optional(),
    button,
    modifiers,
    hold,
    ...common,
  }),
  wheel: z.strictObject({ wheel: target, at, by: place, modifiers, ...common }),
  fill: z.strictObject({ fill: target, value: z.string(), keys: z.boolean().optional(), scripted, ...common }),
  type: z.strictObject({ type: target, value: z.string(), ...common }),
  press: z.strictObject({ press: chord, on: target.optional(), only: z.enum(["down", "up"]).optional(), ...common }),
  select: z.strictObject({ select: target, option: oneOrMore, scripted, ...common }),
  check: z.strictObject({ check: target, value: wish.optional(), ...common }),
  uncheck: z.strictObject({ uncheck: target, ...common }),
  upload: z.strictObject({ upload: target, files, scripted, ...common }),
  scroll: z.strictObject({
    scroll: z.enum(["up", "down", "left", "right", "top", "bottom"]),
    in: target.optional(),
    until: target.optional(),
    position: at,
    ...common,
  }),
  dialog: z.strictObject({
    dialog: z.enum(["accept", "dismiss"]),
    text: z.string().optional(),
    files: files.optional(),
    ...common,
  }),
  menu: z.strictObject({ menu: z.union([part, z.array(part).min(1)]), ...common }),
  window: z.strictObject({
    window: z.union([
      z.enum(["opener", "close", "new", "isolated"]),
      z.strictObject({ title: part }),
      z.strictObject({ url: part }),
      z.strictObject({ width: side, height: side, scale: z.number().min(0.5).max(3).optional() }),
    ]),
    ...common,
  }),
  app: z.strictObject({ app: part, ...common }),
  pause: z.strictObject({ pause: durationSchema, ...common }),
  wait: z.strictObject({ wait: subject, ...condition, ...common }),
  expect: z.strictObject({ expect: subject, ...condition, ...common }),
  extract: z.strictObject({
    extract: z.union([target, response, z.strictObject({ download: z.string() })]),
    as: variableNameSchema,
    ...common,
  }),
  checkpoint: z.strictObject({ checkpoint: part, ...common }),
  evaluate: z.strictObject({
    evaluate: z.string().min(1),
    on: target.optional(),
    as: variableNameSchema.optional(),
    process: z.enum(["page", "main"]).optional(),
    ...common,
  }),
};

export type ActionName = keyof typeof ACTIONS;
export type ActionOf<Name extends ActionName> = z.infer<(typeof ACTIONS)[Name]>;
/** One thing to do, written as in a flow: `{ click: { role: "button", name: "Ship" } }`. */
export type Action = ActionOf<ActionName>;

/** An answer that the page got, named by a part of its request: `/api/orders` or `POST /api/orders`. */
export type ResponseQuery = z.infer<typeof response>;

export const ACTION_NAMES = Object.keys(ACTIONS) as ActionName[];
export const ACTION_KEYS: readonly string[] = Object.values(ACTIONS).flatMap((schema) => Object.keys(schema.shape));

export function checkAction(value: unknown): Checked<Action> {
  const refuse = (message: string, ...path: string[]): Checked<Action> => ({ ok: false, problem: { path, message } });
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    return refuse("A step is an action and what it acts on, such as `click: Save`.");
  }
  const [name, second] = ACTION_NAMES.filter((candidate) => candidate in value);
  if (name && second) return refuse(`A step has one action, but this one has "${name}" and "${second}".`, second);
  if (name) {
    const checked = check<Action>(ACTIONS[name], value);
    const problem = checked.ok
      ? (idleCondition(checked.value) ??
        twoPlaces(checked.value) ??
        idleKey(checked.value) ??
        heldChord(checked.value) ??
        unclearDrag(checked.value))
      : undefined;
    return problem ? { ok: false, problem } : checked;
  }
  const strange = Object.keys(value).find((key) => !ACTION_KEYS.includes(key));
  if (strange === undefined) return refuse(`This step has no action. ${suggest("", ACTION_NAMES)}`);
  const message = `Unknown action "${strange}". ${suggest(strange, ACTION_NAMES)}`;
  const unknown = { what: "key" as const, isTypo: nearestTo(strange, ACTION_NAMES)?.isMeant === true };
  return { ok: false, problem: { path: [strange], message, unknown } };
}

/** A condition that nothing would look at must not seem to hold. */
function idleCondition(action: Action): Problem | undefined {
  if (!("wait" in action || "expect" in action)) return undefined;
  const about = "wait" in action ? action.wait : action.expect;
  if (typeof about === "object" && "response" in about) {
    const idle = (["state", "count"] as const).find((key) => action[key] !== undefined);
    if (idle) return { path: [idle], message: `"${idle}" does not go with a response.` };
    return action.value !== undefined && about.path === undefined
      ? { path: ["value"], message: 'Say which field of the response has this value, with "path".' }
      : undefined;
  }
  const unread = typeof about === "object" && "ref" in about && ["text", "contains"].find((key) => key in about);
  if (unread) {
    const instead = 'Check all that it holds with "value", or a text inside it with { contains, within: { ref } }.';
    return { path: [], message: `A ref names an element alone, so "${unread}" would not be checked. ${instead}` };
  }
  const isUrl = typeof about === "object" && "url" in about;
  const { state = "visible" } = action;
  if (isUrl && state !== "visible" && state !== "hidden") {
    return {
      path: ["state"],
      message: `A URL cannot be ${state}. Its only state is hidden, for a URL without that part.`,
    };
  }
  const key = (["value", "count"] as const).find((candidate) => action[candidate] !== undefined);
  if (key === undefined || !(isUrl || state === "hidden")) return undefined;
  return { path: [key], message: `"${key}" does not go with ${isUrl ? "a URL" : "state: hidden"}.` };
}

function twoPlaces(action: Action): Problem | undefined {
  const isPoint = (named: Target | undefined): boolean => typeof named === "object" && named.point !== undefined;
  const twice = (key: string): Problem => ({
    path: [key],
    message: `"${key}" does not go with a point, which is a place already.`,
  });
  if ("at" in action && action.at && isPoint(targetOf(action))) return twice("at");
  if ("drag" in action && action.toAt && isPoint(action.to)) return twice("toAt");
  return "scroll" in action && isPoint(action.until)
    ? { path: ["until"], message: '"until" cannot be a point, which is in sight already.' }
    : undefined;
}

const EXCLUDES = {
  scripted: ["at", "button", "clicks", "modifiers", "hold"],
  position: ["until"],
  process: ["on"],
  only: ["on"],
};

function idleKey(action: Action): Problem | undefined {
  const has = (key: string): boolean => Reflect.get(action, key) !== undefined;
  for (const [key, others] of Object.entries(EXCLUDES)) {
    const idle = has(key) ? others.find(has) : undefined;
    if (idle) return { path: [idle], message: `"${idle}" does not go with "${key}".` };
  }
  return undefined;
}

/** The browser keeps no modifier down between two events. */
function heldChord(action: Action): Problem | undefined {
  const parsed = "press" in action && action.only ? parseChord(action.press) : undefined;
  return parsed && "key" in parsed && (parsed.modifiers.length > 0 || MODIFIERS.some((one) => one === parsed.key))
    ? { path: ["only"], message: '"only" takes one key that is no modifier. A click or a drag has "modifiers".' }
    : undefined;
}

function unclearDrag(action: Action): Problem | undefined {
  if (!("drag" in action)) return undefined;
  const { to, toAt, by, path } = action;
  if (toAt && to === undefined) return { path: ["toAt"], message: '"toAt" is a place in "to", which is missing.' };
  if (by && (path ?? to) !== undefined)
    return { path: ["by"], message: `"by" does not go with "${path ? "path" : "to"}": each says where the drag ends.` };
  return (to ?? by ?? path) === undefined
    ? { path: ["to"], message: '"to" is missing: give it a target, or give "by" or "path".' }
    : undefined;
}

export function parseAction(value: unknown): Action {
  const checked = checkAction(value);
  if (!checked.ok) throw new InputError("invalid-action", checked.problem.message);
  return checked.value;
}

/** Whether an action presses its target, with the mouse or with a finger. */
export function clicksOrTaps(action: object): boolean {
  return "click" in action || "tap" in action;
}

export function onlyLooks(action: Action): boolean {
  return ["wait", "expect", "extract", "checkpoint", "pause"].some((name) => name in action);
}

export function extractsDownload(action: object): boolean {
  return "extract" in action && action.extract instanceof Object && "download" in action.extract;
}

export function needsMain(action: Action): boolean {
  return "menu" in action || ("evaluate" in action && action.process === "main");
}

/** Refuses what would reach an Electron app's main process, for a run that was not allowed there. A desktop program's menu is no part of one. */
export function refuseMain(actions: Action[], hasPrograms = false): void {
  const action = actions.find((one) => needsMain(one) && !(hasPrograms && "menu" in one));
  if (!action) return;
  const what = "menu" in action ? 'A "menu" step' : '"process: main"';
  throw new InputError(
    "main-not-allowed",
    `${what} works in an Electron app's main process, which has all of this machine at hand. Pass --allow-main to allow that.`,
  );
}

/** A take from a later version may hold an action that is not ours: its name is then its first key. */
export function actionName(action: object): string {
  return ACTION_NAMES.find((name) => name in action) ?? Object.keys(action)[0] ?? "";
}

export const TARGET_SLOTS =
  "click tap hover drag wheel fill type select check uncheck upload wait expect extract on in until".split(" ");

function isTarget(value: unknown): value is Target {
  return (
    typeof value === "string" ||
    (value instanceof Object && !("url" in value || "response" in value || "download" in value))
  );
}

function slotOf(action: Action): string | undefined {
  return TARGET_SLOTS.find((slot) => isTarget(Reflect.get(action, slot)));
}

/** The element that an action works on, if it names one. */
export function targetOf(action: Action): Target | undefined {
  const slot = slotOf(action);
  return slot && Reflect.get(action, slot);
}

function refsIn(target: Target | undefined): string[] {
  if (typeof target !== "object") return [];
  return [...(target.ref === undefined ? [] : [target.ref]), ...refsIn(target.within)];
}

export const usesRef = (target: Target | undefined): boolean => refsIn(target).length > 0;

/** The refs by which an action names elements of one view. */
export function refsOf(action: Action): string[] {
  return [targetOf(action), "drag" in action ? action.to : undefined].flatMap(refsIn);
}

export function withTarget(action: Action, replacement: Target): Action {
  const slot = slotOf(action);
  return slot ? { ...action, [slot]: replacement } : action;
}

const BARE_WORDS = [
  "goto",
  "history",
  "press",
  "scroll",
  "dialog",
  "window",
  "app",
  "pause",
  "hold",
  "only",
  "state",
  "as",
  "process",
];

/** Whether an action is a check, whose texts may name the app's address. */
export const isCheck = (action: object): boolean => "expect" in action || "wait" in action;

/** `click button "Ship" within row "A-1042"` */
export function describeAction(action: object): string {
  const name = actionName(action);
  const word = (key: string, value: unknown): string => {
    if (typeof value === "string") return BARE_WORDS.includes(key) ? value : JSON.stringify(value);
    if (key === "path" && Array.isArray(value) && value.length > 4)
      return `of ${value.length} points to ${JSON.stringify(value.at(-1))}`;
    // An action from a take has not been checked.
    const query = target.safeParse(value).data;
    if (query !== undefined) return describeTarget(query);
    if (!(value instanceof Object) || Array.isArray(value)) return JSON.stringify(value);
    return Object.entries(value)
      .map(([inner, text]) => `${inner} ${JSON.stringify(text)}`)
      .join(" ");
  };
  const joiners: Record<string, string> = {
    value: name === "fill" || name === "type" ? "with" : "has value",
    state: "is",
  };
  const entries = Object.entries(action).filter(
    ([key, value]) => !(key in common) && key !== "keys" && value !== undefined,
  );
  return [...entries.filter(([key]) => key === name), ...entries.filter(([key]) => key !== name)]
    .map(([key, value]) => (key === "scripted" ? "by script" : `${joiners[key] ?? key} ${word(key, value)}`))
    .join(" ");
}
