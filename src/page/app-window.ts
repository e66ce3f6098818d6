// All that the recorder knows of a window. cdp-window.ts has the one that is behind CDP, and src/native the others.
import type { Connection } from "../protocol/index.ts";
import type { Action, ActionOf } from "../schema/action.ts";
import type { Stack } from "../schema/cause.ts";
import type { StepEvent } from "../schema/events.ts";
import type { Box, Evidence, LayoutItem } from "../schema/evidence.ts";
import type { Fingerprint } from "../schema/fingerprint.ts";
import type { CheckedSettings } from "../schema/settings.ts";
import type { RulePlace } from "../schema/styles.ts";
import type { Target } from "../schema/target.ts";
import type { BrowserInfo } from "../session/browser-session.ts";
import type { ActionError } from "./errors.ts";
import type { RecordedElement } from "./locate/resolve-target.ts";
import type { Credential } from "./network/credentials.ts";
import type { Page } from "./page.ts";
import type { Assessment } from "./view/action-risk.ts";
import type { View } from "./view/format-view.ts";
import type { ViewOptions } from "./view/take-view.ts";
import type { Alternatives, PagePart } from "./world/page-data-api.ts";
import type { RuleIndex, StyledElement, StyleEdit, StyleSubject } from "./world/styles-api.ts";

/** A document, script or style sheet of the app. */
export interface PageFile {
  isDocument: boolean;
  text: string;
}

/** One application: a page, or the windows of a desktop program. */
export interface StepWindow {
  /** Begins a step, and does its action at most once. The first is the `goto` that has opened the window already. */
  perform<Repair extends { action: Action }>(
    action: Action,
    options: PerformOptions<Repair>,
    signal: AbortSignal,
  ): Promise<ActionResult & { repair?: Repair }>;
  /** Gathers what the window shows and has done since the step began, and ends the step. */
  observe(result: ActionResult, options: ObserveOptions, signal: AbortSignal): Promise<Observation>;
  view(options: ViewOptions, secrets: SecretSource): Promise<View>;
  readonly queries: WindowQueries;
  readClipboard(): Promise<string | undefined>;
  writeClipboard(text: string): Promise<void>;
}

/** All that one take is recorded in. */
export interface AppWindow extends Omit<StepWindow, "readClipboard" | "writeClipboard"> {
  readonly start: WindowStart;
  /** Its web page, for what works on nothing else. */
  readonly page: Page | undefined;
  /** Where its page is now. */
  readonly url: string;
  /** The desktop programs that `app` can go on in. */
  readonly programs: readonly string[];
  /** Whether it is an Electron app whose main process may be used. */
  readonly reachesMain: boolean;
  /** Whether a dialog keeps its page from being looked at. */
  readonly showsDialog: boolean;
  /** Whether the connection to its page has ended. */
  readonly isLost: boolean;
  /** Waits until it has come to rest, for whoever looks at it before the first step. */
  settled(): Promise<void>;
  /** Stops its page from going to other origins, and with `staysSignedIn` from signing out. */
  confine(origins: string[], staysSignedIn: boolean | undefined): Promise<void>;
  /** Is given the connection to its page, once it has one. */
  onConnection(use: (connection: Connection) => void): void;
  /** The styles of what the window shows, after a step. Undefined if it cannot be asked. */
  styles(options: StylesOptions, signal: AbortSignal): Promise<LiveStyles | undefined>;
  /** The files that its requests refer to. The list grows with them. */
  readonly files?: readonly PageFile[];
  /** The stacks that its evidence refers to. To `resolve` them, it reads the app's source maps. */
  stacks(resolve: boolean): Promise<Stack[]>;
  /** What the user should know once a recording has ended well. */
  readonly notices: string[];
  /** Keeps what later runs need, after a recording that has ended well. Gives a notice if it could not. */
  saveState(): Promise<string | undefined>;
}

export interface WindowStart {
  url: string;
  /** The desktop program that it begins in. `url` is then that of a page which may be opened later. */
  program?: string | undefined;
  browser: Omit<BrowserInfo, "flavour"> & { flavour: BrowserInfo["flavour"] | "native" };
  settings: CheckedSettings;
  /** The window's own clock when it was opened, and the real time then. */
  clock: number;
  time: number;
  seed: number;
  seedRules?: number | undefined;
  roleRules?: number | undefined;
  pointerAway?: boolean | undefined;
  clientHints?: boolean | undefined;
  inputRules?: number | undefined;
  /** The secrets in its settings. */
  credentials: Credential[];
}

/** What an action needs besides itself. */
export interface ActionOptions {
  /** What `goto` starts from. */
  startUrl: string;
  /** Where the paths that a native dialog is given start, and where a download is kept. */
  folder: string;
  downloadFolder: () => string;
  /** For `evaluate`. */
  vars: object;
  /** The values of the inputs that a stored target should rather name than anything else. */
  values: string[];
  recorded?: RecordedElements | undefined;
}

/** What an earlier run knew of an action's elements. */
export interface RecordedElements {
  element: RecordedElement | undefined;
  /** The `to` of a drag. */
  destination: RecordedElement | undefined;
  /** What the element was in a run with other inputs, which is too little to find it by. */
  formerly: Fingerprint | undefined;
  /** Whether a target was found in an image. If not, no image stands in for it. */
  drawn: boolean;
  /** Whether a target that had to be healed is stored anew. */
  renames: boolean;
}

export interface PerformOptions<Repair> extends ActionOptions {
  /** The window's clock at this step of the recording. */
  clock: number | undefined;
  /** Writes are held back. */
  readOnly: boolean;
  /** The step begins, and its action is left out. */
  skip: boolean;
  /** Asked for another action if the target finds nothing. `objection` says why an element may not stand in. */
  repair?:
    | ((message: string, objection: (chosen: Target) => Promise<string | undefined>) => Promise<Repair | undefined>)
    | undefined;
}

/** An element that an action names. */
export interface FoundElement {
  fingerprint?: Fingerprint | undefined;
  /** What to store in place of a target that used a ref. */
  lastingTarget?: Target | undefined;
  healed?: { before: string; after: string } | undefined;
}

/** All that became known before a failure is there too. */
export interface ActionResult {
  failure?: ActionError | undefined;
  /** The action reached the page. */
  touched: boolean;
  /** Its `box` is the part of it that was in sight before the action, if any was. */
  element?: (FoundElement & { box?: Box | undefined }) | undefined;
  destination?: FoundElement | undefined;
  intoPassword?: boolean | undefined;
  /** Its code is a recorded program's, and was not written for a take. */
  isForeign?: boolean | undefined;
  output?: unknown;
  candidates?: { element: string; lost?: string | undefined }[] | undefined;
  isCheckpoint?: boolean | undefined;
  /** The window's clock when the step began. */
  clock: number;
  /** `late` is how long after the step before it the page last changed by itself. */
  ms: { locate: number; act: number; late: number };
}

export type LoggedEvidence = Pick<
  Evidence,
  | "requests"
  | "lateAnswers"
  | "messages"
  | "stored"
  | "overLimit"
  | "console"
  | "toasts"
  | "passing"
  | "prints"
  | "validations"
  | "windows"
  | "downloads"
  | "dialogs"
>;

/** Is told what the window has seen, and says what its pictures have to hide. */
export interface SecretSource {
  learn(seen: {
    credentials: Credential[];
    logged?: LoggedEvidence;
    shown?: { url: string; title: string; layout: LayoutItem[] } | undefined;
  }): void;
  readonly patterns: string[];
}

/** A window at one moment. Its texts still have their secrets. */
export interface WindowState {
  evidence: Omit<Evidence, "frame">;
  png?: Buffer | undefined;
  /** The patterns of the secrets that are masked in `png`. */
  hidden: string[];
  /** How much of the document has changed since the step began, and how far it is scrolled down. */
  changed?: "content" | "attributes" | undefined;
  scrolled?: number | undefined;
}

/** How a step went when it was recorded. */
export interface Expectation {
  /** From the end of the step before it until it had settled, and for its capture. */
  ms: number;
  captureMs: number;
  harmlessTimers: number[];
  /** Set if its animations may be finished at once, and its timers of these delays be run early. */
  hurry?: number[] | undefined;
  /** The places of the pictures that moved for ever. */
  moving: Box[];
  settled: boolean;
  allAnswered: boolean;
  /** It is from before steps waited for sockets, workers and slow intervals, and may show what came before those. */
  waitedBriefly: boolean;
  /** A person did it. */
  watched: boolean;
  isLast: boolean;
  /** The window comes to rest before it is compared, since what was recorded may be a state that it only passes through. */
  restsFirst: boolean;
  lateTimers: Evidence["lateTimers"];
  /** Its evidence has `parts`, as that of a checkpoint has unless it was captured beyond the viewport. */
  hasParts: boolean;
  /** Whether the window has become what it was, but for lasting changes. Missing where that cannot be expected, as with other inputs. */
  matches: ((state: WindowState) => boolean) | undefined;
}

export interface ObserveOptions {
  /** Whether to wait for what the action has started. If not, the window is taken as it is. */
  settle: boolean;
  /** The step's own, or 0. */
  timeout: number;
  expected: Expectation | undefined;
  /** No step follows that would see what a long timer does, so this one waits for those. */
  awaitsLateTimers: boolean;
  /** The step's own masks, besides those of the settings. */
  mask?: Target[] | undefined;
  secrets: SecretSource;
}

export interface Observation extends WindowState {
  /** Where the action's element is now, if it was not in sight when it was found. */
  boxAfter?: Box | undefined;
  /** Why the window could not be looked at. */
  failure?: ActionError | undefined;
  /** Set while the browser shows its error page. */
  errorPage?: ActionError | undefined;
  events: StepEvent[];
  harmlessTimers: number[];
  /** Set if it waited for timers or animations: the delays of the former, and how many ms were skipped. */
  waits?: { timers: number[]; skipped?: number | undefined } | undefined;
  /** Each time that the connection broke. */
  breaks: { cause: string; ms: number; restarted: boolean }[];
  ms: { settle: number; capture: number };
}

export interface StylesOptions extends Pick<ObserveOptions, "secrets" | "mask"> {
  /** What the step has shown. A later look takes in as much, and hides the same. */
  shown: Pick<Evidence, "masks" | "parts">;
}

export type TrialLook = Pick<Evidence, "layout" | "masks" | "viewport" | "parts"> & { png?: Buffer | undefined };

export interface LiveStyles {
  /** As in schema/styles.ts. */
  lines: string[];
  styledElements: (subjects: StyleSubject[][]) => Promise<StyledElement[][] | undefined>;
  /** What the window shows with these edits, in place of the last ones. */
  look: (edits: StyleEdit[]) => Promise<TrialLook | undefined>;
  /** Has to follow the last `look`. */
  restore: () => Promise<void>;
  /** Where the source has a rule, or one of its properties. A `property` that starts with `@` is an at-rule around it. */
  placeOf: (rule: RuleIndex, property: string | undefined) => Promise<RulePlace | undefined>;
  /** The one line of the project's templates that gives an element these classes, if there is just one. */
  placeOfClasses: (classes: string[], changed: string[]) => RulePlace | undefined;
}

/** What an agent may learn of a window without acting. */
export interface WindowQueries {
  /** The action with a ref and a place for each `{ point }`. */
  pin: (action: Action) => Promise<Action>;
  /** What the risk rule makes of whatever an action would set off. */
  assess: (action: Action) => Promise<Assessment>;
  /** All that the page shows, in or out of the viewport. */
  read: () => Promise<PagePart[]>;
  /** For each element of an action: the lists that it is in. Undefined for a target that does not name just one. */
  alternatives: (action: Action) => Promise<(Alternatives | undefined)[]>;
  /** How many elements an action's target names now. */
  count: (action: Action) => Promise<number>;
  /** Those of them that are in one frame, and how many are not. */
  matchesIn: (action: Action, path: FramePath) => Promise<{ matches: FrameMatch[]; elsewhere: number }>;
  /** Whether an address is that of another window or of a frame in this one, if it can be either. */
  whatShows: (url: string) => Promise<"window" | "frame" | undefined>;
  /** Whether a check holds now, unless a dialog or a second match keeps that from being told. It is not waited for, and not recorded. */
  holds: (check: ActionOf<"expect">) => Promise<boolean | undefined>;
  /** The current window: what tells its address for as long as it is open, and whether it is the current one. */
  window: () => () => { url: string; isCurrent: boolean } | undefined;
}

/** A frame by its place at each level, below the main frame or below the one that shows the URL `root`. */
export interface FramePath {
  root: string | undefined;
  indexes: number[];
}

export interface FrameMatch {
  ref: string;
  /** That of the control which a press on it would work. */
  name: string;
}
