import { follow } from '../../../server/demo/argocd/requests';
import { scaled, type Benchmark } from '../figure';
import { largeFleet, NAMESPACE } from './fleet';
import { install, rollOut } from './rollout';
import { inWorld } from './world';

const SIZE = scaled(20_000);
const OURS = ['WaveScope', 'WaveLane', 'WaveRollout', 'ControllerRevision'] as const;

export const huge: Benchmark = {
  name: 'huge',
  title: `${SIZE} Applications in one scope`,
  method: `The cluster is in memory and Argo CD is simulated, with hardly any delay. The controller runs in a process of
    its own, with its rate limit lifted. It installs a set in waves of 1%, 9% and 90%, and then rolls out a commit,
    whose plan also holds what each member had before. UIDs are random, and each name has ten random digits. Every
    version of our own objects is measured as JSON, without the managed fields that an API server adds. Both rollouts
    must succeed, with one sync for each Application.`,
  run: () =>
    inWorld(async (world) => {
      const largest = Object.fromEntries(OURS.map((kind) => [kind, 0]));
      for (const kind of OURS) {
        follow(world.cluster, kind, NAMESPACE, (_name, _previous, object) => {
          if (object) largest[kind] = Math.max(largest[kind], Buffer.byteLength(JSON.stringify(object)));
        });
      }
      const fleet = largeFleet(SIZE);
      await install(world, [fleet], 'huge');
      const start = performance.now();
      await rollOut(world, fleet);
      const seconds = (performance.now() - start) / 1000;
      await world.settle();
      return [
        ...OURS.map((kind) => ({
          name: `largest ${kind}`,
          value: largest[kind] / 1024,
          unit: 'KiB',
          target: { atMost: 256 },
        })),
        { name: 'from the commit to Succeeded', value: seconds, unit: 's' },
      ];
    }),
};
