import type { Member } from '../../argocd/application/member';
import { chooseAsked, NOTHING_SEEN, stepLook, type Look } from '../../engine/commands/look';
import { isRationed, type ActionResult } from '../../engine/model/actions';
import { StepOutput } from '../../engine/model/step-output';
import { carryOver, emptyTransient } from '../../engine/model/transient';
import { sleep, type Clock } from '../../runtime/clock';
import { carryOut } from './effects';
import type { LaneState } from './lane-state';
import type { Throttle } from './throttle';

/** Less than the ten seconds that Kargo gives a request by default. */
const PATIENCE = 8_000;
const STEP_EVERY = 100;

/** Runs beside the lane's loop, and within the rate limit. What fails or takes too long stays unknown. */
export async function lookAfresh(
  state: LaneState,
  { clock, throttle }: { clock: Clock; throttle: Throttle },
  members: readonly Member[],
): Promise<Look> {
  const asked = chooseAsked(members);
  const asker = { wake: (): void => undefined };
  let look = NOTHING_SEEN;
  let isOver = false;

  const stepUntilComplete = async (): Promise<void> => {
    let transient = emptyTransient();
    let results: ActionResult[] = [];
    while (!isOver) {
      const snapshot = state.snapshot([]);
      transient = carryOver(transient, results, '', snapshot.now);
      const output = new StepOutput(transient, snapshot.now, throttle.allowanceFor(asker));
      const { isComplete, ...seen } = stepLook(output, snapshot, asked);
      throttle.spend(asker, output.actions.filter(isRationed).length, output.isThrottled);
      look = seen;
      if (isComplete) return;
      results = await carryOut(state.caches, output.actions, () => !isOver);
      if (results.length === 0) await sleep(clock, STEP_EVERY);
    }
  };
  let cancel = (): void => undefined;
  const timeIsUp = new Promise<void>((resolve) => (cancel = clock.after(PATIENCE, resolve)));
  await Promise.race([stepUntilComplete(), timeIsUp]).finally(() => {
    isOver = true;
    cancel();
  });
  return look;
}
