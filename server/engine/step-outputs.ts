import type { ActionResult } from './model/actions';
import type { Snapshot } from './model/snapshot';
import { StepOutput } from './model/step-output';
import { carryOver, type Transient } from './model/transient';
import { askable } from './prepare/await-dependencies';
import { shareWrites, withTwins } from './queue/shared-writes';
import type { Step } from './step';
import { confirmRefreshes } from './sync/refresh';

type Joined = Pick<Step, 'actions' | 'checkRequests' | 'wakeAt' | 'isThrottled' | 'transient'>;

/** Gives each rollout of a lane an output of its own for one step, since what it knows holds only at its own pins. */
export class StepOutputs {
  private readonly outputs: StepOutput[] = [];
  private readonly results: readonly ActionResult[];

  constructor(
    private readonly snapshot: Snapshot,
    private readonly last: Transient,
    results: readonly ActionResult[],
  ) {
    this.results = withTwins(results, last.twins);
  }

  /** `rollout` is a UID, or empty for what is done between rollouts. */
  begin(rollout: string): StepOutput {
    const { snapshot, outputs } = this;
    const transient = carryOver(this.last, this.results, rollout, snapshot.now);
    const output = outputs.at(-1)?.next(transient) ?? new StepOutput(transient, snapshot.now, snapshot.allowance);
    confirmRefreshes(output, snapshot, askable(snapshot));
    outputs.push(output);
    return output;
  }

  /** For a step that decides nothing for any rollout, and is followed by another at once. */
  keepAll(): Joined {
    this.outputs.length = 0;
    for (const { rollout } of [this.last, ...this.last.others.map(({ transient }) => transient)])
      this.begin(rollout).storeFirst();
    return this.join();
  }

  join(): Joined {
    const { outputs, snapshot } = this;
    const main = outputs.find(({ transient }) => transient.rollout === snapshot.latest?.uid) ?? outputs.at(-1);
    const others = outputs
      .filter((output) => output !== main)
      .map(({ transient, actions }) => ({ transient, actions }));
    const { actions, twins } = shareWrites(outputs.map((output) => output.actions));
    return {
      actions,
      checkRequests: new Map(outputs.flatMap(({ checkRequests }) => [...checkRequests])),
      wakeAt: Math.min(...outputs.map(({ wakeAt }) => wakeAt)),
      isThrottled: outputs.some(({ isThrottled }) => isThrottled),
      transient: { ...(main?.transient ?? this.last), others, twins },
    };
  }
}
