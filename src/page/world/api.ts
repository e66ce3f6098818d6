// What our scripts in a page offer. Both sides import this file, so it knows neither Node nor the DOM.
import type { Box, DocumentLine, LateTimerKeys, LayoutItem, Mask } from "../../schema/evidence.ts";
import type { Fingerprint } from "../../schema/fingerprint.ts";
import type { TargetQuery } from "../../schema/target.ts";
import type { HurryApi } from "./hurry-api.ts";
import type { Alternatives, PagePart, Trigger } from "./page-data-api.ts";
import type { PatrolApi } from "./patrol-api.ts";
import type { Aim, PointerApi } from "./pointer-api.ts";
import type { Match } from "./match.ts";
import type { SourcesApi } from "./sources-api.ts";
import type { StylesApi } from "./styles-api.ts";
import type { TypingApi } from "./typing-api.ts";
import type { WatchApi } from "./watch-api.ts";

export type { Match };

/** The name of our isolated world, and of the one global in it. */
export const WORLD = "sametake";
/** The probe calls a timer that no action waits for through a function of this name, which then shows in stacks. */
export const BACKGROUND_TICK = "sametakeBackgroundTick";
/** Within that, the name of the function that runs a long timer which an action has set, as for a debounced autosave. */
export const DELAYED_TICK = "sametakeDelayedTick";

/** What each step adds to the seed of `Math.random`. */
export const SEED_STRIDE = 0x2545f491;

/** How many controls a view shows. */
export const VIEW_CONTROLS = 80;

/** An element, for as long as its document lives. */
export type ElementId = number;
export type Point = [x: number, y: number];

export interface Pins {
  /** What to add to the real time, if the clock is pinned. */
  clockOffset?: number;
  seed?: number;
  /** Which of the page's windows it is. Takes of the first seed rules lack it, and their documents are not counted. */
  window?: number;
  /** The edition of the rules for roles and names. Takes of the first lack it. */
  roleRules?: number;
  clientHints?: boolean | undefined;
  hidesParserPauses?: boolean;
  inputRules?: number | undefined;
  /** How many times as long its own work seems to the page. */
  stopwatchRate?: number;
  skipsTime?: boolean | undefined;
}

/** A line that tells of a draw has one of these, a space, and what was drawn. A digest is followed by its input. */
export type DrawKind = "number" | "uuid" | "bytes" | "words" | "digest";
/** A worker has no isolated world, and sends such lines through a binding of this name. */
export const DRAWS_BINDING = "sametakeDraws";

/** One level of a target. `any` is a target that was a plain string, and `id` one that was a ref. */
export type Query = Omit<TargetQuery, "within" | "ref" | "point"> & { any?: string; id?: ElementId };

/** What a match is wanted for, which decides between a heading and a button of the same words. A script also reaches what is hidden. */
export type Purpose = "look" | "point" | "edit" | "choose" | "check" | "script";

export interface Search {
  /** From the outermost `within` to the target itself. */
  chain: Query[];
  purpose: Purpose;
  includeHidden?: boolean;
  images?: boolean;
  context?: Fingerprint["context"];
}

/** Set where closed shadow roots may hold more. Only CDP can tell. */
interface Unsure {
  possibleHosts: boolean;
}

export interface Found extends Unsure {
  /** The visible canvases, or with `images` the images, that the target could be drawn on if nothing matches. */
  pictures: ElementId[];
  matches: Match[];
  /** Visible frames, each with the number of the chain's levels that the elements around it have met. */
  frames: { id: ElementId; name: string; met: number; behindModal: boolean }[];
}

/** `why` is for people. */
export type NotReady = {
  ready: false;
  why: string;
  isMoving?: true;
  cover?: { control: TargetQuery | undefined; isDialog: boolean };
};
export type Readiness = { ready: true; point: Point } | NotReady;

export interface ElementState {
  /** The value of a field, or else the text. */
  value: string;
  /** What a combobox draws beside its empty field, which is its choice. */
  drawn: string | undefined;
  isField: boolean;
  isPassword: boolean;
  enabled: boolean;
  checked: boolean | undefined;
  selected: boolean;
}

/** How a field takes text. A `picker` or `range` takes none, and an `editor` draws text that its hidden field does not hold. */
export type FieldKind = "picker" | "range" | "line" | "lines" | "rich" | "editor";

export type Focus = { ready: true; kind: FieldKind; completes?: boolean; isShort?: boolean };

export type Direction = "up" | "down" | "left" | "right" | "top" | "bottom";

/** What a combobox or listbox shows now. */
export interface Choices {
  /** Those with the wanted label. */
  matches: Match[];
  labels: string[];
  open: boolean;
  /** The box itself says that it is open. */
  expanded: boolean;
  /** What holds the options. */
  list: ElementId | undefined;
  /** It shows options, and takes more than one. */
  multiple: boolean;
  /** At the start, the box shows the wanted option already. */
  chosen: boolean;
  /** The field that narrows the list: the box itself, or one that took the focus when it opened. */
  filter: ElementId | undefined;
}

export interface SnapshotItem extends LayoutItem {
  /** Controls and frames have one. */
  id?: ElementId;
  control?: boolean;
  /** A control that a page may have by the hundred: a cell, a row, or an icon in one. These have a budget of their own. */
  minor?: boolean;
  offscreen?: boolean;
  focused?: boolean;
  /** A native select's choices. */
  options?: string[];
  href?: string;
  /** What tells a control from others of its role and name. */
  context?: string;
  /** Where a part that scrolls has more to show. */
  more?: string;
}

/** One with a `frame` stands for the lines of that frame's document. */
export type ReadLine = DocumentLine & { frame?: ElementId };

export interface DocumentReading {
  serial: number;
  /** A run stands for so many lines of the reading that was `known`. */
  lines: (ReadLine | [start: number, count: number])[];
  /** The document goes on past the limit. */
  cut: boolean;
}

export type Ticked = [text: string, was: string];

export interface DocumentSnapshot extends Unsure {
  /** While a checkpoint takes a pane: how many of the items are in that. They come first. */
  inPane?: number | undefined;
  /** For evidence: each text that ticks, with what it was before. */
  ticks: Ticked[];
  /** What is hovered is not what lies under the pointer. */
  isHoverStale: boolean;
  /** For evidence: why its frame will not last. It is masked or held still, or may change without a commit. */
  fleeting?: "restyled" | "unreported" | undefined;
  /** For evidence: the text of the whole document. */
  reading?: DocumentReading | undefined;
  /** What has changed in the document since the step began. A canvas, which may have, counts as `attributes`. */
  changed: "content" | "attributes" | undefined;
  /** A modal dialog or a curtain keeps the rest of the page out of the view. */
  modal: boolean;
  /** The walk met its limit before its end. */
  cut: boolean;
  /** A script in its head set off for an address that turned out to be no page. The browser never draws it then. */
  abandoned: boolean;
  url: string;
  title: string;
  titleTicked?: string | undefined;
  viewport: [width: number, height: number];
  /** How far the page can still be scrolled up and down. */
  beyond: [above: number, below: number];
  items: SnapshotItem[];
  masks: Mask[];
  /** What password fields hold, for the recorder to keep out of everything else. */
  passwords: string[];
}

export interface SnapshotRequest {
  /** A view includes what is near the viewport. Evidence holds the page still until `release`. */
  for: "view" | "evidence";
  /** Regular expressions for secret values. */
  secrets: string[];
  masked: ElementId[];
  /** Evidence of the document down to this height, and not of the viewport. */
  height?: number | undefined;
  /** The `serial` of the last reading that has arrived. */
  known?: number | undefined;
  /** Narrows a view to an element. */
  root?: ElementId | undefined;
  /** Narrows a view to the rows and blocks that have this text, wherever they are. */
  search?: string | undefined;
  /** The styles are ours for a moment, so nothing is to be remembered of what they show. */
  trial?: boolean;
  /** We launched the browser, so nobody else minds what is left in the page. */
  ownBrowser?: boolean;
  /** The places of pictures that are known to move for ever. */
  moving?: Box[];
  /** Where the mouse is, if it has been over the page. */
  pointer?: Point | undefined;
}

export interface Toast {
  role: string;
  /** Its texts, in order. */
  parts: string[];
}

/** A text has come or gone, or more is known of it. */
export interface TextChange {
  id: string;
  text: string;
  /** How long ago it came. */
  age: number;
  went?: boolean;
  /** That of the live region that it is in, and whether it is a button's. */
  role: string;
  isLabel: boolean;
  floats: boolean;
  timed: boolean;
  evolves: boolean;
  reliable?: boolean;
  held?: boolean;
  paint?: string | undefined;
  /** The page is sure that no input did this. */
  unprompted?: boolean;
  /** There has been input since the last frame, and since the text came. */
  prompted: boolean;
  afterInput?: boolean;
}

/** What a page tells without being asked, because it may be gone before we ask. */
export type Report =
  | { draws: string }
  | { texts: TextChange[] }
  | { maskedTexts: string[] }
  | { validation: string }
  | { harmlessTimer: number }
  | { ownWait: number | "animation" }
  | { waitedFor: string; ms: number }
  | { download: true }
  | { print: true };

/** The trusted input that a document has had since the step began, or since a click was aimed at it. */
export interface InputCounts {
  presses: number;
  releases: number;
  keys: number;
  edits: number;
}

export interface TourPlan {
  /** The document, and then each pane that scrolls, with the size of all that it holds. */
  parts: { width: number; height: number; isRightToLeft: boolean; scrolls: boolean }[];
  viewport: [width: number, height: number];
  scale: number;
}

/** What a scroller shows: where that is in the viewport, where in its content, and the size of that. */
export interface Tile {
  box: Box;
  at: Point;
  size: [width: number, height: number];
}

export interface CoreApi extends TypingApi, HurryApi {
  inputCounts(): InputCounts;
  /** Whether the document surely shows what it did at the last look for evidence. */
  isAsCaptured(): boolean;
  lateTimers(): LateTimerKeys | undefined;
  /** Goes on watching, in a document that has replaced the last one in the same window object. */
  resume(): void;
  useFirstRules(): void;
  /** Takes out all that both scripts have put into the page. */
  leave(): void;
  /** Starts a step. Gives how long after the last step the page last changed by itself, if it did. */
  begin(pins: Pins): number | undefined;
  /**
   * Waits until nothing is pending and nothing has changed for `quietMs`. If `budgetMs` ends first, says what is.
   * `idleMs` is how long ago the last input or answer came.
   */
  quiet(options: {
    quietMs: number;
    /** How many frames a quiet period has to span. */
    frames: number;
    idleMs: number;
    budgetMs: number;
    harmlessTimers: number[];
    /** Leaves out workers, and intervals that may yet end. */
    briefly?: boolean;
    /** Leaves out all timers and frame callbacks. */
    timeless?: boolean;
    reportsWaits?: boolean;
  }): Promise<string | undefined>;
  /** The delays of the timers that a step would wait for. */
  pendingTimers(): number[];
  snapshot(request: SnapshotRequest): DocumentSnapshot;
  release(): void;
  url(): string;
  screen(): { width: number; scale: number };

  search(search: Search): Found | { invalid: string };
  fingerprint(id: ElementId): Omit<Fingerprint, "frames" | "neighbours"> | undefined;
  inContext(ids: ElementId[], context: NonNullable<Fingerprint["context"]>): ElementId[];
  /** Targets that might name an element later, best first. */
  proposeTargets(id: ElementId): TargetQuery[];
  state(id: ElementId): ElementState | undefined;
  /** The part of it that is in sight, if any is. */
  box(id: ElementId): Box | undefined;
  rows(id: ElementId): (Record<string, string> | string[])[] | undefined;

  /** Brings an element into view and finds a point that hits it. */
  reach(id: ElementId, aim: Aim): Promise<Readiness>;
  /** Ends the guard, and says whether it swallowed a press. */
  unguard(): boolean;
  /** Whether the browser's own drag and drop has begun since the guard was set. */
  dragging(): boolean;
  /** Turns a point in a frame into one in this document, if the frame is what is hit there. */
  throughFrame(id: ElementId, point: Point): Readiness;
  /** A frame's content box, and the scale of what it shows. */
  frameBox(id: ElementId): { box: Box; scale: number } | undefined;
  nextFrame(): Promise<void>;
  passFrame(): Promise<boolean>;

  /** A field that `completes` adds to what is typed, and one that `isShort` may pass the focus on. */
  focus(id: ElementId, caret: "keep" | "all" | "end"): Focus | NotReady;
  focused(): ElementId | undefined;
  hasFocus(): boolean;
  trigger(id: ElementId, by: "click" | "enter"): Trigger | undefined;
  parts(): PagePart[];
  alternatives(id: ElementId): Alternatives | undefined;
  /** Why a field would drop or cut a text, if it would. */
  refusal(id: ElementId, value: string): string | undefined;
  /** For fields that take no typing, such as dates. Gives the reason if the field refuses the value. */
  setValue(id: ElementId, value: string): string | undefined;
  /** Keeps the text of the next keys out of the field. */
  holdText(): void;
  /** Ends that, and says for how many keys text came. None does for a key that the page handles itself. */
  releaseText(): number;
  /** Says whether the page took it. The clipboard is left alone. */
  paste(id: ElementId, text: string): boolean;

  /** For a native select. Undefined for any other element. */
  choose(id: ElementId, options: string[]): { ready: true } | NotReady | undefined;
  /** At the start of a box, or of a further label, what shows that label already is noted as no part of the list. */
  choices(id: ElementId, label: string, start?: "box" | "label"): Choices | undefined;

  /** Says whether anything moved. */
  scroll(direction: Direction, id?: ElementId): boolean;
  /** Scrolls past all that is drawn. `fresh` says that the page drew more, and `waiting` that a timer of it runs. */
  scrollOn(
    direction: Direction,
    id?: ElementId,
  ): Promise<{ moved: boolean; fresh: boolean; waiting: boolean; pane?: ElementId }>;
  centre(id: ElementId): void;
  /** For a checkpoint without `parts`: scrolls through the document and then to its top. Gives its height. */
  scrollThrough(height: number): Promise<number>;
  /** Scrolls to where the page was before its tour. */
  scrollBack(): void;
  /** Begins a checkpoint. Until it ends, the page hears nothing of the pointer, nor of scrolling if a menu is open. */
  beginTour(): TourPlan;
  /** Scrolls a part of the plan. Gives nothing if that is gone or out of sight. */
  tourTo(part: number, to: Point, isFirst: boolean): Tile | undefined;
  tileNow(): Tile | undefined;
  /** Puts all back where it was. */
  endTour(): Promise<void>;
  /** The keys of `localStorage` and `sessionStorage`. */
  storageKeys(): { kind: string; name: string; timer?: { msAgo: number; delayed: boolean } | undefined }[];

  /** What a canvas or an image shows, as PNG in Base64. For one that gives no pixels, pass its file or a screenshot. */
  picture(id: ElementId, from?: { file?: string; frame?: string }): Promise<string | undefined>;
  imageUrl(id: ElementId): string | undefined;
  /** A screenshot with labelled boxes drawn on it. Both are in Base64, and the result is a JPEG. */
  annotate(frame: string, labels: { box: Box; text: string }[], scale: number): Promise<string>;
}

export type WorldApi = CoreApi & PointerApi & WatchApi & PatrolApi & SourcesApi & StylesApi;

/** Calls that take or give the page's own objects, which are not copied. */
export interface NodeApi<Node> {
  element(id: ElementId): Node | undefined;
  possibleHosts(): Node[];
  adoptRoots(...roots: Node[]): void;
  /** The subtrees that the last view went through. */
  viewedParts(): Node[];
  addListening(...nodes: Node[]): void;
  /** The next of the files that a person has chosen. */
  takeChosenFile(): unknown;
}
