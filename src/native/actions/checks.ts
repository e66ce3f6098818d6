// What `wait`, `expect` and `extract` see in a desktop program.
import { squash } from "../../base/text.ts";
import { type Assertion, faultOf, purposeFor } from "../../page/assertions.ts";
import { ActionError } from "../../page/errors.ts";
import { type Attempt, DONE } from "../../page/operation.ts";
import type { ActionOf } from "../../schema/action.ts";
import { describeTarget, type Target } from "../../schema/target.ts";
import { describe, explainAmbiguous, explainMissing, locate, locateDrawn, namedBy, type Refs } from "../locate.ts";
import { below, type Element, FIELD, frontOf, type Scene, textIn, wordsOn } from "../scene.ts";

export function subjectOf(action: ActionOf<"wait" | "expect">): Target {
  const subject = "wait" in action ? action.wait : action.expect;
  if (typeof subject === "string" || !("url" in subject || "response" in subject)) return subject;
  throw new ActionError("target", 'A desktop program has no URL and no responses. Go to the page with "app: browser".');
}

/** With `reads`, a text that no element has is looked for in the pixels. */
export async function check(
  scene: Scene,
  target: Target,
  condition: Assertion,
  refs: Refs,
  reads: boolean,
): Promise<Attempt<void>> {
  const { state = "visible", value, count } = condition;
  const purpose = purposeFor(state);
  const known = locate(scene, target, purpose, refs);
  const drawn =
    known.length === 0 && (state === "hidden" ? frontOf(scene)?.children.length === 0 : state === "visible" && reads);
  const matches = namedBy(target, drawn ? await locateDrawn(scene, target, purpose, refs) : known);
  const [first] = matches;
  if (state === "hidden") return first ? { explain: () => `${describe(first)} is still shown.` } : DONE;
  if (count !== undefined && matches.length !== count)
    return {
      explain: () =>
        `${describeTarget(target)} has ${matches.length} ${matches.length === 1 ? "match" : "matches"}, not ${count}.`,
    };
  if (count === undefined && !first) return { explain: () => explainMissing(scene, target, purpose, refs) };
  if (state === "visible" && value === undefined) return DONE;
  if (count === undefined && matches.length > 1)
    return { explain: () => explainAmbiguous(target, matches), isAmbiguous: true };
  for (const element of matches) {
    const { role, states, isChecked: checked, isPassword = false } = element;
    const actual = {
      value: textIn(element),
      enabled: !states.includes("disabled"),
      checked,
      isField: role === "textbox",
      isPassword,
    };
    const fault = faultOf(actual, condition);
    if (fault) return { explain: () => `${describe(element)} ${fault}.` };
  }
  return DONE;
}

/** A table gives its rows, a field its value, and anything else its text. */
export function contentOf(element: Element): unknown {
  if (!/^(table|treegrid)$/.test(element.role))
    return element.parent || FIELD.test(element.role) ? textIn(element) : element.name;
  const inside = below(element);
  if (element.isPartial || inside.some(({ away }) => away))
    throw new ActionError(
      "target",
      `${describe(element)} has more cells than are in sight, and so cannot be read whole. Extract a cell or a row.`,
    );
  const heads = inside
    .filter(({ role }) => role === "columnheader")
    .map((head, index) => wordsOn(head) || `column ${index + 1}`);
  const rows = inside
    .filter(({ role, children }) => role === "row" && children.some((cell) => cell.role === "cell"))
    .map(({ children }) => children.filter(({ role }) => role === "cell").map(wordsOn));
  const isKeyed = heads.length > 0 && new Set(heads.map(squash)).size === heads.length;
  return isKeyed
    ? rows.map((row) => Object.fromEntries(row.map((text, index) => [heads[index] ?? `column ${index + 1}`, text])))
    : rows;
}
