import type { Clusters } from '../../argocd/clusters';
import type { ApplicationSet } from '../../argocd/objects';
import { listed } from '../../common/text';
import { POLICY_ANNOTATION, SYNCSET_ANNOTATION, type Diagnostic } from '../../config/config';
import { describeSome, nearest, quoted } from '../../config/diagnostics';
import type { ScopePolicy } from '../../config/scope-config';
import { selects } from '../../plan/placement/matching';
import { about } from '../../plan/placement/naming';
import type { Plan } from '../../plan/placement/plan';
import type { GivenSet } from './members';

// Diagnostics that only `plan` gives. In a cluster, the tab shows the state that they foretell.

const ANNOTATIONS = [SYNCSET_ANNOTATION, POLICY_ANNOTATION];

/** Annotations that were meant for us, but have no effect as they are spelt or where they stand. */
export function strayAnnotations({ metadata, spec }: ApplicationSet): Diagnostic[] {
  const misspelt = Object.keys(metadata.annotations ?? {}).flatMap((key) => {
    const meant = nearest(key, ANNOTATIONS, key.startsWith('argocd-waves.io/') ? Infinity : 3);
    return meant && meant !== key ? [`The annotation ${quoted(key)} has no effect. Did you mean ${meant}?`] : [];
  });
  const misplaced = ANNOTATIONS.filter((key) => key in (spec?.template?.metadata?.annotations ?? {})).map(
    (key) => `${key} has no effect in the template. Move it to the metadata of the ApplicationSet itself.`,
  );
  return describeSome([...misspelt, ...misplaced], (message) => ({
    severity: 'warning',
    code: 'stray-annotation',
    message,
  }));
}

export function policyRemarks({ defer, mode }: ScopePolicy, { waves }: Plan, clusters?: Clusters): Diagnostic[] {
  const isDeferred = defer ? selects(defer, clusters) : () => false;
  const deferred = waves.flatMap(({ placements }) => placements.filter(({ member }) => isDeferred(member)));
  const remarks = about(deferred, 'info', 'deferred', (names) => `${names}: set aside for as long as defer matches.`);
  if (mode !== 'observe') return remarks;
  return [
    ...remarks,
    { severity: 'info', code: 'observe', message: 'The mode is observe, so nothing will be synced.' },
  ];
}

export function groupRemarks({ group }: ScopePolicy, sets: readonly GivenSet[]): Diagnostic[] {
  const remarks: Diagnostic[] = [];
  if (group?.sets !== undefined && sets.length < group.sets) {
    const message =
      `The group ${group.name} is to have ${group.sets} sets, but the input has ${sets.length}. ` +
      'Add the files of the others. If there are none, lower sets, or the first rollout will wait for them.';
    remarks.push({ severity: 'warning', code: 'group-incomplete', message });
  }
  const owners = new Map<string, string[]>();
  for (const { set, members } of sets) {
    for (const { name } of members) owners.set(name, [...(owners.get(name) ?? []), set.name]);
  }
  const shared = [...owners].filter(([, names]) => names.length > 1);
  return remarks.concat(
    describeSome(shared, ([name, names]) => ({
      severity: 'error',
      code: 'shared-application',
      message: `The Application ${name} comes from ${listed(names)}, but only one set can own it. Rename the others.`,
    })),
  );
}

/** `known` are the names of the namespace's sets in the input. */
export function dependencyRemarks({ dependsOn = [] }: ScopePolicy, known: readonly string[]): Diagnostic[] {
  return describeSome(
    [...new Set(dependsOn.map(({ set }) => set))].filter((name) => !known.includes(name)),
    (name) => {
      const meant = nearest(name, known, 2);
      const message =
        `dependsOn names ${name}, which is not in the input, so a cycle through it would not show here. ` +
        `A rollout waits until that set exists.${meant ? ` Did you mean ${meant}?` : ''}`;
      return { severity: 'info', code: 'unknown-dependency', message };
    },
  );
}
