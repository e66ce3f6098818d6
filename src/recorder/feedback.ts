// What came of a step, for whoever decides on the next one.
import { groupBy } from "../base/pairing.ts";
import { quote, shorten, squash } from "../base/text.ts";
import { withoutOrigin } from "../base/url.ts";
import type { WindowState } from "../page/app-window.ts";
import { describeMatch } from "../page/locate/explain-miss.ts";
import { type Action, onlyLooks } from "../schema/action.ts";
import { type EventCode, feedbackOf, hasEvent, type StepEvent } from "../schema/events.ts";
import { type Box, describeExit, type Evidence, hasFailed, isApiCall, type LayoutItem } from "../schema/evidence.ts";
import { isProgramAddress } from "../schema/programs.ts";
import type { Step } from "../take/records.ts";
import { byPlace, pairItems, type RowItem, what, withRows } from "./pair-items.ts";
import { redactSeen } from "./secrets/redaction.ts";
import type { Secrets } from "./secrets/secrets.ts";

const LISTED_AT_MOST = 6;
const ORDER_LISTED = 12;
/** These are told before other things that came or went, which are mostly their content. */
const PROMINENT = /dialog|alert|^menu$|^listbox$/;
const CHECKABLE = /checkbox|radio|switch/;

/** Tells each step against the last one that showed the viewport. */
export class FeedbackWriter {
  readonly #secrets: Secrets;
  /** `version` is that of the secrets which are out of it. */
  #last: { evidence: Evidence; scrolled: number; version: number } | undefined;

  constructor(secrets: Secrets) {
    this.#secrets = secrets;
  }

  describe(action: Action, step: Step, { changed, scrolled = 0 }: WindowState): StepEvent[] {
    const { evidence, outcome, events } = step;
    const [last, { version }] = [this.#last, this.#secrets];
    const shows = !("checkpoint" in action) && evidence.viewport[0] > 0;
    if (shows) this.#last = { evidence, scrolled, version };
    const told = happenings(evidence);
    if (!last || !shows) return told;

    const before = last.version === version ? last.evidence : redactSeen(last.evidence, this.#secrets);
    const moved = before.url !== evidence.url;
    const shift = moved || "scroll" in action || "wheel" in action ? 0 : scrolled - last.scrolled;
    const place = `${shorten(evidence.url, 200)}${evidence.title && `, ${quote(evidence.title)}`}`;
    const retitled = listed("retitled", before.title === evidence.title ? [] : [quote(evidence.title)]);
    const gone = (evidence.passing ?? [])
      .filter(({ until, floats }) => floats && until !== undefined)
      .map(({ text }) => text);
    const ticking = [...before.layout, ...evidence.layout].filter(({ ticked }) => ticked !== undefined);
    const shown = { ...evidence, layout: withRows(evidence.layout) };
    const all = [
      ...(moved ? listed("navigated", [place]) : retitled),
      ...told,
      ...differences(
        withoutTexts({ ...before, layout: withRows(before.layout) }, gone, ticking),
        withoutTexts(shown, evidence.toasts, ticking),
        { shift, isStill: scrolled === last.scrolled && !("scroll" in action || "wheel" in action) },
        fieldSetUnseen(action, { ...step, evidence: shown }),
      ),
    ];
    if (all.length + feedbackOf(events).length > 0 || onlyLooks(action) || outcome.status !== "done") return all;
    if (evidence.requests.some(({ type, background }) => type === "document" && !background))
      return [{ code: "reloaded" }];
    if (changed === "content") {
      const moves = listed("moved", displaced(before, evidence, shift));
      return moves.length > 0 ? moves : [{ code: "changed-out-of-sight" }];
    }
    // A pointer or the focus changes pixels without any doing of the page.
    const drawn = changed === "attributes" || "scroll" in action || "wheel" in action;
    return [{ code: drawn && before.frame !== evidence.frame ? "restyled" : "nothing-happened" }];
  }
}

/** The field that an action has scrolled to and set. No earlier layout has it, so comparing two would not tell of it. */
function fieldSetUnseen(action: Action, step: Step): LayoutItem | undefined {
  const { boxAfter, fingerprint, evidence, outcome } = step;
  if (!boxAfter || !fingerprint || outcome.status !== "done" || !hasEvent(step, "touched")) return undefined;
  const { role, name } = fingerprint;
  const sets = CHECKABLE.test(role) ? !("hover" in action) : ["fill", "type", "select"].some((key) => key in action);
  const alike = evidence.layout.filter((item) => sets && item.role === role && overlap(item.box, boxAfter));
  return alike.find((item) => item.name === name) ?? alike[0];
}

function stateInWords({ role, states = [], value, text }: LayoutItem): string {
  if (CHECKABLE.test(role)) return states.includes("checked") ? "is checked" : "is not checked";
  return value || text ? `holds ${quote(value || text || "")}` : "is empty";
}

/** A toast is told as one, and its going is no news. Nor is a clock's ticking. */
function withoutTexts(evidence: Evidence, messages: string[], ticking: LayoutItem[]): Evidence {
  const floating = new Set(evidence.passing?.filter(({ floats }) => floats).map(({ text }) => text));
  const isTold = ({ role, text = "" }: LayoutItem): boolean =>
    role === "text" && messages.some((message) => message === text || (floating.has(text) && message.includes(text)));
  const ticks = ({ role, box }: LayoutItem): boolean =>
    ticking.some((one) => one.role === role && overlap(one.box, box));
  return { ...evidence, layout: evidence.layout.filter((item) => !isTold(item) && !ticks(item)) };
}

const overlap = ([x, y, width, height]: Box, [left, top, across, down]: Box): boolean =>
  left < x + width && x < left + across && top < y + height && y < top + down;

function listed(code: EventCode, told: string[], atMost = LISTED_AT_MOST): StepEvent[] {
  const counts = new Map<string, number>();
  for (const one of told) counts.set(one, (counts.get(one) ?? 0) + 1);
  const shown = [...counts].slice(0, atMost).map(([one, count]) => (count > 1 ? `${one} ×${count}` : one));
  const more = counts.size > shown.length ? ` and ${counts.size - shown.length} more` : "";
  return shown.length > 0 ? [{ code, details: [shown.join(", ") + more] }] : [];
}

function happenings(evidence: Evidence): StepEvent[] {
  const { dialogs, toasts, validations, requests, console, windows, downloads, exit } = evidence;
  const request = ({ method, url, status, error }: Evidence["requests"][number]): string =>
    `${method} ${shorten(withoutOrigin(url), 100)} (${error ?? status ?? "unanswered"})`;
  const own = requests.filter(({ background }) => !background);
  const long = (text: string): string => quote(text, 160);
  return [
    ...listed(
      "dialog",
      dialogs.map(({ type, message, buttons }) =>
        [type, message && long(message), buttons && `with the buttons ${buttons.map(long).join(" / ")}`]
          .filter(Boolean)
          .join(" "),
      ),
    ),
    ...listed("toast", toasts.map(long)),
    ...listed("invalid", validations.map(long)),
    ...listed("request-failed", own.filter(hasFailed).map(request)),
    ...listed("sent", own.filter((one) => isApiCall(one) && !hasFailed(one)).map(request)),
    ...listed(
      "console-error",
      console.map(({ text }) => long(text.split(/\n\s+at /)[0] ?? "")),
    ),
    ...listed(
      "new-window",
      windows.map((url) => shorten(url, 100)),
    ),
    ...listed("exited", exit ? [describeExit(exit)] : []),
    ...listed(
      isProgramAddress(evidence.url) ? "saved" : "download",
      downloads.map(({ name }) => quote(name)),
    ),
  ];
}

/** What a person would mention: texts, and whatever has a name or a state. A control's own words count once. */
function mentionable({ layout }: Evidence): LayoutItem[] {
  const names = new Set(layout.map(({ name }) => squash(name ?? "")));
  return layout.filter(({ role, name, text, value, states }) =>
    role === "text"
      ? !names.has(squash(text ?? ""))
      : (name ?? value ?? states) !== undefined || /dialog|checkbox|radio|switch/.test(role),
  );
}

const describe = (item: LayoutItem): string =>
  item.role === "text" ? quote(item.text ?? "", 100) : describeMatch({ name: "", ...item });

/** What is in a place where it was not before, with or without the action's own scrolling. */
function displaced(before: Evidence, after: Evidence, shift: number): string[] {
  const [earlier, later] = [groupBy(mentionable(before), describe), groupBy(mentionable(after), describe)];
  const hasMoved = (item: LayoutItem): boolean => {
    const [was, twin] = earlier.get(describe(item)) ?? [];
    if (!was || twin || later.get(describe(item))?.length !== 1) return false;
    const [x, y] = was.box;
    // A box ends where the viewport does, so at its top edge a scroll shows as less than it was.
    const isCut = shift !== 0 && Math.min(y, item.box[1]) <= 0;
    return !isCut && [0, shift].every((by) => Math.hypot(item.box[0] - x, item.box[1] - y + by) > 4);
  };
  return mentionable(after).filter(hasMoved).sort(byPlace).map(describe);
}

/** `shift` is how far the action scrolled to get at its target. What that alone brought or took away is left out. */
function differences(
  before: Evidence,
  after: Evidence,
  { shift, isStill }: { shift: number; isStill: boolean },
  set: LayoutItem | undefined,
): StepEvent[] {
  const shifted = <Item extends LayoutItem>(item: Item): Item => ({
    ...item,
    box: item.box.with(1, item.box[1] - shift),
  });
  const rows = new Map(before.layout.map(({ row }: RowItem) => [row, row && shifted(row)]));
  const earlier = mentionable(before)
    .map((item: RowItem) => ({ ...shifted(item), row: rows.get(item.row) }))
    // A field that was only covered is in the earlier layout too.
    .filter(({ role, name, box }) => !set || role !== set.role || name !== set.name || !overlap(box, set.box));
  const others = mentionable(after).filter((item) => item !== set);
  const samePage = before.url === after.url;
  const { pairs, gone, added, reordered, keyOf } = pairItems(earlier, others, { samePage, isStill });
  const inSight = (items: LayoutItem[], offset: number): string[] =>
    items
      .filter(({ box: [, y, , height] }) => y + offset + height > 0 && y + offset < after.viewport[1])
      .sort((a, b) => Number(PROMINENT.test(b.role)) - Number(PROMINENT.test(a.role)))
      .map(describe);
  const changes = pairs.flatMap(([was, is]) => {
    const key = keyOf(is);
    const row = key && key !== is ? ` in ${quote(key.name ?? key.text ?? "", 60)}` : "";
    if (what(was) !== what(is)) return `${describe(was)} is now ${describe(is)}${row}`;
    const [had, has] = [was.states ?? [], is.states ?? []];
    const news = [
      ...has.filter((one) => !had.includes(one)).map((one) => `is ${one}`),
      ...had.filter((one) => !has.includes(one)).map((one) => `is no longer ${one}`),
      ...(was.value === is.value ? [] : [is.value ? `holds ${quote(is.value)}` : "is empty"]),
      // A control at the edge of the viewport may show nothing of its own name.
      ...((was.text ?? was.name) === (is.text ?? is.name) ? [] : [`shows ${quote(is.text ?? "")}`]),
    ];
    return news.length > 0 ? `${describe(is)}${row} ${news.join(" and ")}` : [];
  });
  return [
    ...listed("appeared", inSight(added, shift)),
    ...listed("changed", set ? [`${describe(set)} ${stateInWords(set)}`, ...changes] : changes),
    ...listed("went", inSight(gone, 0)),
    ...listed("moved", reordered.map(describe), ORDER_LISTED),
  ];
}
