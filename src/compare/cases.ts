// What is run on both sides: a flow, or a patrol.
import { InputError } from "../base/errors.ts";
import { parseStartUrl } from "../base/url.ts";
import { settingsOf } from "../config/flow-settings.ts";
import { matrixVariants, variantName, variantPath } from "../config/matrix.ts";
import type { Project } from "../config/project.ts";
import type { Skill } from "../config/skill-library.ts";
import { type FlowJob, flowJobOf, type FlowOptions } from "../flow/job.ts";
import { windowOf } from "../page/cdp-window.ts";
import { recordPatrol } from "../patrol/record.ts";
import { type Candidate, flowTime, signInsOf } from "../runner/selection.ts";
import { mergeAccess } from "../schema/access.ts";
import { resolveInputs, valuesOf } from "../schema/inputs.ts";
import { mergeSettings } from "../schema/settings.ts";
import { substitute } from "../schema/variables.ts";
import type { ComparedFlow } from "./flows.ts";
import type { CompareOptions } from "./options.ts";
import { type NamedSide, startOn } from "./sides.ts";

export interface Case
  extends Pick<ComparedFlow, "take" | "change" | "notices">, Pick<Candidate, "signIns" | "labels" | "time"> {
  /** Of a flow. */
  file?: string;
  variant?: string | undefined;
  /** Whether the two sides have different steps. */
  hasVersions: boolean;
  /** Where it starts by its own word, if it has one. */
  ownUrl: string | undefined;
  /** `home` is the app's address, as the project or else its first flow has it. */
  jobOn(side: NamedSide, project: Project, home: string): FlowJob;
}

/** One for each variant of the head's matrix. */
export function flowCases(flow: ComparedFlow, written: Project, options: FlowOptions): Case[] {
  const variants = matrixVariants(flow.head.flow, written, options.device);
  return (variants.length > 0 ? variants : [undefined]).map((variant) =>
    flowCase(flow, written, { ...options, variant }),
  );
}

function flowCase(flow: ComparedFlow, written: Project, options: FlowOptions): Case {
  const variant = options.variant && variantName(options.variant);
  const varsOf = ({ inputs }: Skill): Record<string, string> =>
    Object.fromEntries(Object.entries(options.vars ?? {}).filter(([name]) => Object.hasOwn(inputs, name)));
  const urlOf = (skill: Skill): string | undefined => {
    const { url, file } = skill.flow;
    const start = url && parseStartUrl(substitute(url, valuesOf(resolveInputs(skill.inputs, varsOf(skill)))));
    if (start && !/^https?:/.test(start))
      throw new InputError(
        "no-url",
        `${file.path} does not start at an http or https URL, so it has no two builds to run on.`,
      );
    return start;
  };
  const access = [flow.head, flow.base ?? []]
    .flat()
    .map((skill) => signInsOf(mergeAccess(written.settings.project, settingsOf(skill, written))));
  return {
    ...flow,
    variant,
    take: variantPath(flow.take, variant),
    hasVersions: flow.base !== undefined,
    ownUrl: urlOf(flow.head),
    signIns: { used: access.flatMap(({ used }) => used), saved: access.flatMap(({ saved }) => saved) },
    labels: () => ({ paths: [flow.file], names: [flow.head.flow.name, variant], tags: flow.head.flow.tags ?? [] }),
    time: () => flowTime(flow.head),
    jobOn(side, project, home) {
      const skill = side.role === "base" ? (flow.base ?? flow.head) : flow.head;
      const own = urlOf(skill);
      const [url, aliases] = [startOn(side, project, own, home), [own ?? home, home]];
      return flowJobOf(skill, { ...options, vars: varsOf(skill), url, aliases }, project);
    },
  };
}

/** It is done once on each side and again in each control run, so it ends sooner than the command `patrol` does. */
const PATROL = { maxDepth: 10, maxAlike: 3, maxTime: 300_000, exclude: [], allowOrigins: [] };

export function patrolCase(written: Project, { maxPages = 50, device }: CompareOptions): Case {
  return {
    take: "patrol.take",
    notices: [],
    hasVersions: false,
    ownUrl: undefined,
    signIns: { used: [written.settings.project?.useSignIn ?? []].flat(), saved: [] },
    labels: () => ({ paths: [], names: ["patrol"], tags: [] }),
    time: () => PATROL.maxTime,
    jobOn: (side, project, home) => ({
      project,
      url: startOn(side, project, undefined, home),
      settings: mergeSettings(project.settings, { device }),
      inputs: {},
      variables: new Map(),
      async record(subject, path, setup) {
        const { page } = windowOf(subject);
        if (!page) throw new InputError("usage", "A patrol needs a web page.");
        return (await recordPatrol(page, { ...PATROL, maxPages, ...setup, path })).result;
      },
    }),
  };
}
