import { isOptedIn } from '../../../support/checker/declared';
import { frozenRollouts, isCatchUp } from '../../../support/checker/records';
import type { SimulatedWorld, SimulatedWorldOptions } from '../../../support/simulated/world';
import { addBystander, outdated, pass, SETTLING, worldAt } from '../run';
import { watchForSights } from '../sights';
import type { SetsHistory } from './draw';
import { Ensemble } from './ensemble';
import { sightsAcrossSets, watchForMoves } from './sights';

/** As `runHistory`, for several sets. In the end one more set moves, and that must not open a rollout. */
export async function runSetsHistory(
  history: SetsHistory,
  start?: SimulatedWorldOptions['start'],
): Promise<Set<string>> {
  const world = await worldAt(history.tempo, start);
  const sights = watchForSights(world);
  const ensemble = new Ensemble(world, history);
  const {
    history: { rollouts },
    violations,
  } = world.stage.checker;
  watchForMoves(world, sights);
  await addBystander(world);
  await ensemble.install();

  /** What follows a breach shows nothing more, so the history ends there. */
  async function look() {
    if (violations.length > 0) await world.close();
    const views = await Promise.all(ensemble.present().map((player) => player.world.view()));
    for (const { code } of views.flatMap((view) => view?.diagnostics ?? [])) sights.add(`diagnostic ${code}`);
    return views.map((view) => `\n  ${view?.name} is ${view?.phase}: ${view?.reason.message}`).join('');
  }
  const expectThat = async (what: string, condition: () => unknown) =>
    world.until(`${what}${await look()}\n`, condition, 0);

  for (const [action, seconds] of history.steps) {
    if (action.atRest) await passUntilRest(world, ensemble);
    await ensemble.play(action);
    await pass(world, seconds);
    await look();
  }
  await ensemble.endTroubles();
  if (!history.healthy) await ensemble.mend();
  await world.poll();
  world.faults.pace({ poll: undefined });

  const behind = () => outdated(world, ensemble.members());
  const isAtRest = async () => [...rollouts.values()].every(({ endedAt }) => endedAt) && (await behind()).length === 0;
  for (let round = 0, isBusy = true; round < 30 && (isBusy || !(await isAtRest())); round++) {
    await world.wait(SETTLING);
    await look();
    isBusy = await attend(world, ensemble);
  }
  await expectThat(`${await behind()} to be current, and the rollouts to end`, isAtRest);
  await world.wait(SETTLING);

  const writes = await world.writes();
  await world.poll();
  await world.wait(7200);
  await expectThat('the backend to go quiet', async () => (await world.writes()) === writes);
  const failed = [...rollouts.values()].map(({ object }) => object.status).find(({ phase }) => phase === 'Failed');
  if (history.healthy) await expectThat(`healthy sets to have no failure, but: ${failed?.message}`, () => !failed);

  const opened = rollouts.size;
  // Only one plan goes with a set, so what a catch-up has brought up since is met anew.
  const frozen = frozenRollouts(world.stage.checker.history);
  const hasCatchUpAsMemory = frozen.some(({ scope }) => isCatchUp(frozen.findLast((other) => other.scope === scope)));
  await ensemble.play(history.lastMove);
  await world.wait(SETTLING);
  // In manual mode a set may never have been adopted, and a group that is not would do that.
  if (history.policy.mode === 'auto' && !hasCatchUpAsMemory)
    await expectThat('a move to open no rollout', () => rollouts.size === opened);
  await world.close();
  return new Set([...sights, ...sightsAcrossSets(world)]);
}

/** Does what is left to people. False if nothing was. */
async function attend(world: SimulatedWorld, ensemble: Ensemble): Promise<boolean> {
  await ensemble.syncUnmanaged();
  await ensemble.stopCounting();
  let hasActed = false;
  for (const { world: own, person, fleet } of ensemble.present()) {
    if (!isOptedIn(fleet)) continue;
    hasActed = (await liftLeftovers(own)) || (await person.attend()) || hasActed;
  }
  return hasActed;
}

/**
 * A pause stays on both sides of a move, and a set that was gone could not be resumed or released. So some remain after
 * people have taken theirs back, but none that nobody ever asked for.
 */
async function liftLeftovers(world: SimulatedWorld): Promise<boolean> {
  const { pauses, people } = world.stage.checker.history;
  const { paused, waves = [] } = (await world.view()) ?? {};
  const wasHeld = (name: string) => people.asked.some((it) => it.action === 'hold' && it.application === name);
  const held = waves.flatMap(({ applications }) => applications).filter((each) => each.held && wasHeld(each.name));
  for (const { name } of held) await world.act({ action: 'release', application: name });
  const resumes = paused && pauses.hasCause;
  if (resumes) await world.act({ action: 'resume' });
  return resumes || held.length > 0;
}

/** Lets up to a minute pass, until every rollout has ended or waits for longer than a moment. */
async function passUntilRest(world: SimulatedWorld, ensemble: Ensemble) {
  const { rollouts } = world.stage.checker.history;
  const isMoving = () =>
    [...rollouts.values()].some(
      ({ object: { status } }) =>
        ['Preparing', 'Running', 'RollingBack'].includes(status.phase) ||
        ['Gathering', 'DependencyChecking', 'DependencyGenerating'].includes(status.reason),
    );
  for (let turn = 0; turn < 12; turn++) {
    await ensemble.syncUnmanaged();
    await pass(world, 5);
    let hasObliged = false;
    for (const { person } of ensemble.present()) hasObliged ||= await person.oblige();
    if (!hasObliged && !isMoving()) return;
  }
}
