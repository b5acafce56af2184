import { holdPatch, isHeld, isMarkedHeld, restorePatch, type SetPatch } from '../argocd/application-set/auto-sync';
import type { AppSet } from '../argocd/application-set/set';
import type { Member } from '../argocd/application/member';
import type { ScopeConfig } from '../config/scope-config';

/** Finds the mode in a policy that cannot be read. The admission policies have the same pattern. */
const OBSERVE = /^[^#\n]*\bmode["']?\s*:[\s"'|>-]*observe\b/m;

/** The sets of one scope, and what their annotations say. */
export interface ScopeSets {
  sets: readonly AppSet[];
  parsed: ScopeConfig;
}

export interface AutoSyncChange {
  set: AppSet;
  /** `unmark`: the value is not ours any more. */
  action: 'hold' | 'restore' | 'unmark';
  patch: SetPatch;
}

/** Whether the scope's syncs are ours to order. They are while its configuration is invalid, too. */
export function isOursToOrder({ sets, parsed }: ScopeSets): boolean {
  const isObserved = (set: AppSet): boolean =>
    set.rollingSync || parsed.observed.includes(set.name) || (!parsed.config && OBSERVE.test(set.policy ?? ''));
  return parsed.managed && !sets.some(isObserved);
}

/** The next write that the auto-sync of the scope's sets needs, if any. */
export function nextAutoSyncChange(
  scope: ScopeSets & { members: ReadonlyMap<string, Member> },
): AutoSyncChange | undefined {
  const isOurs = isOursToOrder(scope);
  for (const set of scope.sets) {
    const action = set.deleting ? undefined : actionFor(set, isOurs, scope.members);
    if (action) return { set, action, patch: action === 'hold' ? holdPatch(set) : restorePatch(set, null) };
  }
  return undefined;
}

/** Only taking the annotations off gives auto-sync back, since that releases whatever is waiting to every wave. */
function actionFor(
  { name, autoSync }: AppSet,
  isOurs: boolean,
  members: ReadonlyMap<string, Member>,
): AutoSyncChange['action'] | undefined {
  const { mark, enabled, isAsked, hasPatch, isAnnotated } = autoSync;
  if (isHeld(autoSync)) return isAnnotated ? undefined : 'restore';
  if (!isAnnotated) return mark && 'unmark';
  if (mark === 'restored') return undefined;
  if (enabled === undefined && (isOurs || isMarkedHeld(mark))) {
    if (isAsked || (hasPatch && hasAutoSynced(name, members.values()))) return 'hold';
  }
  return mark && 'unmark';
}

function hasAutoSynced(set: string, members: Iterable<Member>): boolean {
  for (const member of members) if (member.autoSync && member.set === set) return true;
  return false;
}
