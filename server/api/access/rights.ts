import { Recent } from '../../common/recent';
import { isInGroup, type Caller } from './caller';
import { anyOf, type Matcher } from './patterns';
import type { Policy } from './policy';
import type { Rules } from './rules';
import { grantOf, type Verb } from './subject';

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
  enforcesRollback?: boolean;
  caller: Caller;
}

/** Each open tab asks about every Application once a second, so verdicts are kept, within these bounds. */
const MOST_CALLERS = 64;
const MOST_VERDICTS = 25_000;

/** An Application's verdicts are the bits of one number: for each verb, whether it is known, and then what it is. */
const KNOWN: Record<Verb, number> = { get: 0b1, sync: 0b100, override: 0b10000, rollback: 0b1000000 };

const compiled = new WeakMap<Policy, Map<string, Rights>>();

export function rightsOf(policy: Policy, caller: Caller): Rights {
  const callers = compiled.get(policy) ?? new Map<string, Rights>();
  compiled.set(policy, callers);
  const key = JSON.stringify([caller.id, caller.name, caller.groups]);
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
  const grants = new Recent<Matcher>(MOST_VERDICTS);
  const judge = (verb: Verb, application: Target): boolean => {
    const object = objectOf(application, policy.argocdNamespace);
    const project = object.slice(0, object.indexOf('/'));
    return grants.get(`${verb} ${project}`, () => compileGrant(policy, caller, globalGroups, verb, project))(object);
  };
  return {
    may: remembering(judge),
    ignoresGroups: caller.groups === undefined,
    enforcesRollback: policy.enforcesRollback,
    caller,
  };
}

/** Argo CD tries one subject after another, and the first allow wins. So a deny binds only the subject that has it. */
function compileGrant(policy: Policy, caller: Caller, globalGroups: string[], verb: Verb, project: string): Matcher {
  const grants = (subjects: string[], rules: readonly Rules[]): Matcher[] =>
    [...new Set(subjects)].flatMap((subject) => grantOf(subject, verb, rules, policy.patterns) ?? []);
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

/** The keys are the Application's own strings, so that a question allocates nothing and an answer holds no text. */
function remembering(judge: Rights['may']): Rights['may'] {
  const byNamespace = new Map<string, Map<string, Map<string, number>>>();
  let count = 0;
  let last: { namespace: string; project: string; byName: Map<string, number> } | undefined;
  return (verb, application) => {
    const { namespace, project, name } = application;
    if (last?.project !== project || last.namespace !== namespace)
      last = { namespace, project, byName: within(within(byNamespace, namespace), project) };
    const { byName } = last;
    const known = KNOWN[verb];
    let bits = byName.get(name) ?? 0;
    if ((bits & known) === 0) {
      if (bits === 0 && ++count % MOST_VERDICTS === 0) {
        byNamespace.clear();
        last = undefined;
      }
      bits |= judge(verb, application) ? known | (known << 1) : known;
      byName.set(name, bits);
    }
    return (bits & (known << 1)) !== 0;
  };
}

function within<Value>(maps: Map<string, Map<string, Value>>, key: string): Map<string, Value> {
  let map = maps.get(key);
  if (!map) maps.set(key, (map = new Map<string, Value>()));
  return map;
}
