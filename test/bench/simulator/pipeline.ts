import { CACHE_LAG } from '../../../server/argocd/application/drift';
import type { Benchmark, Figure } from '../figure';
import { COMMITS, tenCommits, type Wave } from './ten-commits';

const SIZES = { dev: 2, staging: 4, prod: 4 };
const BAKES = [
  [0, 600, 0],
  [0, 60, 0],
  [60, 120, 60],
  [60, 60, 60],
];
const BURST = { bakes: [0, 600, 0], every: 30 };
const GOAL = { atMost: 1.2 };

export const pipeline: Benchmark = {
  name: 'pipeline',
  title: `${COMMITS} commits through three waves with a bake, beside the slowest wave alone`,
  method: `The controller runs with its defaults on the simulator, in virtual time, so its own CPU time counts for
    nothing. The waves have 2, 4 and 4 Applications, whose Deployments take a second. Each commit changes all of them, and
    is announced as by a webhook. The reference is a set of nothing but the middle wave, which has the longest bake. It gets
    each commit as soon as the last has succeeded, so it is never idle and skips none. The three waves get their commits at
    the very same times, and must not skip any either. Time runs from the first commit to the end of the last one's
    rollout. No order can do better than the reference plus one commit's way through the other two waves, which with three
    equal bakes is 1.2. A wave that is synced behind the head also waits ${CACHE_LAG / 1000} s for Argo CD's cache. "One at a time" pushes each commit only when the last has left the third wave. In the burst, both
    sets get a commit every ${BURST.every} s, and the newest that waits for a wave supersedes the others.`,
  async run() {
    const figures: Figure[] = [];
    for (const bakes of BAKES) {
      const [waves, label] = [wavesOf(bakes), `bakes of ${bakes.join(', ')} s:`];
      const alone = await tenCommits([waves[1]]);
      const [three, serial] = [await tenCommits(waves, alone.pushes), await tenCommits(waves)];
      figures.push(
        { name: `${label} the slowest wave alone`, value: alone.seconds, unit: 's' },
        { name: `${label} three waves`, value: three.seconds, unit: 's' },
        { name: `${label} three waves / alone`, value: three.seconds / alone.seconds, target: GOAL },
        { name: `${label} commits that reached all`, value: three.delivered, target: { exactly: COMMITS } },
        { name: `${label} one at a time / alone`, value: serial.seconds / alone.seconds },
      );
    }
    const waves = wavesOf(BURST.bakes);
    const times = Array.from({ length: COMMITS }, (_, index) => index * BURST.every);
    const [alone, three] = [await tenCommits([waves[1]], times), await tenCommits(waves, times)];
    const label = `burst, bakes of ${BURST.bakes.join(', ')} s:`;
    return [
      ...figures,
      { name: `${label} the slowest wave alone`, value: alone.seconds, unit: 's' },
      { name: `${label} three waves`, value: three.seconds, unit: 's' },
      { name: `${label} three waves / alone`, value: three.seconds / alone.seconds, target: GOAL },
      { name: `${label} commits that reached all`, value: three.delivered },
    ];
  },
};

function wavesOf(bakes: number[]): Wave[] {
  return Object.entries(SIZES).map(([name, length], wave) => ({
    applications: Array.from({ length }, (_, index) => `${name}-${index}`),
    bake: bakes[wave],
  }));
}
