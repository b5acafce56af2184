import type { Member } from '../argocd/member';
import { parseConfig } from '../config/parse';
import type { Placement } from '../plan/plan';
import { planWaves } from '../plan/plan-waves';
import type { Draft, PreviewView } from '../view/preview';
import { copyDiagnostic } from './redact';
import type { Standing } from './standing';

/** Plans the visible members alone. Otherwise a draft's rules could spell out a hidden name from the counts. */
export function previewFor(standing: Standing, members: readonly Member[], draft: Draft): PreviewView {
  const visible = members.filter((member) => standing.sees(member));
  const { managed, config, diagnostics } = parseConfig(draft);
  const plan = config ? planWaves(config, visible) : { waves: [], leftOut: [], diagnostics: [] };
  return {
    managed,
    waves: plan.waves.map(({ name, weight, maxParallel, waitFor, approval, placements }) => ({
      name,
      weight,
      maxParallel,
      waitFor,
      approval,
      applications: placements.map(placed),
    })),
    leftOut: plan.leftOut.map(placed),
    hidden: members.length - visible.length,
    diagnostics: [...diagnostics, ...plan.diagnostics].map(copyDiagnostic),
  };
}

function placed({ member, placedBy }: Placement): PreviewView['leftOut'][number] {
  return { name: member.name, placedBy };
}
