import { isDeepStrictEqual } from 'node:util';
import { POLICY_ANNOTATION, type DependsOn, type Diagnostic, type Per } from './config';

/** How the sets of one namespace are tied to each other. */
export interface SetRelations {
  /** Any name has a scope, whether or not there is such a set. */
  scopeOf(set: string): string;
  setsOf(scope: string): readonly string[];
  dependsOn(set: string): readonly DependsOn[];
}

/** One set names another. `per` is that of the scope's own entry that leads there. */
export interface Link {
  from: string;
  to: string;
  per?: Per;
}

export function describePer(per: Per): string {
  return per === 'cluster' ? per : `label ${per.label}`;
}

export function describeDependency({ set, per }: DependsOn): string {
  return per ? `${set} per ${describePer(per)}` : set;
}

export function distinctDependencies(all: readonly DependsOn[]): DependsOn[] {
  return [...new Map(all.map((each) => [describeDependency(each), each])).values()];
}

/**
 * The sets that a scope waits for, each with the set that names it: those in its `dependsOn`, those that their scopes
 * wait for, and so on. Whole sets come first, and the nearest of each kind. A set of the scope itself means a cycle.
 */
export function linksFrom(scope: string, relations: SetRelations): Link[] {
  const own = relations.setsOf(scope).flatMap((set) => relations.dependsOn(set));
  const kinds = new Map(own.flatMap(({ per }) => (per ? [[describePer(per), per]] : [])));
  return [undefined, ...kinds.values()].flatMap((per) => linksOfKind(scope, relations, per));
}

function linksOfKind(scope: string, relations: SetRelations, per: Per | undefined): Link[] {
  const links = new Map<string, Link>();
  const scopes = new Set([scope]);
  for (const reached of scopes) {
    for (const from of relations.setsOf(reached)) {
      for (const { set: to, per: stated } of relations.dependsOn(from)) {
        if (reached === scope && !isDeepStrictEqual(stated, per)) continue;
        // To name a set of its own group is an error. That must not end the wait of those that depend on it.
        if (links.has(to) || (reached === scope && relations.scopeOf(to) === scope)) continue;
        links.set(to, { from, to, per });
        scopes.add(relations.scopeOf(to));
      }
    }
  }
  return [...links.values()];
}

/** What is wrong with a scope's `dependsOn`. A missing set is no error: it may be about to be created. */
export function dependencyErrors(scope: string, relations: SetRelations): Diagnostic[] {
  const inward = relations.setsOf(scope).flatMap((from) => {
    const to = relations.dependsOn(from).find(({ set }) => relations.scopeOf(set) === scope)?.set;
    if (to === undefined) return [];
    const message =
      from === to
        ? `${from} depends on itself. Take it out of dependsOn.`
        : `${from} depends on ${to}, which is in its own group. Order the two by weights, or take one out of the group.`;
    return [error('depends-on-own-group', message)];
  });
  const cycle = cycleThrough(scope, relations);
  return cycle.length > 0 ? [...inward, error('dependency-cycle', spelt(cycle))] : inward;
}

/** The shortest, or none. */
function cycleThrough(scope: string, relations: SetRelations): Link[] {
  const links = linksFrom(scope, relations);
  const into = (reached: string): Link | undefined => links.find(({ to }) => relations.scopeOf(to) === reached);
  const cycle: Link[] = [];
  for (let link = into(scope); link; link = into(relations.scopeOf(link.from))) {
    cycle.unshift(link);
    if (relations.scopeOf(link.from) === scope) break;
  }
  return cycle;
}

function spelt(cycle: readonly Link[]): string {
  const steps = cycle.map(({ to }, index) => {
    const next = (cycle[index + 1] ?? cycle[0])?.from;
    return next === to ? to : `${to}, which is in one group with ${next ?? ''}`;
  });
  const path = [cycle[0]?.from, ...steps].join(' → ');
  return `The dependencies form a cycle: ${path}. Each would wait for the next for ever. Remove one from dependsOn.`;
}

function error(code: string, message: string): Diagnostic {
  return { severity: 'error', code, message, annotation: POLICY_ANNOTATION };
}
