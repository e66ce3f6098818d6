import { mkdirSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { PNG } from "pngjs";
import { describe, expect, test, vi } from "vitest";
import { canBeDrawn, findDrawn, readDrawn } from "../../src/page/locate/drawn-text.ts";
import { installedLanguages } from "../../src/page/locate/ocr-languages.ts";
import { useBrowser } from "../support/browser.ts";
import { folderWith } from "../support/folder.ts";
import { serve } from "../support/site.ts";

const { open } = useBrowser();
const texts = (found) => found.map(({ text }) => text);

async function screenshotOf(html, width, height) {
  const { page } = await open(`<body style="margin: 0; font: 13px 'Liberation Sans', 'WenQuanYi Micro Hei'">${html}`);
  const { data } = await page.cdp.send("Page.captureScreenshot", { clip: { x: 0, y: 0, width, height, scale: 1 } });
  return Buffer.from(data, "base64");
}

test("only a target of words can be drawn", () => {
  const words = ["Save", { name: "Save" }, { contains: "Sa", nth: 1 }, { text: "Save", within: { css: "p" } }];
  const others = [" ", { role: "button", name: "Save" }, { css: "p" }, { nth: 0 }];
  expect([...words, ...others].filter((target) => canBeDrawn(target, "point"))).toEqual(words);
});

test("small print is read on any ground, in buttons and among grid lines", async () => {
  const html = `<style>td { border: 1px solid #ccc; padding: 1px 3px; width: 60px } div { padding: 8px }</style>
    <div><button>Save all</button> <button>Save</button> <label><input type=checkbox checked> Wrap lines</label></div>
    <div style="background: #223; color: #eee">Save <u style="margin: 40px">Print preview</u> red and red</div>
    <table style="border-collapse: collapse"><tr><td align=right>1250<td>Lamp<tr><td align=right>-37.5<td>Desk</table>
    <div style="font: bold 64px 'Liberation Sans'">Big Offer</div>`;
  const picture = PNG.sync.read(await screenshotOf(html, 420, 220));
  const saves = await findDrawn(picture, "save");
  expect(texts(saves)).toEqual(["Save", "Save"]);
  expect(saves.map(({ box: [x, y] }) => [x > 70, y > 35])).toEqual([
    [true, false],
    [false, true],
  ]);
  expect(texts(await findDrawn(picture, { contains: "red" }))).toEqual(["red", "red"]);
  for (const part of ["all", "125", "37.5", "Offer"]) expect(await findDrawn(picture, part)).toEqual([]);
  expect(texts(await readDrawn(picture)).filter((text) => text.length > 3)).toEqual(
    "Save all,Save,Wrap lines,Save,Print preview,red and red,1250,Lamp,-37.5,Desk,Big Offer".split(","),
  );
}, 60_000);

test("the languages of a pnpm project are used, without English", async () => {
  const require = createRequire(import.meta.url);
  const modules = join(folderWith({ "node_modules/.pnpm/s/node_modules/tesseract.js/index.js": "" }), "node_modules");
  mkdirSync(join(modules, "@tesseract.js-data"));
  for (const [code, name] of Object.entries({ fra: "tessdata-fra", chi_sim: "tessdata-chi-sim" }))
    symlinkSync(dirname(require.resolve(name)), join(modules, "@tesseract.js-data", code), "junction");
  const languages = installedLanguages(join(modules, ".pnpm/s/node_modules/sametake/index.js")).filter(({ folder }) =>
    folder.startsWith(modules),
  );
  expect(languages.map(({ code }) => code)).toEqual(["chi_sim", "fra"]);

  vi.resetModules();
  vi.doMock("../../src/page/locate/ocr-languages.ts", () => ({ installedLanguages: () => languages }));
  const drawn = await import("../../src/page/locate/drawn-text.ts");
  vi.doUnmock("../../src/page/locate/ocr-languages.ts");
  const html = `<p style="font-size: 16px; margin: 8px">Créer un reçu<br><br>全部保存<br><br>保存<br><br>打开新的文件`;
  const picture = PNG.sync.read(await screenshotOf(html, 200, 170));
  expect(texts(await drawn.readDrawn(picture))).toEqual(["Créer un reçu", "全部保存", "保存", "打开新的文件"]);
  expect(texts(await drawn.findDrawn(picture, "保存"))).toEqual(["保存"]);
  expect(await drawn.findDrawn(picture, { contains: "文件" })).toHaveLength(1);
}, 60_000);

describe("images", () => {
  const svg = (text) =>
    `<svg xmlns="http://www.w3.org/2000/svg" width="200" height="40"><text x="110" y="26" font-family="Liberation Sans" font-size="18">${text}</text></svg>`;
  const file = (type, body) => (response) => void response.writeHead(200, { "content-type": type }).end(body);
  const tell = (name) => `onclick="got.push('${name} ' + (event.offsetX > 100))"`;

  test("text in them is a target, in a recording and its replay", async () => {
    const sheet = await screenshotOf(`<p style="margin: 10px 0 0 110px; font-size: 18px">Order 4711`, 220, 40);
    const other = await serve({ "/a.png": file("image/png", sheet), "/b.svg": file("image/svg+xml", svg("Send")) });
    const page = await open({
      "/": `<script>got = []</script><img src=/c.svg ${tell("near")}><input type=image alt=Go src=${other.url}b.svg ${tell("input")}>
        <p style="height: 900px"></p><a href=#><img alt=Banner src=${other.url}a.png ${tell("far")}
        style="width: 220px; height: 120px; object-fit: contain; object-position: bottom"></a>`,
      "/c.svg": file("image/svg+xml", svg("Play")),
    });
    const timeout = "100ms";
    await page.do({ expect: "Play", value: "Play", timeout });
    await page.do({ extract: { contains: "4711" }, as: "order", timeout });
    await page.do({ hover: "Play", timeout });
    for (const click of ["Play", "Send", "Order 4711"]) await page.do({ click, timeout });
    expect(await page.state("got")).toEqual(["near true", "input true", "far true"]);
    expect(JSON.stringify((await page.finish()).steps[2].outcome)).toContain('"4711"');
    expect(await page.replay()).toMatchObject({ verdict: "passed", findings: [] });
  }, 60_000);

  test("none stands in for an element that is to come, or has gone", async () => {
    const logo = `<script>got = []</script><img src=/logo.svg ${tell("logo")}>`;
    const page = await open({
      "/": `${logo}<button hidden id=b onclick="got.push('button'); this.remove()">Save</button>`,
      "/logo.svg": file("image/svg+xml", svg("Save")),
    });
    await page.do({ expect: "Save", state: "hidden" });
    await page.do({ evaluate: "void setTimeout(() => { if (window.b) b.hidden = false }, 200)" });
    await page.do({ click: "Save", timeout: "1500ms" });
    await page.do({ expect: "Save", count: 0 });
    expect(await page.state("got")).toEqual(["button"]);
    await page.finish();
    page.site.routes["/"] = logo;
    expect((await page.replay()).findings).toContainEqual(expect.objectContaining({ index: 3, kind: "target" }));
  }, 60_000);
});
