import { startBackend } from '../../server/api/backend';
import { SimulatedArgoCd } from '../../server/demo/argocd/argocd';
import { SimulatedGit } from '../../server/demo/git';
import { MemoryCluster } from '../../server/demo/memory/cluster';
import { createLogger } from '../../server/runtime/logger';
import { everywhere, install, linger, push, pushAndHoldAt, TWO_WAVES } from '../scenarios/steps';
import { manifestOf, REPOSITORY } from '../support/fleet-manifest';
import { Network } from '../support/simulated/network';
import { VirtualClock } from '../support/simulated/virtual-clock';
import { createSimulatedWorld } from '../support/simulated/world';

const V2 = everywhere(TWO_WAVES, { version: 'v2' });

async function electedWorld() {
  const replica = { term: undefined, milestones: [], elect: undefined };
  const world = await createSimulatedWorld({
    start(options) {
      const onMilestone = (_set, { reason }) => replica.milestones.push(reason);
      const controller = startBackend({ ...options, leaseTerm: () => replica.term, onMilestone });
      replica.elect = (term) => ((replica.term = term), controller.onElected());
      return controller;
    },
  });
  replica.elect(1);
  return { world, replica };
}

test('a replica that has lost its Lease writes nothing, and goes on in its next term', async () => {
  const { world, replica } = await electedWorld();
  const since = await install(world, { waves: TWO_WAVES });
  await pushAndHoldAt(world, 'dev', V2);
  await linger(world);
  replica.term = undefined;
  const writes = await world.writes();
  await world.release('dev');
  await linger(world);
  await expect(world.act({ action: 'pause' })).rejects.toThrow('no longer leads');
  expect(await world.writes()).toBe(writes);
  expect((await world.view()).phase).toBe('Running');
  replica.elect(2);
  await since.ends('Succeeded');
  await world.close();
});

test('a new term does not trust the caches of the last', async () => {
  const { world, replica } = await electedWorld();
  const since = await install(world, { waves: TWO_WAVES, policy: { maxParallel: 1 } });
  await pushAndHoldAt(world, 'dev', V2);
  await linger(world);
  replica.term = undefined;
  await world.release('dev');
  await linger(world);
  // From here on the watch looks well, and says that dev is Healthy.
  world.faults.holdWatch('Application');
  await world.setHealth('dev', 'Degraded');
  await linger(world);
  replica.elect(2);
  await linger(world);
  expect(since.synced()).toEqual(['dev']);
  await world.close();
});

test('each milestone is told once, even if the reply to its write is lost', async () => {
  const { world, replica } = await electedWorld();
  const since = await install(world, { waves: TWO_WAVES });
  await linger(world);
  replica.milestones.length = 0;
  world.faults.loseReplies(1000, ({ kind }) => kind === 'WaveLane');
  await push(world, V2);
  await since.ends('Succeeded');
  await linger(world);
  expect(replica.milestones).toEqual(['RolloutOpened', 'WavePassed', 'WavePassed', 'RolloutSucceeded']);
  await world.close();
});

test('sets that hang, fail, are invalid or cannot be opened do not hold up another', async () => {
  const namespace = 'argocd';
  const clock = new VirtualClock();
  const log = createLogger('silent');
  const cluster = new MemoryCluster(clock);
  const git = new SimulatedGit();
  new SimulatedArgoCd({ cluster, namespace, git, clock, log });
  const network = new Network(
    cluster,
    clock,
    () => 1,
    () => undefined,
  );
  network.trap('fail', Infinity, ({ name }) => name.startsWith('failing'));
  const { cluster: link } = network.connect(() => undefined);
  const patch = (kind, ref, ...rest) =>
    ref.name.startsWith('hanging') ? new Promise(() => undefined) : link.patch(kind, ref, ...rest);
  const controller = startBackend({
    cluster: { ...link, patch },
    clock,
    log,
    argocdNamespace: namespace,
    namespaces: [namespace],
  });

  await cluster.create('WaveRollout', {
    metadata: { namespace, name: 'damaged-1' },
    spec: { format: 1, scope: 'damaged', number: 1 },
    status: { phase: 'Running', plan: { digest: 'lost', chunks: 1 } },
  });
  const sets = ['hanging', 'failing', 'invalid', 'damaged', 'sound'];
  for (const set of sets) {
    const waves = [[`${set}-dev`], [`${set}-prod`]];
    git.commit(REPOSITORY, { directories: everywhere(waves, { version: 'v1' }) });
    const annotations = set === 'invalid' ? { syncset: 'matches: "("' } : undefined;
    await cluster.create('ApplicationSet', manifestOf({ waves, annotations }, namespace, set));
  }
  await clock.advance(15_000);
  expect(Object.fromEntries(controller.standings().map(({ name, code }) => [name, code]))).toEqual({
    hanging: 'Settling',
    failing: 'BackendError',
    invalid: 'InvalidConfiguration',
    damaged: 'BackendError',
    sound: 'Succeeded',
  });
});
