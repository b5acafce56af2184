import { POLICY_ANNOTATION, type ParsedConfig, type Policy } from '../../config/config';
import { dependencyErrors } from '../../config/dependencies';
import { describeSome, nearest } from '../../config/diagnostics';
import { parseDraft } from '../../config/parse/parse';
import { joinConfigs } from '../../config/scope-config';
import { Scopes } from '../../config/scopes';
import type { Draft, PreviewView } from '../../contract/preview';
import type { DiagnosticView } from '../../contract/set-view';
import type { Neighbour } from '../../controller/cache/related';
import type { Placement, Setting } from '../../plan/placement/plan';
import { emptyPlan, planScope } from '../../plan/plan-waves';
import { idleChecks } from '../view/check-view';
import { copyDiagnostic } from './redact';
import type { Standing } from './standing';

/**
 * Plans the visible members alone. Otherwise a draft's rules could spell out a hidden name from the counts. A plan
 * reaches a cluster only through a member's destination, so the same goes for the clusters of hidden members.
 *
 * Likewise, conflicts could spell out another set's settings, and a draft may name any group. So a set counts only if
 * the caller may see all of it. `neighbours` are the sets of the namespace, the draft's own too.
 */
export function previewFor(
  standing: Standing,
  neighbours: readonly Neighbour[],
  draft: Draft,
  { clusters, endpoints, mayUse }: Setting,
): PreviewView {
  const { name } = standing.view;
  const parsed = parseDraft(draft);
  const group = parsed.grouping?.name;
  const sets = withDraft(neighbours, name, parsed);
  const scopes = new Scopes(sets);
  const scope = scopes.scopeOf(name);
  const inScope = scopes.setsOf(scope).flatMap((each) => sets.find((set) => set.name === each) ?? []);
  const counted = inScope.filter((set) => set.name === name || standing.seesWhole(set.members(), set.project));
  const visible = counted.flatMap(({ members }) => members()).filter((member) => standing.sees(member));

  const joined = joinConfigs(counted, group);
  const plan = planScope(joined, visible, { clusters, endpoints, mayUse }) ?? emptyPlan([]);
  const placed = ({ member, placedBy }: Placement): PreviewView['leftOut'][number] => ({
    name: member.name,
    set: member.set ?? name,
    placedBy,
  });
  return {
    managed: parsed.managed,
    group: group === undefined ? undefined : { name: group, sets: counted.map((set) => set.name) },
    waves: plan.waves.map((wave) => ({
      name: wave.name,
      weight: wave.weight,
      maxParallel: wave.maxParallel,
      waitFor: wave.waitFor,
      maxFailures: wave.maxFailures,
      bakeSeconds: wave.bake / 1000,
      approval: wave.approval,
      checks: idleChecks(wave),
      applications: wave.placements.map(placed),
    })),
    leftOut: plan.leftOut.map(placed),
    hidden: inScope.reduce((sum, { members }) => sum + members().length, 0) - visible.length,
    diagnostics: [
      ...joined.diagnostics,
      ...dependencyErrors(scope, scopes),
      ...unknownDependencies(standing, sets, parsed),
      ...incompleteGroup(joined.config?.policy.group, inScope.length),
      ...plan.diagnostics,
      ...uncounted(inScope.length - counted.length),
    ].map(copyDiagnostic),
  };
}

function withDraft(neighbours: readonly Neighbour[], name: string, parsed: ParsedConfig): Neighbour[] {
  return neighbours.map((set) => (set.name === name ? { ...set, parsed, group: parsed.grouping?.name } : set));
}

/** A set that is hidden counts as missing, or a draft could find out the names of the namespace's sets. */
function unknownDependencies(
  standing: Standing,
  sets: readonly Neighbour[],
  { config }: ParsedConfig,
): DiagnosticView[] {
  const own = standing.view.name;
  const named = new Set(config?.policy.dependsOn?.map(({ set }) => set).filter((name) => name !== own));
  if (named.size === 0) return [];
  const isVisible = ({ name, members, project }: Neighbour): boolean =>
    name !== own && (standing.seesAnyOf(name) || standing.seesWhole(members(), project));
  const known = sets.filter(isVisible).map(({ name }) => name);
  return describeSome(
    [...named].filter((name) => !known.includes(name)),
    (name) => {
      const meant = nearest(name, known, 2);
      const message =
        `dependsOn names ${name}, but this namespace has no such ApplicationSet that you may see. ` +
        `A rollout waits until that set exists.${meant ? ` Did you mean ${meant}?` : ''}`;
      return { severity: 'warning', code: 'unknown-dependency', message, annotation: POLICY_ANNOTATION };
    },
  ).map((diagnostic) => (config?.policy.group ? { ...diagnostic, set: own } : diagnostic));
}

function incompleteGroup(group: Policy['group'], present: number): DiagnosticView[] {
  if (group?.sets === undefined || present >= group.sets) return [];
  const message =
    `The group ${group.name} is to have ${group.sets} sets, but with this draft it has ${present}. ` +
    'Its first rollout waits for the others. If there are none, lower sets.';
  return [{ severity: 'warning', code: 'group-incomplete', message }];
}

function uncounted(amount: number): DiagnosticView[] {
  if (amount === 0) return [];
  const message =
    `The draft is not held against ${amount} of the group's sets, because you may not get all of their Applications. ` +
    'A setting that conflicts with theirs would make the whole group invalid.';
  return [{ severity: 'warning', code: 'sets-hidden', message }];
}
