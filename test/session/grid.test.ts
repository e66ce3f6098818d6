import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { launch, replay } from "../../src/index.ts";
import { launchSession } from "../../src/session/launch/launch.ts";
import { readTake } from "../../src/take/reader.ts";
import { sametake, start } from "../support/command.ts";
import { bytesOf, FILES_PAGE, filesFlow } from "../support/files-page.ts";
import { folderWith } from "../support/folder.ts";
import { serve } from "../support/site.ts";
import { standInHub } from "./stand-in-hub.ts";

const SHOP = `<button onclick="fetch('/ship', { method: 'POST' })">Ship</button><button onclick="fetch('/look')">Look</button>
  <script>document.write("<p>" + (document.cookie || "First visit")); document.cookie = "seen=1"</script>`;
const flow = (url: string, ...steps: object[]) => JSON.stringify({ url, viewport: "480x320", steps });

test("a take is recorded through the address that was given, with its files, and replays in a launched browser", async () => {
  const [own, served] = [bytesOf(2000), bytesOf(3000)];
  const site = await serve({ "/": FILES_PAGE, "/report.bin": (response) => response.end(served) });
  const hub = await standInHub();
  const folder = folderWith({ "a.json": filesFlow(site.url, own, served), "größe.bin": own });
  const flags = ["--grid-capability", "browserVersion=140", "--wire", "--browser-arg=--lang=en-GB"];
  const { status, stdout, stderr } = await sametake(folder, ["record", "a.json", ...flags], { SAMETAKE_GRID: hub.url });
  expect([status, hub.sessions.size], stderr).toEqual([0, 0]);
  expect(hub.wishes).toMatchObject([
    {
      browserVersion: "140",
      "goog:chromeOptions": { args: expect.arrayContaining(["--disable-lcd-text", "--lang=en-GB"]) },
    },
  ]);
  expect(readdirSync(hub.disk).sort()).toEqual(["größe.bin", "report.bin", "sametake-downloads"]);
  const take = join(folder, "a.take");
  expect(stdout + stderr + JSON.stringify(readTake(take).header) + readFileSync(take, "latin1")).not.toContain(
    "sesame",
  );
  expect((await replay(take)).verdict).toBe("passed");
});

test("a take whose node dies is run again only if it writes nothing, also with retries, and workers share a full Grid", async () => {
  const site = await serve({ "/": SHOP, "/look": {}, "/ship": {} });
  const hub = await standInHub(1);
  const folder = folderWith({
    "look.json": flow(site.url, { expect: "First visit" }, { click: "Look" }),
    "ship.json": flow(site.url, { expect: "First visit" }, { click: "Ship" }),
  });
  // In a browser that is attached to, each take of several workers has a context of its own.
  await using hosted = await launchSession({ port: 0 });
  const endpoint = (await hosted.process!.listening())!;
  expect((await sametake(folder, ["record", ".", "--attach", endpoint, "--workers", "2"])).status).toBe(0);

  for (const path of ["/look", "/ship"])
    site.routes[path] = () => {
      site.routes[path] = {};
      return hub.killNodes();
    };
  site.log.length = 0;
  const { takes } = await replay(folder, { grid: hub.url, workers: 2, pixels: false, retries: 1 });
  expect(takes).toMatchObject([
    { verdict: "passed", notices: expect.arrayContaining([expect.stringContaining("run again in a new session")]) },
    { error: { code: "disconnected", message: expect.stringContaining("not run again, since step 2 sends POST") } },
  ]);
  expect([site.log.filter(({ method }) => method === "POST").length, hub.sessions.size]).toEqual([1, 0]);
});

test.each(["SIGTERM", "SIGKILL"] as const)("the session is deleted after %s", async (signal) => {
  const [site, hub, temporary] = [await serve({}), await standInHub(), folderWith()];
  const folder = folderWith({ "a.json": flow(site.url, { expect: "Never" }) });
  const run = start(folder, ["record", "a.json", "--grid", hub.url], { TMPDIR: temporary });
  site.routes["/"] = () => (run.child.kill(signal), "<p>Open");
  await run.ended;
  await expect.poll(() => [hub.wishes.length, hub.sessions.size, readdirSync(temporary)]).toEqual([1, 0, []]);
});

test("what keeps a Grid from giving a browser is told, without its password", async () => {
  const { url } = await standInHub(0);
  const refusal = (grid: string, more = {}) => launch({ grid, ...more }).then(String, ({ message }) => message);
  const name = `The Grid at ${new URL(url).origin}`;
  expect(await refusal(url)).toBe(`${name} answered 500. New session request timed out`);
  expect(await refusal(url.replace("open", "shut"))).toContain(`${name} answered 401. Give it a user and a password`);
  expect(await refusal(url.replace("/team", ""))).toContain(`${name} answered 404. Check its address`);
  expect(await refusal(url.replace("http", "ftp"))).toContain("is an http or https URL");
  expect(await refusal(url, { profile: "own" })).toContain('does not go with "profile"');
});
