import type { ParsedConfig } from '../../config/config';
import { dependencyErrors } from '../../config/dependencies';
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
  { clusters, endpoints }: Setting,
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
  const plan = planScope(joined, visible, { clusters, endpoints }) ?? emptyPlan([]);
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
      ...plan.diagnostics,
      ...uncounted(inScope.length - counted.length),
    ].map(copyDiagnostic),
  };
}

function withDraft(neighbours: readonly Neighbour[], name: string, parsed: ParsedConfig): Neighbour[] {
  return neighbours.map((set) => (set.name === name ? { ...set, parsed, group: parsed.grouping?.name } : set));
}

function uncounted(amount: number): DiagnosticView[] {
  if (amount === 0) return [];
  const message =
    `The draft is not held against ${amount} of the group's sets, because you may not get all of their Applications. ` +
    'A setting that conflicts with theirs would make the whole group invalid.';
  return [{ severity: 'warning', code: 'sets-hidden', message }];
}
