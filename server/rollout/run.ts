import { listed } from '../argocd/excerpt';
import { isRunning, isStuck } from '../argocd/operation';
import { advance, type Front } from './advance';
import type { Agenda } from './agenda';
import { findLostHold, findStrandedReturn, setAside, takeBackClaims } from './aside';
import { isSeenAtPins } from './evidence';
import { Gates } from './gates';
import { lookAhead } from './moves';
import { findWrongPresumption } from './presumption';
import { findLostProof } from './proof';
import { reason, type Reason } from './reasons';
import { ended, isRollback, isSetAside, type EndPhase, type FrozenRollout, type OpenPhase } from './record';
import { findLeaver } from './regroup';
import { rollsOf } from './roll';
import { seatsByWave, type Note, type Seat } from './seat';
import { deferralOf, pauseOf, type Situation } from './situation';
import { supersededWhileStuck } from './stuck';
import { findNewerChange, supersededAfterFailure, supersededByCommit, supersededBySpec } from './supersede';
import { enterProgress, summaryOf } from './tally';
import { Timeouts } from './timeouts';
import { isOurs } from './track';
import { checkBefore, driveWave, type Bench } from './wave';

/** How long an ending rollout waits for Argo CD to see a sync, so that the next one does not read the state before it. */
const LAST_LOOK = 10_000;

/** What a step found besides the record. */
export interface Report {
  /** By UID. */
  notes: ReadonlyMap<string, Note>;
  newerChange: boolean;
}

interface Status {
  phase: OpenPhase;
  reason: Reason;
}

interface Ending {
  phase: EndPhase;
  reason: Reason;
}

/** One step of a frozen rollout: judge, then decide whether to go on, then act. */
export function run(agenda: Agenda, situation: Situation, before: FrozenRollout): { rollout: FrozenRollout } & Report {
  const { now, members } = situation;
  const gates = new Gates(before);
  const bench: Bench = {
    agenda,
    situation,
    timeouts: new Timeouts(agenda, before.startedAt, situation.watchingSince),
    gates,
    isDeferred: deferralOf(situation),
    rolloutName: before.name,
    givesWay: before.plan.onNewChange !== 'ignore',
  };
  const everyone = seatsByWave(before, members);
  setAside(bench, everyone.slice(before.wave).flat());
  const rolls = rollsOf(before, everyone, members);
  const seats = rolls.flatMap((roll) => roll.seats);
  const aside = rolls.flatMap((roll) => roll.aside);
  takeBackClaims(agenda, aside);
  const lost = isRollback(before) ? undefined : (findLostHold(before, members) ?? findLostProof(rolls, before.wave));
  const front = advance(bench, before, rolls, lost !== undefined);
  const { wave, stands, doubt } = front;
  const [present, ...later] = rolls.slice(wave);

  const away = rolls.slice(wave).flatMap((roll) => roll.aside);
  const upset =
    lost ??
    findLeaver(situation, before) ??
    findStrandedReturn(bench, away) ??
    findWrongPresumption(rolls.slice(0, wave), stands);
  const fix = isRollback(before) || situation.paused ? undefined : findFix(agenda, before, front, seats);
  const ending = findEnding(bench, enterProgress(before, { rolls, gates }, wave, now), seats, front, { upset, fix });
  if (ending) agenda.inquiries.clear();
  const pause = situation.paused ? pauseOf(situation) : undefined;
  const gate = pause ?? ending?.reason ?? doubt?.reason;
  const checking = present && !gate ? checkBefore(bench, present, stands) : undefined;
  if (present) driveWave(bench, present, stands, gate ?? checking);
  if (!gate) for (const roll of later) for (const seat of roll.seats) lookAhead(agenda, seat);

  const rollout = enterProgress(before, { rolls, gates }, wave, now);
  const notes = new Map(seats.flatMap(({ member, note }) => (note ? [[member.uid, note] as const] : [])));
  const newerChange = !isRollback(before) && (fix ?? findNewerChange(agenda, seats)) !== undefined;
  const report: Report = { notes, newerChange };
  // A rollback does not wait for the syncs that it takes back.
  const isUndone = before.next ? before.next.undo : ending?.phase === 'Failed' && before.plan.onFailure === 'rollback';
  const isAwaited = (seat: Seat): boolean =>
    isWorthAwaiting(bench, seat) && (seat.claim !== undefined || !isUndone || isRollback(before));
  const awaited = ending ? [...stands.keys(), ...aside].filter(isAwaited) : [];
  if (ending && awaited.length === 0) return { ...report, rollout: ended(rollout, ending.phase, ending.reason, now) };

  let status: Status;
  if (pause) {
    status = { phase: 'Paused', reason: pause };
  } else if (ending) {
    // Only a Waiting rollout gives way to a commit under `finish`, so it must stay that until it has.
    const phase = before.phase === 'Waiting' ? 'Waiting' : 'Running';
    status = {
      phase,
      reason: reason('Stopping', ending.reason.message, listed(awaited.map(({ member }) => member.name))),
    };
  } else if (checking) {
    status = { phase: 'Running', reason: checking };
  } else {
    status = doubt ?? front.wait ?? blockerOf(present?.seats ?? [], before);
  }
  const phase = status.phase === 'Running' && isRollback(before) ? 'RollingBack' : status.phase;
  const askedApproval = status.reason.code === 'AwaitingApproval' ? wave : rollout.askedApproval;
  return { ...report, rollout: { ...rollout, phase, reason: status.reason, askedApproval } };
}

/** A newer commit, where the rollout is stuck on a member that has failed: for want of its proof, or of its slot. */
function findFix(agenda: Agenda, { reason }: FrozenRollout, { doubt, wait }: Front, seats: Seat[]): Reason | undefined {
  const isSquatter = ({ member, progress }: Seat): boolean =>
    progress.state === 'failed' && member.name === reason.about;
  const failed = (doubt ?? wait)?.failed ?? (reason.code === 'SlotTaken' ? seats.find(isSquatter) : undefined);
  return failed && supersededAfterFailure(agenda, failed);
}

function findEnding(
  bench: Bench,
  rollout: FrozenRollout,
  seats: Seat[],
  { stands }: Front,
  { upset, fix }: { upset?: Reason; fix?: Reason },
): Ending | undefined {
  const { agenda, situation, givesWay } = bench;
  const { failure, next, phase, plan } = rollout;
  if (failure) return { phase: 'Failed', reason: failure };
  if (rollout.wave === plan.waves.length) {
    return { phase: isRollback(rollout) ? 'RolledBack' : 'Succeeded', reason: summaryOf(rollout) };
  }
  if (next) return { phase: 'Superseded', reason: reason('Requested', next.by, next.action) };
  if (isRollback(rollout)) return undefined;

  const heedsCommits = !situation.paused && givesWay;
  const mayGiveWay = heedsCommits && (phase === 'Waiting' || plan.onNewChange === 'restart');
  const cause =
    upset ??
    supersededBySpec(seats) ??
    (heedsCommits ? supersededWhileStuck(bench, stands) : undefined) ??
    (mayGiveWay ? (supersededByCommit(agenda, seats) ?? fix) : undefined);
  return cause && { phase: 'Superseded', reason: cause };
}

function isWorthAwaiting({ agenda, situation }: Bench, seat: Seat): boolean {
  const { member, claim, progress, note } = seat;
  const hasTime = (): boolean => !agenda.hasCome(agenda.since(`last look ${member.uid}`) + LAST_LOOK);
  // It may have been skipped because nothing can be written to it, and then its claim cannot be taken back either.
  if (isSetAside(progress)) return claim !== undefined && hasTime();
  const { operation } = member;
  if (claim || (isRunning(operation) && !isStuck(operation) && isOurs(seat, operation) && progress.state === 'syncing'))
    return true;
  const isUnseen = progress.state === 'applied' && note?.is === 'working' && !isSeenAtPins(agenda, seat);
  return isUnseen && !situation.paused && hasTime();
}

/** The one wait that speaks for the wave. It is Waiting only if nothing in it can move without a person or a window. */
function blockerOf(seats: readonly Seat[], before: FrozenRollout): Status {
  const firstThat = (is: Note['is']): Reason | undefined => seats.find(({ note }) => note?.is === is)?.note?.reason;
  const working = firstThat('working');
  const held = firstThat('held');
  if (!working && held) return { phase: 'Waiting', reason: held };
  return { phase: 'Running', reason: working ?? firstThat('queued') ?? before.reason };
}
