import type { Identity } from '../argocd/identity';
import type { Member } from '../argocd/member';
import { isRunning, markOf } from '../argocd/operation';
import type { Action } from './actions';
import type { Agenda } from './agenda';
import type { Moment } from './deadline';
import { reason, type Reason } from './reasons';

/**
 * A barrier makes Argo CD compare an Application afresh: we add the refresh annotation while it is absent, and see it
 * removed. One that was already there proves nothing, because its comparison may have begun at any time.
 */

const NUDGE_AFTER = 10_000;
const HEALTH_LOOK_AFTER = 2_000;
const FIRST_RECHECK = 2_000;
const LONGEST_RECHECK = 30_000;

/** A barrier speaks only for the time since the operation that it followed. */
function keyOf({ operation }: Member): string {
  return isRunning(operation) ? `during ${markOf(operation)}` : markOf(operation);
}

/** Notes the barriers that have been answered, and counts the rest as examinations under way. */
export function reviewBarriers(agenda: Agenda, memberOf: (uid: string) => Member | undefined): void {
  const { barriers } = agenda.scratch;
  for (const [uid, barrier] of barriers) {
    if (barrier.answered) continue;
    const member = memberOf(uid);
    if (!member) barriers.delete(uid);
    else if (member.refresh === undefined) barriers.set(uid, { ...barrier, answered: true });
    else agenda.countExamination(barrier.sentAt);
  }
}

/** Whether Argo CD has compared the member, at our request, since its latest operation and since `since`. */
export function isFresh({ scratch }: Pick<Moment, 'scratch'>, member: Member, since = -Infinity): boolean {
  const barrier = scratch.barriers.get(member.uid);
  return barrier !== undefined && barrier.answered && barrier.key === keyOf(member) && barrier.sentAt >= since;
}

/** Works towards `isFresh`. False if the member has to queue behind other examinations. */
export function requestBarrier(agenda: Agenda, member: Member, urgency: 'now' | 'queued'): boolean {
  if (member.skipReconcile) return true;
  if (member.refresh !== undefined) {
    const state = `refresh ${agenda.scratch.barriers.get(member.uid)?.sentAt ?? ''}`;
    nudgeIfStuck(agenda, member, state);
    return true;
  }
  if (urgency === 'queued' && !agenda.takeExamination()) return false;
  agenda.add({ type: 'refresh', member, value: 'normal', barrier: { key: keyOf(member), sentAt: agenda.now } });
  return true;
}

/**
 * Argo CD's controller can overwrite its own cache with an older copy of an Application, and then overlooks a refresh
 * or an operation until the next write. Nor does it notice that a sync window has opened.
 */
export function nudgeIfStuck(agenda: Agenda, member: Member, state: string, delay = NUDGE_AFTER): void {
  if (!member.skipReconcile && agenda.takeRetry(nudgeTopicOf(member), state, delay)) touch(agenda, member);
}

/**
 * For a member whose health is awaited. While its head does not render, Argo CD throws away the comparisons that it
 * makes by itself, and with them every change of health. It keeps one that was asked for.
 */
export function followHealth(agenda: Agenda, member: Member): void {
  if (!member.comparison.error || !agenda.takeRetry(`health ${member.uid}`, '', HEALTH_LOOK_AFTER)) return;
  requestBarrier(agenda, member, 'now');
}

/** For something whose sources cannot be read. Argo CD would notice only at its next poll that they can again. */
export function takeRecheck(agenda: Agenda, { uid }: Identity): boolean {
  return agenda.takeRetry(`outage ${uid}`, '', FIRST_RECHECK, LONGEST_RECHECK);
}

export function recheckOutage(agenda: Agenda, member: Member): void {
  if (isFresh(agenda, member) && takeRecheck(agenda, member)) agenda.scratch.barriers.delete(member.uid);
  if (!isFresh(agenda, member)) requestBarrier(agenda, member, 'queued');
}

/** How long to wait before an operation is sent again, when `attempts` of it have met an outage. */
export function pauseAfterOutage(attempts = 1): number {
  return Math.min(LONGEST_RECHECK, FIRST_RECHECK * 2 ** (attempts - 1));
}

export function nudgeTopicOf({ uid }: Member): string {
  return `nudge ${uid}`;
}

export function touch(agenda: Agenda, member: Member): void {
  for (const action of touching(member)) agenda.add(action);
}

/** Gives the Application a new version. Any value but `hard` asks for a normal refresh, and `hard` is not ours. */
export function touching(member: Member): Action[] {
  if (member.refresh === 'hard') return [];
  return [{ type: 'refresh', member, value: member.refresh === 'normal' ? 'again' : 'normal' }];
}

export function awaitingComparison({ name, skipReconcile }: Member): Reason {
  return skipReconcile ? reason('SkipReconcile', name) : reason('Comparing', name);
}
