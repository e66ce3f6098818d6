import * as z from "zod";

// What a page shows and does during a step. The page layer gathers it, and the take stores it.

/** x, y, width and height in the viewport, in CSS pixels. */
export const boxSchema = z.tuple([z.number(), z.number(), z.number(), z.number()]);
export type Box = z.infer<typeof boxSchema>;

export const layoutItemSchema = z.object({
  /** An ARIA role, `text` for a run of text, or `box` for an element that only paints. */
  role: z.string(),
  box: boxSchema,
  /** How far its left edge is from that of `box`, in 64ths of a pixel. Glyphs are drawn differently for it. */
  fraction: z.int().optional(),
  name: z.string().optional(),
  text: z.string().optional(),
  value: z.string().optional(),
  /** The colours of a text. Its pixels cannot be compared where it is an id or a time, or has moved by a fraction. */
  paint: z.string().optional(),
  /** For a text that goes on changing by itself, as a clock does: what it was before its last change. */
  ticked: z.string().optional(),
  /** Such as `checked` and `disabled`. */
  states: z.array(z.string()).optional(),
  /** What a person would call a text: its term, or its column and row. */
  caption: z.string().optional(),
  /** The index of the item that holds it. */
  parent: z.int().optional(),
});
export type LayoutItem = z.infer<typeof layoutItemSchema>;

export const documentLineSchema = z.object({
  /** A run of text, or a field's value. It is empty for a link without words. */
  text: z.string(),
  /** Where the link that it is in leads. */
  href: z.string().optional(),
  /** The heading of its column, or the name of its field or wordless link. */
  caption: z.string().optional(),
  startsRow: z.boolean().optional(),
  /** As in a layout item. */
  ticked: z.string().optional(),
  /** It stands for an element that a `mask` leaves out. */
  masked: z.boolean().optional(),
  /** The index of the layout item that shows it, or a part of it. */
  item: z.int().optional(),
});
export type DocumentLine = z.infer<typeof documentLineSchema>;

const maskSchema = z.object({
  box: boxSchema,
  reason: z.string(),
  /** For a user's mask: how many items of the layout come before its element. */
  at: z.int().optional(),
});
/** A place that is blank in the frame. The reason is `secret`, `animation`, `picture`, `setting`, `address` or `files`, or `time` in an older take. */
export type Mask = z.infer<typeof maskSchema>;

const pointerRegionSchema = z.object({ box: boxSchema, key: z.string().optional() });
/** A place that a pointer or the focus may have changed. It looks the same only in a frame that has its `key` too. */
export type PointerRegion = z.infer<typeof pointerRegionSchema>;

const requestSchema = z.object({
  method: z.string(),
  url: z.string(),
  /** CDP's resource type, in lower case: `document`, `fetch`, `xhr`, `script`, … */
  type: z.string(),
  /** Neither this nor `error` is there while a request is unanswered. */
  status: z.int().optional(),
  error: z.string().optional(),
  mimeType: z.string().optional(),
  /** When it was sent, in ms since 1970. */
  time: z.number().optional(),
  /** Of a call: the headers that the app set, each as `name: value`. */
  requestHeaders: z.array(z.string()).optional(),
  requestBody: z.string().optional(),
  responseBody: z.string().optional(),
  /** Where a redirect leads. */
  location: z.string().optional(),
  /** Of a document, script or style sheet that has no `responseBody`: its number in the `files` record, which may lack it. */
  file: z.int().optional(),
  /** What is compared of a body that is too large, is binary or has files: JSON, with hashes for those parts. */
  requestOutline: z.string().optional(),
  responseOutline: z.string().optional(),
  /** The size of the files from disk in a body. The browser does not give their content. */
  fileBytes: z.number().optional(),
  /** The browser did not give the request's `body`, or its `answer`. */
  unread: z.string().optional(),
  /** Of a request that an offline replay can answer, each as `name: value`. Cookies are not among them. */
  responseHeaders: z.array(z.string()).optional(),
  /** The `Set-Cookie` lines of such a request, but for those that are `HttpOnly`. */
  cookies: z.array(z.string()).optional(),
  /** For each JSON Web Token in the answer that was replaced: its placeholder, and its payload. */
  claims: z.array(z.object({ secret: z.string(), json: z.string() })).optional(),
  /** It was still waiting for its answer when the step ended. */
  pending: z.boolean().optional(),
  /** A route answered or failed it, so it reached no server. */
  routed: z.boolean().optional(),
  /** The page gave it up before it had an answer. */
  aborted: z.boolean().optional(),
  /** The page made it by itself, as in polling, and not because of an action. */
  background: z.boolean().optional(),
  /** A long timer that an action had set sent it, as a debounced autosave does. */
  delayed: z.boolean().optional(),
  /** An earlier write had no answer yet when it was sent, so the two have no order. */
  overlaps: z.boolean().optional(),
  /** It is an image with a query and no picture to speak of, which is how a page reports something. */
  beacon: z.boolean().optional(),
  /** A document sent it as it gave way to the next. Its answer is never heard of. */
  parting: z.boolean().optional(),
  /** A service worker made it, and not on behalf of the page. */
  serviceWorker: z.boolean().optional(),
  /** The code that made it: an index into the `stacks` of the take's end. It is never compared. */
  stack: z.int().optional(),
});
export type Request = z.infer<typeof requestSchema>;

const messageSchema = z.object({
  /** That of the WebSocket, the event stream or the streamed answer. */
  url: z.string(),
  /** The page sent it. Otherwise it received it. */
  sent: z.boolean().optional(),
  /** The name of a server-sent event. */
  event: z.string().optional(),
  /** Of a binary message: the texts in it, one a line. Of one that is too long: its outline. */
  text: z.string().optional(),
  /** Of a binary message: its size, and the hash of all but its texts. */
  bytes: z.number().optional(),
  sha256: z.string().optional(),
  /** In ms since 1970. */
  time: z.number().optional(),
  /** It came between two steps. */
  background: z.boolean().optional(),
});
export type Message = z.infer<typeof messageSchema>;

const storedItemSchema = z.object({
  /** `cookie`, `localStorage` or `sessionStorage`. */
  kind: z.string(),
  name: z.string(),
  /** Of a cookie, such as `Path=/; HttpOnly; SameSite=Lax; Session`. */
  flags: z.string().optional(),
  /** When a long timer set it, in ms since 1970, and whether an action had set that timer. */
  time: z.number().optional(),
  delayed: z.boolean().optional(),
});
export type StoredItem = z.infer<typeof storedItemSchema>;

/** As a page tells of it. */
export interface StorageKey {
  kind: string;
  name: string;
  /** A long timer set it. With `delayed`, an action had set that timer. */
  timer?: { msAgo: number; delayed: boolean } | undefined;
}

const passingTextSchema = z.object({
  /** A text has an entry in the step in which it came, and in the one in which it went by itself. Both have this. */
  id: z.int(),
  text: z.string(),
  /** When it came, or was first in a frame, and when it went by itself, in ms since 1970. */
  from: z.number(),
  until: z.number().optional(),
  /** It went only after this step's frame was taken. */
  afterFrame: z.boolean().optional(),
  /** When the last action before its going began, unless its going is sure not to be that action's late effect. */
  actedAt: z.number().optional(),
  /** It came with no action under way, or by a timer that was older than the action. */
  unprompted: z.boolean().optional(),
  /** It lay over the page, and so moved nothing. */
  floats: z.boolean().optional(),
  /** A timer was set with it. */
  timed: z.boolean().optional(),
  /** It is one state of a counter, or of a text that was being written. */
  evolves: z.boolean().optional(),
  /** The page showed it for a time of its own choosing, so every run has to show it. */
  reliable: z.boolean().optional(),
  /** The same, but it gave way to another text, as "Saving…" does. A run may skip it. */
  held: z.boolean().optional(),
  /** Its colours, as in a layout item, once it has gone. */
  paint: z.string().optional(),
});
export type PassingText = z.infer<typeof passingTextSchema>;

const consoleEntrySchema = z.object({
  /** `error` for `console.error`, `exception` for what nobody caught. */
  kind: z.string(),
  text: z.string(),
  source: z.string().optional(),
  background: z.boolean().optional(),
  worker: z.boolean().optional(),
  /** As in a request. */
  stack: z.int().optional(),
});
export type ConsoleEntry = z.infer<typeof consoleEntrySchema>;

const dialogSchema = z.object({
  /** The page's `alert`, `confirm`, `prompt` and `beforeunload`, an Electron app's `open`, `save` and `message`, or a desktop program's `file`. */
  type: z.string(),
  message: z.string(),
  buttons: z.array(z.string()).optional(),
  /** A test answered it within the step, so the page could be looked at. */
  answered: z.boolean().optional(),
});
export type Dialog = z.infer<typeof dialogSchema>;

export function showsDialog({ dialogs }: { dialogs: Dialog[] }): boolean {
  return dialogs.some(({ answered }) => !answered);
}

const downloadSchema = z.object({ name: z.string(), bytes: z.number().optional(), sha256: z.string().optional() });
export type Download = z.infer<typeof downloadSchema>;

/** Files of these kinds hold the time at which they were made, so their hash says nothing. */
export const holdsItsTime = (name: string): boolean => /\.(pdf|zip|t?gz|tar|docx|xlsx|pptx|od[tsp]|ics)$/i.test(name);

const exitSchema = z.object({ status: z.int().optional(), signal: z.string().optional() });
/** How a desktop program has ended. Of one that was joined, neither is known. */
export type Exit = z.infer<typeof exitSchema>;

export function describeExit({ status, signal }: Exit): string {
  return signal ? `crashed with ${signal}` : status === undefined ? "ended" : `ended with status ${status}`;
}

/** The long timers that actions have set, each by a hash of its code and its delay. */
export interface LateTimerKeys {
  pending: number[];
  fired: number[];
}

export const evidenceSchema = z.object({
  url: z.string(),
  title: z.string(),
  /** What the title was before an endless timer last changed it. */
  titleTicked: z.string().optional(),
  /** Width and height in CSS pixels. */
  viewport: z.tuple([z.number(), z.number()]),
  /** The page's clock and the real time when this was gathered, in ms since 1970. */
  clock: z.number().optional(),
  time: z.number().optional(),
  /** The values in this evidence that the page made from random numbers. */
  drawn: z.array(z.string()).optional(),
  /** The values in its requests that the server had handed out earlier in the run. */
  echoed: z.array(z.string()).optional(),
  /** The steps whose numbers from `Math.random` became a value that this step wrote to a server. */
  writtenDraws: z.array(z.int()).optional(),
  /** The hash that names this step's frame. */
  frame: z.string().optional(),
  /** A person did the step: `settled`, or `hurried` if the page was not seen before they went on. */
  watched: z.string().optional(),
  /** A test's mock was keeping a request from its answer when the page was looked at. */
  held: z.boolean().optional(),
  /** In a person's step and its replay: a hash of the size, the scrolling and what the pointer has brought up. */
  stance: z.string().optional(),
  /** In the same steps, if we launched the browser. Without it, their pixels are not compared. */
  sway: z.array(pointerRegionSchema).optional(),
  layout: z.array(layoutItemSchema),
  /** In a checkpoint: where the document is in its frame, and then each pane that scrolls. */
  parts: z.array(boxSchema).optional(),
  /** The text and the links of the whole document, in its order. */
  document: z.array(documentLineSchema).optional(),
  masks: z.array(maskSchema),
  requests: z.array(requestSchema),
  /** Calls of earlier steps that were answered in this one, `after` so many of its own requests had been sent. */
  lateAnswers: z.array(requestSchema.extend({ after: z.int() })).optional(),
  /** What went over WebSockets and streams. Older takes lack it, and with it all that workers and sockets did. */
  messages: z.array(messageSchema).optional(),
  /** The cookies and the keys of storage when the step ended, where the run began with a new profile. Never their values. */
  stored: z.array(storedItemSchema).optional(),
  /** What the step had more of than it keeps: `requests`, `messages`, `errors` or `keys`. */
  overLimit: z.array(z.string()).optional(),
  console: z.array(consoleEntrySchema),
  dialogs: z.array(dialogSchema),
  /** The messages that came in this step and do not stay. They are compared only where a take has no `passing`. */
  toasts: z.array(z.string()),
  /** The texts that came in this step, and those that went by themselves. */
  passing: z.array(passingTextSchema).optional(),
  /**
   * The step, as a flow's last, has waited for the long timers that actions set. With `acted` they did something, which
   * is in this evidence. A replay does not wait for the `idle` ones, which are named by a hash of their code and delay.
   */
  lateTimers: z.object({ idle: z.array(z.int()), acted: z.boolean().optional() }).optional(),
  /** How often the page called `print()`. */
  prints: z.int().optional(),
  /** What the browser's own form validation told the user. */
  validations: z.array(z.string()).default([]),
  /** The URLs of windows that were opened. */
  windows: z.array(z.string()),
  /** In a desktop program: the files that it has written, of those that its dialogs were given. */
  downloads: z.array(downloadSchema),
  exit: exitSchema.optional(),
});
export type Evidence = z.infer<typeof evidenceSchema>;

export const LARGEST_FRAME_PIXELS = 40_000_000;

/** The `error` of a call that an offline replay refused. */
export const NOT_RECORDED = "not recorded, so not sent";

/** A step's own requests, and then those of earlier steps that were answered in it. */
export function allRequests({ requests, lateAnswers = [] }: Pick<Evidence, "requests" | "lateAnswers">): Request[] {
  return [...requests, ...lateAnswers];
}

export function sentMessages({ messages = [] }: Pick<Evidence, "messages">): Message[] {
  return messages.filter(({ sent }) => sent);
}

/** A layout without the words of what ticks, for telling whether a page is as it was. */
export function withoutTicks(layout: LayoutItem[]): LayoutItem[] {
  return layout.filter(({ ticked }) => ticked === undefined);
}

export function isApiCall({ type }: Request): boolean {
  return type === "fetch" || type === "xhr";
}

/** Whether an answer comes event by event or line by line. Each of those is a message. */
export function isStreamed({ mimeType = "" }: Pick<Request, "mimeType">): boolean {
  return /event-stream|ndjson|jsonl|json-?lines/.test(mimeType);
}

export function hasFailed({ status = 0, error }: Request): boolean {
  return status >= 400 || error !== undefined;
}
