import { isDeployment, isRunning } from '../argocd/operation';
import type { Agenda } from './agenda';
import { examine } from './evidence';
import { reason, type Reason } from './reasons';
import type { Roll } from './roll';
import type { Seat } from './seat';
import type { Stands } from './wave';

/**
 * A member that is only presumed to be unchanged gets no sync, unless a later wave has something to sync. Then it must
 * have had the pins for sure, hooks included.
 */

export type Need = 'sync' | 'nothing' | 'unknown';

/** What the later waves need, and one of their members that says so. */
export interface LaterNeed {
  is: Need;
  seat?: Seat;
}

/** For a member whose wave has yet to come. */
export function needOf(agenda: Agenda, seat: Seat): Need {
  const { member, frozen, progress } = seat;
  const { operation } = member;
  if (progress.mustSync || frozen.forced || (isRunning(operation) && isDeployment(operation))) return 'sync';
  const { is } = examine(agenda, seat);
  if (is === 'unknown') return 'unknown';
  return is === 'same' || is === 'presumed' ? 'nothing' : 'sync';
}

/** Returns a function, because most waves have no member that would ask. */
export function needOfLater(agenda: Agenda, later: readonly Roll[]): () => LaterNeed {
  let found: LaterNeed | undefined;
  const find = (): LaterNeed => {
    let unknown: Seat | undefined;
    for (const seat of later.flatMap(({ seats }) => seats)) {
      const need = needOf(agenda, seat);
      if (need === 'sync') return { is: need, seat };
      if (need === 'unknown') unknown ??= seat;
    }
    return { is: unknown ? 'unknown' : 'nothing', seat: unknown };
  };
  return () => (found ??= find());
}

/** A later member can come to need a sync after all, as when it returns from a hold. */
export function findWrongPresumption(earlier: readonly Roll[], stands: Stands): Reason | undefined {
  const presumed = earlier.flatMap(({ seats }) => seats).find(({ progress }) => progress.presumed);
  if (!presumed) return undefined;
  const needsSync = [...stands.values()].some(
    (stand) => stand.is === 'ready' || stand.reason.code === 'AwaitingApproval',
  );
  return needsSync ? reason('Presumed', presumed.member.name) : undefined;
}
