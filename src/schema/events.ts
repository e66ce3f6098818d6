// What happened in a step besides its evidence. Code goes by an event's code, and people get its sentence.
import * as z from "zod";

type Wording = (...details: string[]) => string;

const list =
  (lead: string): Wording =>
  (items) =>
    `${lead}: ${items}.`;

export function outsideApp(origin: string): string {
  return `${origin}, which is outside this app. Only the user can allow that, with --allow-origin.`;
}

export const ABANDONED = "The page stopped loading before its body, and the browser draws nothing of it.";

/** Told both to the user and to the planner. */
const STOPS = {
  "left-app": (origin) => `Stopped a navigation to ${outsideApp(origin)}`,
  "window-left-app": (origin) => `Closed a window at ${outsideApp(origin)}`,
  "sign-out-stopped": (path) => `Stopped a navigation to ${path}, which would sign out.`,
} satisfies Record<string, Wording>;

/** What the user should know. Only `unfit` changes a verdict. */
const NOTICES = {
  /** Something was done to the page that no step repeats. `cause` is a sentence. */
  unfit: (cause) => `This take is unfit to replay. ${cause}`,
  unsettled: (timeout, pending) => `The page had not settled after ${timeout}: it was waiting for ${pending}.`,
  restless: () => "The page looked different each time that it was looked at, and was taken as it was.",
  "too-many-messages": () => "A step showed more passing texts than a take keeps, and the rest are not compared.",
  abandoned: () => `A step has no frame. ${ABANDONED}`,
  "not-drawn": (cause) => `A step has no frame, because the window did not draw one (${cause})`,
  "document-cut": (lines, characters) =>
    `A page has more than ${lines} texts or ${characters} characters. Past that, only what is in the viewport is compared.`,
  "checkpoint-part-cut": (taken, what, whole) =>
    `A checkpoint has the pixels of ${taken} px of a ${what} of ${whole} px.`,
  "checkpoint-panes": (taken, all) => `A checkpoint has the pixels of the first ${taken} of ${all} panes that scroll.`,
  "checkpoint-cut": (limit, height) => `A checkpoint covers the first ${limit} px of a page that is ${height} px long.`,
  "no-main-process": (reason) => `The app's main process is out of reach. ${reason}`,
  "overlay-dismissed": (target) => `Dismissed an overlay by ${target}.`,
  "no-room": (direction) => `There was no room to scroll ${direction}.`,
  "file-chooser": () => 'A file chooser opened, and got no file. To give it one, use "upload" in place of "click".',
  /** Nothing goes by what it says. */
  remark: (text) => text,
  ...STOPS,
} satisfies Record<string, Wording>;

/** What came of the action, for whoever decides on the next one. */
const FEEDBACK = {
  ...STOPS,
  navigated: (place) => `Now at ${place}.`,
  retitled: (title) => `The title is now ${title}.`,
  dialog: list("Dialog"),
  toast: list("Toast"),
  invalid: list("Invalid"),
  "request-failed": list("Failed"),
  sent: list("Sent"),
  "console-error": list("Console error"),
  "new-window": list("New window"),
  download: list("Download"),
  saved: list("Saved"),
  exited: (how) => `The program has ${how}.`,
  appeared: list("Appeared"),
  changed: list("Changed"),
  went: list("Went"),
  moved: list("Moved"),
  reloaded: () => "The page was loaded again.",
  "changed-out-of-sight": () => "Something changed out of sight.",
  restyled: () => "Only the look of the page changed.",
  "nothing-happened": () => "Nothing happened.",
} satisfies Record<string, Wording>;

/** These have no sentence. */
type Fact =
  /** The action reached the page, and so may have had an effect even if it failed. */
  | "touched"
  /** A dialog opened while a text was being entered. */
  | "interrupted"
  /** The action failed because a dialog that the page draws itself was in front of its target. */
  | "behind-dialog";

export type EventCode = keyof typeof NOTICES | keyof typeof FEEDBACK | Fact;

/** Why a step can fail. */
export const ERROR_KINDS = ["target", "assertion", "navigation", "dialog"] as const;
export type ErrorKind = (typeof ERROR_KINDS)[number];

export const stepEventSchema = z.object({
  // A later version may know more codes.
  code: z.custom<EventCode>((code) => typeof code === "string"),
  details: z.array(z.string()).optional(),
});
export type StepEvent = z.infer<typeof stepEventSchema>;

export function hasEvent({ events }: { events: readonly StepEvent[] }, ...codes: EventCode[]): boolean {
  return events.some(({ code }) => codes.includes(code));
}

function sentences(wordings: Partial<Record<EventCode, Wording>>, events: readonly StepEvent[]): string[] {
  return events.flatMap(
    ({ code, details = [] }) => (Object.hasOwn(wordings, code) && wordings[code]?.(...details)) || [],
  );
}

export function noticesOf(events: readonly StepEvent[]): string[] {
  return sentences(NOTICES, events);
}

export function feedbackOf(events: readonly StepEvent[], without: readonly EventCode[] = []): string[] {
  return sentences(
    FEEDBACK,
    events.filter(({ code }) => !without.includes(code)),
  );
}
