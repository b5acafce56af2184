import { areSame } from '../../common/lists';
import { listed } from '../../common/text';
import { reason, type Reason } from '../../contract/reasons';
import type { Gates } from '../gates/gates';
import { failuresIn, type WaveMembers } from '../gates/wave-members';
import { countsOf, MOST_WAVE_ENDS, partakers } from '../model/counts';
import { missedWaves } from '../model/outcome';
import { isCatchUp, isHeldAhead, isIntervention, messageOn, reasonIn } from '../model/rollout';
import type { Claim, EndPhase, FrozenRollout, MemberState } from '../model/rollout';

const MOST_MESSAGES = 20;

/** The record, with what a step has written in its members' runs. */
export function enterProgress(
  rollout: FrozenRollout,
  { waves, gates }: { waves: readonly WaveMembers[]; gates: Gates },
  wave: number,
  now: number,
): FrozenRollout {
  const progress = rollout.progress.slice();
  const claims: Claim[] = [];
  const messages = rollout.messages.slice();
  for (const { runs, aside, gone } of waves) {
    for (const run of runs.concat(aside)) {
      progress[run.index] = run.progress;
      if (run.claim) claims.push(run.claim);
      if (run.failure) messages.push(messageOn(run.member.name, run.failure));
    }
    for (const { index, progress: before } of gone) {
      const isFinal = ['passed', 'failed', 'dropped', 'unaffected'].includes(before.state);
      if (!isFinal && !isHeldAhead(rollout, index)) progress[index] = { ...before, state: 'dropped', stopwatch: 0 };
    }
  }
  return {
    ...rollout,
    wave,
    waveEnds: Array.from({ length: Math.min(wave, MOST_WAVE_ENDS) }, (_, index) => rollout.waveEnds[index] ?? now),
    progress: areSame(progress, rollout.progress) ? rollout.progress : progress,
    claims,
    messages: messages.slice(0, MOST_MESSAGES),
    failure: rollout.failure ?? overBudget(rollout, waves) ?? gates.failure,
    bakingSince: gates.bakingSince,
    checks: gates.checks,
  };
}

export function isOverBudget(wave: WaveMembers): boolean {
  return failuresIn(wave) > wave.settings.maxFailures;
}

function overBudget({ plan, messages }: FrozenRollout, waves: readonly WaveMembers[]): Reason | undefined {
  const wave = waves.find(isOverBudget);
  if (!wave) return undefined;
  const { name, maxFailures } = wave.settings;
  const run = wave.runs.find(({ failure }) => failure);
  const last = run?.failure ? messageOn(run.member.name, run.failure) : messages[0];
  if (!last) return undefined;
  if (plan.undoes !== undefined) return reason('RollbackFailed', last.application, name, last.message);
  return maxFailures > 0
    ? reason('TooManyFailures', last.application, name, maxFailures, last.message)
    : reasonIn(last);
}

/** How a rollout ends that has gone through all its waves. */
export function summaryOf(rollout: FrozenRollout): { phase: EndPhase; reason: Reason } {
  const { undoes, promotes, waves } = rollout.plan;
  const { passed, failed, synced, behind, leftOut } = countsOf(rollout);
  const progress = partakers(rollout);
  const inState = (wanted: MemberState): number => progress.filter(({ state }) => state === wanted).length;
  const remarks = Object.entries({
    behind,
    'failed within maxFailures': failed,
    held: inState('held'),
    skipped: inState('skipped'),
    deferred: inState('deferred'),
    [isCatchUp(rollout) ? 'not there at those revisions' : 'left with the change']: inState('left'),
    'deleted meanwhile': inState('dropped'),
    'left out': isIntervention(rollout) ? 0 : leftOut,
  })
    .map(([what, count]) => (count > 0 ? `; ${count} ${what}` : ''))
    .join('');
  if (undoes !== undefined)
    return { phase: 'RolledBack', reason: reason('RolledBack', undoes, passed, remarks + sparedBy(rollout)) };
  if (promotes) {
    const name = waves.find(({ weight }) => weight === promotes.weight)?.name ?? '';
    return passed > 0
      ? { phase: 'Promoted', reason: reason('Promoted', name, passed, remarks) }
      : { phase: 'Failed', reason: reason('NothingPromoted', name, remarks) };
  }
  const missed = missedWaves(rollout);
  return missed.length > 0
    ? { phase: 'Incomplete', reason: reason('Incomplete', listed(missed), passed, synced, remarks) }
    : { phase: 'Succeeded', reason: reason('Succeeded', passed, synced, remarks, behind > 0) };
}

function sparedBy({ request, plan }: FrozenRollout): string {
  const spared = plan.waves.filter(({ weight }) => weight < (request?.of?.wave ?? -Infinity)).map(({ name }) => name);
  return spared.length > 0 ? `; a newer rollout had taken over ${listed(spared.reverse())}` : '';
}
