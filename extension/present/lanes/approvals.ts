/** The approvals that can be given to several lanes at once. */
import { ADVICE } from '../../../server/client/advice';
import { isOutage, type Trouble } from '../../../server/client/trouble';
import type { Command } from '../../../server/contract/commands';
import type { InFlightView, LaneView, SetView } from '../../../server/contract/set-view';
import { plural, shortRevision } from '../format';
import { lacksAfterOne, supersededBy } from '../open-rollouts';
import { titleOf } from '../rollback';

export interface LaneApproval {
  lane: string;
  rollout: string;
  weight: number;
  wave: string;
  revisions: string;
  /** Present if it is not simply the lane's one open rollout. */
  remark?: string;
}

export type Outcome = 'approved' | 'unsent' | Trouble;

/**
 * An approval that accepts a risk is left to its own lane, where the risk is spelt out. The reason is looked at too,
 * because `accept` is withheld from those who may not see every Application.
 */
export function approvalsOf({ lanes = [], waves }: SetView): LaneApproval[] {
  return lanes.flatMap((lane) => {
    const open = newestAsking(lane);
    if (!open || open.resolution?.accept || open.reason.code !== 'AwaitingApproval' || open.newerFailure) return [];
    const wave = waves.find(({ weight }) => weight === open.wave);
    if (!wave) return [];
    const revisions = open.pins.map(({ revision }) => shortRevision(revision)).join(', ');
    const remark = remarkOn(open, lane);
    return { lane: lane.name, rollout: open.name, weight: wave.weight, wave: wave.name, revisions, remark };
  });
}

/** A catch-up has its turn when no change waits. */
function newestAsking({ inFlight }: LaneView): InFlightView | undefined {
  const asking = inFlight.filter(({ resolution, denied }) => resolution?.action === 'approve' && !denied?.approve);
  return asking.filter(({ catchesUp }) => !catchesUp).at(-1) ?? asking.at(-1);
}

function remarkOn(open: InFlightView, lane: LaneView): string | undefined {
  if (open.catchesUp) return `${titleOf(open)}, only for Applications that are new or back.`;
  if (lacksAfterOne(open) > 0) return `It then needs ${plural(lacksAfterOne(open), 'more approval')}.`;
  const superseded = supersededBy(lane, open).length;
  return superseded > 0 ? `${titleOf(open)} supersedes ${plural(superseded, 'older candidate')}.` : undefined;
}

/** How many lanes wait for an approval that has to be given in the lane. */
export function approvalsApart(view: SetView): number {
  return (view.lanes ?? []).filter(newestAsking).length - approvalsOf(view).length;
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
