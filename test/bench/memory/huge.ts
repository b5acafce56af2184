import { follow } from '../../../server/demo/argocd/requests';
import { scaled, type Benchmark, type Figure } from '../figure';
import { largeFleet, NAMESPACE } from './fleet';
import { costOfRollout, install } from './rollout';
import { inWorld } from './world';

const [LARGE, HUGE] = [scaled(5000), scaled(20_000)];
const MAX_PARALLEL = ['100%', 200];
const OURS = ['WaveScope', 'WaveLane', 'WaveRollout', 'ControllerRevision'] as const;

export const huge: Benchmark = {
  name: 'huge',
  title: `memory and CPU time with ${LARGE} and ${HUGE} Applications in one set`,
  method: `The cluster is in memory and Argo CD is simulated, with hardly any delay. For each size the controller runs in
    a new process of its own, with the V8 settings of "serve" and its rate limit lifted, and reaches the cluster as JSON
    over a pipe. It has no HTTP server and no Kubernetes client: "fleet" measures the whole program. It installs a set
    in waves of 1%, 9% and 90%, and then rolls out two commits that change every Application, at a maxParallel of
    ${MAX_PARALLEL.join(' and of ')}. All are refreshed as by a webhook, and must get each commit with one sync. CPU time
    is the process's user and system time from a commit until it is quiet again. Memory is its VmHWM after all three
    rollouts. Every version of our own objects is measured as JSON, without the managed fields that an API server adds.
    UIDs are random, and each name has ten random digits.`,
  async run() {
    const [large, huge] = [await measure(LARGE), await measure(HUGE)];
    const ofRollouts = MAX_PARALLEL.flatMap((maxParallel, index): Figure[] => {
      const [one, other] = [large.rollouts[index], huge.rollouts[index]];
      const label = `maxParallel ${maxParallel}:`;
      const cpu = [one.cpu / LARGE, other.cpu / HUGE];
      return [
        { name: `${label} rollout of ${LARGE}`, value: one.seconds, unit: 's' },
        { name: `${label} rollout of ${HUGE}`, value: other.seconds, unit: 's' },
        { name: `${label} CPU time per Application at ${LARGE}`, value: cpu[0] * 1000, unit: 'ms' },
        { name: `${label} CPU time per Application at ${HUGE}`, value: cpu[1] * 1000, unit: 'ms' },
        {
          name: `${label} the greater / the lesser`,
          value: Math.max(...cpu) / Math.min(...cpu),
          target: { atMost: 1.5 },
        },
      ];
    });
    return [
      { name: `peak resident memory at ${LARGE}`, value: large.megabytes, unit: 'MB', target: { under: 200 } },
      { name: `peak resident memory at ${HUGE}`, value: huge.megabytes, unit: 'MB', target: { under: 600 } },
      ...ofRollouts,
      ...OURS.map((kind) => ({
        name: `largest ${kind} at ${HUGE}`,
        value: huge.largest[kind] / 1024,
        unit: 'KiB',
        target: { atMost: 256 },
      })),
    ];
  },
};

function measure(size: number) {
  return inWorld(async (world) => {
    const largest = Object.fromEntries(OURS.map((kind) => [kind, 0]));
    for (const kind of OURS) {
      follow(world.cluster, kind, NAMESPACE, (_name, _previous, object) => {
        if (object) largest[kind] = Math.max(largest[kind], Buffer.byteLength(JSON.stringify(object)));
      });
    }
    const fleet = largeFleet(size);
    await install(world, [fleet], `huge-${size}`);
    const rollouts = [];
    for (const maxParallel of MAX_PARALLEL) rollouts.push(await costOfRollout(world, fleet, maxParallel));
    return { rollouts, largest, megabytes: world.backend.peakMegabytes() };
  });
}
