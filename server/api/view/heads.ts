import type { Member } from '../../argocd/application/member';
import { isRunning } from '../../argocd/application/operation';
import { areSameRevisions } from '../../argocd/sources';
import type { SetView } from '../../contract/set-view';
import { memoryIn } from '../../engine/memory/inheritance';
import { takenBackBy } from '../../engine/memory/marks';
import { revisionsAsShown } from '../../engine/model/pins';
import { entryIn } from '../../engine/model/plan-index';
import { runningIn } from '../../engine/model/records';
import { hasEnded, isRollback, wasCalledOff, type FrozenRollout } from '../../engine/model/rollout';
import { deferralOf, placeable, prunes, type Snapshot } from '../../engine/model/snapshot';
import { isSyncedAtHead, needsAttention } from '../../engine/prepare/notice';
import { isDue } from '../../engine/queue/order';

/** What Argo CD last saw in Git, as far as no rollout has taken it. Nothing is refreshed for this, and nothing decided. */

const MOST_REVISIONS = 5;

/** Undefined if no change waits. Empty if one does that is only in the specs. */
export function newerRevisionsIn(snapshot: Snapshot): string[] | undefined {
  const memoryOf = memoryIn(snapshot);
  const running = runningIn(snapshot);
  const shown = revisionsAsShown(snapshot);
  let revisions: Set<string> | undefined;
  for (const member of takingPart(snapshot)) {
    const { comparison, operation, spec, name } = member;
    const memory = memoryOf(member);
    // Until it has had its turn, it differs by what the open rollout brings.
    if (
      !memory.offered ||
      isRunning(operation) ||
      running.some((rollout) => isDue(rollout, name) && isYetToPass(rollout, name))
    )
      continue;
    if (!comparison.current || comparison.status !== 'OutOfSync') continue;
    if (!needsAttention(member, memory, prunes(snapshot, member))) continue;
    const isNewTarget = !areSameRevisions(comparison.revisions, memory.offered.revisions);
    if (isNewTarget || memory.offered.spec !== spec) revisions ??= new Set();
    for (const [source, revision] of shown(member, comparison.revisions).entries())
      if (comparison.revisions[source] !== memory.offered.revisions[source]) revisions?.add(revision);
  }
  return revisions && [...revisions].slice(0, MOST_REVISIONS);
}

function isYetToPass(rollout: FrozenRollout, name: string): boolean {
  return entryIn(rollout, name)?.progress.state !== 'passed';
}

export function takenBackIn(snapshot: Snapshot): SetView['takenBack'] {
  const { basis } = snapshot;
  if (!basis || !hasEnded(basis) || !(isRollback(basis) || wasCalledOff(basis))) return undefined;
  const rollout = takenBackBy(basis)?.rollout;
  const memoryOf = memoryIn(snapshot);
  const marked = takingPart(snapshot).filter((member) => memoryOf(member).takenBack);
  // Until Argo CD has compared it again, its status may be from before the change.
  const hasNewHead = (member: Member): boolean => {
    const { revisions = [], spec } = memoryOf(member).offered ?? {};
    return spec !== member.spec || !areSameRevisions(member.comparison.revisions, revisions);
  };
  if (rollout === undefined || marked.length === 0) return undefined;
  return { rollout, isReverted: marked.every(isSyncedAtHead) && marked.some(hasNewHead) };
}

/** Whether one that is held or deferred lacks what was taken back, and does not show that its share is gone from Git. */
export function mayRemainForSetAside(snapshot: Snapshot): boolean {
  const memoryOf = memoryIn(snapshot);
  const present = new Set(takingPart(snapshot));
  return [...snapshot.members.values()].some(
    (member) => !present.has(member) && memoryOf(member).takenBack && !isSyncedAtHead(member),
  );
}

function takingPart(snapshot: Snapshot): Member[] {
  const { plan, members, held } = snapshot;
  const isDeferred = deferralOf(snapshot);
  const placed = plan ? placeable(plan, members).flat() : [];
  return placed.filter((member) => !held.has(member.name) && !isDeferred(member));
}
