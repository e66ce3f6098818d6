// The planner that visits every page of an app.
import { quote } from "../base/text.ts";
import type { Steps } from "../flow/failure.ts";
import { isChange } from "../rules/writes.ts";
import { hasEvent } from "../schema/events.ts";
import { isApiCall, type Request } from "../schema/evidence.ts";
import type { Avoidance } from "./avoid.ts";
import { type CrawlItem, Frontier, type Limits, type Skip } from "./frontier.ts";
import type { NavigationStep, Navigator, Position } from "./navigator.ts";
import type { Link } from "./page-links.ts";

const NOT_FOUND = /^(error )?404( ?[-–:|]? ?(page )?not found)?[.!]?$|^(oo+ps\W+)?(page )?not found[.!]?$/i;

/** The first try of a link or an entry. One that showed no new page counts only if it went wrong. */
export interface Visit {
  steps: [first: number, last: number];
  isPage: boolean;
  /** Where a link led, which a page that could not be opened does not tell. */
  href: string | undefined;
  /** The names of what was pressed to get there. */
  trail: string[];
  from: string | undefined;
  looks: "blank" | "not-found" | undefined;
}

/** What only the planner knows: which steps were first visits, and how their pages looked. */
export interface Crawl {
  visits: Visit[];
  skipped: Skip[];
  notices: string[];
}

const trailOf = (item: CrawlItem | undefined): string[] => (item ? [...trailOf(item.after), item.link.name] : []);
const isUsable = ({ links }: Position, key: string): boolean => links.get(key)?.usable === true;

/** Whether `one` shows a part of a menu that `other` does not. */
const showsMore = (one: Position, other: Position): boolean =>
  [...one.links].some(([key, link]) => link.inMenu && link.usable && !isUsable(other, key));

const wasHeld = ({ method, url, requestBody, type }: Request): boolean =>
  isChange(method, url, requestBody, type === "document");

const isPost = (request: Request): boolean =>
  request.method === "POST" && !request.background && (isApiCall(request) || request.type === "document");

const describeRequest = ({ method, url }: Request): string => `${method} ${URL.parse(url)?.pathname}`;

export class Patrol {
  readonly #navigator: Navigator;
  readonly #avoidance: Avoidance;
  readonly #limits: Limits;
  readonly #frontier: Frontier;
  readonly #visits: Visit[] = [];
  readonly #notices = new Set<string>();
  readonly #addresses = new Set<string>();
  /** For pages that have no address of their own. */
  readonly #contents = new Set<string>();

  constructor(navigator: Navigator, avoidance: Avoidance, limits: Limits) {
    this.#navigator = navigator;
    this.#avoidance = avoidance;
    this.#limits = limits;
    this.#frontier = new Frontier(avoidance, limits);
  }

  async *run(): Steps<Crawl> {
    const [navigator, frontier] = [this.#navigator, this.#frontier];
    const deadline = performance.now() + this.#limits.maxTime;
    const notices = this.#notices;
    this.#note(yield* navigator.begin(), undefined);
    for (let item: CrawlItem | undefined; (item = frontier.next((url) => this.#addresses.has(url)));) {
      const isFull = this.#visits.filter(({ isPage }) => isPage).length >= this.#limits.maxPages;
      const limit = isFull ? "--max-pages" : performance.now() > deadline ? "--max-time" : undefined;
      if (limit) {
        frontier.skip(item, `is beyond ${limit}`);
        notices.add(`The patrol stopped at ${limit}, so there may be more pages than it lists.`);
      } else yield* this.#try(item);
    }
    // A take that ends in a failed step is a failed one, and a replay would fail there too.
    if (navigator.last.outcome.status === "failed") yield* navigator.goHome();
    return { visits: this.#visits, skipped: frontier.skipped, notices: [...notices] };
  }

  async *#try(item: CrawlItem): Steps<void> {
    const navigator = this.#navigator;
    const move = yield* navigator.follow(item);
    if (!move) return this.#frontier.skip(item, "could not be reached or pressed");
    const { before, step } = move;
    const stayed = navigator.position.url === before.url;
    if (step.evidence.downloads.length > 0) return this.#frontier.skip(item, "turned out to be a download");
    if (stayed && hasEvent(step, "left-app", "window-left-app"))
      return this.#frontier.skip(item, "leads out of the app");
    if (hasEvent(step, "sign-out-stopped")) return this.#frontier.skip(item, "signs out");
    const { requests } = step.evidence;
    const held = requests.find((request) => !request.background && wasHeld(request));
    if (held && (stayed || held.type === "document") && item.how === "click") {
      this.#frontier.skip(item, "tried to change data");
      // The page believes that it did.
      return yield* navigator.goHome();
    }
    if (held) this.#notices.add(`${describeRequest(held)} was held back after ${quote(item.link.name)}.`);
    const isPage = this.#note(move, item);
    // Pages also read with POST, so that counts only where no page came of it.
    const sent = isPage ? undefined : requests.find((request) => isPost(request) && !wasHeld(request));
    if (sent)
      this.#notices.add(
        `${quote(item.link.name)} sent ${describeRequest(sent)}. If that changes data, leave it out with --exclude.`,
      );
    const closedMenu = showsMore(before, navigator.position) && !showsMore(navigator.position, before);
    // It was the heading of an open group, whose entries are yet to be tried.
    if (stayed && !isPage && closedMenu && item.how === "click" && item.link.href === undefined)
      if (!item.link.submenu && isUsable(navigator.position, item.key)) yield* navigator.follow(item);
  }

  /** Notes what a move led to and the links on from there. Says whether that is a new page. */
  #note({ before, step, lastIndex }: NavigationStep, item: CrawlItem | undefined): boolean {
    const now = this.#navigator.position;
    const { url, content, heading } = now;
    const href = item?.how === "click" ? item.link.href : undefined;
    const failed = step.outcome.status === "failed";
    const swapped = url === before.url && content !== before.content && item?.how === "click" && !item.link.submenu;
    // Every page that the browser could not load has the same address.
    const isPage =
      failed || !this.#avoidance.isOwn(url)
        ? href !== undefined || !item
        : !this.#addresses.has(url) || (swapped && !this.#contents.has(`${url} ${content}`));
    this.#addresses.add(url).add(href ?? url);
    this.#contents.add(`${url} ${content}`);

    // A first page may be nothing but its menu.
    const isBlank = content === "" && (item !== undefined || now.links.size === 0);
    const looks = !isPage || failed ? undefined : isBlank ? "blank" : NOT_FOUND.test(heading) ? "not-found" : undefined;
    this.#visits.push({ steps: [step.index, lastIndex], isPage, href, trail: trailOf(item), from: item?.from, looks });

    const moved = isPage || url !== before.url;
    const depth = (item?.depth ?? 0) + (moved ? 1 : 0);
    const revealed = (key: string): boolean => item !== undefined && isUsable(now, key) && !isUsable(before, key);
    const finding = { after: item, from: moved || !item ? url : item.from, depth };
    if (this.#avoidance.isOwn(url)) this.#frontier.add(now.links, finding, (key) => !moved && revealed(key));
    if (item) this.#frontier.add(windowsOf(step.evidence.windows, item.link), { ...item }, () => false);
    return isPage;
  }
}

/** What an entry opened in a window of its own is visited like a link. */
function windowsOf(urls: string[], opener: Link): Map<string, Link> {
  const links = urls.filter((url) => /^https?:/.test(url));
  return new Map(links.map((href) => [href, { ...opener, href, key: href, usable: false, submenu: undefined }]));
}
