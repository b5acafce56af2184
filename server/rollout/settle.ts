import { fingerprint } from '../argocd/fingerprint';
import type { Member } from '../argocd/member';
import type { AppSet } from '../argocd/set';
import type { Agenda } from './agenda';
import { takeRecheck } from './barrier';
import { isAboutRepair } from './heal';
import { readingOf } from './obstacle';

type Members = ReadonlyMap<string, Member>;

/** Returns the members as they were once the sets had settled, for as long as their specs stay that way. */
export function settle(
  agenda: Agenda,
  sets: readonly AppSet[],
  members: Members,
): { members: Members } | { awaited: AppSet } {
  const { scratch } = agenda;
  const reading = readingOfSets(sets, members);
  if (scratch.settled?.reading === reading) return scratch.settled;
  if (scratch.settled) unsettle(agenda);
  const awaited = awaitRoundTrips(agenda, sets, reading);
  if (awaited) return { awaited };
  scratch.settled = { reading, members: new Map(members) };
  return scratch.settled;
}

export function readingOfSets(sets: readonly AppSet[], members: Members): string {
  return `${fingerprint(sets.map(({ uid, generation }) => [uid, generation]))} ${readingOf(members)}`;
}

/**
 * The ApplicationSet controller writes a new template to one Application after another, and nothing says when it is
 * done. So the specs are read, each set's refresh annotation makes a round trip, and they are read again, until both
 * readings agree. That also shows that its generators have run. Returns a set that is still awaited, failing ones first.
 */
export function awaitRoundTrips(agenda: Agenda, sets: readonly AppSet[], reading: string): AppSet | undefined {
  const { trips, listed } = agenda.scratch;
  for (const set of sets) advanceRoundTrip(agenda, set, reading);
  const awaited = sets.filter(({ uid }) => trips.get(uid)?.reading !== reading || trips.get(uid)?.state !== 'back');
  for (const set of awaited) {
    // By itself, the ApplicationSet controller tries a failed generator again only after three minutes.
    if (set.error === undefined || !takeRecheck(agenda, set)) continue;
    agenda.add({ type: 'refreshSet', set, reading, value: String(agenda.now) });
  }
  if (awaited.length > 0) return awaited.find(({ error }) => error !== undefined) ?? awaited[0];

  const [set] = sets;
  if (!set || listed.has(reading)) return undefined;
  // The watch of the Applications may lag behind that of the sets.
  agenda.add({ type: 'listMembers', set, sets: sets.map(({ name }) => name), reading });
  return set;
}

function advanceRoundTrip(agenda: Agenda, set: AppSet, reading: string): void {
  const { trips, listed } = agenda.scratch;
  const trip = trips.get(set.uid);
  // The annotation is ours and has yet to come back, or it is another scope's.
  if (set.refreshing) return;
  if (trip && set.error !== undefined) {
    // The pass that removed the annotation may have stopped short.
    trips.set(set.uid, { ...trip, state: 'spoilt' });
  } else if (trip?.reading !== reading || trip.state === 'spoilt') {
    trips.delete(set.uid);
    listed.delete(reading);
    agenda.add({ type: 'refreshSet', set, reading });
  } else {
    trips.set(set.uid, { reading, state: 'back' });
  }
}

/** Forgets the readings, and the pins that were taken after them. */
export function unsettle({ scratch }: Agenda): void {
  scratch.settled = undefined;
  scratch.examined = undefined;
  scratch.pinsAreOld = undefined;
  scratch.trips.clear();
  scratch.listed.clear();
  scratch.barriers.clear();
  scratch.pins.clear();
  scratch.hydrations.clear();
  scratch.verdicts.clear();
  // A repair must come due however often a rollout starts afresh.
  for (const topic of scratch.timers.keys()) if (!isAboutRepair(topic)) scratch.timers.delete(topic);
}
