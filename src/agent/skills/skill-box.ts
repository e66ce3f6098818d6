import type { JSONSchema7 } from "@ai-sdk/provider";
import { InputError } from "../../base/errors.ts";
import { shorten, tidy } from "../../base/text.ts";
import { Library, type Skill } from "../../config/skill-library.ts";
import { templatesFor } from "../../flow/call-frame.ts";
import type { Steps } from "../../flow/failure.ts";
import { FlowInterpreter, type Strictness } from "../../flow/interpreter.ts";
import { plannerOf } from "../../flow/planner.ts";
import { noteCalls } from "../../flow/skill-stats.ts";
import type { OwnTurn } from "../../recorder/planner.ts";
import { environmentValue, type Input } from "../../schema/inputs.ts";
import type { End } from "../../take/records.ts";
import { readGraph, type SkillCall, withOutputs } from "./graph.ts";
import type { Graph, Toolbox } from "./toolbox.ts";

const TEXT: JSONSchema7 = { type: "string" };

/** `ship(order, carrier = "DHL") → message: Ships an order.` */
export function signatureOf({ name, inputs, outputs, flow }: Skill): string {
  const listed = Object.entries(inputs).map(([input, { type = "string", default: fallback, secret, description }]) =>
    [
      input,
      type !== "string" && `: ${type}`,
      !secret && fallback !== undefined && ` = ${JSON.stringify(fallback)}`,
      description && ` (${tidy(description)})`,
    ]
      .filter(Boolean)
      .join(""),
  );
  const given = outputs.map((output) => {
    const { description } = flow.outputs?.[output] ?? {};
    return description ? `${output} (${tidy(description)})` : output;
  });
  const gives = given.length > 0 ? ` → ${given.join(", ")}` : "";
  return `${name}(${listed.join(", ")})${gives}${flow.description ? `: ${shorten(tidy(flow.description), 300)}` : ""}`;
}

/** The skills of a folder, for one recording. Their paths are stored from the working directory. */
export class SkillBox implements Toolbox {
  readonly catalogue: string;
  readonly schema: JSONSchema7;
  readonly inputs: Record<string, Input> = {};
  readonly secretNames = new Set<string>();
  readonly #skills: Map<string, Skill>;
  readonly #project: string;
  readonly #strictness: Strictness;
  readonly #longestOutput: number;
  /** The calls that have been done, and what each of their outputs is in the take. */
  readonly #done = new Map<string, Skill>();
  readonly #templates = new Map<string, string>();

  /** `longestOutput` is how many characters of an output are told. */
  constructor(folder: string, project: string, strictness: Strictness = "standard", longestOutput = 200) {
    const library = new Library([folder]);
    const skills = library.flows.map((flow) => library.link(flow));
    if (library.faults[0]) throw library.faults[0];
    if (skills.length === 0)
      throw new InputError("no-skill", `There is no skill in ${folder}. A skill is a flow with a "version".`);
    this.#skills = new Map(skills.map(({ name }) => [name, library.get(name)]));
    this.#project = project;
    this.#strictness = strictness;
    this.#longestOutput = longestOutput;
    this.catalogue = skills.map(signatureOf).join("\n");
    const declared = skills.flatMap(({ inputs }) => Object.entries(inputs));
    const secrets = declared.filter(([, { secret }]) => secret);
    for (const [name] of secrets) {
      const defaults = new Set(secrets.flatMap(([other, input]) => (other === name ? (input.default ?? []) : [])));
      const value = environmentValue(name) ?? (defaults.size === 1 ? [...defaults][0] : undefined);
      this.secretNames.add(name);
      if (value !== undefined) this.inputs[name] = { value, secret: true };
    }
    const given: JSONSchema7 = {
      type: "object",
      properties: Object.fromEntries(declared.map(([name]) => [name, TEXT])),
    };
    const properties = {
      id: TEXT,
      skill: { ...TEXT, enum: [...this.#skills.keys()] },
      ...(declared.length > 0 && { with: given }),
      after: { type: "array" as const, items: TEXT },
    };
    this.schema = { type: "array", items: { type: "object", properties, required: ["id", "skill"] } };
  }

  read(given: unknown, known: string[]): Graph | string {
    const calls = readGraph(given, this.#skills, known, this.#done);
    if (typeof calls === "string") return calls;
    const told = ({ id, skill, with: values }: SkillCall): string =>
      `${id === skill.name ? "" : `${id}: `}${skill.name}(${Object.entries(values)
        .map(([name, value]) => `${name}: ${JSON.stringify(value)}`)
        .join(", ")})`;
    const finished: string[] = [];
    return {
      descriptions: calls.map(told),
      finished,
      planner: (variables) => plannerOf((turn) => this.#perform(calls, turn, variables, finished)),
    };
  }

  async *#perform(calls: SkillCall[], turn: OwnTurn, variables: Map<string, unknown>, finished: string[]): Steps<End> {
    const run = new FlowInterpreter(turn, variables, { folder: ".", strictness: this.#strictness, top: 1 });
    const lines: string[] = [];
    let unfinished: string | undefined;
    for (const { id, skill, with: given } of calls) {
      const templates = templatesFor(skill, given, (text) =>
        withOutputs(text, (other, output) => this.#templates.get(`${other}.${output}`) ?? ""),
      );
      const { failure, outputs } = yield* run.call(skill, templates, 1);
      if (failure) {
        const { place, outcome } = run.last;
        const effect = failure.mayRepeat ? undefined : "Its earlier steps may have taken effect.";
        unfinished = `${id} FAILED${finished.length > 0 ? `, after ${finished.join(", ")}` : ""}, and no later call was begun. ${[failure.message ?? place, outcome.error?.message, effect].filter(Boolean).join(" ")}`;
        break;
      }
      this.#done.set(id, skill);
      finished.push(id);
      for (const [name, { template }] of outputs) this.#templates.set(`${id}.${name}`, template);
      const read = [...outputs].map(
        ([name, { value }]) => `${name} = ${shorten(JSON.stringify(value), this.#longestOutput)}`,
      );
      lines.push(
        `${id} ${run.calls.at(-1)?.status === "skipped" ? "had been done already" : "done"}${read.length > 0 ? `: ${read.join(", ")}` : ""}.`,
      );
    }
    noteCalls(this.#project, run.calls);
    // A model is told only the start of each notice, and long outputs must not hide the failure.
    return { unfinished, notices: [lines.join(" "), unfinished ?? ""].filter(Boolean).map(turn.redact) };
  }
}
