import type { FlowJob } from "../flow/job.ts";
import type { Browser } from "../page/browser.ts";
import type { Page } from "../page/page.ts";
import { type OpenWindow, type PageSpec, Runner, type StartOptions } from "../runner/runner.ts";
import { mergeAccess } from "../schema/access.ts";

/** Gives each row a new page. Its rows share their cookies and storage until one fails, so that it signs in once. */
export class Worker implements AsyncDisposable {
  readonly #runner: Runner;
  #context: { browser: Browser; browserContextId: string } | undefined;
  /** Where a window that we did not open was at first, and whether a row has left it somewhere else. */
  #home: string | undefined;
  #isAstray = false;

  constructor(parent: Runner) {
    // A row that is under way is finished.
    this.#runner = new Runner({ ...parent.options, signal: undefined }, parent);
  }

  withWindow<T>(job: FlowJob, use: (opened: OpenWindow) => Promise<T>): Promise<T> {
    const start: PageSpec["start"] = (browser, options) => this.#open(browser, job, options);
    return this.#runner.withWindow({ ...job, prepare: false, start }, use);
  }

  /** Drops what a failed row may have left behind, such as a draft or half a sign-in. */
  async forget(): Promise<void> {
    const context = this.#context;
    [this.#context, this.#isAstray] = [undefined, true];
    if (!context) return;
    const { browser, browserContextId } = context;
    await browser.cdp.send("Target.disposeBrowserContext", { browserContextId }).catch(() => this.close());
  }

  /** The next row launches anew. */
  close(): Promise<void> {
    this.#context = undefined;
    return this.#runner.closeBrowsers();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#runner.close();
  }

  async #open(browser: Browser, job: FlowJob, options: StartOptions): Promise<Page> {
    const { program, url = program && "about:blank", settings } = job;
    if (url === undefined) {
      const back = this.#isAstray && !browser.session.launched ? this.#home : undefined;
      const page = await browser.current(settings, options, back);
      [this.#home, this.#isAstray] = [this.#home ?? page.url, false];
      return page;
    }
    const { useSignIn, proxy } = mergeAccess(settings.project, settings);
    // Each of these comes with a context of the page's own.
    if (!options.isolated || browser.session.isApp || useSignIn !== undefined || proxy)
      return browser.start(url, settings, options);
    this.#context ??= {
      browser,
      ...(await browser.cdp.send("Target.createBrowserContext", { disposeOnDetach: true })),
    };
    return browser.start(url, settings, { ...options, isolated: false, contextId: this.#context.browserContextId });
  }
}
