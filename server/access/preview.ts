import type { Member } from '../argocd/member';
import { parseConfig } from '../config/parse';
import type { Placement, Setting } from '../plan/plan';
import { planWaves } from '../plan/plan-waves';
import { idleChecks } from '../view/check-view';
import type { Draft, PreviewView } from '../view/preview';
import { copyDiagnostic } from './redact';
import type { Standing } from './standing';

/**
 * Plans the visible members alone. Otherwise a draft's rules could spell out a hidden name from the counts. A plan
 * reaches a cluster only through a member's destination, so the same goes for the clusters of hidden members.
 */
export function previewFor(
  standing: Standing,
  members: readonly Member[],
  draft: Draft,
  { clusters, endpoints }: Setting,
): PreviewView {
  const visible = members.filter((member) => standing.sees(member));
  const { managed, config, diagnostics } = parseConfig(draft);
  const plan = config
    ? planWaves(config, visible, { clusters, endpoints })
    : { waves: [], leftOut: [], diagnostics: [] };
  return {
    managed,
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
    hidden: members.length - visible.length,
    diagnostics: [...diagnostics, ...plan.diagnostics].map(copyDiagnostic),
  };
}

function placed({ member, placedBy }: Placement): PreviewView['leftOut'][number] {
  return { name: member.name, placedBy };
}
