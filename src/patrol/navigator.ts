import { quote } from "../base/text.ts";
import { originOf } from "../base/url.ts";
import type { Steps } from "../flow/failure.ts";
import type { PageLinks } from "../page/world/patrol-api.ts";
import { pause } from "../protocol/cancel.ts";
import type { OwnTurn } from "../recorder/planner.ts";
import type { Action } from "../schema/action.ts";
import { literal } from "../schema/variables.ts";
import type { Step } from "../take/records.ts";
import type { CrawlItem } from "./frontier.ts";
import type { Link } from "./page-links.ts";

/** A page that asks again whenever it is answered is left after so many answers. */
const MOST_DIALOGS = 10;
/** A page may get its content from a socket or a long timer, which no step waits for. */
const BLANK_PATIENCE_MS = 1500;
const BLANK_RECHECK_MS = 100;
const LONGEST_HINTS = 4000;

/** Where a patrol stands. Its links are by their keys. */
export type Position = Omit<PageLinks, "links"> & { links: Map<string, Link> };

/** One action, with the steps that answered its dialogs. */
export interface NavigationStep {
  before: Position;
  step: Step;
  lastIndex: number;
}

const withoutHash = (url: string): string => url.replace(/#.*/s, "");

/** Gets from wherever the page is to an item, and takes it. */
export class Navigator {
  position: Position = { url: "", content: "", heading: "", links: new Map() };
  #turn: OwnTurn;
  readonly #readLinks: () => Promise<PageLinks<Link> | undefined>;
  readonly #startUrl: string;
  #home = "";
  /** The page that tabs and other local entries belong to, although they may change its address. */
  #owner = "";
  /** The addresses that were given time to fill. */
  readonly #awaited = new Set<string>();
  /** Such an app may lose its state at a load, and its server may not know its routes. So its links are clicked. */
  #routesInPage = false;

  constructor(turn: OwnTurn, readLinks: () => Promise<PageLinks<Link> | undefined>, startUrl: string) {
    this.#turn = turn;
    this.#readLinks = readLinks;
    this.#startUrl = startUrl;
  }

  get last(): Step {
    return this.#turn.last;
  }

  async *begin(): Steps<NavigationStep> {
    const move = yield* this.#arrive(false);
    this.#home = this.position.url;
    return move;
  }

  /** Gives nothing if the item does not show again. */
  async *follow(item: CrawlItem): Steps<NavigationStep | undefined> {
    const trail: CrawlItem[] = [];
    for (let one: CrawlItem | undefined = item; one; one = one.after) trail.unshift(one);
    const move = yield* this.#along(trail);
    if (move) return move;
    yield* this.goHome();
    const { href } = item.link;
    const again = yield* this.#along(trail);
    return again ?? (href === undefined || item.how === "hover" ? undefined : yield* this.#goto(href, "Visit a link."));
  }

  async *goHome(): Steps<void> {
    const reason = "Go back to the first page.";
    const { step } = yield* this.#goto(this.#home, reason);
    // A change of the hash alone leaves open whatever is open.
    if (step.outcome.status === "done" && !step.evidence.requests.some(({ type }) => type === "document"))
      yield* this.#do({ history: "reload" }, reason);
  }

  /** Begins as late in the trail as the page allows. */
  async *#along(trail: CrawlItem[]): Steps<NavigationStep | undefined> {
    const start = trail.findLastIndex((item) => this.#shown(item) ?? this.#addressOf(item));
    let move: NavigationStep | undefined;
    for (const item of start < 0 ? [] : trail.slice(start)) {
      const reason = `${item === trail.at(-1) ? "Try" : "Go by way of"} ${quote(item.link.name)}.`;
      const [link, address] = [this.#shown(item), this.#addressOf(item)];
      if (link) {
        const target = { ref: link.ref };
        move = yield* this.#do(item.how === "hover" ? { hover: target } : { click: target }, reason, link.local);
        const loaded = move.step.evidence.requests.some(({ type }) => type === "document");
        this.#routesInPage ||= !loaded && withoutHash(move.before.url) !== withoutHash(this.position.url);
        if (move.step.outcome.status === "done") continue;
      }
      if (address === undefined) return undefined;
      move = yield* this.#goto(address, reason);
    }
    return move;
  }

  #shown({ key, how, link: { name } }: CrawlItem): Link | undefined {
    const link = this.position.links.get(key);
    // Another link to the same address may stand here, and do more than lead there.
    return link?.usable && link.name === name && (link.effect === undefined || how === "hover") ? link : undefined;
  }

  /** For a link that may be opened by its address. */
  #addressOf({ link: { href, usable, effect }, how }: CrawlItem): string | undefined {
    return how === "click" && (!this.#routesInPage || !usable || effect === "window") ? href : undefined;
  }

  #goto(url: string, reason: string): Steps<NavigationStep> {
    const origin = originOf(this.#startUrl);
    const path = url.startsWith(`${origin}/`) ? url.slice(origin.length) : url;
    return this.#do({ goto: literal(path.startsWith("//") ? url : path) }, reason);
  }

  async *#do(action: Action, reason: string, isLocal = false): Steps<NavigationStep> {
    this.#turn = yield { action, reason, readOnly: true };
    return yield* this.#arrive(isLocal);
  }

  async #awaitLinks(): Promise<PageLinks<Link> | undefined> {
    const deadline = performance.now() + BLANK_PATIENCE_MS;
    let seen = await this.#readLinks();
    while (seen?.content === "" && !this.#awaited.has(seen.url) && performance.now() < deadline) {
      await pause(BLANK_RECHECK_MS, this.#turn.signal);
      seen = await this.#readLinks();
    }
    if (seen) this.#awaited.add(seen.url);
    return seen;
  }

  async *#arrive(isLocal: boolean): Steps<NavigationStep> {
    const [before, step] = [this.position, this.last];
    for (let count = 0; count < MOST_DIALOGS && this.last.evidence.dialogs[0]; count++) {
      const leaves = this.last.evidence.dialogs[0].type === "beforeunload";
      this.#turn = yield {
        action: { dialog: leaves ? "accept" : "dismiss" },
        reason: "A patrol agrees to nothing.",
        readOnly: true,
      };
    }
    const { links, ...page } = (await this.#awaitLinks()) ?? {
      url: this.last.evidence.url,
      content: "",
      heading: "",
      links: [],
    };
    if (!isLocal && page.url !== before.url) this.#owner = page.url;
    const byKey = new Map<string, Link>();
    for (const link of links) {
      const key = link.local ? `${this.#owner} ${link.key}` : link.key;
      const twin = byKey.get(key);
      // An icon may share its address with the link that says "Delete".
      const hints =
        twin && link.href !== undefined ? `${twin.name} ${twin.hints} ${link.name} ${link.hints}` : link.hints;
      byKey.set(key, { ...(twin?.usable ? twin : link), hints: hints.slice(-LONGEST_HINTS) });
    }
    this.position = { ...page, links: byKey };
    return { before, step, lastIndex: this.last.index };
  }
}
