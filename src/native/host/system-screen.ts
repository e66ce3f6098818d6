// The screen of macOS and Windows, through the accessibility package alone. It knows which program is in front, but not
// how windows are stacked.
import { execFileSync } from "node:child_process";
import type * as Xa11y from "@crowecawcaw/xa11y";
import type { Place } from "../../schema/target.ts";
import type { Button, InputEvent, Obstacle, Screen, ScreenWindow } from "./api.ts";
import { holds } from "./geometry.ts";
import type { Processes } from "./processes.ts";

const WHEEL = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] } as const;
const POWERSHELL = ["powershell", "-NoProfile", "-Command"];
const AS_UTF8 = "[Console]::InputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new(); ";
const CLIPBOARD = {
  darwin: { read: ["pbpaste"], write: ["pbcopy"] },
  win32: {
    read: [...POWERSHELL, `${AS_UTF8}[Console]::Write((Get-Clipboard -Raw))`],
    write: [...POWERSHELL, `${AS_UTF8}Set-Clipboard ([Console]::In.ReadToEnd())`],
  },
};

const spelled = (key: string): string => (key === "Control" ? "Ctrl" : key);

function onClipboard(what: "read" | "write", input?: string): string {
  const [command = "", ...args] = CLIPBOARD[process.platform === "win32" ? "win32" : "darwin"][what];
  return execFileSync(command, args, { input, encoding: "utf8", env: { ...process.env, LC_ALL: "en_US.UTF-8" } });
}

export function systemScreen(xa11y: typeof Xa11y, processes: Processes): Screen {
  const input = xa11y.inputSim();
  const ids = new Map<string, number>();
  const elements = new Map<number, Xa11y.Element>();
  let pointer: Place = [0, 0];
  let pressed: { button: Button; keys: string[] } | undefined;

  function windowOf(element: Xa11y.Element): ScreenWindow[] {
    const { bounds, pid, name, role, stableId } = element;
    if (!bounds || !element.visible || element.minimized) return [];
    const key = `${pid} ${stableId ?? name}`;
    const id = ids.get(key) ?? ids.size + 1;
    ids.set(key, id);
    elements.set(id, element);
    const kind = role === "menu" ? "popup" : role === "window" && !element.modal ? "main" : "dialog";
    const { x, y, width, height } = bounds;
    return [{ id, pid: pid ?? 0, title: name ?? "", box: [x, y, width, height], kind, isModal: element.modal }];
  }

  async function windows(): Promise<ScreenWindow[]> {
    const apps = (await xa11y.App.list()).filter(({ pid }) => processes.has(pid ?? 0));
    const all = (await Promise.all(apps.map((app) => app.children().catch(() => [])))).flat();
    const height = ({ role, active }: Xa11y.Element): number => (role === "menu" ? 2 : Number(active));
    const shown = all.filter(({ role }) => /^(window|dialog|alert|menu)$/.test(role));
    return shown.sort((a, b) => height(a) - height(b)).flatMap(windowOf);
  }

  async function obstacleTo(event: InputEvent, window?: number): Promise<Obstacle | undefined> {
    const own = await windows();
    if (own.length === 0) return "gone";
    if ("key" in event && window !== undefined && own.findLast(({ kind }) => kind !== "popup")?.id !== window)
      return "other-window";
    const point = "move" in event ? event.move : pointer;
    if (!("key" in event) && !own.some(({ box }) => holds(box, point))) return "elsewhere";
    const front = await xa11y.App.foreground({ timeout: 0 }).catch(() => undefined);
    return processes.has(front?.pid ?? 0) ? undefined : "behind";
  }

  async function deliver(event: InputEvent): Promise<void> {
    if ("move" in event) return input.moveTo((pointer = event.move));
    const held = event.held.map(spelled);
    if ("click" in event) return input.click(pointer, { button: event.click, count: event.count, held });
    if ("key" in event)
      return held.length === 0 && /^.$/u.test(event.key)
        ? input.typeText(event.key)
        : input.chord(spelled(event.key), held);
    for (const key of held) await input.keyDown(key);
    if ("down" in event) {
      pressed = { button: event.down, keys: held };
      return input.moveTo(pointer).then(() => input.mouseDown(event.down));
    }
    const [right, down] = WHEEL[event.wheel];
    await input.scroll(pointer, right, down);
    for (const key of held) await input.keyUp(key);
    return undefined;
  }

  async function release(): Promise<void> {
    if (pressed) await input.mouseUp(pressed.button);
    for (const key of pressed?.keys ?? []) await input.keyUp(key);
    pressed = undefined;
  }

  return {
    windows,
    async pictures(shown) {
      // What is captured is the screen, which has the program's own pixels only while that is in front.
      if ((await obstacleTo({ key: "", held: [] })) !== undefined) return [];
      return Promise.all(
        shown.map(async ({ box: [x, y, width, height] }) => {
          const shot = await xa11y.screenshot({ region: { x, y, width, height } });
          return { width, height, data: (shot.width === width ? shot : shot.resize(width, height)).pixels };
        }),
      );
    },
    send: async (event, window) => (await obstacleTo(event, window)) ?? deliver(event).then(() => undefined),
    release,
    raise: async (window) => elements.get(window)?.activate(),
    async arrange(window, { x, y, width, height }) {
      if (x !== undefined && y !== undefined) await elements.get(window)?.moveTo(x, y);
      if (width !== undefined && height !== undefined) await elements.get(window)?.resizeTo(width, height);
    },
    closeWindow: async (window) => elements.get(window)?.close(),
    readClipboard: async () => onClipboard("read") || undefined,
    writeClipboard: async (text) => void onClipboard("write", text),
    leave: release,
  };
}
