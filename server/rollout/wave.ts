import { listed } from '../argocd/excerpt';
import { isRunning } from '../argocd/operation';
import { isOwedSync, type LaterNeed, type Stand, type Stands } from './assess';
import { touch } from './barrier';
import type { Moment } from './deadline';
import { failureByDegraded } from './degraded';
import { rememberedVerdict } from './evidence';
import { follow } from './follow-up';
import { claim, make } from './moves';
import { assess, lookAhead } from './observe';
import { reason, type Reason } from './reasons';
import type { Roll } from './roll';
import { fail, hasNewSpec, isUnderWay, update, type Note, type Seat } from './seat';
import { failureByRetries, isRetrying } from './stuck';
import { track } from './track';
import type { Bench } from './wave-context';

/** Open claims are stored one by one, so their number bounds the record. They last only until the sync is seen. */
const MOST_CLAIMS = 100;

/** Records who has passed or failed. It starts nothing, so that one failure is known before any claim is made. */
export function judgeWave(bench: Bench, seats: readonly Seat[], later: () => LaterNeed): Stands {
  const { timeouts } = bench;
  const stands: Stands = new Map();
  for (const seat of seats) {
    track(seat);
    const stand = judgeMember(bench, seat, later);
    if (!stand) continue;
    if (stand.is === 'failed') {
      fail(seat, stand.reason);
    } else if (stand.is === 'passed') {
      if (seat.progress.state !== 'passed')
        update(seat, { state: 'passed', presumed: stand.presumed === true, stopwatch: 0 });
    } else {
      if (stand.is === 'held') seat.note = stand;
      else if (stand.is === 'working') timeouts.enforce(seat, stand.reason);
      else if (seat.progress.state === 'syncing') timeouts.enforce(seat, reason('Syncing', seat.member.name, ''));
      if (!seat.failure) stands.set(seat, stand);
    }
  }
  return stands;
}

function judgeMember(bench: Bench, seat: Seat, later: () => LaterNeed): Stand | undefined {
  const { progress, member } = seat;
  if (progress.state === 'failed' || (progress.state === 'passed' && hasNewSpec(seat))) return undefined;
  // Nothing that Argo CD now reports is about the frozen spec. Only a running sync still matters.
  if (hasNewSpec(seat) && !isRunning(member.operation))
    return { is: 'working', reason: reason('SpecChanged', member.name) };
  const { agenda, situation, givesWay } = bench;
  const stand = assess(agenda, situation, seat, later);
  if (progress.state === 'passed') return stand;
  // An unchanged member's health is awaited too, and it is being compared now and then.
  const hasPins = progress.state === 'applied' || isRetrying(seat) || isUnchanged(agenda, seat);
  const failure =
    follow(agenda, failureByDegraded(agenda, situation, seat, stand.is === 'working' && hasPins)).reason ??
    (givesWay && !situation.paused ? follow(agenda, failureByRetries(agenda, seat)).reason : undefined);
  return failure ? { is: 'failed', reason: failure } : stand;
}

function isUnchanged(moment: Moment, seat: Seat): boolean {
  const verdict = rememberedVerdict(moment, seat)?.is;
  return (verdict === 'same' || verdict === 'presumed') && !isOwedSync(seat);
}

/** The `before` checks are asked once nothing else keeps a member from its sync. Returns what is waited for. */
export function checkBefore(bench: Bench, roll: Roll, stands: Stands): Reason | undefined {
  const isDue = [...stands.values()].some(({ is }) => is === 'ready') && !findApproval(stands);
  return isDue ? bench.gates.ask(bench, roll, 'before', [...stands.keys()]) : undefined;
}

function findApproval(stands: Stands): Extract<Stand, { is: 'held' }> | undefined {
  for (const stand of stands.values())
    if (stand.is === 'held' && stand.reason.code === 'AwaitingApproval') return stand;
  return undefined;
}

/**
 * Moves the wave's members on. With a `gate`, only those that are already under way; when paused, none. Of those that
 * have failed or are set aside, only a sync that still runs matters.
 */
export function driveWave(bench: Bench, roll: Roll, stands: Stands, gate: Reason | undefined): void {
  const seats = [...stands.keys()];
  const first = seats.reduce((lowest, seat) => Math.min(lowest, rank(seat)), Infinity);
  const leaders = seats.filter((seat) => rank(seat) === first).map(({ member }) => member.name);
  const behindLeaders = reason('UnprovedFirst', listed(leaders));
  const failed = roll.seats.filter(({ progress }) => progress.state === 'failed');
  const squatters = [...roll.aside, ...failed].filter(holdsSlot);
  const approval = findApproval(stands);
  let taken = seats.filter(holdsSlot).length + squatters.length;
  let claims = seats.filter((seat) => seat.claim).length;

  for (const [seat, ownStand] of stands) {
    const { name } = seat.member;
    // Once one member is known to need the approval, the whole wave waits for it.
    const stand = approval && ownStand.is !== 'held' && !isUnderWay(seat) ? approval : ownStand;
    const hold =
      bench.situation.held.has(name) && (seat.claim || stand.is === 'ready') ? reason('Held', name) : undefined;
    const wait = gate ?? hold ?? (rank(seat) > first ? behindLeaders : undefined);
    if (seat.claim) {
      resolveClaim(bench, seat, stand, wait);
    } else if (stand.is === 'held') {
      rest(bench, seat, stand);
      if (stand.move && !bench.situation.paused) make(bench.agenda, seat, stand.move, bench.rolloutName);
      if (!gate) lookAhead(bench.agenda, seat);
    } else if (wait && (!isUnderWay(seat) || bench.situation.paused)) {
      rest(bench, seat, { is: 'queued', reason: wait });
      if (!gate) lookAhead(bench.agenda, seat);
    } else if (stand.is === 'working') {
      // While it is examined it keeps its place, so that the order of syncs does not depend on who answers first.
      if (!holdsSlot(seat) && stand.reason.code !== 'NotHealthy') taken += 1;
      if (!stand.move || make(bench.agenda, seat, stand.move, bench.rolloutName))
        bench.timeouts.await(seat, stand.reason);
      else rest(bench, seat, { is: 'queued', reason: stand.reason });
    } else if (taken >= seat.wave.maxParallel) {
      rest(bench, seat, withoutSlot(seat, squatters));
    } else if (claims < MOST_CLAIMS && bench.agenda.requestAllowance()) {
      taken += 1;
      claims += 1;
      claim(bench.agenda, seat, stand.prune, bench.rolloutName);
      bench.timeouts.await(seat, reason('Syncing', name, ''));
    } else {
      rest(bench, seat, { is: 'queued', reason: reason('Throttled', name) });
    }
  }
}

function withoutSlot({ member, wave }: Seat, squatters: readonly Seat[]): Note {
  const squatter = squatters[wave.maxParallel - 1];
  return squatter
    ? { is: 'held', reason: reason('SlotTaken', squatter.member.name) }
    : { is: 'queued', reason: reason('NoSlot', member.name, wave.maxParallel) };
}

/**
 * The sync was claimed, and the Application is still at the claimed version: it was not sent, or we have not seen it
 * yet. Sending it again is safe, because only one write can land on that version. To take it back, we write something
 * else there: then not even a backend that is frozen somewhere can send it.
 */
function resolveClaim(bench: Bench, seat: Seat, stand: Stand, wait: Reason | undefined): void {
  if (stand.is === 'ready' && !wait) claim(bench.agenda, seat, stand.prune, bench.rolloutName);
  else touch(bench.agenda, seat.member);
  bench.timeouts.await(seat, reason('Syncing', seat.member.name, ''));
}

/** A change that is not proved reaches no further member until those that have it pass, the one that failed first. */
function rank({ frozen: { unproved }, undoing }: Seat): number {
  if (undoing || unproved === 'failed') return 0;
  return unproved ? 1 : 2;
}

function holdsSlot(seat: Seat): boolean {
  const { operation } = seat.member;
  return isUnderWay(seat) || seat.claim !== undefined || (isRunning(operation) && operation?.id?.purpose === 'sync');
}

function rest({ timeouts }: Bench, seat: Seat, note: Note): void {
  timeouts.stop(seat);
  seat.note = note;
}
