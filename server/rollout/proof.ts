import { isDeployment, isSameOperation } from '../argocd/operation';
import { SOON, type Agenda } from './agenda';
import { awaitingComparison } from './barrier';
import { after, isPast, timerOf } from './deadline';
import type { Finding } from './evidence';
import { lookAhead, observe } from './observe';
import { reason, type Reason } from './reasons';
import { hasReceived } from './record';
import { sharesOf, type Roll } from './roll';
import { isChanging, isPinned, type Seat } from './seat';
import type { Bench } from './wave-context';

export interface Proofless {
  phase: 'Running' | 'Waiting';
  reason: Reason;
  /** The member that was to prove the change, if it has failed. */
  failed?: Seat;
}

/**
 * A wave whose changing members are all held, deferred or failed has proved nothing, however well the others have
 * passed. A skip is a person's word that the later waves may go on regardless.
 */
export function awaitProof(
  { agenda, situation }: Bench,
  { settings, seats, aside, gone }: Roll,
): Proofless | undefined {
  const isProved = [...seats, ...gone].some(({ progress }) => progress.state === 'passed' && progress.differed);
  if (isProved || aside.some(({ progress }) => progress.state === 'skipped')) return undefined;

  const proofless = ({ frozen, progress: { state } }: Pick<Seat, 'frozen' | 'progress'>): Proofless => ({
    phase: 'Waiting',
    reason: reason(
      'NothingProved',
      frozen.name,
      settings.name,
      state === 'held' || state === 'deferred' ? state : 'failed',
    ),
  });
  // One that failed on its health alone, with nothing to get, was never going to prove anything.
  const failed = seats.find((seat) => seat.progress.state === 'failed' && observeAbsent(agenda, seat).is !== 'same');
  if (failed) return { ...proofless(failed), failed };
  const lost = gone.find(({ progress }) => progress.state === 'failed');
  if (lost) return proofless(lost);

  let unknown: Seat | undefined;
  for (const seat of aside) {
    const finding = observeAbsent(agenda, seat);
    if (finding.is === 'same') continue;
    if (finding.is !== 'unknown' || finding.needs !== 'barrier') return proofless(seat);
    if (!situation.paused) lookAhead(agenda, seat);
    unknown ??= seat;
  }
  if (!unknown) return undefined;
  const patience = after(timerOf(agenda, `held ${unknown.member.uid}`), SOON);
  agenda.wake(patience);
  return isPast(agenda, patience)
    ? proofless(unknown)
    : { phase: 'Running', reason: awaitingComparison(unknown.member) };
}

/**
 * A wave has lost the canary, or the member, that its gates were to judge. It must not pass for want of anything to
 * judge: a new rollout finds another canary, or the Application that the set has generated again.
 */
export function findLostProof(rolls: readonly Roll[], present: number): Reason | undefined {
  const parts = rolls.slice(present, -1).flatMap((roll) => [roll, ...sharesOf(roll, rolls)]);
  for (const { settings, seats, gone } of parts) {
    const isGated = settings.bake > 0 || settings.after.length > 0;
    const lost = gone.find((own) => own.frozen.candidate ?? (isGated && isChanging(own)));
    if (lost && !seats.some(isChanging)) return reason('ProofDeleted', lost.frozen.name);
  }
  return undefined;
}

/** Whether the rollout would leave the member as it is. */
function observeAbsent(agenda: Agenda, seat: Seat): Finding | { is: 'changing' } {
  const { member, frozen, progress } = seat;
  const { operation } = member;
  const wasSynced = isDeployment(operation) && !isSameOperation(frozen.operation, operation);
  const isOwed = progress.mustSync || hasReceived(seat);
  return wasSynced || isOwed || !isPinned(seat) ? { is: 'changing' } : observe(agenda, seat);
}
