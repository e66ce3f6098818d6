// The commands that may start a project. Which of them does, and on which port, is found by trying.
import { readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { isFile } from "../base/paths.ts";
import { takesPort } from "../base/ports.ts";
import { readTextFile } from "../base/text-file.ts";
import { scriptIn } from "./packages.ts";

/** A value of `serve` in sametake.yaml. */
export type ServeSetting = { command: string; env?: Record<string, string> } | { static: string };

/** The ways to offer a port to one start command, and then the command with a port of its own choice. */
export interface Candidate {
  offers: ServeSetting[];
  plain?: ServeSetting;
}

/** No other script is ever run: it might deploy, or reset a database. */
export const SCRIPTS = ["dev", "start", "serve"];
const STATIC_FOLDERS = [".", "public", "www", "site", "src", "docs", "dist", "build", "_site", "out"];
const PORT = { PORT: "${port}" };

export function candidateOf(given: string): Candidate {
  const command = given.replace(/\$(?:SAMETAKE_)?PORT\b|\$\{(?:SAMETAKE_)?PORT\}|%(?:SAMETAKE_)?PORT%/g, "${port}");
  if (takesPort(command)) return { offers: [{ command }] };
  // npm keeps for itself the flags that come before a `--`.
  const flag = /^npm\s/.test(command) && !/\s--(\s|$)/.test(command) ? "-- --port" : "--port";
  return { offers: [{ command, env: PORT }, { command: `${command} ${flag} \${port}` }], plain: { command } };
}

function folderOnPath(program: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return folders.find((folder) => [program, `${program}.exe`].some((name) => isFile(join(folder, name))));
}

/** In one folder, the two names are one Python. */
function pythons(): string[] {
  const [plain, third] = ["python", "python3"].map(folderOnPath);
  if (plain === undefined) return ["python3"];
  return third === undefined || third === plain ? ["python"] : ["python", "python3"];
}

/** Django has its script, and Flask's command looks for an app in these two files by itself. */
export function pythonFramework(folder: string): "django" | "flask" | undefined {
  if (isFile(join(folder, "manage.py"))) return "django";
  const usesFlask = (path: string): boolean => isFile(path) && /^(from|import) flask\b/m.test(readTextFile(path));
  return ["app.py", "wsgi.py"].some((name) => usesFlask(join(folder, name))) ? "flask" : undefined;
}

/** A virtual environment is never named by its path, which the checkout of another revision does not have. */
function pythonApp(folder: string): string[] {
  const framework = pythonFramework(folder);
  if (!framework) return [];
  const start = framework === "django" ? "manage.py runserver --noreload" : "-m flask run --no-reload --port";
  const through = (lock: string, tool: string): string[] => (isFile(join(folder, lock)) ? [`${tool} run python`] : []);
  return [
    ...through("uv.lock", "uv"),
    ...pythons(),
    ...through("poetry.lock", "poetry"),
    ...through("Pipfile", "pipenv"),
  ].map((python) => `${python} ${start} \${port}`);
}

/** Rails refuses to start while the usual pid file names a running server. */
function rails(folder: string): string[] {
  return isFile(join(folder, "bin/rails"))
    ? ["ruby bin/rails server --port ${port} --pid tmp/pids/sametake-${port}.pid"]
    : [];
}

function procfiles(folder: string): Candidate[] {
  return ["Procfile.dev", "Procfile"].flatMap((name) => {
    const path = join(folder, name);
    const web = isFile(path) ? /^\s*web:[ \t]*(\S.*)/m.exec(readTextFile(path))?.[1] : undefined;
    if (web === undefined) return [];
    // Whatever runs a Procfile sets PORT.
    const { offers, plain } = candidateOf(web.trim());
    return { offers: plain ? offers : offers.map((offer) => ({ ...offer, env: PORT })), plain };
  });
}

export function candidatesIn(folder: string, manager: string): Candidate[] {
  const frameworks = [...pythonApp(folder), ...rails(folder)];
  const scripts = SCRIPTS.filter((name) => scriptIn(folder, name) !== undefined).map(
    (name) => `${manager} run ${name}`,
  );
  // Beside Django or Rails, the scripts serve only its assets. Flask is as often the API of the app that they serve.
  const isWhole = frameworks.length > 0 && pythonFramework(folder) !== "flask";
  const commands = [...[...frameworks, ...(isWhole ? [] : scripts)].map(candidateOf), ...procfiles(folder)];
  // The index.html of a project that has a command is a template or a bundler's input.
  if (commands.length > 0) return commands;
  const files = STATIC_FOLDERS.find((one) => isFile(join(folder, one, "index.html")));
  return files === undefined ? [] : [{ offers: [{ static: files }] }];
}

/** The folders up to two levels below that look like an app, as those of a monorepo do. */
export function appsBelow(folder: string, depth = 2): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name))
    .flatMap(({ name }) => {
      const path = join(folder, name);
      try {
        if (candidatesIn(path, "npm").length > 0) return [name];
        return depth > 1 ? appsBelow(path, depth - 1).map((below) => `${name}/${below}`) : [];
      } catch {
        // A folder or a file that cannot be read.
        return [];
      }
    });
}
