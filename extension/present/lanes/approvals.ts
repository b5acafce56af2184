/** The approvals that can be given to several lanes at once. */
import { ADVICE } from '../../../server/client/advice';
import { isOutage, type Trouble } from '../../../server/client/trouble';
import type { Command } from '../../../server/contract/commands';
import type { SetView } from '../../../server/contract/set-view';
import { shortRevision } from '../format';

export interface LaneApproval {
  lane: string;
  rollout: string;
  weight: number;
  wave: string;
  revisions: string;
}

export type Outcome = 'approved' | 'unsent' | Trouble;

/**
 * An approval that accepts a risk is left to its own lane, where the risk is spelt out. The reason is looked at too,
 * because `accept` is withheld from those who may not see every Application.
 */
export function approvalsOf({ lanes = [], waves }: SetView): LaneApproval[] {
  return lanes.flatMap(({ name, rollout, reason, resolution }) => {
    const isPlain = resolution?.action === 'approve' && !resolution.accept && reason.code === 'AwaitingApproval';
    const wave = isPlain && waves.find(({ weight }) => weight === resolution.wave);
    if (!wave || !rollout) return [];
    const revisions = rollout.pins.map(({ revision }) => shortRevision(revision)).join(', ');
    return { lane: name, rollout: rollout.name, weight: wave.weight, wave: wave.name, revisions };
  });
}

/** How many lanes wait for an approval that has to be given in the lane. */
export function approvalsApart(view: SetView): number {
  return (
    (view.lanes ?? []).filter(({ resolution }) => resolution?.action === 'approve').length - approvalsOf(view).length
  );
}

export function approveCommand({ lane, rollout, weight }: LaneApproval, comment: string): Command {
  return { action: 'approve', lane, rollout, wave: weight, comment: comment.trim() || undefined };
}

/** Why a lane is not known to be approved. Undefined if it is, or has not had its turn. */
export function setbackOf(outcome: Outcome | undefined): string | undefined {
  if (outcome === undefined || outcome === 'approved') return undefined;
  if (outcome === 'unsent') return 'Not sent.';
  const { title } = ADVICE[outcome.kind];
  const isUnknown = isOutage(outcome) || outcome.kind === 'outcome-unknown';
  return isUnknown ? `${title}. It may have been approved all the same.` : (outcome.detail ?? `${title}.`);
}
