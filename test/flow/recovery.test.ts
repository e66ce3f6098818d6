import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { z } from "zod";
import { actionsOf, loadFlow } from "../../src/config/flow.ts";
import { flowHash } from "../../src/config/flow-hash.ts";
import { flowJsonSchema } from "../../src/config/flow-json-schema.ts";
import { Library } from "../../src/config/skill-library.ts";
import { flowJobOf, skillAt } from "../../src/flow/job.ts";
import { skillPlanner } from "../../src/flow/planner.ts";
import { replay } from "../../src/index.ts";
import { useBrowser } from "../support/browser.ts";
import { folderWith } from "../support/folder.ts";
import { openDesk } from "./desk.ts";
import { SMALL } from "../support/viewport.ts";

const { browser } = useBrowser({}, SMALL);

/** The targets that a flow proposes, and how it ends. `faults` has the kinds with which each fails in turn; `!` touches. */
async function trace(flow: string, faults: Record<string, string>) {
  const folder = folderWith({ "flow.yaml": flow, "skills/two.yaml": "version: 1\nsteps: [click: A, click: B]" });
  const planner = skillPlanner(skillAt(join(folder, "flow.yaml")), {}, "full");
  const left = Object.fromEntries(Object.entries(faults).map(([name, kinds]) => [name, kinds.split(" ")]));
  const evidence = { url: "", requests: [], console: [], validations: [], dialogs: [], windows: [] };
  const turn = { holds: async () => undefined, window: () => () => ({ url: "", isCurrent: true }) };
  const seen: string[] = [];
  let last: any = { outcome: { status: "done" }, evidence };
  for (;;) {
    const plan: any = await planner.next({ ...turn, last } as any);
    if (plan.done) return `${seen.join(" ")}: ${plan.skills.at(-1).status}`;
    seen.push(plan.action.click ?? plan.action.expect);
    const fault = left[seen.at(-1)!]?.shift();
    const outcome = fault ? { status: "failed", error: { kind: fault.replace("!", "") } } : { status: "done" };
    last = {
      action: plan.action,
      outcome,
      evidence,
      events: !fault || fault.endsWith("!") ? [{ code: "touched" }] : [],
    };
  }
}

const D = "{ on: dialog, steps: [click: D] }";
const LIST = `recover: [${D}, { on: [target, dialog], steps: [click: T] }, { steps: [click: R] }]`;

test.each([
  [`steps: [{ click: A, recover: ${D} }]`, { A: "dialog" }, "A D A: done"],
  [`steps: [{ click: A, recover: ${D} }]`, { A: "target" }, "A: failed"],
  [`steps: [{ click: A, recover: ${D} }]`, { A: "dialog dialog" }, "A D A: failed"],
  [`steps: [{ click: A, recover: ${D} }]`, { A: "dialog!" }, "A: failed"],
  ["steps: [{ click: A, recover: { on: target, retry: 0, steps: [click: T] } }]", { A: "target" }, "A T: done"],
  [`${LIST}\nsteps: [click: A]`, { A: "target dialog navigation" }, "A T A D A R A: done"],
  [`${LIST}\nsteps: [{ click: A, recover: { on: target, retry: 0 } }]`, { A: "dialog target" }, "A D A: failed"],
  [`${LIST}\nsteps: [{ click: A, recover: stop }]`, { A: "dialog" }, "A: failed"],
  [`${LIST}\nsteps: [click: A]`, { A: "dialog", D: "dialog" }, "A D: failed"],
  [`steps: [{ use: two, recover: ${D} }]`, { B: "dialog" }, "A B D B: done"],
  ["steps: [{ use: two, recover: { on: dialog } }]", { A: "dialog dialog" }, "A A: failed"],
  [`${LIST}\nsteps: [use: two]`, { A: "target", B: "dialog" }, "A T A B D B: done"],
  [`${LIST}\nsteps: [use: two]`, { B: "target" }, "A B: failed"],
  ["recover: [click: R]\nsteps: [use: two]", { B: "dialog" }, "A B: failed"],
  [`${LIST}\nrequires: Q\nsteps: [click: A]`, { Q: "dialog" }, "Q D Q A: done"],
  [`${LIST}\nrequires: Q\nsteps: [click: A]`, { Q: "assertion" }, "Q: failed"],
  [`${LIST}\nsteps: [{ repeat: [click: A], until: U, max: 1 }]`, { U: "dialog" }, "A U D U: done"],
  [`steps: [{ click: A, verify: V, recover: ${D} }]`, { V: "dialog" }, "A V D V: done"],
])("%j with the faults %j does %s", async (flow, faults, done) => {
  expect(await trace(flow, faults)).toBe(done);
});

test.each([
  ["{ on: dialg }", /a.yaml:2 .*"on" cannot be "dialg". Did you mean "dialog"/],
  ["[{ on: [target, timeout] }]", "Use one of: target, assertion, navigation, dialog"],
  ["{ on: [] }", '"on" cannot be empty'],
  ["[{ retry: 2 }, { on: dialog }]", "has to be the last"],
  ["[{ on: dialog }, press: Escape]", 'under the "steps"'],
  ["[{ on: dialog, retry: 0, steps: [press: Tab] }]", "stand in only for one step"],
])("recover: %s is refused", (text, why) => {
  expect(() => loadFlow("a.yaml", `steps: [click: Go]\nrecover: ${text}`)).toThrow(why);
});

test("the steps of each recovery belong to the flow, and a step with its own `on` is still a step", () => {
  const text = `${LIST}\nsteps: [{ click: A, recover: [{ press: Escape, on: Name }] }]`;
  const actions = actionsOf(loadFlow("a.yaml", text));
  expect(actions).toMatchObject([{ click: "A" }, { on: "Name" }, { click: "D" }, { click: "T" }, { click: "R" }]);
  const schema = z.fromJSONSchema(flowJsonSchema());
  const fits = (one: string) => schema.safeParse(parse(one)).success;
  expect([fits(text), fits(text.replace("on: dialog", "on: dialg"))]).toEqual([true, false]);
});

test("a recovery without `on` has the hash that stored takes have, and `on` changes it", () => {
  const hashOf = (recover: string) =>
    flowHash(new Library([]).link(loadFlow("a.yaml", `recover: retry\nsteps: [{ click: A, recover: ${recover} }]`)));
  const stored = hashOf("{ retry: 2, steps: [click: B] }");
  expect(stored).toBe("c4b5e5a61f54c920dfecb506affed72693205bea40a93eb7dbbfc428c7bacfaf");
  expect(hashOf("{ on: dialog, retry: 2, steps: [click: B] }")).not.toBe(stored);
});

const PAGE = `<input aria-label="Order" id="order" onkeydown="window.asked ??= !alert('Typing')">
  <button onclick="fetch('/ship', { method: 'POST', body: order.value }).then(() => confirm('Rate us?'))">Ship</button>
  <button onclick="offer.showModal()">Offer</button>
  <dialog id="offer"><button onclick="offer.close()">Close</button></dialog>
  <script>alert("Welcome")</script>`;

async function perform(flow: string) {
  const skill = "version: 1\nsteps: [{ fill: Order, value: A-17 }, click: Ship, expect: Order]";
  const { site, folder, posts } = await openDesk({ "flow.yaml": flow, "skills/send.yaml": skill });
  site.routes["/"] = PAGE;
  const [job, path] = [flowJobOf(skillAt(join(folder, "flow.yaml")), {}), join(folder, "flow.take")];
  const page = await browser().start(site.url, job.settings, { isolated: true });
  return { ...(await job.record(page, path).finally(() => page.close())), path, posts };
}

test("a run gets past dialogs at its start, in a text, after a write and over a target, and its take replays", async () => {
  const run = await perform(`recover: { on: dialog, steps: [dialog: dismiss] }
requires: { expect: Ship, otherwise: skip }
steps:
  - use: send
  - click: Offer
  - { hover: Ship, timeout: 50ms, recover: { on: dialog, steps: [click: Close] } }`);
  const failed = run.steps.filter(({ verdict }) => verdict === "failed").map(({ findings }) => findings[0]!.kind);
  expect([run.verdict, run.posts(), failed]).toEqual(["passed", ["A-17"], ["dialog", "dialog", "dialog", "target"]]);
  expect((await replay(run.path, { browser: browser() })).verdict).toBe("passed");
  expect(run.posts()).toEqual(["A-17", "A-17"]);
});

test("half of a typed text is never sent", async () => {
  const run = await perform(`recover: { on: dialog, steps: [dialog: dismiss] }
steps: [{ type: Order, value: A-17 }, click: Ship]`);
  expect([run.verdict, run.posts()]).toEqual(["failed", []]);
  expect(run.notices.join()).toContain("interrupted the typing");
});
