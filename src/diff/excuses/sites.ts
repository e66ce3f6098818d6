// Where a difference is, which rules hold there, and how a rule reads.
import { groupBy } from "../../base/pairing.ts";
import { quote } from "../../base/text.ts";
import type { Box } from "../../schema/evidence.ts";
import type { Rule } from "../../take/noise-rules.ts";
import type { Step } from "../../take/records.ts";
import { area, grow, holds, overlap } from "../../take/boxes.ts";
import { spell } from "./templates.ts";

export interface Site {
  /** The kind of evidence, as a noun: `text`, `pixels`, `route`, `query`, `body`, `answer`, `title`, `console`, … */
  kind: string;
  /** The index of the step in the new run. */
  step: number;
  /** For a part of a request. It is empty for a field of an output. */
  route?: string | undefined;
  /** A field's path, or the pairing key of a thing that comes or goes. */
  path?: string | undefined;
  /** Where it is in the old run's frame, if it is there. */
  box?: Box | undefined;
}

/** What comes and goes in a place may reach a line further than it was seen to. */
const PLACE_MARGIN = 24;

export const anyIndex = (path: string): string => path.replace(/\[\d+\]/g, "[*]");

/** A route as rules name it: the same for every record, however its id was written in one run. */
export const routeClass = (route: string): string =>
  route.replace(/(?<=\/)(?!v\d+(?:\/|$))[^/\s]*[\d⟨][^/\s]*/g, "⟨id⟩");

export function holdsAt(rule: Rule, site: Site, stepId: string | undefined): boolean {
  const isAtPlace = (place: Box, box: Box): boolean =>
    rule.varies === "value"
      ? overlap(place, box) > 0.5 * Math.min(area(place), area(box))
      : holds(grow(place, PLACE_MARGIN), box);
  const isOnRoute = (route: string): boolean =>
    route === site.route || (route.split(" ").length === 2 && site.route?.startsWith(`${route} `) === true);
  return (
    rule.kind === site.kind &&
    // A rule from before routes named their operation holds for each of those.
    (rule.route === undefined || isOnRoute(routeClass(rule.route))) &&
    (rule.path === undefined ||
      rule.path === site.path ||
      (rule.path.includes("[*]") && rule.path === anyIndex(site.path ?? ""))) &&
    (rule.steps === undefined || rule.steps.includes(stepId ?? "")) &&
    (rule.box === undefined || rule.varies === "pixels" || (site.box !== undefined && isAtPlace(rule.box, site.box)))
  );
}

/** One line for each thing that varies. A footer's rules differ only in where each page has it. */
export function describeRules(rules: readonly Rule[], steps: readonly Step[]): string[] {
  const things = groupBy(rules, (rule) => JSON.stringify([describeRule(rule), rule.varies === "pixels" && rule.box]));
  return Array.from(things.values(), (same) => {
    const [first] = same as [Rule];
    const ids = same.every((rule) => rule.steps) ? same.flatMap((rule) => rule.steps ?? []) : undefined;
    const isApart = same.length > 1 && first.varies !== "pixels";
    const told = describeRule({ ...first, steps: ids, box: isApart ? undefined : first.box }, steps);
    return isApart && first.box ? `${told}, at ${same.length} places` : told;
  });
}

/** `the text "Rendered in ⟨duration⟩"`. With the take's `steps`, it also says in which of them, and where. */
export function describeRule(
  { kind, route, path, box, varies, template, steps: ids }: Rule,
  steps?: readonly Step[],
): string {
  const isField = path !== undefined && (route !== undefined || kind === "output" || varies === "value");
  const named = path === undefined ? "" : ` ${quote(path, 120)}`;
  const thing = isField ? `${named.trim()} in the ${kind}${route ? ` of ${route}` : ""}` : `the ${kind}${named}`;
  const shape = template ? quote(spell(template).replace(/^"(.*)"$/s, "$1"), 120) : "";
  const what = {
    value: isField ? `the value of ${thing}${shape && ` (${shape})`}` : `${thing} ${shape}`,
    presence: `whether and how often there is ${thing}`,
    order: `the order of ${thing}`,
    pixels: `an area of ${box?.[2]}×${box?.[3]} pixels`,
  }[varies];
  if (!steps || !ids) return what;
  const indices = steps.filter(({ id }) => ids.includes(id)).map(({ index }) => index);
  const [first = 0, last = 0] = [indices[0], indices.at(-1)];
  const when = indices.length > 2 && last - first === indices.length - 1 ? `${first} to ${last}` : indices.join(", ");
  return `${what}${box ? ` at ${box[0]}, ${box[1]}` : ""} in step${indices.length === 1 ? "" : "s"} ${when}`;
}
