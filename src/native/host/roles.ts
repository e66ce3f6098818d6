// What an element of the accessibility package is, in the words that pages have.
import type { Element } from "@crowecawcaw/xa11y";
import { tidy } from "../../base/text.ts";
import type { TreeNode } from "./api.ts";

const SHORTCUT = / [([](?:F\d+|[^()[\]\s]+\+[^()[\]\s]+)[)\]]$/;
/** GTK 4.8 names a widget that has no name by its class. */
const CLASS_NAME = /^(Gtk|Adw)[A-Z]\w+$/;
const LONGEST_VALUE = 1_000_000;

/** The package's roles. One that is missing here only groups others. */
const ROLES: Record<string, string> = {
  alert: "alert",
  button: "button",
  check_box: "checkbox",
  combo_box: "combobox",
  dialog: "dialog",
  heading: "heading",
  image: "img",
  link: "link",
  list: "listbox",
  list_item: "option",
  menu: "menu",
  menu_bar: "menubar",
  menu_item: "menuitem",
  navigation: "navigation",
  progress_bar: "progressbar",
  radio_button: "radio",
  slider: "slider",
  spin_button: "spinbutton",
  static_text: "text",
  status: "status",
  switch: "switch",
  tab: "tab",
  tab_group: "tablist",
  table: "table",
  table_cell: "cell",
  table_row: "row",
  text_area: "textbox",
  text_field: "textbox",
  toolbar: "toolbar",
  tooltip: "tooltip",
  tree_item: "treeitem",
  web_area: "document",
};

/** Where AT-SPI tells more apart. */
const FINER: Record<string, string> = {
  "toggle button": "button",
  "check menu item": "menuitemcheckbox",
  "radio menu item": "menuitemradio",
  "column header": "columnheader",
  "table column header": "columnheader",
  "row header": "rowheader",
  "table row header": "rowheader",
  paragraph: "paragraph",
  tree: "tree",
  "tree table": "treegrid",
};

export const isScrollPart = ({ role }: Element): boolean => /^(scroll_bar|scroll_thumb|separator)$/.test(role);

export function roleOf({ role, raw }: Element): string {
  return FINER[String(raw.atspi_role)] ?? ROLES[role] ?? "generic";
}

/** Qt's labels and tooltips may be HTML, and a tooltip often ends in its shortcut. */
export function hintOf({ description }: Element): string | undefined {
  const text = tidy((description ?? "").replace(/<\/?[a-z][^<>]*>/gi, " "));
  return text.replace(SHORTCUT, "") || undefined;
}

function nameOf({ name, raw }: Element): string {
  const own = tidy(name ?? "");
  return CLASS_NAME.test(own) || raw.atspi_role === "widget" ? "" : own.replace(SHORTCUT, "");
}

export function traitsOf(element: Element, role: string): Omit<TreeNode, "key" | "box" | "parent" | "window"> {
  const { raw, checked, value } = element;
  const isPassword = /password/.test(String(raw.atspi_role)) || raw.ax_subrole === "AXSecureTextField";
  const hasValue = /box$|^(spinbutton|slider|progressbar|cell|paragraph)$/.test(role) && role !== "checkbox";
  // Any item of a menu says that it is not checked.
  const isChecked = checked === null || (role === "menuitem" && checked === "off") ? undefined : checked === "on";
  const states = {
    checked: isChecked,
    mixed: checked === "mixed",
    // In a menu it follows the pointer. Qt calls the current tab focused.
    selected: (element.selected && !/^(menu|text)/.test(role)) || (role === "tab" && element.focused),
    expanded: element.expanded === true && role !== "combobox",
    disabled: !element.enabled && !/^(text|img|generic|paragraph)$/.test(role),
  };
  return {
    role,
    name: role === "text" ? tidy(value || element.name || "") : nameOf(element),
    value: isPassword ? (value ? "••••••" : "") : hasValue ? value?.slice(0, LONGEST_VALUE) : undefined,
    states: Object.entries(states).flatMap(([state, isSet]) => (isSet ? state : [])),
    isChecked,
    isFocused: element.focused && role !== "tab",
    isEditable: element.editable,
    isPassword,
    isModal: element.modal,
    isFileChooser: raw.atspi_role === "file chooser" || element.name === "GtkFileChooserWidget",
    scrolls:
      /^(table|tree|treegrid|listbox|document)$/.test(role) ||
      /scroll ?(pane|area)/i.test(String(raw.atspi_role ?? raw.ax_role)),
  };
}
