import { isDeployment, isRunning } from '../argocd/operation';
import type { Agenda } from './agenda';
import { isOwedSync, type LaterNeed, type Stands } from './assess';
import { observe } from './observe';
import { reason, type Reason } from './reasons';
import type { Roll } from './roll';
import type { Seat } from './seat';

/**
 * A member that is only presumed to be unchanged gets no sync, unless a later wave has something to sync. Then it must
 * have had the pins for sure, hooks included.
 */

/** Returns a function, because most waves have no member that would ask. */
export function needOfLater(agenda: Agenda, later: readonly Roll[]): () => LaterNeed {
  let found: LaterNeed | undefined;
  return () => (found ??= observeLaterWaves(agenda, later));
}

function observeLaterWaves(agenda: Agenda, later: readonly Roll[]): LaterNeed {
  let unknown: Seat | undefined;
  for (const seat of later.flatMap(({ seats }) => seats)) {
    const { operation } = seat.member;
    if (isOwedSync(seat) || (isRunning(operation) && isDeployment(operation))) return { is: 'sync', seat };
    const { is } = observe(agenda, seat);
    if (is === 'unknown') unknown ??= seat;
    else if (is !== 'same' && is !== 'presumed') return { is: 'sync', seat };
  }
  return { is: unknown ? 'unknown' : 'nothing', seat: unknown };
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
