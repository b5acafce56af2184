import { clustersOf, trimClusterSecret } from '../../../server/argocd/clusters';
import { startController } from '../../../server/controller/controller';
import { SIZES, startDemoFleet } from '../../../server/demo/fleet';
import { createLogger } from '../../../server/runtime/logger';
import { VirtualClock } from '../../support/simulated/virtual-clock';

async function start(applications?: number) {
  const clock = new VirtualClock();
  const log = createLogger('silent');
  const starting = startDemoFleet({ applications, clock, log });
  await clock.advance(1000);
  const fleet = await starting;
  const { cluster, set } = fleet;
  const controller = startController({
    cluster,
    clock,
    log,
    argocdNamespace: set.namespace,
    namespaces: [set.namespace],
  });

  const outcome = async () => {
    await clock.advance(60_000);
    const { rollout, waves } = controller.view(set);
    const synced = waves.map(({ applications }) => applications.filter(({ synced }) => synced).length);
    return { phase: rollout.phase, synced, sizes: waves.map(({ applications }) => applications.length) };
  };
  /** Presses the top line's main button. */
  const resolve = async () => {
    const { resolution, rollout } = controller.view(set);
    const done = controller.command(set, {
      command: { ...resolution, rollout: rollout.name },
      by: 'release-engineer',
      authorize: () => ({ mayOverride: false }),
    });
    await clock.advance(1000);
    await done;
    return resolution.action;
  };
  return { fleet, outcome, resolve };
}

test('the fleet starts current, and each kind of commit goes as the page says it will', async () => {
  const { fleet, outcome, resolve } = await start();
  expect(await outcome()).toMatchObject({ phase: 'Succeeded', synced: [0, 0, 0] });

  fleet.pushBadCommit();
  expect(await outcome()).toMatchObject({ phase: 'Failed', synced: [2, 0, 0] });
  expect(await resolve()).toBe('retry');
  expect(await outcome()).toMatchObject({ phase: 'Failed', synced: [2, 0, 0] });

  fleet.pushCommit();
  expect(await outcome()).toMatchObject({ phase: 'Waiting', synced: [2, 2, 0] });
  expect(await resolve()).toBe('approve');
  expect(await outcome()).toMatchObject({ phase: 'Succeeded', synced: [2, 2, 6] });

  fleet.pushFlakyCommit();
  expect(await outcome()).toMatchObject({ phase: 'Failed', synced: [2, 2, 0] });
  expect(await resolve()).toBe('retry');
  expect(await outcome()).toMatchObject({ phase: 'Waiting', synced: [0, 1, 0] });
});

test('each Application has a cluster of its own, whose labels can be changed', async () => {
  const { fleet } = await start(SIZES.least);
  await fleet.labelCluster('prod-eu-west', { drained: 'true', region: null });
  const secrets = await fleet.cluster.list('Secret', fleet.set.namespace, trimClusterSecret);
  const find = clustersOf(secrets.items.map(({ cluster }) => cluster));
  const found = await fleet.cluster.list('Application', fleet.set.namespace, ({ spec }) => find(spec.destination));
  expect(found.items.map(({ name }) => name)).toEqual(fleet.clusters.toSorted());
  expect(found.items.map(({ labels }) => labels)).toEqual([
    { env: 'dev', region: 'eu-west' },
    { env: 'prod', drained: 'true' },
    { env: 'staging', region: 'eu-west' },
  ]);
});

test.each([
  [SIZES.least, [1, 1, 1]],
  [60, [12, 12, 36]],
])('a fleet of %i fills all three waves', async (size, sizes) => {
  expect(await (await start(size)).outcome()).toMatchObject({ phase: 'Succeeded', sizes });
});
