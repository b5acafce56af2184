import { isDeployment, isRunning, isSameOperation, markOf, type Operation } from '../argocd/operation';
import type { Order } from '../argocd/operation-request';
import type { Agenda } from './agenda';
import { awaitingComparison, pauseAfterOutage, resetNudges } from './barrier';
import { examineAndNote, isChangedByNewerCommit, isComparedAtPins, type Verdict } from './evidence';
import type { LaterNeed } from './presumption';
import { reason, type Reason } from './reasons';
import type { Seat } from './seat';
import type { Situation } from './situation';
import { aimsAtPins, isOurs } from './track';

/** If the later waves take longer to show what they need, a member that is presumed unchanged is synced. */
const PATIENCE = 15_000;

/** What would move a waiting member on. */
export type Move = 'barrier' | 'probe' | 'prune' | 'recheck' | 'outage' | 'health' | 'nudge' | 'terminate';

/** Where a member of the present wave stands. */
export type Stand =
  | { is: 'passed'; presumed?: boolean }
  | { is: 'failed'; reason: Reason }
  /** It needs a sync, and nothing of its own is in the way. */
  | { is: 'ready'; prune: Order['prune'] }
  /** It waits for a person, a sync window or the end of an outage, and its timeout does not count. */
  | { is: 'held'; reason: Reason; move?: Move }
  | { is: 'working'; reason: Reason; move?: Move };

export function assess(agenda: Agenda, situation: Situation, seat: Seat, later: () => LaterNeed): Stand {
  const { member, progress, frozen } = seat;
  const { name, operation } = member;
  const byWindow = (): Stand | undefined => heldByWindow(agenda, situation, seat);
  if (operation && isRunning(operation)) return whileRunning(agenda, seat, operation, byWindow);
  if (progress.diverged) return { is: 'held', reason: reason('SyncedByOthers', name, seat.undoing) };
  if (progress.state === 'passed') return { is: 'passed' };
  const pruning = pruneAfterSync(seat, byWindow);
  if (pruning) return pruning;
  if (progress.applied && seat.wave.waitFor === 'applied') return { is: 'passed' };

  const finding = examineAndNote(agenda, seat);
  if (finding.is === 'unavailable') {
    return { is: 'held', reason: reason('SourceUnavailable', name, finding.cause), move: 'outage' };
  }
  if (finding.is === 'unknown') {
    const ignored = situation.closedWindow(member)?.isIgnored && byWindow();
    const move = finding.needs === 'barrier' ? 'barrier' : undefined;
    return ignored ?? { is: 'working', reason: awaitingComparison(member), move };
  }

  const isOwedSync = progress.mustSync || (frozen.forced && !progress.applied);
  if (finding.is === 'same' && !isOwedSync) return byHealth(seat, false);
  if (finding.is === 'presumed' && !isOwedSync) {
    const { is, seat: other = seat } = later();
    if (is === 'nothing') return byHealth(seat, true);
    const isAwaited = is === 'unknown' && !agenda.hasCome(agenda.since(`later waves ${member.uid}`) + PATIENCE);
    if (isAwaited) return { is: 'working', reason: awaitingComparison(other.member) };
  }
  return progress.applied ? afterSync(seat, finding) : beforeSync(agenda, seat, finding, byWindow);
}

function beforeSync(agenda: Agenda, seat: Seat, verdict: Verdict, byWindow: () => Stand | undefined): Stand {
  const { member, frozen, progress, wave } = seat;
  const { uid, name, operation } = member;
  if (verdict.is === 'unrenderable') return { is: 'failed', reason: reason('ComparisonFailed', name, verdict.cause) };
  if (verdict.is === 'empty') return { is: 'failed', reason: reason('EmptyRender', name) };
  if (member.skipReconcile) return { is: 'working', reason: awaitingComparison(member) };
  if (wave.approval && !progress.approved) return { is: 'held', reason: reason('AwaitingApproval', wave.name) };
  if (operation?.isOutage && isOurs(seat, operation)) {
    const againAt = agenda.since(`resend ${uid}`, markOf(operation)) + pauseAfterOutage(operation.id?.attempt);
    if (!agenda.hasCome(againAt)) return { is: 'held', reason: reason('SourceUnavailable', name, operation.message) };
  }
  const mayPrune = verdict.is === 'differs' ? verdict.mayPrune : verdict.is === 'same' && isComparedAtPins(seat);
  return byWindow() ?? { is: 'ready', prune: frozen.prune && (mayPrune || member.allowEmpty || 'later') };
}

/** A sync in doubt prunes nothing, since the pins might render nothing. Its result tells. */
function pruneAfterSync(seat: Seat, byWindow: () => Stand | undefined): Stand | undefined {
  const { member, frozen, progress } = seat;
  const { name, operation } = member;
  const isDue = frozen.prune && progress.applied && !progress.pruned && isOurs(seat, operation);
  if (!isDue || operation?.id?.purpose !== 'sync' || operation.leftovers.count === 0) return undefined;
  if (operation.applied.count === 0) return { is: 'failed', reason: reason('EmptyRender', name) };
  const wait = reason('Syncing', name, `pruning ${operation.leftovers.names}`);
  return byWindow() ?? { is: 'working', reason: wait, move: 'prune' };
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

function whileRunning(agenda: Agenda, seat: Seat, operation: Operation, byWindow: () => Stand | undefined): Stand {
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
    return byWindow() ?? { is: 'held', reason: wait, move: operation.id ? 'nudge' : undefined };
  }

  const ours = isOurs(seat, operation);
  const move = operation.phase === 'Requested' ? 'nudge' : undefined;
  if (ours && operation.id?.purpose === 'probe') {
    agenda.countExamination(agenda.since(`probe ${member.uid}`, String(operation.id.attempt)));
    return { is: 'working', reason: reason('Probing', name), move };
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

function heldByWindow(agenda: Agenda, { closedWindow }: Situation, { member }: Seat): Stand | undefined {
  const window = closedWindow(member);
  if (!window) return undefined;
  resetNudges(agenda, member);
  if (window.recheckAt !== undefined) agenda.hasCome(window.recheckAt);
  return { is: 'held', reason: reason('SyncWindow', member.name, window.description) };
}
