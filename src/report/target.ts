// Which frame shows the element that a step acted on, and where. No outline is better than one on another element.
import { holds, overlap } from "../take/boxes.ts";
import type { Box, Evidence } from "../schema/evidence.ts";
import type { Fingerprint } from "../schema/fingerprint.ts";
import type { Step } from "../take/records.ts";

export interface TargetPlace {
  /** The step whose frame shows it: an earlier one, or the one that acted on it. */
  step: Step;
  box?: Box;
}

/** Undefined for a step that has no target. Without a `box`, no frame is known to show it. */
export function placeOfTarget(steps: readonly Step[], step: Step): TargetPlace | undefined {
  const { box, boxAfter, fingerprint, index } = step;
  if (boxAfter) return { step, box: boxAfter };
  // A checkpoint's frame is the whole page, while the box is in the viewport, which a checkpoint leaves as it was.
  const earlier = steps.slice(0, index).findLast(({ action }) => !("checkpoint" in action));
  if (!earlier || !(box ?? fingerprint)) return undefined;
  if (box && isShownAt(box, fingerprint, earlier.evidence)) return { step: earlier, box };
  const later = box && fingerprint && earlier.evidence.url === step.evidence.url && onlyPlaceOf(fingerprint, box, step);
  return later ? { step, box: later } : { step: earlier };
}

const lettersOf = (text: string): string => text.toLowerCase().replaceAll(/[\s…]/g, "");

/** A layout and a fingerprint shorten a long name, each to its own length. */
function isSameName(a: string, b: string): boolean {
  const begins = (whole: string, start: string): boolean =>
    start.endsWith("…") && lettersOf(whole).startsWith(lettersOf(start));
  return lettersOf(a) === lettersOf(b) || begins(a, b) || begins(b, a);
}

/** An older take has a box even for what was scrolled out of its list, and any page may have changed since its frame. */
function isShownAt(box: Box, fingerprint: Fingerprint | undefined, { layout, viewport }: Evidence): boolean {
  if (overlap(box, [0, 0, ...viewport]) === 0) return false;
  // Nothing tells a nameless element from another.
  if (!fingerprint?.name) return true;
  const { role, name, command = name } = fingerprint;
  const here = layout.filter((item) => holds(box, item.box) || holds(item.box, box));
  const words = here.flatMap((item) => (item.role === "text" ? (item.text ?? []) : [])).join(" ");
  return (
    isSameName(words, name) ||
    here.some((item) => {
      const said = item.name ?? item.text;
      if (said === undefined) return item.role === role;
      // The words in a control have no item of their own.
      const isPart = item.role !== role && item.role !== "text" && ` ${item.text} `.includes(` ${name} `);
      return isSameName(said, name) || isSameName(said, command) || isPart;
    })
  );
}

/** An element with twins has a `context` or an `nth`, and the one in sight may be any of them. */
function onlyPlaceOf({ role, name, context, nth }: Fingerprint, box: Box, { action, evidence }: Step): Box | undefined {
  const isCounted = Object.values(action).some((part) => typeof part === "object" && part !== null && "nth" in part);
  if (context || nth !== undefined || isCounted || !name) return undefined;
  const [only, other] = evidence.layout.filter((item) => item.role === role && isSameName(item.name ?? "", name));
  const isAsLarge = only?.box[2] === box[2] && Math.abs(only.box[3] - box[3]) <= 1;
  return isAsLarge && !other ? only.box : undefined;
}
