// Each action in Playwright's words.
import { isAbsolute } from "node:path";
import { milliseconds } from "../../base/duration.ts";
import { InputError } from "../../base/errors.ts";
import { asFunction } from "../../base/javascript.ts";
import { type Action, type ActionOf, describeAction, needsMain } from "../../schema/action.ts";
import { parseChord } from "../../schema/keys.ts";
import { portableChord } from "../../schema/shortcuts.ts";
import type { Target } from "../../schema/target.ts";
import { isBoolean, partsOf } from "../../schema/variables.ts";
import type { Header } from "../../take/records.ts";
import { check, extract } from "./checks.ts";
import { click, drag, hover, scroll, tap, wheel } from "./pointer.ts";
import { args, type Block, Code, source } from "./script.ts";
import type { StepWriter } from "./step-writer.ts";
import { causeOf, type Windows } from "./windows.ts";

export interface Surroundings {
  windows: Windows;
  inputs: Header["inputs"];
  /** The source of an address for `goto`. */
  address: (url: string) => Code;
}

const HISTORY = { back: "goBack", forward: "goForward", reload: "reload" };

export function notOfTheWeb(): InputError {
  return new InputError(
    "invalid-take",
    "A take of an Electron app or a desktop program cannot be exported to Playwright. Export it as a flow.",
  );
}

export function linesOf(action: Action, writer: StepWriter, { windows, inputs, address }: Surroundings): string[] {
  const { script, page, element, timeout, block } = writer;
  const on = (target: Target, method: string, ...values: unknown[]): string =>
    `await ${element(target).code}.${method}(${args(...values, { timeout })});`;
  if ("menu" in action || "app" in action || needsMain(action)) throw notOfTheWeb();
  if ("goto" in action) return [`await ${page}.goto(${args(address(action.goto), { timeout })});`];
  if ("history" in action) return [`await ${page}.${HISTORY[action.history]}(${args({ timeout })});`];
  if ("scripted" in action && action.scripted && !("upload" in action)) return scripted(action, writer);
  if ("button" in action && (action.button === "back" || action.button === "forward"))
    throw new InputError(
      "invalid-take",
      `Playwright has no "${action.button}" mouse button. Export the take as a flow.`,
    );
  if ("click" in action) return click(action, writer);
  if ("tap" in action) return tap(action, writer);
  if ("hover" in action) return hover(action, writer);
  if ("drag" in action) return drag(action, writer);
  if ("wheel" in action) return wheel(action, writer);
  if ("scroll" in action) return scroll(action, writer);
  if ("pause" in action) return [`await ${page}.waitForTimeout(${milliseconds(action.pause)});`];
  if ("select" in action) return select(action.select, [action.option].flat(), writer);
  if ("fill" in action) {
    if (element(action.fill).tag === "select") return select(action.fill, [action.value], writer);
    return [on(action.fill, "fill", script.text(action.value))];
  }
  if ("type" in action) {
    // Playwright puts the caret at the start of a field that it focuses.
    const last = script.blocks.at(-2)?.step.fingerprint;
    const hasFocus = last !== undefined && JSON.stringify(last) === JSON.stringify(block.step.fingerprint);
    return [
      ...(hasFocus ? [] : [on(action.type, "press", "End")]),
      on(action.type, "pressSequentially", script.text(action.value)),
    ];
  }
  if ("press" in action) {
    const chord = parseChord(action.press);
    const keys =
      "problem" in chord ? script.text(action.press) : [...portableChord(chord).modifiers, chord.key].join("+");
    return [
      action.on === undefined
        ? `await ${page}.keyboard.${action.only ?? "press"}(${source(keys)});`
        : on(action.on, "press", keys),
    ];
  }
  if ("uncheck" in action) return [on(action.uncheck, "uncheck")];
  if ("check" in action) {
    const { value = "true" } = action;
    if (isBoolean(value)) return [on(action.check, /^t/i.test(value) ? "check" : "uncheck")];
    return [on(action.check, "setChecked", new Code(`/^true$/i.test(${script.text(value).source})`))];
  }
  if ("upload" in action) return upload(action, writer);
  if ("dialog" in action) return dialog(action, writer);
  if ("window" in action) return windows.turnTo(action.window, block);
  if ("wait" in action || "expect" in action) return check(action, writer);
  if ("extract" in action) return extract(action, writer);
  if ("evaluate" in action) return evaluate(action, writer, inputs);
  const picture = `{ body: await ${page}.screenshot({ fullPage: true }), contentType: "image/png" }`;
  return [
    script.warn(
      block.step,
      `The picture of ${describeAction(action)} is not compared. Playwright has toHaveScreenshot for that.`,
    ),
    `await test.info().attach(${script.text(action.checkpoint).source}, ${picture});`,
  ];
}

/** Without the pointer or the keyboard, and with the events that the script sent. */
function scripted(action: ActionOf<"click" | "fill" | "select">, writer: StepWriter): string[] {
  const { element, script, locators, timeout } = writer;
  const { code } = element("click" in action ? action.click : "fill" in action ? action.fill : action.select);
  if ("select" in action) {
    const options = [action.option].flat().map((option) => locators.spelled(option));
    return [`await ${code}.selectOption(${args(options, { force: true, timeout })});`];
  }
  const usual = "click" in action ? ["click"] : ["input", "change"];
  const events = Array.isArray(action.scripted) ? action.scripted : usual;
  const setting = "(element, text) => Object.assign(element, { value: text })";
  return [
    ...(events.includes("focus") ? [`await ${code}.focus(${args({ timeout })});`] : []),
    ...("fill" in action ? [`await ${code}.evaluate(${setting}, ${script.text(action.value).source});`] : []),
    ...events.flatMap((type) => (type === "focus" ? [] : `await ${code}.dispatchEvent(${source(type)});`)),
  ];
}

function select(target: Target, options: string[], { element, locators, timeout }: StepWriter): string[] {
  const { code, tag = "select", role } = element(target);
  if (tag === "select") {
    const labels = options.map((option) => locators.spelled(option));
    return [`await ${code}.selectOption(${args(labels.length === 1 ? labels[0] : labels, { timeout })});`];
  }
  return options.flatMap((name) => [
    ...(role === "listbox" ? [] : [`await ${code}.click(${args({ timeout })});`]),
    `await ${locators.of({ role: "option", name }).code}.click(${args({ timeout })});`,
  ]);
}

function upload(action: ActionOf<"upload">, { script, page, element, timeout, step }: StepWriter): string[] {
  const paths = [action.files].flat().map((file) => {
    const [first] = partsOf(file);
    if (isAbsolute(file) || (typeof first === "object" && !script.isInput(first.name))) return script.text(file);
    script.needs.add("path");
    return new Code(`resolve(dirname(test.info().file), ${script.text(file).source})`);
  });
  const [files, { code }] = [paths.length === 1 ? paths[0] : paths, element(action.upload)];
  if (step.fingerprint?.attributes.type === "file")
    return [`await ${code}.setInputFiles(${args(files, { timeout })});`];
  const chooser = script.name("chooser");
  return [
    `const [${chooser}] = await Promise.all([${page}.waitForEvent("filechooser"), ${code}.click(${args({ timeout })})]);`,
    `await ${chooser}.setFiles(${source(files)});`,
  ];
}

/** Playwright's action does not return while its dialog is open, so the answers are laid out before it. */
function dialog(action: ActionOf<"dialog">, { script, block }: StepWriter): string[] {
  const cause = causeOf(script, block);
  const answer = `dialog.${action.dialog}(${action.text !== undefined && action.dialog === "accept" ? script.text(action.text).source : ""})`;
  const isDialog = (one: Block): boolean => "dialog" in one.action && causeOf(script, one) === cause;
  const earlier = script.blocks.filter(isDialog).length - 1;
  if (action.optional && earlier === 0) {
    cause.before.push(`${cause.page}.once("dialog", (dialog) => ${answer});`);
    return [];
  }
  const promise = script.name("answered");
  const left = earlier > 0 ? script.name("earlierDialogs") : undefined;
  if (left) cause.before.push(`let ${left} = ${earlier};`);
  const event = `${cause.page}.waitForEvent("dialog"${left ? `, () => ${left}-- === 0` : ""})`;
  cause.before.push(
    `const ${promise} = ${event}.then((dialog) => ${answer})${action.optional ? ".catch(() => {})" : ""};`,
  );
  return action.optional ? [] : [`await ${promise};`];
}

/** The code stays a string, since as a function of the spec it could run in Node. */
function evaluate(
  { evaluate: code, as, on }: ActionOf<"evaluate">,
  { script, page, assign, element }: StepWriter,
  inputs: Header["inputs"],
): string[] {
  const valueOf = (name: string): Code => {
    const [identifier, type] = [script.identifierOf(name), script.isInput(name) ? inputs[name]?.type : undefined];
    return new Code(
      type === "number" ? `Number(${identifier})` : type === "boolean" ? `/^true$/i.test(${identifier})` : identifier,
    );
  };
  const named = /\bvars\b/.test(code) ? script.variables.filter((name) => code.includes(name)) : [];
  const vars = source(Object.fromEntries(named.map((name) => [name, valueOf(name)])));
  const isPlain = !/\b(vars|await)\b|^\s*[{(]|=>|\bfunction\b/.test(code);
  const expression = isPlain ? source(code) : `${source(`(${asFunction(code)})(`)} + JSON.stringify(${vars}) + ")"`;
  const onElement = `(element, [code, vars]) => eval(code)(vars), [${source(asFunction(code))}, ${vars}]`;
  const call =
    on === undefined ? `await ${page}.evaluate(${expression})` : `await ${element(on).code}.evaluate(${onElement})`;
  return [as === undefined ? `${call};` : assign(as, call)];
}
