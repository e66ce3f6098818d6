import { STEP_TIMEOUT_MS } from "../../rules/limits.ts";
import { type Action, type ActionOf, clicksOrTaps, targetOf } from "../../schema/action.ts";
import { tryCheck } from "../assertions.ts";
import { ActionError, DialogOpen, unlessGone } from "../errors.ts";
import { Operation } from "../operation.ts";
import type { WindowContext } from "../window-context.ts";
import { locate, type Located, namedBy } from "./locate.ts";

export const unlessRefused = (error: unknown): undefined =>
  error instanceof ActionError ? undefined : unlessGone(error);

/** The elements that an action's target names now. */
export async function elementsFor({ worlds, dialogs }: WindowContext, action: Action): Promise<Located[]> {
  const target = targetOf(action);
  if (target === undefined || dialogs.open) return [];
  const purpose =
    "fill" in action || "type" in action
      ? "edit"
      : "select" in action
        ? "choose"
        : clicksOrTaps(action)
          ? "point"
          : "look";
  return namedBy(target, (await locate(worlds, target, purpose).catch(unlessRefused)) ?? []);
}

export async function holdsNow(context: WindowContext, check: ActionOf<"expect">): Promise<boolean | undefined> {
  if (context.dialogs.open) return undefined;
  // Between two documents there is no answer, and that is not "no".
  const asking = new Operation(STEP_TIMEOUT_MS, context.dialogs.signal).retry("navigation", async () => {
    const attempt = await tryCheck(context, check, context.dialogs.signal);
    return { value: "isAmbiguous" in attempt ? undefined : "value" in attempt };
  });
  return asking.catch((error: unknown) => {
    if (error instanceof DialogOpen) return undefined;
    throw error;
  });
}
