import { readdirSync } from "node:fs";
import { join, sep } from "node:path";
import { defaultExclude, defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import { needsBrowser, needsPosix } from "./test/support/needs-browser.ts";

const FILES = readdirSync(join(import.meta.dirname, "test"), { recursive: true, encoding: "utf8" })
  .filter((path) => path.endsWith(".test.ts"))
  .map((path) => `test/${path.replaceAll(sep, "/")}`);
const UNIT_FILES = FILES.filter((path) => !needsBrowser(join(import.meta.dirname, path)));

/** The tests of desktop programs use those of Debian. */
const needsLinux = (path: string): boolean => /\/native[/.]/.test(path) && !UNIT_FILES.includes(path);
const LEFT_OUT = FILES.filter(
  (path) =>
    (process.platform !== "linux" && needsLinux(path)) ||
    (process.platform === "win32" && needsPosix(join(import.meta.dirname, path))),
);
if (LEFT_OUT.length > 0) console.warn(`Left out, since they need a POSIX system or Linux:\n  ${LEFT_OUT.join("\n  ")}`);

/** Whole flows on real apps take minutes, so they run with the benchmarks. */
const APP_FILES = "test/real-apps/*.test.ts";
/** A real Selenium Grid takes Java, network namespaces and minutes. */
const GRID_FILES = "test/real-grid/*.test.ts";

/** Vitest takes a short file for a quick one. These are short and slow, and would run alone at the end. */
const SLOW = /package\.test|manual/;

class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isSlow = ({ moduleId }: TestSpecification): number => Number(SLOW.test(moduleId));
    return (await super.sort(files)).sort((a, b) => isSlow(b) - isSlow(a));
  }
}

export default defineConfig({
  test: {
    projects: [
      // A unit test that finds another way to launch a browser fails with this name in its message.
      { extends: true, test: { name: "unit", include: UNIT_FILES, env: { SAMETAKE_BROWSER: "none-in-unit-tests" } } },
      {
        extends: true,
        test: { name: "browser", include: ["test/**/*.test.ts"], exclude: [...UNIT_FILES, APP_FILES, GRID_FILES] },
      },
      { extends: true, test: { name: "apps", include: [APP_FILES] } },
      { extends: true, test: { name: "grid", include: [GRID_FILES] } },
    ],
    exclude: [...defaultExclude, ...LEFT_OUT],
    globalSetup: "test/support/global-setup.ts",
    setupFiles: "test/support/check-leaks.ts",
    testTimeout: 120_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000 } },
    // Tests spend much of their time waiting for pages, so three keep two cores busy.
    maxWorkers: 3,
    // Loading the source anew for each file would take a tenth of the time. So each test undoes its stubs.
    isolate: false,
    restoreMocks: true,
    unstubEnvs: true,
    sequence: { sequencer: SlowFirst },
  },
});
