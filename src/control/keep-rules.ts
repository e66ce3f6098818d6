// A new recording keeps the rules of the take that it replaces: some noise shows in only one run of many.
import { withoutQuery } from "../base/url.ts";
import { align } from "../diff/align-steps.ts";
import { routeClass } from "../diff/excuses/sites.ts";
import { valuesIn } from "../diff/excuses/templates.ts";
import { comparingSettings, Normalizer } from "../diff/normalizer.ts";
import type { TakeResult } from "../diff/result.ts";
import { area, grow, holds, overlap } from "../take/boxes.ts";
import { shownTexts } from "../diff/screen/text.ts";
import type { Box, Evidence } from "../schema/evidence.ts";
import { mapStrings } from "../schema/variables.ts";
import type { Rule } from "../take/noise-rules.ts";
import { readTake, type Take } from "../take/reader.ts";
import { withRules } from "../take/records.ts";
import { rewriteTake } from "../take/rewrite.ts";

type Recorded = Pick<Take, "header" | "steps">;

/** Has `record` write the take at `path`, and gives that the rules of the one that was there. */
export async function keepingRules(
  path: string,
  record: () => Promise<TakeResult>,
  redact: (text: string) => string = (text) => text,
): Promise<TakeResult> {
  const old = takeAt(path);
  const result = await record();
  if (!old?.header.measured || result.file !== path || result.verdict === "failed") return result;
  // What was no secret in the old take may be one now.
  const rules = rulesThatFit(old, readTake(path)).filter(
    (rule) => JSON.stringify(mapStrings(rule, redact)) === JSON.stringify(rule),
  );
  if (rules.length > 0) rewriteTake(path, path, (header) => withRules(header, rules));
  return result;
}

/** The old take's rules with the new one's step ids, without those that are about nothing in it. */
export function rulesThatFit(old: Recorded, fresh: Recorded): Rule[] {
  const partners = align(old.steps, fresh.steps);
  const normalizer = new Normalizer(fresh.header, fresh.header);
  const { locale } = comparingSettings(fresh.header.settings);
  const texts: string[] = [];
  for (const { evidence, outcome, action } of fresh.steps)
    mapStrings([evidence, JSON.stringify(outcome.output), action.as], (text) => {
      texts.push(normalizer.comparable("after", text));
      return text;
    });
  const occurs = (part: string): boolean => texts.some((text) => text.includes(part));
  const routes = fresh.steps
    .flatMap(({ evidence }) => evidence.requests)
    .map(({ method, url }) => routeClass(normalizer.pairingKey("after", `${method} ${withoutQuery(url)}`)));

  const fitsStep = ({ kind, varies, template, box }: Rule, was: Evidence, is: Evidence): boolean => {
    if (kind !== "text" || varies !== "value" || !template) return !box || placeOf(box, was) === placeOf(box, is);
    return shownTexts(is).some(
      (shown) =>
        (!box || (shown.box !== undefined && overlap(box, shown.box) > 0)) &&
        valuesIn(template, normalizer.comparable("after", shown.text), locale),
    );
  };
  const fitsTake = ({ varies, route, path, template }: Rule): boolean => {
    // What comes and goes may be missing from this one run.
    if (varies === "presence") return true;
    const start = route?.split("⟨")[0];
    if (start && !routes.some((one) => one.startsWith(start) || start.startsWith(`${one} `))) return false;
    const words = path === undefined ? template?.fixed.join(" ").match(/\p{L}+/gu) : path.match(/\p{L}+/gu)?.slice(-1);
    return words?.every((word) => /^(GET|POST|PUT|PATCH|DELETE|id|secret)$/.test(word) || occurs(word)) ?? true;
  };

  return (old.header.measured ?? []).flatMap((rule): Rule[] => {
    if (!rule.steps) return fitsTake(rule) ? [rule] : [];
    const steps = fresh.steps.flatMap(({ id, index, evidence }) => {
      const was = partners[index];
      return was && rule.steps?.includes(was.id) && fitsStep(rule, was.evidence, evidence) ? [id] : [];
    });
    return steps.length > 0 ? [{ ...rule, steps }] : [];
  });
}

/** The smallest element that holds a box, and where it begins. Its size may depend on what varies in it. */
function placeOf(box: Box, { layout }: Evidence): string {
  const [holder] = layout.filter((item) => holds(grow(item.box, 4), box)).sort((a, b) => area(a.box) - area(b.box));
  return holder ? `${holder.role} ${holder.box[0]} ${holder.box[1]}` : "";
}

function takeAt(path: string): Take | undefined {
  try {
    return readTake(path);
  } catch {
    // There is none yet, or none that has anything to keep.
    return undefined;
  }
}
