/** What has become of a rollout while a dialog for it was open. */
import type { SetView } from '../../../server/contract/set-view';
import { findOpen } from '../open-rollouts';
import { titleOf } from '../rollback';
import type { Intent } from './intent';
import { failureSince } from './open-confirmation';

export interface News {
  message: string;
  /** The action can no longer be taken. */
  isTooLate: boolean;
}

export function newsOf({ action, rollout }: Intent, seen: SetView, live: SetView): News | undefined {
  const then = findOpen(seen, rollout ?? seen.rollout?.name);
  if (!then || (action !== 'approve' && action !== 'reject')) return undefined;
  const now = findOpen(live, then.name);
  if (!now) return { message: `${titleOf(then)} has ended.`, isTooLate: true };
  // A rejection names no wave, and would end it before one that the user has not read of.
  if (now.wave !== then.wave) return { message: `${titleOf(then)} has gone on to another wave.`, isTooLate: true };
  const failure = action === 'approve' && now.newerFailure !== then.newerFailure && failureSince(now);
  return failure ? { message: failure, isTooLate: false } : undefined;
}
