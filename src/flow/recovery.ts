// Chooses the recovery for a failure, and tries again where that does no harm.
import type { Recovery } from "../config/flow-steps.ts";
import type { FlowFailure, Steps } from "./failure.ts";

/** A recovery that is in force. `run` does its steps, with the variables of the skill that it is written in. */
export interface Handler extends Pick<Recovery, "on"> {
  recovery: Recovery;
  run(): Steps;
}

function handlerFor(kinds: string[], handlers: Handler[]): Handler | undefined {
  return handlers.find(({ on }) => on?.some((kind) => kinds.includes(kind)) ?? true);
}

/**
 * What of these also holds inside a used skill, and for conditions. A dialog may come anywhere, and a skill that is half
 * done cannot begin again, so it is dealt with at the step that it has stopped.
 */
export function forDialogs(handlers: Handler[] = []): Handler[] {
  const handler = handlerFor(["dialog"], handlers);
  return handler?.on && handler.recovery.retry > 0 ? [{ ...handler, on: ["dialog"] }] : [];
}

/** `handlers` are innermost first, and each has its own count of retries. */
export async function* recovering<T extends boolean | undefined>(
  once: () => Steps<T | FlowFailure>,
  handlers: Handler[],
  notices: string[],
): Steps<T | FlowFailure | undefined> {
  const used: Handler[] = [];
  for (;;) {
    const failure = yield* once();
    if (typeof failure !== "object") return failure;
    const handler = handlerFor(failure.kinds ?? [], handlers);
    if (!handler || handler.recovery === failure.outlasted) return failure;
    const { recovery } = handler;
    const standsIn = recovery.retry === 0 && recovery.steps.length > 0;
    if (!standsIn && used.filter((one) => one === handler).length >= recovery.retry)
      return { ...failure, outlasted: recovery };
    if (!standsIn && !failure.mayRepeat) {
      notices.push("The step was not tried again, because it may have taken effect.");
      return failure;
    }
    used.push(handler);
    const worse = yield* handler.run();
    if (worse || standsIn) return worse && { ...worse, outlasted: recovery };
  }
}
