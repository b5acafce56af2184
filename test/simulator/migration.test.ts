import { startBackend } from '../../server/api/backend';
import { MemoryCluster } from '../../server/demo/memory/cluster';
import { stoppable } from '../../server/demo/time';
import format1Gates from '../fixtures/format-1-gates.json';
import format1Group from '../fixtures/format-1-group.json';
import format1 from '../fixtures/format-1.json';
import { argocdAsLeft, restore } from '../support/restore';
import { Network } from '../support/simulated/network';
import { VirtualClock } from '../support/simulated/virtual-clock';

const namespace = 'argocd';
const SET = { namespace, name: 'fleet' };
const AFTER_THE_FIXTURES = Date.parse('2026-03-03T10:00:00Z');
const log = { debug() {}, info() {}, warn() {}, error() {} };
const endpoints = {
  names: new Set(['chat', 'smoke', 'metrics']),
  ask: async () => ({ outcome: 'pass', text: '' }),
  tell: async () => ({ outcome: 'delivered' }),
};

async function open(fixture) {
  const clock = new VirtualClock(AFTER_THE_FIXTURES);
  const cluster = new MemoryCluster(clock, (version) => `restored-${version}-uid`);
  await restore(cluster, namespace, fixture.objects);
  const { syncs } = argocdAsLeft(cluster, clock, namespace, fixture);
  const network = new Network(
    cluster,
    clock,
    () => 1,
    () => undefined,
  );
  const list = async (kind) => (await cluster.list(kind, namespace, (object) => object)).items;

  function start(leaseTerm?: () => undefined) {
    const timers = stoppable(clock);
    const crash = () => (link.cut(), timers.stop());
    const link = network.connect(crash);
    const where = { argocdNamespace: namespace, namespaces: [namespace] };
    return { ...startBackend({ cluster: link.cluster, clock: timers, log, endpoints, leaseTerm, ...where }), crash };
  }

  /** Takes the set to the end of its rollout, and then back, which needs all of its memory. */
  async function finish() {
    const backend = start();
    const act = async (command) => {
      const answer = backend.command(SET, { command, by: 'ann', authorize: () => ({}) });
      await clock.advance(60_000);
      await answer;
    };
    await clock.advance(60_000);
    await act({ action: 'resume' });
    const { rollout } = backend.view(SET);
    await act({ action: 'rollback', rollout: rollout.name });
    return {
      syncs,
      ends: [rollout, backend.view(SET).rollout].map(({ name, phase, counts }) => ({ name, phase, counts })),
    };
  }
  return { clock, cluster, network, list, start, finish };
}

describe.each([
  ['an open rollout', format1],
  ['a bake', format1Gates],
  ['a set that has left its group', format1Group],
])('format 1 with %s', (_, fixture) => {
  let undisturbed;
  beforeAll(async () => void (undisturbed = await (await open(fixture)).finish()));

  test('goes on to its end, and can be rolled back', () => {
    expect(undisturbed.ends.map(({ phase }) => phase)).toEqual(['Succeeded', 'RolledBack']);
  });

  test.each(['crashBefore', 'crashAfter', 'lose', 'fail'])(
    'comes to the same after a %s at any write of the migration',
    async (effect) => {
      for (let nth = 1; nth <= 7; nth++) {
        const { clock, network, start, finish } = await open(fixture);
        let writes = 0;
        network.trap(effect, 1, ({ verb }) => verb !== 'get' && verb !== 'list' && ++writes === nth);
        const first = start();
        await clock.advance(1_000);
        first.crash();
        network.clearTraps();
        expect({ nth, ...(await finish()) }).toEqual({ nth, ...undisturbed });
      }
    },
  );

  test('needs none of its WaveRollouts once it is migrated, nor the plans that they own', async () => {
    const { clock, cluster, list, start, finish } = await open(fixture);
    const first = start();
    await clock.advance(200);
    first.crash();
    const owned = (await list('ControllerRevision')).filter(
      ({ metadata }) => metadata.ownerReferences[0].kind === 'WaveRollout',
    );
    for (const { kind, metadata } of [...owned, ...(await list('WaveRollout'))]) await cluster.delete(kind, metadata);
    expect(await finish()).toEqual(undisturbed);
  });

  test('is shown, and not written, by a replica that does not lead', async () => {
    const { clock, network, start } = await open(fixture);
    const follower = start(() => undefined);
    await clock.advance(5_000);
    expect(follower.view(SET).waves[0].applications[0]).toMatchObject({ name: 'dev', undo: 'yes' });
    expect(network.writes).toBe(0);
  });
});
