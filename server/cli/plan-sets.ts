import { clustersOf, type Clusters, type ClusterSecret } from '../argocd/clusters';
import type { ApplicationSet } from '../argocd/objects';
import { POLICY_ANNOTATION, SYNCSET_ANNOTATION, type Config, type Diagnostic } from '../config/config';
import { describeSome, nearest, quoted } from '../config/diagnostics';
import { parseConfig } from '../config/parse';
import { selects } from '../plan/matching';
import { about } from '../plan/naming';
import { rollingSyncDiagnostic } from '../plan/order-warnings';
import type { Plan } from '../plan/plan';
import { emptyPlan, planWaves } from '../plan/plan-waves';
import { givenTwice, setsIn, type GivenSet } from './plan-members';
import type { InputObject } from './plan-objects';

const ANNOTATIONS = [SYNCSET_ANNOTATION, POLICY_ANNOTATION];

export interface SetPlan extends Plan {
  /** `namespace/name` if another set has the same name. */
  name: string;
  managed: boolean;
  /** Absent unless there is a plan to show. */
  config?: Config;
  /** The sets whose Applications come from their list generators. */
  expanded: string[];
  /** Every set has its Applications, given or expanded. */
  isComplete: boolean;
}

/** Plans each set, in the order of the input. */
export function planSets(objects: readonly InputObject[]): SetPlan[] {
  const sets = setsIn(objects);
  const clusters = clustersIn(objects);
  return sets.map((given) => {
    const { name, namespace } = given.set;
    const isShared = sets.some((other) => other !== given && other.set.name === name);
    return {
      name: isShared ? `${namespace}/${name}` : name,
      expanded: given.isExpanded ? [name] : [],
      isComplete: given.isExpanded || given.members.length > 0,
      ...planSet(given, clusters),
    };
  });
}

/** Undefined if there is no cluster Secret: it is far more likely that they were forgotten than that none exists. */
function clustersIn(objects: readonly InputObject[]): Clusters | undefined {
  const secrets: ClusterSecret[] = [];
  const names = new Set<string>();
  for (const found of objects) {
    if (!('secret' in found)) continue;
    const { name, namespace } = found.secret;
    if (name && names.has(`${namespace}/${name}`)) throw givenTwice(found, 'Secret', name);
    names.add(`${namespace}/${name}`);
    secrets.push(found.secret);
  }
  return secrets.length > 0 ? clustersOf(secrets.map(({ cluster }) => cluster)) : undefined;
}

function planSet(
  { set, object, members, doubts }: GivenSet,
  clusters: Clusters | undefined,
): Omit<SetPlan, 'name' | 'expanded' | 'isComplete'> {
  const { managed, config, diagnostics: errors } = parseConfig(set);
  const diagnostics = [...errors, ...strayAnnotations(object)];
  const empty = { ...emptyPlan(diagnostics), managed };
  if (!config) return empty;

  // With nobody to place, the Secrets are not missed.
  const plan = planWaves(config, members, { clusters: members.length > 0 ? clusters : clustersOf([]) });
  if (set.rollingSync) diagnostics.push(rollingSyncDiagnostic());
  diagnostics.push(...doubts, ...plan.diagnostics);
  if (config.policy.defer) {
    const isDeferred = selects(config.policy.defer, clusters);
    const deferred = plan.waves.flatMap(({ placements }) => placements.filter(({ member }) => isDeferred(member)));
    diagnostics.push(
      ...about(deferred, 'info', 'deferred', (names) => `${names}: set aside for as long as defer matches.`),
    );
  }
  if (config.policy.mode === 'observe') {
    diagnostics.push({ severity: 'info', code: 'observe', message: 'The mode is observe, so nothing will be synced.' });
  }
  // A plan with an error starts nothing, so it has no waves to show.
  return diagnostics.some(({ severity }) => severity === 'error') ? empty : { ...plan, managed, config, diagnostics };
}

/** Annotations that were meant for us, but have no effect as they are spelt or where they stand. */
function strayAnnotations({ metadata, spec }: ApplicationSet): Diagnostic[] {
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
