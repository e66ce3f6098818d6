// Reads the elements that a program's windows show.
import type { App, Element } from "@crowecawcaw/xa11y";
import { area, overlap } from "../../take/boxes.ts";
import { tidy } from "../../base/text.ts";
import type { Box } from "../../schema/evidence.ts";
import type { Place } from "../../schema/target.ts";
import type { Direction, ScreenWindow, TreeNode } from "./api.ts";
import type { Accessible, Atspi } from "./atspi.ts";
import { around, centreOf, common, holds, shifted } from "./geometry.ts";
import { hintOf, isScrollPart, roleOf, traitsOf } from "./roles.ts";

const MOST_ELEMENTS = 3000;
const DEEPEST = 100;
/** A table with more children is asked only for the cells in sight. */
const MOST_CELLS_LISTED = 150;
/** GTK puts what it does not draw at the least integer. */
const NOWHERE = -1_000_000;
const NO_OFFSET: Place = [0, 0];
const NO_BOX: Box = [0, 0, 0, 0];

/** A node with all below it. One that only groups others is replaced by those. */
interface Branch {
  node: Omit<TreeNode, "parent">;
  children: Branch[];
}

/** What an element takes over from those around it. */
interface Surroundings {
  window: ScreenWindow;
  clip: Box;
  /** What has to be added to the places that it tells. */
  offset: Place;
  /** The box of a parent that has no other child, and the tooltip of that. */
  wrapper?: { box: Box; hint: string | undefined } | undefined;
  /** It belongs to a menu or list that opens in a window of its own. */
  popsUp?: boolean | undefined;
  isInPane?: boolean | undefined;
  /** GTK 4 counts from the corner of a window's content, and never says that anything is shown. */
  isGtk4?: boolean | undefined;
  parentRole?: string | undefined;
  depth: number;
}

type Placed = Pick<Surroundings, "offset" | "window"> & { box?: Box; whole?: Box; away?: Direction };

const boxOf = ({ bounds }: Element): Box | undefined =>
  bounds ? [bounds.x, bounds.y, bounds.width, bounds.height] : undefined;
const addressOf = ({ raw }: Element): Accessible => [String(raw.bus_name), String(raw.object_path)];
const haveOneSize = (a: Box, b: Box): boolean => Math.abs(a[2] - b[2]) <= 1 && Math.abs(a[3] - b[3]) <= 1;

function wayTo([x, y, , height]: Box, clip: Box): Direction {
  if (y >= clip[1] + clip[3]) return "down";
  return y + height <= clip[1] ? "up" : x < clip[0] ? "left" : "right";
}

/** Where the content of a window of GTK 4 begins: inside its shadow, or else inside an even border. */
async function cornerOf(top: Element, { box: [x, y, width, height], shadow }: ScreenWindow): Promise<Place> {
  const content = around(
    (await top.children().catch(() => [])).flatMap((child) =>
      child.visible && boxOf(child)?.[2] ? [boxOf(child) as Box] : [],
    ),
  );
  const border = Math.max(0, Math.min(width - content[2], height - content[3]) >> 1);
  const [left, down] = shadow ?? [border, border];
  return [x + left - content[0], y + down - content[1]];
}

/** One reading of the tree. */
export class TreeReader {
  readonly elements = new Map<string, Element>();
  readonly #atspi: Atspi | undefined;
  readonly #windows: ScreenWindow[];
  readonly #popups: ScreenWindow[];
  /** The windows that hold a file chooser. */
  readonly #choosers = new Set<number>();

  constructor(atspi: Atspi | undefined, windows: ScreenWindow[]) {
    this.#atspi = atspi;
    this.#windows = windows;
    this.#popups = windows.filter(({ kind }) => kind === "popup").reverse();
  }

  async read(apps: App[]): Promise<TreeNode[]> {
    const tops = (await Promise.all(apps.map((app) => app.children().catch(() => [])))).flat();
    const free = new Set(tops.filter(({ visible }) => visible));
    const roots: Branch[] = [];
    for (const window of this.#windows) {
      const top = this.#topOf(window, [...free]);
      if (top) free.delete(top);
      const isGtk4 = top && (await this.#atspi?.isGtk4(addressOf(top)));
      const offset = top && isGtk4 ? await cornerOf(top, window) : NO_OFFSET;
      const place = { window, clip: window.box, offset, isGtk4, depth: 0 };
      const wrapper = isGtk4 ? undefined : { box: window.box, hint: undefined };
      const [branch] = top ? await this.#visit(top, { ...place, wrapper }, `${window.id}`) : [];
      if (window.kind === "popup" || window.kind === "notice") {
        roots.push(...(branch?.node.role === "generic" ? branch.children : branch ? [branch] : []));
        continue;
      }
      const role = top?.role === "alert" ? "alertdialog" : window.kind === "dialog" ? "dialog" : "application";
      const [isFileChooser, isModal] = [this.#choosers.has(window.id), branch?.node.isModal];
      const node = { key: `window ${window.id}`, role, name: window.title, states: [], box: window.box };
      roots.push({
        node: { ...node, window: window.id, isFileChooser, isModal: isModal || window.isModal },
        children: branch?.children ?? [],
      });
    }
    const nodes: TreeNode[] = [];
    const add = ({ node, children }: Branch, parent?: number): void => {
      const index = nodes.push({ ...node, parent }) - 1;
      for (const child of children) add(child, index);
    };
    for (const root of roots) add(root);
    return nodes;
  }

  /** The element that stands for a window. It may count the frame around it, or not know where on the screen it is. */
  #topOf({ box, title, pid }: ScreenWindow, tops: Element[]): Element | undefined {
    const fit = (top: Element): number => {
      const own = boxOf(top);
      if (!own || top.pid !== pid) return 0;
      const shared = overlap(own, box) / area(around([own, box]));
      const likeness = (haveOneSize(own, box) ? 0.6 : 0) + shared + (shared > 0.3 && top.name === title ? 0.5 : 0);
      return likeness < 0.6 ? 0 : likeness + (top.name === title ? 2 : 0) + (top.active ? 0.1 : 0);
    };
    const [best] = tops.toSorted((a, b) => fit(b) - fit(a));
    return best && fit(best) > 0 ? best : undefined;
  }

  async #visit(element: Element, outer: Surroundings, path: string): Promise<Branch[]> {
    const key = element.stableId ? `${element.pid} ${String(element.raw.bus_name)} ${element.stableId}` : path;
    const isFull = this.elements.size >= MOST_ELEMENTS || outer.depth > DEEPEST;
    if (!element.visible || isScrollPart(element) || this.elements.has(key) || isFull) return [];
    const role = outer.depth > 0 && element.role === "dialog" ? "generic" : roleOf(element);
    const placed = this.#place(element, role, outer);
    if (!placed) return [];
    this.elements.set(key, element);
    const details = await this.#atspi?.details(addressOf(element), role);
    const { box, whole, away, offset, window } = placed;
    // GTK 2 does not say so of an open menu.
    if (details?.isShowing === false && box && !outer.isInPane && !outer.isGtk4 && !outer.popsUp) return [];

    const traits = traitsOf(element, role);
    const hint = hintOf(element) ?? outer.wrapper?.hint;
    const label = details?.label && tidy(details.label);
    const value = traits.value ?? details?.choice;
    const node = { ...traits, key, hint, label, value, box: box ?? NO_BOX, away, window: window.id };
    const inner: Surroundings = {
      window,
      offset,
      clip: traits.scrolls && box ? box : window === outer.window ? outer.clip : window.box,
      popsUp: outer.popsUp,
      isGtk4: outer.isGtk4,
      isInPane: outer.isInPane || traits.scrolls,
      parentRole: role,
      depth: outer.depth + 1,
    };
    const children = await this.#childrenOf(element, node, whole, inner, details?.childCount);
    const shown = box ?? (children.length > 0 ? around(children.map((child) => child.node.box)) : undefined);
    const says = role === "generic" ? traits.scrolls || outer.depth === 0 : role !== "text" || traits.name;
    if (traits.isFileChooser) this.#choosers.add(window.id);
    // A popover of GTK 3 lies over the rest of its window.
    if (role === "generic" && traits.isModal && outer.depth === 1 && box && area(box) < area(window.box))
      return [{ node: { ...node, role: "menu" }, children }];
    if (role === "generic" && traits.name && children.length > 0 && outer.depth > 0 && traits.name !== window.title)
      return [{ node: { ...node, role: "group" }, children }];
    // A tab without a place only holds its page.
    if (!says || (!box && !away && !traits.name)) return children;
    return shown || away ? [{ node: { ...node, box: shown ?? NO_BOX }, children }] : [];
  }

  /** Where an element is. Missing where neither it nor anything in it can be seen. */
  #place(element: Element, role: string, { wrapper, popsUp, parentRole, ...outer }: Surroundings): Placed | undefined {
    const told = boxOf(element);
    const { window } = outer;
    if (!told) return { offset: outer.offset, window };
    if (told[0] < NOWHERE) return role === "cell" && parentRole !== "cell" ? { ...outer, away: "down" } : undefined;
    if (area(told) === 0) return undefined;
    // An only child that has its parent's size lies on that parent. One that says otherwise counts from another origin,
    // as LibreOffice does below its menu bar.
    const offset: Place =
      wrapper && !outer.isGtk4 && haveOneSize(told, wrapper.box)
        ? [wrapper.box[0] - told[0], wrapper.box[1] - told[1]]
        : outer.offset;
    const whole = shifted(told, offset);
    if (popsUp && outer.isGtk4 && window.kind !== "popup") return this.#placePopover(told);
    // A submenu is in another window than its item. What a popup has no room for is scrolled out of it.
    const isItem = /^(menu|option)/.test(role);
    const popup = popsUp && !outer.isGtk4 ? this.#popups.find(({ box }) => holds(box, centreOf(told))) : undefined;
    if (popup && (window.kind !== "popup" || (isItem && !outer.isInPane)))
      return { offset: NO_OFFSET, window: popup, whole: told, box: common(told, popup.box) };
    if (popsUp && window.kind !== "popup") {
      const [front] = this.#popups;
      return front && isItem ? { offset: NO_OFFSET, window: front, away: wayTo(told, front.box) } : undefined;
    }
    const box = common(whole, outer.clip);
    if (box) return { offset, window, box, whole };
    return outer.isInPane ? { offset, window, whole, away: wayTo(whole, outer.clip) } : undefined;
  }

  /** GTK 4 tells where a popover is tied to, and not where it has been put. It is in the middle of its window. */
  #placePopover(told: Box): Placed | undefined {
    const [window] = this.#popups
      .filter(({ box }) => box[2] >= told[2] && box[3] >= told[3])
      .sort((a, b) => area(a.box) - area(b.box));
    if (!window) return undefined;
    const [[x, y], [toldX, toldY]] = [centreOf(window.box), centreOf(told)];
    const offset: Place = [x - toldX, y - toldY];
    return { offset, window, box: shifted(told, offset), whole: shifted(told, offset) };
  }

  async #childrenOf(
    element: Element,
    node: Branch["node"],
    whole: Box | undefined,
    inner: Surroundings,
    count: number | undefined,
  ): Promise<Branch[]> {
    const { role, key } = node;
    if (count === 0) return [];
    if (this.#atspi && count !== undefined && count > MOST_CELLS_LISTED && /^(table|tree|listbox)/.test(role)) {
      node.isPartial = true;
      return this.#cellsOf(this.#atspi, element, node, inner);
    }
    if (count !== undefined && count > MOST_ELEMENTS) return [];
    const opens = /^(menuitem|combobox)/.test(role) || (role === "button" && count !== 1);
    // A closed menu of GTK lists all of its items, which may be hundreds.
    const [x, y, width, height] = node.box;
    const isBesidePopup = this.#popups.some(
      ({ box }) => holds(box, [x + 8, y + height + 8]) || holds(box, [x + width + 8, y + 4]),
    );
    const isOpen =
      (role === "menuitem" && isBesidePopup) ||
      element.selected ||
      element.focused ||
      node.isChecked ||
      role === "combobox" ||
      count === 1;
    if (opens && role !== "combobox" && !inner.isGtk4 && (this.#popups.length === 0 || !isOpen)) return [];
    const all = await element.children().catch(() => []);
    const wrapper =
      all.length === 1 && whole ? { box: whole, hint: role === "generic" ? node.hint : undefined } : undefined;
    const visits = all.map(async (child, index) => {
      const isPopup = inner.isGtk4
        ? child.role === "menu" || (opens && index > 0)
        : opens && /^(menu|list)/.test(child.role);
      const popsUp = inner.popsUp || isPopup;
      if (popsUp && this.#popups.length === 0) return [];
      return this.#visit(child, { ...inner, wrapper, popsUp }, `${key}/${index}`);
    });
    const children = (await Promise.all(visits)).flat();
    // GTK gives no place for a cell that is out of sight, so only the order tells where that is.
    const firstShown = children.findIndex((child) => child.node.role === "cell" && !child.node.away);
    for (const child of children.slice(0, Math.max(firstShown, 0))) if (child.node.away) child.node.away = "up";
    return /^(table|treegrid|tree)$/.test(role) ? inRows(children, key) : children;
  }

  async #cellsOf(
    atspi: Atspi,
    table: Element,
    { key, role, window }: Branch["node"],
    inner: Surroundings,
  ): Promise<Branch[]> {
    const cells = await atspi.cellsIn(addressOf(table), shifted(inner.clip, [-inner.offset[0], -inner.offset[1]]));
    const branches = cells.flatMap(({ row, column, name, text, isHeader, ...cell }): Branch[] => {
      const box = common(shifted(cell.box, inner.offset), inner.clip);
      const own = isHeader ? "columnheader" : role === "listbox" ? "option" : "cell";
      const node = { key: `${key} ${row} ${column}`, role: own, name: tidy(name), states: [], window };
      return box ? [{ node: { ...node, value: name === text ? undefined : text, box }, children: [] }] : [];
    });
    return role === "listbox" ? branches : inRows(branches, key);
  }
}

/** Toolkits list the cells of a table one after another. Those at one height are a row. */
function inRows(children: Branch[], key: string): Branch[] {
  const branches: Branch[] = [];
  for (const child of children) {
    const { role, box, away, window } = child.node;
    const last = branches.at(-1);
    if (away || !/^(cell|columnheader|rowheader)$/.test(role)) branches.push(child);
    else if (last?.node.key.startsWith(`${key} row`) && Math.abs(last.node.box[1] - box[1]) <= 2) {
      last.children.push(child);
      last.node.box = around([last.node.box, box]);
    } else
      branches.push({
        node: { key: `${key} row ${child.node.key}`, role: "row", name: "", states: [], box, window },
        children: [child],
      });
  }
  return branches;
}
