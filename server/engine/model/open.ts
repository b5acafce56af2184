import { shortName } from '../../argocd/identity';
import { reason, type Reason } from '../../contract/reasons';
import { laneObjectName } from '../../plan/lanes';
import { isFrozen, isIntervention, type Request, type Rollout } from './rollout';
import type { Snapshot } from './snapshot';

/** Leaves room in an object's name for the rollout's number and a chunk's suffix. */
const LONGEST_PREFIX = 200;

/** The lane's next rollout. The name follows from the number, so two backends that open it create one object. */
export function opened({ scope, lane, sets, latest, lastNumber, now }: Snapshot, trigger: Reason): Rollout {
  const number = lastNumber + 1;
  return {
    name: `${shortName(laneObjectName(scope, lane), LONGEST_PREFIX)}-${number}`,
    uid: '',
    number,
    trigger,
    phase: 'Preparing',
    reason: reason('Settling', sets[0]?.name ?? scope),
    startedAt: now,
    afterAbort: latest && !isFrozen(latest) ? abortIn(latest) : undefined,
    wave: 0,
    waveEnds: [],
    progress: [],
    claims: [],
    messages: [],
    checks: [],
    audit: [],
  };
}

function abortIn(rollout: Rollout): string | undefined {
  return rollout.reason.code === 'AbortedBy' && !isIntervention(rollout) ? rollout.name : rollout.afterAbort;
}

export function requested(snapshot: Snapshot, request: Request): Rollout {
  const rollout = { ...opened(snapshot, reason('Requested', request.by, request.action)), request };
  return request.undo ? { ...rollout, phase: 'RollingBack', reason: reason('Undoing') } : rollout;
}
