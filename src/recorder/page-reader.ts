import type { AppWindow, WindowQueries } from "../page/app-window.ts";
import type { View } from "../page/view/format-view.ts";
import type { ViewOptions } from "../page/view/take-view.ts";
import type { Action } from "../schema/action.ts";
import type { Input } from "../schema/inputs.ts";
import { substitute } from "../schema/variables.ts";
import { Scope } from "./scope.ts";
import { redactSeen } from "./secrets/redaction.ts";

/** @internal What an agent may learn of a page without acting. Secrets are placeholders in all of it, and masked in a picture. */
export interface PageReader extends WindowQueries {
  view: (options?: ViewOptions) => Promise<View>;
  /** Takes the secrets that are known by now out of a text. */
  redact: (text: string) => string;
}

/** @internal The view of a page that is not recorded, without the secrets that a recording would know by now. */
export async function redactedView(
  window: AppWindow,
  inputs: Record<string, Input>,
  options: ViewOptions,
): Promise<View> {
  const scope = new Scope(inputs, window.start);
  const { page } = window;
  if (page) {
    const { stepLog, dialogs } = page.context;
    if (!dialogs.open) await stepLog.network.bodiesRead(dialogs.signal);
    scope.learn({ credentials: stepLog.takeCredentials(), logged: { ...stepLog.evidence(), dialogs: [] } });
  }
  return pageReader(window, scope).view(options);
}

/** @internal */
export function pageReader(window: AppWindow, scope: Scope): PageReader {
  const { secrets } = scope;
  const { queries } = window;
  const redact = (text: string): string => secrets.redact(text);
  const ready = (action: Action): Promise<Action> => queries.pin(substitute(action, scope.variables));
  return {
    async view(options = {}) {
      const { screenshot: picture, ...view } = await window.view(options, scope);
      return { ...redactSeen(view, secrets), ...(picture && { screenshot: picture }) };
    },
    pin: queries.pin,
    async assess(action) {
      const assessment = await queries.assess(await ready(action));
      return { ...assessment, words: redact(assessment.words) };
    },
    read: async () => redactSeen(await queries.read(), secrets),
    alternatives: async (action) => redactSeen(await queries.alternatives(await ready(action)), secrets),
    count: async (action) => queries.count(await ready(action)),
    matchesIn: async (action, path) => queries.matchesIn(await ready(action), path),
    whatShows: queries.whatShows,
    async holds(check) {
      const pinned = await ready(check);
      return "expect" in pinned ? queries.holds(pinned) : undefined;
    },
    window: queries.window,
    redact,
  };
}
