import type { Member } from '../../argocd/application/member';
import { isRunning } from '../../argocd/application/operation';
import { areSameRevisions } from '../../argocd/sources';
import { showsOtherThan } from '../model/pins';
import type { Pin } from '../model/rollout';
import type { Snapshot } from '../model/snapshot';

/** A parent Application changes its sets one after another, and notices a commit on a timer of its own. */

export interface Parenthood {
  set: string;
  parent: Member;
}

/** The parents of the sets that have to go in order. A set by itself has no such need. */
export function parentsIn({ sets, parsed, dependencies, parentOf }: Snapshot): Parenthood[] {
  return [...(parsed.group === undefined ? [] : sets), ...dependencies].flatMap(({ name }) => {
    const parent = parentOf(name);
    return parent && !parent.skipReconcile ? [{ set: name, parent }] : [];
  });
}

/** Whether the parent's sync has yet to reach the set or has failed before it, or its auto-sync is about to start one that will. */
export function isAboutToApply({ set, parent }: Parenthood): boolean {
  const { children, comparison, operation, autoSync } = parent;
  const child = children?.find(({ name }) => name === set);
  if (!child) return false;
  const sync = operation?.dryRun ? undefined : operation;
  const isOfSync = [sync?.requested, sync?.revisions].some((own = []) => areSameRevisions(own, comparison.revisions));
  if (sync?.phase === 'Failed' && child.outOfSync && !child.applied) return true;
  if (!isRunning(sync)) return autoSync && child.outOfSync && !comparison.error && !isOfSync;
  const isUnchanged = !child.outOfSync && comparison.current && isOfSync;
  return !isUnchanged && (sync?.phase === 'Requested' || !child.applied);
}

/** Whether it may have yet to notice a commit that is pinned. One that a set generates is that set's to write to. */
export function mayLagBehind(parent: Member, pins: ReadonlyMap<string, Pin>): boolean {
  return parent.autoSync && parent.set === undefined && showsOtherThan(pins, parent);
}
