// What a flow's steps can be besides single actions. A planner expands all of this, and a take holds none of it.
import * as z from "zod";
import { isRecord } from "../base/json.ts";
import { type Action, ACTION_NAMES, type ActionOf, checkAction, TARGET_SLOTS } from "../schema/action.ts";
import { ERROR_KINDS, type ErrorKind } from "../schema/events.ts";
import { type StepSettings, stepSettingsOf, stepSettingsSchema } from "../schema/step-settings.ts";
import { check, type Checked } from "../schema/validation.ts";
import { misplacedVariable, variableNameSchema } from "../schema/variables.ts";
import { withAdvice } from "./flow-advice.ts";
import type { YamlFile } from "./yaml-file.ts";

const MOST_ROUNDS = 1000;
const MOST_RETRIES = 10;

export type Path = PropertyKey[];

interface Placed {
  /** Its file and line. */
  place: string;
  /** Where it is in its file's value. */
  path: Path;
}

export interface Condition extends Placed {
  action: ActionOf<"expect">;
}

/** `steps` are done after a failure. With `retry` the step is then tried again, and without it they stand in for it. */
export interface Recovery {
  /** The failures that it is for. Unless set: all. */
  on?: ErrorKind[] | undefined;
  retry: number;
  steps: FlowStep[];
}

/** What Chrome's DevTools Recorder knew of a step, beside its action. */
export interface RecorderStep {
  /** The same action by each of its other selectors. */
  alternatives: Action[];
  /** What its element was called: in whole, or how a long text began. With `isInNamed`, that alone did not tell it from others. */
  label?: { names: string[]; start: string | undefined; isInNamed: boolean } | undefined;
  frame: number[];
  /** Of a later window, which may be a cross-site frame: the URL that it first had, and this step's. */
  window?: { first: string; url: string } | undefined;
}

export interface ActionStep extends Placed {
  action: Action;
  /** The same action on each of the other targets of a list. */
  fallbacks?: Action[];
  fromRecorder?: RecorderStep;
  verify?: Condition[];
  recover?: Recovery[];
}

export interface UseStep extends Placed {
  use: string;
  with: Record<string, string>;
  /** Other names for its outputs, or for its only one. */
  as?: string | Record<string, string>;
  recover?: Recovery[];
  /** For each step of the skill. */
  settings: StepSettings;
}

export interface RepeatStep extends Placed {
  repeat: FlowStep[];
  until: Condition;
  /** Done between two rounds. */
  next: FlowStep[];
  max: number;
  /** For each step in it. */
  settings: StepSettings;
}

export type FlowStep = ActionStep | UseStep | RepeatStep;

export interface Requirement extends Condition {
  /** `skip` says that the skill's work is done already. Steps are to bring the condition about. */
  otherwise: "fail" | "skip" | FlowStep[];
}

export type FlowNode = FlowStep | Requirement | Condition;

const list = z.array(z.unknown()).min(1);
const rest = { note: z.string().optional(), recover: z.unknown().optional() };
export const useSchema = z.strictObject({
  use: z.string().min(1),
  with: z.record(variableNameSchema, z.string().nullable()).optional(),
  as: z.union([variableNameSchema, z.record(variableNameSchema, variableNameSchema)]).optional(),
  ...rest,
  ...stepSettingsSchema.shape,
});
export const repeatSchema = z.strictObject({
  repeat: list,
  until: z.union([z.string(), z.record(z.string(), z.unknown())]),
  next: list.optional(),
  max: z.int().min(1).max(MOST_ROUNDS),
  note: rest.note,
  ...stepSettingsSchema.shape,
});
const errorKind = z.enum(ERROR_KINDS);
export const recoverySchema = z.strictObject({
  on: z.union([z.array(errorKind).min(1), errorKind]).optional(),
  retry: z.int().min(0).max(MOST_RETRIES).optional(),
  steps: list.optional(),
});

/** Tells it from a step in a list. Some actions have an `on` too. */
function isRecovery(value: unknown): boolean {
  const has = (keys: string[]): boolean => isRecord(value) && keys.some((key) => key in value);
  return has(Object.keys(recoverySchema.shape)) && !has([...ACTION_NAMES, "use", "repeat"]);
}

/** Reads the parts of a flow that hold steps. */
export class StepReader {
  readonly #file: YamlFile;

  constructor(file: YamlFile) {
    this.#file = file;
  }

  steps(values: unknown[] | undefined, path: Path): FlowStep[] {
    return (values ?? []).map((value, index) => this.#step(value, [...path, index]));
  }

  /** One or a list. Each is an `expect` step, or just what that would take. */
  conditions(value: unknown, path: Path): Condition[] {
    return this.#each(value, path).map(([one, at]) => this.#condition(one, at));
  }

  requirements(value: unknown, path: Path): Requirement[] {
    return this.#each(value, path).map(([one, at]) => {
      const { otherwise = "fail", ...condition } = isRecord(one) ? one : { expect: one };
      const { otherwise: then } = this.#accept(
        check(z.object({ otherwise: z.union([z.enum(["fail", "skip"]), list]) }), { otherwise }),
        at,
      );
      return {
        ...this.#condition(condition, at),
        otherwise: Array.isArray(then) ? this.steps(then, [...at, "otherwise"]) : then,
      };
    });
  }

  /** A word, a list of steps, one recovery or a list of them. */
  recoveries(value: unknown, owner: Path): Recovery[] | undefined {
    if (value === undefined) return undefined;
    const path = [...owner, "recover"];
    // Steps that stood in for every step would let any failure pass, that of `verify` too.
    const least = owner.length === 0 ? 1 : 0;
    if (isRecord(value)) return [this.#recovery(value, path, least)];
    const short = z.object({ recover: z.union([z.enum(["retry", "stop"]), list]) });
    const { recover } = this.#accept(check(short, { recover: value }), owner);
    if (typeof recover === "string") return [{ retry: recover === "retry" ? 1 : 0, steps: [] }];
    if (!recover.some(isRecovery)) return [{ retry: least, steps: this.steps(recover, path) }];
    return this.#each(recover, path).map(([one, at], index) => {
      if (!isRecovery(one))
        throw this.#file.error(at, 'This list is of recoveries. Put a step under the "steps" of one of them.');
      const recovery = this.#recovery(one, at, least);
      if (!recovery.on && index < recover.length - 1)
        throw this.#file.error(at, 'A recovery without "on" takes every failure, so it has to be the last.');
      return recovery;
    });
  }

  #recovery(value: unknown, path: Path, least: number): Recovery {
    // Closing a dialog must not pass for the step that it was in the way of, so `on` retries unless it is told not to.
    const { on, retry = on ? 1 : least, steps } = this.#accept(check(recoverySchema, value), path);
    if (retry < least && steps)
      throw this.#file.error([...path, "retry"], "Steps can stand in only for one step. Put them beside it.");
    return { on: on && [on].flat().sort(), retry, steps: this.steps(steps, [...path, "steps"]) };
  }

  #accept<T>(checked: Checked<T>, base: Path, kind?: string): T {
    return this.#file.accept(withAdvice(checked, kind === undefined ? base : [kind]), base);
  }

  #each(value: unknown, path: Path): [unknown, Path][] {
    return Array.isArray(value)
      ? value.map((one, index) => [one, [...path, index]])
      : value === undefined
        ? []
        : [[value, path]];
  }

  #condition(value: unknown, path: Path): Condition {
    const { state, value: held, count, timeout, compare, mask, ignore, ...subject } = isRecord(value) ? value : {};
    const conditions = Object.entries({ state, value: held, count, timeout, compare, mask, ignore }).filter(
      ([, given]) => given !== undefined,
    );
    const step =
      isRecord(value) && "expect" in value
        ? value
        : { expect: isRecord(value) ? subject : value, ...Object.fromEntries(conditions) };
    const action = this.#accept(checkAction(step), path);
    if (!("expect" in action) || action.optional)
      throw this.#file.error(path, 'A condition is an "expect", and cannot be optional.');
    this.#file.refuse(misplacedVariable({ mask: action.mask }), path);
    return { action, path, place: this.#file.place(path) };
  }

  #step(value: unknown, path: Path): FlowStep {
    const file = this.#file;
    const placed = { path, place: file.place(path) };
    if (!isRecord(value)) return { ...placed, action: this.#accept(checkAction(value), path) };
    // A mask can be added after the recording, when the variables of a used skill are no longer known.
    file.refuse(misplacedVariable({ mask: value.mask }), path);
    const settings = stepSettingsOf(value);
    if ("use" in value) {
      const { use, with: given = {}, as, recover } = this.#accept(check(useSchema, value), path, "use");
      const filled = Object.fromEntries(Object.entries(given).map(([name, text]) => [name, text ?? ""]));
      return { ...placed, use, with: filled, as, recover: this.recoveries(recover, path), settings };
    }
    if ("repeat" in value) {
      const { repeat, until, next, max } = this.#accept(check(repeatSchema, value), path, "repeat");
      const at = (key: string): Path => [...path, key];
      return {
        ...placed,
        repeat: this.steps(repeat, at("repeat")),
        until: this.#condition(until, at("until")),
        next: this.steps(next, at("next")),
        max,
        settings,
      };
    }
    const { verify, recover, ...plain } = value;
    const slot = TARGET_SLOTS.find((key) => Array.isArray(plain[key]));
    const targets = slot === undefined ? undefined : (plain[slot] as unknown[]);
    const [action, ...fallbacks] = (targets?.map((target) => ({ ...plain, [slot ?? ""]: target })) ?? [plain]).map(
      (one) => this.#accept(checkAction(one), path),
    );
    if (!action) throw file.error(path, `"${slot}" is an empty list: give it a target.`);
    return {
      ...placed,
      action,
      ...(fallbacks.length > 0 && { fallbacks }),
      ...(verify !== undefined && { verify: this.conditions(verify, [...path, "verify"]) }),
      ...(recover !== undefined && { recover: this.recoveries(recover, path) }),
    };
  }
}

export const stepsToRecover = (recoveries: Recovery[] = []): FlowStep[] => recoveries.flatMap(({ steps }) => steps);

/** Every block, step and condition below these, in the order in which they are written. */
export function* everyNode(nodes: FlowNode[]): Generator<FlowNode> {
  for (const node of nodes) {
    yield node;
    if ("repeat" in node) yield* everyNode([...node.repeat, node.until, ...node.next]);
    if ("otherwise" in node && Array.isArray(node.otherwise)) yield* everyNode(node.otherwise);
    if ("verify" in node) yield* node.verify ?? [];
    if ("recover" in node) yield* everyNode(stepsToRecover(node.recover));
  }
}

/** The same without the loops themselves. */
export function* everyStep(nodes: FlowNode[]): Generator<ActionStep | UseStep> {
  for (const node of everyNode(nodes)) if (!("repeat" in node)) yield node;
}
