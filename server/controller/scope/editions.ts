import { areSame } from '../../common/lists';
import type { ScopeWorker } from './scope-worker';

const known = new WeakMap<ScopeWorker, readonly object[]>();

/**
 * The same object for as long as a scope's views stay the same. They tell of all its lanes, of the scopes that it depends
 * on, and of those that depend on it. Undefined if they may change without a change in one of these.
 */
export function editionOf(
  worker: ScopeWorker,
  workerOf: (scope: string) => ScopeWorker | undefined,
): object | undefined {
  const { caches, name } = worker.state;
  const { scopeIndex } = caches;
  const awaited = scopeIndex.membershipOf(name).links.map(({ to }) => scopeIndex.scopeOf(to));
  const editions: object[] = [];
  for (const scope of new Set([name, ...awaited, ...scopeIndex.dependantsOf(name)])) {
    const each = workerOf(scope);
    if (!each || isMoving(each)) return undefined;
    editions.push(each.ownEdition());
  }
  if (!areSame(editions, known.get(worker) ?? [])) known.set(worker, editions);
  return known.get(worker);
}

/** A set that moves between groups has its pause and its memory in a scope of which nothing wakes this one. */
function isMoving({ state: { caches, name, lanes } }: ScopeWorker): boolean {
  const { joining, leaving } = caches.scopeIndex.membershipOf(name).moves;
  return (
    joining.length + leaving.length > 0 || [...lanes.values()].some(({ records }) => records.current.unread.length > 0)
  );
}
