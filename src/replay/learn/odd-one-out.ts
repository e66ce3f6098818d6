// Tells a recording that caught something once, such as a half-drawn frame, from a page that varies.
import { distinct } from "../../base/pairing.ts";
import { findDifferences } from "../../diff/compare-takes.ts";
import type { Difference } from "../../diff/difference.ts";
import { measureNoise } from "../../diff/excuses/measure-noise.ts";
import { holdsAt, routeClass } from "../../diff/excuses/sites.ts";
import { overlap } from "../../take/boxes.ts";
import type { Gap, Rule } from "../../take/noise-rules.ts";
import type { Take } from "../../take/reader.ts";
import type { ControlRun } from "./control-run.ts";

const VALUE_GAPS: readonly Gap[] = ["time", "anytime", "duration", "uuid", "hex", "key"];

/** Whether a rule is for what differs from run to run by nature. A word or a count on the screen is the page's state. */
export function isMereValue({ kind, varies, template }: Rule): boolean {
  const isValue = (gap: Gap): boolean => VALUE_GAPS.includes(gap) || (gap === "number" && kind !== "text");
  return varies === "value" && (template?.gaps.every(isValue) ?? true);
}

/**
 * If the runs agree with each other where the recording differs: the run to keep, and the rules for it. Of the
 * recording, those rest on mere values alone.
 */
export function outvote<Run extends Pick<ControlRun, "take" | "isSlowed">>(
  recording: Take,
  runs: Run[],
): { replacement: Run; rules: Rule[] } | undefined {
  const replacement = runs.find(({ isSlowed }) => !isSlowed) ?? runs.at(-1);
  if (!replacement || runs.length < 2) return undefined;
  const { take } = replacement;
  const others = runs.filter((run) => run !== replacement).map((run) => run.take);
  const known = take.header.measured?.length ?? 0;
  const among = measureNoise(take, others, "recording");
  const values = measureNoise(take, [recording, ...others], "recording").filter(isMereValue);
  const rules = distinct([...among, ...values]);

  const [own = [], ...theirs] = [recording, ...others].map((one) => findDifferences(take, one, { rules }).differences);
  const isOdd = own.some((differences, step) =>
    differences.some(
      (difference) =>
        !theirs.some((steps) => steps[step]?.some(({ kind }) => kind === difference.kind)) &&
        !among.slice(known).some((rule) => isAbout(rule, difference, take.steps[step]?.id)),
    ),
  );
  return isOdd ? { replacement, rules } : undefined;
}

/** Whether a difference is where the runs vary too, if in fewer ways. */
function isAbout(rule: Rule, { clues = [] }: Difference, stepId: string | undefined): boolean {
  return clues.some(
    ({ site }) =>
      holdsAt(rule, { ...site, route: site.route && routeClass(site.route) }, stepId) &&
      (!rule.box || !site.box || overlap(rule.box, site.box) > 0),
  );
}
