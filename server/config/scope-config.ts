import { POLICY_ANNOTATION, type Config, type Diagnostic, type ParsedConfig, type Policy } from './config';
import { distinctDependencies } from './dependencies';
import { inSet } from './diagnostics';

/** The part of a policy that a group has only once. */
export type ScopePolicy = Pick<
  Policy,
  'mode' | 'onFailure' | 'onNewChange' | 'defer' | 'notify' | 'group' | 'dependsOn' | 'lanes'
>;

export interface ConfiguredSet {
  name: string;
  parsed: ParsedConfig;
}

/** What the annotations of a scope's sets say together. */
export interface ScopeConfig {
  /** All of its sets are. */
  managed: boolean;
  /** Present if the scope is a group. */
  group?: string;
  /** The sets that say `mode: observe`. That holds whatever is wrong with the others. */
  observed: string[];
  /** Absent unless the annotations of every set can be read. */
  config?: { policy: ScopePolicy; sets: ReadonlyMap<string, Config> };
  diagnostics: Diagnostic[];
}

const GROUP_SUFFIX = '.group';

/** The name of a set's scope, while it is in this group or in none. */
export function scopeName(set: string, group: string | undefined): string {
  return group === undefined ? set : group + GROUP_SUFFIX;
}

export function isGroupScope(scope: string): boolean {
  return scope.endsWith(GROUP_SUFFIX);
}

/** `sets` are by name. With a `group` they are its sets, and otherwise there is at most one. */
export function joinConfigs(sets: readonly ConfiguredSet[], group?: string): ScopeConfig {
  const managed = sets.length > 0 && sets.every(({ parsed }) => parsed.managed);
  const diagnostics = sets.flatMap(({ name, parsed }) =>
    group === undefined ? parsed.diagnostics : parsed.diagnostics.map((diagnostic) => inSet(name, diagnostic)),
  );
  if (group !== undefined && sets.some(({ name }) => name === scopeName(name, group)))
    diagnostics.push(nameTaken(group));
  const configs = new Map(sets.flatMap(({ name, parsed: { config } }) => (config ? [[name, config]] : [])));
  const [first] = configs.values();
  const observed = sets.filter(({ parsed }) => parsed.config?.policy.mode === 'observe').map(({ name }) => name);
  const joined = { managed, group, observed, diagnostics };
  if (!first || configs.size < sets.length) return joined;
  if (group === undefined) return { ...joined, config: { policy: first.policy, sets: configs } };

  const agreed = <Value>(field: string, valueOf: (set: ConfiguredSet) => Value | undefined): Value | undefined => {
    const [one, ...others] = sets.flatMap((set) => {
      const value = valueOf(set);
      return value === undefined ? [] : [{ set: set.name, value }];
    });
    const other = others.find(({ value }) => JSON.stringify(value) !== JSON.stringify(one?.value));
    if (one && other) diagnostics.push(conflict(group, field, one, other));
    return one?.value;
  };
  const stated = <Field extends keyof Policy>(field: Field): Policy[Field] =>
    agreed(field, ({ parsed }) =>
      parsed.grouping?.stated.includes(field) ? parsed.config?.policy[field] : undefined,
    ) ?? first.policy[field];
  const policies = [...configs.values()].map(({ policy }) => policy);
  const notify = [...new Set(policies.flatMap((policy) => policy.notify ?? []))];
  const dependsOn = distinctDependencies(policies.flatMap((policy) => policy.dependsOn ?? []));
  const policy: ScopePolicy = {
    mode: stated('mode'),
    onFailure: stated('onFailure'),
    onNewChange: stated('onNewChange'),
    defer: stated('defer'),
    lanes: stated('lanes'),
    group: { name: group, sets: agreed('group.sets', ({ parsed }) => parsed.config?.policy.group?.sets) },
    notify: notify.length > 0 ? notify : undefined,
    dependsOn: dependsOn.length > 0 ? dependsOn : undefined,
  };
  return { ...joined, config: { policy, sets: configs } };
}

interface Statement {
  set: string;
  value: unknown;
}

function conflict(group: string, field: string, one: Statement, other: Statement): Diagnostic {
  const values = [one.value, other.value].filter((value) => typeof value !== 'object').map(String);
  const message =
    `${one.set} and ${other.set} are both in the group ${group}, but set ${field} to ` +
    `${values.length > 0 ? values.join(' and ') : 'different values'}. Give them one value, or set it on one of them.`;
  return { severity: 'error', code: 'conflicting-settings', message, annotation: POLICY_ANNOTATION };
}

function nameTaken(group: string): Diagnostic {
  const message =
    `The group ${group} needs the name ${group}${GROUP_SUFFIX} for its WaveScope, but an ApplicationSet ` +
    'has that name. Give the group another.';
  return { severity: 'error', code: 'group-name-taken', message, annotation: POLICY_ANNOTATION };
}
