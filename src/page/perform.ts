import { formatDuration, milliseconds } from "../base/duration.ts";
import { pause } from "../protocol/cancel.ts";
import { SCROLL_UNTIL_TIMEOUT_MS } from "../rules/limits.ts";
import { type Action, type ActionOf, clicksOrTaps, targetOf, usesRef } from "../schema/action.ts";
import { isBrowser, unknownProgram } from "../schema/programs.ts";
import type { Place, Target } from "../schema/target.ts";
import type { ActionOptions, ActionResult, FoundElement } from "./app-window.ts";
import { extract, isWanted, tryCheck } from "./assertions.ts";
import { boxOf } from "./capture/walk-frames.ts";
import { mainFor, pickMenuItem } from "./electron.ts";
import { zoomOut } from "./emulation.ts";
import { ActionError, DialogOpen, unlessGone } from "./errors.ts";
import { evaluate } from "./evaluate.ts";
import { drag, pressedPlaceOf } from "./input/drag.ts";
import { fill, focusIsInPassword } from "./input/fill.ts";
import { dismissOverlays } from "./input/overlays.ts";
import { byScript, isScripted } from "./input/scripted.ts";
import { scrollUntil } from "./input/scroll-until.ts";
import { select } from "./input/select.ts";
import { upload } from "./input/upload.ts";
import { CandidateLog } from "./locate/candidates.ts";
import { describeMatch, explainMissing } from "./locate/explain-miss.ts";
import { locate, type Located, namedBy } from "./locate/locate.ts";
import { type ImageSearch, imageSearchFor } from "./locate/page-pictures.ts";
import { refusePoints } from "./locate/points.ts";
import {
  escalationOf,
  findOne,
  findRecorded,
  fingerprintElement,
  fingerprintOf,
  lastingTarget,
  type RecordedElement,
} from "./locate/resolve-target.ts";
import { resolveUrl } from "./navigation.ts";
import { readResponse } from "./network/response-assertions.ts";
import { type Attempt, DONE, Operation, timeoutOf } from "./operation.ts";
import { refuseForeign, refuseForeignAsker, refuseForeignFocus } from "./origin-guard.ts";
import type { WindowContext } from "./window-context.ts";
import type { Purpose } from "./world/api.ts";
import type { Handle } from "./world/isolated-world.ts";

/** How far an action has come. It outlasts a failure. */
export interface Progress extends Omit<ActionResult, "failure" | "touched" | "clock" | "ms"> {
  touchedAfter?: number | undefined;
  /** The unique id of the world that was to get the input. */
  recipient?: string | undefined;
  /** The element, if it was not in sight when it was first found. */
  unseen?: Handle | undefined;
}

interface RunOptions extends ActionOptions {
  /** The origins whose documents may be touched. Unless set: all. */
  origins: string[] | undefined;
  /** The start of the step, where that is still on its way. Until it has come, the page is only searched. */
  begun?: Promise<unknown> | undefined;
}

/** One try at an action whose variables are resolved. Every action is done here. */
export class ActionRunner {
  readonly #context: WindowContext;
  readonly #action: Action;
  readonly #options: RunOptions;
  readonly #operation: Operation;
  readonly #images: ImageSearch | undefined;
  readonly #log = new CandidateLog();
  readonly #known: Progress = {};
  /** What is asked of the page only for the record. A document answers in order, so the action need not wait for it. */
  readonly #asked: Promise<unknown>[] = [];

  constructor(context: WindowContext, action: Action, options: RunOptions, signal: AbortSignal) {
    this.#context = context;
    this.#action = action;
    this.#options = options;
    this.#operation = new Operation(timeoutOf(action), signal);
    this.#images = imageSearchFor(action, options.recorded, this.#operation);
  }

  get progress(): Progress {
    return { ...this.#known, touchedAfter: this.#operation.touchedAfter };
  }

  run(): Promise<void> {
    return this.#run().finally(() => this.#images?.end());
  }

  async #run(): Promise<void> {
    const action = this.#action;
    const context = this.#context;
    const { input, navigation, dialogs, windows, tab, session } = context;
    const operation = this.#operation;
    await refusePoints(context.worlds, action).catch(unlessGone);
    if ("upload" in action) {
      const files = await session.pathsOf([action.files].flat());
      const sent = { ...action, files };
      return isScripted(sent)
        ? this.#on(action.upload, "script", (element) => byScript(element, sent, operation))
        : this.#on(action.upload, "point", (element) => upload(context, element, files, operation));
    }
    if (isScripted(action))
      return this.#on(targetOf(action) ?? "", "script", (element) => byScript(element, action, operation));
    if ("click" in action) return this.#on(action.click, "point", (element) => input.click(element, action, operation));
    if ("tap" in action) return this.#on(action.tap, "point", (element) => input.tap(element, action, operation));
    if ("hover" in action) return this.#on(action.hover, "point", (element) => input.hover(element, action, operation));
    if ("drag" in action)
      return this.#on(action.drag, "point", (element) =>
        drag(context, element, action, (to) => this.#destination(to, action.toAt), operation),
      );
    if ("wheel" in action) return this.#on(action.wheel, "look", (element) => input.wheel(element, action, operation));
    if ("app" in action) {
      if (isBrowser(action.app)) return undefined;
      throw new ActionError("target", unknownProgram(action.app, []));
    }
    if ("pause" in action) return this.#pause(action.pause);
    if ("fill" in action)
      return this.#on(action.fill, "edit", (element) =>
        this.#known.element?.fingerprint?.tag === "select"
          ? select(context, element, [action.value], operation)
          : fill(input, element, { ...action, how: "fill" }, operation),
      );
    if ("type" in action)
      return this.#on(action.type, "edit", (element) => fill(input, element, { ...action, how: "type" }, operation));
    if ("select" in action)
      return this.#on(action.select, "choose", (element) =>
        select(context, element, [action.option].flat(), operation),
      );
    if ("check" in action) return this.#setChecked(action.check, isWanted(action.value));
    if ("uncheck" in action) return this.#setChecked(action.uncheck, false);
    if ("scroll" in action) return this.#scroll(action);
    if ("press" in action) {
      if (action.on !== undefined)
        return this.#on(action.on, "edit", (element) => input.pressOn(element, action.press, operation));
      await dismissOverlays(this.#context, operation.signal);
      await refuseForeignFocus(context.worlds, this.#options.origins);
      this.#known.intoPassword = await focusIsInPassword(context.worlds);
      // Among several documents, any may have the focus.
      const [only, other] = context.worlds.all();
      this.#known.recipient = other ? undefined : only?.context.uniqueId;
      return input.press(action.press, operation, action.only);
    }
    if ("wait" in action || "expect" in action) return this.#check(action);
    if ("extract" in action) return this.#extract(action.extract);
    if ("checkpoint" in action) {
      this.#known.isCheckpoint = true;
      return undefined;
    }
    if ("window" in action) {
      await operation.retry("target", () => windows.turnTo(action.window));
      return operation.touch();
    }
    if ("dialog" in action) {
      const hint = session.isApp && !session.main ? " An app's native dialogs need --allow-main." : "";
      await operation.retry("dialog", async () =>
        dialogs.open ? DONE : { explain: () => `no dialog is open.${hint}` },
      );
      const { text, files = [] } = action;
      if (text !== undefined) refuseForeignAsker(dialogs.askedBy, this.#options.origins);
      const reply = {
        accept: action.dialog === "accept",
        text,
        files: [files].flat(),
        folder: this.#options.folder,
      };
      return dialogs.answer(reply, () => operation.touch());
    }
    if ("menu" in action) {
      return operation.retry("target", async () => {
        // One call finds the item and picks it, and a dialog may cut that call short.
        operation.touch();
        const attempt = await pickMenuItem(mainFor(action, session), action.menu, context, operation.signal);
        if (!("value" in attempt)) operation.touchedAfter = undefined;
        return attempt;
      });
    }
    if ("evaluate" in action && action.on !== undefined)
      return this.#on(action.on, "script", ({ world, id }) =>
        world.withObjects(async () => {
          const objectId = await world.inPageWorld(id);
          operation.touch();
          const result = await evaluate(world.cdp, action.evaluate, this.#options.vars, operation, {
            objectId,
            returnByValue: action.as !== undefined,
          });
          if (action.as !== undefined) this.#known.output = result;
          return DONE;
        }),
      );
    operation.touch();
    if ("goto" in action) return navigation.goto(resolveUrl(action.goto, this.#options.startUrl), operation);
    if ("history" in action) return navigation.history(action.history, operation);
    const inMain = action.process === "main";
    const { cdp } = inMain ? mainFor(action, session) : tab;
    const result = await evaluate(cdp, action.evaluate, this.#options.vars, operation, {
      inMain,
      returnByValue: action.as !== undefined,
    });
    if (action.as !== undefined) this.#known.output = result;
    return undefined;
  }

  /** Finds the element anew for each try, since a page may replace it at any time. */
  #on(target: Target, purpose: Purpose, act: (element: Located) => Promise<Attempt<void>>): Promise<void> {
    return this.#operation.retry("target", async () => {
      await zoomOut(this.#context.tab.cdp, this.#context.settings, this.#operation.signal);
      if (this.#context.settings.overlays?.length) await this.#options.begun;
      await dismissOverlays(this.#context, this.#operation.signal);
      const found = await this.#identify(
        target,
        purpose,
        this.#options.recorded?.element,
        pressedPlaceOf(this.#action),
      );
      await this.#options.begun;
      if (!("value" in found)) return found;
      const { element, identity } = found.value;
      const firstBox = this.#known.element?.box;
      this.#known.element = { ...identity, box: firstBox };
      refuseForeign(element.world, this.#options.origins);
      this.#known.recipient = element.world.context.uniqueId;
      const noted = Promise.all([
        firstBox ?? boxOf(element),
        purpose === "edit" || purpose === "script" ? element.world.call("state", element.id) : undefined,
      ]).then(([box, state]) =>
        Object.assign(this.#known, {
          element: { ...identity, box },
          intoPassword: state?.isPassword,
          unseen: box && !this.#known.unseen ? undefined : element,
        }),
      );
      // A box in a frame takes several calls, between which nothing may scroll. A script acts with its first call.
      if (element.world.owner || purpose === "script") await noted;
      else this.#asked.push(noted.catch(() => {}));
      const touchedBefore = this.#operation.touchedAfter !== undefined;
      // An action that took its document with it is done, and must not be tried on the next one.
      const attempt = await act(element)
        .catch(unlessGone)
        .finally(() => Promise.all(this.#asked.splice(0)));
      return (
        attempt ??
        (!touchedBefore && this.#operation.touchedAfter !== undefined
          ? DONE
          : { explain: () => "the page keeps loading." })
      );
    });
  }

  async #identify(
    target: Target,
    purpose: Purpose,
    recordedElement: RecordedElement | undefined,
    at: Place | undefined,
  ): Promise<Attempt<{ element: Located; identity: FoundElement }>> {
    const { worlds } = this.#context;
    const found = await (recordedElement
      ? findRecorded(worlds, target, purpose, recordedElement, this.#operation.elapsed, this.#log, this.#images)
      : findOne(worlds, target, purpose, this.#images));
    if (!("value" in found)) {
      const explain = async (): Promise<string> => {
        await Promise.all(this.#asked);
        this.#known.candidates = await this.#log.entries(undefined);
        return found.explain();
      };
      return { ...found, explain };
    }
    const listed = this.#log.entries(found.value.element);
    this.#asked.push(
      listed.then(
        (entries) => (this.#known.candidates = entries ?? this.#known.candidates),
        () => {},
      ),
    );
    const { element, healed } = found.value;
    const { values, recorded: { renames, formerly } = {} } = this.#options;
    const recorded = clicksOrTaps(this.#action) && (recordedElement?.fingerprint ?? formerly);
    const escalation = recorded && escalationOf(recorded, element, !recordedElement);
    if (escalation) return { explain: () => escalation };
    const lasting =
      usesRef(target) || (healed && renames) ? await lastingTarget(worlds, element, purpose, values) : undefined;
    const unchanged = recordedElement && !healed && recordedElement.fingerprint.name === element.name;
    const fingerprint = unchanged
      ? recordedElement.fingerprint
      : await fingerprintElement(worlds, lasting ?? target, purpose, element);
    const was = recordedElement?.fingerprint.place;
    const place = at && (was ?? (await element.world.call("traitsAt", element.id, at, "drag" in this.#action)));
    const identity = {
      fingerprint: fingerprint && place ? { ...fingerprint, place } : fingerprint,
      healed,
      lastingTarget: lasting,
    };
    return { value: { element: { ...element, was: at && was }, identity } };
  }

  async #destination(target: Target, at: Place | undefined): Promise<Attempt<Located>> {
    const found = await this.#identify(target, "look", this.#options.recorded?.destination, at);
    if (!("value" in found)) return found;
    this.#known.destination = found.value.identity;
    return { value: found.value.element };
  }

  /** A dialog that opens meanwhile ends it well, since that may be what it was for. */
  async #pause(duration: string): Promise<void> {
    await pause(milliseconds(duration), this.#operation.signal).catch((error: unknown) => {
      if (!(error instanceof DialogOpen)) throw error;
    });
  }

  async #check(action: ActionOf<"wait" | "expect">): Promise<void> {
    await this.#nameLastingly();
    await this.#operation.retry("wait" in action ? "target" : "assertion", async () => {
      await dismissOverlays(this.#context, this.#operation.signal);
      return tryCheck(this.#context, action, this.#operation.signal, this.#images);
    });
    await this.#noteImage();
  }

  async #extract(subject: ActionOf<"extract">["extract"]): Promise<void> {
    const { worlds, stepLog } = this.#context;
    const reading = { recent: false, anyStatus: false, body: true, signal: this.#operation.signal };
    await this.#nameLastingly();
    this.#known.output = await this.#operation.retry<unknown>("target", () => {
      if (typeof subject === "object" && "download" in subject)
        return stepLog.downloads.keep(subject.download, this.#options.downloadFolder);
      return typeof subject === "object" && "response" in subject
        ? readResponse(stepLog.network.answers.all, subject, reading)
        : extract(worlds, subject, stepLog.passing.recent, this.#images);
    });
    await this.#noteImage();
  }

  /** A replay reads images only for a step whose take says that its words were in one. */
  async #noteImage(): Promise<void> {
    const image = this.#images?.found[0];
    if (image) this.#known.element = { fingerprint: await fingerprintOf(image).catch(unlessGone) };
  }

  /** For actions that find their elements by themselves. */
  async #nameLastingly(): Promise<void> {
    const target = targetOf(this.#action);
    const [element] = target !== undefined && usesRef(target) ? await locate(this.#context.worlds, target, "look") : [];
    if (element)
      this.#known.element = {
        lastingTarget: await lastingTarget(this.#context.worlds, element, "look", this.#options.values),
      };
  }

  async #setChecked(target: Target, wanted: boolean): Promise<void> {
    let clicked: Located | undefined;
    const isChecked = async ({ world, id }: Located): Promise<boolean | undefined> =>
      (await world.call("state", id))?.checked;
    await this.#on(target, "check", async (element) => {
      const checked = await isChecked(element);
      if (checked === undefined)
        return { explain: () => `${describeMatch(element)} is not something that can be checked.` };
      if (checked === wanted) return DONE;
      if (element.role === "radio" && !wanted)
        throw new ActionError("target", "A radio button cannot be unchecked. Check another one of its group.");
      clicked = element;
      return this.#context.input.click(element, {}, this.#operation);
    });
    // The click is never repeated. A box that has left the page, as a finished to-do may, did take it.
    await this.#operation.retry("target", async () => {
      const element = clicked;
      const checked = element && (await isChecked(element).catch(unlessGone));
      if (!element || checked !== !wanted) return DONE;
      return { explain: () => `${describeMatch(element)} was clicked, and is still ${wanted ? "not " : ""}checked.` };
    });
  }

  async #scroll({ scroll: direction, in: region, until, position, timeout }: ActionOf<"scroll">): Promise<void> {
    const { worlds, stepLog } = this.#context;
    const scroll = async ({ world, id }: Pick<Located, "world"> & { id?: number }): Promise<Attempt<void>> => {
      if (position) {
        this.#operation.touch();
        return { value: await world.call("scrollToPosition", position, id) };
      }
      if (until === undefined) {
        const moved = await world.call("scroll", direction, id);
        this.#operation.touch();
        if (!moved) stepLog.note("no-room", direction);
        return DONE;
      }
      this.#operation.touch();
      const operation =
        timeout === undefined ? new Operation(SCROLL_UNTIL_TIMEOUT_MS, this.#operation.signal) : this.#operation;
      const seek = async (): Promise<Located | undefined> => namedBy(until, await locate(worlds, until, "look"))[0];
      const found = await scrollUntil(this.#context, { world, id }, direction, seek, operation);
      if (found) return { value: await found.world.call("centre", found.id) };
      const far = operation.elapsed > operation.timeout ? `for ${formatDuration(operation.timeout)}` : "to the end";
      throw new ActionError(
        "target",
        `Scrolled ${direction} ${far}, and ${await explainMissing(worlds, until, "look")}`,
      );
    };
    if (region !== undefined) return this.#on(region, "look", scroll);
    await this.#nameLastingly();
    return this.#operation.retry("target", () => scroll({ world: worlds.top() }));
  }
}
