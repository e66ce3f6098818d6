// What became of a row, from its take. `failed` may be run again, so it is said only where every write's end is known.
import { shorten } from "../base/text.ts";
import { originOf, withoutOrigin, withoutQuery } from "../base/url.ts";
import type { TakeResult } from "../diff/result.ts";
import { Normalizer } from "../diff/normalizer.ts";
import { isRead } from "../rules/writes.ts";
import { hasEvent } from "../schema/events.ts";
import { isApiCall, type Request } from "../schema/evidence.ts";
import { isProgramAddress } from "../schema/programs.ts";
import { readTake, type Take } from "../take/reader.ts";
import type { Step } from "../take/records.ts";
import type { JournalEntry } from "./journal.ts";

/** Chromium's errors for a request that never had a connection. */
const NEVER_SENT =
  /ERR_(CONNECTION_REFUSED|NAME_|ADDRESS_|BLOCKED_BY_(CLIENT|CSP)|UNSAFE_PORT|CERT_|PROXY_CONNECTION|TUNNEL_)/;
/** A proxy's answers for a request that it passed on, and whose own answer it did not get. */
const LOST_BEHIND_PROXY = new Set([502, 504]);

export const CHECK_THE_APP = "See in the app whether it took effect.";

type RowOutcome = "answered" | "unsent" | "lost";

/** Nothing for a request that need not be accounted for. `isOwn` is whether the app's pages or calls were answered from there. */
export function outcomeOfRow(request: Request, later: Request[], isOwn: boolean): RowOutcome | undefined {
  const { method, url, requestBody, status, error, background } = request;
  if (status !== undefined && !LOST_BEHIND_PROXY.has(status)) return "answered";
  const isOpen = status === undefined && error === undefined;
  // The page has cancelled it for a newer one, as a search does, or has sent it again.
  const again = later.filter((one) => one.method === method && one.url === url && (one.status ?? 400) < 400);
  if (again.some((one) => isOpen || one.requestBody === requestBody)) return undefined;
  // A long poll is open at the end of every row.
  if (isOpen && background) return undefined;
  // A tracker that cannot be reached fails in every row.
  if (NEVER_SENT.test(error ?? "")) return isOwn ? "unsent" : undefined;
  return "lost";
}

function writesOf({ header, steps }: Take): { request: Request; fate: RowOutcome | undefined }[] {
  const normalizer = new Normalizer(header, header);
  const counts = (request: Request): boolean =>
    !isRead(request.method) &&
    !request.routed &&
    (isApiCall(request) || request.type === "document") &&
    !normalizer.ignoresRequest("after", request);
  // What a page sends as it opens is not the row's doing.
  const all = steps.slice(1).flatMap(({ evidence }) => [...(evidence.lateAnswers ?? []), ...evidence.requests]);
  const answered = steps.flatMap(({ evidence }) => evidence.requests).filter(({ status }) => status !== undefined);
  const own = new Set(
    answered.filter((one) => isApiCall(one) || one.type === "document").map(({ url }) => originOf(url)),
  );
  return all.filter(counts).map((request, at, writes) => {
    const isOwn = request.type === "document" || own.has(originOf(request.url));
    return { request, fate: outcomeOfRow(request, writes.slice(at + 1), isOwn) };
  });
}

function failureOf({ steps }: TakeResult, take: Take): string {
  const last = steps.at(-1);
  const summary = last?.verdict === "failed" ? [`${last.description}:`, last.findings[0]?.message] : [];
  // The step that fails is often only the check, and the app has said why at the one before.
  const before = steps.at(-2);
  if (summary.length > 0 && before && before.index > 0 && before.feedback.length > 0)
    summary.push(`After ${before.description}: ${before.feedback.join(" ")}`);
  return [take.end?.unfinished, ...summary].filter(Boolean).join(" ");
}

function describe({ method, url, status, error }: Request): string {
  return `${method} ${shorten(withoutQuery(withoutOrigin(url)), 100)} got ${status ?? error ?? "no answer"}.`;
}

const hasActed = (step: Step): boolean => hasEvent(step, "touched");

/** `isGone` is whether the row's window has crashed or closed. */
export function entryOf(row: number, result: TakeResult, isGone: boolean): JournalEntry {
  const take = readTake(result.file);
  const { header, steps, end } = take;
  const secrets = Object.keys(header.inputs).filter((name) => header.inputs[name]?.secret);
  const failure = result.verdict === "failed" ? failureOf(result, take) : undefined;
  const entry = (status: JournalEntry["status"], ...more: string[]): JournalEntry => {
    const error = [failure, ...more].filter(Boolean).join(" ");
    return { row, status, outputs: result.outputs, secrets, ...(error && { error }) };
  };

  const writes = writesOf(take);
  const [lost, unsent] = ["lost", "unsent"].map((wanted) => writes.find(({ fate }) => fate === wanted)?.request);
  if (lost) return entry("unknown", describe(lost), CHECK_THE_APP);
  if (failure === undefined)
    return unsent
      ? entry("failed", describe(unsent))
      : entry(end?.skills?.at(-1)?.status === "skipped" ? "skipped" : "done");
  // A window that dies may take the news of its last request with it, and a socket's messages are in no take.
  const last = steps.at(-1);
  const isCutOff = last?.outcome.error?.kind === "navigation";
  const wasUnheard = steps.some(({ breaks }) => breaks !== undefined);
  const mayHaveWritten =
    isGone || wasUnheard ? steps.some(hasActed) : isCutOff && !unsent && writes.some(({ fate }) => fate === "answered");
  // What a desktop program writes is not seen.
  const hasUsedProgram = steps.some((step) => hasActed(step) && isProgramAddress(step.evidence.url));
  return mayHaveWritten || hasUsedProgram ? entry("unknown", CHECK_THE_APP) : entry("failed");
}
