import type { Member } from '../argocd/member';
import { areSameRevisions } from '../argocd/sources';
import { pinsOf, type FrozenRollout, type Request } from './record';

/** What people have decided about a member that a new rollout must honour. */
export interface Legacy {
  approved: boolean;
  skipped: boolean;
  forced: boolean;
  changed: boolean;
}

/**
 * Returns the function that gives a member's legacy at its new pins. What was decided in the rollout before holds only
 * at the same pins and spec. A start undoes its skips.
 */
export function legacyOf(
  basis: FrozenRollout | undefined,
  request: Request | undefined,
): (member: Member, pins: string[]) => Legacy {
  const entries = new Map(
    basis?.plan.members.map((frozen, index) => [
      frozen.uid,
      { frozen, progress: basis.progress[index], pins: pinsOf(basis.plan, frozen) },
    ]),
  );
  return ({ uid, spec, autoSync }, pins) => {
    const entry = entries.get(uid);
    const { frozen, progress } = entry?.frozen.spec === spec && areSameRevisions(pins, entry.pins) ? entry : {};
    const isStillForced = request?.samePins === true && frozen?.forced === true && !progress?.applied;
    const isRetried = request?.action === 'retry' && progress?.state === 'failed';
    return {
      approved: progress?.approved === true,
      skipped: request?.skip?.includes(uid) === true || (progress?.state === 'skipped' && request?.action !== 'start'),
      forced: !autoSync && (request?.all === true || isStillForced || isRetried),
      changed: frozen?.changed === true || frozen?.unproved !== undefined || progress?.applied === true,
    };
  };
}
