import type { ActionName } from '../../contract/commands';
import type { ReasonView } from '../../contract/set-view';
import { entryIn } from '../../engine/model/plan-index';
import { isFrozen, isRollback } from '../../engine/model/rollout';
import type { Snapshot } from '../../engine/model/snapshot';

/** Whether the reason names an Application that has failed in the latest rollout. */
export function namesFailure({ latest }: Snapshot, { about = '' }: ReasonView): boolean {
  return isFrozen(latest) && entryIn(latest, about)?.progress.state === 'failed';
}

/**
 * A retry, and the skip of a failure, use the rollout's revisions again. That may be refused long after the sentence was
 * stored, as when an Application changes its lane. So the sentence leaves them out, and they are added while they are offered.
 */
export function withWaysOn(snapshot: Snapshot, reason: ReasonView, offers: readonly ActionName[]): ReasonView {
  const advice = adviceFor(snapshot, reason);
  if (!advice || !(offers.includes('retry') || offers.includes('start'))) return reason;
  return { ...reason, message: `${reason.message} ${offers.includes('retry') ? advice.retry : advice.start}` };
}

function adviceFor(snapshot: Snapshot, reason: ReasonView): Record<'retry' | 'start', string> | undefined {
  const start = 'Or start a new rollout.';
  if (reason.code === 'JobUnwatched') return { retry: 'Otherwise retry.', start: 'Otherwise start a new rollout.' };
  if (reason.code === 'SyncedByOthers' && !isRollback(snapshot.latest))
    return { retry: 'Or retry, to bring it to those of the rollout.', start };
  if (reason.code !== 'NothingProved' || !namesFailure(snapshot, reason)) return undefined;
  const isThere = [...snapshot.members.values()].some(({ name }) => name === reason.about);
  return { retry: isThere ? 'Or retry, or skip it to go on without proof.' : 'Or retry.', start };
}
