import { quote } from "../base/text.ts";
import { ClosedError, ProtocolError } from "../protocol/index.ts";
import type { ErrorKind } from "../schema/events.ts";
import type { Dialog } from "../schema/evidence.ts";

/** An action could not be done, or an expectation did not hold. `kind` is that of the finding. */
export class ActionError extends Error {
  override readonly name: string = "ActionError";
  readonly kind: ErrorKind;

  constructor(kind: ActionError["kind"], message: string, options?: ErrorOptions) {
    super(message, options);
    this.kind = kind;
  }
}

/** While a dialog is open the page takes no input and answers no call, so its opening ends whatever is under way. */
export class DialogOpen extends ActionError {
  constructor({ type, message }: Dialog) {
    const dialog = `${/^[aeiou]/.test(type) ? "An" : "A"} ${type} dialog${message ? ` ${quote(message)}` : ""}`;
    super("dialog", `${dialog} is open. Answer it first, with "dialog: accept" or "dialog: dismiss".`);
  }
}

/** A dialog that the page draws itself was in front of the target until time was up. */
export class BehindDialog extends ActionError {}

/** A call met a document that was being replaced. Asking again reaches the new one. */
export class DocumentGone extends Error {
  override readonly name: string = "DocumentGone";
}

/** For `catch`, where a document that has gone is as good as no answer. */
export function unlessGone(error: unknown): undefined {
  if (error instanceof DocumentGone) return undefined;
  throw error;
}

/** The connection is gone for good, or it is back and nobody knows what an action did. The recording cannot go on. */
export class ConnectionLost extends ActionError {
  constructor(message: string, options?: ErrorOptions) {
    super("navigation", message, options);
  }
}

export function unlessClosed(error: unknown): void {
  if (!(error instanceof ClosedError || error instanceof ProtocolError)) throw error;
}
