// What a page changes by itself is a passing state. Two runs may go through those sooner or later, but each has to
// show the texts that the other reliably showed, as often, and both have to come to rest in the same state.
import { groupBy, pairUp } from "../../base/pairing.ts";
import { quote } from "../../base/text.ts";
import type { Box, Evidence, LayoutItem, Mask } from "../../schema/evidence.ts";
import type { Difference, StepDifference } from "../difference.ts";
import type { Clue, Excuses } from "../excuses/excuses.ts";
import { outlineOf } from "../excuses/templates.ts";
import type { Side } from "../normalizer.ts";
import { area, overlap, union } from "../../take/boxes.ts";
import { isInside, pushedIn, reachOf, surplusLinesOf, surplusOf, without, wrapperOf } from "./leave-out.ts";
import { compareMessages } from "./messages.ts";
import { type Shown, type Sighting, Timeline } from "./timeline.ts";

const SIDES = ["before", "after"] as const;
const OTHER = { before: "after", after: "before" } as const;
/** A text that takes another's place comes within a frame or two of its going. */
const AT_ONCE_MS = 120;

/** A replay compares its steps so far each time that it looks at the page. */
const outlinesBy = new WeakMap<Excuses, Map<string, string>>();

type Both<T> = Record<Side, T>;
const both = <T>(make: (side: Side) => T): Both<T> => ({ before: make("before"), after: make("after") });

/** One time that a run showed a text. If it is `required`, the other run has to show it too. */
interface Showing {
  side: Side;
  text: string;
  step: number;
  required: boolean;
  floats: boolean;
}

export class PassingStates {
  readonly #runs: Both<Timeline>;
  readonly #excuses: Excuses;
  readonly #outlines: Map<string, string>;

  constructor(before: readonly Shown[], after: readonly Shown[], excuses: Excuses) {
    this.#runs = { before: new Timeline(before), after: new Timeline(after) };
    this.#excuses = excuses;
    this.#outlines = outlinesBy.get(excuses) ?? new Map();
    outlinesBy.set(excuses, this.#outlines);
  }

  /** Two frames of one step, without what is passing in either, and whether that has moved other things. */
  atRest(step: number, before: Evidence, after: Evidence): Both<Evidence> & { hasPushed: boolean } {
    const frames = { before, after };
    const hasNone = SIDES.every((side) => this.#runs[side].sightings.length === 0 && !this.#runs[side].isOld);
    if (hasNone || SIDES.every((side) => this.#runs[side].isOld)) return { ...frames, hasPushed: false };
    const surplus = both((side) => surplusOf(frames[side].layout, frames[OTHER[side]].layout));
    const texts = both((side) => [...surplus[side]].filter(({ text }) => text !== undefined));
    const passing = both((side) => new Set(texts[side].filter(({ text = "" }) => this.#isPassing(side, text, step))));
    this.#keepReplacements(step, texts, passing);

    const floats = (side: Side, { text = "" }: LayoutItem): boolean =>
      this.#runs[side].upAt(text, step)?.floats === true;
    const items = both(() => new Set<LayoutItem>());
    const boxes: Box[] = [];
    const explain = (item: LayoutItem, box: Box): void => {
      boxes.push(box);
      const message = passingMessage(item.text ?? "");
      if (before.frame !== after.frame) this.#excuses.add(step, { reason: "measured", message, box });
    };
    const hasPassing = passing.before.size + passing.after.size > 0;
    for (const side of SIDES) {
      const { layout } = frames[side];
      for (const item of passing[side]) {
        const wrapper = wrapperOf(item, frames[side], passing[side], (outer) => surplus[side].has(outer));
        for (const inner of layout) if (isInside(inner, wrapper, layout)) items[side].add(inner);
        explain(item, reachOf(wrapper, floats(side, item)));
      }
      // One that both runs show may be leaving, or have moved up for another that has left.
      const shared = layout.filter((item) => {
        const sighting =
          item.text === undefined || surplus[side].has(item) ? undefined : this.#runs[side].upAt(item.text, step);
        if (!sighting || sighting.went === step) return sighting !== undefined;
        // An app that is positioned as a whole floats too, and sets timers as it starts.
        const isInPlace = ({ text, box }: LayoutItem): boolean => text === item.text && box.join() === item.box.join();
        const goes =
          sighting.went !== undefined || this.#runs[OTHER[side]].upAt(sighting.text, step)?.went !== undefined;
        return hasPassing && sighting.floats && sighting.timed && (goes || !frames[OTHER[side]].layout.some(isInPlace));
      });
      for (const item of shared)
        explain(
          item,
          reachOf(
            wrapperOf(item, frames[side], new Set([...shared, ...passing[side]]), () => true),
            floats(side, item),
          ),
        );
    }

    const inLine = SIDES.flatMap((side) => [...passing[side]].filter((item) => !floats(side, item)));
    if (inLine.length > 0) {
      const top = Math.min(...inLine.map(({ box }) => box[1]), ...boxes.map((box) => box[1]));
      const pushed = SIDES.flatMap((side) => pushedIn(frames[side].layout, frames[OTHER[side]].layout, top));
      boxes.push(...pushed);
      const message = "A passing state has moved what is here.";
      if (pushed.length > inLine.length) this.#excuses.add(step, { reason: "measured", message, box: union(pushed) });
    }
    const lines = both((side) => {
      const own = this.#runs[side].sightings.length > 0 ? surplusLinesOf(frames[side], frames[OTHER[side]]) : [];
      return new Set(own.filter(({ text }) => this.#runs[side].upAt(text, step) && this.#isPassing(side, text, step)));
    });
    for (const { text } of [...lines.before, ...lines.after])
      this.#excuses.add(step, { reason: "measured", message: passingMessage(text) });
    const rest = both((side) => without(frames[side], items[side], lines[side], side === "after" ? boxes : []));
    return { ...rest, hasPushed: inLine.length > 0 };
  }

  /** The passing texts that one run has shown and the other has not, or less often. */
  differences(failedAt?: number): StepDifference[] {
    const { before, after } = this.#runs;
    if (before.isOld || after.isOld) return before.isOld && after.isOld ? [] : this.#lostToasts(failedAt);
    const { pairs, gone, added } = this.#pairShowings();
    const found = (step: number, clue: Clue | undefined, finding: Omit<Difference, "kind">): StepDifference[] =>
      clue ? [{ step, finding: { kind: "text", ...finding, clues: [clue] } }] : [];
    const alone = ({ side, step, text }: Showing, message: string): Clue | undefined => {
      const path = this.#excuses.pairingKey(side, text, "toast");
      return this.#excuses.checkVarying({ kind: "toast", step, path }, "presence", message.slice(0, -1));
    };
    return [
      ...compareMessages(before, after, this.#excuses),
      ...pairs.flatMap(([was, is]) =>
        found(is.step, this.#excuses.check({ kind: "toast", step: is.step }, was.text, is.text), {
          message: `The ${describe(was)} is now the ${describe(is)}.`,
          before: was.text,
          after: is.text,
        }),
      ),
      ...gone.flatMap((one) => {
        const message = `The ${describe(one)} is ${after.hasShown(one.text) ? "shown less often" : "gone"}.`;
        return one.step === failedAt ? [] : found(one.step, alone(one, message), { message, before: one.text });
      }),
      ...added.flatMap((one) => {
        const message = before.hasShown(one.text)
          ? `The ${describe(one)} is shown more often.`
          : `New ${describe(one)}.`;
        return found(one.step, alone(one, message), { message, after: one.text });
      }),
    ];
  }

  /** Whether the old run had a picture of this size that did not rest, in any step. An older take cannot tell. */
  hasMoved([, , width, height]: Box): boolean {
    const { isOld, steps } = this.#runs.before;
    const isLike = ({ box, reason }: Mask): boolean => reason === "picture" && box[2] === width && box[3] === height;
    return isOld || steps.some(({ evidence }) => evidence.masks.some(isLike));
  }

  /** Whether the new run has yet to show a text that the old one had shown in this step. */
  awaitsText(step: number): boolean {
    if (this.#runs.before.isOld) return this.#lostToasts().some((one) => one.step === step);
    return this.#pairShowings().gone.some((one) => one.step === step);
  }

  #outline(side: Side, text: string): string {
    const key = `${side} ${text}`;
    const outline = this.#outlines.get(key) ?? outlineOf(this.#excuses.pairingKey(side, text, "toast"));
    this.#outlines.set(key, outline);
    return outline;
  }

  /** The other run's sightings of a text. Those with other numbers count where they are held to it as messages. */
  #twinsOf(side: Side, text: string): Sighting[] {
    const outline = this.#outline(side, text);
    return this.#runs[OTHER[side]].sightings.filter(
      (one) => one.text === text || (one.reliable === true && this.#outline(OTHER[side], one.text) === outline),
    );
  }

  /** Whether a text that only one run's frame has is not part of its state at rest. */
  #isPassing(side: Side, text: string, step: number): boolean {
    const [own, other] = [this.#runs[side], this.#runs[OTHER[side]]];
    const sighting = own.upAt(text, step);
    // What went after a later action may have gone because of it, unless the other run lost it without that.
    if (sighting?.went !== undefined && (sighting.reliable || (sighting.actedAt ?? 0) <= own.timeOf(step))) return true;
    if (other.isOld) return this.#wasToast(side, text, step);
    if (sighting?.floats && sighting.timed && this.#excuses.isDeclared(step, "messages", text)) return true;
    const twins = this.#twinsOf(side, text);
    // The other run gets there later, with no action.
    if (twins.some(({ came, unprompted, went }) => unprompted && came >= step && (went ?? Infinity) > step))
      return true;
    const passed = twins.findLast(
      ({ went, came, reliable }) => went !== undefined && (went <= step || (came <= step && reliable)),
    );
    if (passed && sighting?.went !== undefined && (passed.went ?? 0) <= step) return true;
    // A replay is given the time that the recording took, so only a message may outstay that.
    if (passed && side === "after") return passed.reliable === true && sighting?.timed === true;
    if (passed && (sighting?.timed || own.ageAt(text, step) < (passed.until ?? 0) - passed.from)) return true;
    return this.#isOvertaken(side, text, step);
  }

  /**
   * The recording may have gone on before a change that the replay saw the page make by itself. The recording then has
   * that change in a later frame, where it cannot tell it from an action's doing, or in none.
   */
  #isOvertaken(side: Side, text: string, step: number): boolean {
    const { before, after } = this.#runs;
    return after.sightings.some(({ text: old, from: shownAt, until, actedAt, went = Infinity }) => {
      if (until === undefined || went > step) return false;
      const successors = after.sightings.filter(({ from }) => Math.abs(from - until) <= AT_ONCE_MS && from <= until);
      const news = successors.map((one) => one.text).filter((one) => one !== old);
      if (side === "before" ? old !== text : !news.includes(text)) return false;
      const [now, ...later] = before.steps.filter(({ index }) => index >= step);
      const next = later.find((one) => before.count(one, old) === 0);
      if (!now || before.count(now, old) === 0) return false;
      if (next) return news.some((one) => before.count(next, one) > 0);
      // The recording was over before it could see that change, as the next slide of a carousel.
      const hadTime = before.ageAt(old, (later.at(-1) ?? now).index) >= until - shownAt;
      return actedAt === undefined && !hadTime && news.length > 0;
    });
  }

  /** An older take kept toasts out of its frames, and has their texts in a list. */
  #wasToast(side: Side, text: string, step: number): boolean {
    const toasts = this.#runs[OTHER[side]].steps.flatMap(({ evidence }) => evidence.toasts);
    const isTold = (part: string): boolean =>
      toasts.some((toast) => this.#outline(OTHER[side], toast).includes(this.#outline(side, part)));
    const own = this.#runs[side].upAt(text, step);
    if (!own) return toasts.includes(text);
    if (own.floats && own.timed && this.#excuses.isDeclared(step, "messages", text)) return true;
    const message = this.#runs[side].sightings.filter(({ from }) => Math.abs(from - own.from) <= AT_ONCE_MS);
    return own.floats ? message.some((part) => part.floats && isTold(part.text)) : toasts.includes(text);
  }

  /** Two texts in one place are compared with each other, unless both runs are known to go through them. */
  #keepReplacements(step: number, texts: Both<LayoutItem[]>, passing: Both<Set<LayoutItem>>): void {
    const isForeign = (side: Side, { text = "" }: LayoutItem): boolean => {
      const { evolves, reliable } = this.#runs[side].upAt(text, step) ?? {};
      return !evolves && !reliable && !this.#runs[OTHER[side]].hasShown(text);
    };
    const isStage = (side: Side, item: LayoutItem, partner: LayoutItem): boolean =>
      this.#runs[side].upAt(item.text ?? "", step)?.floats === true &&
      !this.#runs[OTHER[side]].upAt(partner.text ?? "", step)?.floats;
    for (const was of texts.before) {
      for (const is of texts.after) {
        if (overlap(was.box, is.box) <= 0.5 * Math.min(area(was.box), area(is.box))) continue;
        if (isStage("before", was, is) || isStage("after", is, was)) continue;
        const arePassing = passing.before.has(was) && passing.after.has(is);
        const ticks = (was.ticked ?? is.ticked) !== undefined;
        if (arePassing && !ticks && !(isForeign("before", was) && isForeign("after", is))) continue;
        passing.before.delete(was);
        passing.after.delete(is);
      }
    }
  }

  #pairShowings(): ReturnType<typeof pairUp<Showing>> {
    const outlines = new Set(
      SIDES.flatMap((side) =>
        this.#runs[side].sightings.filter(({ reliable }) => reliable).map(({ text }) => this.#outline(side, text)),
      ),
    );
    const reliable = SIDES.flatMap((side) => this.#runs[side].sightings.filter((one) => one.reliable));
    if (reliable.length === 0) return { pairs: [], gone: [], added: [] };
    const last = this.#runs.after.steps.at(-1)?.index ?? -1;
    const showings = both((side): Showing[] => {
      const run = this.#runs[side];
      const own = run.sightings.filter(({ text, came }) => came <= last && outlines.has(this.#outline(side, text)));
      const seen = own.map(({ text, came: step, reliable: isReliable, timed, floats = false, evolves }) => ({
        side,
        text,
        step,
        floats,
        // Once a text is known to be a message, so is each further one that came with a timer.
        required: isReliable ?? (!!timed && !evolves && reliable.some((one) => one.text === text)),
      }));
      // What a page has from its start, or draws with much else, is known only from its frames.
      const byText = groupBy(own, ({ text }) => text);
      const framed = [...new Set(reliable.map(({ text }) => text))].flatMap((text) =>
        run
          .arrivalsOf(text)
          .slice(byText.get(text)?.length ?? 0)
          .map((step) => ({ side, text, step, floats: false, required: false })),
      );
      return [...seen, ...framed].filter(
        ({ step, text }) => this.#excuses.isCompared(step) && !this.#excuses.isDeclared(step, "messages", text),
      );
    });

    const text = (one: Showing): string => this.#excuses.comparable(one.side, one.text);
    const outline = (one: Showing): string => this.#outline(one.side, one.text);
    const keys = [
      (one: Showing) => `${one.step} ${text(one)}`,
      text,
      (one: Showing) => `${one.step} ${outline(one)}`,
      outline,
    ];
    const required = both((side) => showings[side].filter((one) => one.required));
    const spare = both((side) => showings[side].filter((one) => !one.required));
    const first = pairUp(required.before, required.after, keys.slice(0, 2));
    const [old, now] = [
      pairUp(first.gone, spare.after, keys.slice(0, 2)),
      pairUp(spare.before, first.added, keys.slice(0, 2)),
    ];
    const alike = pairUp(old.gone, now.added, keys.slice(2));
    const [lost, fresh] = [pairUp(alike.gone, old.added, keys.slice(2)), pairUp(now.gone, alike.added, keys.slice(2))];
    const replaced = pairUp(lost.gone, fresh.added, [({ step }) => `${step}`]);
    return { ...replaced, pairs: [alike, lost, fresh, replaced].flatMap(({ pairs }) => pairs) };
  }

  /** Against an older take: each toast that it lists has to be among the texts that the other run showed. */
  #lostToasts(failedAt?: number): StepDifference[] {
    const side = this.#runs.before.isOld ? "before" : "after";
    const other = this.#runs[OTHER[side]];
    const last = this.#runs.after.steps.at(-1)?.index ?? -1;
    const listed = this.#runs[side].steps
      .filter(({ index }) => index <= last && index !== failedAt)
      .flatMap(({ index, evidence }) => evidence.toasts.map((text) => ({ text, step: index })));
    if (listed.length === 0) return [];
    const shown = [
      ...other.steps.flatMap(({ evidence }) => evidence.toasts),
      ...other.sightings.map(({ text }) => text),
      ...other.steps.flatMap(({ evidence }) => evidence.layout.flatMap(({ text }) => text ?? [])),
    ];
    const parts = [...new Set(shown)].sort((a, b) => b.length - a.length);
    return [...groupBy(listed, ({ text }) => text).values()].flatMap(([toast]): StepDifference[] => {
      if (!toast || this.#excuses.isDeclared(toast.step, "messages", toast.text)) return [];
      const { text, step } = toast;
      if (!/[\p{L}\p{N}]/u.test(parts.reduce((rest, part) => rest.replaceAll(part, " "), text))) return [];
      const outline = this.#outline(side, text);
      const alike = [...new Set(shown)].filter((one) => this.#outline(OTHER[side], one) === outline);
      const pairOf = (one: string): [string, string] => (side === "before" ? [text, one] : [one, text]);
      const clues = alike.map((one) => this.#excuses.check({ kind: "toast", step }, ...pairOf(one)));
      if (clues.includes(undefined)) return [];
      const [was, is] = alike[0] === undefined ? [] : pairOf(alike[0]).map((one) => `toast ${quote(one, 160)}`);
      const told = `toast ${quote(text, 160)}`;
      const message = was
        ? `The ${was} is now the ${is}.`
        : side === "before"
          ? `The ${told} is gone.`
          : `New ${told}.`;
      const path = this.#excuses.pairingKey(side, text, "toast");
      const clue =
        clues[0] ?? this.#excuses.checkVarying({ kind: "toast", step, path }, "presence", message.slice(0, -1));
      return clue ? [{ step, finding: { kind: "text", message, [side]: text, clues: [clue] } }] : [];
    });
  }
}

const passingMessage = (text: string): string =>
  `${quote(text, 60)} is a passing state, which the page changes by itself.`;
const describe = ({ floats, text }: Showing): string => `${floats ? "toast" : "passing text"} ${quote(text, 160)}`;
