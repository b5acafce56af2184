import { startBackend } from '../../server/api/backend';
import { COMMITS as TEN, tenCommits } from '../bench/simulator/ten-commits';
import { everywhere, installThen, push } from '../scenarios/steps';
import { testInFullRun } from '../support/full-run';
import { createSimulatedWorld } from '../support/simulated/world';

const WAVES = [['dev'], ['test'], ['stage'], ['prod']];
const COMMITS = 5;

async function writesInFlight() {
  const writes: string[] = [];
  const world = await createSimulatedWorld({
    start({ cluster, ...options }) {
      const patch = (kind, ref, body) => {
        const version = body.metadata?.resourceVersion ?? body[0]?.value;
        if (kind === 'Application') writes.push(`${ref.name} ${version}`);
        return cluster.patch(kind, ref, body);
      };
      return startBackend({ ...options, cluster: { ...cluster, patch } });
    },
  });
  const since = await installThen(world, { waves: WAVES, policy: { bake: '1m' } });
  writes.length = 0;
  for (let index = 0; index < COMMITS; index++) {
    await push(world, everywhere(WAVES, { version: `v${index + 2}` }));
    await world.wait(70);
  }
  await since.ends('Succeeded', COMMITS);
  await world.close();
  return { writes, syncs: since.syncs().length };
}

test('with a rollout in each wave, no two of our writes compete for one version of an Application', async () => {
  const { writes, syncs } = await writesInFlight();
  expect(syncs).toBe(COMMITS * WAVES.length);
  expect(writes).toEqual([...new Set(writes)]);
});

testInFullRun('ten commits go through three waves within 1.2 of the time that the slowest alone needs', async () => {
  const waves = [60, 120, 60].map((bake, index) => ({ applications: WAVES[index], bake }));
  const alone = await tenCommits([waves[1]]);
  const { seconds, delivered } = await tenCommits(waves, alone.pushes);
  expect(delivered).toBe(TEN);
  expect(seconds / alone.seconds).toBeLessThanOrEqual(1.2);
});
