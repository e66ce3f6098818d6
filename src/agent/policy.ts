import { existsSync, statSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { isVisibleInside, realPath } from "../base/paths.ts";
import { originOf } from "../base/url.ts";
import type { Action } from "../schema/action.ts";
import { variablesIn } from "../schema/variables.ts";

export interface Permissions {
  /** Besides the start URL's. */
  allowOrigins?: readonly string[] | undefined;
  allowEvaluate?: boolean | undefined;
  allowUpload?: boolean | undefined;
  allowMain?: boolean | undefined;
  /** @internal The desktop programs that the user has named. Their menus and file dialogs are theirs to use. */
  programs?: readonly string[] | undefined;
}

/** What a model or an outside agent may do, whatever it or the page says. */
export class Policy {
  readonly permissions: Permissions;
  /** For a recording's `confinedTo`, which also stops links, redirects and popups. */
  readonly origins: string[];
  readonly #startUrl: string;

  /** `landedAt` is where the start URL led, as by a redirect to `www.` or to a sign-in page. */
  constructor(startUrl: string, landedAt: string, permissions: Permissions) {
    this.permissions = permissions;
    this.#startUrl = startUrl;
    this.origins = [...new Set([startUrl, landedAt, ...(permissions.allowOrigins ?? [])].map(originOf))];
  }

  /** Why an action is refused, if it is. */
  refusal(action: Action): string | undefined {
    const { allowEvaluate, allowUpload, allowMain, programs = [] } = this.permissions;
    if (programs.length > 0 && !allowMain && ("menu" in action || "dialog" in action)) return undefined;
    const unless = (what: string, flag: string): string =>
      `${what} is not allowed. Only the user can allow it, with ${flag}.`;
    if ("evaluate" in action && !allowEvaluate) return unless('"evaluate"', "--allow-evaluate");
    if (("menu" in action || ("evaluate" in action && action.process === "main")) && !allowMain)
      return unless("Reaching an app's menu or main process", "--allow-main");
    if ("files" in action && !allowUpload) return unless("Handing over a file", "--allow-upload");
    if (!("goto" in action)) return undefined;
    if (variablesIn(action.goto).length > 0)
      return "A URL cannot hold an input. Write it out, or use the page's own controls.";
    const url = URL.canParse(action.goto, this.#startUrl) ? new URL(action.goto, this.#startUrl) : undefined;
    if (!url) return undefined;
    // Every file has one origin, and most are none of the app's.
    if (url.protocol === "file:" && this.#startUrl.startsWith("file:"))
      return isAppFile(url, new URL(this.#startUrl))
        ? undefined
        : "Only files in the start page's folder can be opened, and neither hidden ones nor folders.";
    if (/^https?:/.test(url.protocol) && this.origins.includes(originOf(url.href))) return undefined;
    return unless(`Going to ${originOf(url.href)}, which is outside this app,`, "--allow-origin");
  }
}

/** Whether a `file:` URL is part of the app that starts at another. A folder is not: its listing links to hidden files. */
function isAppFile(url: URL, start: URL): boolean {
  if (url.host !== start.host) return false;
  if (url.pathname === start.pathname) return true;
  try {
    const [folder, path] = [fileURLToPath(new URL(".", start)), fileURLToPath(url)];
    if (!isVisibleInside(folder, path)) return false;
    return !existsSync(path) || (statSync(path).isFile() && isVisibleInside(realPath(folder), realPath(path)));
  } catch {
    // An encoded slash or a broken escape names no file that could be checked.
    return false;
  }
}
