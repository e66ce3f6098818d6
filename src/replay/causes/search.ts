// Which of the changed styles made which finding.
import { groupBy } from "../../base/pairing.ts";
import { type Difference, marksOf } from "../../diff/difference.ts";
import { area, overlap } from "../../take/boxes.ts";
import type { Box } from "../../schema/evidence.ts";
import type { StyleChange } from "./changes.ts";
import type { Trial, Trials } from "./trials.ts";

/** Finding out what each does takes a try for each. */
const MOST_TOLD_APART = 12;
/** What a script works out from the layout follows a change, and is not one. */
const MEASURED = /^(top|right|bottom|left|inset|transform|translate|((min|max)-)?(width|height))$|^--/;

export type Visible = Difference & { box: Box };

export interface Explanation {
  finding: Visible;
  /** More than one only where they are of one rule. */
  changes: StyleChange[];
  proved: boolean;
}

export const isVisible = (difference: Difference): difference is Visible =>
  difference.box !== undefined && (difference.kind === "pixels" || difference.kind === "text");

const readAlike = (one: Difference, other: Difference): boolean =>
  marksOf(one).some((mark) => marksOf(other).includes(mark));
const haveOneSize = ({ box: a }: Visible, { box: b }: Visible): boolean =>
  Math.abs(a[2] - b[2]) <= 2 && Math.abs(a[3] - b[3]) <= 2;
const likeness = ({ box: a }: Visible, { box: b }: Visible): number =>
  overlap(a, b) / (area(a) + area(b) - overlap(a, b) || 1);
const visibleIn = (trial: Trial | undefined): Visible[] => trial?.differences().filter(isVisible) ?? [];

/**
 * The changes that bring the most back together. Rules are tried before attributes, which differ for many harmless
 * reasons, and before those what an earlier step has proved.
 */
async function bestSet(
  changes: StyleChange[],
  known: Set<string>,
  trials: Trials,
): Promise<{ set: StyleChange[]; goal: Trial } | undefined> {
  const of = (...kinds: StyleChange["of"][]): StyleChange[] => changes.filter((change) => kinds.includes(change.of));
  const sets = [
    changes.filter(({ key }) => known.has(key)),
    of("rule"),
    of("rule", "scroll"),
    of("rule", "class", "scroll"),
    of("rule", "inline", "scroll"),
    changes,
  ];
  let best: { set: StyleChange[]; goal: Trial } | undefined;
  let count = trials.asShown()?.count ?? 0;
  for (const set of sets.filter(({ length }) => length > 0)) {
    const goal = count > 0 ? await trials.with(set) : undefined;
    if (goal && goal.count < count) [best, count] = [{ set, goal }, goal.count];
  }
  return best;
}

/** `all` are the step's findings, and `wanted` those that no earlier step has told. */
export async function explain(
  { all, wanted }: Record<"all" | "wanted", Visible[]>,
  changes: StyleChange[],
  known: Set<string>,
  trials: Trials,
): Promise<Explanation[]> {
  const best = await bestSet(changes, known, trials);
  if (!best) return [];
  const needed = await trials.narrow(best.set, best.goal);
  const whole = await trials.with(needed);
  const rest = visibleIn(whole ?? best.goal);

  /** Nothing is left in its place but other findings, and nothing elsewhere that might be it. */
  const isMended = (finding: Visible, trial: Trial | undefined): boolean =>
    trial !== undefined &&
    visibleIn(trial).every((left) => {
      if (readAlike(left, finding) && (haveOneSize(left, finding) || overlap(left.box, finding.box) > 0)) return false;
      const isAnother = all.some((one) => one !== finding && readAlike(one, left) && haveOneSize(one, left));
      return isAnother || (overlap(left.box, finding.box) === 0 && !haveOneSize(left, finding));
    });

  // With all the others put back, what is left is the doing of one change.
  const effects = new Map<StyleChange, Visible[]>();
  for (const change of needed.length > 1 && needed.length <= MOST_TOLD_APART ? needed : []) {
    const trial = await trials.with(needed.filter((other) => other !== change));
    const isOwn = (found: Visible): boolean => !rest.some((one) => readAlike(one, found) && haveOneSize(one, found));
    if (trial) effects.set(change, visibleIn(trial).filter(isOwn));
  }

  const explanationOf = async (finding: Visible): Promise<Explanation | undefined> => {
    if (rest.some((left) => readAlike(left, finding) && haveOneSize(left, finding))) return undefined;
    const isGone = isMended(finding, whole);
    if (!isGone && finding.kind === "text") return undefined;
    if (needed.length === 1) return { finding, changes: needed, proved: isGone };
    const ranked = (fits: (effect: Visible) => boolean): StyleChange[] =>
      Array.from(effects, ([change, found]) => ({
        change,
        fit: Math.max(...found.filter(fits).map((one) => likeness(one, finding))),
      }))
        .filter(({ change, fit }) => fit >= 0 && change.of !== "scroll")
        .sort((a, b) => b.fit - a.fit)
        .map(({ change }) => change);
    const alike = ranked((effect) => readAlike(effect, finding) && haveOneSize(effect, finding));
    if (alike.length === 1 && isGone && effects.size === needed.length)
      return { finding, changes: alike, proved: true };
    const suspects = [
      ...new Set([
        ...alike,
        ...ranked((effect) => readAlike(effect, finding)),
        ...ranked((effect) => overlap(effect.box, finding.box) > 0),
      ]),
    ];
    const ofOneRule = [...groupBy(suspects, ({ told }) => told.rule)].filter(
      ([rule, same]) => rule !== undefined && same.length > 1,
    );
    for (const set of [...suspects.slice(0, 3).map((change) => [change]), ...ofOneRule.map(([, same]) => same)])
      if (isGone && isMended(finding, await trials.with(set))) return { finding, changes: set, proved: true };
    return suspects.length > 0 ? { finding, changes: suspects.slice(0, 1), proved: false } : undefined;
  };

  const found: Explanation[] = [];
  for (const finding of wanted) {
    const explanation = await explanationOf(finding);
    const [change] = explanation?.changes ?? [];
    if (!explanation || !change || change.of === "scroll") continue;
    const hasRival = changes.some(({ of }) => of === "rule" || of === "class");
    const mayFollow = change.of === "inline" && MEASURED.test(change.told.property ?? "") && hasRival;
    found.push({ ...explanation, proved: explanation.proved && !mayFollow });
  }
  return found;
}

/** Whether a finding is still there when nothing is put back. */
export function persists(finding: Visible, control: Trial | undefined, shown: Trial | undefined): boolean {
  return (
    control !== undefined &&
    (control === shown || visibleIn(control).some((one) => readAlike(one, finding) && likeness(one, finding) > 0.8))
  );
}
