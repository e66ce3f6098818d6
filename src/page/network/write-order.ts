// A page may change a thing while it is still reading or changing it. Which call the server takes first is then left to chance.
import { EventEmitter, once } from "node:events";
import type { Protocol } from "devtools-protocol";
import type { CdpSession } from "../../protocol/index.ts";
import { LONGEST_WRITE_HOLD_MS, RACING_CALLS_MS } from "../../rules/limits.ts";
import { aimOf, aimsAt, isAimedAt, isRead } from "../../rules/writes.ts";
import { type Evidence, isApiCall } from "../../schema/evidence.ts";

/** Whether a step sent a write on the heels of another call about the same thing. */
export function hasRacingWrite({ requests }: Evidence): boolean {
  const lastAsked = new Map<string | undefined, number>();
  const lastAbout = (aim: string | undefined): number => lastAsked.get(aim) ?? -Infinity;
  for (const call of requests.filter(isApiCall)) {
    if (call.time === undefined) continue;
    if (call.time - lastAbout(aimOf(call)) <= RACING_CALLS_MS) return true;
    for (const aim of aimsAt(call.url)) lastAsked.set(aim, Math.max(call.time, lastAbout(aim)));
  }
  return false;
}

/** Holds a write until the earlier calls about what it changes are answered. Later writes queue behind it. */
export class WriteOrder {
  /** The addresses of calls. */
  readonly #unanswered = new Map<string, string>();
  /** For each write that is under way, when it may leave. */
  readonly #turns = new Map<string, Promise<unknown>>();
  readonly #events = new EventEmitter().setMaxListeners(0);
  #lastTurn: Promise<unknown> = Promise.resolve();

  /** The browser stops requests in any order, so the page's own is taken from these events. */
  install(cdp: CdpSession): void {
    cdp.on("Network.requestWillBeSent", ({ requestId, request, type }) => {
      if (type !== "XHR" && type !== "Fetch") return;
      this.#unanswered.delete(requestId);
      const earlier = [...this.#unanswered].filter(([, url]) => isAimedAt(request, url));
      this.#unanswered.set(requestId, request.url);
      if (isRead(request.method)) return;
      const answers = Promise.all(earlier.map(([id]) => this.#heard(`ended ${id}`)));
      this.#turns.set(requestId, (this.#lastTurn = this.#lastTurn.then(() => answers)));
      this.#events.emit(`sent ${requestId}`);
    });
    for (const name of ["Network.responseReceived", "Network.loadingFailed"] as const)
      cdp.on(name, ({ requestId }) => {
        this.#unanswered.delete(requestId);
        this.#turns.delete(requestId);
        this.#events.emit(`ended ${requestId}`);
      });
  }

  /** Settles when a request that has just been stopped may go on. */
  async turnOf({ request, resourceType, networkId: id }: Protocol.Fetch.RequestPausedEvent): Promise<void> {
    if (id === undefined || isRead(request.method) || (resourceType !== "XHR" && resourceType !== "Fetch")) return;
    if (!this.#turns.has(id)) await this.#heard(`sent ${id}`);
    await this.#turns.get(id);
  }

  #heard(event: string): Promise<unknown> {
    return once(this.#events, event, { signal: AbortSignal.timeout(LONGEST_WRITE_HOLD_MS) }).catch(() => {});
  }
}
