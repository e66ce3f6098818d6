import { type CdpSession, ProtocolError } from "../../protocol/index.ts";
import type { BrowserSession } from "../../session/browser-session.ts";
import type { Tab } from "../../session/tab.ts";

/** What runs in the blank tab has no types of the DOM here. */
interface Transfer {
  preventDefault(): void;
  clipboardData: { types: string[]; getData(type: string): string; setData(type: string, data: string): void };
}

interface BlankDocument {
  designMode: string;
  body: { focus(): void };
  oncopy: ((event: Transfer) => void) | null;
  onpaste: ((event: Transfer) => void) | null;
  checksum?: number;
  pasted?: string;
}

/** A copy then empties the clipboard. A paste leaves only a checksum, since the text may be the user's own. */
function listen(document: BlankDocument): void {
  document.designMode = "on";
  document.body.focus();
  document.oncopy = (event) => {
    event.preventDefault();
    event.clipboardData.setData("text/plain", "");
  };
  document.onpaste = (event) => {
    event.preventDefault();
    const { clipboardData } = event;
    const text = clipboardData.types.map((type) => type + clipboardData.getData(type)).join();
    let sum = 0;
    for (let at = 0; at < text.length; at++) sum = (Math.imul(sum, 31) + text.charCodeAt(at)) | 0;
    document.checksum = sum;
  };
}

function exchange(document: BlankDocument, text: string): void {
  document.designMode = "on";
  document.body.focus();
  document.oncopy = (event) => {
    event.preventDefault();
    event.clipboardData.setData("text/plain", text);
  };
  document.onpaste = (event) => {
    event.preventDefault();
    document.pasted = event.clipboardData.getData("text/plain");
  };
}

/** Gives the text on a browser's clipboard, or puts `text` there, through a blank tab that no page can see. */
export async function passClipboard(session: BrowserSession, text?: string): Promise<string | undefined> {
  // An app opens no tabs, and has the clipboard of the desktop anyway.
  if (session.isApp) return undefined;
  const tab = await session.newTab({ isolated: true });
  try {
    await tab.cdp.send("Runtime.evaluate", {
      expression: `(${String(exchange)})(document, ${JSON.stringify(text ?? "")})`,
    });
    await tab.cdp.send("Input.dispatchKeyEvent", {
      type: "rawKeyDown",
      commands: [text === undefined ? "paste" : "copy"],
    });
    return (await tab.cdp.send("Runtime.evaluate", { expression: "document.pasted" })).result.value;
  } finally {
    await tab.close();
  }
}

/**
 * A browser without a window denies what a person's click may do unasked. Pages may read only a clipboard that is the
 * browser's own, and nothing is granted in a context that is the user's.
 */
export async function allowClipboard({ cdp, launched }: BrowserSession, tab: Tab, mayRead: boolean): Promise<void> {
  if (!launched && !tab.isolated) return;
  const { browserContextId } = tab;
  const grants = ["clipboard-write", ...(mayRead ? ["clipboard-read"] : [])].map((name) =>
    cdp.send("Browser.setPermission", { permission: { name }, setting: "granted", browserContextId }),
  );
  await Promise.all(grants).catch((error: unknown) => {
    // A hosted browser may not offer this, and most pages never copy.
    if (!(error instanceof ProtocolError)) throw error;
  });
}

/** The clipboard of a browser that we launched. All of its contexts share it, and with a window it is the system's. */
export class Clipboard {
  readonly isSystems: boolean;
  #isUsed = false;
  #usersOwn: unknown;

  constructor(isSystems: boolean) {
    this.isSystems = isSystems;
  }

  /** Empties it of what earlier pages copied, in a tab that is still blank. What the user had there before them stays. */
  async reset(cdp: CdpSession): Promise<void> {
    const isFirst = !this.#isUsed;
    this.#isUsed = true;
    if (isFirst && !this.isSystems) return;
    const evaluate = async (expression: string): Promise<unknown> =>
      (await cdp.send("Runtime.evaluate", { expression })).result.value;
    const command = (name: string): Promise<unknown> =>
      cdp.send("Input.dispatchKeyEvent", { type: "rawKeyDown", commands: [name] });
    await evaluate(`(${String(listen)})(document)`);
    const checksum = this.isSystems ? await command("paste").then(() => evaluate("document.checksum")) : undefined;
    if (isFirst) this.#usersOwn = checksum;
    else if (!this.isSystems || checksum !== this.#usersOwn) await command("copy");
    await evaluate(`document.designMode = "off"; document.oncopy = document.onpaste = null`);
  }
}
