import type { Pixels } from "../../take/pixels.ts";
import type { Screen, ScreenWindow } from "./api.ts";
import type { Processes } from "./processes.ts";
import { XClipboard } from "./x11-clipboard.ts";
import type { XConnection } from "./x11-connection.ts";
import { XInput } from "./x11-input.ts";
import { XKeyboard } from "./x11-keyboard.ts";
import { XWindows } from "./x11-windows.ts";

const AUTOMATIC = 0;
const Z_PIXMAP = 2;

export function x11Screen(x: XConnection, processes: Processes): Screen {
  const windows = new XWindows(x, processes);
  const keyboard = new XKeyboard(x, () => processes.isBusy());
  const input = new XInput(x, windows, keyboard);
  const clipboard = new XClipboard(x);
  // Each window then draws into memory of its own, which has nothing of what lies over it. It ends with our connection.
  x.tell("RedirectSubwindows", x.root, AUTOMATIC);

  async function pictureOf({ id, box: [, , width, height] }: ScreenWindow): Promise<Pixels | undefined> {
    const image = await x.ask("GetImage", Z_PIXMAP, id, 0, 0, width, height, 0xffffffff);
    if (image?.data.length !== 4 * width * height) return undefined;
    const words = new Uint32Array(new Uint8Array(image.data).buffer);
    for (let at = 0; at < words.length; at++) {
      const bgr = words[at] ?? 0;
      words[at] = 0xff000000 | ((bgr & 0xff) << 16) | (bgr & 0xff00) | ((bgr >> 16) & 0xff);
    }
    return { width, height, data: new Uint8Array(words.buffer) };
  }

  return {
    async windows() {
      const stack = await windows.stack();
      await windows.focused(stack);
      return stack.flatMap(({ own }) => own ?? []);
    },
    pictures: (shown) => Promise.all(shown.map(pictureOf)),
    send: (event, window) => input.send(event, window),
    release: (cancels) => input.release(cancels),
    raise: (window) => windows.raise(window),
    arrange(window, wish) {
      x.tell("ConfigureWindow", window, wish);
      return x.sync();
    },
    closeWindow: (window) => windows.close(window),
    readClipboard: () => clipboard.read(),
    writeClipboard: (text) => clipboard.write(text),
    leave: () => input.release(true).then(() => keyboard.restore()),
  };
}
