// The settings that a flow and its skills give to the whole take, and to single steps.
import { type CheckedSettings, mergeSettings } from "../schema/settings.ts";
import { type StepSettings, stepSettingsOf } from "../schema/step-settings.ts";
import { everyNode, type FlowNode, stepsToRecover } from "./flow-steps.ts";
import type { Variant } from "./matrix.ts";
import type { Project } from "./project.ts";
import { type Skill, withUsed } from "./skill-library.ts";

/** A used skill brings its banners, masks and routes along. How the page is shown is the first one's to say. */
export function settingsOf(skill: Skill, project: Project, variant?: Variant): CheckedSettings {
  const brought = [...withUsed(skill)].slice(1).map(
    ({
      flow: {
        settings: { mask, overlays, ignore, routes },
      },
    }) => ({ mask, overlays, ignore, routes }),
  );
  return mergeSettings(project.settings, ...brought, skill.flow.settings, variant);
}

/**
 * Every step, block and condition of a flow and its skills. A take names them by their positions here, which stay the
 * same for as long as the flow's hash does, wherever their lines go.
 */
export function nodesOf(skill: Skill): FlowNode[] {
  return [...withUsed(skill)].flatMap(({ flow: { requires, steps, verify, recover } }) => [
    ...everyNode([...requires, ...steps, ...verify, ...stepsToRecover(recover)]),
  ]);
}

export function ownSettingsOf(node: FlowNode): StepSettings {
  return "action" in node ? stepSettingsOf(node.action) : node.settings;
}
