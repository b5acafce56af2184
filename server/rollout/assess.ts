import { isRunning, isSameOperation, type Operation } from '../argocd/operation';
import type { Agenda } from './agenda';
import { awaitingComparison, resetNudges } from './barrier';
import { examineAndNote, isChangedByNewerCommit, type Finding } from './evidence';
import { reason, type Reason } from './reasons';
import type { Seat } from './seat';
import type { Situation } from './situation';
import { isOurs } from './track';

/** What would move a waiting member on. */
export type Move = 'barrier' | 'probe' | 'render' | 'recheck' | 'health' | 'nudge' | 'terminate';

/** Where a member of the present wave stands. */
export type Stand =
  | { is: 'passed' }
  | { is: 'failed'; reason: Reason }
  /** It needs a sync, and nothing of its own is in the way. */
  | { is: 'ready'; prune: boolean }
  /** It waits for a person or a sync window, and its timeout does not count. */
  | { is: 'held'; reason: Reason; move?: Move }
  | { is: 'working'; reason: Reason; move?: Move }
  | { is: 'overtaken' };

export function assess(agenda: Agenda, situation: Situation, seat: Seat): Stand {
  const { member, progress, frozen } = seat;
  const { name, operation } = member;
  const byWindow = (): Stand | undefined => heldByWindow(agenda, situation, seat);
  if (operation && isRunning(operation)) return whileRunning(agenda, seat, operation, byWindow);
  if (progress.diverged) return { is: 'held', reason: reason('SyncedByOthers', name, seat.undoing) };
  if (progress.state === 'passed' || (progress.applied && seat.wave.waitFor === 'applied')) return { is: 'passed' };

  const finding = examineAndNote(agenda, seat);
  if (finding.is === 'overtaken') return finding;
  if (finding.is === 'unknown') {
    if (finding.needs === 'barrier') return { is: 'working', reason: awaitingComparison(member), move: 'barrier' };
    // A dry run obeys sync windows too.
    return byWindow() ?? { is: 'working', reason: reason('Probing', name), move: finding.needs };
  }
  const isOwedSync = progress.mustSync || (frozen.forced && !progress.applied);
  if (finding.is === 'same' && !isOwedSync) return byHealth(seat);
  return progress.applied ? afterSync(seat, finding, byWindow) : beforeSync(seat, finding, byWindow);
}

type Difference = Exclude<Finding, { is: 'unknown' | 'overtaken' }>;

function beforeSync(seat: Seat, finding: Difference, byWindow: () => Stand | undefined): Stand {
  const { member, frozen, progress, wave } = seat;
  const { name } = member;
  if (finding.is === 'unrenderable') return { is: 'failed', reason: reason('ComparisonFailed', name, finding.cause) };
  if (finding.is === 'empty') return { is: 'failed', reason: reason('EmptyRender', name) };
  if (member.autoSync && finding.is === 'same') {
    const cause = `${member.operation?.message ?? 'its result is gone'}. Auto-sync will not repeat it: sync it by hand.`;
    return { is: 'failed', reason: reason('SyncFailed', name, cause) };
  }
  if (member.skipReconcile) return { is: 'working', reason: awaitingComparison(member) };
  if (!member.autoSync) {
    if (wave.approval && !progress.approved) return { is: 'held', reason: reason('AwaitingApproval', wave.name) };
    return byWindow() ?? { is: 'ready', prune: frozen.prune && (finding.is === 'same' || finding.mayPrune) };
  }
  const { error } = member.comparison;
  const wait = error ? reason('ComparisonFailed', name, error.message) : reason('AutoSync', name);
  return byWindow() ?? { is: 'working', reason: wait, move: 'recheck' };
}

/** Argo CD may only be slow to see the sync, so this is no failure before the timeout. */
function afterSync({ member }: Seat, finding: Difference, byWindow: () => Stand | undefined): Stand {
  const what = finding.is === 'differs' ? finding.what : member.comparison.leftovers.names;
  const wait =
    finding.is === 'unrenderable'
      ? reason('ComparisonFailed', member.name, finding.cause)
      : reason('StillDiffers', member.name, what);
  const needsDryRun = member.operation?.dryRun === true;
  return (needsDryRun ? byWindow() : undefined) ?? { is: 'working', reason: wait, move: 'recheck' };
}

/**
 * Degraded is often brief, so it is waited out until the timeout. But a newer commit that changes the member is
 * probably the fix, and should not have to wait that long.
 */
function byHealth(seat: Seat): Stand {
  const { name, health } = seat.member;
  if (seat.wave.waitFor !== 'healthy' || health === 'Healthy') return { is: 'passed' };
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
  if (seat.undoing && isEarlier && operation.phase === 'Running' && !operation.dryRun) {
    // Whatever it waits for, it would go on to deploy what is being taken back.
    return { is: 'working', reason: reason('EarlierOperation', name), move: 'terminate' };
  }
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
  if (ours && operation.dryRun) {
    agenda.countExamination(agenda.since(`probe ${member.uid}`, String(operation.id?.attempt)));
    return { is: 'working', reason: reason('Probing', name), move };
  }
  if (progress.state === 'syncing' || member.autoSync) {
    return { is: 'working', reason: reason('Syncing', name, operation.message), move: ours ? move : undefined };
  }
  if (isEarlier) {
    // Ours from an earlier rollout. It may be a migration, so it is ended only if it had already outlasted its timeout.
    const mayEnd = frozen.unproved === 'failed' && operation.phase === 'Running' && !operation.dryRun;
    return { is: 'working', reason: reason('EarlierOperation', name), move: mayEnd ? 'terminate' : move };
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
