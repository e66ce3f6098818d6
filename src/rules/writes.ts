// Which requests change an app's data.
import { isLoopback } from "../base/hosts.ts";
import { addressOf, riskOfAddress, spelledOut } from "./risk.ts";

/** Whether HTTP promises that a request of this method changes nothing. */
export function isRead(method: string): boolean {
  return method === "GET" || method === "HEAD" || method === "OPTIONS";
}

/** Whether a step may have changed data with it. What a page sends on a timer is not the step's doing. */
export function isWrite({ method, background }: { method: string; background?: boolean | undefined }): boolean {
  return !isRead(method) && !background;
}

const asFolder = (url: string): string => url.replace(/\/?(?:[?#].*)?$/s, "/");

/** The address of what a request changes, ending in a slash. A POST does not say what it changes. */
export function aimOf({ method, url }: { method: string; url: string }): string | undefined {
  return /^(PUT|PATCH|DELETE)$/.test(method) ? asFolder(url) : undefined;
}

/** Whether a request changes what an address names, or what that belongs to. */
export function isAimedAt(request: { method: string; url: string }, address: string): boolean {
  const aim = aimOf(request);
  return aim !== undefined && asFolder(address).startsWith(aim);
}

/** The aims of all requests that would be aimed at an address. */
export function aimsAt(address: string): string[] {
  const folder = asFolder(address);
  return Array.from(folder.matchAll(/\//g), ({ index }) => folder.slice(0, index + 1));
}

/** The places to which writes may be sent. */
export interface Destinations {
  /** Loopback addresses, files and an app's own scheme. */
  local: boolean;
  origins: string[];
}

/** A socket has the origin of the page that its server would give. */
export function isAmong(url: string, { local, origins }: Destinations): boolean {
  const address = URL.parse(url.replace(/^ws/, "http"));
  if (!address) return false;
  return (
    origins.includes(address.origin) || (local && (!/^https?:/.test(address.href) || isLoopback(address.hostname)))
  );
}

/** The end of a path such as `/purchase/list` or `/getRefunds`. */
const READS = /\b(get|find|query|search)\b[^/]*$|\b(list|page|count|info|details?|status)\/?$/;
const MUTATION = /(^|"query"\s*:\s*")(\s|\\[nrt])*mutation\b/;

/** Whether a request plainly changes something. Pages also read with POST, so that counts only by what it says. */
export function isChange(method: string, url: string, body = "", isDocument = false): boolean {
  if (method === "GET") return isDocument && riskOfAddress(url) === "destroys";
  if (method !== "POST") return /^(PUT|PATCH|DELETE)$/.test(method);
  const isNamed = riskOfAddress(url) !== "none" && !READS.test(spelledOut(addressOf(url).replace(/\?.*/s, "")));
  return isNamed || MUTATION.test(body) || /\b_method=(put|patch|delete)\b/i.test(body);
}
