import { clustersOf, type Clusters, type ClusterSecret } from '../../argocd/clusters';
import type { Diagnostic } from '../../config/config';
import { inSet, quoted } from '../../config/diagnostics';
import { parseConfig } from '../../config/parse/parse';
import type { ScopeConfig } from '../../config/scope-config';
import { Scopes, type ScopedSet } from '../../config/scopes';
import { deletionWarnings } from '../../plan/deletion';
import { rollingSyncDiagnostic } from '../../plan/diagnostics/order';
import type { Plan } from '../../plan/placement/plan';
import { emptyPlan, planScope } from '../../plan/plan-waves';
import { foreseenAutoSync } from '../../plan/set-diagnostics';
import { inputError } from '../input/files';
import { givenTwice, setsIn, type GivenSet } from './members';
import type { InputObject } from './objects';
import { dependencyRemarks, groupRemarks, policyRemarks, strayAnnotations } from './remarks';

/** The plan of a set by itself, or of a group. */
export interface ScopePlan extends Plan {
  /** That of the set or the group, with as much more as keeps it apart from the others. */
  name: string;
  /** Present for a group. */
  sets?: string[];
  managed: boolean;
  /** Absent unless there is a plan to show. */
  config?: ScopeConfig['config'];
  /** The sets whose Applications come from their list generators. */
  expanded: string[];
  /** Every set has its Applications, given or expanded. */
  isComplete: boolean;
  /** The input has cluster Secrets. */
  hasClusters: boolean;
}

type PlannedSet = GivenSet & ScopedSet & { namespace: string };

interface Scope {
  namespace: string;
  /** That of its WaveScope. */
  name: string;
  configured: ScopeConfig;
  sets: PlannedSet[];
  /** The names of all sets in its namespace. */
  neighbours: string[];
}

/** Plans each scope, in the order in which the input first has a set of it. */
export function planSets(objects: readonly InputObject[]): ScopePlan[] {
  const scopes = scopesOf(withScopes(setsIn(objects)));
  const clusters = clustersIn(objects);
  return scopes.map((scope) => {
    const { sets, configured } = scope;
    return {
      name: titleOf(scope, scopes),
      ...(configured.group !== undefined && { sets: sets.map(({ name }) => name).sort() }),
      managed: configured.managed,
      expanded: sets
        .filter(({ isExpanded }) => isExpanded)
        .map(({ name }) => name)
        .sort(),
      isComplete: sets.every(({ isExpanded, members }) => isExpanded || members.length > 0),
      hasClusters: clusters !== undefined,
      ...planOf(scope, clusters),
    };
  });
}

/** A set that leaves its namespace to `kubectl -n` is taken to be in that of the others, if they have only one. */
function withScopes(sets: readonly GivenSet[]): PlannedSet[] {
  const [only = '', another] = new Set(sets.map(({ set }) => set.namespace).filter(Boolean));
  return sets.map((given) => {
    const { name, namespace } = given.set;
    const parsed = parseConfig(given.set);
    if (another && !namespace && (parsed.grouping ?? parsed.config?.policy.dependsOn)) {
      const text = `the ApplicationSet ${quoted(name)} is tied to others, which are in several namespaces.`;
      throw inputError(given.where(), `${text} Give it a namespace.`);
    }
    return { ...given, name, namespace: another ? namespace : only, parsed, group: parsed.grouping?.name };
  });
}

function scopesOf(sets: readonly PlannedSet[]): Scope[] {
  const byFirstSet = new Map<PlannedSet | undefined, Scope>();
  for (const namespace of new Set(sets.map((set) => set.namespace))) {
    const local = sets.filter((set) => set.namespace === namespace);
    const neighbours = local.map(({ name }) => name);
    const relations = new Scopes(local);
    for (const name of relations.names()) {
      const own = local.filter((set) => relations.scopeOf(set.name) === name);
      byFirstSet.set(own[0], { namespace, name, configured: relations.configOf(name), sets: own, neighbours });
    }
  }
  return sets.flatMap((set) => byFirstSet.get(set) ?? []);
}

function titleOf(scope: Scope, scopes: readonly Scope[]): string {
  const plain = ({ configured, name }: Scope): string => configured.group ?? name;
  const namesakes = scopes.filter((other) => other !== scope && plain(other) === plain(scope));
  const isLocal = ({ namespace }: Scope): boolean => namespace === scope.namespace;
  const title = namesakes.some(isLocal) ? scope.name : plain(scope);
  return namesakes.every(isLocal) ? title : `${scope.namespace}/${title}`;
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

function planOf({ configured, sets, neighbours }: Scope, clusters?: Clusters): Plan & Pick<ScopePlan, 'config'> {
  const { config, group } = configured;
  const inEach = (diagnose: (set: PlannedSet) => Diagnostic[]): Diagnostic[] =>
    sets.flatMap((set) => diagnose(set).map((found) => (group === undefined ? found : inSet(set.name, found))));
  const diagnostics = [...configured.diagnostics, ...inEach(({ object }) => strayAnnotations(object))];
  const members = sets.flatMap((set) => set.members);
  // With nobody to place, the Secrets are not missed.
  const plan = planScope(configured, members, { clusters: members.length > 0 ? clusters : clustersOf([]) });
  if (!config || !plan) return emptyPlan(diagnostics);

  const scope = { sets: sets.map(({ set }) => set), parsed: configured };
  diagnostics.push(
    ...inEach((given) => foreseenAutoSync(scope, given.set, given.members)),
    ...inEach(({ set, name }) => deletionWarnings(set, config.sets.get(name))),
    ...inEach(({ set }) => (set.rollingSync ? [rollingSyncDiagnostic()] : [])),
    ...new Set(sets.flatMap(({ doubts }) => doubts)),
    ...groupRemarks(config.policy, sets),
    ...plan.diagnostics,
    ...dependencyRemarks(config.policy, neighbours),
    ...policyRemarks(config.policy, plan, clusters),
  );
  // A plan with an error starts nothing, so it has no waves to show.
  const isValid = diagnostics.every(({ severity }) => severity !== 'error');
  return isValid ? { ...plan, config, diagnostics } : emptyPlan(diagnostics);
}
