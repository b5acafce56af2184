import type { Member } from '../../argocd/application/member';
import { reason, type Reason } from '../../contract/reasons';
import { after, isPast, timerOf, type Moment } from '../model/deadline';
import type { Dependency, Snapshot } from '../model/snapshot';
import { SOON, type StepOutput } from '../model/step-output';
import { standingOfDependency } from '../relations/dependency-state';
import { isAboutToApply, mayLagBehind, parentsIn } from '../relations/parent';
import { adoptRefresh, isFresh, requestRefresh } from '../sync/refresh';
import { awaitRoundTrips, readingOfSets } from './settle';

/**
 * A rollout is not frozen while a set that it depends on, or a parent, has something to do first. Argo CD may not have
 * noticed that yet, so they are asked after the pins are taken: whatever the pinned commits bring them then shows.
 */

const MOST_WITNESSES = 10;
const LONG_WAIT = 30_000;

/** What is known to be ahead, without asking. */
export function findAhead(snapshot: Snapshot): Reason | undefined {
  for (const dependency of snapshot.dependencies) {
    const { wait } = standingOfDependency(dependency);
    if (wait) return wait;
  }
  const busy = parentsIn(snapshot).find(isAboutToApply);
  return busy && reason('AwaitingParent', busy.parent.name, busy.set);
}

/** Has Argo CD look afresh, and says what is still awaited. What it finds is for `findAhead` to judge. */
export function examineOthers(output: StepOutput, snapshot: Snapshot): Reason | undefined {
  const { transient } = output;
  const { dependencies } = snapshot;
  const pins = JSON.stringify([...transient.pins.values()]);
  if (transient.examined !== pins) {
    transient.examined = pins;
    transient.cached.clear();
    transient.trips.clear();
    for (const uid of transient.refreshes.keys()) if (!snapshot.members.has(uid)) transient.refreshes.delete(uid);
  }

  const { since } = output.startTimer('pinned', pins);
  const waits: Reason[] = [];
  const asked = new Set<Member>();
  for (const { set, parent } of parentsIn(snapshot)) {
    if (asked.has(parent) || isFresh(output, parent) || !mayLagBehind(parent, transient.pins)) continue;
    asked.add(parent);
    requestRefresh(output, parent, 'now');
    waits.push(reason('AwaitingParent', parent.name, set));
  }

  const sets = [...new Set(dependencies.flatMap(({ set }) => set ?? []))];
  const members = new Map(dependencies.flatMap((dependency) => [...dependency.members]));
  const reading = readingOfSets(sets, members);
  const unsettled = awaitRoundTrips(output, snapshot, sets, reading, 2);
  if (unsettled && transient.failures.has(unsettled.uid))
    waits.push(reason('DependencyChecking', unsettled.name, 'failing'));
  else if (unsettled) waits.push(reason('DependencyGenerating', unsettled.name, unsettled.error !== undefined));

  if (waits.length > 0) {
    const longWait = after(timerOf(output, 'others'), LONG_WAIT);
    output.wake(longWait);
    if (isPast(output, longWait)) transient.pinsAreOld = true;
  }

  for (const dependency of dependencies) {
    const { watched } = standingOfDependency(dependency);
    for (const member of watched) adoptRefresh(output, snapshot, member, since);
    const awaited = awaitComparisons(output, dependency.name, watched);
    if (awaited.length > 0) waits.push(reason('DependencyChecking', dependency.name, hitchIn(output, awaited)));
  }
  return waits[0];
}

function hitchIn({ transient }: Moment, awaited: readonly Member[]): 'failing' | 'ignored' | undefined {
  if (awaited.some(({ uid }) => transient.failures.has(uid))) return 'failing';
  return awaited.some(({ skipReconcile }) => skipReconcile) ? 'ignored' : undefined;
}

/** One answer shows the heads of its streams. Any other member that is Synced at just those need not be asked. */
function awaitComparisons(output: StepOutput, set: string, members: readonly Member[]): Member[] {
  const streamsOf = ({ streams }: Member): string => streams.map(({ key }) => key).join();
  const targetOf = (member: Member): string => `${streamsOf(member)} ${member.comparison.revisions.join()}`;
  const fresh = members.filter((member) => isFresh(output, member));
  const answered = new Set(fresh.map(streamsOf));
  const heads = new Set(fresh.map(targetOf));
  const awaited = members.filter(
    (member) => !isFresh(output, member) && !(member.comparison.status === 'Synced' && heads.has(targetOf(member))),
  );
  if (awaited.length === 0) return awaited;

  const askedAt = output.startTimer(`dependency ${set}`).since;
  const witnesses = Math.min(MOST_WITNESSES, 1 + Math.floor((output.now - askedAt) / SOON));
  if (witnesses < MOST_WITNESSES) output.wake({ at: askedAt + witnesses * SOON });
  // Asked all at once, they are likeliest to see the same commit.
  const isRepeat = output.transient.repins !== undefined;
  const counts = new Map<string, number>();
  for (const member of awaited.filter(({ skipReconcile }) => !skipReconcile)) {
    const streams = streamsOf(member);
    const count = counts.get(streams) ?? 0;
    counts.set(streams, count + 1);
    if (isRepeat || answered.has(streams) || count < witnesses) requestRefresh(output, member, 'queued');
  }
  return awaited;
}

/** Returns the function that finds any Application on which the scope may have a confirmed refresh. */
export function askable(snapshot: Snapshot): (uid: string) => Member | undefined {
  const parents = new Map(parentsIn(snapshot).map(({ parent }) => [parent.uid, parent]));
  return (uid) =>
    snapshot.members.get(uid) ??
    parents.get(uid) ??
    snapshot.dependencies.map((dependency) => reachOf(dependency).get(uid)).find(Boolean);
}

/** The Applications of a dependency, and of its group. */
function reachOf({ snapshot, members }: Dependency): ReadonlyMap<string, Member> {
  return snapshot?.members ?? members;
}
