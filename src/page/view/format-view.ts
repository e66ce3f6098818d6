import { shorten } from "../../base/text.ts";
import type { Box, Dialog } from "../../schema/evidence.ts";
import type { TabSnapshot } from "../capture/walk-frames.ts";
import { type SnapshotItem, VIEW_CONTROLS } from "../world/api.ts";

const TEXT_BUDGET = 5000;
/** How many cells, rows and icons in rows get a ref. The rest are shown as text. */
const MINOR_CONTROLS = 120;
const LONGEST_TEXT = 300;
const OPTIONS_LISTED = 12;
/** Containers whose content is written on one line. */
const LINES = new Set(["row", "listitem"]);

/** A control in a view. */
export interface ViewElement {
  /** Names it in a target, as `{ ref }`, for as long as it is in the page. */
  ref: string;
  role: string;
  name: string;
  value?: string;
  /** Such as `checked`, `disabled` and `focused`. */
  states?: string[];
  /** What tells it from other controls of its role and name, such as a text of its row. */
  context?: string;
  /** `[x, y, width, height]` in CSS pixels of the viewport, which it may lie outside of. */
  box: Box;
}

/** What a person would see of a page, in few words. */
export interface View {
  url: string;
  title: string;
  /** Landmarks, headings, text and controls, as an indented outline. It says what it left out. */
  text: string;
  elements: ViewElement[];
  /** Set while a dialog keeps the rest of the page from being used. */
  modal?: true;
  /** If it was asked for: a JPEG with one pixel for each CSS pixel. One with marks is at most 1,280 pixels wide. */
  screenshot?: Uint8Array;
  /** Set if the screenshot is smaller than the viewport: divide its coordinates by this for a point. */
  screenshotScale?: number;
}

/** What a view is made of. */
type Shown<Item> = Pick<TabSnapshot, "url" | "title" | "beyond" | "modal" | "cut"> & { items: Item[] };

const quoted = (text: string): string => JSON.stringify(shorten(text, LONGEST_TEXT));

export function dialogView(url: string, { type, message, buttons }: Dialog): View {
  const choices = buttons ? `, with the buttons ${buttons.map(quoted).join(", ")}` : "";
  const text = `${type} dialog ${quoted(message)}${choices}\nThe page is blocked until a "dialog" action answers it.`;
  return { url, title: "", text, elements: [], modal: true };
}

/** What fits the budgets: an open dialog first, then the viewport, then what lies below it. */
function withinBudget<Item extends SnapshotItem>(all: Item[]): { items: Item[]; kept: Set<Item> } {
  const items = [...all];
  const inDialog: boolean[] = [];
  for (const { role, parent = -1 } of items) inDialog.push(role.endsWith("dialog") || inDialog[parent] === true);
  const urgency = (index: number): number => (inDialog[index] ? 0 : all[index]?.offscreen ? 2 : 1);
  let [controls, minors, characters] = [0, 0, 0];
  const kept = new Set<Item>();
  for (const [index, whole] of [...all.entries()].sort(([a], [b]) => urgency(a) - urgency(b))) {
    const item = (items[index] = whole.minor && ++minors > MINOR_CONTROLS ? withoutRef(whole) : whole);
    if (controls >= VIEW_CONTROLS) continue;
    if (item.control && !item.minor) controls++;
    else if ((characters += Math.min(item.text?.length ?? 0, LONGEST_TEXT)) > TEXT_BUDGET && item.text) continue;
    kept.add(item);
  }
  return { items, kept };
}

function withoutRef<Item extends SnapshotItem>(item: Item): Item {
  return { ...item, role: LINES.has(item.role) ? item.role : "text", control: false, name: undefined };
}

/** What a view leaves out, and how to get at it. */
function notesOn(
  { items, beyond: [above, below], modal, cut }: Shown<SnapshotItem>,
  kept: Set<SnapshotItem>,
): string[] {
  const left = items.filter((item) => item.control && !kept.has(item)).length;
  const lack = left > 0 ? `${left}${cut ? " or" : ""} more controls are` : "Some text is";
  const ways = [above > 0 && `${above} px above`, below > 0 && `${below} px below`].filter(Boolean);
  return [
    (kept.size < items.length || cut) && `(${lack} left out. Scroll, search, or name what you want in a target.)`,
    modal && "(The rest of the page is behind this, and cannot be used until this has closed.)",
    ways.length > 0 && `(The page goes on for ${ways.join(" and ")} the viewport. Scroll to see more.)`,
  ].filter((note) => note !== false);
}

export function viewOf<Item extends SnapshotItem>(
  snapshot: Shown<Item>,
  refOf: (item: Item) => string,
  search?: string,
  boxes = false,
): View {
  const { url, title } = snapshot;
  const { items, kept } = withinBudget(snapshot.items);
  const children = items.map((): number[] => []);
  const roots: number[] = [];
  for (const [index, { parent, role }] of items.entries()) {
    if (role.endsWith("dialog")) roots.unshift(index);
    else (children[parent ?? -1] ?? roots).push(index);
  }

  const elements: ViewElement[] = [];
  const control = (item: Item, inLine: boolean): string => {
    const { role, name = "", text, value, focused, options, context } = item;
    const states = [...(item.states ?? []), ...(focused ? ["focused"] : [])];
    const ref = refOf(item);
    elements.push({
      ref,
      role,
      name,
      ...(value !== undefined && { value }),
      ...(states.length > 0 && { states }),
      ...(context && { context }),
      box: item.box,
    });
    const listed = options?.slice(0, OPTIONS_LISTED).map(quoted).join(", ");
    return [
      `[${ref}] ${role === "generic" ? "clickable" : role}`,
      name && quoted(name),
      text && !name.toLowerCase().includes(text.toLowerCase()) && `showing ${quoted(text)}`,
      value && `= ${quoted(value)}`,
      states.length > 0 && `(${states.join(", ")})`,
      context && !inLine && `in ${quoted(context)}`,
      boxes && `box ${JSON.stringify(item.box)}`,
      options &&
        `options: ${listed}${options.length > OPTIONS_LISTED ? ` and ${options.length - OPTIONS_LISTED} more` : ""}`,
    ]
      .filter(Boolean)
      .join(" ");
  };
  /** `inLine` is for the content of a row, which needs no other context than its line. */
  const write = (index: number, inLine: boolean): string[] => {
    const item = items[index];
    if (!item) return [];
    // A label is told by the name of its field.
    const labels = [items[index + 1], items[index - 1]].some(
      (other) =>
        other?.control &&
        !other.minor &&
        kept.has(other) &&
        other.name?.replace(/\s*\*$/, "") === item.text?.replace(/\s*\*$/, ""),
    );
    const inner = (): string[] =>
      (children[index] ?? []).flatMap((child) => write(child, inLine || LINES.has(item.role)));
    if (item.role === "text")
      return [...(kept.has(item) && item.text && !labels ? [quoted(item.text)] : []), ...inner()];
    // A picture in a control is told by the control's name.
    const holder = items[item.parent ?? -1];
    const isTold = holder?.control && holder.name && (!holder.text || holder.name.includes(item.name ?? ""));
    if (item.role === "img" && !item.control && isTold) return inner();
    const own = item.control && kept.has(item) ? control(item, inLine) : undefined;
    const content = inner();
    if (!own && content.length === 0 && !(kept.has(item) && (item.name ?? item.value ?? item.more))) return [];
    const pane = item.more && `[${refOf(item)}] ${item.role === "generic" ? "pane" : item.role}`;
    const head = [
      own ?? [pane || item.role, item.name && quoted(item.name), item.value && `= ${quoted(item.value)}`],
      item.more && `(scrolls: more ${item.more})`,
    ]
      .flat()
      .filter(Boolean)
      .join(" ");
    // A heading's name is made of its texts.
    const isSent = (line: string): boolean =>
      item.role === "heading" && line.startsWith('"')
        ? quoted(item.name ?? "").includes(line.slice(1, -1))
        : line === quoted(item.name ?? "");
    const rest = content.filter((line) => !isSent(line));
    if (LINES.has(item.role) && !rest.some((line) => line.startsWith(" ")))
      return [`${own ? `${own}:` : "-"} ${rest.join(" | ")}`];
    // What a cell holds stays on the line of its row.
    if (inLine && item.minor) return [head, ...rest.map((line) => line.trimStart())];
    return item.role === "list" && !item.name && !item.more ? rest : [head, ...rest.map((line) => `  ${line}`)];
  };

  const lines = roots.flatMap((root) => write(root, false));
  if (search !== undefined && lines.length === 0) lines.push(`(Nothing that can be seen has ${quoted(search)}.)`);
  return {
    url,
    title,
    text: [...lines, ...notesOn({ ...snapshot, items }, kept)].join("\n"),
    elements,
    ...(snapshot.modal && { modal: true }),
  };
}
