import type { Member } from '../../argocd/application/member';
import { isSameRevision } from '../../argocd/sources';
import { listed } from '../../common/text';
import { rolloutsIn, type Records } from './records';
import type { FrozenPlan, Pin } from './rollout';

/** The pin as people know it: for a hydrated branch, its dry commit. */
export function asShown(pin: Pin): Pin {
  return pin.drySource && pin.dry ? { ...pin.drySource, revision: pin.dry } : pin;
}

/** Returns the function that puts the dry commit in place of a member's hydrated one, where that is still known. */
export function revisionsAsShown(records: Records): (member: Member, revisions: string[]) => string[] {
  const pins = [records.basis, ...rolloutsIn(records)].flatMap((rollout) => rollout?.plan?.pins ?? []);
  const dryOf = new Map(pins.map(({ revision, dry }) => [revision, dry]));
  return ({ hydration }, revisions) => {
    if (!hydration) return revisions;
    const { dry, hydrated } = hydration.commits ?? {};
    return revisions.map((revision) => dryOf.get(revision) ?? (revision === hydrated ? dry : undefined) ?? revision);
  };
}

export function shownPins(pins: readonly Pin[]): Pin[] {
  return [...new Map(pins.map(asShown).map((pin) => [`${pin.key} ${pin.revision}`, pin])).values()];
}

/** For a sentence. */
export function shortRevisions(revisions: readonly string[]): string {
  return listed([...new Set(revisions.map((revision) => revision.replace(/^([0-9a-f]{7})[0-9a-f]{33,}$/, '$1')))]);
}

export function revisionsOf({ pins }: FrozenPlan): string {
  return shortRevisions(shownPins(pins).map(({ revision }) => revision));
}

/** Whether an Application follows a pinned stream, and was last compared with another revision of it. */
export function showsOtherThan(
  pins: ReadonlyMap<string, Pin>,
  { streams, comparison }: Member,
  revisions: readonly string[] = comparison.revisions,
): boolean {
  return streams.some(({ key }, source) => {
    const pin = pins.get(key);
    return pin !== undefined && !isSameRevision(pin.revision, revisions[source]);
  });
}

/** Whether it is compared with the pins, or was Synced at them and has not differed since. */
export function wasSeenAt(pins: ReadonlyMap<string, Pin>, member: Member): boolean {
  return !showsOtherThan(pins, member) || member.drift.syncedAt.some((each) => !showsOtherThan(pins, member, each));
}
