// Makes rules of what differs between runs of one build.
import { groupBy } from "../../base/pairing.ts";
import type { Box } from "../../schema/evidence.ts";
import type { Rule } from "../../take/noise-rules.ts";
import type { Take } from "../../take/reader.ts";
import type { Step } from "../../take/records.ts";
import { findDifferences } from "../compare-takes.ts";
import { comparingSettings } from "../normalizer.ts";
import { area, grow, overlap, union } from "../../take/boxes.ts";
import { shownTexts } from "../screen/text.ts";
import type { Clue } from "./excuses.ts";
import { anyIndex, routeClass, type Site } from "./sites.ts";
import { outlineOf, spell, templateOf, tokensOf, valuesIn } from "./templates.ts";

/**
 * What the runs can show.
 * - `recording`: they are of the build that was just recorded, so whatever differs from the take is noise.
 * - `runs`: the take may be of another build, so only what differs among the runs is.
 * - `echoes`: the recording has changed the data, so they only show which values the server hands out anew.
 */
export type Measuring = "recording" | "runs" | "echoes";

/** A rule for a larger share of the viewport would hide too much. A picture is the exception. */
const LARGEST_SHARE = 0.04;
/** Fields at this many places of a list are taken to vary at all of them. */
const FEWEST_FOR_ANY_INDEX = 3;
const SHORTEST_TOKEN = 8;
const MOST_PASSES = 8;

type Sighting = Clue & { run: number };
type Valued = Sighting & Required<Pick<Clue, "values">>;

/** The take's rules, and further ones for what varies among it and these runs of it. */
export function measureNoise(baseline: Take, runs: Take[], measuring: Measuring): Rule[] {
  const measurer = new Measurer(baseline, runs.length, measuring);
  const rules = new Map((baseline.header.measured ?? []).map((rule) => [JSON.stringify(rule), rule]));
  const adds = (found: Rule[]): boolean => {
    const { size } = rules;
    for (const rule of found) rules.set(JSON.stringify(rule), rule);
    return rules.size > size;
  };
  const sightings = (before: Take, others: Take[], pixels: boolean): Sighting[] =>
    others.flatMap((after, run) =>
      findDifferences(before, after, { rules: [...rules.values()], pixels })
        .differences.flat()
        .flatMap(({ clues = [] }) => clues.map((clue) => ({ ...clue, run }))),
    );

  // Each kind of rule brings things together that can only then be compared, and explains some of what is left.
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const seen = sightings(baseline, runs, false);
    const valued = seen.filter((one): one is Valued => one.varies === "value" && one.values !== undefined);
    if (measuring === "echoes")
      return (adds(measurer.valueRules(valued.filter(({ echoed }) => echoed))), [...rules.values()]);
    const isMore =
      adds(measurer.valueRules(valued.filter(({ site }) => site.kind === "route"))) ||
      adds(measurer.presenceRules(seen.filter(({ varies }) => varies === "order"))) ||
      adds(measurer.valueRules(valued)) ||
      adds(measurer.presenceRules(seen.filter(({ varies }) => varies === "presence")));
    if (!isMore) break;
  }
  const [first, ...others] = measuring === "recording" ? [baseline, ...runs] : runs;
  if (first) adds(measurer.pixelRules(sightings(first, others, true).filter(({ varies }) => varies === "pixels")));
  return [...rules.values()];
}

class Measurer {
  readonly #steps: readonly Step[];
  readonly #columns = new Map<number, Map<string, unknown[]>>();
  readonly #runs: number;
  readonly #measuring: Measuring;
  readonly #locale: string | undefined;

  constructor({ steps, header }: Take, runs: number, measuring: Measuring) {
    this.#steps = steps;
    this.#runs = runs;
    this.#measuring = measuring;
    this.#locale = comparingSettings(header.settings).locale;
  }

  valueRules(sightings: Valued[]): Rule[] {
    const locale = this.#locale;
    const sorts = groupBy(sightings, ({ site: { kind, route, path }, values: [before] }) =>
      [kind, route && familyOf(kind, routeClass(route)), path && anyIndex(path), outlineOf(before, locale)].join("\n"),
    );
    const rules = [...sorts.values()].flatMap((sort) => {
      // Each value of the take, with what the runs had in its place.
      const values = [...groupBy(sort, ({ site, values: [before] }) => JSON.stringify([site, before])).values()]
        .map((own) => ({ ...(own[0] as Valued), own, samples: this.#samplesOf(own) }))
        .filter(({ samples }) => samples.length > 1);
      // A number that varied in one step may have been the same by chance in another.
      const varying = new Set(values.flatMap(({ samples }) => varyingTokens(samples, locale)));
      const paths = new Set(values.map(({ site }) => site.path));
      const isWholeColumn = this.#wholeColumns(values.map(({ site }) => site));
      const found = values.flatMap(({ site: { kind, route, path, step, box }, own, samples }): Rule[] => {
        const keptDistance = own.every((one) => one.keptDistance);
        const template = templateOf(samples, { locale, keptDistance, varying });
        // A short value may have been handed out by chance, and is no token that every form has.
        const isToken = samples.every(({ length }) => length >= SHORTEST_TOKEN);
        const echoed = ((isToken || this.#measuring === "echoes") && own.every((one) => one.echoed)) || undefined;
        // A rule for any title, error or address at all would hide every change.
        const isOpen = !/\p{L}/u.test(template.fixed.join("")) && /text|any$|word/.test(template.gaps.join(" "));
        if (isOpen && route === undefined && (box ? this.#isLarge(step, box) : kind !== "text")) return [];
        if (kind === "text") {
          const place = path && isWholeColumn(step, path) ? anyIndex(path) : path;
          return [{ kind, path: place, steps: this.#idsOf(step), box, varies: "value", template }];
        }
        const field = paths.size >= FEWEST_FOR_ANY_INDEX && path ? anyIndex(path) : path;
        // A token is sent with every form, and a run that stops at its first write has seen only one.
        const where = (echoed && isToken) || route === undefined ? undefined : routeClass(route);
        return [{ kind, route: where, path: field, varies: "value", template, echoed }];
      });
      return found[0]?.kind === "text" ? [...found, ...this.#sameByChance(found)] : found;
    });
    return mergeSteps(rules);
  }

  presenceRules(sightings: Sighting[]): Rule[] {
    const sorts = groupBy(sightings, ({ site: { kind, route, path, step, box }, varies }) =>
      [kind, route && routeClass(route), path, box && step, varies].join("\n"),
    );
    const rules = [...sorts.values()]
      .flatMap((sort) => clusters(sort, 0))
      .filter((group) => this.#measuring === "recording" || this.#differAmongRuns(group))
      .flatMap((group): Rule[] => {
        const [{ site, varies }] = group as [Sighting];
        const { kind, route, path, step } = site;
        const box = site.box && union(group.flatMap((one) => (one.site.box ? [one.site.box] : [])));
        if (box && path === undefined && varies === "presence" && this.#isLarge(step, box)) return [];
        return [{ kind, route: route && routeClass(route), path, steps: box && this.#idsOf(step), box, varies }];
      });
    return mergeSteps(rules);
  }

  pixelRules(sightings: Sighting[]): Rule[] {
    const rules = [...groupBy(sightings, ({ site }) => site.step)].flatMap(([step, own]) => {
      const places = clusters(own, 8).map((group) => ({
        box: union(group.flatMap(({ site }) => (site.box ? [site.box] : []))).map(Math.round) as Box,
        isPicture: group.every(({ site }) => site.path === "picture"),
      }));
      // Many small places are one large change, such as a page that had moved.
      const total = places.reduce((sum, { box, isPicture }) => sum + (isPicture ? 0 : area(box)), 0);
      return places
        .filter(({ isPicture }) => isPicture || !this.#isLarge(step, [0, 0, total, 1]))
        .map(({ box }): Rule => ({ kind: "pixels", steps: this.#idsOf(step), box, varies: "pixels" }));
    });
    return mergeSteps(rules);
  }

  /** The distinct values that one build gave in one place. A run without a sighting had the take's. */
  #samplesOf(own: Valued[]): string[] {
    const hasRecorded = this.#measuring !== "runs" || new Set(own.map(({ run }) => run)).size < this.#runs;
    return [...new Set(own.flatMap(({ values: [before, after] }) => (hasRecorded ? [before, after] : [after])))];
  }

  #differAmongRuns(group: Sighting[]): boolean {
    const byRun = [...groupBy(group, ({ run }) => run).values()];
    const outcomes = new Set(byRun.map((own) => own.map(({ values }) => values?.[1]).join("\n")));
    return byRun.length < this.#runs || outcomes.size > 1;
  }

  /** Whether most texts with the same name as one varied in a step. Then the others were the same by chance. */
  #wholeColumns(sites: Site[]): (step: number, path: string) => boolean {
    const varied = groupBy(sites, ({ step, path = "" }) => `${step} ${anyIndex(path)}`);
    return (step, path) => {
      const { length } = varied.get(`${step} ${anyIndex(path)}`) ?? [];
      const evidence = this.#steps[step]?.evidence;
      if (length < FEWEST_FOR_ANY_INDEX || !evidence) return false;
      const columns = this.#columns.get(step) ?? groupBy(shownTexts(evidence), (text) => anyIndex(text.path ?? ""));
      this.#columns.set(step, columns);
      return 2 * length > (columns.get(anyIndex(path))?.length ?? 0);
    };
  }

  /** For a text that varied in most of the steps that show it: rules for the others. */
  #sameByChance(rules: Rule[]): Rule[] {
    return [...groupBy(rules, ({ template }) => template && spell(template)).values()].flatMap((same) => {
      const [{ template, box: place, path: name } = {}] = same;
      if (!template) return [];
      const hasWords = /\p{L}/u.test(template.fixed.join(""));
      const shown = this.#steps.flatMap(({ id, evidence }) => {
        const fitting = shownTexts(evidence).filter(({ text }) => valuesIn(template, text, this.#locale));
        const here = fitting.filter(({ box, path }) =>
          path ? path === name : place && box && overlap(box, place) > 0,
        );
        return (hasWords && fitting.length === 1 ? fitting : here).map(({ box, path }) => ({ id, box, path }));
      });
      const varied = new Set(same.flatMap(({ steps = [] }) => steps));
      if (2 * varied.size < new Set(shown.map(({ id }) => id)).size) return [];
      return shown.flatMap(({ id, box, path }): Rule[] =>
        varied.has(id) ? [] : [{ kind: "text", path, steps: [id], box, varies: "value", template }],
      );
    });
  }

  #idsOf(step: number): string[] {
    return [this.#steps[step]?.id ?? ""];
  }

  #isLarge(step: number, box: Box): boolean {
    const [width = 0, height = 0] = this.#steps[step]?.evidence.viewport ?? [];
    return area(box) > LARGEST_SHARE * width * height;
  }
}

/** All kinds of message on a socket have one envelope, so a counter that varied in one kind may in the others. */
function familyOf(kind: string, route: string): string {
  return kind === "message" ? route.split(" ", 2).join(" ") : route;
}

/** The positions of the numbers that differ, if the samples line up. */
function varyingTokens(samples: string[], locale: string | undefined): number[] {
  const [first = [], ...others] = samples.map((sample) => tokensOf(sample, locale));
  if (others.some(({ length }) => length !== first.length)) return [];
  return [...first.keys()].filter(
    (at) => /\d/.test(first[at] ?? "") && others.some((tokens) => tokens[at] !== first[at]),
  );
}

/** Groups of sightings whose places touch. Those without a place are one group. */
function clusters(sightings: Sighting[], margin: number): Sighting[][] {
  const groups: { box: Box | undefined; all: Sighting[] }[] = [];
  for (const sighting of sightings) {
    const { box } = sighting.site;
    const group = groups.find((one) => !one.box || !box || overlap(grow(one.box, margin), box) > 0);
    if (!group) groups.push({ box, all: [sighting] });
    else Object.assign(group, { box: group.box && box && union([group.box, box]) }).all.push(sighting);
  }
  return groups.map(({ all }) => all);
}

/** One rule for those that differ only in their steps, and a little in their places. */
function mergeSteps(rules: Rule[]): Rule[] {
  const merged: Rule[] = [];
  for (const same of groupBy(rules, (rule) => JSON.stringify({ ...rule, steps: undefined, box: undefined })).values()) {
    const own: Rule[] = [];
    for (const rule of same) {
      const { box, steps } = rule;
      const twin = own.find(
        (one) => !one.box || !box || overlap(one.box, box) >= 0.8 * Math.max(area(one.box), area(box)),
      );
      if (!twin) own.push({ ...rule });
      else if (twin.steps && steps)
        Object.assign(twin, {
          steps: [...new Set([...twin.steps, ...steps])],
          box: twin.box && box && union([twin.box, box]),
        });
    }
    merged.push(...own);
  }
  return merged;
}
