// How findings name what is on a page.
import { describeElement, focusOnDifference, quote } from "../../base/text.ts";
import type { LayoutItem } from "../../schema/evidence.ts";
import { holds } from "../../take/boxes.ts";

const QUOTED_AT_MOST = 4;

/** `"A", "B" and 3 more` */
export function listOf<T>(all: T[], name: (one: T) => string): string {
  const more = all.length - QUOTED_AT_MOST;
  return `${all.slice(0, QUOTED_AT_MOST).map(name).join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
}

/** `"A" is gone`, `"A", "B" are new` */
export function describeAll<T>(all: T[], name: (one: T) => string, state: string): string {
  return `${listOf(all, name)} ${all.length === 1 ? "is" : "are"} ${state}`;
}

/** `Total: "$128" is now "$123"`. A label that both texts begin with is the subject, before the one that is given. */
export function describeChange(
  subject: string | undefined,
  before: string,
  after: string,
  mayHaveLabel = true,
): { message: string; before: string; after: string } {
  const [lead = "", label] = (mayHaveLabel && /^([^:：]{1,40})[:：]\s+(?=\S)/.exec(before)) || [];
  if (label && after.startsWith(lead))
    return describeChange(label, before.slice(lead.length), after.slice(lead.length), false);
  const [old, now] = focusOnDifference(before, after);
  const message = `${subject ? `${subject.replace(/[:：]$/, "")}: ` : ""}${quote(old)} is now ${quote(now)}`;
  return { message, before, after };
}

/** An element without words is named by what it holds, or by what holds it. */
export function nameOf(item: LayoutItem, layout: LayoutItem[]): string {
  const name = item.name ?? item.text;
  if (name) return describeElement({ role: item.role, name });
  const inside = layout.slice(layout.indexOf(item) + 1).find(({ text, box }) => text && holds(item.box, box));
  if (inside?.text) return `${item.role === "box" ? "The area" : item.role} with ${quote(inside.text, 40)}`;
  const parent = item.parent !== undefined && item.parent < layout.indexOf(item) ? layout[item.parent] : undefined;
  return `${item.role === "box" ? "An area" : item.role}${parent ? ` in ${withinSentence(nameOf(parent, layout))}` : ""}`;
}

export const withinSentence = (name: string): string => name.replace(/^(The|An) /, "the ");
