import type { Member } from '../argocd/member';
import { areSameRevisions } from '../argocd/sources';
import type { ScopePolicy } from '../config/scope-config';
import type { Plan } from '../plan/plan';
import type { Agenda } from './agenda';
import { isFresh, requestBarrier } from './barrier';
import { isPast } from './deadline';
import { healableIn, repairExpected } from './heal';
import { basesOf, memoryIn } from './inheritance';
import { hasOnlyDrifted, type Memory } from './memory';
import { outcomeOf, stillStands } from './obstacle';
import { reason, type Reason } from './reasons';
import { isAway, isRollback, type Rollout } from './record';
import { deferralOf, placeable, prunes, type Situation } from './situation';

/** One answer is enough to open a rollout, so only a few members are asked at a time. */
const ASKED_AT_ONCE = 3;

/** A rollout that was cut short still owes its waves, unless a person aborted it. The next opens even at its pins. */
export function isUnfinished(rollout: Rollout): boolean {
  const { phase, reason } = rollout;
  return !isRollback(rollout) && (phase === 'Superseded' || (phase === 'Aborted' && reason.code !== 'AbortedBy'));
}

/** Why a rollout should open now, if one should. */
export function notice(agenda: Agenda, situation: Situation, plan: Plan, policy: ScopePolicy): Reason | undefined {
  const { latest, basis, members, held } = situation;
  const isDeferred = deferralOf(situation);
  const placed = placeable(plan, members)
    .flat()
    .filter((member) => !held.has(member.name) && !isDeferred(member));
  if (placed.length === 0 || (latest?.obstacle && stillStands(latest.obstacle, situation))) return undefined;
  const bases = basesOf(situation);
  if (bases.length === 0 && policy.mode === 'auto') return reason('Adopted');
  const unfinished = bases.find((own) => isUnfinished(own) && !(own === basis && isRollback(latest)));
  if (unfinished) return reason('Unfinished', unfinished.name);

  const memoryOf = memoryIn(situation);
  const isHealable = healableIn(situation);
  const witnessFor = witnesses(placed);
  const hasNewTarget = (member: Member): boolean =>
    !areSameRevisions(member.comparison.revisions, memoryOf(member).offered?.revisions ?? []) &&
    agenda.scratch.dismissed.get(member.uid) !== outcomeOf(member);

  const toAsk = new Map<string, Member>();
  for (const member of placed) {
    const memory = memoryOf(member);
    // In manual mode a person is asked, and only for a member that has something to get.
    const isNeedy = needsAttention(member, memory, prunes(situation, member));
    if (!memory.offered && (isNeedy || policy.mode === 'auto')) return reason('NewApplication', member.name);
    if (!memory.offered || !isNeedy || member.comparison.error?.isOutage) continue;
    if (isAway(memory.offered.state)) return reason('Returned', member.name);
    if (memory.offered.spec !== member.spec) return reason('NewSpec', member.name);
    if (failsToHydrate(member) && memory.offered.state !== 'skipped') return reason('NewRevision', member.name);
    const repair = member.comparison.differing.count > 0 ? repairExpected(agenda, member, isHealable) : undefined;
    if (repair) agenda.wake(repair);
    if (repair && !isPast(agenda, repair)) continue;

    // A failed comparison may not say which revision it was of, so a member with the same streams says it instead.
    const speaker = member.comparison.error ? (witnessFor(member) ?? member) : member;
    if (memory.offered.state === 'skipped' && speaker.comparison.error) continue;
    // We cannot order two SHAs. A member that passed was seen at the pins, so any other revision is a newer one;
    // the others may merely not have been compared since.
    const isUpToDate = isFresh(agenda, speaker) || (memory.offered.state === 'passed' && !member.comparison.error);
    if (isUpToDate && hasNewTarget(speaker)) return reason('NewRevision', member.name);
    if (member.comparison.error || hasNewTarget(member)) toAsk.set(speaker.uid, speaker);
  }
  ask(agenda, toAsk);
  // What kept the last rollout from being frozen has gone, and left nothing to sync. The set must not stay Failed.
  const isSound = situation.inherited.size === 0 && placed.every(({ comparison }) => !comparison.error);
  const hasRecovered = latest?.obstacle && isSound && basis?.phase === 'Succeeded' && policy.mode === 'auto';
  return hasRecovered ? reason('Recovered', latest.name) : undefined;
}

function failsToHydrate({ hydration }: Member): boolean {
  return hydration?.error?.isOutage === false;
}

function needsAttention(member: Member, { offered, released, unproved }: Memory, prune: boolean): boolean {
  const { reported, status, error, differing, leftovers } = member.comparison;
  if (error || unproved || failsToHydrate(member)) return true;
  // What keeps it OutOfSync for good can hide what a new spec changes.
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

function ask(agenda: Agenda, members: ReadonlyMap<string, Member>): void {
  const { barriers } = agenda.scratch;
  // An answer holds only for the doubt that it was asked about.
  for (const uid of barriers.keys()) if (!members.has(uid)) barriers.delete(uid);
  let room = ASKED_AT_ONCE;
  for (const member of members.values()) {
    if (room === 0) return;
    if (isFresh(agenda, member) || member.skipReconcile) continue;
    if (member.refresh === undefined) room -= 1;
    requestBarrier(agenda, member, 'queued');
  }
}
