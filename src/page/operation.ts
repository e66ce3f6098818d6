import { formatDuration, milliseconds } from "../base/duration.ts";
import { pause } from "../protocol/cancel.ts";
import { NAVIGATION_TIMEOUT_MS, STEP_TIMEOUT_MS } from "../rules/limits.ts";
import type { Action } from "../schema/action.ts";
import { ActionError, BehindDialog, unlessGone } from "./errors.ts";

const LONGEST_PAUSE_MS = 100;

/** One try at something that may not be possible yet. `explain` runs only if it is the last. */
export type Attempt<T> =
  | { value: T }
  | {
      explain: () => string | Promise<string>;
      giveUpAfter?: number;
      isAmbiguous?: true;
      isBehindDialog?: boolean | undefined;
    };

export const DONE: Attempt<void> = { value: undefined };

export function timeoutOf(action: Action): number {
  if (action.timeout !== undefined) return milliseconds(action.timeout);
  return "goto" in action || "history" in action ? NAVIGATION_TIMEOUT_MS : STEP_TIMEOUT_MS;
}

/** The deadline and the signal of one action, and whether it has reached the page. */
export class Operation {
  /** How long it took until the page was first touched. Missing while it has not been. */
  touchedAfter: number | undefined;
  timeout: number;
  readonly signal: AbortSignal;
  readonly #start = performance.now();

  constructor(timeout: number, signal: AbortSignal) {
    this.timeout = timeout;
    this.signal = signal;
  }

  get elapsed(): number {
    return performance.now() - this.#start;
  }

  /** Called just before the page is touched. */
  touch(): void {
    this.touchedAfter ??= this.elapsed;
  }

  /** Tries until it works or time is up. The error then says what the last try found. */
  async retry<T>(kind: ActionError["kind"], attempt: () => Promise<Attempt<T>>): Promise<T> {
    for (let delay = 5; ; delay = Math.min(2 * delay, LONGEST_PAUSE_MS)) {
      this.signal.throwIfAborted();
      const result = await attempt().catch(unlessGone);
      if (result && "value" in result) return result.value;
      const limit = Math.min(this.timeout, result?.giveUpAfter ?? Infinity);
      if (this.elapsed >= limit) {
        const why = (await Promise.resolve(result?.explain()).catch(unlessGone)) ?? "the page keeps loading.";
        const Failure = result?.isBehindDialog ? BehindDialog : ActionError;
        throw new Failure(kind, limit === 0 ? why : `Gave up after ${formatDuration(limit)}: ${why}`);
      }
      await pause(Math.min(delay, limit - this.elapsed), this.signal);
    }
  }
}
