import type { Fleet } from './world';

/** Of a fleet's wave, or of one of its `rules`. */
export function weightOf({ weights }: Fleet, index: number): number {
  return weights?.[index] ?? index + 1;
}

export function groupOf(fleet: Fleet | undefined): string | undefined {
  const group = fleet?.policy?.group as string | { name: string } | undefined;
  return typeof group === 'object' ? group.name : group;
}

/** The name of the WaveScope whose rollouts take the set's Applications. */
export function scopeOf(set: string, fleet: Fleet | undefined): string {
  return groupOf(fleet) === undefined ? set : `${groupOf(fleet)}.group`;
}

export function dependenciesOf(fleet: Fleet | undefined): { set: string; per?: 'cluster' | { label: string } }[] {
  return [fleet?.policy?.dependsOn ?? []].flat().map((each) => (typeof each === 'string' ? { set: each } : each));
}

/** The policy, with `prefix` before the name of its group and of each set that it depends on. */
export function writtenPolicy(fleet: Fleet, prefix: string): Fleet['policy'] {
  if (!fleet.policy) return undefined;
  const { group, dependsOn } = fleet.policy;
  const name = prefix + groupOf(fleet);
  return {
    ...fleet.policy,
    group: typeof group === 'object' ? { ...group, name } : group && name,
    dependsOn:
      dependsOn && dependenciesOf(fleet).map(({ set, per }) => (per ? { set: prefix + set, per } : prefix + set)),
  };
}

/** Each Application has the first word of its name as the label `service`. */
export function byService(waves: string[][], more: Partial<Fleet> = {}): Fleet {
  const labels = Object.fromEntries(waves.flat().map((name) => [name, { service: name.split('-')[0] }]));
  return {
    waves,
    ...more,
    labels: { ...labels, ...more.labels },
    policy: { lanes: { by: 'service' }, ...more.policy },
  };
}
