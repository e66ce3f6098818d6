// Checks that this machine can run desktop programs.
import { EnvironmentError } from "../base/errors.ts";
import { plural } from "../base/text.ts";
import type { NativeProgram } from "../schema/programs.ts";
import { Camera } from "./camera.ts";
import { requireAccessibilityPackage, startHost } from "./launch/host-process.ts";
import { Refs } from "./locate.ts";
import { NativeWindow } from "./native-window.ts";
import { Program } from "./launch/program.ts";
import { SavedFiles } from "./saved-files.ts";
import { CONTROL } from "./scene.ts";
import { hasUsableDisplay, openDisplay } from "./launch/services.ts";

const PERMISSIONS =
  "In System Settings, under Privacy & Security, allow your terminal Accessibility and Screen Recording.";
const TURN_ON =
  "Turn it on, and start the program again: gsettings set org.gnome.desktop.interface toolkit-accessibility true";

/** A running program tells of its elements only if the session has accessibility on. One that we start is told to. */
async function isAccessibilityOn(): Promise<boolean> {
  const host = startHost(process.env);
  try {
    await host.api.connect({ platform: process.platform });
    return await host.api.isEnabled();
  } finally {
    await host.close();
  }
}

/** Starts or joins it, and looks at its window. No key or button is pressed. */
async function check(wanted: NativeProgram): Promise<string> {
  const display = await openDisplay();
  let program: Program | undefined;
  try {
    const { signal } = new AbortController();
    program = await Program.open(wanted, display, { settings: {}, signal });
    const shared = { settings: {}, folder: wanted.folder, refs: new Refs(1), saved: new SavedFiles() };
    await new NativeWindow(program, shared).settled(signal);
    const { windows, elements } = await new Camera(program).look();
    const controls = elements.filter(({ role }) => CONTROL.test(role) && role !== "cell").length;
    const shown = `"${wanted.name}" shows "${windows[0]?.title}" on ${hasUsableDisplay() ? "your" : "a private"} display`;
    return controls > 0
      ? `${shown}, with ${plural(controls, "control")}`
      : `${shown}, and tells accessibility of no controls. Its texts can be found by OCR, and its places by points`;
  } finally {
    await program?.close();
    await display.close();
  }
}

export async function checkPrograms(programs: NativeProgram[]): Promise<string> {
  requireAccessibilityPackage();
  const lines: string[] = [];
  for (const program of programs)
    try {
      lines.push(await check(program));
    } catch (error) {
      if (!(error instanceof EnvironmentError)) throw error;
      const isOff = error.code === "no-window" && program.join !== undefined && !(await isAccessibilityOn());
      const cure = isOff
        ? `Accessibility is off in this session. ${TURN_ON}`
        : process.platform === "darwin"
          ? PERMISSIONS
          : "";
      throw new EnvironmentError(
        isOff ? "no-accessibility" : error.code,
        [...lines, error.message, cure].join("\n").trim(),
      );
    }
  return lines.join("\n");
}
