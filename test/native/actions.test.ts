import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openTake } from "../support/take.ts";
import { parcels, PASSED } from "./parcels.ts";

test("a form is filled with real input, in any script, and a typed password stays out of the take", async () => {
  const app = parcels([
    { fill: "Recipient", value: "Jürgen" },
    { type: "Recipient", value: " Größe 東京 ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ" },
    { fill: "Door code", value: "open-sesame-42" },
    { fill: "Copies", value: "12" },
    { select: "Carrier", option: "UPS" },
    { check: "Express" },
    { check: "Fragile" },
    { click: "Book" },
    { expect: "Carrier", value: "UPS" },
    { extract: "Copies", as: "copies" },
  ]);
  expect(await app.record("", "--learn")).toMatchObject({
    ...PASSED,
    outputs: { copies: "12" },
    stability: { cause: "native", runs: 0 },
  });
  expect(app.log()).toEqual(["booked Jürgen Größe 東京 ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ open-sesame-42 12 UPS True True"]);
  const { steps, header } = openTake(app.take);
  expect(steps[3].action.value).toBe("${password}");
  expect(JSON.stringify({ steps, header })).not.toMatch(/open-sesame|parcels\.py/);
});

test("menus, dialogs, windows, dragging and words that are only drawn", async () => {
  const app = parcels([
    { menu: "File > Print > Receipt" },
    { click: "Discard" },
    { dialog: "dismiss" },
    { click: "Discard" },
    { dialog: "accept" },
    { drag: "Parcel", to: "Van" },
    { click: "Return" },
    { click: "More" },
    { click: "Book", timeout: "100ms", optional: true },
    { click: "Insure" },
    { menu: "File > Tracking" },
    { click: "Track" },
    { window: "close" },
    { expect: "Track", state: "hidden" },
    { menu: "File > Print > Invoice", timeout: "200ms" },
  ]);
  const { findings } = await app.record();
  expect(findings).toEqual([
    expect.stringContaining('the menu "File > Print" has no "Invoice". It has "Label", "Receipt".'),
  ]);
  expect(app.log()).toEqual([
    "printed receipt",
    "answered nothing",
    "answered Discard",
    "loaded parcel",
    "stamped right",
    "insured",
    "tracked",
  ]);
  expect(
    openTake(app.take)
      .steps.at(-1)
      .evidence.layout.map(({ name }) => name),
  ).not.toContain("Receipt");
});

test("a row is scrolled to, in a short table by itself and in a long one on request", async () => {
  const app = parcels([
    { click: "P-19", clicks: 2 },
    { scroll: "down", in: "Archive", until: "A-14" },
    { extract: { role: "row", text: "A-14" }, as: "row" },
    { click: { text: "140 g", within: { role: "table", name: "Archive" } }, clicks: 2 },
    { extract: "Archive", as: "all" },
  ]);
  const { findings, steps } = await app.record("tables");
  expect(app.log()).toEqual(["opened P-19", "opened A-14"]);
  expect(openTake(app.take).steps[3].outcome.output).toBe("A-14 140 g");
  expect([steps.length, findings]).toEqual([6, [expect.stringContaining("has more cells than are in sight")]]);
});

test("files go through dialogs, whose lists stay out of the take, and what is saved is compared", async () => {
  const steps = [
    { menu: "File > Open" },
    { dialog: "accept", files: "names/the name.txt" },
    { menu: "File > Save As" },
    { dialog: "accept", files: "out.txt" },
  ];
  const app = parcels(steps, { files: { "names/the name.txt": "Ada", "private.txt": "" } });
  expect(await app.record()).toMatchObject(PASSED);
  expect(readFileSync(join(app.folder, "out.txt"), "utf8")).toBe("Ada");
  const told = JSON.stringify(openTake(app.take).steps.map(({ evidence }) => evidence));
  expect(told).toContain("Opened ⟨project⟩/names/the name.txt");
  expect(told).not.toContain("private.txt");
  const { verdict, findings } = await app.replay("other-file");
  expect([verdict, findings]).toEqual([
    "changed",
    ['The saved file "out.txt" of 3 bytes is now the saved file "out.txt" of 4 bytes.'],
  ]);
  const { stdout } = await app.run(["replay", "flow.take"], "careful");
  expect(stdout).toMatch(/The dialog "A file named .out.txt. already exists.*" opens/);
  expect(stdout).toContain('remove it with a "before" command');
  const asked = JSON.stringify(openTake(join(app.folder, ".sametake/flow.take")).steps.map(({ evidence }) => evidence));
  expect(asked).not.toContain("private.txt");
});
