// What `wait`, `expect` and `extract` see. They read the page, and never touch it.
import { unescape } from "node:querystring";
import { partPattern, quote, squash } from "../base/text.ts";
import type { ActionOf } from "../schema/action.ts";
import { describeTarget, type Target } from "../schema/target.ts";
import { isBoolean } from "../schema/variables.ts";
import { ActionError } from "./errors.ts";
import { type ImageSearch, locateOrRead } from "./locate/page-pictures.ts";
import { describeMatch, explainAmbiguous, explainMissing } from "./locate/explain-miss.ts";
import { locate, type Located, namedBy, nthOf } from "./locate/locate.ts";
import { findOne } from "./locate/resolve-target.ts";
import { checkResponse } from "./network/response-assertions.ts";
import { type Attempt, DONE } from "./operation.ts";
import type { WindowContext } from "./window-context.ts";
import type { ElementState, Toast } from "./world/api.ts";
import type { FrameWorlds } from "./world/frame-worlds.ts";

export type Assertion = Pick<ActionOf<"expect">, "state" | "value" | "count">;

const FIELD = /^(textbox|searchbox|combobox|listbox|spinbutton|slider)$/;

export const purposeFor = (state: NonNullable<Assertion["state"]>): "check" | "point" | "look" =>
  state === "checked" || state === "unchecked" ? "check" : state.endsWith("abled") ? "point" : "look";

/** What the `value` of a `check` asks for. */
export function isWanted(value = "true"): boolean {
  if (isBoolean(value)) return value.toLowerCase() === "true";
  throw new ActionError("target", `The value of a check is true or false, not ${quote(value)}.`);
}

/** The text of the latest toast that a target would have matched while it was there. */
function toastText(target: Target, toasts: Toast[]): string | undefined {
  const { role, name, text = name, contains, ...others } = typeof target === "string" ? { text: target } : target;
  if (Object.keys(others).length > 0) return undefined;
  const fits = ({ role: own, parts }: Toast): boolean =>
    (role === undefined || role === own) &&
    (text === undefined || [parts.join(""), ...parts].some((part) => squash(part) === squash(text))) &&
    (contains === undefined || partPattern(contains).test(parts.join(" ")));
  return toasts.findLast(fits)?.parts.join(" ");
}

/** A value is asked of a field, and not of the text that labels it. */
function withoutCaptions(matches: Located[]): Located[] {
  const others = matches.filter(({ role }) => role !== "generic");
  return others.length > 0 && others.every(({ role }) => FIELD.test(role)) ? others : matches;
}

/** One try at a `wait` or an `expect`. */
export function tryCheck(
  { worlds, stepLog }: WindowContext,
  action: ActionOf<"wait" | "expect">,
  signal: AbortSignal,
  images?: ImageSearch,
): Promise<Attempt<unknown>> {
  const [subject, waits] = "wait" in action ? [action.wait, true] : [action.expect, false];
  if (typeof subject === "object" && "url" in subject) return checkUrl(worlds, subject.url, action);
  if (typeof subject === "object" && "response" in subject)
    return checkResponse(stepLog.network.answers.all, subject, action.value, { anyStatus: waits, signal });
  return checkTarget(
    worlds,
    subject,
    action,
    !waits || action.state === undefined ? stepLog.passing.recent : [],
    images,
  );
}

async function checkUrl(worlds: FrameWorlds, part: string, { state }: Assertion): Promise<Attempt<void>> {
  const url = await worlds.top().call("url");
  const has = [url, unescape(url)].some((spelling) => partPattern(part).test(spelling));
  return has === (state !== "hidden")
    ? DONE
    : { explain: () => `the URL is ${url}, which ${has ? "still has" : "does not have"} ${quote(part)}.` };
}

export async function checkTarget(
  worlds: FrameWorlds,
  target: Target,
  condition: Assertion,
  toasts: Toast[],
  images?: ImageSearch,
): Promise<Attempt<void>> {
  const { state = "visible", value, count } = condition;
  const purpose = purposeFor(state);
  const toast = state === "visible" && count === undefined ? toastText(target, toasts) : undefined;
  // A logo that shows the words says nothing of whether they have gone.
  const isDrawable = state === "visible" && count !== 0 && toast === undefined;
  const all = await locateOrRead(worlds, target, purpose, isDrawable ? images : undefined);
  const named =
    value === undefined || count !== undefined ? namedBy(target, all) : withoutCaptions(namedBy(target, all));
  const seen = nthOf(target) === undefined ? all : named;
  if (state === "hidden") {
    const [shown] = seen;
    return shown ? { explain: () => `${describeMatch(shown)} is still shown.` } : DONE;
  }
  if (toast !== undefined && (value === undefined || squash(value) === squash(toast))) return DONE;
  if (count !== undefined && seen.length !== count) {
    const listed = seen.slice(0, 5).map(describeMatch).join(", ");
    return {
      explain: () =>
        `${describeTarget(target)} has ${seen.length} ${seen.length === 1 ? "match" : "matches"}, not ${count}${listed && `: ${listed}`}.`,
    };
  }
  if (count === undefined && named.length === 0) return { explain: () => explainMissing(worlds, target, purpose) };
  // That something is shown holds for any number of matches. What it is like has to be said of one, or of a count.
  if (state === "visible" && value === undefined) return DONE;
  if (count === undefined && named.length > 1)
    return { explain: () => explainAmbiguous(worlds, target, purpose, named), isAmbiguous: true };
  for (const element of count === undefined ? named : seen) {
    const actual = await element.world.call("state", element.id);
    const fault = faultOf(actual && element.part ? { ...actual, value: element.name } : actual, condition);
    if (fault) return { explain: () => `${describeMatch(element)} ${fault}.` };
  }
  return DONE;
}

type CheckedState = Omit<ElementState, "drawn" | "selected"> & { drawn?: string | undefined };

export function faultOf(actual: CheckedState | undefined, { state, value }: Assertion): string | undefined {
  if (!actual) return "is no longer in the page";
  if (state?.endsWith("abled") && actual.enabled !== (state === "enabled"))
    return actual.enabled ? "is enabled" : "is disabled";
  if (state?.endsWith("checked") && actual.checked !== (state === "checked")) {
    return actual.checked === undefined
      ? "is not something that can be checked"
      : actual.checked
        ? "is checked"
        : "is not checked";
  }
  if (value === undefined || (actual.isField ? actual.value === value : squash(actual.value) === squash(value)))
    return undefined;
  if (actual.drawn && squash(actual.drawn) === squash(value)) return undefined;
  if (actual.isPassword) return "has another value";
  const [has, wanted] = [quote(actual.drawn || actual.value), quote(value)];
  if (has !== wanted) return `has the value ${has}, not ${wanted}`;
  // Quoting tidies and shortens, which here has hidden the difference.
  let at = 0;
  while (actual.value[at] === value[at]) at++;
  const around = (text: string): string => JSON.stringify(text.slice(Math.max(0, at - 20), at + 20));
  return `has a value that differs at character ${at + 1}: ${around(actual.value)}, not ${around(value)}`;
}

/** A table gives its rows, a field its value, and anything else its text. */
export async function extract(
  worlds: FrameWorlds,
  target: Target,
  toasts: Toast[],
  images?: ImageSearch,
): Promise<Attempt<unknown>> {
  // Older toasts may or may not still be there, so the one that the last action raised is the answer.
  const toast = toastText(target, toasts);
  if (toast !== undefined && (await locate(worlds, target, "look")).every(({ inToast, name }) => inToast || !name)) {
    return { value: toast };
  }
  const found = await findOne(worlds, target, "look", images);
  if (!("value" in found)) return found;
  const { element } = found.value;
  if (element.part) return { value: element.name };
  const [rows, state] = await Promise.all([
    element.world.call("rows", element.id),
    element.world.call("state", element.id),
  ]);
  const value = rows ?? (element.role === "combobox" && state?.drawn ? state.drawn : state?.value);
  return value === undefined ? { explain: () => `${describeMatch(element)} keeps being replaced.` } : { value };
}
