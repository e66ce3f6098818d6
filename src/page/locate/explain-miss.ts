// Says why a target names no element, or more than one. Nothing here touches the page.
import { distance } from "fastest-levenshtein";
import { describeElement, quote, squash } from "../../base/text.ts";
import { describeTarget, type Target, type TargetQuery, writeTarget } from "../../schema/target.ts";
import type { Purpose } from "../world/api.ts";
import type { FrameWorlds } from "../world/frame-worlds.ts";
import { explainDrawn } from "./page-pictures.ts";
import { equalsAmong, isSame, locate, type Located, nthOf } from "./locate.ts";

const LISTED_AT_MOST = 5;
const NEAREST_LISTED = 3;
const FIELDS =
  "input, textarea, select, [contenteditable], [role=textbox], [role=combobox], [role=checkbox], [role=switch]";
const CONTROLS = `${FIELDS}, a[href], button, summary, [role=button], [role=link], [role=tab], [role=menuitem], [role=option]`;

/** A match in words. An element without a role is known by its text alone. */
export function describeMatch({ role, name }: { role: string; name: string }): string {
  if (role !== "generic" && role !== "paragraph") return describeElement({ role, name });
  return name ? `text ${quote(name, 60)}` : "element";
}

export async function explainMissing(worlds: FrameWorlds, target: Target, purpose: Purpose): Promise<string> {
  const { within, nth, ...own }: TargetQuery = typeof target === "string" ? { name: target } : target;
  const wanted = describeTarget(typeof target === "string" ? target : own);
  if (own.ref !== undefined && (await locate(worlds, target, purpose, true)).length === 0) {
    return `${own.ref} is no longer in the page.`;
  }
  const scopes = within === undefined ? [] : equalsAmong(await locate(worlds, within, "look"));
  if (within !== undefined && scopes.length <= (nthOf(within) ?? 0)) return explainMissing(worlds, within, "look");
  const place = within === undefined ? "" : ` within ${describeTarget(within)}`;

  const visible = equalsAmong(await locate(worlds, target, purpose));
  if (nth !== undefined && visible.length > 0)
    return `nth counts from 0, and ${wanted}${place} has ${visible.length} matches.`;
  const unseen = (await locate(worlds, target, purpose, true)).find(({ hidden }) => hidden);
  if (unseen) return `${describeMatch(unseen)} is there, but it is ${unseen.hidden}.`;

  const words = own.name ?? own.label ?? own.text ?? own.contains ?? own.placeholder ?? own.testId ?? own.css ?? "";
  const kind = own.role
    ? { role: own.role }
    : { css: purpose === "look" ? "body *" : purpose === "point" ? CONTROLS : FIELDS };
  let others = await locate(worlds, { ...kind, within }, "look");
  if (others.length === 0) others = await locate(worlds, { css: CONTROLS, within }, "look");
  const nearest = nearestTo(words, others);
  const offer = nearest.length > 0 ? ` The nearest ${nearest.length === 1 ? "is" : "are"} ${nearest.join(", ")}.` : "";
  const text = typeof target === "string" ? target : own.text;
  const { name: _name, text: _text, ...rest } = own;
  const isPart =
    purpose === "look" && text && (await locate(worlds, { ...rest, contains: text, within }, purpose)).length > 0;
  const hint = isPart ? ` It is part of a longer text: write contains: ${JSON.stringify(text)}.` : "";
  const scope = !offer && scopes[0] ? ` That is ${describeMatch(scopes[0])}.` : "";
  return `there is no ${wanted}${place}.${hint}${offer}${scope}${await explainDrawn(worlds, target, purpose)}`;
}

function nearestTo(words: string, matches: Located[]): string[] {
  const wanted = squash(words).slice(0, 200);
  // A row is found by one of its cells, so a name is as near as its nearest part.
  const slips = (part: string): number => {
    const bare = squash(part).replace(/[:：*]+$/, "");
    const letters = (text: string): string => Array.from(text).sort().join("");
    return Math.min(
      distance(wanted, bare),
      bare.length === wanted.length && letters(bare) === letters(wanted) ? 1 : Infinity,
    );
  };
  const gap = (name: string): number =>
    Math.min(...[name, ...name.split(" ", 12)].map((part, index) => slips(part) + (index > 0 ? 0.5 : 0)));
  const told = matches
    .filter(({ name, role }) => name || role !== "generic")
    .map((match) => ({ match, gap: gap(match.name) }))
    .sort((a, b) => a.gap - b.gap)
    .map(({ match }) => describeMatch(match));
  return [...new Set(told)].slice(0, NEAREST_LISTED);
}

export async function explainAmbiguous(
  worlds: FrameWorlds,
  target: Target,
  purpose: Purpose,
  matches: Located[],
): Promise<string> {
  const { nth: _, ...own }: TargetQuery = typeof target === "string" ? {} : target;
  const listed = await Promise.all(
    matches.slice(0, LISTED_AT_MOST).map(async (match) => {
      const { context, area } = (await match.world.call("fingerprint", match.id)) ?? {};
      const card = context && { ...(context.role !== "generic" && { role: context.role }), text: context.text };
      const within = card ?? (area && { role: area.role, ...(area.name && { name: area.name }) });
      // Advice is tried before it is given.
      const query = typeof target === "string" ? { [match.role === "generic" ? "text" : "name"]: target } : own;
      const left = within ? equalsAmong(await locate(worlds, { ...query, within }, purpose)) : [];
      const settles = left.length === 1 && left.every((one) => isSame(one, match));
      const told = describeMatch(match) + (within ? ` within ${describeTarget(within)}` : "");
      return { told, within: within && settles && writeTarget(within), role: match.role };
    }),
  );
  const only = (key: "within" | "role"): string | false | undefined =>
    listed.find(
      (one) => one[key] && one[key] !== "generic" && listed.filter((other) => other[key] === one[key]).length === 1,
    )?.[key];
  const [within, role] = [only("within"), only("role")];
  const advice = within ? `within: ${within}` : role ? `role: ${role}` : "nth: 0";
  const more = matches.length > listed.length ? ` and ${matches.length - listed.length} more` : "";
  return `${describeTarget(target)} fits ${matches.length} elements: ${listed.map(({ told }) => told).join(", ")}${more}. Say which, as with ${advice}.`;
}
