import { expect } from "vitest";
import { NO_DISPLAY } from "../native/parcels.ts";
import { serve } from "../support/site.ts";
import { project, testExamples, textOf } from "./examples.ts";

const PAGE = `<a href="/note.txt" download>Download note</a>
  <form method="post" action="/reply"><input name="reply" aria-label="Reply"> <button>Send</button></form>`;

testExamples("docs/desktop.md", async (example) => {
  // Installing needs a registry.
  const [, , name] = example("npm install").split(/\s/);
  expect(JSON.parse(textOf("package.json")).peerDependenciesMeta[name!]).toEqual({ optional: true });

  const first = project({ files: { "letter.yaml": example("# letter.yaml") }, env: NO_DISPLAY });
  expect(await first.shell(example("sametake doctor"))).toMatch(/✓ native[^]*menuitem "File"[^]*✓ passed[^]*✓ passed/);
  expect(first.read("letter.txt")).toBe("Dear Ada,");

  const site = await serve({ "/": PAGE, "/note.txt": (response) => void response.end("Lunch?"), "/reply": "Sent" });
  const second = project({
    files: { "sametake.yaml": example("# sametake.yaml"), "reply.yaml": example("# reply.yaml") },
    swap: { "http://127.0.0.1:8080": site.url },
    env: NO_DISPLAY,
  });
  await second.shell("sametake record reply.yaml");
  expect(site.log.filter(({ method }) => method === "POST").map(({ body }) => body)).toEqual(["reply=Re%3A+Lunch%3F"]);
});
