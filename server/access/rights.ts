import { isInGroup, type Caller } from './caller';
import type { Matcher } from './patterns';
import type { Policy } from './policy';
import type { Rules } from './rules';
import { anyOf, grantOf, type Verb } from './subject';

/** An Application, as far as RBAC tells one from another. */
export interface Target {
  namespace: string;
  name: string;
  project: string;
}

/** What one caller may do under one policy. */
export interface Rights {
  may(verb: Verb, application: Target): boolean;
  /** The caller's groups were not taken into account, so Argo CD itself may allow more. */
  ignoresGroups: boolean;
}

/** Each open tab asks about every Application once a second, so verdicts are kept, within these bounds. */
const MOST_CALLERS = 64;
const MOST_VERDICTS = 25_000;

const compiled = new WeakMap<Policy, Map<string, Rights>>();

export function rightsOf(policy: Policy, caller: Caller): Rights {
  const callers = compiled.get(policy) ?? new Map<string, Rights>();
  compiled.set(policy, callers);
  const key = JSON.stringify([caller.id, caller.groups]);
  const rights = callers.get(key) ?? compileRights(policy, caller);
  // A Map keeps its order, so the first key is that of the caller who has been away longest.
  callers.delete(key);
  callers.set(key, rights);
  const [oldest] = callers.keys();
  if (oldest !== undefined && callers.size > MOST_CALLERS) callers.delete(oldest);
  return rights;
}

function compileRights(policy: Policy, caller: Caller): Rights {
  const globalGroups = groupsIn(policy.rules, caller);
  const judge = (verb: Verb): Matcher => {
    const grantIn = remembering((project) => compileGrant(policy, caller, globalGroups, verb, project));
    return remembering((object) => grantIn(object.slice(0, object.indexOf('/')))(object));
  };
  const judges = { get: judge('get'), sync: judge('sync'), override: judge('override') };
  return {
    may: (verb, application) => judges[verb](objectOf(application, policy.argocdNamespace)),
    ignoresGroups: caller.groups === undefined,
  };
}

/** Argo CD tries one subject after another, and the first allow wins. So a deny binds only the subject that has it. */
function compileGrant(policy: Policy, caller: Caller, globalGroups: string[], verb: Verb, project: string): Matcher {
  const grants = (subjects: string[], rules: readonly Rules[]): Matcher[] =>
    [...new Set(subjects)].flatMap((subject) => grantOf(subject, verb, rules, policy.compile) ?? []);
  const byDefault = policy.defaultRole === undefined ? [] : [policy.defaultRole];
  const forEveryone = grants([...byDefault, ''], policy.rules);

  const own = policy.projects.get(project);
  const tokenProject = own && /^proj:([^:]*):[^:]*$/.exec(caller.id)?.[1];
  if (tokenProject !== undefined && tokenProject !== project) return anyOf(forEveryone);
  const added = own ? [own] : [];
  const groups = tokenProject === undefined ? [...globalGroups, ...groupsIn(added, caller)] : [];
  return anyOf([...forEveryone, ...grants([...byDefault, caller.id, ...groups], [...policy.rules, ...added])]);
}

/** A group counts only if it is the first field of a `g` line. */
function groupsIn(rules: readonly Rules[], caller: Caller): string[] {
  return rules.flatMap(({ roles }) => [...roles.keys()].filter((name) => isInGroup(caller, name)));
}

function objectOf({ project, namespace, name }: Target, argocdNamespace: string): string {
  return namespace === argocdNamespace ? `${project}/${name}` : `${project}/${namespace}/${name}`;
}

function remembering<T extends boolean | Matcher>(compute: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => {
    let value = known.get(key);
    if (value === undefined) {
      if (known.size >= MOST_VERDICTS) known.clear();
      known.set(key, (value = compute(key)));
    }
    return value;
  };
}
