// The settings and the environment of a program that we start.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type CheckedSettings, mergeSettings, PINNED_SETTINGS } from "../../schema/settings.ts";

/** What blinks, slides or fades would make two frames of one state differ. */
const GTK_SETTINGS = "[Settings]\ngtk-cursor-blink=false\ngtk-enable-animations=false\n";

const TOOLKITS: NodeJS.ProcessEnv = {
  // Each has to draw on the X display, pixel for pixel, and tell of its elements.
  GDK_BACKEND: "x11",
  GDK_SCALE: "1",
  QT_QPA_PLATFORM: "xcb",
  QT_SCALE_FACTOR: "1",
  QT_ENABLE_HIGHDPI_SCALING: "0",
  QT_LINUX_ACCESSIBILITY_ALWAYS_ON: "1",
  NO_AT_BRIDGE: undefined,
  GTK_A11Y: undefined,
  GTK_MODULES: "gail:atk-bridge",
  GTK_OVERLAY_SCROLLING: "0",
  // These are services of the user's session, which it is not in.
  GSETTINGS_BACKEND: "keyfile",
  GTK_USE_PORTAL: "0",
  GIO_USE_VFS: "local",
  XMODIFIERS: "@im=none",
  GTK_IM_MODULE: "gtk-im-context-simple",
  QT_IM_MODULE: "compose",
  SESSION_MANAGER: undefined,
};

/** With a locale that the machine lacks, a program would fall back to ASCII. Every machine has C.UTF-8, which is English. */
function systemLocale(language: string): string {
  const isInstalled = (): boolean =>
    String(spawnSync("locale", ["-a"]).stdout)
      .split("\n")
      .includes(`${language}.utf8`);
  return language !== "en_US" && isInstalled() ? `${language}.UTF-8` : "C.UTF-8";
}

/** Its language and time zone are those that a page would have. */
export function environmentOf(settings: CheckedSettings, withheld: readonly string[] = []): NodeJS.ProcessEnv {
  const { locale = "", timezone } = mergeSettings(PINNED_SETTINGS, settings);
  const language = locale.replace("-", "_");
  const own = Object.entries(process.env).filter(
    ([key]) => !/^(SAMETAKE_VAR|LC)_/.test(key) && !withheld.includes(key),
  );
  return {
    ...Object.fromEntries(own),
    ...(process.platform === "linux" && { LANGUAGE: language, LANG: systemLocale(language), TZ: timezone }),
  };
}

/** The home folder stays the user's own, since a flow may save there. */
export function profileEnv(folder: string): NodeJS.ProcessEnv {
  const homes = ["config", "data", "cache", "state"].map((kind) => [
    `XDG_${kind.toUpperCase()}_HOME`,
    join(folder, kind),
  ]);
  return { ...TOOLKITS, ...Object.fromEntries(homes), GTK2_RC_FILES: join(folder, "config", "gtkrc-2.0") };
}

/** `template` is copied over our own settings. */
export function makeProfile(folder: string, template: string | undefined): void {
  for (const kind of ["data", "cache", "state"]) mkdirSync(join(folder, kind), { recursive: true });
  for (const toolkit of ["gtk-3.0", "gtk-4.0"]) {
    mkdirSync(join(folder, "config", toolkit), { recursive: true });
    writeFileSync(join(folder, "config", toolkit, "settings.ini"), GTK_SETTINGS);
  }
  writeFileSync(join(folder, "config", "gtkrc-2.0"), "gtk-cursor-blink = 0\n");
  if (template !== undefined) cpSync(template, join(folder, "config"), { recursive: true, dereference: true });
}
