// A secret that an action types or opens becomes an input, which a replay has to be given.
import type { ActionResult } from "../../page/app-window.ts";
import { isSecretValue, secrecyOf } from "../../rules/secret-names.ts";
import { findSecrets } from "../../rules/secret-search.ts";
import { type Action, targetOf } from "../../schema/action.ts";
import type { Target } from "../../schema/target.ts";
import { partsOf } from "../../schema/variables.ts";
import type { Scope } from "../scope.ts";

export function withSecretsAsInputs(
  action: Action,
  { intoPassword, element, failure, isForeign }: ActionResult,
  scope: Scope,
): Action {
  if (isForeign && "evaluate" in action) scope.secrets.distrust(action.evaluate);
  if ("goto" in action) scope.adoptWithin(filled(action.goto, scope));
  if ("press" in action)
    return intoPassword && /^\S$/u.test(action.press)
      ? { ...action, press: scope.adopt(action.press, "password") }
      : action;
  if ("dialog" in action && intoPassword && action.text !== undefined)
    return { ...action, text: scope.adopt(action.text, "password") };
  if (!("fill" in action || "type" in action)) return action;
  const typed = filled(action.value, scope);
  const [card] = findSecrets(typed, "request").filter(({ name }) => name === "card");
  // Where the field was never found, its name is all that tells.
  if (!card && (intoPassword ?? (failure !== undefined && namesPassword(targetOf(action)))))
    return { ...action, value: scope.adopt(action.value, "password") };
  const label = element?.fingerprint?.name ?? "";
  if (!card && isSecretByLabel(label, typed)) return { ...action, value: scope.adopt(action.value, label) };
  scope.adoptWithin(typed);
  return action;
}

export function isSecretByLabel(label: string, typed: string): boolean {
  const secrecy = secrecyOf(label);
  return secrecy !== "maybe" && typed.length > 2 && isSecretValue(secrecy, typed);
}

export function namesPassword(target: Target | undefined): boolean {
  const words = JSON.stringify(target ?? "").split(/[^\p{L}]+/u);
  return words.some((word) => /password|code/.test(secrecyOf(word) ?? ""));
}

/** What steps have read stays a variable, and so out of the action. */
function filled(template: string, scope: Scope): string {
  const inputs = new Map(scope.plainValues);
  return partsOf(template)
    .map((part) => (typeof part === "string" ? part : (inputs.get(part.name) ?? `\${${part.name}}`)))
    .join("");
}
