// Answers the dialog that a desktop program has in front.
import { dirname, resolve } from "node:path";
import { isFolder } from "../../base/paths.ts";
import { quote } from "../../base/text.ts";
import { ActionError } from "../../page/errors.ts";
import { type Attempt, DONE } from "../../page/operation.ts";
import { declines } from "../../rules/risk.ts";
import type { ActionOf } from "../../schema/action.ts";
import { focus, replaceText } from "./keyboard.ts";
import { isCalled } from "../locate.ts";
import type { SavedFiles } from "../saved-files.ts";
import { above, below, type Element, frontOf, isFileDialog, type Scene } from "../scene.ts";
import type { Step } from "./step.ts";

/** GTK checks a name 150 ms after its last change, and takes no Enter before that. */
const NAME_CHECK = { quiet: 350, limit: 3000 };

export function dialogIn(scene: Scene): Element | undefined {
  const front = frontOf(scene);
  return front && (front.role !== "application" || isFileDialog(front)) ? front : undefined;
}

/** The buttons that answer it, and not those inside its fields. */
const buttonsOf = (dialog: Element): Element[] =>
  below(dialog).filter(
    (one) => one.role === "button" && one.name && ![...above(one)].some(({ role }) => /box$|^spinbutton$/.test(role)),
  );

const fieldsOf = (dialog: Element): Element[] =>
  below(dialog).filter(({ role, isEditable }) => role === "textbox" && isEditable);

/** The button that an answer presses. Without a `text`, that is the only one which does not cancel. */
export function buttonFor(dialog: Element, text: string | undefined): Element | undefined {
  const buttons = buttonsOf(dialog);
  const [button, rival] =
    text !== undefined
      ? isCalled(text, buttons)
      : buttons.filter(({ name }) => buttons.length === 1 || !declines(name));
  return rival ? undefined : button;
}

async function chooseFile(step: Step, dialog: Element, path: string): Promise<void> {
  const fieldIn = (scene: Scene): Attempt<Element> => {
    const fields = fieldsOf(frontOf(scene) ?? dialog);
    const field = fields.find(({ isFocused }) => isFocused) ?? fields[0];
    return field ? { value: field } : { explain: () => "the file dialog has no field for a name." };
  };
  // GTK's dialog for opening has one only on request.
  if (fieldsOf(dialog).length === 0) await step.key("l", "Control").then(() => step.settled());
  await step.ready(
    fieldIn,
    async (field, scene) => {
      await focus(step, scene, field);
      // Each typed letter would have it list a folder and offer completions.
      if (!(await step.context.program.host.setValue(field.key, path))) await replaceText(step, scene, field, path);
      await step.context.rest.wait(NAME_CHECK, step.operation.signal);
      await step.key("Enter");
    },
    step.anew(),
  );
  await step.settled();
  await step.until(
    "dialog",
    (scene) =>
      frontOf(scene)?.key === dialog.key
        ? { explain: () => `the file dialog did not take ${quote(path, 200)}.` }
        : DONE,
    step.anew(),
  );
}

export async function answer(
  step: Step,
  { dialog: reply, text, files = [] }: ActionOf<"dialog">,
  saved: SavedFiles,
): Promise<void> {
  const { dialog, scene } = await step.until<{ dialog: Element; scene: Scene }>("dialog", (seen) => {
    const found = dialogIn(seen);
    return found && seen.isSteady ? { value: { dialog: found, scene: seen } } : { explain: () => "no dialog is open." };
  });
  const names = [files].flat();
  step.keysFor = dialog.window;
  if (reply === "dismiss" && text === undefined) return step.key("Escape");
  const button = buttonFor(dialog, text);
  if (names.length > 0 || (isFileDialog(dialog) && reply === "accept")) {
    const [name = text, second] = names;
    if (name === undefined || second !== undefined)
      throw new ActionError("dialog", 'Say with "files" which one file to open or save.');
    if (!isFileDialog(dialog) && fieldsOf(dialog).length === 0)
      throw new ActionError("dialog", `The dialog ${quote(dialog.name)} takes no file. Answer it first.`);
    const path = resolve(step.options.folder, name);
    if (!isFolder(dirname(path))) throw new ActionError("dialog", `There is no folder ${dirname(path)}.`);
    saved.watch(path);
    return chooseFile(step, dialog, path);
  }
  if (button?.states.includes("disabled"))
    throw new ActionError("dialog", `The button ${quote(button.name)} is disabled.`);
  if (button) step.confirm("button", button.name, (was) => isCalled(was.name, [button]).length > 0);
  if (button) return step.click(scene, button);
  const [field, other] = fieldsOf(dialog);
  if (text !== undefined && field && !other && reply === "accept") {
    step.known.intoPassword = field.isPassword;
    await replaceText(step, scene, field, text);
    return step.key("Enter");
  }
  const all = buttonsOf(dialog)
    .map(({ name }) => quote(name))
    .join(", ");
  throw new ActionError(
    "dialog",
    text === undefined
      ? `Say with "text" which button to press: ${all}.`
      : `The dialog has no button ${quote(text)}. It has ${all}.`,
  );
}
