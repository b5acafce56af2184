import { isRunning, isStuck } from '../../argocd/application/operation';
import { reason, type Reason } from '../../contract/reasons';
import { findIdleCanary } from '../gates/canary';
import { findLostProof } from '../gates/proof';
import { findRuleChange } from '../gates/rule-changes';
import type { WaveContext } from '../gates/wave-context';
import { runsIn, type WaveMembers } from '../gates/wave-members';
import { after, isPast, timerOf, type Deadline, type Moment } from '../model/deadline';
import { isIntervention, isRollback, isSetAside, type EndPhase, type FrozenRollout } from '../model/rollout';
import type { Snapshot } from '../model/snapshot';
import { findOvertaker } from '../queue/order';
import { findLeaver } from '../relations/groups';
import { needsSync, type Assessments } from '../sync/assess';
import { isComparedAtPins, isSeenAtPins } from '../sync/evidence';
import { follow } from '../sync/follow-up';
import type { MemberRun } from '../sync/member-run';
import { supersededWhileStuck } from '../sync/stuck';
import { supersededAfterFailure, supersededByCommit, supersededByRevert, supersededBySpec } from '../sync/supersede';
import { isOurs } from '../sync/track';
import type { CurrentWave } from './advance';
import { findWrongPresumption } from './presumption';
import { summaryOf } from './progress';
import { findLostHold, findStrandedReturn } from './set-aside';

/** How long an ending rollout waits for Argo CD to see a sync, so that the next one does not read the state before it. */
const LAST_LOOK = 10_000;

export interface Ending {
  phase: EndPhase;
  reason: Reason;
}

interface Findings {
  waves: readonly WaveMembers[];
  current: CurrentWave;
  /** As `findLoss` and `watchForFix` give them. */
  lost?: Reason;
  fix?: Reason;
}

/** The deletion of a member whose proof the later waves need. */
export function findLoss(
  rollout: FrozenRollout,
  waves: readonly WaveMembers[],
  members: Snapshot['members'],
): Reason | undefined {
  return isIntervention(rollout) ? undefined : (findLostHold(rollout, members) ?? findLostProof(waves, rollout.wave));
}

/** A newer commit, where the rollout is stuck on a member that has failed: for want of its proof, or of its slot. */
export function watchForFix(
  { output, snapshot }: WaveContext,
  rollout: FrozenRollout,
  { doubt, wait }: CurrentWave,
  runs: MemberRun[],
): Reason | undefined {
  if (isIntervention(rollout) || snapshot.paused) return undefined;
  const { code, about } = rollout.reason;
  const takesSlot = ({ member, progress }: MemberRun): boolean => progress.state === 'failed' && member.name === about;
  const failed = (doubt ?? wait)?.failed ?? (code === 'SlotTaken' ? runs.find(takesSlot) : undefined);
  const witness = failed === 'deleted' ? runs.find((run) => !isComparedAtPins(run)) : failed;
  return witness && follow(output, supersededAfterFailure(output, witness)).reason;
}

/** How the rollout is to end, if it is. */
export function decideEnding(context: WaveContext, rollout: FrozenRollout, findings: Findings): Ending | undefined {
  const { failure, next, plan } = rollout;
  if (failure) return { phase: 'Failed', reason: failure };
  if (rollout.wave === plan.waves.length) {
    return summaryOf(rollout);
  }
  if (next) return { phase: 'Superseded', reason: reason('Requested', next.by, next.action) };
  if (isRollback(rollout)) return undefined;
  const cause =
    findWaitOnEdit(findings.current) ??
    (plan.promotes ? supersededBySpec(runsIn(findings.waves)) : decideSuperseding(context, rollout, findings));
  return cause && { phase: 'Superseded', reason: cause };
}

function decideSuperseding(
  context: WaveContext,
  rollout: FrozenRollout,
  { waves, current, lost, fix }: Findings,
): Reason | undefined {
  const { output, snapshot, timeouts, givesWay } = context;
  const runs = runsIn(waves);
  const away = waves.slice(current.wave).flatMap(({ aside }) => aside);
  const present = waves[current.wave];
  const due = [...current.assessments].filter(([, assessment]) => needsSync(assessment)).map(([run]) => run);
  const outdated =
    lost ??
    findLeaver(snapshot, rollout) ??
    findOvertaker(snapshot, rollout) ??
    findMovedDependency(current) ??
    findStrandedReturn(context, away) ??
    findWrongPresumption(snapshot, waves, current.wave, due) ??
    supersededBySpec(runs) ??
    (present && findIdleCanary(rollout.plan, waves.slice(0, current.wave), present, due)) ??
    (present && findRuleChange(snapshot, rollout.plan, waves, present, due));
  if (outdated || snapshot.paused || !givesWay) return outdated;

  const stuck = follow(output, supersededWhileStuck(output, timeouts, current.assessments)).reason;
  const heedsCommits = rollout.phase === 'Waiting' || rollout.plan.onNewChange === 'restart';
  // Under `finish`, a change to a wave that has passed gets a rollout of its own.
  const own = rollout.plan.onNewChange === 'finish' ? runsIn(waves.slice(current.wave)) : runs;
  const newer = heedsCommits ? (follow(output, supersededByCommit(output, own)).reason ?? fix) : undefined;
  return stuck ?? newer ?? supersededByRevert(due);
}

function findWaitOnEdit({ assessments, wait }: CurrentWave): Reason | undefined {
  return [...holdUpsIn(assessments), wait?.reason].find((each) => each?.code === 'EditedToHead');
}

/** The others of the wave go first, so that each rollout gets somewhere however busy the branch is. */
function findMovedDependency({ assessments }: CurrentWave): Reason | undefined {
  const waits = holdUpsIn(assessments);
  return waits.length === assessments.size ? waits.find(({ code }) => code === 'DependencyMoved') : undefined;
}

function holdUpsIn(assessments: Assessments): Reason[] {
  return [...assessments.values()].flatMap((each) => (each.is === 'held' ? each.reason : []));
}

/** Returns the members whose syncs the rollout still waits for before it ends. */
export function awaitLastSyncs(
  { output, snapshot }: WaveContext,
  rollout: FrozenRollout,
  ending: Ending,
  runs: readonly MemberRun[],
): MemberRun[] {
  const { next, plan } = rollout;
  const willBeUndone = next ? next.undo : ending.phase === 'Failed' && plan.onFailure === 'rollback';
  const awaited: MemberRun[] = [];
  for (const run of runs) {
    const until = lastLookAt(output, run, snapshot.paused);
    if (!until) continue;
    output.wake(until);
    // A rollback does not wait for the syncs that it takes back.
    if (!isPast(output, until) && (run.claim || !willBeUndone || isRollback(rollout))) awaited.push(run);
  }
  return awaited;
}

function lastLookAt(moment: Moment, run: MemberRun, paused: boolean): Deadline | undefined {
  const { member, claim, progress, note } = run;
  const { operation } = member;
  const briefly = after(timerOf(moment, `last look ${member.uid}`), LAST_LOOK);
  // It may have been skipped because nothing can be written to it, and then its claim cannot be taken back either.
  if (isSetAside(progress)) return claim && briefly;
  const isSyncing = progress.state === 'syncing' && isRunning(operation) && isOurs(run, operation);
  if (claim || (isSyncing && !isStuck(operation))) return { at: Infinity };
  const isUnseen = progress.state === 'applied' && note?.is === 'working' && !isSeenAtPins(moment, run);
  return isUnseen && !paused ? briefly : undefined;
}
