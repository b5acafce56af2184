import { clustersOf, type Clusters, type ClusterSecret } from '../argocd/clusters';
import { listed } from '../argocd/excerpt';
import { trimApplication, type Member } from '../argocd/member';
import type { ApplicationSet } from '../argocd/objects';
import { trimApplicationSet, type AppSet } from '../argocd/set';
import { POLICY_ANNOTATION, SYNCSET_ANNOTATION, type Config, type Diagnostic } from '../config/config';
import { describeSome, nearest, quoted } from '../config/diagnostics';
import { parseConfig } from '../config/parse';
import { selects } from '../plan/matching';
import { about } from '../plan/naming';
import { rollingSyncDiagnostic } from '../plan/order-warnings';
import type { Plan } from '../plan/plan';
import { emptyPlan, planWaves } from '../plan/plan-waves';
import { inputError } from './input/files';
import type { InputObject } from './plan-objects';

const ANNOTATIONS = [SYNCSET_ANNOTATION, POLICY_ANNOTATION];

export interface SetPlan extends Plan {
  /** `namespace/name` if another set has the same name. */
  name: string;
  managed: boolean;
  /** Absent unless there is a plan to show. */
  config?: Config;
}

interface Scope {
  set: AppSet;
  object: ApplicationSet;
  members: Map<string, Member>;
}

/** Gives each Application to its set, and plans each set, in the order of the input. */
export function planSets(objects: readonly InputObject[]): SetPlan[] {
  const scopes: Scope[] = [];
  for (const found of objects) {
    if (!('set' in found)) continue;
    const set = trimApplicationSet(found.set);
    if (scopesNamed(scopes, set.name, set.namespace).length > 0) throw givenTwice(found, 'ApplicationSet', set.name);
    scopes.push({ set, object: found.set, members: new Map() });
  }

  const unowned: string[] = [];
  for (const found of objects) {
    if (!('application' in found)) continue;
    const member = trimApplication(found.application);
    const hasOwner = Boolean(found.application.metadata.ownerReferences?.length);
    const [scope, other] = hasOwner ? scopesNamed(scopes, member.set, member.namespace) : scopes;
    if (other && hasOwner) {
      const text = `sets in several namespaces could own the Application ${quoted(member.name)}. Give it a namespace.`;
      throw inputError(found.where(), text);
    }
    if (other) unowned.push(member.name);
    else if (scope?.members.has(member.name)) throw givenTwice(found, 'Application', member.name);
    else scope?.members.set(member.name, member);
  }

  const clusters = clustersIn(objects);
  return scopes.map((scope) => {
    const { name, namespace } = scope.set;
    return {
      name: scopesNamed(scopes, name, '').length > 1 ? `${namespace}/${name}` : name,
      ...planSet(scope, unowned, clusters),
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

/** A manifest often leaves its namespace to `kubectl -n`, so none is taken to be any. */
function scopesNamed(scopes: readonly Scope[], name: string | undefined, namespace: string): Scope[] {
  return scopes.filter(({ set }) => set.name === name && (set.namespace === namespace || !set.namespace || !namespace));
}

function givenTwice({ where }: InputObject, kind: string, name: string): Error {
  return inputError(where(), `the ${kind} ${quoted(name)} is given a second time. Leave one of them out.`);
}

function planSet(
  { set, object, members }: Scope,
  unowned: readonly string[],
  clusters: Clusters | undefined,
): Omit<SetPlan, 'name'> {
  const { managed, config, diagnostics: errors } = parseConfig(set);
  const diagnostics = [...errors, ...strayAnnotations(object)];
  const empty = { ...emptyPlan(diagnostics), managed };
  if (!config) return empty;

  const plan = planWaves(config, [...members.values()], { clusters });
  if (set.rollingSync) diagnostics.push(rollingSyncDiagnostic());
  if (members.size === 0) {
    const message =
      'No Application of this set was given, so only its annotations were checked. Generators are not run: ' +
      'add the output of "kubectl get applications -o json".';
    diagnostics.push({ severity: 'warning', code: 'no-applications', message });
  }
  if (unowned.length > 0) {
    const message =
      `${listed(unowned)}: in no plan, because there are several sets and no owner reference says which. ` +
      'Add ownerReferences, or plan one set at a time.';
    diagnostics.push({ severity: 'warning', code: 'no-owner', message });
  }
  diagnostics.push(...plan.diagnostics);
  // Beside owned Applications, one without an owner is more likely a stranger from the same namespace than a draft.
  const assumed = [...members.values()].filter((member) => member.set === undefined).map(({ name }) => name);
  if (assumed.length > 0 && assumed.length < members.size) {
    const message = `${listed(assumed)}: no owner reference, so planned with this set here, but not in a cluster.`;
    diagnostics.push({ severity: 'info', code: 'assumed-member', message });
  }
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
