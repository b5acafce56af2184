import { CACHE_LAG, hasRepairable } from '../../argocd/application/drift';
import type { Member, PastSync } from '../../argocd/application/member';
import { isRunning, markOf } from '../../argocd/application/operation';
import { basesOf, memoryIn } from '../memory/inheritance';
import { hasOnlyDrifted } from '../memory/memory';
import { wayBack } from '../memory/way-back';
import { subjectOf } from '../model/actions';
import { after, isPast, timerOf, type Deadline, type Moment } from '../model/deadline';
import { managementOf } from '../model/management';
import { hasEnded, isIntervention } from '../model/rollout';
import { drainOf, placeable, policyOf, type Snapshot } from '../model/snapshot';
import type { StepOutput } from '../model/step-output';
import { findMoving } from '../relations/groups';
import { nudgeIfStuck } from '../sync/refresh';

const FIRST_DELAY = 2_000;
/** Also how long a repair must have lasted for the back-off to start afresh. */
const LONGEST_DELAY = 300_000;
/** As often as Argo CD polls by default. */
const BLIND_EVERY = 180_000;
const MOST_AT_ONCE = 20;
/** How long a commit goes unnoticed behind an edit that is about to be repaired. */
const PATIENCE = 15_000;

function isHealing({ operation }: Member): boolean {
  return operation?.id?.purpose === 'heal';
}

function isBeingHealed(member: Member): boolean {
  return isHealing(member) && isRunning(member.operation);
}

interface Repair extends PastSync {
  /** No edit was seen, but none would show. */
  isBlind: boolean;
}

/**
 * Returns the function that gives the sync with which `selfHeal` is to repair a member, if it is. That is of the
 * member's release, whatever Argo CD's target is by now, so a repair never brings anything new.
 */
function repairsIn(snapshot: Snapshot): (member: Member) => Repair | undefined {
  const { latest, paused, held, pinOf } = snapshot;
  const isIntervening = latest !== undefined && !hasEnded(latest) && isIntervention(latest);
  const isStopped = (paused && !pinOf) || latest?.next !== undefined || isIntervening || findMoving(snapshot);
  if (managementOf(snapshot).is !== 'managed' || isStopped) return () => undefined;
  const isDrained = drainOf(snapshot);
  let memoryOf: ReturnType<typeof memoryIn> | undefined;

  return (member) => {
    const { comparison, drift, skipReconcile } = member;
    const isOn = (policyOf(snapshot, member)?.selfHeal ?? member.selfHeal) && !skipReconcile;
    const isDue = isOn && comparison.current && !comparison.error && hasRepairable(drift);
    if (!isDue || isDrained(member)) return undefined;
    const isPinned = pinOf?.(member) !== undefined;
    if (paused && !isPinned) return undefined;
    memoryOf ??= memoryIn(snapshot);
    const { released, unproved } = memoryOf(member);
    // The options of a spec that is not released would go into the repair.
    const hasSameSpec = released?.spec === member.spec;
    const isEdited = hasOnlyDrifted(member, released) || (drift.isEdited && hasSameSpec);
    // An edit does not show in a resource that differs from the head anyway, and no rollout is coming to undo it.
    const isBlind = !isEdited && hasSameSpec && (isPinned || held.has(member.name));
    const way = (isEdited || isBlind) && !unproved ? wayBack(member, released) : undefined;
    return typeof way === 'object' ? { ...way, isBlind } : undefined;
  };
}

export function healableIn(snapshot: Snapshot): (member: Member) => boolean {
  const repairOf = repairsIn(snapshot);
  return (member) => repairOf(member)?.isBlind === false;
}

/** Until when what differs is put down to an edit that is about to be repaired, or just was. */
export function repairExpected(
  moment: Moment,
  member: Member,
  isHealable: (member: Member) => boolean,
): Deadline | undefined {
  const { uid, drift } = member;
  if (drift.isEdited) return isHealable(member) ? after(timerOf(moment, `edit ${uid}`), PATIENCE) : undefined;
  return isHealing(member) && !drift.hasCaughtUp
    ? after(timerOf(moment, `healed ${uid}`, stateOf(member)), CACHE_LAG)
    : undefined;
}

/** Repairs drift, in each wave no more at a time than a rollout would sync. */
export function heal(output: StepOutput, snapshot: Snapshot): void {
  const { members, plan } = snapshot;
  const rollout = (snapshot.basis ?? basesOf(snapshot)[0] ?? snapshot.sets[0])?.uid;
  if (rollout === undefined || !plan) return;
  const repairOf = repairsIn(snapshot);
  const hasPart = (member: Member): boolean => isHealing(member) || repairOf(member) !== undefined;
  const isTiming = [...output.transient.timers.keys()].some((topic) => /^(drift|edit) /.test(topic));
  if (!isTiming && ![...members.values()].some(hasPart)) return;

  const busy = new Set(output.actions.flatMap((action) => (action.type === 'operate' ? [subjectOf(action).uid] : [])));
  const waves = placeable(plan, members);
  let roomInAll = MOST_AT_ONCE - waves.flat().filter(isBeingHealed).length;

  waves.forEach((wave, index) => {
    let room = (plan.waves[index]?.maxParallel ?? 1) - wave.filter(isBeingHealed).length;
    for (const member of wave) {
      const repair = repairOf(member);
      const attempt = scheduleRepair(output, member, repair, rollout);
      if (!repair || attempt === undefined || busy.has(member.uid)) continue;
      const window = snapshot.closedWindow(member);
      if (window?.recheckAt !== undefined) output.wake({ at: window.recheckAt });
      if (window) continue;
      if (isRunning(member.operation)) {
        const isStuck = member.operation?.phase === 'Requested' || member.operation?.heldBy === 'window';
        if (isBeingHealed(member) && isStuck) nudgeIfStuck(output, member, markOf(member.operation));
      } else if (room > 0 && roomInAll > 0) {
        room -= 1;
        roomInAll -= 1;
        const id = { rollout, member: member.uid, purpose: 'heal', attempt } as const;
        const description = 'Repair of drift, by selfHeal';
        const { revisions: pins, sources: pastSources, isBlind: onlyOutOfSync } = repair;
        output.add({ type: 'operate', member, id, pins, pastSources, prune: false, onlyOutOfSync, description });
      }
    }
  });
}

export function isAboutRepair(topic: string): boolean {
  return topic.startsWith('drift ') || topic.startsWith('healed ');
}

function stateOf({ operation }: Member): string {
  return `${markOf(operation)} ${operation?.phase ?? ''}`;
}

/** Returns the number of the attempt that is due. The last one's id has the count, so a restart keeps the back-off. */
function scheduleRepair(
  output: StepOutput,
  member: Member,
  repair: Repair | undefined,
  rollout: string,
): number | undefined {
  const { uid, operation } = member;
  const last = isHealing(member) && operation?.id?.rollout === rollout ? operation.id.attempt : 0;
  const lastAt = last > 0 ? output.startTimer(`healed ${uid}`, stateOf(member)).since : -Infinity;
  if (!repair) {
    if (member.drift.wasInSync) output.stopTimer(`edit ${uid}`);
    output.stopTimer(`drift ${uid}`);
    return undefined;
  }
  if (isRunning(operation)) return last;
  const drifted = timerOf(output, `drift ${uid}`, stateOf(member));
  const isRoutine = repair.isBlind && member.health === 'Healthy';
  const earlier = drifted.since - lastAt < LONGEST_DELAY && !isRoutine ? last : 0;
  const due = after(drifted, isRoutine ? BLIND_EVERY : Math.min(LONGEST_DELAY, FIRST_DELAY * 3 ** earlier));
  output.wake(due);
  return isPast(output, due) ? earlier + 1 : undefined;
}
