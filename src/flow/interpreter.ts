// Does a flow or skill: proposes its actions one by one, and hears how each went.
import { dirname } from "node:path";
import { parseStartUrl } from "../base/url.ts";
import { actionsOf } from "../config/flow.ts";
import { nodesOf, ownSettingsOf } from "../config/flow-settings.ts";
import type {
  ActionStep,
  Condition,
  FlowNode,
  FlowStep,
  Recovery,
  RepeatStep,
  Requirement,
  UseStep,
} from "../config/flow-steps.ts";
import { ANY_PORT } from "../config/project.ts";
import { outputNames, type Skill } from "../config/skill-library.ts";
import type { OwnTurn } from "../recorder/planner.ts";
import { type Action, type ActionOf, describeAction } from "../schema/action.ts";
import { hasEvent } from "../schema/events.ts";
import { misfit } from "../schema/inputs.ts";
import { mergeStepSettings, withStepSettings } from "../schema/step-settings.ts";
import { literal, substitute, variablesIn } from "../schema/variables.ts";
import type { End, Step } from "../take/records.ts";
import { CallFrame, expressionOf, templatesFor } from "./call-frame.ts";
import { failureOf, faultsOf, type FlowFailure, type Steps } from "./failure.ts";
import { chooseAmong } from "./fallbacks.ts";
import { type Choice, RecorderSteps } from "./recorder-steps.ts";
import { forDialogs, type Handler, recovering } from "./recovery.ts";

/** How much is checked: the `verify` of the first skill alone, that of every skill, or every step too. */
export type Strictness = "light" | "standard" | "full";

/** Something that has been read, and what it is in the take. */
interface PageCheck {
  template: string;
  value: unknown;
}

interface SkillInvocation {
  skill: Skill;
  frame: CallFrame;
  depth: number;
  weakSteps: string[];
  /** What its loops have read, round by round. */
  collected: Map<string, PageCheck[]>;
  loops: number;
  /** Its own recoveries, and then what its callers do about dialogs. Missing among the steps of a recovery. */
  handlers: Handler[] | undefined;
  home: ReturnType<OwnTurn["window"]>;
}

export class FlowInterpreter {
  readonly calls: NonNullable<End["skills"]> = [];
  readonly notices: string[] = [];
  /** By their names in the take. */
  readonly variables: Map<string, unknown>;
  readonly #strictness: Strictness;
  readonly #folder: string;
  readonly #top: number;
  readonly #startUrl: string;
  readonly #recorderSteps = new RecorderSteps();
  #turn: OwnTurn;
  /** How many actions have touched the page. */
  #deeds = 0;
  /** The names that the outermost flow gives to what it reads, now or later. */
  #reserved: unknown[] = [];
  /** All that the outermost flow and its skills hold, and those of them that are being done, outermost first. */
  #nodes: FlowNode[] = [];
  readonly #open: FlowNode[] = [];
  /** The error status with which the server has answered for the current page, if it has. */
  #outage: number | undefined;
  /** Completes the last step that was done, if a dialog came in the middle of its text. */
  #finishTyping: (() => Steps) | undefined;

  /** Paths in the take start at `folder`. `top` is the depth of the outermost calls. */
  constructor(
    turn: OwnTurn,
    variables: Map<string, unknown>,
    { folder, strictness, top = 0 }: { folder: string; strictness: Strictness; top?: number },
  ) {
    this.#turn = turn;
    this.variables = variables;
    this.#strictness = strictness;
    this.#folder = folder;
    this.#top = top;
    this.#startUrl = turn.last.evidence.url;
    this.#notePage();
  }

  get last(): Step {
    return this.#turn.last;
  }

  /**
   * Calls a skill with a template for each of its inputs. Gives its outputs, and the template that each has in the take.
   * At depth 0 its variables keep their names, and its page is open already.
   */
  async *call(
    skill: Skill,
    templates: Map<string, string>,
    depth: number,
    inherited: Handler[] = [],
  ): Steps<{ failure: FlowFailure | undefined; outputs: Map<string, PageCheck> }> {
    const { name, flow } = skill;
    if (depth === 0) this.#reserved = actionsOf(flow).map((action) => "as" in action && action.as);
    if (depth === 0) this.#nodes = nodesOf(skill);
    const nameFor = (own: string): string => (depth === 0 ? own : this.#freeName(own));
    const frame = new CallFrame(templates, skill.inputs, nameFor, [this.#folder, dirname(flow.file.path)]);
    const call: SkillInvocation = {
      skill,
      frame,
      depth,
      weakSteps: [],
      collected: new Map(),
      loops: 0,
      handlers: undefined,
      home: this.#turn.window(),
    };
    call.handlers = [...this.#handlersOf(flow.recover, call), ...inherited];
    const [start, deeds] = [performance.now(), this.#deeds];
    const outcome = (depth > 0 && this.#mistyped(skill, templates)) || (yield* this.#perform(call));
    const failure = outcome === "skipped" ? undefined : outcome && { ...outcome, mayRepeat: this.#deeds === deeds };
    const status = failure ? "failed" : outcome === "skipped" ? "skipped" : "done";
    this.calls.push({
      name,
      version: flow.version,
      status,
      ms: Math.round(performance.now() - start),
      weakSteps: call.weakSteps,
    });
    const outputs = skill.outputs.map((own): [string, PageCheck] => {
      const [last, rounds] = [this.#reading(frame, own), call.collected.get(own)];
      return [own, rounds ? { ...last, value: rounds.flatMap(({ value }) => value) } : last];
    });
    return { failure, outputs: new Map(outputs) };
  }

  async *#perform(call: SkillInvocation): Steps<FlowFailure | "skipped" | undefined> {
    const { flow } = call.skill;
    const verified = call.depth === this.#top || this.#strictness !== "light" ? flow.verify : [];
    return (
      (yield* this.#goToOwnPage(call)) ??
      (yield* this.#require(call)) ??
      (yield* this.#steps(flow.steps, call)) ??
      (yield* this.#steps(verified, call)) ??
      (yield* this.#gather(call)) ??
      (yield* this.#comeHome(call))
    );
  }

  async *#require(call: SkillInvocation): Steps<FlowFailure | "skipped" | undefined> {
    for (const requirement of call.skill.flow.requires) {
      const outcome = yield* this.#within(requirement, this.#meet(requirement, call));
      if (outcome) return outcome;
    }
    return undefined;
  }

  async *#meet(
    { otherwise, ...condition }: Requirement,
    call: SkillInvocation,
  ): Steps<FlowFailure | "skipped" | undefined> {
    const { name } = call.skill;
    const { action, place } = condition;
    const holds = otherwise === "fail" || (yield* this.#look(condition, call));
    if (typeof holds === "object") return holds;
    if (!holds && otherwise === "skip") {
      if (this.#outage !== undefined)
        return {
          message: `At ${place} nothing tells whether ${name} has been done, since the server answered for the page with ${this.#outage}.`,
          mayRepeat: true,
        };
      this.notices.push(`Skipped ${name}: its work is done, since this does not hold: ${describeAction(action)}.`);
      return "skipped";
    }
    const failure = !holds && Array.isArray(otherwise) && (yield* this.#steps(otherwise, call));
    if (failure) return failure;
    const unmet = yield* this.#attemptPastDialogs(call.frame.action(action), place, call);
    return unmet && { ...unmet, message: `${name} requires what does not hold, at ${place}.` };
  }

  /** Whether a condition holds now. One that cannot be told is no "no": it becomes a step, which says why. */
  async *#look({ action, place }: Condition, call: SkillInvocation): Steps<boolean | FlowFailure> {
    const once = (): Steps<boolean | FlowFailure> => this.#lookOnce(call.frame.action(action), place, call);
    return (yield* recovering(once, forDialogs(call.handlers), this.notices)) ?? true;
  }

  async *#lookOnce(check: Condition["action"], place: string, call: SkillInvocation): Steps<boolean | FlowFailure> {
    return (await this.#turn.holds(check)) ?? (yield* this.#attempt({ ...check, timeout: "0ms" }, place, call)) ?? true;
  }

  async *#steps(steps: (FlowStep | Condition)[], call: SkillInvocation): Steps {
    const { flow, name } = call.skill;
    for (const step of steps) {
      if (flow.version !== undefined && !call.home())
        return {
          message: `The window that ${name} began in has closed, so ${step.place} was not done in another.`,
          mayRepeat: false,
        };
      const own = this.#handlersOf("recover" in step ? step.recover : [], call);
      const handlers = call.handlers && !("repeat" in step) ? [...own, ...call.handlers] : [];
      const once = (): Steps =>
        "repeat" in step
          ? this.#repeat(step, call)
          : "use" in step
            ? this.#use(step, call, forDialogs(handlers))
            : this.#doAction(step, call, forDialogs(handlers));
      const failure = yield* this.#within(step, recovering<undefined>(once, handlers, this.notices));
      if (failure) return failure;
    }
    return undefined;
  }

  async *#within<T>(node: FlowNode, steps: Steps<T>): Steps<T> {
    this.#open.push(node);
    const outcome = yield* steps;
    this.#open.pop();
    return outcome;
  }

  #handlersOf(recoveries: Recovery[] | undefined, call: SkillInvocation): Handler[] {
    return (recoveries ?? []).map((recovery) => ({
      recovery,
      on: recovery.on,
      run: () => this.#recover(recovery, call),
    }));
  }

  async *#recover({ on, steps }: Recovery, call: SkillInvocation): Steps {
    const finish = on?.includes("dialog") ? this.#finishTyping : undefined;
    return (yield* this.#steps(steps, { ...call, handlers: undefined })) ?? (finish && (yield* finish()));
  }

  /** The flow must not go on with half a text. `type` adds to what is there, so it cannot be done again. */
  async *#retype(action: ActionOf<"fill" | "type">, place: string, call: SkillInvocation): Steps {
    const field = "fill" in action ? action.fill : action.type;
    if (await this.#turn.holds({ expect: field, value: action.value })) return undefined;
    if ("fill" in action) return yield* this.#attempt(action, place, call);
    return {
      message: `A dialog interrupted the typing at ${place}, so some of the text may be missing.`,
      mayRepeat: false,
    };
  }

  async *#doAction(step: ActionStep, call: SkillInvocation, handlers: Handler[]): Steps {
    const { frame } = call;
    const own = frame.action(step.action);
    const { fallbacks, fromRecorder, place } = step;
    const { action, refusal, notices }: Choice = fromRecorder
      ? await this.#recorderSteps.choose(own, fromRecorder, this.#turn)
      : fallbacks
        ? await chooseAmong([own, ...fallbacks.map((one) => frame.action(one))], this.#turn)
        : { action: own, notices: [] };
    if (!action) return refusal === undefined ? undefined : { message: `${place}  ${refusal}`, mayRepeat: true };
    const told = notices.map((notice) => `${place}  ${notice}`);
    const failure = yield* this.#attempt(action, place, call, told);
    if (failure) return failure;
    const { last } = this.#turn;
    if ("as" in step.action && step.action.as !== undefined && last.outcome.status === "done")
      this.#collect(call, step.action.as, this.#reading(frame, step.action.as));
    if (this.#strictness !== "full") return undefined;
    const [trouble] = faultsOf(last);
    if (trouble) return { message: `At ${step.place}, ${trouble}.`, mayRepeat: false };
    const unmet = yield* this.#steps(step.verify ?? [], { ...call, handlers });
    return unmet && { ...unmet, mayRepeat: false };
  }

  async *#use(step: UseStep, call: SkillInvocation, handlers: Handler[]): Steps {
    const skill = call.skill.uses.get(step) as Skill;
    const { frame } = call;
    const templates = templatesFor(skill, step.with, (text) => frame.text(text));
    const { failure, outputs } = yield* this.call(skill, templates, call.depth + 1, handlers);
    if (failure) call.weakSteps.push(step.place);
    for (const [theirs, own] of outputNames(step, skill)) {
      const reading = outputs.get(theirs) as PageCheck;
      frame.bind(own, reading.template);
      if (!failure && reading.value !== null) this.#collect(call, own, reading);
    }
    return failure;
  }

  async *#repeat({ repeat, until, next, max, place }: RepeatStep, outer: SkillInvocation): Steps {
    const call = { ...outer, loops: outer.loops + 1 };
    for (let round = 1; ; round++) {
      const failure = yield* this.#steps(repeat, call);
      const isOver = failure ?? (yield* this.#within(until, this.#look(until, call)));
      if (isOver) return isOver === true ? undefined : isOver;
      if (round === max) {
        call.weakSteps.push(place);
        return {
          message: `At ${place}, "until" did not hold after ${max} rounds. Raise "max" if the list is longer.`,
          mayRepeat: false,
        };
      }
      const stuck = yield* this.#steps(next, call);
      if (stuck) return stuck;
    }
  }

  async *#comeHome(call: SkillInvocation): Steps {
    const home = call.depth > 0 ? call.home() : undefined;
    if (!home || home.isCurrent) return undefined;
    const url = URL.parse(home.url);
    return yield* this.#attemptPastDialogs(
      { window: { url: literal(url?.host ? url.pathname + url.search + url.hash : home.url) } },
      call.skill.flow.file.place([]),
      call,
    );
  }

  /** For what is none of the flow's steps, and so has no other recovery. */
  #attemptPastDialogs(action: Action, place: string, call: SkillInvocation): Steps {
    return recovering<undefined>(() => this.#attempt(action, place, call), forDialogs(call.handlers), this.notices);
  }

  async *#attempt(action: Action, place: string, call: SkillInvocation, notices: string[] = []): Steps {
    const settings = mergeStepSettings(...this.#open.map(ownSettingsOf));
    const flowSteps = this.#nodes.length > 0 ? this.#open.map((node) => this.#nodes.indexOf(node)) : undefined;
    this.#turn = yield { action: withStepSettings(action, settings), place, flowSteps, notices };
    this.#notePage();
    const { last } = this.#turn;
    const failure = failureOf(last);
    if (failure || notices.length > 0) call.weakSteps.push(place);
    if (hasEvent(last, "touched")) this.#deeds++;
    if (failure) return failure;
    const isCut = ("fill" in action || "type" in action) && hasEvent(last, "interrupted");
    this.#finishTyping = isCut ? () => this.#retype(action, place, call) : undefined;
    if ("as" in action && action.as !== undefined) this.variables.set(action.as, last.outcome.output ?? "");
    return undefined;
  }

  #reading(frame: CallFrame, own: string): PageCheck {
    const template = frame.text(`\${${own}}`);
    const [variable] = variablesIn(template);
    // A skill that was skipped has read nothing.
    if (!frame.has(own) || (variable && !this.variables.has(variable.name))) return { template: "", value: null };
    const isWhole = variable && template === `\${${variable.name}}`;
    return { template, value: isWhole ? this.variables.get(variable.name) : substitute(template, this.variables) };
  }

  #collect({ collected, loops }: SkillInvocation, name: string, reading: PageCheck): void {
    if (loops === 0) collected.delete(name);
    else collected.set(name, [...(collected.get(name) ?? []), reading]);
  }

  /** A caller gets all that a loop has read. A step joins the rounds, so that a replay has them all too. */
  async *#gather(call: SkillInvocation): Steps {
    const { skill, frame, depth, collected } = call;
    for (const [own, rounds] of depth > 0 ? collected : []) {
      if (!skill.outputs.includes(own)) continue;
      const [code, as] = [
        `[].concat(${rounds.map(({ template }) => expressionOf(template)).join(", ")})`,
        this.#freeName(own),
      ];
      const failure = yield* this.#attemptPastDialogs({ evaluate: code, as }, skill.flow.file.place(["outputs"]), call);
      if (failure) return failure;
      frame.bind(own, `\${${as}}`);
    }
    return undefined;
  }

  #notePage(): void {
    const { requests, url } = this.#turn.last.evidence;
    const { status } = requests.findLast((one) => one.type === "document" && one.url === url.split("#")[0]) ?? {};
    if (status !== undefined) this.#outage = status >= 500 ? status : undefined;
  }

  #freeName(name: string): string {
    for (let count = 1; ; count++) {
      const free = count === 1 ? name : `${name}${count}`;
      if (!this.variables.has(free) && !this.#reserved.includes(free)) return free;
    }
  }

  /** A used skill begins on its own page, in the app that this run is in. */
  async *#goToOwnPage(call: SkillInvocation): Steps {
    const { url, file } = call.skill.flow;
    if (call.depth === 0 || url === undefined) return undefined;
    const template = call.frame.text(url);
    const written = variablesIn(template).length > 0 ? template : parseStartUrl(template);
    const path = /^https?:/.test(this.#startUrl) ? written.replace(/^https?:\/\/[^/?#]*\/?/, "/") : written;
    const [own, here] = [written, path].map((one) => URL.parse(substitute(one, this.variables), this.#startUrl));
    if (own && here && own.origin !== here.origin && own.port !== String(ANY_PORT))
      this.notices.push(
        `${call.skill.name} ran in this app, and not at the origin of its "url". For another app, give it no "url" and begin it with "goto".`,
      );
    if (here?.href === this.#turn.last.evidence.url) return undefined;
    return yield* this.#attemptPastDialogs({ goto: path }, file.place(["url"]), call);
  }

  #mistyped({ name, inputs }: Skill, templates: Map<string, string>): FlowFailure | undefined {
    const [fault] = [...templates].flatMap(
      ([input, template]) => misfit(input, inputs[input] ?? {}, substitute(template, this.variables)) ?? [],
    );
    return fault === undefined ? undefined : { message: `${name} was not begun. ${fault}`, mayRepeat: true };
  }
}
