import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as delay } from 'node:timers/promises';
import { median, scaled, type Benchmark } from '../figure';
import { fleetOf, largeFleet, type Fleet } from './fleet';
import { timeHandOvers } from './hand-overs';
import { install, rollOut } from './rollout';
import { inWorld, type World } from './world';

const [SETS, HUGE] = [scaled(500), scaled(5000)];
const TIMED_WAVES = 20;
/** Slow enough for the timed sets to take little of the rate limit, and fast enough for a stall to meet a hand-over. */
const DEPLOYMENT = 300;
/** Half a timed rollout, so that one set hands over while the other prepares. */
const STAGGER = (TIMED_WAVES * DEPLOYMENT) / 2;
const TIME_ALONE = 15_000;

export const neighbours: Benchmark = {
  name: 'neighbours',
  title: `a small set's hand-over beside a rollout of ${HUGE} Applications, among ${SETS} sets`,
  method: `The cluster is in memory and Argo CD is simulated, with Deployments that take ${DEPLOYMENT} ms. The controller
    runs in a process of its own, with the default rate limit. Two sets of ${TIMED_WAVES} waves of one roll out commit
    after commit: first alone, then from the huge set's commit until it has succeeded. The other sets have three
    Applications each and stay idle. A hand-over runs from the write that shows a wave Synced and Healthy to the write of
    the next wave's sync. The delay added is the worst beside the huge rollout less the median alone. It includes any
    stall of the simulator. Every Application must get each commit with one sync.`,
  run: () =>
    inWorld(async (world) => {
      const large = largeFleet(HUGE);
      const timed = ['search', 'billing'].map((name) => fleetOf(name, Array(TIMED_WAVES).fill(1)));
      const idle = Array.from({ length: SETS - 1 - timed.length }, (_, index) => fleetOf(`service${index}`, [1, 2]));
      await install(world, [large, ...timed, ...idle], 'neighbours-install');
      await world.startBackend('neighbours');
      await world.settle();
      world.argocd.pace.workload = DEPLOYMENT;

      const alone = await handOversDuring(world, timed, () => delay(TIME_ALONE));
      const ownStalls = monitorEventLoopDelay();
      ownStalls.enable();
      await world.backend.watchStalls();
      let seconds: number;
      const beside = await handOversDuring(world, timed, async () => {
        const start = performance.now();
        await rollOut(world, large);
        seconds = (performance.now() - start) / 1000;
      });
      ownStalls.disable();

      const added = Math.max(...beside) - median(alone);
      return [
        ...spread('alone', alone),
        ...spread('beside the huge rollout', beside),
        { name: 'worst delay added', value: added / 1000, unit: 's', target: { atMost: 1 } },
        { name: 'longest stall of the backend', value: Math.round(await world.backend.longestStall()), unit: 'ms' },
        { name: 'longest stall of the simulator', value: Math.round(ownStalls.max / 1e6), unit: 'ms' },
        { name: 'the huge rollout, from the commit to Succeeded', value: seconds, unit: 's' },
        {
          name: 'refreshes and operations in the busiest ten seconds',
          value: world.traffic.peakDemand(10),
          unit: '/s',
        },
      ];
    }),
};

/** The sets are under way when `meanwhile` begins, and finish their rollouts after it has ended. */
async function handOversDuring(world: World, fleets: Fleet[], meanwhile: () => Promise<unknown>) {
  const times: number[] = [];
  let isOver = false;
  const rolling = fleets.map(async (fleet, index) => {
    await delay(index * STAGGER);
    while (!isOver) times.push(...(await timeHandOvers(world, fleet)));
  });
  const other = delay(STAGGER / 2).then(meanwhile);
  await Promise.all([...rolling, other.finally(() => (isOver = true))]);
  return times;
}

function spread(when: string, times: number[]) {
  return [
    { name: `hand-overs ${when}`, value: times.length },
    { name: `median hand-over ${when}`, value: Math.round(median(times)), unit: 'ms' },
    { name: `worst hand-over ${when}`, value: Math.round(Math.max(...times)), unit: 'ms' },
  ];
}
