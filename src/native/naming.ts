// Links the nodes of a tree, and gives each control the name that a person would use.
import { squash, tidy } from "../base/text.ts";
import type { TreeNode } from "./host/api.ts";
import { centreOf, holds } from "./host/geometry.ts";
import { below, CONTROL, type Element, FIELD, wordsOn } from "./scene.ts";

const FARTHEST_LABEL = 200;

/** The text that stands just before a field in its line, where the toolkit has not tied the two together. */
function labelBeside(field: Element, all: Element[]): string | undefined {
  const [x, middle] = [field.box[0], centreOf(field.box)[1]];
  const gap = ({ box }: Element): number => x - box[0] - box[2];
  const [nearest] = all
    .filter((one) => one.window === field.window && one.children.length === 0 && gap(one) >= -1)
    .filter(({ box }) => holds(box, [box[0], middle]))
    .sort((a, b) => gap(a) - gap(b));
  return nearest?.role === "text" && gap(nearest) < FARTHEST_LABEL ? nearest.name : undefined;
}

function nameField(field: Element, all: Element[]): void {
  const { role, children, parent } = field;
  if (parent?.role !== "combobox") field.label ||= labelBeside(field, all);
  if (role === "combobox") {
    // A combo box may be named by its choice, or show that on a button.
    const face = children.find((one) => one.role === "button" && one.name);
    field.value ??= children.find(({ isEditable }) => isEditable)?.value ?? face?.name ?? field.name;
    field.children = children.filter((child) => child !== face);
    if (field.name === field.value) field.name = "";
  }
  field.name ||= field.label ?? field.hint ?? "";
}

function nameControl(control: Element, all: Element[]): void {
  const { role, children } = control;
  const [inner, other] = children.filter(({ window }) => window === control.window);
  // A button that opens a menu holds another, which is the one that is drawn.
  if (role === "button" && inner?.role === "button" && !other) {
    control.name = inner.name || control.name;
    control.children = children.filter((child) => child !== inner);
  }
  const texts = children.filter((child) => child.role === "text" || (role === "cell" && child.role === role));
  const drawn = tidy(texts.map(wordsOn).join(" "));
  const picture = children.find((child) => child.role === "img")?.name;
  // GTK 4 says a label twice: as the button's own, and as its content.
  if (drawn && squash(control.name.replaceAll("_", "")) === squash(drawn + drawn)) control.name = drawn;
  control.name ||= drawn || (role === "cell" ? "" : (control.label ?? control.hint ?? picture ?? ""));
  const isTold = (child: Element): boolean =>
    child.role === "img" || (texts.includes(child) && control.name.includes(wordsOn(child)));
  control.children = control.children.filter((child) => !isTold(child));
  // LibreOffice draws its combo boxes as buttons without a name.
  if (role === "button" && !control.name && control.parent?.role !== "button")
    control.name = control.label = labelBeside(control, all) ?? "";
  if (role === "cell" && (tidy(control.value ?? "") === control.name || (drawn && !control.value)))
    control.value = undefined;
}

export function elementsOf(nodes: TreeNode[]): Element[] {
  const all: Element[] = [];
  for (const node of nodes) {
    const element = { ...node, parent: all[node.parent ?? -1], children: [] };
    element.parent?.children.push(element);
    all.push(element);
  }
  // From the inside out, since a name may be made of what an element holds.
  for (const element of all.toReversed()) {
    const { role, name, children } = element;
    if (role === "tablist" && children.some((tab) => tab.name === name)) element.name = "";
    if (FIELD.test(role)) nameField(element, all);
    else if (CONTROL.test(role)) nameControl(element, all);
  }
  return all.filter(({ parent }) => !parent).flatMap((root) => [root, ...below(root)]);
}
