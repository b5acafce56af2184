import { managementOf } from '../../engine/model/management';
import type { Snapshot } from '../../engine/model/snapshot';
import { freeToLeave } from '../../engine/relations/groups';
import { nextAutoSyncChange } from '../../plan/auto-sync';
import { changeAutoSync } from './auto-sync';
import { handOver } from './hand-over';
import type { LaneState } from './lane-state';
import { ensureScope, missingScopes } from './scope-object';
import type { ScopeState } from './scope-state';

/**
 * The write that a scope needs before any of its lanes decides, if there is one: to take auto-sync or give it back, to
 * create the WaveScopes that are missing, or to hand a set over. `state` is of its default lane, which makes the write.
 */
export function nextArrangement(state: LaneState, snapshot: Snapshot): (() => Promise<void>) | undefined {
  const { caches, scope, log } = state;
  const change = nextAutoSyncChange(scope.whole());
  if (change) {
    return async () => {
      if (await changeAutoSync(caches, change)) log.autoSync(change);
    };
  }
  if (lacksScopes(state, snapshot)) return () => ensureScope(caches, scope.name);
  const [leaver] = freeInEveryLane(scope, snapshot);
  if (leaver === undefined) return undefined;
  return async () => {
    // A pause by kubectl, on the group or on any of its sets, may be newer than the watch.
    const names = new Set([scope.name, ...caches.scopeObjectsOf(scope.name).map(({ name }) => name)]);
    await Promise.all([...names].map((each) => caches.scopes.read(each)));
    const present = state.snapshot([]);
    if (state.mayDecide() && freeInEveryLane(scope, present).includes(leaver)) await handOver(state, present, leaver);
  };
}

export function lacksScopes({ caches, scope }: LaneState, snapshot: Snapshot): boolean {
  if (missingScopes(caches, scope.name).length === 0) return false;
  const { is } = managementOf(snapshot);
  const hasBegun =
    caches.scopes.cache.get(scope.name) ?? [...scope.lanes.values()].find(({ records }) => records.store.latest);
  return is === 'managed' || (is === 'invalid' && hasBegun !== undefined);
}

function freeInEveryLane(scope: ScopeState, { moves: { leaving } }: Snapshot): readonly string[] {
  if (leaving.length === 0) return leaving;
  const free = [...scope.lanes.values()].map((lane) => freeToLeave(lane.snapshot([])));
  return leaving.filter((set) => free.every((sets) => sets.includes(set)));
}
