import { isDeployment, isRunning, isSameOperation, markOf, type Operation } from '../argocd/operation';
import type { Order } from '../argocd/operation-request';
import { awaitingComparison, nudgeTopicOf, pauseAfterOutage } from './barrier';
import { after, isPast, timerOf, type Moment } from './deadline';
import { isChangedByNewerCommit, isComparedAtPins, type Finding, type Verdict } from './evidence';
import type { FollowUp } from './follow-up';
import { reason, type Reason } from './reasons';
import type { Timer } from './scratch';
import type { Seat } from './seat';
import type { Situation } from './situation';
import { aimsAtPins, isOurs } from './track';

/** If the later waves take longer to show what they need, a member that is presumed unchanged is synced. */
const PATIENCE = 15_000;

/** What would move a waiting member on. */
export type Move = 'barrier' | 'probe' | 'prune' | 'recheck' | 'outage' | 'health' | 'nudge' | 'terminate';

/** Where a member of the present wave stands. */
export type Stand = FollowUp & {
  /** Present while a probe of ours runs, which counts as an examination. */
  probing?: Timer;
} & (
    | { is: 'passed'; presumed?: boolean }
    | { is: 'failed'; reason: Reason }
    /** It needs a sync, and nothing of its own is in the way. */
    | { is: 'ready'; prune: Order['prune'] }
    /** It waits for a person, a sync window or the end of an outage, and its timeout does not count. */
    | { is: 'held'; reason: Reason; move?: Move }
    | { is: 'working'; reason: Reason; move?: Move }
  );

/** What the later waves need, and one of their members that says so. */
export interface LaterNeed {
  is: 'sync' | 'nothing' | 'unknown';
  seat?: Seat;
}

export function isOwedSync({ progress, frozen }: Seat): boolean {
  return progress.mustSync || (frozen.forced === true && !progress.applied);
}

/** What follows from the member's operations alone. Undefined if it depends on its resources. */
export function assessOperation(moment: Moment, situation: Situation, seat: Seat): Stand | undefined {
  const { member, progress, wave, undoing } = seat;
  const { name, operation } = member;
  if (operation && isRunning(operation)) return whileRunning(moment, situation, seat, operation);
  if (progress.diverged) return { is: 'held', reason: reason('SyncedByOthers', name, undoing) };
  if (progress.state === 'passed') return { is: 'passed' };
  const isEnough = progress.applied && wave.waitFor === 'applied';
  return pruneAfterSync(situation, seat) ?? (isEnough ? { is: 'passed' } : undefined);
}

/** `later` is given for a member that is presumed unchanged, and is owed no sync. */
export function assessContent(
  moment: Moment,
  situation: Situation,
  seat: Seat,
  { finding, later }: { finding: Finding; later?: LaterNeed },
): Stand {
  const { member, progress } = seat;
  if (finding.is === 'unavailable') {
    return { is: 'held', reason: reason('SourceUnavailable', member.name, finding.cause), move: 'outage' };
  }
  if (finding.is === 'unknown') {
    const ignored = situation.closedWindow(member)?.isIgnored && heldByWindow(situation, seat);
    const move = finding.needs === 'barrier' ? 'barrier' : undefined;
    return ignored ?? { is: 'working', reason: awaitingComparison(member), move };
  }
  if (finding.is === 'same' && !isOwedSync(seat)) return byHealth(seat, false);
  if (later?.is === 'nothing') return byHealth(seat, true);
  if (later?.is === 'unknown') {
    const wake = after(timerOf(moment, `later waves ${member.uid}`), PATIENCE);
    if (!isPast(moment, wake)) return { is: 'working', reason: awaitingComparison((later.seat ?? seat).member), wake };
  }
  return progress.applied ? afterSync(seat, finding) : beforeSync(moment, situation, seat, finding);
}

function beforeSync(moment: Moment, situation: Situation, seat: Seat, verdict: Verdict): Stand {
  const { member, frozen, progress, wave } = seat;
  const { uid, name, operation } = member;
  if (verdict.is === 'unrenderable') return { is: 'failed', reason: reason('ComparisonFailed', name, verdict.cause) };
  if (verdict.is === 'empty') return { is: 'failed', reason: reason('EmptyRender', name) };
  if (member.skipReconcile) return { is: 'working', reason: awaitingComparison(member) };
  if (wave.approval && !progress.approved) return { is: 'held', reason: reason('AwaitingApproval', wave.name) };
  if (operation?.isOutage && isOurs(seat, operation)) {
    const wake = after(timerOf(moment, `resend ${uid}`, markOf(operation)), pauseAfterOutage(operation.id?.attempt));
    if (!isPast(moment, wake))
      return { is: 'held', reason: reason('SourceUnavailable', name, operation.message), wake };
  }
  const mayPrune = verdict.is === 'differs' ? verdict.mayPrune : verdict.is === 'same' && isComparedAtPins(seat);
  return (
    heldByWindow(situation, seat) ?? { is: 'ready', prune: frozen.prune && (mayPrune || member.allowEmpty || 'later') }
  );
}

/** A sync in doubt prunes nothing, since the pins might render nothing. Its result tells. */
function pruneAfterSync(situation: Situation, seat: Seat): Stand | undefined {
  const { member, frozen, progress } = seat;
  const { name, operation } = member;
  const isDue = frozen.prune && progress.applied && !progress.pruned && isOurs(seat, operation);
  if (!isDue || operation?.id?.purpose !== 'sync' || operation.leftovers.count === 0) return undefined;
  if (operation.applied.count === 0) return { is: 'failed', reason: reason('EmptyRender', name) };
  const wait = reason('Syncing', name, `pruning ${operation.leftovers.names}`);
  return heldByWindow(situation, seat) ?? { is: 'working', reason: wait, move: 'prune' };
}

/** Argo CD may only be slow to see the sync, so this is no failure before the timeout. */
function afterSync({ member }: Seat, verdict: Verdict): Stand {
  const what = verdict.is === 'differs' ? verdict.what : member.comparison.leftovers.names;
  const wait =
    verdict.is === 'unrenderable'
      ? reason('ComparisonFailed', member.name, verdict.cause)
      : reason('StillDiffers', member.name, what);
  return { is: 'working', reason: wait, move: 'recheck' };
}

/** A newer commit that changes a Degraded member is probably the fix, and does not wait for a timeout. */
function byHealth(seat: Seat, presumed: boolean): Stand {
  const { name, health, drift, comparison } = seat.member;
  if (seat.wave.waitFor !== 'healthy') return { is: 'passed', presumed };
  if (drift.hasFailedJob) return { is: 'failed', reason: reason('JobFailed', name, comparison.collected.names) };
  if (drift.hasUnwatchedJob && seat.progress.applied && !seat.undoing) {
    return { is: 'held', reason: reason('JobUnwatched', name, comparison.collected.names) };
  }
  if (health === 'Healthy') return { is: 'passed', presumed };
  if (isDegradedAndReplaced(seat)) return { is: 'failed', reason: reason('DegradedAndReplaced', name) };
  return { is: 'working', reason: reason('NotHealthy', name, health), move: 'health' };
}

export function isDegradedAndReplaced(seat: Seat): boolean {
  return seat.member.health === 'Degraded' && isChangedByNewerCommit(seat);
}

function whileRunning(moment: Moment, situation: Situation, seat: Seat, operation: Operation): Stand {
  const { member, frozen, progress } = seat;
  const { name } = member;
  const isEarlier = operation.id !== undefined && isSameOperation(frozen.operation, operation);
  const mayEnd = isEarlier && operation.phase === 'Running' && isDeployment(operation);
  // Whatever it waits for, it would go on to deploy what is being taken back.
  if (mayEnd && seat.undoing) return { is: 'working', reason: reason('EarlierOperation', name), move: 'terminate' };
  if (operation.heldBy === 'confirmation') {
    return { is: 'held', reason: reason('PruneConfirmation', name, operation.message) };
  }
  if (operation.heldBy === 'window') {
    // Argo CD has the last word, by its own clock. But it does not look again by itself when a window opens.
    const wait = reason('SyncWindow', name, 'Argo CD to see that its sync window is open');
    return heldByWindow(situation, seat) ?? { is: 'held', reason: wait, move: operation.id ? 'nudge' : undefined };
  }

  const ours = isOurs(seat, operation);
  const move = operation.phase === 'Requested' ? 'nudge' : undefined;
  if (ours && operation.id?.purpose === 'probe') {
    const probing = timerOf(moment, `probe ${member.uid}`, String(operation.id.attempt));
    return { is: 'working', reason: reason('Probing', name), move, probing };
  }
  if (progress.state === 'syncing') {
    if (operation.isOutage) return { is: 'held', reason: reason('SourceUnavailable', name, operation.message) };
    return { is: 'working', reason: reason('Syncing', name, operation.message), move: ours ? move : undefined };
  }
  if (isEarlier || operation.id?.purpose === 'heal') {
    // It may be running a migration, so it is ended only if it has failed before, or waits for what the pins replace.
    const isReplaced = operation.heldBy === 'health' && !aimsAtPins(seat, operation);
    const isHopeless = frozen.unproved === 'failed' || operation.isRetrying || isReplaced;
    return { is: 'working', reason: reason('EarlierOperation', name), move: mayEnd && isHopeless ? 'terminate' : move };
  }
  return { is: 'held', reason: reason('OtherOperation', name, operation.by) };
}

function heldByWindow({ closedWindow }: Situation, { member }: Seat): Stand | undefined {
  const window = closedWindow(member);
  if (!window) return undefined;
  return {
    is: 'held',
    reason: reason('SyncWindow', member.name, window.description),
    wake: { at: window.recheckAt ?? Infinity },
    // So that the first nudge after the window comes promptly, however long the wait was.
    stopTimer: nudgeTopicOf(member),
  };
}

/** The members of the present wave that have yet to pass or fail. */
export type Stands = Map<Seat, Exclude<Stand, { is: 'passed' | 'failed' }>>;
