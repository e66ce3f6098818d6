import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import * as z from "zod";
import { InputError } from "../base/errors.ts";
import { filesBelow, isFolder, isInside } from "../base/paths.ts";
import { plural } from "../base/text.ts";
import { moveStartUrl, parseStartUrl } from "../base/url.ts";
import { nodesOf, ownSettingsOf, settingsOf } from "../config/flow-settings.ts";
import type { FlowNode } from "../config/flow-steps.ts";
import { withoutVariant } from "../config/matrix.ts";
import { atOwnPort, loadProject, type Project } from "../config/project.ts";
import { fillAccess, mergeAccess } from "../schema/access.ts";
import { type Action, checkAction, isCheck } from "../schema/action.ts";
import { type Input, type InputDeclaration, resolveInputs, valuesOf } from "../schema/inputs.ts";
import { isProgramAddress, programOf } from "../schema/programs.ts";
import { type CheckedSettings, mergeSettings, settingsSchema } from "../schema/settings.ts";
import { mergeStepSettings, withStepSettings } from "../schema/step-settings.ts";
import { checkFiles, type Files } from "../schema/upload-files.ts";
import { literal, mapStrings, substitute, variablesIn } from "../schema/variables.ts";
import { needsItsTest } from "../take/completeness.ts";
import { headerAt, type Take } from "../take/reader.ts";
import { beginsInApp } from "../take/records.ts";
import { mover, parseOrigins } from "./map-origin.ts";
import { isAttempt } from "./retries.ts";
import { FlowChecker } from "./source-flow.ts";
import { routesToReplay } from "./stored-routes.ts";
import { requireTrustedOrigins } from "./trusted-origins.ts";

/** A take, checked and made ready to be replayed with today's inputs at today's address. */
export interface Baseline {
  take: Take;
  project: Project;
  startUrl: string;
  /** Whether step 0 took an app's window as it was, and opened nothing. */
  inApp: boolean;
  /** The desktop program that step 0 opened. */
  program: string | undefined;
  /** One for each step. */
  actions: Action[];
  /** The file and line of each, where the flow has it today. */
  places: (string | undefined)[];
  inputs: Record<string, Input>;
  /** The inputs whose values are not the recorded ones. */
  otherInputs: string[];
  /** Those of them that were passed on purpose, and did not come from the environment. */
  passedInputs: string[];
  pixels: boolean;
  settings: CheckedSettings;
  files: Files;
  offline: boolean;
  /** For each recorded origin that has moved, today's. */
  origins: Record<string, string>;
  /** A recorded text with today's addresses in it. */
  moved: (text: string) => string;
}

/** What may differ from the recording. */
export interface BaselineOverrides {
  vars?: Record<string, string> | undefined;
  url?: string | undefined;
  offline?: boolean | undefined;
  pixels?: boolean | undefined;
  mapOrigin?: Record<string, string> | undefined;
  /** The copy of the take's project that it runs in. */
  project?: Project | undefined;
  /** The start URL to the letter, such as what an app's window has turned out to show. */
  shown?: string;
  /** For a take that this very run has recorded: what its flow had. It is then no stranger's, wherever it is. */
  justRecorded?: { project: Project; settings: CheckedSettings };
  /** What reads the flows of a suite, each folder of skills once. */
  flows?: FlowChecker | undefined;
}

/** The takes that paths name. A folder stands for all the takes below it, but for those in the folder `out`. */
export function takesAt(paths: readonly string[], out?: string): string[] {
  const files = paths.flatMap((path) => {
    if (!existsSync(path)) return takesOfMatrix(path);
    if (!statSync(path).isDirectory()) return [path];
    const skipped = out && !isInside(out, path) ? out : undefined;
    const found = filesBelow(path, /\.take$/i).filter(
      (file) => (!skipped || !isInside(skipped, file)) && !isAttempt(file),
    );
    if (found.length === 0)
      throw new InputError("no-file", `There is no .take file in ${path}${path.endsWith(sep) ? "" : sep}.`);
    return found;
  });
  return [...new Map(files.map((file) => [resolve(file), file])).values()];
}

/** `ship.take` stands for `ship.pixel-7.take` and its other variants. Without any, its reader tells that it is missing. */
function takesOfMatrix(path: string): string[] {
  const folder = dirname(path);
  const variants = (isFolder(folder) ? readdirSync(folder).sort() : [])
    .filter((name) => name.endsWith(".take") && name.startsWith(basename(path).replace(/take$/, "")))
    .filter((name) => withoutVariant(name, headerAt(join(folder, name))?.flow?.variant) === basename(path));
  return variants.length > 0 ? variants.map((name) => join(folder, name)) : [path];
}

/** The takes that paths name, without those of Playwright tests that a folder holds besides others. */
export function replayableAt(paths: readonly string[], out?: string): { files: string[]; notices: string[] } {
  const all = takesAt(paths, out);
  const named = new Set(paths);
  const files = all.filter((file) => named.has(file) || !headerAt(file)?.test);
  const left = all.length - files.length;
  if (left === 0 || files.length === 0) return { files: all, notices: [] };
  return {
    files,
    notices: [`Left out ${plural(left, "take")} of Playwright tests, which "npx playwright test" runs.`],
  };
}

export function baselineOf(
  take: Take,
  {
    vars = {},
    url,
    offline = false,
    pixels,
    mapOrigin = {},
    shown,
    justRecorded,
    project = justRecorded?.project ?? loadProject(take.path),
    flows = new FlowChecker({}),
  }: BaselineOverrides,
): Baseline {
  const ofTest = needsItsTest(take);
  if (ofTest) throw new InputError("invalid-take", ofTest);
  const flow = justRecorded ? undefined : flows.flowOf(take);
  const nodes = flow ? nodesOf(flow) : [];
  const origin = take.steps.map(({ flowSteps = [] }) => flowSteps.flatMap((position) => nodes[position] ?? []));
  const recorded = take.steps.map(({ action, index }) => {
    const checked = checkAction(action);
    if (checked.ok) return withTodaysSettings(checked.value, origin[index] ?? []);
    throw new InputError(
      "invalid-take",
      `Step ${index} of ${take.path} cannot be replayed by this version of sametake: ${checked.problem.message}`,
    );
  });
  const [opening] = recorded;
  const named = programOf(opening);
  if (!opening || !("goto" in opening || named))
    throw new InputError("invalid-take", take.damage ?? `${take.path} has no step that opens a page.`);

  const { inputs, otherInputs } = inputsOf(take, recorded, vars);
  const inApp = beginsInApp(take);
  const written = "goto" in opening ? substitute(opening.goto, valuesOf(inputs)) : take.header.url;
  const hasNoPage = named !== undefined && isProgramAddress(written);
  if (offline && recorded.some((action) => programOf(action) !== undefined))
    throw new InputError("usage", `${take.path} has steps in a desktop program, whose writes --offline cannot hold.`);
  // An app may have a scheme of its own.
  const recordedUrl = (inApp || hasNoPage) && URL.canParse(written) ? written : parseStartUrl(written);
  const origins = parseOrigins(mapOrigin);
  const destination = url ?? origins[new URL(recordedUrl).origin];
  const inBrowser = (): string =>
    destination === undefined ? atOwnPort(project, recordedUrl) : moveStartUrl(recordedUrl, destination);
  const startUrl = shown ?? (inApp || hasNoPage ? recordedUrl : inBrowser());
  const moved = mover(recordedUrl, startUrl, origins);
  const actions = recorded.map((action, index) => {
    if (isCheck(action)) return mapStrings(action, moved);
    if (!("goto" in action) || (index === 0 && startUrl === recordedUrl)) return action;
    const goto = moved(action.goto);
    const opensThere = index > 0 || substitute(goto, valuesOf(inputs)) === startUrl;
    return { ...action, goto: opensThere ? goto : literal(startUrl) };
  });

  // The page is shown as it was. What the project or the flow has since come to leave out is left out too.
  const { mask, overlays, ignore, project: access } = project.settings;
  const stored = z.object(settingsSchema.shape).omit({ proxy: true }).safeParse(take.header.settings);
  if (!stored.success)
    throw new InputError("invalid-take", `${take.path} has settings that this version of sametake cannot apply.`);
  const [home, folder = "."] = [resolve(dirname(take.path)), take.steps.find((step) => step.folder)?.folder];
  const allowed = justRecorded ? undefined : [project.folder, home];
  const files = { folder: resolve(home, folder), stored: folder, allowed };
  const { headers, httpCredentials, proxy } = justRecorded?.settings ?? {};
  // A person's own window was not pinned, and what they saw depends on its size.
  const [width, height] = take.steps.find(({ evidence }) => evidence.watched === "settled")?.evidence.viewport ?? [];
  const declared = flow && settingsOf(flow, loadProject(flow.flow.file.path));
  const originals = (justRecorded?.settings ?? declared ?? project.settings).routes ?? [];
  const own = {
    ...(width && height && !inApp ? { viewport: { width, height } } : {}),
    ...stored.data,
    ...(justRecorded && { headers, httpCredentials, proxy }),
    routes: routesToReplay(take, stored.data.routes, originals, moved),
    trustedOrigins: stored.data.trustedOrigins?.map((origin) => new URL(moved(origin)).origin),
    // Offline, a sign-in is made of stand-ins.
    ...(offline && stored.data.saveSignIn !== undefined && { saveSignIn: undefined, useSignIn: undefined }),
  };
  const today = access && stored.data.saveSignIn === access.useSignIn ? { ...access, useSignIn: undefined } : access;
  const settings = mergeSettings(
    // Offline, the servers are of the recorded time too.
    { pins: { clock: project.settings.pins?.clock ?? (offline && !inApp ? true : undefined) } },
    declared ? { ...own, ignore: undefined } : own,
    { mask: declared?.mask, ignore: declared?.ignore },
    { mask, overlays, ignore, project: today },
  );
  const given = [...(url === undefined ? [] : [url]), ...Object.values(origins)];
  if (!justRecorded) requireTrustedOrigins(settings, { path: take.path, startUrl, project, given });
  fillAccess(mergeAccess(today, own), valuesOf(inputs));
  checkFiles(actions, valuesOf(inputs), files);
  return {
    take,
    // An offline replay runs no command of a sametake.yaml that came with the take, and a browser's flag can be one.
    project: offline && project.browserArgs ? { ...project, browserArgs: loadProject().browserArgs } : project,
    files,
    offline,
    origins,
    moved,
    startUrl,
    inApp,
    program: named && substitute(named, valuesOf(inputs)),
    actions,
    places: take.steps.map(({ place }, index) => todaysPlace(place, origin[index]?.at(-1))),
    inputs,
    otherInputs,
    passedInputs: otherInputs.filter((name) => Object.hasOwn(vars, name)),
    pixels: pixels ?? settings.pixels ?? project.pixels ?? true,
    settings,
  };
}

/** A mask stays even if the flow has lost it, since the take holds nothing of what it covered. */
function withTodaysSettings(action: Action, origin: FlowNode[]): Action {
  if (origin.length === 0) return action;
  return withStepSettings(action, mergeStepSettings({ mask: action.mask }, ...origin.map(ownSettingsOf)));
}

function todaysPlace(recorded: string | undefined, node: FlowNode | undefined): string | undefined {
  const line = node && "action" in node ? /:\d+$/.exec(node.place)?.[0] : undefined;
  return line === undefined ? recorded : recorded?.replace(/:\d+$/, line);
}

function inputsOf(
  take: Take,
  actions: Action[],
  vars: Record<string, string>,
): Pick<Baseline, "inputs" | "otherInputs"> {
  const stored = Object.entries(take.header.inputs);
  const referred = new Set(variablesIn(stored.map(([, { value }]) => value)).map(({ name }) => name));
  for (const one of [...actions, take.header.settings.routes])
    for (const { name } of variablesIn(one)) referred.add(name);
  const isNeeded = (name: string): boolean =>
    referred.has(name) || actions.some((action) => "evaluate" in action && action.evaluate.includes(name));
  const declare = (
    secret: boolean,
    fallback: (name: string, value?: string) => string | undefined,
  ): Record<string, InputDeclaration> =>
    Object.fromEntries(
      stored
        .filter(([, input]) => (input.secret ?? false) === secret)
        .map(([name, { type, value }]) => [
          name,
          { type: secret && !isNeeded(name) ? undefined : type, secret, default: fallback(name, value) },
        ]),
    );

  const secrets = resolveInputs(
    declare(true, (name) => (isNeeded(name) ? undefined : "")),
    vars,
  );
  const declared = declare(false, (_, value = "") => substitute(value, valuesOf(secrets)));
  const plain = resolveInputs(declared, vars);
  const otherInputs = Object.keys(plain).filter((name) => plain[name]?.value !== declared[name]?.default);
  return { inputs: { ...plain, ...secrets }, otherInputs };
}
