import type { Member } from '../argocd/member';
import { SOON, type Agenda } from './agenda';
import { isFresh, requestBarrier } from './barrier';
import { after, isPast, timerOf, type Moment } from './deadline';
import { standingOfDependency } from './dependency';
import { isAboutToApply, mayLagBehind, parentsIn } from './parent';
import { reason, type Reason } from './reasons';
import { awaitRoundTrips, readingOfSets } from './settle';
import type { Dependency, Situation } from './situation';

/**
 * A rollout is not frozen while a set that it depends on, or a parent, has something to do first. Argo CD may not have
 * noticed that yet, so they are asked after the pins are taken: whatever the pinned commits bring them then shows.
 */

const MOST_WITNESSES = 10;
const LONG_WAIT = 30_000;

/** What is known to be ahead, without asking. */
export function findAhead(situation: Situation): Reason | undefined {
  for (const dependency of situation.dependencies) {
    const { wait } = standingOfDependency(dependency);
    if (wait) return wait;
  }
  const busy = parentsIn(situation).find(isAboutToApply);
  return busy && reason('AwaitingParent', busy.parent.name, busy.set);
}

/** Has Argo CD look afresh, and says what is still awaited. What it finds is for `findAhead` to judge. */
export function examineOthers(agenda: Agenda, situation: Situation): Reason | undefined {
  const { scratch } = agenda;
  const { dependencies } = situation;
  const pins = JSON.stringify([...scratch.pins.values()]);
  if (scratch.examined !== pins) {
    scratch.examined = pins;
    scratch.listed.clear();
    scratch.trips.clear();
    for (const uid of scratch.barriers.keys()) if (!situation.members.has(uid)) scratch.barriers.delete(uid);
  }

  const waits: Reason[] = [];
  const asked = new Set<Member>();
  for (const { set, parent } of parentsIn(situation)) {
    if (asked.has(parent) || isFresh(agenda, parent) || !mayLagBehind(parent, scratch.pins)) continue;
    asked.add(parent);
    requestBarrier(agenda, parent, 'now');
    waits.push(reason('AwaitingParent', parent.name, set));
  }

  const sets = dependencies.flatMap(({ set }) => set ?? []);
  const members = new Map(dependencies.flatMap((dependency) => [...dependency.members]));
  const unsettled = awaitRoundTrips(agenda, sets, readingOfSets(sets, members));
  if (unsettled && scratch.failures.has(unsettled.uid))
    waits.push(reason('DependencyChecking', unsettled.name, 'failing'));
  else if (unsettled) waits.push(reason('DependencyGenerating', unsettled.name, unsettled.error !== undefined));

  if (waits.length > 0) {
    const longWait = after(timerOf(agenda, 'others'), LONG_WAIT);
    agenda.wake(longWait);
    if (isPast(agenda, longWait)) scratch.pinsAreOld = true;
  }

  for (const dependency of dependencies) {
    const awaited = awaitComparisons(agenda, dependency.name, standingOfDependency(dependency).watched);
    if (awaited.length > 0) waits.push(reason('DependencyChecking', dependency.name, hitchIn(agenda, awaited)));
  }
  return waits[0];
}

function hitchIn({ scratch }: Moment, awaited: readonly Member[]): 'failing' | 'ignored' | undefined {
  if (awaited.some(({ uid }) => scratch.failures.has(uid))) return 'failing';
  return awaited.some(({ skipReconcile }) => skipReconcile) ? 'ignored' : undefined;
}

/** One answer shows the heads of its streams. Any other member that is Synced at just those need not be asked. */
function awaitComparisons(agenda: Agenda, set: string, members: readonly Member[]): Member[] {
  const streamsOf = ({ streams }: Member): string => streams.map(({ key }) => key).join();
  const targetOf = (member: Member): string => `${streamsOf(member)} ${member.comparison.revisions.join()}`;
  const fresh = members.filter((member) => isFresh(agenda, member));
  const answered = new Set(fresh.map(streamsOf));
  const heads = new Set(fresh.map(targetOf));
  const awaited = members.filter(
    (member) => !isFresh(agenda, member) && !(member.comparison.status === 'Synced' && heads.has(targetOf(member))),
  );
  if (awaited.length === 0) return awaited;

  const askedAt = agenda.startTimer(`dependency ${set}`).since;
  const witnesses = Math.min(MOST_WITNESSES, 1 + Math.floor((agenda.now - askedAt) / SOON));
  if (witnesses < MOST_WITNESSES) agenda.wake({ at: askedAt + witnesses * SOON });
  // Asked all at once, they are likeliest to see the same commit.
  const isRepeat = agenda.scratch.repins !== undefined;
  const counts = new Map<string, number>();
  for (const member of awaited.filter(({ skipReconcile }) => !skipReconcile)) {
    const streams = streamsOf(member);
    const count = counts.get(streams) ?? 0;
    counts.set(streams, count + 1);
    if (isRepeat || answered.has(streams) || count < witnesses) requestBarrier(agenda, member, 'queued');
  }
  return awaited;
}

/** Returns the function that finds any Application on which the scope may have a barrier. */
export function askable(situation: Situation): (uid: string) => Member | undefined {
  const parents = new Map(parentsIn(situation).map(({ parent }) => [parent.uid, parent]));
  return (uid) =>
    situation.members.get(uid) ??
    parents.get(uid) ??
    situation.dependencies.map((dependency) => reachOf(dependency).get(uid)).find(Boolean);
}

/** The Applications of a dependency, and of its group. */
function reachOf({ situation, members }: Dependency): ReadonlyMap<string, Member> {
  return situation?.members ?? members;
}
