// Pixels that could not be compared. That is a finding, since anything may have happened to them.
import { ownCommand } from "../../base/package.ts";
import { shellWord } from "../../base/paths.ts";
import { type Evidence, showsDialog } from "../../schema/evidence.ts";
import type { Take } from "../../take/reader.ts";
import type { Header, Step } from "../../take/records.ts";

export type Renderer = Pick<Header["browser"], "flavour" | "platform">;

/** Fonts and anti-aliasing differ between platforms, and between kinds of browser. */
export function drawAlike(one: Renderer, other: Renderer): boolean {
  return one.flavour === other.flavour && one.platform === other.platform;
}

/** False only where the user has said so. A replay has weighed the flag, the flow and the project already. */
export function wantsPixels(before: Header, after: Header): boolean {
  return (after.replayOf ? [after.replayOf] : [before.settings, after.settings]).every(
    ({ pixels }) => pixels !== false,
  );
}

export function comparesPixels(
  before: Header,
  after: Header,
  wanted = wantsPixels(before, after),
): { drawnAlike: boolean; pixels: boolean } {
  const drawnAlike = drawAlike(before.browser, after.browser);
  return { drawnAlike, pixels: drawnAlike && wanted };
}

/** Nothing is drawn behind a dialog or by a program that has ended, and a person's own window has no fixed look. */
function hasPixels({ dialogs, watched, sway, exit }: Evidence): boolean {
  return !exit && !showsDialog({ dialogs }) && (watched === undefined || (watched === "settled" && sway !== undefined));
}

export interface PixelGap {
  /** Which frame is missing, or that the two were not drawn alike. */
  cause: "before" | "after" | "renderer";
  message: string;
}

/** Why the pixels of two steps cannot be compared, where they should be. A take that never had frames has no such step. */
export function pixelGap(before: Take, after: Take, recorded: Step, step: Step): PixelGap | undefined {
  if (!hasPixels(recorded.evidence) || !hasPixels(step.evidence) || recorded.outcome.status === "failed") return;
  if (!before.steps.some(({ evidence }) => before.hasFrame(evidence.frame))) return;
  const [was, is] = [before.header.browser, after.header.browser];
  const gap = (cause: PixelGap["cause"], why: string): PixelGap => ({
    cause,
    message: `Pixels are not compared: ${why}.`,
  });
  if (!drawAlike(was, is))
    return gap(
      "renderer",
      `the take was drawn by ${was.flavour} on ${was.platform}, and this run by ${is.flavour} on ${is.platform}`,
    );
  const [had, has] = [before.hasFrame(recorded.evidence.frame), after.hasFrame(step.evidence.frame)];
  // A window that has closed, or that stopped loading before its body, shows nothing.
  const isBlank = !had && !has && recorded.evidence.layout.length + step.evidence.layout.length === 0;
  if (isBlank || (had && has)) return;
  return has ? gap("before", "the take has no frame of this step") : gap("after", "the window drew no frame");
}

/** What the user can do about a gap in the run `after`. */
export function remedyFor({ cause }: PixelGap, { path, header: { replayOf, test } }: Take): string {
  if (test) return "To judge by the rest, set the option sametake: { pixels: false }.";
  const waive = "To judge by the rest, pass --no-pixels.";
  if (!replayOf || replayOf.comparison) return waive;
  if (cause === "after") return `Replay it again. ${waive}`;
  const baseline = cause === "renderer" ? "give this platform its own baseline" : "make this run the baseline";
  return replayOf.offline
    ? `${waive} To ${baseline}, replay a good build with --update in place of --offline.`
    : `${waive} If this build is good, ${baseline}: ${ownCommand()} accept ${shellWord(path)}`;
}
