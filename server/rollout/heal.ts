import type { Member } from '../argocd/member';
import { isRunning, markOf } from '../argocd/operation';
import { areSameRevisions } from '../argocd/sources';
import type { Agenda } from './agenda';
import { nudgeIfStuck } from './barrier';
import { basesOf, memoryIn } from './inheritance';
import { hasEnded, isFrozen, isRollback } from './record';
import { movingSet } from './regroup';
import type { Scratch } from './scratch';
import { deferralOf, mandateOf, placeable, policyOf, type Situation } from './situation';

const FIRST_DELAY = 2_000;
/** Also how long a repair must have lasted for the back-off to start afresh. */
const LONGEST_DELAY = 300_000;
const MOST_AT_ONCE = 20;

export function isHealing({ operation }: Member): boolean {
  return operation?.id?.purpose === 'heal';
}

export function isBeingHealed(member: Member): boolean {
  return isHealing(member) && isRunning(member.operation);
}

/**
 * Returns the test of whether `selfHeal` is to repair a member. Argo CD's target must be what was last released there,
 * so that a repair never brings anything new.
 */
export function healableIn(situation: Situation): (member: Member) => boolean {
  const { latest, paused, held } = situation;
  const mandate = mandateOf(situation);
  if (mandate.is !== 'given' || paused || latest?.next || movingSet(situation) !== undefined) return () => false;
  const open = latest && !hasEnded(latest) ? latest : undefined;
  if (open && (!isFrozen(open) || isRollback(open))) return () => false;
  const isDeferred = deferralOf(situation);
  const presentWeight = open?.plan.waves[open.wave]?.weight;
  let memoryOf: ReturnType<typeof memoryIn> | undefined;

  return (member) => {
    const { current, error, differing, revisions } = member.comparison;
    const isOn =
      (policyOf(situation, member)?.selfHeal ?? member.selfHeal) && !member.autoSync && !member.skipReconcile;
    if (!isOn || !current || error || differing.count === 0 || held.has(member.name) || isDeferred(member))
      return false;
    memoryOf ??= memoryIn(situation);
    // A repair that failed is tried again, though it marks the member as unproved for the next rollout.
    const {
      released,
      unproved,
      weight = Infinity,
    } = memoryOf(isHealing(member) ? { ...member, operation: undefined } : member);
    if (unproved || (presentWeight !== undefined && weight >= presentWeight)) return false;
    return released?.spec === member.spec && areSameRevisions(revisions, released.revisions);
  };
}

/** Repairs drift, in each wave no more at a time than a rollout would sync. */
export function heal(agenda: Agenda, situation: Situation): void {
  const { members, plan } = situation;
  const basis = situation.basis ?? basesOf(situation)[0];
  if (!basis || !plan) return;
  const isHealable = healableIn(situation);
  const waves = placeable(plan, members);
  let roomInAll = MOST_AT_ONCE - waves.flat().filter(isBeingHealed).length;

  waves.forEach((wave, index) => {
    let room = (plan.waves[index]?.maxParallel ?? 1) - wave.filter(isBeingHealed).length;
    for (const member of wave) {
      const attempt = dueAttempt(agenda, member, isHealable(member), basis.uid);
      if (attempt === undefined) continue;
      const window = situation.closedWindow(member);
      if (window?.recheckAt !== undefined) agenda.hasCome(window.recheckAt);
      if (window) continue;
      if (isRunning(member.operation)) {
        const isStuck = member.operation?.phase === 'Requested' || member.operation?.heldBy === 'window';
        if (isBeingHealed(member) && isStuck) nudgeIfStuck(agenda, member, markOf(member.operation));
      } else if (room > 0 && roomInAll > 0) {
        room -= 1;
        roomInAll -= 1;
        const id = { rollout: basis.uid, member: member.uid, purpose: 'heal', attempt } as const;
        const description = 'Repair of drift, by selfHeal';
        agenda.add({ type: 'operate', member, id, pins: member.comparison.revisions, prune: false, description });
      }
    }
  });
}

export function isAwaitingRepair({ timers }: Scratch): boolean {
  return [...timers.keys()].some((topic) => topic.startsWith('drift '));
}

/** The count of attempts is in the last one's id, so a restart does not shorten the back-off. */
function dueAttempt(agenda: Agenda, member: Member, isDrifted: boolean, rollout: string): number | undefined {
  const { uid, operation } = member;
  const last = isHealing(member) && operation?.id?.rollout === rollout ? operation.id.attempt : 0;
  const state = `${markOf(operation)} ${operation?.phase ?? ''}`;
  const healedAt = last > 0 ? agenda.since(`healed ${uid}`, state) : -Infinity;
  if (!isDrifted) {
    agenda.scratch.timers.delete(`drift ${uid}`);
    return undefined;
  }
  if (isRunning(operation)) return last;
  const driftedAt = agenda.since(`drift ${uid}`, state);
  const earlier = driftedAt - healedAt < LONGEST_DELAY ? last : 0;
  return agenda.hasCome(driftedAt + Math.min(LONGEST_DELAY, FIRST_DELAY * 3 ** earlier)) ? earlier + 1 : undefined;
}
