import type { Stands } from './assess';
import { bake, isBaking, watchBake } from './bake';
import { needOfLater } from './presumption';
import { awaitProof, type Proofless } from './proof';
import type { Reason } from './reasons';
import type { FrozenRollout } from './record';
import { watchRelapses } from './relapse';
import { sharesOf, type Roll } from './roll';
import { isOverBudget } from './tally';
import { judgeWave } from './wave';
import type { Bench } from './wave-context';

/** The first wave that has not passed. */
export interface Front {
  wave: number;
  stands: Stands;
  /** An earlier wave's pass is in doubt, which keeps this one from starting anything. */
  doubt?: Proofless;
  /** Its members have all passed or failed, and it waits as a whole. */
  wait?: Proofless;
}

/** Goes through as many waves as have passed. With `isHalted` the present one is judged, and does not pass. */
export function advance(bench: Bench, rollout: FrozenRollout, rolls: readonly Roll[], isHalted: boolean): Front {
  const last = rolls.findLastIndex(({ seats }) => seats.length > 0);
  const awaitProofOf = (roll: Roll): Proofless | undefined => {
    if (rollout.plan.undoes !== undefined || roll.index >= last) return undefined;
    return [roll, ...sharesOf(roll, rolls)].map((part) => awaitProof(bench, part)).find(Boolean);
  };

  const earlier = rolls.slice(0, rollout.wave);
  const [relapse] = earlier.flatMap(({ seats }) => watchRelapses(bench, seats));
  const doubt = running(relapse) ?? earlier.filter(hasLostItsProof).map(awaitProofOf).find(Boolean);
  const hasFailed = rollout.failure !== undefined || earlier.some(isOverBudget);

  for (const roll of rolls.slice(rollout.wave)) {
    const stands = judgeWave(bench, roll.seats, needOfLater(bench.agenda, rolls.slice(roll.index + 1)));
    watchBake(bench, roll);
    const relapses = isBaking(bench.gates, roll) ? [] : watchRelapses(bench, roll.seats);
    if (hasFailed || isOverBudget(roll)) return { wave: roll.index, stands, doubt };

    const isOpen = isHalted || doubt !== undefined || stands.size > 0 || relapses.length > 0;
    const proofless = isOpen ? undefined : awaitProofOf(roll);
    const baking = running(bake(bench, roll, !isOpen && !proofless));
    if (isOpen) return { wave: roll.index, stands, doubt };
    if (proofless ?? baking) return { wave: roll.index, stands, wait: proofless ?? baking };
    bench.gates.bakingSince = undefined;
  }
  return { wave: rolls.length, stands: new Map() };
}

/** It may have passed on a member that has failed since, within its budget. */
function hasLostItsProof(roll: Roll): boolean {
  return [...roll.seats, ...roll.gone].some(({ progress }) => progress.state === 'failed' && progress.differed);
}

function running(reason: Reason | undefined): Proofless | undefined {
  return reason && { phase: 'Running', reason };
}
