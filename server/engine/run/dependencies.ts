import type { Member } from '../../argocd/application/member';
import { isRunning } from '../../argocd/application/operation';
import { areSameRevisions } from '../../argocd/sources';
import { memoised } from '../../common/memo';
import { reason, type Reason } from '../../contract/reasons';
import { unacceptedIn } from '../gates/objections';
import type { WaveContext } from '../gates/wave-context';
import type { Moment } from '../model/deadline';
import { managementOf } from '../model/management';
import { wasSeenAt } from '../model/pins';
import { isIntervention, type FrozenPlan, type FrozenRollout, type Pin } from '../model/rollout';
import type { Snapshot } from '../model/snapshot';
import { counterpartsIn, hasCounterparts, setsWithCounterparts, takenBackAhead } from '../relations/counterparts';
import type { Counterpart } from '../relations/counterparts';
import { standingOfDependency } from '../relations/dependency-state';
import { isOwedSync } from '../sync/assess';
import type { MemberRun } from '../sync/member-run';
import { adoptRefresh, isFresh, requestRefresh } from '../sync/refresh';

/**
 * What the dependencies ask of a frozen rollout. A whole set was waited for before the freeze. A counterpart must have
 * had its share of the pins before its member is synced.
 */

type Pins = ReadonlyMap<string, Pin>;

const pinsByStream = memoised((plan: FrozenPlan): Pins => new Map(plan.pins.map((pin) => [pin.key, pin])));

/** Notes the counterparts that have had their share, while the head is most likely still at the pins. */
export function observeCounterparts(
  { output, snapshot }: WaveContext,
  rollout: FrozenRollout,
  runs: readonly MemberRun[],
): void {
  if (!hasCounterparts(snapshot) || isIntervention(rollout)) return;
  const pins = pinsByStream(rollout.plan);
  const { served } = output.transient;
  const waiting = runs.filter(
    (run) => run.progress.state === 'pending' && (!run.progress.unchanged || isOwedSync(run)),
  );
  const since = output.startTimer('counterparts').since;
  for (const counterpart of new Set(waiting.map(({ member }) => member).flatMap(counterpartsIn(snapshot)))) {
    const { member, flaw, isBroken } = counterpart;
    if (isBroken || served.has(member.uid) || (flaw !== undefined && flaw !== 'takenBack')) continue;
    adoptRefresh(output, snapshot, member, since);
    if (!isSeen(output, counterpart, pins)) {
      if (!snapshot.paused) requestRefresh(output, member, 'queued');
    } else if (flaw === undefined && wasSeenAt(pins, member)) {
      served.add(member.uid);
    }
  }
}

function isAtPins(pins: Pins, { streams }: Member, revisions: readonly string[]): boolean {
  return areSameRevisions(
    revisions,
    streams.map(({ key }) => pins.get(key)?.revision ?? ''),
  );
}

/** Whether Argo CD has compared it with the pins, or with something later. */
function isSeen(moment: Moment, { member }: Counterpart, pins: Pins): boolean {
  return isAtPins(pins, member, member.comparison.revisions) || isFresh(moment, member);
}

/** Returns the function that gives what a member's sync waits for in the dependencies. */
export function dependencyWaitIn(context: WaveContext, rollout: FrozenRollout): (run: MemberRun) => Reason | undefined {
  const { snapshot } = context;
  if (isIntervention(rollout)) return () => undefined;
  const unaccepted = unacceptedIn(rollout);
  if (unaccepted !== undefined) {
    const isLoaded = snapshot.dependencies.every((dependency) => !dependency.set || dependency.snapshot);
    const hasMoved = isLoaded && !takenBackAhead(snapshot).some((each) => each.rollout === unaccepted.rollout);
    const wait = hasMoved
      ? reason('DependencyMoved', unaccepted.set)
      : reason('DependencyTakenBack', unaccepted.set, unaccepted.rollout);
    return () => wait;
  }
  const hidden = findHiddenByError(snapshot, rollout);
  if (hidden !== undefined) return ({ member }) => reason('CounterpartsUnknown', member.name, hidden);
  if (!hasCounterparts(snapshot)) return () => undefined;

  const ofWholeSet = snapshot.dependencies.flatMap((each) => (each.per && standingOfDependency(each).wait) ?? [])[0];
  const pins = pinsByStream(rollout.plan);
  return (run) =>
    ofWholeSet ??
    counterpartsIn(snapshot)(run.member)
      .map((counterpart) => awaitCounterpart(context, rollout, pins, run, counterpart))
      .find(Boolean);
}

/** A person may take a set out of `dependsOn`, but an error in the annotations must not. */
function findHiddenByError(snapshot: Snapshot, { plan }: FrozenRollout): string | undefined {
  const known = setsWithCounterparts(snapshot);
  const missing = plan.counterparts?.find((set) => !known.includes(set));
  return missing !== undefined && managementOf(snapshot).is === 'invalid' ? missing : undefined;
}

function awaitCounterpart(
  { output, givesWay }: WaveContext,
  { plan }: FrozenRollout,
  pins: Pins,
  run: MemberRun,
  counterpart: Counterpart,
): Reason | undefined {
  const { dependency, member, released, flaw, takenBack, isBroken } = counterpart;
  const wait = reason('AwaitingCounterpart', run.member.name, dependency.name);
  if (isBroken) return wait;
  if (takenBack !== undefined) {
    return plan.despite?.some(({ rollout }) => rollout === takenBack)
      ? undefined
      : reason('DependencyMoved', dependency.name);
  }
  // A change that has come for it since is none of this rollout's business.
  const isReleased = released?.spec === member.spec && isAtPins(pins, member, released.revisions);
  const isSound = member.health === 'Healthy' && !isRunning(member.operation) && flaw === 'pending';
  if ((isReleased || output.transient.served.has(member.uid)) && (flaw === undefined || isSound)) return undefined;
  if (flaw !== undefined || !isSeen(output, counterpart, pins)) return wait;
  // It is at rest at a later commit, which may have reverted what the pins bring it.
  return wasSeenAt(pins, member) || run.isChosen || !givesWay ? undefined : reason('DependencyMoved', dependency.name);
}
