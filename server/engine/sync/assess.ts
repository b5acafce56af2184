import type { Member } from '../../argocd/application/member';
import { isDeployment, isRunning, isSameOperation, markOf, type Operation } from '../../argocd/application/operation';
import type { Order } from '../../argocd/application/operation-request';
import { reason, type Reason, type ReasonCode } from '../../contract/reasons';
import { after, isPast, timerOf, type Moment } from '../model/deadline';
import type { Snapshot } from '../model/snapshot';
import type { Timer } from '../model/transient';
import type { Verdict } from '../model/verdict';
import { isChangedByNewerCommit, isComparedAtPins, type Finding } from './evidence';
import type { FollowUp } from './follow-up';
import { assessHiddenEdit } from './hidden-edit';
import { assessRemovedJobs } from './jobs';
import type { MemberRun } from './member-run';
import { awaitingComparison, pauseAfterOutage } from './refresh';
import { aimsAtPins, isOurs } from './track';
import { heldByWindow } from './window';

/** If the later waves take longer to show what they need, a member that is presumed unchanged is synced. */
const PATIENCE = 15_000;
/** They take six seconds. */
const CALM_RECHECKS = 2;

/** What would move a waiting member on. */
export type Move = 'refresh' | 'probe' | 'prune' | 'recheck' | 'outage' | 'health' | 'nudge' | 'terminate' | 'readJobs';

/** Where a member of the present wave stands. */
export type Assessment = FollowUp & {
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
  run?: MemberRun;
}

export function isOwedSync({ progress, frozen }: MemberRun): boolean {
  return progress.mustSync || ((frozen.forced === true || progress.runsHooks) && !progress.applied);
}

/** What follows from the member's operations alone. Undefined if it depends on its resources. */
export function assessOperation(moment: Moment, snapshot: Snapshot, run: MemberRun): Assessment | undefined {
  const { member, progress, wave, undoing } = run;
  const { name, operation } = member;
  if (operation && isRunning(operation)) return whileRunning(moment, snapshot, run, operation);
  if (progress.diverged) return { is: 'held', reason: reason('SyncedByOthers', name, undoing) };
  if (progress.state === 'passed') return { is: 'passed' };
  const isEnough = progress.applied && wave.waitFor === 'applied';
  return pruneAfterSync(moment, snapshot, run) ?? (isEnough ? { is: 'passed' } : undefined);
}

/** `later` is given for a member that is presumed unchanged, and is owed no sync. */
export function assessContent(
  moment: Moment,
  snapshot: Snapshot,
  run: MemberRun,
  { finding, later }: { finding: Finding; later?: LaterNeed },
): Assessment {
  const { member, progress } = run;
  if (finding.is === 'unavailable') {
    return { is: 'held', reason: reason('SourceUnavailable', member.name, finding.cause), move: 'outage' };
  }
  if (finding.is === 'unknown') {
    const ignored = snapshot.closedWindow(member)?.isIgnored && heldByWindow(snapshot, run);
    const move = finding.needs === 'refresh' ? 'refresh' : undefined;
    return ignored ?? { is: 'working', reason: awaitingComparison(member), move };
  }
  if (finding.is === 'same' && !isOwedSync(run)) return byHealth(moment, snapshot, run, false);
  if (later?.is === 'nothing') return byHealth(moment, snapshot, run, true);
  if (later?.is === 'unknown') {
    const wake = after(timerOf(moment, `later waves ${member.uid}`), PATIENCE);
    if (!isPast(moment, wake)) return { is: 'working', reason: awaitingComparison((later.run ?? run).member), wake };
  }
  return progress.applied ? afterSync(moment, run, finding) : beforeSync(moment, snapshot, run, finding);
}

function beforeSync(moment: Moment, snapshot: Snapshot, run: MemberRun, verdict: Verdict): Assessment {
  const { member, frozen, progress, wave } = run;
  const { name } = member;
  if (verdict.is === 'unrenderable') return { is: 'failed', reason: reason('ComparisonFailed', name, verdict.cause) };
  if (verdict.is === 'empty') return { is: 'failed', reason: reason('EmptyRender', name) };
  if (member.skipReconcile) return { is: 'working', reason: awaitingComparison(member) };
  if (wave.approval && !progress.approved)
    return { is: 'held', reason: reason('AwaitingApproval', wave.name, wave.approvers) };
  const mayPrune = verdict.is === 'differs' ? verdict.mayPrune : verdict.is === 'same' && isComparedAtPins(run);
  const prune = frozen.prune && !progress.runsHooks && (mayPrune || member.allowEmpty || 'later');
  return awaitResend(moment, run) ?? heldByWindow(snapshot, run) ?? { is: 'ready', prune };
}

/** The pause before an operation of ours that an outage has defeated is sent again. */
function awaitResend(moment: Moment, run: MemberRun): Assessment | undefined {
  const { uid, name, operation } = run.member;
  if (!operation?.isOutage || !isOurs(run, operation)) return undefined;
  const wake = after(timerOf(moment, `resend ${uid}`, markOf(operation)), pauseAfterOutage(operation.id?.attempt));
  if (isPast(moment, wake)) return undefined;
  return { is: 'held', reason: reason('SourceUnavailable', name, operation.message), wake };
}

/** A sync in doubt prunes nothing, since the pins might render nothing. Its result tells. */
function pruneAfterSync(moment: Moment, snapshot: Snapshot, run: MemberRun): Assessment | undefined {
  const { member, frozen, progress } = run;
  const { name, operation } = member;
  const isDue = frozen.prune && progress.applied && !progress.pruned && !progress.runsHooks && isOurs(run, operation);
  if (isDue && operation?.id?.purpose === 'prune' && operation.isOutage) {
    const again = { is: 'held', reason: reason('SourceUnavailable', name, operation.message), move: 'prune' } as const;
    return awaitResend(moment, run) ?? heldByWindow(snapshot, run) ?? again;
  }
  if (!isDue || operation?.id?.purpose !== 'sync' || operation.leftovers.count === 0) return undefined;
  if (operation.applied.count === 0) return { is: 'failed', reason: reason('EmptyRender', name) };
  const wait = reason('Syncing', name, `pruning ${operation.leftovers.names}`);
  return heldByWindow(snapshot, run) ?? { is: 'working', reason: wait, move: 'prune' };
}

/** The topic of the timer that counts how often a member has been compared again. */
export function recheckOf({ uid }: Member): string {
  return `recheck ${uid}`;
}

/** Argo CD may only be slow to see the sync, so this is no failure before the timeout, and at first no news either. */
function afterSync(moment: Moment, { member }: MemberRun, verdict: Verdict): Assessment {
  const what = verdict.is === 'differs' ? verdict.what : member.comparison.leftovers.names;
  const isNews = timerOf(moment, recheckOf(member)).count >= CALM_RECHECKS;
  const differs = isNews ? reason('StillDiffers', member.name, what) : awaitingComparison(member);
  const wait = verdict.is === 'unrenderable' ? reason('ComparisonFailed', member.name, verdict.cause) : differs;
  return { is: 'working', reason: wait, move: 'recheck' };
}

/** A newer commit that changes a Degraded member is probably the fix, and does not wait for a timeout. */
function byHealth(moment: Moment, snapshot: Snapshot, run: MemberRun, presumed: boolean): Assessment {
  const { name, health, drift } = run.member;
  if (run.wave.waitFor !== 'healthy') return { is: 'passed', presumed };
  if (health === 'Healthy' || drift.hasFailedJob) {
    const doubt = assessRemovedJobs(moment, snapshot, run) ?? assessHiddenEdit(moment, snapshot, run);
    return doubt ?? { is: 'passed', presumed };
  }
  if (isDegradedAndReplaced(run))
    return { is: 'failed', reason: reason('DegradedAndReplaced', name, run.member.where) };
  return { is: 'working', reason: reason('NotHealthy', name, health, run.member.where), move: 'health' };
}

export function isDegradedAndReplaced(run: MemberRun): boolean {
  return run.member.health === 'Degraded' && isChangedByNewerCommit(run);
}

function hasEarlierOperation({ member: { operation }, frozen }: MemberRun): boolean {
  return operation?.id !== undefined && isSameOperation(frozen.operation, operation);
}

/** Whether it has a sync of ours from before the rollout, which Argo CD has begun. */
export function runsEarlierSync(run: MemberRun): boolean {
  const { operation } = run.member;
  return hasEarlierOperation(run) && operation?.phase === 'Running' && isDeployment(operation);
}

function whileRunning(moment: Moment, snapshot: Snapshot, run: MemberRun, operation: Operation): Assessment {
  const { member, progress } = run;
  const { name } = member;
  const mayEnd = runsEarlierSync(run);
  // Whatever it waits for, it would go on to deploy what is being taken back.
  if (mayEnd && run.undoing) return { is: 'working', reason: reason('EarlierOperation', name), move: 'terminate' };
  if (operation.heldBy === 'confirmation') {
    return { is: 'held', reason: reason('PruneConfirmation', name, operation.message) };
  }
  if (operation.heldBy === 'window') {
    // Argo CD has the last word, by its own clock. But it does not look again by itself when a window opens.
    const wait = reason('SyncWindow', name, 'Argo CD to see that its sync window is open');
    return heldByWindow(snapshot, run) ?? { is: 'held', reason: wait, move: operation.id ? 'nudge' : undefined };
  }

  const ours = isOurs(run, operation);
  const move = operation.phase === 'Requested' ? 'nudge' : undefined;
  if (ours && operation.id?.purpose === 'probe') {
    const probing = timerOf(moment, `probe ${member.uid}`, String(operation.id.attempt));
    return { is: 'working', reason: reason('Probing', name), move, probing };
  }
  if (progress.state === 'syncing') {
    if (operation.isOutage) return { is: 'held', reason: reason('SourceUnavailable', name, operation.message) };
    return { is: 'working', reason: reason('Syncing', name, operation.message), move: ours ? move : undefined };
  }
  if (mayEnd) return behindEarlierSync(moment, run, operation);
  if (hasEarlierOperation(run) || operation.id?.purpose === 'heal')
    return { is: 'working', reason: reason('EarlierOperation', name), move };
  return { is: 'held', reason: reason('OtherOperation', name, operation.by) };
}

/**
 * It may be running a migration, so it is ended only if it has failed before, waits for what the pins replace, or has had a
 * whole timeout. Half of that is not counted, which leaves the member time for its own sync.
 */
function behindEarlierSync(moment: Moment, run: MemberRun, operation: Operation): Assessment {
  const { member, frozen, wave } = run;
  const wait = reason('EarlierOperation', member.name);
  const isReplaced = operation.heldBy === 'health' && !aimsAtPins(run, operation);
  const timer = timerOf(moment, `earlier ${member.uid}`, markOf(operation));
  const [half, whole] = [after(timer, wave.timeout / 2), after(timer, wave.timeout)];
  if (frozen.unproved === 'failed' || operation.isRetrying || isReplaced || isPast(moment, whole)) {
    return { is: 'working', reason: wait, move: 'terminate' };
  }
  return isPast(moment, half) ? { is: 'held', reason: wait, wake: whole } : { is: 'working', reason: wait, wake: half };
}

/** The members of the present wave that have yet to pass or fail. */
export type Assessments = Map<MemberRun, Exclude<Assessment, { is: 'passed' | 'failed' }>>;

/** The waits for a sync that an approval ends. */
const APPROVALS: readonly string[] = [
  'AwaitingApproval',
  'TakenBack',
  'RecordsLost',
  'WaveEmpty',
  'WouldOverwrite',
] satisfies ReasonCode[];

/** Nothing but a slot, a check or a person's word is between the member and its sync. */
export function needsSync(assessment: Assessment): boolean {
  return assessment.is === 'ready' || (assessment.is === 'held' && APPROVALS.includes(assessment.reason.code));
}
