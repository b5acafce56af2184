import type { Member } from '../../argocd/application/member';
import { isRunning } from '../../argocd/application/operation';
import { hasEnded, isFrozen, type Rollout } from '../model/rollout';
import { isUnderWay, runsByWave, type MemberRun } from '../sync/member-run';

export function holdsSlot(run: MemberRun): boolean {
  return isUnderWay(run) || run.claim !== undefined || isSyncing(run.member);
}

function isSyncing({ operation }: Member): boolean {
  return isRunning(operation) && operation?.id?.purpose === 'sync';
}

/** How many of a lane's Applications count against `lanes.maxParallel`. */
export function slotsTaken(members: ReadonlyMap<string, Member>, rollout: Rollout | undefined): number {
  const runs = isFrozen(rollout) && !hasEnded(rollout) ? runsByWave(rollout, members).flat() : [];
  const holders = [...runs.filter(holdsSlot).map(({ member }) => member), ...[...members.values()].filter(isSyncing)];
  return new Set(holders).size;
}
