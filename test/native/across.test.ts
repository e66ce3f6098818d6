import { expect, test } from "vitest";
import { act, finish, modelServer, refOf } from "../agent/model-server.ts";
import { serve } from "../support/site.ts";
import { openTake } from "../support/take.ts";
import { parcels, PASSED } from "./parcels.ts";

const viewport = "400x300";
const PAGE = `
  <a href="/name.txt" download>Name</a> <input aria-label="Note" value="Zoë">
  <input type="file" aria-label="Label" onchange="fetch('/label', { method: 'POST', body: this.files[0] .name })">
  <button onclick="fetch('/note', { method: 'POST', body: document.querySelector('input').value })">Send</button>`;

async function site() {
  const server = await serve({
    "/": PAGE,
    "/name.txt": (response) => void response.end("Ada"),
    "/note": {},
    "/label": {},
  });
  return { ...server, posts: () => server.log.filter(({ method }) => method === "POST").map(({ body }) => body) };
}

test("a download, an output, a saved file and the clipboard pass between a page and a program", async () => {
  const { url, posts } = await site();
  const steps = [
    { click: "Name" },
    { extract: { download: "name" }, as: "file" },
    { press: "ControlOrMeta+A", on: "Note" },
    { press: "ControlOrMeta+C" },
    { app: "parcels" },
    { menu: "File > Open" },
    { dialog: "accept", files: "${file}" },
    { press: "End", on: "Recipient" },
    { press: "Control+V" },
    { extract: "Recipient", as: "name" },
    { press: "Control+A" },
    { press: "Control+C" },
    { menu: "File > Save As" },
    { dialog: "accept", files: "label.txt" },
    { extract: { download: "label" }, as: "label" },
    { app: "browser" },
    { fill: "Note", value: "${name}, " },
    { press: "ControlOrMeta+V" },
    { click: "Send" },
    { upload: "Label", files: "${label}" },
  ];
  const app = parcels(steps, { flow: { url, viewport } });
  expect(await app.record()).toMatchObject(PASSED);
  expect(await app.replay()).toMatchObject(PASSED);
  expect(posts()).toEqual(["AdaZoë, AdaZoë", "label.txt", "AdaZoë, AdaZoë", "label.txt"]);
});

test("a goal that begins in a program opens the project's page when it needs it, and replays without the model", async () => {
  const { url, posts } = await site();
  const model = await modelServer([
    (prompt) => act({ click: { ref: refOf(prompt, 'button "Book"') }, risk: "changes" }),
    act({ app: "browser" }),
    (prompt) => act({ fill: { ref: refOf(prompt, 'textbox "Note"') }, value: "Booked" }),
    finish({ expect: { role: "textbox", name: "Note" }, value: "Booked" }),
  ]);
  const app = parcels([], { project: { url, viewport } });
  const goal = ["--goal", "Book the parcel, and note that", "-o", "flow.take", "--native", "parcels", "--yes"];
  const { status, stdout } = await app.run(["record", ...goal, ...model.flags]);
  expect([status, stdout]).toEqual([0, expect.stringContaining("passed")]);
  expect(model.prompts[0]).toContain('(Other applications: "browser".');
  expect(openTake(app.take).steps[1].action).toEqual({ click: { role: "button", name: "Book" } });
  expect(await app.replay()).toMatchObject(PASSED);
  expect([app.log().length, posts()]).toEqual([2, []]);
});
