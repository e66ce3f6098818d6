import { Document, isCollection, isMap, isSeq, visit } from "yaml";
import { InputError } from "../base/errors.ts";
import { loadFlow } from "../config/flow.ts";
import type { InputDeclaration } from "../schema/inputs.ts";
import { substitute, variablesIn } from "../schema/variables.ts";
import type { Take } from "../take/reader.ts";
import { beginsInApp, type Header } from "../take/records.ts";
import { inertJson, oneLine, withEscapes } from "./escape.ts";
import { type ExportDestination, exportedFlowOf } from "./job.ts";

/** A flow that records the take's steps again. With the name of a `skill`, it is that, and its last checks are its `verify`. */
export function flowOf(
  take: Take,
  destination: ExportDestination,
  syntax: "yaml" | "json" = "yaml",
  skill?: string,
): string {
  const { header, url, settings, steps } = exportedFlowOf(take, destination);
  if (steps.length === 0) throw new InputError("invalid-take", `${take.path} only opens a page: a flow needs a step.`);
  const inputs = Object.entries(header.inputs).map(([name, input]) => [name, declarationOf(input)]);
  const actions = steps.map(({ action }) => action);
  const doing =
    skill === undefined
      ? actions.length
      : Math.max(1, actions.findLastIndex((action) => !("expect" in action) || action.optional) + 1);
  const outputs = [...new Set(actions.flatMap((action) => ("as" in action ? (action.as ?? []) : [])))];
  const flow = {
    name: skill ?? header.name,
    version: skill && "1",
    description: header.goal,
    tags: skill === undefined ? header.flow?.tags : undefined,
    url: beginsInApp(take) || header.browser.flavour === "native" ? undefined : url,
    inputs: inputs.length > 0 ? Object.fromEntries(inputs) : undefined,
    outputs: skill && outputs.length > 0 ? outputs : undefined,
    ...withoutEmpty(settings),
    steps: actions.slice(0, doing),
    verify: doing < actions.length ? actions.slice(doing) : undefined,
  };
  const reasons = steps.map(({ step }) => step.reason);
  const text = syntax === "json" ? `${inertJson(flow, 2)}\n` : yamlOf(flow, reasons);
  try {
    loadFlow(`flow.${syntax}`, text);
  } catch (cause) {
    if (!(cause instanceof InputError)) throw cause;
    throw new InputError("invalid-take", `${take.path} gives no valid flow. ${cause.message}`, { cause });
  }
  return text;
}

function declarationOf({ type, secret, value = "" }: Header["inputs"][string]): InputDeclaration {
  if (secret) return { type, secret };
  // A default is plain text, so it cannot take a secret in.
  if (variablesIn(value).length > 0) return { type, description: `Recorded as ${value}` };
  return { type, default: substitute(value, new Map()) };
}

function withoutEmpty(settings: object): object {
  const entries = Object.entries(settings).flatMap(([key, value]: [string, unknown]) => {
    if (typeof value !== "object" || value === null) return value === undefined ? [] : [[key, value]];
    const kept = Array.isArray(value) ? value : withoutEmpty(value);
    return Object.keys(kept).length > 0 ? [[key, kept]] : [];
  });
  return Object.fromEntries(entries);
}

function yamlOf(flow: object, reasons: (string | undefined)[]): string {
  const document = new Document(flow, { aliasDuplicateObjects: false });
  const steps = document.get("steps");
  for (const [index, step] of (isSeq(steps) ? steps.items : []).entries()) {
    if (!isMap(step)) continue;
    const reason = reasons[index];
    if (reason?.trim()) step.commentBefore = ` ${oneLine(reason)}`;
    for (const { value } of step.items) if (isCollection(value)) value.flow = true;
  }
  visit(document, {
    Scalar(_, scalar) {
      if (typeof scalar.value !== "string") return;
      // A block keeps several lines readable, but not the spaces at their edges.
      const joined = scalar.value.replaceAll("\n", "");
      if (oneLine(joined) !== joined || /^\s|\s$|\ufeff/.test(scalar.value)) scalar.type = "QUOTE_DOUBLE";
    },
  });
  return withEscapes(document.toString({ lineWidth: 0, doubleQuotedAsJSON: true }));
}
