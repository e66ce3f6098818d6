import { createRequire } from "node:module";
import type * as Xa11y from "@crowecawcaw/xa11y";
import { encode } from "jpeg-js";
import { EnvironmentError, messageOf } from "../../base/errors.ts";
import type { Pixels } from "../../take/pixels.ts";
import { ACCESSIBILITY_PACKAGE, type HostApi, type ScreenWindow } from "./api.ts";
import { Atspi } from "./atspi.ts";
import { around } from "./geometry.ts";
import { Processes } from "./processes.ts";
import { systemScreen } from "./system-screen.ts";
import { TreeReader } from "./tree.ts";
import { XConnection } from "./x11-connection.ts";
import { x11Screen } from "./x11-screen.ts";

/** Where no window of the program is. */
const GROUND = Uint8Array.of(160, 160, 160, 255);
const BUS_PROPERTY = "AT_SPI_BUS";
const JPEG_QUALITY = 80;

function load(): typeof Xa11y {
  try {
    return createRequire(__filename)(ACCESSIBILITY_PACKAGE);
  } catch (cause) {
    const cure =
      process.platform === "linux" ? " It needs libxkbcommon: on Debian, sudo apt install libxkbcommon0" : "";
    throw new EnvironmentError(
      "no-accessibility",
      `${ACCESSIBILITY_PACKAGE} does not load (${messageOf(cause).split("\n")[0]}).${cure}`,
    );
  }
}

/** Qt 5.15 finds its bus only on the display. Whatever else starts there would take it too, so it is withdrawn soon. */
async function advertise(x: XConnection, address: string): Promise<() => Promise<void>> {
  const [property, type] = await Promise.all([x.atom(BUS_PROPERTY), x.atom("STRING")]);
  x.tell("ChangeProperty", 0, x.root, property, type, 8, Buffer.from(address));
  await x.sync();
  return async () => {
    if ((await x.property(x.root, BUS_PROPERTY))?.toString() === address) x.tell("DeleteProperty", x.root, property);
    await x.sync();
  };
}

function composed(windows: ScreenWindow[], pictures: (Pixels | undefined)[]): Pixels {
  const [left, top, width, height] = around(windows.map(({ box }) => box));
  const data = Buffer.alloc(4 * width * height, GROUND);
  for (const [index, { box }] of windows.entries()) {
    const { width: across = 0, height: down = 0, data: own } = pictures[index] ?? {};
    for (let row = 0; own && row < down; row++)
      data.set(
        own.subarray(4 * across * row, 4 * across * (row + 1)),
        4 * ((box[1] - top + row) * width + box[0] - left),
      );
  }
  return { width, height, data };
}

export async function connect({
  platform,
  marker,
}: Parameters<HostApi["connect"]>[0]): Promise<Omit<HostApi, "connect">> {
  const xa11y = load();
  const processes = new Processes(platform === "linux", marker);
  const x = platform === "linux" ? await XConnection.open() : undefined;
  const advertised = (await x?.property(x.root, BUS_PROPERTY))?.toString();
  const atspi = x && (await Atspi.connect(advertised, marker));
  let withdraw = x && atspi && marker && atspi.address !== advertised ? await advertise(x, atspi.address) : undefined;
  const started = async (): Promise<void> => {
    await withdraw?.();
    withdraw = undefined;
  };
  const screen = x ? x11Screen(x, processes) : systemScreen(xa11y, processes);
  let apps: Xa11y.App[] = [];
  let elements = new Map<string, Xa11y.Element>();
  let last: Pixels | undefined;

  return {
    ...screen,
    started,
    leave: () => started().then(() => screen.leave()),
    programs: async () => (await xa11y.App.list()).flatMap(({ name, pid }) => (pid ? { name, pid } : [])),
    isEnabled: async () => !x || Atspi.isEnabled(),
    follow: async (pid) => processes.follow(pid),
    isBusy: async () => processes.isBusy(),
    endStrays: async () => processes.endStrays(),
    async tree(windows) {
      // Listing them asks every program on the desktop.
      if (windows.some((window) => !apps.some(({ pid }) => pid === window.pid)))
        apps = (await xa11y.App.list()).filter(({ pid }) => processes.has(pid ?? 0));
      const reader = new TreeReader(atspi, windows);
      const nodes = await reader.read(apps);
      ({ elements } = reader);
      return nodes;
    },
    async setValue(key, value) {
      const element = elements.get(key);
      const setting = element?.role === "slider" ? element.setNumericValue(Number(value)) : element?.setValue(value);
      return (
        setting?.then(
          () => true,
          () => false,
        ) ?? false
      );
    },
    async frame(windows) {
      const frame = composed(windows, await screen.pictures(windows));
      if (last?.width === frame.width && Buffer.compare(last.data, frame.data) === 0) return undefined;
      return (last = frame);
    },
    jpeg: async (picture) => encode(picture, JPEG_QUALITY).data,
  };
}
