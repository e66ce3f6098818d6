// What a program shows at one moment: its windows, their elements and their pixels.
import type { Box } from "../schema/evidence.ts";
import type { Place } from "../schema/target.ts";
import { isFolder } from "../base/paths.ts";
import { differs, type Pixels, wordsOf } from "../take/pixels.ts";
import { isAbsolute } from "node:path";
import { type ScreenWindow, takesInput, type TreeNode } from "./host/api.ts";
import { common, shifted } from "./host/geometry.ts";

export const FIELD = /^(textbox|combobox|listbox|spinbutton|slider)$/;
export const CONTROL =
  /^(button|link|menuitem\w*|tab|checkbox|radio|switch|option|treeitem|cell|columnheader|textbox|combobox|spinbutton|slider)$/;
const WIDEST_CARET = 3;
const TALLEST_CARET = 80;

export interface Element extends Omit<TreeNode, "parent"> {
  parent: Element | undefined;
  children: Element[];
  /** It is a text that only the pixels have. */
  isDrawn?: boolean;
}

/** The windows and their pixels, which are quick to get. */
export interface Frame {
  /** The main window that is in front, and all that the program has above it. */
  windows: ScreenWindow[];
  /** Its other main windows. */
  others: ScreenWindow[];
  /** Where the picture is on the screen. */
  box: Box;
  picture: Pixels;
}

export interface Scene extends Frame {
  elements: Element[];
  /** Its pixels stayed while its elements were read. */
  isSteady: boolean;
  /** The program has not answered, so it has no elements. */
  isHung?: boolean;
}

export function* above(element: Element): Generator<Element> {
  for (let outer = element.parent; outer; outer = outer.parent) yield outer;
}

export const below = ({ children }: Element): Element[] => children.flatMap((child) => [child, ...below(child)]);

/** What a person reads on it. */
export const wordsOn = ({ name, value, role }: Element): string => (FIELD.test(role) ? (value ?? "") : (value ?? name));

export const textIn = (element: Element): string =>
  element.children.length === 0 || CONTROL.test(element.role)
    ? wordsOn(element)
    : element.children.map(textIn).filter(Boolean).join(" ");

export const rootOf = ({ elements }: Scene, window: number): Element | undefined =>
  elements.find((element) => !element.parent && element.window === window);

/** The dialog that is in front, or the window itself where the program is nothing but a dialog. */
export const frontOf = (scene: Scene): Element | undefined =>
  rootOf(scene, scene.windows.findLast(takesInput)?.id ?? 0);

/** Only GTK says so. Any other is a dialog with a field for a name, and a list that shows a folder of this machine. */
export function isFileDialog(root: Element): boolean {
  if (root.isFileChooser && root.role !== "application") return true;
  const inside = root.role === "dialog" ? below(root) : [];
  const showsFolder = ({ role, value = "" }: Element): boolean =>
    role === "combobox" && isAbsolute(value) && isFolder(value);
  return (
    inside.some(showsFolder) && inside.some(({ role }) => role === "textbox") && inside.some(({ scrolls }) => scrolls)
  );
}

/** The open menu or modal dialog that keeps an element from being used, if one does. */
export function blockerOf(scene: Scene, element: Element): Pick<ScreenWindow, "kind" | "title"> | undefined {
  const popover = rootOf(scene, element.window)?.children.find(({ role, isModal }) => role === "menu" && isModal);
  if (popover && ![element, ...above(element)].includes(popover)) return { kind: "popup", title: "" };
  const own = scene.windows.findIndex(({ id }) => id === element.window);
  const opensMenus = element.parent?.role === "menubar" || scene.windows[own]?.kind === "popup";
  return scene.windows
    .slice(own + 1)
    .findLast(({ id, kind }) => (kind === "popup" ? !opensMenus : kind === "dialog" && rootOf(scene, id)?.isModal));
}

export const inFrame = ({ box: [x, y] }: Frame, box: Box): Box => shifted(box, [-x, -y]);
export const onScreen = ({ box: [x, y] }: Frame, [left, top]: Place): Place => [
  Math.round(x + left),
  Math.round(y + top),
];

/** The box around the pixels that differ, but for those in `ignored`. */
export function changeBetween(one: Pixels, other: Pixels, ignored: Box[] = []): Box | undefined {
  if (one === other) return undefined;
  const { width, height } = one;
  if (width !== other.width || height !== other.height)
    return [0, 0, Math.max(width, other.width), Math.max(height, other.height)];
  const [a, b] = [wordsOf(one.data), wordsOf(other.data)];
  let [left, top, right, bottom] = [width, height, -1, -1];
  for (let y = 0; y < height; y++) {
    if (!differs(a, b, y * width, (y + 1) * width)) continue;
    const gaps = ignored.filter((box) => common(box, [0, y, width, 1]));
    for (let x = 0; x < width; x++) {
      if (a[y * width + x] === b[y * width + x] || gaps.some((box) => x >= box[0] && x < box[0] + box[2])) continue;
      [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), y];
    }
  }
  return right < 0 ? undefined : [left, top, right - left + 1, bottom - top + 1];
}

export const isCaret = ([, , width, height]: Box): boolean => width <= WIDEST_CARET && height <= TALLEST_CARET;

/** Whether nothing has happened between two frames but the blinking of a caret. */
export function areAlike(one: Frame, other: Frame, ignored: Box[] = []): boolean {
  if (JSON.stringify(one.windows) !== JSON.stringify(other.windows)) return false;
  const change = changeBetween(one.picture, other.picture, ignored);
  return !change || isCaret(change);
}
