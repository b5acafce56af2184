import { reason, type Reason } from './reasons';
import { isHeldAhead, isSetAside, messageOn, type FrozenRollout, type MemberState, type Progress } from './record';
import type { Seat } from './seat';

const MOST_MESSAGES = 20;
export const MOST_WAVE_ENDS = 200;

/** The record, with what a step has written in its seats. A member of a wave that has no seat has been deleted. */
export function enterProgress(
  rollout: FrozenRollout,
  seats: readonly Seat[],
  wave: number,
  now: number,
): FrozenRollout {
  const seated = new Map(seats.map((seat) => [seat.index, seat.progress]));
  const progress = rollout.progress.map((before, index): Progress => {
    const isFinal = before.state === 'passed' || before.state === 'failed' || before.state === 'dropped';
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
  };
}

export type Counts = Record<'waves' | 'members' | 'passed' | 'failed' | 'synced' | 'setAside' | 'leftOut', number>;

export function countsOf({ plan, progress }: FrozenRollout): Counts {
  const leftOut = plan.members.filter(({ wave }) => wave === undefined).length;
  return {
    waves: plan.waves.length,
    members: plan.members.length - leftOut,
    passed: progress.filter(({ state }) => state === 'passed').length,
    failed: progress.filter(({ state }) => state === 'failed').length,
    synced: progress.filter(({ synced }) => synced).length,
    setAside: progress.filter(isSetAside).length,
    leftOut,
  };
}

export function summaryOf(rollout: FrozenRollout): Reason {
  const { passed, synced, leftOut } = countsOf(rollout);
  const inState = (wanted: MemberState): number => rollout.progress.filter(({ state }) => state === wanted).length;
  const remarks = Object.entries({
    held: inState('held'),
    skipped: inState('skipped'),
    'deleted meanwhile': inState('dropped'),
    'left out': leftOut,
  }).map(([what, count]) => (count > 0 ? `; ${count} ${what}` : ''));
  return reason('Succeeded', passed, synced, remarks.join(''));
}
