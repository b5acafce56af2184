import type { Member } from '../../argocd/application/member';
import { isRunning, markOf } from '../../argocd/application/operation';
import { outdatedAt, RESOLUTION } from '../../argocd/application/reconciled';
import type { Identity } from '../../argocd/identity';
import { reason, type Reason } from '../../contract/reasons';
import type { Action, Confirmation } from '../model/actions';
import type { Moment } from '../model/deadline';
import type { Snapshot } from '../model/snapshot';
import type { StepOutput } from '../model/step-output';

/**
 * A confirmed refresh makes Argo CD compare an Application afresh: we add the refresh annotation while it is absent, and see it
 * removed. One that was already there proves nothing, because its comparison may have begun at any time.
 */

const NUDGE_AFTER = 10_000;
const HEALTH_LOOK_AFTER = 2_000;
const FIRST_RECHECK = 2_000;
const LONGEST_RECHECK = 30_000;

/**
 * A refresh says nothing of an operation that came after it, so it is tied to the one that it followed. A write of the hydrator
 * voids it too: before Argo CD 3.5, that removes the annotation without any comparison.
 */
function keyOf({ operation, hydratorWrites }: Member): string {
  const key = isRunning(operation) ? `during ${markOf(operation)}` : markOf(operation);
  return hydratorWrites ? `${key} ${hydratorWrites.count}` : key;
}

/**
 * Where the annotation can go without a status, the one that we see may be of a comparison that was under way when we asked.
 * Argo CD makes one at a time for an Application, so only a status that comes after the annotation has gone is surely newer.
 */
function follow(
  { answersAtomically }: Snapshot,
  { refresh, reconciled }: Member,
  confirmation: Confirmation,
): Confirmation & { answered: boolean } {
  if (refresh !== undefined) return { ...confirmation, answered: false };
  const isTrusted = answersAtomically || confirmation.wasCompared;
  if (!reconciled || (isTrusted && reconciled.at !== confirmation.outdated)) return { ...confirmation, answered: true };
  return { ...confirmation, outdated: reconciled.at, wasCompared: true, answered: false };
}

/** Notes the confirmed refreshes that have been answered, and counts those under way as examinations. */
export function confirmRefreshes(
  output: StepOutput,
  snapshot: Snapshot,
  memberOf: (uid: string) => Member | undefined,
): void {
  const { refreshes } = output.transient;
  for (const [uid, confirmation] of refreshes) {
    if (confirmation.answered) continue;
    const member = memberOf(uid);
    if (member) refreshes.set(uid, follow(snapshot, member, confirmation));
    else refreshes.delete(uid);
    if (member?.refresh !== undefined) output.countExamination(confirmation.sentAt);
  }
}

/** Whether Argo CD has compared the member, at our request, since its latest operation and since `since`. */
export function isFresh({ transient }: Pick<Moment, 'transient'>, member: Member, since = -Infinity): boolean {
  const confirmation = transient.refreshes.get(member.uid);
  return (
    confirmation !== undefined &&
    confirmation.answered &&
    confirmation.key === keyOf(member) &&
    confirmation.sentAt >= since
  );
}

/** Takes for its own a refresh that another scope has sent after `since`. Many may depend on one Application. */
export function adoptRefresh({ transient }: StepOutput, snapshot: Snapshot, member: Member, since: number): void {
  const { sentAt = since, key, outdated } = snapshot.sentRefreshes(member.uid).at(-1) ?? {};
  if (sentAt <= since || key !== keyOf(member) || transient.refreshes.get(member.uid)?.key === key) return;
  transient.refreshes.set(member.uid, follow(snapshot, member, { key, sentAt, outdated }));
}

/** Works towards `isFresh`. False if the member has to queue behind other examinations. */
export function requestRefresh(output: StepOutput, member: Member, urgency: 'now' | 'queued'): boolean {
  if (member.skipReconcile) return true;
  if (member.refresh !== undefined) {
    const state = `refresh ${output.transient.refreshes.get(member.uid)?.sentAt ?? ''}`;
    nudgeIfStuck(output, member, state);
    return true;
  }
  const key = keyOf(member);
  const last = output.transient.refreshes.get(member.uid);
  const open = last?.key === key && last.wasCompared && !last.answered ? last : undefined;
  if (open && !output.takeRetry(`status ${member.uid}`, open.outdated ?? '', RESOLUTION, LONGEST_RECHECK)) return true;
  if (!open && urgency === 'queued' && !output.takeExamination()) return false;
  const confirmation = open ?? { key, sentAt: output.now, outdated: outdatedAt(member.reconciled, output.now) };
  output.add({ type: 'refresh', member, value: 'normal', confirmation });
  return true;
}

/**
 * Argo CD's controller can overwrite its own cache with an older copy of an Application, and then overlooks a refresh
 * or an operation until the next write. Nor does it notice that a sync window has opened.
 */
export function nudgeIfStuck(output: StepOutput, member: Member, state: string, delay = NUDGE_AFTER): void {
  if (!member.skipReconcile && output.takeRetry(nudgeTopicOf(member), state, delay)) touch(output, member);
}

/**
 * For a member whose health is awaited. While its head does not render, Argo CD throws away the comparisons that it
 * makes by itself, and with them every change of health. It keeps one that was asked for.
 */
export function followHealth(output: StepOutput, member: Member): void {
  if (!member.comparison.error || !output.takeRetry(`health ${member.uid}`, '', HEALTH_LOOK_AFTER)) return;
  requestRefresh(output, member, 'now');
}

/** For something whose sources cannot be read. Argo CD would notice only at its next poll that they can again. */
export function takeRecheck(output: StepOutput, { uid }: Identity): boolean {
  return output.takeRetry(`outage ${uid}`, '', FIRST_RECHECK, LONGEST_RECHECK);
}

export function recheckOutage(output: StepOutput, member: Member): void {
  if (isFresh(output, member) && takeRecheck(output, member)) output.transient.refreshes.delete(member.uid);
  if (!isFresh(output, member)) requestRefresh(output, member, 'queued');
}

/** How long to wait before an operation is sent again, when `attempts` of it have met an outage. */
export function pauseAfterOutage(attempts = 1): number {
  return Math.min(LONGEST_RECHECK, FIRST_RECHECK * 2 ** (attempts - 1));
}

export function nudgeTopicOf({ uid }: Member): string {
  return `nudge ${uid}`;
}

export function touch(output: StepOutput, member: Member): void {
  for (const action of touching(member)) output.add(action);
}

/** Gives the Application a new version. Any value but `hard` asks for a normal refresh, and `hard` is not ours. */
export function touching(member: Member): Action[] {
  if (member.refresh === 'hard') return [];
  return [{ type: 'refresh', member, value: member.refresh === 'normal' ? 'again' : 'normal' }];
}

export function awaitingComparison({ name, skipReconcile }: Member): Reason {
  return skipReconcile ? reason('SkipReconcile', name) : reason('Comparing', name);
}
