// Starts the host of a desktop program, and calls it.
import { fork } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { waitAtMost } from "../../base/deadline.ts";
import { EnvironmentError } from "../../base/errors.ts";
import { packageFile } from "../../base/package.ts";
import { ACCESSIBILITY_PACKAGE, type Answer, type HostApi } from "../host/api.ts";

const LEAVING_MS = 5000;

export function hasAccessibilityPackage(): boolean {
  try {
    return Boolean(createRequire(import.meta.url).resolve(ACCESSIBILITY_PACKAGE));
  } catch {
    return false;
  }
}

export function requireAccessibilityPackage(): void {
  if (hasAccessibilityPackage()) return;
  throw new EnvironmentError(
    "no-accessibility",
    `Desktop programs need an optional package. Install it beside sametake: npm install ${ACCESSIBILITY_PACKAGE}`,
  );
}

export interface HostProcess {
  api: HostApi;
  close(): Promise<void>;
}

export function startHost(env: NodeJS.ProcessEnv): HostProcess {
  // Ctrl-C spares it, since it has to let go of the keys. It ends when its channel closes.
  const child = fork(packageFile("dist/bundles/native-host.cjs"), {
    env,
    execArgv: [],
    serialization: "advanced",
    detached: process.platform !== "win32",
    stdio: ["ignore", "ignore", "pipe", "ipc"],
  });
  const pending = new Map<number, (answer: Answer) => void>();
  let [count, lastWords] = [0, ""];
  const fault = (id: number): Answer => ({
    id,
    error: { code: "desktop", message: `The connection to the desktop has ended. ${lastWords}`.trim() },
  });
  child.stderr?.setEncoding("utf8").on("data", (text: string) => (lastWords = (lastWords + text).slice(-500)));
  child.on("message", (answer: Answer) => pending.get(answer.id)?.(answer));
  const ended = once(child, "exit")
    .catch(() => {})
    .then(() => pending.forEach((settle, id) => settle(fault(id))));

  async function call(method: string, args: unknown[]): Promise<unknown> {
    const id = ++count;
    const answer = await new Promise<Answer>((resolve) => {
      pending.set(id, resolve);
      child.send({ id, method, args }, (error) => error && resolve(fault(id)));
    });
    pending.delete(id);
    if ("error" in answer) throw new EnvironmentError(answer.error.code, answer.error.message);
    return answer.value;
  }

  return {
    api: new Proxy({} as HostApi, {
      get:
        (_, method: string) =>
        (...args: unknown[]) =>
          call(method, args),
    }),
    async close() {
      if (child.connected) child.disconnect();
      await waitAtMost(LEAVING_MS, ended);
      child.kill("SIGKILL");
      await ended;
      child.stderr?.destroy();
    },
  };
}
