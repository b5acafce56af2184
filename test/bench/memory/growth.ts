import { scaled, type Benchmark, type Figure } from '../figure';
import { largeFleet } from './fleet';
import { costOfRollout, install } from './rollout';
import { inWorld } from './world';

const [SMALL, LARGE] = [scaled(500), scaled(5000)];
const COSTS = [
  { key: 'cpu', name: 'CPU time', unit: 's' },
  { key: 'requests', name: 'API requests' },
  { key: 'megabytes', name: 'bytes written', unit: 'MB' },
];

export const growth: Benchmark = {
  name: 'growth',
  title: `the cost of one rollout, from ${SMALL} to ${LARGE} Applications`,
  method: `The cluster is in memory and Argo CD is simulated, with hardly any delay. The controller runs in a process of
    its own, with the V8 settings of "serve" and its rate limit lifted, and reaches the cluster as JSON over a pipe. It
    installs a set in waves of 1%, 9% and 90%, which also warms it up. Then one commit changes every Application, and all are refreshed as by a webhook.
    Counted from that commit until the controller is quiet again: its process's user and system time, its requests
    (each page of a list is one), and the bodies of its writes. Every Application must get the commit with one sync.`,
  async run() {
    const figures: Figure[] = [];
    for (const maxParallel of ['100%', 20]) {
      const [small, large] = [await costOf(SMALL, maxParallel), await costOf(LARGE, maxParallel)];
      for (const { key, name, unit } of COSTS) {
        const label = `maxParallel ${maxParallel}: ${name}`;
        figures.push(
          { name: `${label} at ${SMALL}`, value: small[key], unit },
          { name: `${label} at ${LARGE}`, value: large[key], unit },
          { name: `${label}, growth`, value: large[key] / small[key], unit: 'times', target: { atMost: 12 } },
        );
      }
    }
    return figures;
  },
};

function costOf(size: number, maxParallel: number | string) {
  return inWorld(async (world) => {
    const fleet = largeFleet(size);
    await install(world, [fleet], `growth-${size}-${maxParallel === 20 ? 'some' : 'all'}`);
    return costOfRollout(world, fleet, maxParallel);
  });
}
