import type { Member } from '../../argocd/application/member';
import { isRunning } from '../../argocd/application/operation';
import { rowsIn } from '../model/plan-index';
import { runningIn, type Records } from '../model/records';
import type { Rollout } from '../model/rollout';
import { isUnderWay, runsByWave, type MemberRun } from '../sync/member-run';

export function holdsSlot(run: MemberRun): boolean {
  return isUnderWay(run) || run.claim !== undefined || isSyncing(run.member);
}

function isSyncing({ operation }: Member): boolean {
  return isRunning(operation) && operation?.id?.purpose === 'sync';
}

/** How many of a lane's Applications count against `lanes.maxParallel`. */
export function slotsTaken(members: ReadonlyMap<string, Member>, records: Records): number {
  const runs = runningIn(records).flatMap((rollout) => runsByWave(rollout, members).flat());
  const holders = [...runs.filter(holdsSlot).map(({ member }) => member), ...[...members.values()].filter(isSyncing)];
  return new Set(holders).size;
}

/** The Applications that hold a slot for the lane's other open rollouts. */
export function slotHoldersBeside(members: ReadonlyMap<string, Member>, records: Records, own: Rollout): MemberRun[] {
  const others = runningIn(records).filter(
    ({ uid, progress }) => uid !== own.uid && progress.some(({ synced }) => synced),
  );
  return others.flatMap((other) =>
    (runsByWave(other, members, rowsIn(other.plan, other.wave).own)[other.wave] ?? []).filter(holdsSlot),
  );
}
