// What the keyboard does in a desktop program.
import { quote, tidy } from "../../base/text.ts";
import { ActionError } from "../../page/errors.ts";
import { isRewording, sameButForNumbers } from "../../page/locate/similar-names.ts";
import { DONE, Operation } from "../../page/operation.ts";
import { STEP_TIMEOUT_MS } from "../../rules/limits.ts";
import type { ActionOf } from "../../schema/action.ts";
import { parseChord } from "../../schema/keys.ts";
import { select } from "./choose.ts";
import { describe } from "../locate.ts";
import { takesInput } from "../host/api.ts";
import { above, below, type Element, frontOf, type Scene } from "../scene.ts";
import { heldKeys, type Step } from "./step.ts";

/** A longer text is set at once. Typing it would take seconds. */
const LONGEST_TYPED = 200;
const EDITOR_OPENING = { quiet: 200, limit: 2000 };
const [COMMAND = "Control"] = heldKeys("ControlOrMeta");

const again = (scene: Scene, { key }: Element): Element | undefined => scene.elements.find((one) => one.key === key);

/** The part of a combo box, spin button or labelled group that takes keys. */
function fieldOf(element: Element): Element {
  const holds = !element.isEditable && /^(combobox|spinbutton|group)$/.test(element.role);
  const [field, other] = holds ? below(element).filter(({ isEditable }) => isEditable) : [];
  return field && !other ? field : element;
}

function hasFocus(element: Element): boolean {
  // Qt gives the focus of a field to the box around it, and a table keeps that of its cells.
  const holder = [...above(element)].find(({ role }) =>
    element.role === "cell" ? /^(table|tree)/.test(role) : /^(combobox|spinbutton)$/.test(role),
  );
  return [element, holder, ...below(element)].some((one) => one?.isFocused);
}

/** Clicks an element unless it has the focus, and waits until it has. A window takes keys wherever its focus is. */
export async function focus(step: Step, scene: Scene, element: Element): Promise<boolean> {
  const isInFront = element.window === frontOf(scene)?.window;
  step.keysFor =
    scene.windows.find(({ id }) => id === element.window)?.kind === "popup" ? frontOf(scene)?.window : element.window;
  if (isInFront && (!element.parent || (hasFocus(element) && element.role !== "cell"))) return false;
  if (!element.parent)
    throw new ActionError("target", `${describe(element)} is not in front. Go to it with a "window" step.`);
  await step.click(scene, element);
  await step.settled();
  await step.until(
    "target",
    async (later) => {
      const now = again(later, element);
      if (now && hasFocus(now)) return DONE;
      // This stops the action if another program has taken the focus.
      if (now) await step.send({ move: step.placeIn(later, now) }, now.window);
      return { explain: () => `${describe(element)} was clicked, and did not get the focus. Nothing was typed.` };
    },
    new Operation(STEP_TIMEOUT_MS, step.operation.signal),
  );
  return true;
}

export async function typeText(step: Step, text: string): Promise<void> {
  const keys = Array.from(text.replace(/\r\n?/g, "\n"), (key) => (key === "\n" ? "Enter" : key === "\t" ? "Tab" : key));
  if (keys.some((key) => /\p{Cc}|\p{Cs}/u.test(key)))
    throw new ActionError("target", "The text has a control character, which no key types.");
  for (const key of keys) {
    await step.key(key);
    // What follows may be for another field or window.
    if (key === "Enter" || key === "Tab") await step.settled();
  }
}

/** Makes a field hold a text, whatever the program would complete or indent while it is typed. */
export async function replaceText(step: Step, scene: Scene, field: Element, value: string): Promise<void> {
  const { program, camera } = step.context;
  await focus(step, scene, field);
  await step.key("a", COMMAND);
  const isTyped = value.length <= LONGEST_TYPED && !/[\n\r\t]/.test(value);
  if (isTyped) await (value ? typeText(step, value) : step.key("Backspace"));
  await step.settled();
  if (isTyped) {
    const now = again(await camera.look(), field)?.value ?? "";
    if (field.isPassword || now === value) return;
    if (now === (field.value ?? "")) throw new ActionError("target", `${describe(field)} took none of the keys.`);
    // What the field has refused stays refused. Only what it has added is undone.
    if (now.length <= value.length) return;
  }
  const isSet = await program.host.setValue(field.key, value);
  camera.forget();
  if (!isSet && !isTyped)
    throw new ActionError(
      "target",
      `${describe(field)} cannot be given a long text or line breaks at once. Use "type".`,
    );
}

async function fillCell(step: Step, scene: Scene, cell: Element, value: string): Promise<void> {
  if (/[\n\r\t]/.test(value))
    throw new ActionError("target", 'A cell is filled with one line. Use "type" for several cells.');
  const { camera, rest } = step.context;
  step.typedUnseen = { text: value, before: scene };
  await focus(step, scene, cell);
  const [first] = value;
  if (first === undefined) return step.key("Delete");
  // A sheet's cell has its address for a name. In any other, the first key opens an editor, which may then load the old text.
  if (cell.value !== undefined) return typeText(step, `${value}\n`);
  await rest.wait(EDITOR_OPENING, step.operation.signal);
  await typeText(step, first);
  await rest.wait(EDITOR_OPENING, step.operation.signal);
  await step.key("a", COMMAND);
  await typeText(step, `${value}\n`);
  await rest.wait(EDITOR_OPENING, step.operation.signal);
  if (cell.name !== tidy(value) && again(await camera.look(), cell)?.name === cell.name)
    throw new ActionError("target", `${describe(cell)} took none of the keys.`);
}

export async function fill(step: Step, { fill: target, value, keys }: ActionOf<"fill">): Promise<void> {
  let isList = false;
  await step.on(target, "edit", async (element, scene) => {
    const field = fieldOf(element);
    step.known.intoPassword = field.isPassword;
    if (field.role === "cell") {
      await fillCell(step, scene, field, value);
    } else if (field.role === "slider") {
      if (!Number.isFinite(Number(value || Number.NaN)))
        throw new ActionError("target", `A slider takes a number, not ${quote(value)}.`);
      await step.send({ move: step.placeIn(scene, field) }, field.window, true);
      if (!(await step.context.program.host.setValue(field.key, value)))
        throw new ActionError("target", `${describe(field)} does not take ${value}.`);
    } else if (field.role === "combobox" && !field.isEditable) isList = true;
    else if (!field.isEditable && field.role !== "spinbutton")
      return { explain: () => `${describe(field)} is not a field that can be edited.` };
    else if (keys)
      await focus(step, scene, field)
        .then(() => step.key("a", COMMAND))
        .then(() => typeText(step, value));
    else await replaceText(step, scene, field, value);
    return DONE;
  });
  if (isList) await select(step, { select: target, option: value });
}

export function type(step: Step, { type: target, value }: ActionOf<"type">): Promise<void> {
  return step.on(target, "edit", async (element, scene) => {
    const field = fieldOf(element);
    const takesKeys =
      field.isEditable || !field.parent || /^(cell|spinbutton|table|document|generic)$/.test(field.role);
    if (!takesKeys) return { explain: () => `${describe(field)} is not a field that can be edited.` };
    step.known.intoPassword = field.parent
      ? field.isPassword
      : scene.elements.some((one) => one.isFocused && one.isPassword);
    if (field.role !== "textbox") step.typedUnseen = { text: value, before: scene };
    // A click has put the caret wherever it hit.
    if ((await focus(step, scene, field)) && field.role === "textbox") await step.key("End", COMMAND);
    return typeText(step, value);
  });
}

export async function press(step: Step, { press: text, on, only }: ActionOf<"press">): Promise<void> {
  const chord = parseChord(text);
  if ("problem" in chord) throw new ActionError("target", chord.problem);
  if (only)
    throw new ActionError(
      "target",
      'A key cannot stay down in a desktop program, since another could get it. Leave out "only".',
    );
  const held = heldKeys(chord.modifiers);
  // In Control+A the capital only names the key.
  const key = held.length > 0 && chord.key.length === 1 ? chord.key.toLowerCase() : chord.key;
  if (on !== undefined)
    return step.on(on, "edit", async (element, scene) => {
      const field = fieldOf(element);
      step.known.intoPassword = field.isPassword;
      if (!field.isEditable && /^(button|link|menuitem\w*|checkbox|radio|switch)$/.test(field.role) && !field.isFocused)
        throw new ActionError(
          "target",
          `Only a click gives ${describe(field)} the focus, and that would press it. Use "click".`,
        );
      await focus(step, scene, field);
      await step.key(key, ...held);
    });
  // Enter would answer a dialog that has come since the recording.
  const front = (await step.context.program.windows()).filter(takesInput).at(-1);
  const role = front?.kind === "dialog" ? "dialog" : "application";
  const name = role === "dialog" ? (front?.title ?? "") : "";
  step.keysFor = front?.id;
  if (front)
    step.confirm(
      role,
      name,
      (was) => was.role === role && (sameButForNumbers(was.name, name) || isRewording(was.name, name)),
    );
  if (key.length === 1 && held.every((one) => one === "Shift"))
    step.known.intoPassword = (await step.context.camera.recall()).elements.some(
      (one) => one.isFocused && one.isPassword,
    );
  return step.key(key, ...held);
}
