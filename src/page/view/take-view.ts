import * as z from "zod";
import { InputError } from "../../base/errors.ts";
import { NAVIGATION_TIMEOUT_MS, STEP_TIMEOUT_MS } from "../../rules/limits.ts";
import { ABANDONED } from "../../schema/events.ts";
import { type Target, standingTargetSchema } from "../../schema/target.ts";
import { check } from "../../schema/validation.ts";
import type { SecretSource } from "../app-window.ts";
import { capture, screenshot } from "../capture/capture.ts";
import { intoTab, snapshotFrames, type TabSnapshot } from "../capture/walk-frames.ts";
import { ActionError } from "../errors.ts";
import { locate } from "../locate/locate.ts";
import { findOne } from "../locate/resolve-target.ts";
import { Operation } from "../operation.ts";
import type { WindowContext } from "../window-context.ts";
import type { SnapshotRequest } from "../world/api.ts";
import { type View, viewOf } from "./format-view.ts";

export interface ViewOptions {
  /** Only this region: a dialog, a table, a row or any other element. */
  within?: Target;
  /** Only the rows, blocks and controls that have this text, wherever in the page they are. */
  search?: string;
  /** Adds a picture of the viewport, with the refs drawn on it. */
  screenshot?: boolean;
  /** If `false`, nothing is drawn on the picture, and it is never scaled down. */
  marks?: boolean;
  /** Writes each control's box into the text too. */
  boxes?: boolean;
}

const WIDEST_MARKED_PICTURE = 1280;
const REGIONS = /dialog|group|region|form|table|grid|list|menu$|navigation|complementary|tabpanel|toolbar|tree$/;

const optionsSchema = z.strictObject({
  within: standingTargetSchema.optional(),
  search: z.string().regex(/\S/, "cannot be empty").optional(),
  screenshot: z.boolean().optional(),
  marks: z.boolean().optional(),
  boxes: z.boolean().optional(),
});

export function parseViewOptions(options: unknown): ViewOptions {
  const checked = check(optionsSchema, options);
  if (!checked.ok) throw new InputError("invalid-view", checked.problem.message);
  return checked.value;
}

export async function takeView(context: WindowContext, options: ViewOptions, source?: SecretSource): Promise<View> {
  const { worlds, dialogs } = context;
  const { within, search, screenshot: withPicture, marks = true, boxes } = parseViewOptions(options);
  const timeout = within === undefined ? NAVIGATION_TIMEOUT_MS : STEP_TIMEOUT_MS;
  return new Operation(timeout, dialogs.signal).retry(within === undefined ? "navigation" : "target", async () => {
    // A word means the region of that name, and not the heading that gives it the name.
    const named = typeof within === "string" ? await locate(worlds, { name: within }, "look") : [];
    const [region] = named.filter(({ role }) => REGIONS.test(role));
    const found = region
      ? { value: { element: region } }
      : within === undefined
        ? undefined
        : await findOne(worlds, within, "look");
    if (found && !("value" in found)) return found;
    const { world = worlds.top(), id: root } = found?.value.element ?? {};
    const request = { for: "view" as const, secrets: source?.patterns ?? [] };
    const snapshot = await snapshotFrames(worlds, world, { ...request, root, search });
    // A frame knows neither the page's address nor its own place in the viewport.
    const whole = world.isTop ? snapshot : await snapshotFrames(worlds, worlds.top(), request);
    for (const { url, title, items } of new Set([snapshot, whole]))
      source?.learn({ credentials: context.stepLog.takeCredentials(), shown: { url, title, layout: items } });
    const secrets = source?.patterns ?? [];
    const refOf = ({ world, id = 0 }: TabSnapshot["items"][number]): string => worlds.refOf({ world, id });
    const inTab = await intoTab(world);
    const items = snapshot.items.map((item) => ({ ...item, box: inTab(item.box) }));
    const view = viewOf({ ...snapshot, items, url: whole.url, title: whole.title }, refOf, search, boxes);
    if (!withPicture) return { value: view };
    const scale = marks ? Math.min(1, WIDEST_MARKED_PICTURE / whole.viewport[0]) : 1;
    const picture = await pictureOf(context, marks ? view.elements : [], whole, secrets, scale);
    return { value: { ...view, screenshot: picture, ...(scale < 1 && { screenshotScale: scale }) } };
  });
}

async function pictureOf(
  context: WindowContext,
  elements: View["elements"],
  { items, abandoned }: TabSnapshot,
  secrets: SnapshotRequest["secrets"],
  scale: number,
): Promise<Uint8Array> {
  if (abandoned) throw new ActionError("navigation", ABANDONED);
  const { signal } = context.dialogs;
  const png =
    secrets.length > 0 ? (await capture(context, { secrets }, signal)).png : await screenshot(context, signal);
  if (!png) throw new ActionError("navigation", "The window draws no frames. Is it minimised?");
  const shown = new Set(elements.map(({ ref }) => ref));
  const labels = items.flatMap(({ world, id = 0, box, offscreen }) => {
    const text = world.refs.get(id) ?? "";
    return shown.has(text) && !offscreen ? [{ box, text }] : [];
  });
  return Buffer.from(await context.worlds.top().call("annotate", png.toString("base64"), labels, scale), "base64");
}
