import { mayHideJobChange, type Member } from '../../argocd/application/member';
import { areSameRevisions } from '../../argocd/sources';
import type { ScopePolicy } from '../../config/scope-config';
import { reason, type Reason } from '../../contract/reasons';
import type { Plan } from '../../plan/placement/plan';
import { basesOf, memoryIn } from '../memory/inheritance';
import { takenBackBy } from '../memory/marks';
import { hasOnlyDrifted, type Memory } from '../memory/memory';
import { isPast } from '../model/deadline';
import { runningIn } from '../model/records';
import { isAway, isRelease, isRollback, wasCalledOff, type Basis } from '../model/rollout';
import { deferralOf, placeable, prunes, type Snapshot } from '../model/snapshot';
import type { StepOutput } from '../model/step-output';
import { isDue } from '../queue/order';
import { isFresh, requestRefresh } from '../sync/refresh';
import { healableIn, repairExpected } from '../upkeep/self-heal';
import { outcomeOf, stillStands } from './obstacle';

/** One answer is enough to open a rollout, so only a few members are asked at a time. */
const ASKED_AT_ONCE = 3;

/** A rollout that was cut short still owes its waves, unless a person aborted it. So may a promotion. The next opens even at its pins. */
export function isUnfinished(rollout: Basis): boolean {
  const { phase, plan } = rollout;
  if (plan.promotes) return plan.promotes.isFollowed === true && !wasCalledOff(rollout);
  return !isRollback(rollout) && (phase === 'Superseded' || (phase === 'Aborted' && !wasCalledOff(rollout)));
}

/** Why a rollout should open now, if one should. `catchingUp` are the UIDs of those that are about to get their own. */
export function notice(
  output: StepOutput,
  snapshot: Snapshot,
  { plan, policy }: { plan: Plan; policy: ScopePolicy },
  catchingUp: ReadonlySet<string>,
): Reason | undefined {
  const { latest, basis, members, held } = snapshot;
  const isDeferred = deferralOf(snapshot);
  const running = runningIn(snapshot);
  // What an open rollout has yet to bring looks like a change, and a newer rollout could only queue for it.
  const isFree = (member: Member): boolean =>
    !catchingUp.has(member.uid) && !running.some((rollout) => isDue(rollout, member.name));
  const placed = placeable(plan, members)
    .flat()
    .filter((member) => !held.has(member.name) && !isDeferred(member) && isFree(member));
  if (placed.length === 0 || (latest?.obstacle && stillStands(latest.obstacle, snapshot))) return undefined;
  const bases = basesOf(snapshot);
  if (bases.length === 0 && policy.mode === 'auto') return reason('Adopted');
  const unfinished = bases.find((own) => isUnfinished(own) && !(own === basis && isRollback(latest)));
  if (unfinished) return reason('Unfinished', unfinished.name);

  const memoryOf = memoryIn(snapshot);
  const isHealable = healableIn(snapshot);
  const witnessFor = witnesses(placed);
  const hasNewTarget = (member: Member): boolean =>
    !areSameRevisions(member.comparison.revisions, memoryOf(member).offered?.revisions ?? []) &&
    output.transient.dismissed.get(member.uid) !== outcomeOf(member);

  const toAsk = new Map<string, Member>();
  for (const member of placed) {
    const memory = memoryOf(member);
    // In manual mode a person is asked, and only for a member that has something to get.
    const isNeedy = needsAttention(member, memory, prunes(snapshot, member));
    const isNew = !memory.offered && running.length + catchingUp.size === 0;
    if (isNew && (isNeedy || policy.mode === 'auto')) return reason('NewApplication', member.name);
    if (!memory.offered || !isNeedy || member.comparison.error?.isOutage) continue;
    if (isAway(memory.offered.state) || memory.pinnedIn !== undefined) return reason('Returned', member.name);
    if (memory.offered.spec !== member.spec) return reason('NewSpec', member.name);
    if (failsToHydrate(member) && memory.offered.state !== 'skipped') return reason('NewRevision', member.name);
    const repair = member.comparison.differing.count > 0 ? repairExpected(output, member, isHealable) : undefined;
    if (repair) output.wake(repair);
    if (repair && !isPast(output, repair)) continue;

    // A failed comparison may not say which revision it was of, so a member with the same streams says it instead.
    const speaker = member.comparison.error ? (witnessFor(member) ?? member) : member;
    if (memory.offered.state === 'skipped' && speaker.comparison.error) continue;
    // We cannot order two SHAs. A member that passed was seen at the pins, so any other revision is a newer one;
    // the others may merely not have been compared since.
    const isUpToDate = isFresh(output, speaker) || (memory.offered.state === 'passed' && !member.comparison.error);
    if (isUpToDate && hasNewTarget(speaker)) return reason('NewRevision', member.name);
    if (member.comparison.error || hasNewTarget(member)) toAsk.set(speaker.uid, speaker);
  }
  ask(output, toAsk);
  if (running.length > 0) return undefined;
  // Nothing else would record that, and the next change would be taken for the one that was taken back.
  const undone = basis && policy.mode === 'auto' ? takenBackBy(basis)?.rollout : undefined;
  const marked = undone === undefined ? [] : placed.filter((member) => memoryOf(member).takenBack);
  const hasNewOffer = (member: Member): boolean =>
    hasNewTarget(member) || memoryOf(member).offered?.spec !== member.spec;
  if (undone !== undefined && marked.every(isSyncedAtHead) && marked.some(hasNewOffer))
    return reason('Reverted', undone);
  // What kept the last rollout from being frozen has gone, and left nothing to sync. The set must not stay Failed.
  const isSound = snapshot.inherited.size === 0 && placed.every(({ comparison }) => !comparison.error);
  const hasRecovered = latest?.obstacle && isSound && isRelease(basis) && policy.mode === 'auto';
  return hasRecovered ? reason('Recovered', latest.name) : undefined;
}

export function isSyncedAtHead({ comparison: { current, error, differing } }: Member): boolean {
  return current && !error && differing.count === 0;
}

function failsToHydrate({ hydration }: Member): boolean {
  return hydration?.error?.isOutage === false;
}

export function needsAttention(member: Member, { offered, released, unproved }: Memory, prune: boolean): boolean {
  const { reported, status, error, differing, leftovers } = member.comparison;
  if (error || unproved || failsToHydrate(member) || mayHideJobChange(member)) return true;
  // A removed Job or a kept leftover makes it OutOfSync for good, which can hide what a new spec changes.
  if (status !== reported) return offered !== undefined && offered.spec !== member.spec;
  if (status !== 'OutOfSync') return false;
  const isEdited = hasOnlyDrifted(member, released);
  if (differing.count > 0 && !isEdited) return true;
  // Leftovers that nobody will prune are reported by one rollout, not again by one for every later commit.
  return leftovers.count > 0 ? prune || leftovers.count !== offered?.leftovers : !isEdited;
}

function witnesses(placed: readonly Member[]): (member: Member) => Member | undefined {
  const streamsOf = ({ streams }: Member): string => streams.map(({ key }) => key).join();
  let sound: Map<string, Member> | undefined;
  const canSpeak = ({ comparison, skipReconcile }: Member): boolean =>
    comparison.current && !comparison.error && !skipReconcile;
  return (member) => {
    sound ??= new Map(
      placed
        .filter(canSpeak)
        .map((other) => [streamsOf(other), other] as const)
        .reverse(),
    );
    return sound.get(streamsOf(member));
  };
}

function ask(output: StepOutput, members: ReadonlyMap<string, Member>): void {
  const { refreshes } = output.transient;
  // A refresh from before a member came into doubt does not settle that doubt.
  for (const uid of refreshes.keys()) if (!members.has(uid)) refreshes.delete(uid);
  let room = ASKED_AT_ONCE;
  for (const member of members.values()) {
    if (room === 0) return;
    if (isFresh(output, member) || member.skipReconcile) continue;
    if (member.refresh === undefined) room -= 1;
    requestRefresh(output, member, 'queued');
  }
}
