import type { Member } from '../argocd/member';
import type { AppSet } from '../argocd/set';
import type { Agenda } from './agenda';
import { readingOf } from './obstacle';

/**
 * The ApplicationSet controller writes a new template to one Application after another, and nothing says when it is
 * done. So the specs are read, the set's refresh annotation makes a round trip, and they are read again, until both
 * readings agree. Returns the members as they then were, for as long as their specs stay that way.
 */
export function settle(
  agenda: Agenda,
  set: AppSet,
  members: ReadonlyMap<string, Member>,
): ReadonlyMap<string, Member> | undefined {
  const { scratch } = agenda;
  const reading = `${set.uid} ${set.generation} ${readingOf(members)}`;
  if (scratch.settled?.reading === reading) return scratch.settled.members;
  if (scratch.settled) unsettle(agenda);
  if (set.refreshing) return undefined;

  const { settling } = scratch;
  if (settling && set.error !== undefined) {
    // The annotation is also removed by a pass that skipped invalid Applications.
    scratch.settling = { ...settling, spoilt: true };
  } else if (!settling || settling.spoilt || settling.reading !== reading) {
    scratch.settling = undefined;
    agenda.add({ type: 'refreshSet', set, reading });
  } else if (!settling.listed) {
    // The watch of the Applications may lag behind that of the set.
    agenda.add({ type: 'listMembers', set });
  } else {
    scratch.settled = { reading, members: new Map(members) };
  }
  return scratch.settled?.members;
}

/** Forgets the reading, and the pins that were taken after it. */
export function unsettle({ scratch }: Agenda): void {
  scratch.settling = undefined;
  scratch.settled = undefined;
  scratch.barriers.clear();
  scratch.pins.clear();
  scratch.verdicts.clear();
  scratch.timers.clear();
}
