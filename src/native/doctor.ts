// Checks that this machine can run desktop programs.
import { EnvironmentError } from "../base/errors.ts";
import { plural } from "../base/text.ts";
import type { NativeProgram } from "../schema/programs.ts";
import { Camera } from "./camera.ts";
import { ACCESSIBILITY_PACKAGE, type HostApi } from "./host/api.ts";
import { hasAccessibilityPackage, requireAccessibilityPackage, startHost } from "./launch/host-process.ts";
import { Refs } from "./locate.ts";
import { NativeWindow } from "./native-window.ts";
import { Program } from "./launch/program.ts";
import { SavedFiles } from "./saved-files.ts";
import { CONTROL } from "./scene.ts";
import { hasUsableDisplay, openDisplay, privateBus, type Service, temporaryFolder } from "./launch/services.ts";

const PERMISSIONS =
  "In System Settings, under Privacy & Security, allow your terminal Accessibility and Screen Recording.";
const IS_OFF =
  "Accessibility is off in this session. Turn it on, and start the program again: gsettings set org.gnome.desktop.interface toolkit-accessibility true";

async function withHost<T>(
  env: NodeJS.ProcessEnv,
  marker: string | undefined,
  use: (host: HostApi) => Promise<T>,
): Promise<T> {
  const host = startHost(env);
  try {
    await host.api.connect({ platform: process.platform, marker });
    return await use(host.api);
  } finally {
    await host.close();
  }
}

/** A running program tells of its elements only if the session has accessibility on. One that we start is told to. */
const isAccessibilityOn = (): Promise<boolean> => withHost(process.env, undefined, (host) => host.isEnabled());

/** Asks the service that a program would get. On macOS, that fails without the permission. */
async function checkMachine(): Promise<string> {
  const display = await openDisplay();
  let bus: Service | undefined;
  try {
    const env = { ...process.env, ...display.env };
    bus = process.platform === "linux" ? await privateBus(env, temporaryFolder()) : undefined;
    await withHost({ ...env, ...bus?.env }, "doctor", (host) => host.programs());
  } finally {
    await bus?.close();
    await display.close();
  }
  if (!hasUsableDisplay()) return "desktop programs can be started, on a private display";
  if (await isAccessibilityOn().catch(() => false)) return "desktop programs can be started and joined";
  return `desktop programs can be started, but one that is running may not be found\n${IS_OFF}`;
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

/** Checks each program, or with none the machine. */
export async function checkPrograms(programs: NativeProgram[]): Promise<string> {
  if (programs.length === 0 && !hasAccessibilityPackage())
    return `${ACCESSIBILITY_PACKAGE} is not installed; only desktop programs need it`;
  requireAccessibilityPackage();
  const lines: string[] = [];
  for (const program of programs.length > 0 ? programs : [undefined])
    try {
      lines.push(await (program ? check(program) : checkMachine()));
    } catch (error) {
      if (!(error instanceof EnvironmentError)) throw error;
      const isOff = error.code === "no-window" && program?.join !== undefined && !(await isAccessibilityOn());
      const cure = isOff ? IS_OFF : process.platform === "darwin" ? PERMISSIONS : "";
      throw new EnvironmentError(
        isOff ? "no-accessibility" : error.code,
        [...lines, error.message, cure].join("\n").trim(),
      );
    }
  return lines.join("\n");
}
