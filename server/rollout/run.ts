import { listed } from '../argocd/excerpt';
import { isRunning } from '../argocd/operation';
import type { Agenda } from './agenda';
import { applyHolds, awaitProof, findLostHold, findUnpinnedReturn, takeBackClaims } from './aside';
import { isSeenAtPins } from './evidence';
import { lookAhead } from './moves';
import { reason, type Reason } from './reasons';
import { ended, isSetAside, reasonIn, type EndPhase, type FrozenRollout, type OpenPhase } from './record';
import { findRelapses } from './relapse';
import { seatsByWave, type Note, type Seat } from './seat';
import type { Situation } from './situation';
import { findNewerChange, supersededByCommit, supersededBySpec } from './supersede';
import { enterProgress, summaryOf } from './tally';
import { Timeouts } from './timeouts';
import { isOurs } from './track';
import { driveWave, judgeWave, type Bench, type Stands } from './wave';

/** How long an ending rollout waits for Argo CD to see a sync, so that the next one does not read the state before it. */
const LAST_LOOK = 10_000;

/** What a step found besides the record, for the view. */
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
  const timeouts = new Timeouts(agenda, before.startedAt, situation.watchingSince);
  const bench: Bench = {
    agenda,
    situation,
    timeouts,
    rolloutName: before.name,
    givesWay: before.plan.onNewChange !== 'ignore',
  };
  const everyone = seatsByWave(before, situation.members);
  const seats = everyone.flat();
  applyHolds(everyone.slice(before.wave).flat(), situation.held);
  const aside = everyone.map((wave) => wave.filter(({ progress }) => isSetAside(progress)));
  const waves = everyone.map((wave) => wave.filter(({ progress }) => !isSetAside(progress)));
  takeBackClaims(agenda, aside.flat());
  const lostHold = findLostHold(before, situation.members);
  const { wave, stands, relapse, proofless } = passWaves(bench, before, { waves, aside }, lostHold !== undefined);

  const upset = lostHold ?? findUnpinnedReturn(aside.slice(wave).flat(), situation.held);
  const ending = findEnding(bench, enterProgress(before, seats, wave, situation.now), waves.flat(), stands, upset);
  const pause = situation.paused ? reason('Paused', situation.scope) : undefined;
  const gate = pause ?? ending?.reason ?? relapse;
  driveWave(bench, stands, aside[wave] ?? [], gate);
  if (!gate) for (const later of waves.slice(wave + 1)) for (const seat of later) lookAhead(agenda, seat);

  const rollout = enterProgress(before, seats, wave, situation.now);
  const notes = new Map(seats.flatMap(({ member, note }) => (note ? [[member.uid, note] as const] : [])));
  const report: Report = { notes, newerChange: findNewerChange(agenda, waves.flat()) !== undefined };
  const awaited = ending ? [...stands.keys(), ...aside.flat()].filter((seat) => isWorthAwaiting(bench, seat)) : [];
  if (ending && awaited.length === 0)
    return { ...report, rollout: ended(rollout, ending.phase, ending.reason, situation.now) };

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
  } else {
    status = relapse ? { phase: 'Running', reason: relapse } : (proofless ?? blockerOf(waves[wave] ?? [], before));
  }
  return { ...report, rollout: { ...rollout, ...status } };
}

/** Goes through as many waves as have passed, and stops at the first that has not. */
function passWaves(
  bench: Bench,
  rollout: FrozenRollout,
  { waves, aside }: Record<'waves' | 'aside', readonly Seat[][]>,
  isHalted: boolean,
): { wave: number; stands: Stands; relapse?: Reason; proofless?: Status } {
  const [earlier] = findRelapses(bench, waves.slice(0, rollout.wave).flat());
  const relapse = earlier?.note?.reason;
  const hasFailed = earlier !== undefined || rollout.messages.length > 0;
  for (let wave = rollout.wave; wave < waves.length; wave++) {
    const seats = waves[wave] ?? [];
    const stands = judgeWave(bench, seats);
    const relapses = findRelapses(bench, seats);
    const isOpen = stands.size > 0 || relapses.length > 0 || seats.some(({ failure }) => failure);
    if (hasFailed || isHalted || isOpen) return { wave, stands, relapse };
    const gatesOthers = waves.some((later, index) => index > wave && later.length > 0);
    const proofless = gatesOthers ? awaitProof(bench, seats, aside[wave] ?? []) : undefined;
    if (proofless) return { wave, stands, proofless };
  }
  return { wave: waves.length, stands: new Map() };
}

function findEnding(
  { agenda, situation, givesWay }: Bench,
  rollout: FrozenRollout,
  seats: Seat[],
  stands: Stands,
  upset: Reason | undefined,
): Ending | undefined {
  const [failure] = rollout.messages;
  if (failure) return { phase: 'Failed', reason: reasonIn(failure) };
  if (rollout.wave === rollout.plan.waves.length) return { phase: 'Succeeded', reason: summaryOf(rollout) };

  const [overtaken] = [...stands].find(([, stand]) => stand.is === 'overtaken') ?? [];
  const { next, phase, plan } = rollout;
  const mayGiveWay = !situation.paused && givesWay && (phase === 'Waiting' || plan.onNewChange === 'restart');
  const cause =
    (next && reason('Requested', next.by, next.action)) ??
    upset ??
    supersededBySpec(seats) ??
    (overtaken && reason('NewerCommit', overtaken.member.name)) ??
    (mayGiveWay ? supersededByCommit(agenda, seats) : undefined);
  return cause && { phase: 'Superseded', reason: cause };
}

function isWorthAwaiting({ agenda, situation }: Bench, seat: Seat): boolean {
  const { member, claim, progress, note } = seat;
  const hasTime = (): boolean => !agenda.hasCome(agenda.since(`last look ${member.uid}`) + LAST_LOOK);
  // It may have been skipped because nothing can be written to it, and then its claim cannot be taken back either.
  if (isSetAside(progress)) return claim !== undefined && hasTime();
  if (claim || (isRunning(member.operation) && isOurs(seat, member.operation) && progress.state === 'syncing'))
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
