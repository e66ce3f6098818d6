import * as z from "zod";

/** What an element was when it was recorded. Replay uses it to confirm or heal what the target finds. */
export const fingerprintSchema = z.object({
  role: z.string(),
  name: z.string(),
  /** It has no accessible name: `name` is a text in or beside it. For exports, like the next one. */
  isNameInferred: z.boolean().optional(),
  /** It is hidden, and another element, such as its label, takes its clicks. */
  hasStandIn: z.boolean().optional(),
  /** The name of the button or link that it is a part of. */
  command: z.string().optional(),
  tag: z.string(),
  /** It is an image, and `name` is the text that was read in it. */
  drawn: z.boolean().optional(),
  /** It is a pane, whose text is no part of what it is. */
  scrolls: z.boolean().optional(),
  label: z.string().optional(),
  testId: z.string().optional(),
  /** Those of `id`, `name`, `type`, `href` and `placeholder` that do not look generated. */
  attributes: z.record(z.string(), z.string()),
  /** The names of the frames around it, outermost first. */
  frames: z.array(z.string()),
  /** The row or card that tells it from its twins: the text that only that one has, and how many levels up it is. */
  context: z.object({ role: z.string(), text: z.string(), depth: z.int() }).optional(),
  /** How many matches of a target with `nth` were in that row or card. */
  twins: z.int().optional(),
  /** Its place among the matches, where that is not the target's `nth`. */
  nth: z.int().optional(),
  /** The dialog, form or landmark that it is in. */
  area: z.object({ role: z.string(), name: z.string() }).optional(),
  /**
   * For an action at a place in it: its size, where that decides what is at the place, and whether nothing lay there
   * but its own ground.
   */
  place: z.object({ size: z.array(z.number()).optional(), bare: z.boolean().optional() }).optional(),
  /** Similar names that other elements already had. None of them can be this one, renamed. */
  neighbours: z.array(z.string()).optional(),
});

export type Fingerprint = z.infer<typeof fingerprintSchema>;
