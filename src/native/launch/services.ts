// The display and the session bus that desktop programs get on Linux.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { EnvironmentError } from "../../base/errors.ts";
import { type OwnedOptions, type OwnedProcess, spawnOwned } from "../../session/launch/process.ts";
import { unlessAborted } from "../../session/with-reconnect.ts";

/** That of `xvfb-run`, so that a take is the same under either. */
const SCREEN = "1280x1024x24";
const FAMILY_LOCAL = 256;
const NOT_FOUND = 127;

export interface Service {
  /** What leads a program to it. */
  env: NodeJS.ProcessEnv;
  close(): Promise<void>;
}

export const temporaryFolder = (): string => join(tmpdir(), `sametake-${randomBytes(6).toString("hex")}`);

/** Under Wayland no program can tell which window is in front. */
export const hasUsableDisplay = (): boolean =>
  process.platform !== "linux" || (Boolean(process.env.DISPLAY) && !process.env.WAYLAND_DISPLAY);

/** Starts a server that writes one line to its fourth stream when it is ready. */
async function serve(
  command: string,
  args: string[],
  debianPackage: string,
  options: OwnedOptions,
): Promise<OwnedProcess & { line: string }> {
  const owned = spawnOwned(command, args, { ...options, stdio: ["ignore", "ignore", "pipe", "pipe"] });
  const { child } = owned;
  let [line, output] = ["", ""];
  child.stderr?.setEncoding("utf8").on("data", (text: string) => (output = (output + text).slice(-500)));
  const ready = new Promise<undefined>((resolve) => {
    (child.stdio[3] as Readable).on("data", (part) => (line += part).endsWith("\n") && resolve(undefined));
  });
  const end = await Promise.race([ready, once(child, "close")]);
  if (!end) return { ...owned, line: line.trim() };
  await owned.stop();
  throw new EnvironmentError(
    "no-display",
    end[0] === NOT_FOUND
      ? `Desktop programs need ${command}. Install it, on Debian with: sudo apt install ${debianPackage}`
      : `${command} did not start. ${output.trim()}`,
  );
}

/** An entry of an Xauthority file: the family, and then each field after its length. */
function authority(display: string, cookie: Buffer): Buffer {
  const short = (value: number): Buffer => Buffer.of(value >> 8, value & 0xff);
  const fields = [Buffer.from(hostname()), Buffer.from(display), Buffer.from("MIT-MAGIC-COOKIE-1"), cookie];
  return Buffer.concat([short(FAMILY_LOCAL), ...fields.flatMap((field) => [short(field.length), field])]);
}

/** Other users of the machine cannot connect to it. */
async function privateDisplay(): Promise<Service> {
  const [folder, cookie] = [temporaryFolder(), randomBytes(16)];
  const file = join(folder, "Xauthority");
  const args = ["-displayfd", "3", "-screen", "0", SCREEN, "-nolisten", "tcp", "-noreset", "-auth", file];
  const { line, stop } = await serve("Xvfb", args, "xvfb", {
    removeAfter: folder,
    prepare() {
      mkdirSync(folder, { mode: 0o700 });
      writeFileSync(file, authority("0", cookie));
    },
  });
  writeFileSync(file, authority(line, cookie));
  return { env: { DISPLAY: `:${line}`, XAUTHORITY: file, WAYLAND_DISPLAY: undefined }, close: stop };
}

/** The user's display has one pointer and one focus, so takes have it in turn. */
let lastTurn: Promise<void> = Promise.resolve();

export async function openDisplay(signal?: AbortSignal): Promise<Service> {
  if (!hasUsableDisplay()) return privateDisplay();
  const earlier = lastTurn;
  let end = (): void => {};
  lastTurn = new Promise((resolve) => (end = resolve));
  await unlessAborted(earlier, signal).catch((error: unknown) => {
    void earlier.then(end);
    throw error;
  });
  return { env: {}, close: async () => end() };
}

/** On the user's bus, a program that allows one copy would hand its work to the copy that the user has open. */
export async function privateBus(env: NodeJS.ProcessEnv, folder: string): Promise<Service> {
  const runtime = { XDG_RUNTIME_DIR: join(folder, "run"), AT_SPI_BUS_ADDRESS: undefined };
  const path = encodeURIComponent(join(runtime.XDG_RUNTIME_DIR, "bus")).replaceAll("%2F", "/");
  const args = ["--session", "--nofork", "--print-address=3", `--address=unix:path=${path}`];
  const { line, stop } = await serve("dbus-daemon", args, "dbus at-spi2-core", {
    env: { ...env, ...runtime, DISPLAY: undefined },
    grace: 0,
    removeAfter: folder,
    prepare: () => mkdirSync(runtime.XDG_RUNTIME_DIR, { recursive: true, mode: 0o700 }),
  });
  return { env: { ...runtime, DBUS_SESSION_BUS_ADDRESS: line }, close: stop };
}
