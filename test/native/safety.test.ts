import { once } from "node:events";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { startHost } from "../../src/native/launch/host-process.ts";
import { spawnOwned } from "../../src/session/launch/process.ts";
import { start } from "../support/command.ts";
import { useDisplay } from "../support/electron.ts";
import { openTake } from "../support/take.ts";
import { fixture, linesOf, parcels, PASSED, PYTHON } from "./parcels.ts";

useDisplay();

function launch(command, args, options = {}) {
  const owned = spawnOwned(command, args, { stdio: ["ignore", "pipe", "ignore"], grace: 0, ...options });
  onTestFinished(() => owned.stop());
  return { ...owned, line: once(owned.child.stdout!, "data").then(([text]) => String(text).trim()) };
}

const intrude = (folder, ...args) => launch(PYTHON, [fixture("intruder.py"), ...args], { cwd: folder });

/** Opens the program for an agent, so that a window can come between two actions. */
async function drive() {
  const app = parcels([], { env: {} });
  onTestFinished(() => app.run(["close"]).then(() => {}));
  expect((await app.run(["open"])).status).toBe(0);
  return { ...app, do: async (action) => (await app.run(["do", action])).stdout };
}

describe.each(["no window manager", "Openbox"])("with %s", (manager) => {
  test("a window that is raised over the program, or takes the keyboard, gets no input", async () => {
    if (manager === "Openbox")
      await launch("openbox", ["--startup", "echo ready"], {
        env: { ...process.env, XDG_CACHE_HOME: parcels([]).folder },
      }).line;
    const app = await drive();
    expect(await app.do("{fill: Recipient, value: Ada}")).toMatch(/^done/);
    const cover = intrude(app.folder, "popup", "0", "60");
    await cover.line;
    for (const action of ["click: Express", "press: x"])
      expect(await app.do(action)).toContain('covers that of "parcels". No input was sent.');
    await cover.stop();
    const menu = intrude(app.folder, "grabbing", "800", "600");
    await menu.line;
    for (const action of ["click: Express", "press: x"])
      expect(await app.do(action)).toContain("has taken hold of the keyboard");
    await menu.stop();
    await intrude(app.folder, "focused", "800", "600").line;
    expect(await app.do("{type: Recipient, value: x}")).toContain("Another program is in front");
    expect(await app.do("[{app: parcels}, {click: Book}]")).not.toContain("FAILED");
    await app.run(["close", "-o", "flow.take"]);

    expect(linesOf(app.folder, "intruder.log")).toEqual([]);
    expect(app.log()).toEqual(["booked Ada  1 Post False False"]);
    const take = openTake(app.take);
    const isMagenta = (pixel) => pixel === 0xffff00ff;
    for (const { evidence } of take.steps)
      expect(new Uint32Array(new Uint8Array(take.pixels(evidence.frame).data).buffer).some(isMagenta)).toBe(false);
  });
});

test("a window that comes in the midst of typing gets none of the keys", async () => {
  const app = parcels([{ type: "Recipient", value: "x".repeat(50_000) }], { env: {} });
  const recording = start(app.folder, ["record", "flow.yaml", "--json"], { BUILD: "typing" });
  await expect.poll(app.log).toEqual(["typing"]);
  await intrude(app.folder, "focused", "0", "0").line;
  const { json } = await recording.ended;
  expect(json.takes[0].steps[1].findings[0].message).toMatch(/^Another program.*The rest of the input was not sent/);
  expect(linesOf(app.folder, "intruder.log")).toEqual([]);
});

async function sessionBus(folder) {
  const own = { GSETTINGS_BACKEND: "memory", XDG_RUNTIME_DIR: folder, XDG_CACHE_HOME: folder };
  const args = ["--session", "--nofork", "--print-address", `--address=unix:path=${join(folder, "bus")}`];
  return {
    ...own,
    DBUS_SESSION_BUS_ADDRESS: await launch("dbus-daemon", args, { env: { ...process.env, ...own } }).line,
  };
}

test("the screen of macOS and Windows, run on Linux, clicks only while its program is in front", async () => {
  const { folder, log } = parcels([]);
  const env = { ...process.env, ...(await sessionBus(folder)) };
  await launch("openbox", ["--startup", "echo ready"], { env }).line;
  const { child } = launch(PYTHON, [fixture("parcels.py")], { cwd: folder, env });
  const host = startHost(env);
  onTestFinished(() => host.close());
  const { api } = host;
  await api.connect({ platform: "darwin", marker: "started" });
  await api.follow(child.pid!);
  await expect.poll(() => api.send({ key: "Shift", held: [] })).toBe(undefined);
  const windows = await api.windows();
  const [x, y] = (await api.tree(windows)).find(({ name }) => name === "Book")!.box;
  const click = async () =>
    (await api.send({ move: [x + 5, y + 5] })) ?? api.send({ click: "left", count: 1, held: [] });
  expect(await click()).toBe(undefined);
  await expect.poll(log).toHaveLength(1);
  expect(await api.frame(windows)).toMatchObject({ width: windows[0]!.box[2] });
  await intrude(folder, "focused", "800", "600").line;
  await expect.poll(() => api.send({ move: [x, y] })).toBe("behind");
  expect(await click()).toBe("behind");
});

test("a running program is joined by its name and left running, and doctor tells when accessibility is off", async () => {
  const env = {};
  const app = parcels([{ click: "Book" }], { project: { native: undefined }, env });
  Object.assign(env, await sessionBus(app.folder));
  const { stdout } = await app.run(["doctor", "--join", "parcels"]);
  expect(stdout).toMatch(/✗ native +No running program is called "parcels".*Accessibility is off/s);

  const running = launch(PYTHON, [fixture("parcels.py")], { cwd: app.folder, env: { ...process.env, ...env } });
  await expect.poll(async () => (await app.run(["snapshot", "--join", "Parcels"])).stdout).toContain('button "Book"');
  expect(await app.record("", "--join", "parcels")).toMatchObject(PASSED);
  expect([app.log().length, running.child.exitCode]).toEqual([1, null]);

  // The display now names the session's bus, which a program that we start has to share.
  const { stdout: view } = await app.run(["snapshot", "--native", "featherpad"]);
  expect(view).toContain('menuitem "File"');
});
