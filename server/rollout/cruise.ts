import { isRunning } from '../argocd/operation';
import { EXAMINATIONS } from './agenda';
import { subjectOf } from './actions';
import { healableIn, isBeingHealed } from './heal';
import { needsLook } from './moves';
import { needOf } from './presumption';
import { isSameProgress, isSetAside, type FrozenRollout } from './record';
import type { Roll } from './roll';
import { isChanging, type Seat } from './seat';
import { isCounting } from './stopwatch';
import { isUnreadyAndReplaced } from './stuck';
import { bearingOnCommits } from './supersede';
import { holdsSlot, MOST_CLAIMS, rank, type Bench, type Stands } from './wave';

/**
 * A rollout cruises while its present wave does nothing but take its members in turn. Most members are then idle: until
 * its Application changes, a step would leave such a one as it is, unless it is near the head of a queue.
 */
export interface Idler {
  /** Idlers of one kind are alike to every rule that looks at a wave as a whole, so the first can speak for the rest. */
  kind: string;
  queue?: 'sync' | 'examination';
  holdsSlot: boolean;
  /** When its timeout runs out. */
  until: number;
}

/** By index into the plan's members. */
export type Idlers = ReadonlyMap<number, Idler>;

/** For a step in which no gate, bake or ending had a say. Undefined if the rollout does not cruise even so. */
export function findIdlers(
  bench: Bench,
  before: FrozenRollout,
  rolls: readonly Roll[],
  stands: Stands,
): Idlers | undefined {
  const { agenda, situation, timeouts } = bench;
  const { barriers, failures } = agenda.scratch;
  const isHealable = healableIn(situation);
  const busy = new Set(agenda.actions.map((action) => subjectOf(action).uid));
  // Only a loss makes the sets of a group be judged one by one.
  const hasLoss = rolls.some(({ seats, gone }) => gone.length > 0 || seats.some(hasFailed));
  const idlers = new Map<number, Idler>();
  // One on an Application without a seat would be lost from sight, though it counts as an examination.
  const unanswered = new Set([...barriers].flatMap(([uid, { answered }]) => (answered ? [] : [uid])));

  for (const seat of rolls.flatMap(({ seats, aside }) => [...seats, ...aside])) {
    const { member, frozen, progress, note } = seat;
    if (seat.failure || note?.reason.code === 'UnprovedFirst' || isBeingHealed(member) || isHealable(member)) {
      return undefined;
    }
    const isAsked = unanswered.delete(member.uid) || member.refresh !== undefined;
    const isSettled = !seat.claim && isSameProgress(progress, before.progress[seat.index]);
    const isIdle = isSettled && !isAsked && !busy.has(member.uid) && !failures.has(member.uid);
    const wait = isIdle ? waitOf(bench, seat, before.wave, stands) : undefined;
    if (wait === undefined) continue;
    const need = (frozen.wave ?? 0) > before.wave && !isSetAside(progress) ? needOf(agenda, seat) : progress.presumed;
    const traits = [frozen.wave, wait, need, progress.state, progress.differed, isChanging(seat), rank(seat)];
    idlers.set(seat.index, {
      kind: `${traits.join()} ${bearingOnCommits(agenda, seat)} ${hasLoss ? frozen.set : ''}`,
      queue: wait === 'sync' || wait === 'examination' ? wait : undefined,
      holdsSlot: stands.has(seat) && holdsSlot(seat),
      until: timeouts.deadline(seat),
    });
  }
  return unanswered.size === 0 ? idlers : undefined;
}

/** How many of a queue one step could take, with one more to show that it took no more. */
export function reachInto(queue: Idler['queue'], slots: number, allowance: number): number {
  if (queue === undefined) return 1;
  // One that awaits its examination keeps its place, and so a slot, from those behind it.
  const places = Math.max(0, Math.min(slots, MOST_CLAIMS));
  return 1 + (queue === 'sync' ? Math.min(places, allowance) : Math.max(places, Math.min(EXAMINATIONS, allowance)));
}

function hasFailed({ progress }: Seat): boolean {
  return progress.state === 'failed';
}

/** Undefined for any wait that has a timer or a count of its own. */
function waitOf({ agenda }: Bench, seat: Seat, present: number, stands: Stands): string | undefined {
  const { member, frozen, progress, note } = seat;
  if (hasFailed(seat)) return undefined;
  if (isSetAside(progress)) return holdsSlot(seat) ? undefined : 'nothing';
  if ((frozen.wave ?? 0) > present) return needsLook(agenda, seat) ? 'examination' : 'nothing';

  const stand = stands.get(seat);
  if (!stand) return note || isCounting(progress.stopwatch) || isRunning(member.operation) ? undefined : 'nothing';
  const code = note?.reason.code;
  if (stand.is === 'ready') return code === 'NoSlot' || code === 'Throttled' ? 'sync' : undefined;
  if (stand.is !== 'working' || code !== stand.reason.code) return undefined;
  if (member.health === 'Degraded' || member.operation?.isRetrying || isUnreadyAndReplaced(seat, stand.reason))
    return undefined;
  if (note?.is === 'queued') return 'examination';
  const isDeploying = code === 'NotHealthy' ? !member.comparison.error : code === 'Syncing' && !stand.move;
  return isDeploying ? 'deployment' : undefined;
}
