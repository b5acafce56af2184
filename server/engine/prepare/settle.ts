import type { AppSet } from '../../argocd/application-set/set';
import type { Member } from '../../argocd/application/member';
import { fingerprint } from '../../argocd/fingerprint';
import type { Snapshot } from '../model/snapshot';
import type { StepOutput } from '../model/step-output';
import type { Transient } from '../model/transient';
import { takeRecheck } from '../sync/refresh';
import { isAboutRepair } from '../upkeep/self-heal';
import { readingOf } from './obstacle';

/**
 * A pass that is under way also removes the annotation, so one round trip shows only that the specs agree with each other.
 * It takes two to show that they hold what changed before the first.
 */
type Trips = 1 | 2;

type Members = ReadonlyMap<string, Member>;

/** Returns the members as they were once the sets had settled, for as long as their specs stay that way. */
export function settle(
  output: StepOutput,
  snapshot: Snapshot,
  trips: Trips = 1,
): { members: Members } | { awaited: AppSet } {
  const { sets, members } = snapshot;
  const { transient } = output;
  const reading = readingOfSets(sets, members);
  if (transient.settled?.reading === reading) return transient.settled;
  if (transient.settled) unsettle(output);
  const awaited = awaitRoundTrips(output, snapshot, sets, reading, trips);
  if (awaited) return { awaited };
  transient.settled = { reading, members: new Map(members) };
  return transient.settled;
}

export function readingOfSets(sets: readonly AppSet[], members: Members): string {
  return `${fingerprint(sets.map(({ uid, generation }) => [uid, generation]))} ${readingOf(members)}`;
}

/**
 * The ApplicationSet controller writes a new template to one Application after another, and nothing says when it is
 * done. So the specs are read, each set's refresh annotation makes a round trip, and they are read again, until both
 * readings agree. That also shows that its generators have run. Returns a set that is still awaited, failing ones first.
 */
export function awaitRoundTrips(
  output: StepOutput,
  snapshot: Snapshot,
  sets: readonly AppSet[],
  reading: string,
  count: Trips,
): AppSet | undefined {
  const { trips, cached } = output.transient;
  output.transient.heedsRoundTrips = true;
  for (const set of sets) {
    adoptRoundTrips(output, snapshot, set, reading, count);
    advanceRoundTrip(output, set, reading, count);
  }
  const awaited = sets.filter(({ uid }) => trips.get(uid)?.reading !== reading || trips.get(uid)?.state !== 'back');
  for (const set of awaited) {
    // By itself, the ApplicationSet controller tries a failed generator again only after three minutes.
    if (set.error === undefined || !takeRecheck(output, set)) continue;
    output.add({ type: 'refreshSet', set, reading, number: 1, value: String(output.now) });
  }
  if (awaited.length > 0) return awaited.find(({ error }) => error !== undefined) ?? awaited[0];

  const [set] = sets;
  if (!set || cached.has(reading)) return undefined;
  // The watch of the Applications may lag behind that of the sets.
  output.add({ type: 'updateCache', set, sets: sets.map(({ name }) => name), reading });
  return set;
}

/** The round trips of other lanes and scopes do as well as its own, if they began after it had taken its reading and its pins. */
function adoptRoundTrips(
  output: StepOutput,
  { sentRefreshes }: Snapshot,
  set: AppSet,
  reading: string,
  count: Trips,
): void {
  const { trips, examined = '' } = output.transient;
  const { since } = output.startTimer(`reading ${set.uid}`, `${examined} ${reading} ${set.error ?? ''}`);
  const number = sentRefreshes(set.uid).filter(({ sentAt }) => sentAt > since).length;
  if (number >= count && !set.refreshing && set.error === undefined)
    trips.set(set.uid, { reading, number, state: 'back' });
}

function advanceRoundTrip(output: StepOutput, set: AppSet, reading: string, count: Trips): void {
  const { trips, cached } = output.transient;
  const trip = trips.get(set.uid);
  // The annotation is ours and has yet to come back, or it is another scope's.
  if (set.refreshing) return;
  if (trip && set.error !== undefined) {
    // The pass that removed the annotation may have stopped short.
    trips.set(set.uid, { ...trip, state: 'spoilt' });
  } else if (trip?.reading !== reading || trip.state === 'spoilt') {
    trips.delete(set.uid);
    cached.delete(reading);
    output.add({ type: 'refreshSet', set, reading, number: 1 });
  } else if (trip.number < count) {
    output.add({ type: 'refreshSet', set, reading, number: trip.number + 1 });
  } else {
    trips.set(set.uid, { ...trip, state: 'back' });
  }
}

/** False if the lane's last step did not depend on any set's refresh annotation. */
export function heedsRoundTrips(lane: Transient): boolean {
  return lane.heedsRoundTrips === true || lane.others.some(({ transient }) => transient.heedsRoundTrips);
}

/** Forgets the readings, and the pins that were taken after them. */
export function unsettle({ transient }: StepOutput): void {
  transient.settled = undefined;
  transient.examined = undefined;
  transient.pinsAreOld = undefined;
  transient.trips.clear();
  transient.cached.clear();
  transient.refreshes.clear();
  transient.pins.clear();
  transient.hydrations.clear();
  transient.verdicts.clear();
  // A repair must come due however often a rollout starts afresh.
  for (const topic of transient.timers.keys()) if (!isAboutRepair(topic)) transient.timers.delete(topic);
}
