// How much of a recording may be done again unasked. A write that nobody agreed to repeat is never repeated.
import { parseStartUrl, withoutQuery } from "../base/url.ts";
import type { Project } from "../config/project.ts";
import { onlyReads } from "../rules/calls.ts";
import { declines, isDangerous, riskOfAddress, riskOfText } from "../rules/risk.ts";
import { type Destinations, isAmong } from "../rules/writes.ts";
import { clicksOrTaps, describeAction } from "../schema/action.ts";
import { isApiCall, sentMessages } from "../schema/evidence.ts";
import { programOf } from "../schema/programs.ts";
import type { Step } from "../take/records.ts";

export interface Circumstances {
  project: Pick<Project, "before" | "url" | "serve">;
  /** Whether its cookies and storage were made for it, and went with it. */
  hasTemporaryProfile: boolean;
  /** An Electron app writes files and calls servers from its main process, where nothing is seen or held. */
  isApp: boolean;
}

/** Something that a step did, and that may have changed data. */
export interface Effect {
  step: number;
  kind: "write" | "risky-step";
  description: string;
  url: string;
}

export type ControlPlan =
  | { extent: "whole"; writable: Destinations }
  /** `cause` is what keeps it from being whole. With a `lastStep` of -1 there is nothing to run. */
  | { extent: "part"; lastStep: number; cause: Effect }
  | { extent: "none"; cause: "profile" | "app" | "native" };

export const NOWHERE: Destinations = { local: false, origins: [] };

/** The servers whose data a project's `before` is taken to reset. */
export function resetIn({ before, url, serve }: Circumstances["project"]): Destinations {
  const named = [url, serve?.url].flatMap((one) => (one ? new URL(parseStartUrl(one)).origin : []));
  return before === undefined ? NOWHERE : { local: true, origins: named };
}

export function planControlRuns(
  steps: readonly Step[],
  { project, hasTemporaryProfile, isApp }: Circumstances,
): ControlPlan {
  if (steps.some(({ action }) => programOf(action) !== undefined)) return { extent: "none", cause: "native" };
  if (!hasTemporaryProfile) return { extent: "none", cause: "profile" };
  const writable = resetIn(project);
  const effects = steps.flatMap((step) => effectsOf(step, steps[step.index - 1]));
  const cause = effects.find(({ url }) => !isAmong(url, writable));
  if (isApp && (cause || project.before === undefined)) return { extent: "none", cause: "app" };
  if (!cause) return { extent: "whole", writable };
  const [{ step, kind } = cause] = effects;
  return { extent: "part", lastStep: kind === "write" ? step : step - 1, cause };
}

/** What makes a step risky comes first, since such a step is not done even with its writes held. */
function effectsOf(step: Step, previous: Step | undefined): Effect[] {
  const { index, action, evidence } = step;
  const effect = (kind: Effect["kind"], description: string, url: string): Effect => ({
    step: index,
    kind,
    description,
    url,
  });
  const sent = evidence.requests.filter(({ routed }) => !routed);
  const reads = sent.filter((one) => onlyReads(one) && (isApiCall(one) || one.type === "document"));
  // Some apps delete and approve by a link.
  const acting = reads.filter(({ url }) => ["destroys", "changes"].includes(riskOfAddress(url)));
  const pages = reads.filter(({ type }) => type === "document");
  const reached = isRisky(step, previous) ? [previous?.evidence ?? evidence, ...pages] : [];
  return [
    ...reached.map(({ url }) => effect("risky-step", describeAction(action), url)),
    ...acting.map(({ method, url }) => effect("risky-step", `${method} ${withoutQuery(url)}`, url)),
    ...sent
      .filter((request) => !onlyReads(request))
      .map(({ method, url }) => effect("write", `${method} ${withoutQuery(url)}`, url)),
    ...sentMessages(evidence).map(({ url }) => effect("write", `a message to ${withoutQuery(url)}`, url)),
  ];
}

/** Whether its words say that it destroys, pays or sends, or the page asked before it went on. */
function isRisky({ action, fingerprint, outcome }: Step, previous: Step | undefined): boolean {
  if (outcome.status === "skipped") return false;
  const risks = (texts: unknown): ReturnType<typeof riskOfText>[] =>
    [texts].flat().map((text) => (typeof text === "string" && !declines(text) ? riskOfText(text) : "none"));
  if ("menu" in action) return risks(action.menu).some(isDangerous);
  if ("dialog" in action) {
    const open = previous?.evidence.dialogs.at(-1);
    const asks = open !== undefined && !/^(alert|beforeunload)$/.test(open.type);
    return action.dialog === "accept" && asks && (open.type === "confirm" || risks(open.message).some(isDangerous));
  }
  if ("select" in action) return risks(action.option).includes("destroys");
  // A short drag that stays on a button is a click.
  if ("drag" in action && action.to === undefined && /^(button|link)$/.test(fingerprint?.role ?? ""))
    return risks(fingerprint?.name).some(isDangerous);
  if (!fingerprint || !(clicksOrTaps(action) || "press" in action || "check" in action)) return false;
  const { role, name, command } = fingerprint;
  if (/^(textbox|searchbox|combobox|spinbutton)$/.test(role)) return false;
  // Choosing "Pay by card" does nothing yet.
  const onlyChooses = /^(checkbox|radio|option|tab|switch)$/.test(role);
  return risks(command ?? name).some((risk) => (onlyChooses ? risk === "destroys" : isDangerous(risk)));
}
