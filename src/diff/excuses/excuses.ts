// The one place where a difference is excused. It is traced, measured or declared, or else it is a finding.
import { focusOnDifference, quote, shorten, TICKING } from "../../base/text.ts";
import { withoutQuery } from "../../base/url.ts";
import type { Box } from "../../schema/evidence.ts";
import { mergeStepSettings, type StepSettings, stepSettingsOf } from "../../schema/step-settings.ts";
import type { Gap, Rule, Template } from "../../take/noise-rules.ts";
import { type Header, type Step, stepDuration } from "../../take/records.ts";
import { type Ignorable, isIgnored, Normalizer, type Side } from "../normalizer.ts";
import type { Excuse } from "../result.ts";
import { describeRule, holdsAt, routeClass, type Site } from "./sites.ts";
import { parseTemplate, rebased, spell, templateOf, valuesIn, valuesLike } from "./templates.ts";
import { type Present, TracedTimes } from "./traced-times.ts";
import { TracedValues } from "./traced-values.ts";

/** A difference that has no excuse. If it comes up between runs of one build, a rule is made of it. */
export interface Clue {
  site: Site;
  varies: Rule["varies"];
  /** The old value, and the new one with what was traced in it put back. */
  values?: [before: string, after: string];
  /** The times in them are about as far from their runs' present. */
  keptDistance?: boolean;
  /** The new value is one that the server handed out in its run. */
  echoed?: boolean;
}

/** For each run in which a text went on changing by itself: what it was before its last change. */
export type Ticks = Partial<Record<Side, string | undefined>>;

const ORIGINS = {
  drawn: "the page drew it at random",
  made: "the page drew it at random, or its test had it made",
  answer: "the answer to a write gave it",
  hash: "it is the hash of what the page sent",
  secret: "a take keeps a secret out, and the other has a key there",
  time: "it is as far from the present in both runs",
  echo: "the server handed it out, and the page sent it back",
};
/** The kinds of evidence in which a page can send a value back. */
const SENT = new Set(["query", "body", "header", "message"]);
const LONGEST_LISTED = 200;
/** A number in JSON gets quotes with its placeholder. */
const PLACEHOLDER = /"(?:⟨secret⟩|\$\{[^}]+\})"|⟨secret⟩|\$\{[^}]+\}|••••••/;
const TOKEN = /^(?:⟨secret⟩|[\w+/=.~%-]{20,})$/;
const TICK_SLACK_MS = 2000;
/** A countdown in plain numbers does not say what it counts. */
const QUICKEST_COUNT_MS = 100;
const jsonType = (json: string): string | undefined => json[0]?.replace(/[-\d]/, "0").replace("f", "t");

/** What two takes are held to. Comparers ask it about each difference, and it keeps the list of those that it excused. */
export class Excuses extends Normalizer {
  readonly rules: Rule[];
  readonly #headers: Record<Side, Header>;
  readonly #values: TracedValues;
  /** By the index of a step in the new run. */
  readonly #steps = new Map<number, { recorded: Step; presents: [Present, Present]; own: StepSettings }>();
  /** The presents of the last step that was traced. A poll may be compared with one that was sent that late. */
  #ends: readonly Present[] = [];
  /** The templates of `ignore.values`, by how they are written. */
  readonly #shapes = new Map<string, Template>();
  readonly #given = new Map<number, Map<string, Excuse>>();

  constructor(before: { header: Header; steps: readonly Step[] }, after: Header, rules = before.header.measured ?? []) {
    super(before.header, after);
    this.rules = [...rules];
    this.#headers = { before: before.header, after };
    this.#values = new TracedValues(before.steps.map(({ evidence }) => evidence));
  }

  /** Finds the origins of a step's values. It is called in the order of the steps, before anything of one is checked. */
  trace(recorded: Step, step: Pick<Step, "index" | "evidence"> & Partial<Step>): void {
    const [before, after] = [presentOf(this.#headers.before, recorded), presentOf(this.#headers.after, step)];
    // A replay has the settings that the flow has today.
    const actions = this.#headers.after.replayOf ? [step.action ?? recorded.action] : [recorded.action, step.action];
    const own = mergeStepSettings(...actions.map(stepSettingsOf));
    this.#steps.set(step.index, { recorded, presents: [before, after], own });
    this.#ends = [before, after];
    this.#values.note(step.index, recorded.evidence, step.evidence, (side, { method, url }) =>
      this.pairingKey(side, `${method} ${withoutQuery(url)}`, "route"),
    );
  }

  /** The values that the page drew, where each of two texts has one. */
  drawnIn(before: string, after: string): [was: string, is: string][] {
    return this.#values.drawnIn(before, after);
  }

  /** With a `kind`, also without what was measured to vary in evidence of that kind. */
  override pairingKey(side: Side, text: string, kind?: string): string {
    const comparable = this.comparable(side, text);
    const rule = this.rules.find(
      (one) => one.kind === kind && one.template && this.#fits(one.template, comparable, kind),
    );
    const template = rule?.template ?? (kind === undefined ? undefined : this.#declaredShape(undefined, comparable));
    return template ? spell(template, "⟨id⟩") : this.#values.blank(super.pairingKey(side, text), "⟨id⟩");
  }

  /** Gives nothing if two values are equal, or if what differs in them is excused. */
  check(site: Site, before: string, after: string, ticks: Ticks = {}): Clue | undefined {
    const [was, is] = [this.comparable("before", before), this.comparable("after", after)];
    if (was === is) return undefined;
    const excuse = (reason: Excuse["reason"], why: string): undefined => {
      const focused = focusOnDifference(was, is);
      const [old, now] = focused.map((text) => quote(text.replace(/^"(.*)"$/s, "$1"), 60));
      const where = site.path && site.route !== undefined ? `"${site.path}" in the ${site.kind}` : `the ${site.kind}`;
      const message = `${old} is now ${now} in ${where}${site.route ? ` of ${site.route}` : ""}: ${why}.`;
      const [from = "", to = ""] = focused.map((text) => shorten(text, LONGEST_LISTED));
      return this.#give(site, { reason, message, before: from, after: to });
    };

    const { presents } = this.#steps.get(site.step) ?? {};
    const times = presents && new TracedTimes(...presents, this.settings, this.#ends);
    const { text: traced, origins, strays } = this.#values.restore(was, is);
    const rest = traced === was ? was : (times?.restore(was, traced) ?? traced);
    const origin = origins[0] === "drawn" && this.#headers.after.test ? "made" : (origins[0] ?? "time");
    if (rest === was) return excuse("traced", ORIGINS[origin]);
    if (this.#differInSecrets(was, rest)) return excuse("traced", ORIGINS.secret);
    if (this.#hasTicked(was, rest, ticks, times)) return excuse("measured", "it goes on changing by itself");

    const isField = site.path !== undefined && site.route !== undefined;
    if (!isField && this.#declaredShape(site.step, was, is)) return excuse("declared", `"ignore.values" has its shape`);

    const echoed = SENT.has(site.kind) && this.#values.isFreshEcho(after);
    const keptDistance = (old: string, now: string): boolean => times?.keepDistance(old, now) ?? false;
    const covers = ({ template, echoed: needsEcho }: Rule): boolean => {
      if (needsEcho && !echoed) return false;
      if (!template) return jsonType(was) === jsonType(rest);
      const own = this.#fits(template, was) ? template : rebased(template, was, this.settings.locale);
      const old = own && this.#fits(own, was, site.kind);
      const now = old && (this.#fits(own, rest, site.kind) ?? valuesLike(own, old, rest, this.settings.locale));
      return (
        !!old && !!now && template.gaps.every((gap, at) => gap !== "time" || keptDistance(old[at] ?? "", now[at] ?? ""))
      );
    };
    // No rule lets one known thing stand for another.
    const rule = strays ? undefined : this.#rulesAt(site, "value").find(covers);
    if (rule) return rule.echoed ? excuse("traced", ORIGINS.echo) : excuse("measured", measuredAs(rule));
    if (strays) return { site, varies: "value" };
    return { site, varies: "value", values: [was, rest], keptDistance: keptDistance(was, rest), echoed };
  }

  /** For what only one run has, or has more often or in another order. `what` says so, as the start of a sentence. */
  checkVarying(site: Site, varies: "presence" | "order", what: string): Clue | undefined {
    const [rule] = this.#rulesAt(site, varies);
    return rule ? this.#give(site, { reason: "measured", message: `${what}: ${measuredAs(rule)}.` }) : { site, varies };
  }

  /** Only asks. Nothing is excused or listed by it. */
  isMeasured(site: Site, varies: Rule["varies"]): boolean {
    return this.#rulesAt(site, varies).length > 0;
  }

  /** The places in a step's frame whose pixels were measured to vary. */
  varyingPixels(step: number): Box[] {
    return this.#rulesAt({ kind: "pixels", step }, "pixels").flatMap(({ box }) => (box ? [box] : []));
  }

  /** The middle of the last element that was acted on up to a step, where the pointer may still be. */
  pointerAt(step: number): Box | undefined {
    const acted = [...this.#steps].findLast(
      ([at, { recorded }]) => at <= step && (recorded.box ?? (recorded.fingerprint && !recorded.fingerprint.drawn)),
    );
    const box = acted?.[1].recorded.boxAfter ?? acted?.[1].recorded.box;
    return box && [box[0] + box[2] / 2, box[1] + box[3] / 2, 1, 1];
  }

  /** Whether the user's `ignore`, for all steps or for this one, has any of `names`. That is then listed. */
  isDeclared(step: number, what: Ignorable, ...names: string[]): boolean {
    const own = this.#steps.get(step)?.own.ignore;
    const isNamed = names.some((name) => this.ignores(what, name) || isIgnored(own, what, name));
    const message = `${quote(names.at(-1) ?? "", 120)} is left out by "ignore.${what}".`;
    if (isNamed) this.#give({ step }, { reason: "declared", message });
    return isNamed;
  }

  /** False for a step with `compare: false`. That is then listed. */
  isCompared(step: number): boolean {
    if (this.#steps.get(step)?.own.compare !== false) return true;
    this.#give(
      { step },
      { reason: "declared", message: `The step has "compare: false", so none of its evidence is compared.` },
    );
    return false;
  }

  /** Whether the two runs of a step were not given the same masks. */
  hasOtherMasks(step: number): boolean {
    const { recorded, own } = this.#steps.get(step) ?? {};
    const masksOf = (side: Side, action: object | undefined): string =>
      JSON.stringify(
        mergeStepSettings(stepSettingsOf({ mask: this.#headers[side].settings.mask }), stepSettingsOf(action)).mask,
      );
    return masksOf("before", recorded?.action) !== masksOf("after", own);
  }

  /** Lists an excuse that a comparer has found itself, such as a mask. */
  add(step: number, excuse: Excuse): void {
    this.#give({ step, box: excuse.box }, excuse);
  }

  of(step: number): Excuse[] {
    return [...(this.#given.get(step)?.values() ?? [])];
  }

  /** Whether two wordings of a step differ only in what one take has made a secret of. That is then listed. */
  isSameButForSecrets(step: number, old: string, now: string): boolean {
    const isSame = this.#differInSecrets(old, now);
    if (isSame) this.#give({ step }, { reason: "traced", message: `The step is worded otherwise: ${ORIGINS.secret}.` });
    return isSame;
  }

  #give({ step, box }: Pick<Site, "step" | "box">, excuse: Excuse): undefined {
    const given = this.#given.get(step) ?? new Map<string, Excuse>();
    this.#given.set(step, given.set(`${excuse.message} ${box?.join()}`, box ? { ...excuse, box } : excuse));
    return undefined;
  }

  #rulesAt(site: Site, varies: Rule["varies"]): Rule[] {
    const id = this.#steps.get(site.step)?.recorded.id;
    const general = { ...site, route: site.route && routeClass(site.route) };
    return this.rules.filter((rule) => rule.varies === varies && holdsAt(rule, general, id));
  }

  /** The first of the user's `ignore.values` that all these texts fit. */
  #declaredShape(step: number | undefined, ...texts: string[]): Template | undefined {
    const own = step === undefined ? undefined : this.#steps.get(step)?.own.ignore?.values;
    return [...(own ?? []), ...(this.settings.ignore?.values ?? [])]
      .map((written) => this.#shapeOf(written))
      .find((template) => texts.every((text) => this.#fits(template, text)));
  }

  #shapeOf(written: string): Template {
    const template = this.#shapes.get(written) ?? parseTemplate(written);
    this.#shapes.set(written, template);
    return template;
  }

  #fits(template: Template, text: string, kind?: string): string[] | undefined {
    const values = valuesIn(template, text, this.settings.locale);
    // What varies in a route is within one segment, and a longer path is another route.
    return kind === "route" && values?.some((value) => value.includes("/")) ? undefined : values;
  }

  /**
   * Whether one text has placeholders where the other has values. Takes of two editions differ in what they hide at all.
   * Within one, a token's shape may decide, and so only a token may stand for one that was hidden.
   */
  #differInSecrets(one: string, other: string): boolean {
    const isOneEdition = this.#headers.before.secretRules === this.#headers.after.secretRules;
    const hides = (redacted: string, clear: string): boolean =>
      hiddenIn(redacted.split(isOneEdition ? "⟨secret⟩" : PLACEHOLDER), clear)?.every(
        (value) => !isOneEdition || TOKEN.test(value),
      ) ?? false;
    return hides(one, other) || hides(other, one);
  }

  /** Whether two texts differ only where one was seen to change by itself, and a timer by no more than a run takes. */
  #hasTicked(was: string, is: string, ticks: Ticks, times: TracedTimes | undefined): boolean {
    const { locale } = this.settings;
    // A take from before `ticked` has a mark in place of each time that ticked.
    const marked = was.split(TICKING);
    if (marked.length > 1) {
      const now = this.#fits({ fixed: marked, gaps: marked.slice(1).map(() => "text") }, is);
      return now?.every((value) => /^(?:\d.{0,31}|⟨time⟩)$/s.test(value)) ?? false;
    }
    const isNear = (old: string, now: string): boolean => {
      const [from, to] = [old, now].map((text) =>
        /^\d+(?::\d\d)+$/.test(text) ? text.split(":").reduce((sum, part) => sum * 60 + Number(part), 0) : undefined,
      );
      if (from === undefined || to === undefined) return times?.keepDistance(old, now) ?? false;
      return Math.abs(to - from) * 1000 <= (times?.elapsed ?? 0) + TICK_SLACK_MS;
    };
    return (["before", "after"] as const).some((side) => {
      const earlier = ticks[side];
      if (earlier === undefined) return false;
      const template = templateOf([this.comparable(side, earlier), side === "before" ? was : is], { locale });
      const [old, now] = [this.#fits(template, was), this.#fits(template, is)];
      const [oldTick, newTick] = (["before", "after"] as const).map((one) =>
        this.#fits(template, this.comparable(one, ticks[one] ?? "")),
      );
      const mayDiffer = (gap: Gap, at: number): boolean => {
        if (gap === "anytime") return isNear(old?.[at] ?? "", now?.[at] ?? "");
        const numberIn = (values: string[] | undefined): number => Number.parseFloat(values?.[at] ?? "");
        const countsDown = numberIn(oldTick) - numberIn(old) === 1 && numberIn(newTick) - numberIn(now) === 1;
        if (countsDown)
          return Math.abs(numberIn(old) - numberIn(now)) * QUICKEST_COUNT_MS <= (times?.elapsed ?? 0) + TICK_SLACK_MS;
        // What only the new build changes is its own doing, unless it tells the time.
        return side === "before" || gap === "duration";
      };
      return !!old && !!now && template.gaps.every(mayDiffer);
    });
  }
}

const measuredAs = (rule: Rule): string => `${describeRule(rule)} varied between runs of the recorded build`;

/** A take from before the evidence had `clock` and `time` has them for the start of each step. */
function presentOf(header: Header, step: Pick<Step, "evidence"> & Partial<Step>): Present {
  const clock = step.evidence.clock ?? (step.clock ?? header.clock) + (step.ms ? stepDuration(step as Step) : 0);
  const time = step.evidence.time ?? header.time + clock - header.clock;
  return { page: [header.clock, Math.max(header.clock, clock)], real: [header.time, Math.max(header.time, time)] };
}

/** What a text has between these parts, if it has them all, with something between each two. */
function hiddenIn([first = "", ...rest]: string[], text: string): string[] | undefined {
  const last = rest.pop();
  if (last === undefined || !text.startsWith(first) || !text.endsWith(last)) return undefined;
  const values: string[] = [];
  let reached = first.length;
  for (const part of rest) {
    const found = text.indexOf(part, reached + 1);
    if (found < 0) return undefined;
    values.push(text.slice(reached, found));
    reached = found + part.length;
  }
  return reached < text.length - last.length ? [...values, text.slice(reached, text.length - last.length)] : undefined;
}
