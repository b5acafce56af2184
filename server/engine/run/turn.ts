import { reason } from '../../contract/reasons';
import type { WaveWait } from '../gates/proof';
import type { WaveContext } from '../gates/wave-context';
import type { WaveMembers } from '../gates/wave-members';
import { isRollback, type FrozenRollout } from '../model/rollout';
import { findAheadOf } from '../queue/order';
import type { Assessment } from '../sync/assess';
import type { MemberRun } from '../sync/member-run';

/** The wait before a wave that an older rollout has yet to hand over. Its approval can be given meanwhile. */
export function awaitTurn(
  { output, snapshot }: WaveContext,
  rollout: FrozenRollout,
  { index, settings, runs, aside, gone }: WaveMembers,
  objectionTo: (run: MemberRun) => Assessment | undefined,
): WaveWait | undefined {
  const queued = [...runs, ...aside, ...gone].find(({ frozen }) => frozen.queued);
  if (!queued || isRollback(rollout)) return undefined;
  const ahead = findAheadOf(snapshot, rollout, index);
  if (!ahead) {
    output.stepAgain();
    return { phase: 'Running', reason: reason('Comparing', queued.frozen.name) };
  }
  const [first] = runs;
  if (first && settings.approval) {
    const objection = objectionTo(first);
    if (objection?.is === 'held') return { phase: 'Waiting', reason: objection.reason };
    if (!first.progress.approved)
      return { phase: 'Waiting', reason: reason('AwaitingApproval', settings.name, settings.approvers) };
  }
  return { phase: 'Running', reason: reason('Queued', settings.name, ahead.name) };
}
