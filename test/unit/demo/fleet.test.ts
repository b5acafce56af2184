import { startController } from '../../../server/controller/controller';
import { startDemoFleet } from '../../../server/demo/fleet';
import { createLogger } from '../../../server/runtime/logger';
import { VirtualClock } from '../../support/simulated/virtual-clock';

test('the demo fleet starts current, rolls out at a watchable pace, stops at a bad commit and is mended by a good one', async () => {
  const clock = new VirtualClock();
  const log = createLogger('silent');
  const starting = startDemoFleet({ clock, log });
  await clock.advance(1000);
  const fleet = await starting;
  const { namespace } = fleet.set;
  const controller = startController({
    cluster: fleet.cluster,
    clock,
    log,
    argocdNamespace: namespace,
    namespaces: [namespace],
  });
  const outcome = async () => {
    await clock.advance(60_000);
    const { rollout, waves } = controller.view(fleet.set);
    const seconds = (Date.parse(rollout.endedAt) - Date.parse(rollout.startedAt)) / 1000;
    const synced = waves.map(({ applications }) => applications.filter(({ synced }) => synced).length);
    return { phase: rollout.phase, synced, seconds };
  };

  expect(await outcome()).toMatchObject({ phase: 'Succeeded', synced: [0, 0, 0] });

  fleet.pushCommit();
  const good = await outcome();
  expect(good).toMatchObject({ phase: 'Succeeded', synced: [2, 2, 6] });
  expect(good.seconds).toBeGreaterThanOrEqual(15);
  expect(good.seconds).toBeLessThanOrEqual(25);

  fleet.pushBadCommit();
  const bad = await outcome();
  expect(bad).toMatchObject({ phase: 'Failed', synced: [2, 0, 0] });
  expect(bad.seconds).toBeLessThanOrEqual(6);

  fleet.pushCommit();
  expect(await outcome()).toMatchObject({ phase: 'Succeeded', synced: [2, 2, 6] });
});
