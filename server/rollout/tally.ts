import type { Gates } from './gates';
import { reason, type Reason } from './reasons';
import {
  isHeldAhead,
  isSetAside,
  messageOn,
  reasonIn,
  type FrozenRollout,
  type MemberState,
  type Progress,
} from './record';
import { failuresIn, type Roll } from './roll';
import type { Seat } from './seat';

const MOST_MESSAGES = 20;
export const MOST_WAVE_ENDS = 200;

/** The record, with what a step has written in its seats. A member of a wave that has no seat has been deleted. */
export function enterProgress(
  rollout: FrozenRollout,
  { rolls, gates }: { rolls: readonly Roll[]; gates: Gates },
  wave: number,
  now: number,
): FrozenRollout {
  const seats = rolls.flatMap((roll): Seat[] => [...roll.seats, ...roll.aside]);
  const seated = new Map(seats.map((seat) => [seat.index, seat.progress]));
  const progress = rollout.progress.map((before, index): Progress => {
    const isFinal = ['passed', 'failed', 'dropped', 'unaffected'].includes(before.state);
    const staysAsItIs = isFinal || isHeldAhead(rollout, index) || rollout.plan.members[index]?.wave === undefined;
    return seated.get(index) ?? (staysAsItIs ? before : { ...before, state: 'dropped', stopwatch: 0 });
  });
  const failures = seats.flatMap(({ member, failure }) => (failure ? [messageOn(member.name, failure)] : []));
  return {
    ...rollout,
    wave,
    waveEnds: Array.from({ length: Math.min(wave, MOST_WAVE_ENDS) }, (_, index) => rollout.waveEnds[index] ?? now),
    progress,
    claims: seats.flatMap(({ claim }) => claim ?? []),
    messages: [...rollout.messages, ...failures].slice(0, MOST_MESSAGES),
    failure: rollout.failure ?? overBudget(rollout, rolls) ?? gates.failure,
    bakingSince: gates.bakingSince,
    checks: gates.checks,
  };
}

export function isOverBudget(roll: Roll): boolean {
  return failuresIn(roll) > roll.settings.maxFailures;
}

function overBudget({ plan, messages }: FrozenRollout, rolls: readonly Roll[]): Reason | undefined {
  const roll = rolls.find(isOverBudget);
  if (!roll) return undefined;
  const { name: wave, maxFailures } = roll.settings;
  const seat = roll.seats.find(({ failure }) => failure);
  const last = seat?.failure ? messageOn(seat.member.name, seat.failure) : messages[0];
  if (!last) return undefined;
  if (plan.undoes !== undefined) return reason('RollbackFailed', last.application, wave, last.message);
  return maxFailures > 0
    ? reason('TooManyFailures', last.application, wave, maxFailures, last.message)
    : reasonIn(last);
}

export type Counts = Record<'waves' | 'members' | 'passed' | 'failed' | 'synced' | 'setAside' | 'leftOut', number>;

/** Of the members that have a part in the rollout, but for `leftOut`. */
export function countsOf(rollout: Pick<FrozenRollout, 'plan' | 'progress'>): Counts {
  const { plan } = rollout;
  const progress = partakers(rollout);
  return {
    waves: plan.waves.length,
    members: progress.length,
    passed: progress.filter(({ state }) => state === 'passed').length,
    failed: progress.filter(({ state }) => state === 'failed').length,
    synced: progress.filter(({ synced }) => synced).length,
    setAside: progress.filter(isSetAside).length,
    leftOut: plan.members.filter(({ wave }) => wave === undefined).length,
  };
}

function partakers({ plan, progress }: Pick<FrozenRollout, 'plan' | 'progress'>): Progress[] {
  return progress.filter(({ state }, index) => state !== 'unaffected' && plan.members[index]?.wave !== undefined);
}

export function summaryOf(rollout: FrozenRollout): Reason {
  const { undoes } = rollout.plan;
  const { passed, failed, synced, leftOut } = countsOf(rollout);
  const progress = partakers(rollout);
  const inState = (wanted: MemberState): number => progress.filter(({ state }) => state === wanted).length;
  const remarks = Object.entries({
    'failed within maxFailures': failed,
    held: inState('held'),
    skipped: inState('skipped'),
    deferred: inState('deferred'),
    'left with the change': inState('left'),
    'deleted meanwhile': inState('dropped'),
    'left out': undoes === undefined ? leftOut : 0,
  })
    .map(([what, count]) => (count > 0 ? `; ${count} ${what}` : ''))
    .join('');
  return undoes === undefined
    ? reason('Succeeded', passed, synced, remarks)
    : reason('RolledBack', undoes, passed, remarks);
}

const MOST_LISTED_SETS = 100;

/** The history reads no plan, and must know whose Applications a group's rollout may tell of. Names can be long. */
export function listedSets({ sets }: FrozenRollout['plan']): string[] | undefined {
  return sets && sets.length <= MOST_LISTED_SETS ? sets : undefined;
}
