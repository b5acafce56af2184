import { setTimeout as delay } from 'node:timers/promises';
import { scaled, type Benchmark, type Figure } from '../figure';
import { inWorld, type World } from '../memory/world';
import { costOf, install, Services } from './services';

const SERVICES = scaled(100);
const STAGES = ['dev', 'prod'];
const MAX_PARALLEL = 10;
/** Longer than the benchmark takes. */
const SLOW_DEPLOYMENT = 120_000;
/** A minor change of the records waits two seconds for more, and so does its copy. */
const WRITE_DELAY = 4000;

export const unrelated: Benchmark = {
  name: 'unrelated',
  title: `a commit that touches none of ${SERVICES * STAGES.length} Applications`,
  method: `The cluster is in memory and Argo CD is simulated, with hardly any delay. The controller runs in a process of
    its own, with its rate limit lifted. One set has two waves of ${SERVICES} and one source. A commit changes no manifest,
    and every Application is refreshed as by a webhook. Counted from that commit until the controller is quiet again: its
    requests, whether or not they succeed. That is done with no rollout open, while a change of every Application awaits
    the second wave's approval, and while the first ${MAX_PARALLEL} Deployments of one have yet to turn ready. Last,
    without a webhook: the commit comes just before the first wave passes, and one Application of that polls, so each
    of the second is first compared with it after its sync. That is counted to the rollout's end, less the one sync that each Application is owed.`,
  async run() {
    const idle = await inState('idle', () => Promise.resolve());
    const waiting = await inState('awaiting approval', async (world, set) => {
      await set.setLastRule({ approval: true });
      await open(world, set, 'AwaitingApproval');
    });
    const syncing = await inState('in mid-wave', async (world, set) => {
      world.argocd.pace.workload = SLOW_DEPLOYMENT;
      await open(world, set, 'NotHealthy');
    });
    return [...idle, ...waiting, ...syncing, ...(await withoutWebhook())];
  },
};

async function open(world: World, set: Services, reason: string) {
  set.commit(set.names);
  await set.webhook();
  await world.until(`the rollout to wait as ${reason}`, () => world.latest.get(set.name).status.reason === reason);
}

function inState(state: string, reach: (world: World, set: Services) => Promise<void>) {
  return inWorld(async (world): Promise<Figure[]> => {
    const set = new Services(world, 'shop', SERVICES, STAGES, { maxParallel: MAX_PARALLEL });
    await install(world, [set], `unrelated-${state.replaceAll(' ', '-')}`);
    await reach(world, set);
    await delay(WRITE_DELAY);
    await world.settle();
    const { traffic, cpu } = await costOf(world, async () => {
      set.commit([]);
      await set.webhook();
      await delay(WRITE_DELAY);
    });
    return [
      { name: `${state}: syncs`, value: traffic.countOf('sync'), target: { exactly: 0 } },
      { name: `${state}: stored writes`, value: traffic.countOf('stored'), target: { exactly: 0 } },
      { name: `${state}: refreshes`, value: traffic.countOf('refresh'), target: { atMost: 1 } },
      { name: `${state}: CPU time`, value: cpu, unit: 's' },
    ];
  });
}

function withoutWebhook() {
  return inWorld(async (world): Promise<Figure[]> => {
    const set = new Services(world, 'shop', SERVICES, STAGES, { maxParallel: '100%' });
    await install(world, [set], 'unrelated-without-webhook');
    const [last] = set.first;
    world.argocd.workloads.hold(last);
    await open(world, set, 'NotHealthy');
    await world.until(
      'the rest of the first wave',
      () => world.latest.get(set.name).status.counts.passed === SERVICES - 1,
    );
    await world.settle();
    const { traffic } = await costOf(world, async () => {
      set.commit([]);
      // Until one Application polls, Argo CD's cache of the head hides the commit from all.
      await world.argocd.refresh(last);
      world.argocd.workloads.release(last);
      await world.until('the rollout to succeed', () => world.latest.get(set.name).status.phase === 'Succeeded');
    });
    return [
      { name: 'without a webhook: probes', value: traffic.countOf('sync') - SERVICES, target: { exactly: 0 } },
      { name: 'without a webhook: refreshes', value: traffic.countOf('refresh'), target: { atMost: 1 } },
    ];
  });
}
