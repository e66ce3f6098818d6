import { accessSync, constants, existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import * as z from "zod";
import { durationSchema } from "../base/duration.ts";
import { browserArgProblem } from "../base/browser-args.ts";
import { packageFile } from "../base/package.ts";
import { shellWord } from "../base/paths.ts";
import { atPort, fillPort, freePort, hasPortVariable } from "../base/ports.ts";
import { parseStartUrl, startUrlSchema } from "../base/url.ts";
import { accessSchema, mergeAccess, signInNameSchema } from "../schema/access.ts";
import { type NativeProgram, programsSchema } from "../schema/programs.ts";
import { readRouteFiles } from "../schema/route-files.ts";
import { type CheckedSettings, settingsSchema } from "../schema/settings.ts";
import { check } from "../schema/validation.ts";
import { malformedVariable, misplacedVariable } from "../schema/variables.ts";
import { type Matrix, matrixSchema } from "./matrix.ts";
import { YamlFile } from "./yaml-file.ts";

export const PROJECT_FILES = ["sametake.yaml", "sametake.yml"];
const command = z.string().min(1);
const serveSchema = z
  .strictObject({
    command: command.optional(),
    static: command.optional(),
    env: z.record(z.string(), z.string()).optional(),
    url: startUrlSchema.optional(),
    timeout: durationSchema.optional(),
  })
  .refine((serve) => (serve.command === undefined) !== (serve.static === undefined), {
    error: 'needs either a "command", or the folder of "static" files',
  });

const appSchema = z.strictObject({ path: command, args: z.array(z.string()).optional() });

const browserArg = z.string().superRefine((word, context) => {
  const problem = browserArgProblem(word);
  if (problem) context.addIssue(problem);
});

const projectSchema = z.strictObject({
  app: z.union([appSchema, command.transform((path) => ({ path }))]).optional(),
  native: programsSchema.optional(),
  url: startUrlSchema.optional(),
  serve: z.union([serveSchema, command.transform((text) => ({ command: text }))]).optional(),
  before: command.optional(),
  browserArgs: z.union([z.array(browserArg), browserArg.transform((one) => [one])]).optional(),
  keepSignIns: z.boolean().optional(),
  signIns: z.record(signInNameSchema, z.string().min(1)).optional(),
  matrix: matrixSchema.optional(),
  ...settingsSchema.shape,
});

/** How the app is started. A folder of static files has become a command too. */
export interface Serve extends Omit<z.infer<typeof serveSchema>, "static"> {
  command: string;
}

/** The command that serves a folder at `SAMETAKE_PORT`. */
export function staticServer(folder: string): string {
  return [process.execPath, packageFile("dist/runner/static/main.js"), folder].map(shellWord).join(" ");
}

function serveOf({
  static: folder = ".",
  command = staticServer(folder),
  ...rest
}: z.infer<typeof serveSchema>): Serve {
  return { ...rest, command };
}

/** What `sametake.yaml` says. Its commands run in `folder`. */
export interface Project {
  folder: string;
  url?: string;
  serve?: Serve;
  before?: string;
  /** Its `before` leaves sessions alone, so nothing signs in again after it. */
  keepSignIns?: boolean | undefined;
  /** Where it has `${port}`: the port that this copy of the app has. */
  port?: number;
  /** Its server has to be started for this run: one that answers already may be of another build. */
  isExclusive?: boolean;
  /** The environment of its commands, if that is not ours. */
  env?: NodeJS.ProcessEnv;
  /** The Electron app to launch. */
  app?: z.infer<typeof appSchema>;
  /** The desktop programs that flows may go on in. */
  native?: NativeProgram[] | undefined;
  /** Flags for the browser. They can run programs, as the commands do, and so are no setting that a take or flow could have. */
  browserArgs?: string[] | undefined;
  /** Apart from the settings, which a take stores: pixels count again as soon as the project wants them. */
  pixels?: boolean;
  matrix?: Matrix | undefined;
  settings: CheckedSettings;
}

/** What `${port}` is until a run has its port. */
export const ANY_PORT = 0;

/** The port of each project that has `${port}`. Its file is read many times in a run. */
const ports = new Map<string, number>();

/** The nearest `sametake.yaml` at or above a flow or take, else at or above the working directory. */
export function loadProject(file?: string): Project {
  const path = (file === undefined ? undefined : findUpwards(dirname(resolve(file)))) ?? findUpwards(process.cwd());
  if (path === undefined) return { folder: process.cwd(), settings: {} };
  const yaml = new YamlFile(relative(process.cwd(), path));
  const {
    url,
    serve: given,
    before,
    keepSignIns,
    app,
    native: programs,
    browserArgs,
    signIns,
    pixels,
    matrix,
    ...all
  } = yaml.accept(check(projectSchema, yaml.value ?? {}));
  const serve = given && serveOf(given);
  const { mask, overlays, routes, saveSignIn } = all;
  const [start, sign] = [url, serve?.url].map((one) => one && fillPort(one, ANY_PORT));
  yaml.refuse(misplacedVariable({ url: start, serve: { url: sign }, mask, overlays, routes }));
  yaml.refuse(malformedVariable({ routes }));
  const hasOwnPort = hasPortVariable(url ?? serve?.url);
  if (hasOwnPort && !serve)
    throw yaml.error(["url"], '${port} needs a "serve" command, which gets it as SAMETAKE_PORT.');
  if (sign !== undefined && hasPortVariable(serve?.url) !== hasOwnPort)
    throw yaml.error(["serve", "url"], 'Write ${port} in both "url" and the "url" of "serve", or in neither.');
  if (saveSignIn !== undefined) throw yaml.error(["saveSignIn"], '"saveSignIn" belongs in the flow that signs in.');
  const folder = dirname(path);
  const settings: CheckedSettings = Object.fromEntries(
    Object.entries(all).filter(([key]) => !(key in accessSchema.shape)),
  );
  if (routes) settings.routes = yaml.accept(readRouteFiles(routes, folder, [folder]));
  if (Object.keys(yaml.value ?? {}).length > 0) settings.project = { ...mergeAccess(all), folder, signIns };
  const native = programs?.map((program) => ({ ...program, folder }));
  const project = { folder, url, serve, before, keepSignIns, app, native, browserArgs, pixels, matrix, settings };
  if (!hasOwnPort) return project;
  const port = ports.get(folder) ?? freePort();
  ports.set(folder, port);
  return copyAt({ ...project, url: start, serve: serve && { ...serve, url: sign } }, port);
}

/** A project that has `${port}`, at that port. */
export function copyAt(project: Project, port: number): Project {
  const { url, serve, settings } = project;
  const moved = (one: string | undefined): string | undefined => {
    const address = one && parseStartUrl(one);
    return address && atPort(address, port, address);
  };
  return {
    ...project,
    port,
    url: moved(url),
    serve: serve && { ...serve, url: moved(serve.url) },
    settings: { ...settings, project: settings.project && { ...settings.project, port } },
  };
}

/** An app with `${port}` has no lasting address, so what starts on this machine starts at the port of this run. */
export function atOwnPort({ port, url, serve }: Project, startUrl: string): string {
  return port === undefined ? startUrl : atPort(startUrl, port, url ?? serve?.url);
}

/** The folders whose files a flow may name: its own, and its project's, its repository's or else the working directory. */
export function foldersAround(flow: string): string[] {
  const isRoot = (folder: string): boolean =>
    PROJECT_FILES.concat(".git").some((name) => existsSync(join(folder, name)));
  const own = dirname(resolve(flow));
  let root = own;
  while (!isRoot(root) && dirname(root) !== root) root = dirname(root);
  return [own, isRoot(root) ? root : process.cwd()];
}

/** The search ends at a repository's root: commands from outside it are somebody else's. */
function findUpwards(folder: string): string | undefined {
  const found = PROJECT_FILES.map((name) => join(folder, name)).find((path) => existsSync(path));
  if (found !== undefined || existsSync(join(folder, ".git")) || dirname(folder) === folder) return found;
  return findUpwards(dirname(folder));
}

const READ_ONLY = new Set(["EACCES", "EPERM", "EROFS"]);

/** For a write that a run can do without. A project may be read-only, when its takes go elsewhere. */
export function unlessReadOnly<T>(write: () => T): T | undefined {
  try {
    return write();
  } catch (error) {
    if (READ_ONLY.has((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

/** Where a run keeps files such as downloads: with the project's results, or else with the system's temporary files. */
export function scratchFolder(parent: string): string {
  const writable = (): string => {
    const folder = resultsFolder(parent);
    accessSync(folder, constants.W_OK);
    return folder;
  };
  return unlessReadOnly(writable) ?? tmpdir();
}

/** `.sametake/` in a folder, made so that git leaves it alone. */
export function resultsFolder(parent: string): string {
  const folder = join(parent, ".sametake");
  mkdirSync(folder, { recursive: true });
  const ignore = join(folder, ".gitignore");
  if (!existsSync(ignore) || statSync(ignore).size === 0) writeFileSync(ignore, "*\n");
  return folder;
}
