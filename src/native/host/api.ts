// What the host process of a desktop program is asked. Both sides import this file. Boxes are in pixels of the screen.
import type { Box } from "../../schema/evidence.ts";
import type { Place } from "../../schema/target.ts";
import type { Pixels } from "../../take/pixels.ts";

export const ACCESSIBILITY_PACKAGE = "@crowecawcaw/xa11y";
/** The variable that marks the processes of a program that we started. */
export const MARKER = "SAMETAKE_PROGRAM";

/** Stands for a text on the clipboard that is too long to be read. No real one has this character. */
export const TOO_LONG = "\0";

export interface ScreenWindow {
  id: number;
  pid: number;
  title: string;
  box: Box;
  /** A `popup` is an open menu or list. A `notice` is a tooltip or a splash screen, and takes no input. */
  kind: "main" | "dialog" | "popup" | "notice";
  isModal: boolean;
  /** How wide the shadow is that it draws to its left and above it. */
  shadow?: Place | undefined;
}

export const takesInput = ({ kind }: ScreenWindow): boolean => kind === "main" || kind === "dialog";

export type Direction = "up" | "down" | "left" | "right";

/** An element of the accessibility tree. Each comes after its parent. */
export interface TreeNode {
  /** The same in each reading, for as long as the element is there. */
  key: string;
  /** An ARIA role, or `text`. */
  role: string;
  name: string;
  /** Its tooltip, or its placeholder. */
  hint?: string | undefined;
  label?: string | undefined;
  value?: string | undefined;
  states: string[];
  /** The part of it that is in sight. */
  box: Box;
  /** Where its pane has to scroll to show it. It then has an empty box. */
  away?: Direction | undefined;
  parent: number | undefined;
  window: number;
  isChecked?: boolean | undefined;
  isFocused?: boolean | undefined;
  isEditable?: boolean | undefined;
  isPassword?: boolean | undefined;
  isModal?: boolean | undefined;
  isFileChooser?: boolean | undefined;
  scrolls?: boolean | undefined;
  /** It is a table of which only the cells in sight were read. */
  isPartial?: boolean | undefined;
}

export type Button = "left" | "middle" | "right";

/** A `key` is one character, or a name as in schema/keys.ts. */
export type InputEvent =
  | { move: Place }
  | { click: Button; count: number; held: string[] }
  | { down: Button; held: string[] }
  | { wheel: Direction; held: string[] }
  | { key: string; held: string[] };

/** Why input was not sent. */
export type Obstacle =
  | "gone"
  | "covered"
  | "behind"
  | "grabbed"
  | "other-window"
  | "elsewhere"
  | "keys-held"
  | "shortcut"
  | "no-key";

/** The windows of one program, and the input to them. */
export interface Screen {
  /** Those that are shown, from back to front. */
  windows(): Promise<ScreenWindow[]>;
  /** The pixels of each. */
  pictures(windows: ScreenWindow[]): Promise<(Pixels | undefined)[]>;
  /**
   * Sends one event, unless anything else than the program could get it. The pointer's events are for one `window`, and
   * keys for the one that has the focus, which has to be `window` if that is given.
   */
  send(event: InputEvent, window?: number): Promise<Obstacle | undefined>;
  /** Lets go of what a `down` has pressed. If it `cancels`, nothing is dropped. */
  release(cancels?: boolean): Promise<void>;
  raise(window: number): Promise<void>;
  arrange(window: number, wish: { x?: number; y?: number; width?: number; height?: number }): Promise<void>;
  closeWindow(window: number): Promise<void>;
  readClipboard(): Promise<string | undefined>;
  writeClipboard(text: string): Promise<void>;
  /** Undoes what it has changed on the display. */
  leave(): Promise<void>;
}

export interface HostApi extends Omit<Screen, "pictures"> {
  /** Connects to the display and to accessibility. A `marker` says that the program is ours to start, on a bus of its own. */
  connect(options: { platform: NodeJS.Platform; marker?: string | undefined }): Promise<void>;
  /** The programs that accessibility knows of. */
  programs(): Promise<{ name: string; pid: number }[]>;
  /** Whether the session has programs tell of their elements unasked. */
  isEnabled(): Promise<boolean>;
  /** Says which process is the program. One that we started has its descendants too. */
  follow(pid: number): Promise<void>;
  /** It has shown its first window. */
  started(): Promise<void>;
  /** Whether it is computing, or waits for the disk. */
  isBusy(): Promise<boolean>;
  /** Ends what it has started outside its process group. */
  endStrays(): Promise<void>;
  tree(windows: ScreenWindow[]): Promise<TreeNode[]>;
  /** Whether the element of the last tree took the value. */
  setValue(key: string, value: string): Promise<boolean>;
  /** These windows alone, in the box around them. It is missing where it is the same as the last one. */
  frame(windows: ScreenWindow[]): Promise<Pixels | undefined>;
  jpeg(picture: Pixels): Promise<Uint8Array>;
}

export interface Call {
  id: number;
  method: keyof HostApi;
  args: unknown[];
}

export type Answer = { id: number; value: unknown } | { id: number; error: { code: string; message: string } };
