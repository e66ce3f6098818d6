// The process that reads and works one desktop program. The accessibility package finds its display and bus in the
// environment, once for each process, and a fault in its native code ends that process.
import { EnvironmentError, messageOf } from "../../base/errors.ts";
import type { Answer, Call, HostApi } from "./api.ts";
import { connect } from "./host.ts";

const api: Partial<HostApi> = { connect: async (options) => void Object.assign(api, await connect(options)) };

function faultOf(error: unknown): { code: string; message: string } {
  if (error instanceof EnvironmentError) return { code: error.code, message: error.message };
  const isDenied = error instanceof Error && /^(PermissionDenied|AccessibilityNotEnabled)Error$/.test(error.name);
  return { code: isDenied ? "no-accessibility" : "desktop", message: messageOf(error) };
}

async function answer({ id, method, args }: Call): Promise<Answer> {
  try {
    return { id, value: await Reflect.apply(api[method] as () => unknown, api, args) };
  } catch (error) {
    return { id, error: faultOf(error) };
  }
}

process.on("message", (call: Call) => void answer(call).then((reply) => process.connected && process.send?.(reply)));
// No key stays down and no strays run on, however our parent ends.
process.on("disconnect", () => {
  void Promise.allSettled([api.leave?.(), api.endStrays?.()]).then(() => process.kill(process.pid, "SIGKILL"));
});
