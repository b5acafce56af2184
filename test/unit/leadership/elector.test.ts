import { Elector } from '../../../server/controller/leadership/elector';
import { leaderUrlIn } from '../../../server/controller/leadership/lease';
import { MemoryCluster } from '../../../server/demo/memory/cluster';
import { stoppable } from '../../../server/demo/time';
import { createLogger } from '../../../server/runtime/logger';
import { Network } from '../../support/simulated/network';
import { VirtualClock } from '../../support/simulated/virtual-clock';

const DURATION = 15_000;
const LEASE = { namespace: 'argocd', name: 'argocd-waves' };

let clock: VirtualClock;
let cluster: MemoryCluster;
beforeEach(() => {
  clock = new VirtualClock();
  cluster = new MemoryCluster(clock);
});

/** Each has a network of its own, and a clock that is hours from the others'. */
function replica(name: string, { offset = 0, isFit = () => true } = {}) {
  const network = new Network(cluster, clock, Math.random, () => undefined);
  const link = network.connect(() => undefined);
  const timers = stoppable({
    now: () => clock.now() + offset,
    after: (delay, callback) => clock.after(delay, callback),
  });
  const elector = new Elector({
    cluster: link.cluster,
    clock: timers,
    log: createLogger('silent'),
    namespace: 'argocd',
    candidate: { identity: name, url: `http://${name}:8090`, duration: DURATION },
    isFit,
    onElected: () => undefined,
  });
  elector.start();
  return { elector, network, leads: () => elector.term() !== undefined, crash: () => (link.cut(), timers.stop()) };
}

async function pair(options?) {
  const first = replica('first', options);
  await clock.advance(1000);
  const second = replica('second', { offset: 5 * 3600_000 });
  await clock.advance(1000);
  return [first, second];
}

/** Lets time pass until `wanted` leads, and returns how long that took. Two never lead at once. */
async function untilLeads(wanted, other) {
  const start = clock.now();
  while (!wanted.leads() && (await clock.step(start + 10 * DURATION))) {
    expect([wanted.leads(), other.leads()]).not.toEqual([true, true]);
  }
  expect(wanted.leads()).toBe(true);
  return clock.now() - start;
}

test('the first replica leads in one term for good, and the second knows where', async () => {
  const [first, second] = await pair();
  await clock.advance(100 * DURATION);
  expect([first.elector.term(), second.elector.term()]).toEqual([1, undefined]);
  expect([first.elector.leaderUrl(), second.elector.leaderUrl()]).toEqual([undefined, 'http://first:8090']);
});

test('a dead leader is followed once its Lease has run out, and no sooner', async () => {
  const [first, second] = await pair();
  first.crash();
  const took = await untilLeads(second, first);
  expect(took).toBeGreaterThan(0.7 * DURATION);
  expect(took).toBeLessThan(DURATION + 500);
  expect((await cluster.get('Lease', LEASE)).spec).toMatchObject({ holderIdentity: 'second', leaseTransitions: 1 });
});

test('a leader whose writes fail stops before the other begins, and comes back as a follower', async () => {
  const [first, second] = await pair();
  first.network.trap('fail', Infinity);
  await untilLeads(second, first);
  first.network.clearTraps();
  await clock.advance(3 * DURATION);
  expect([first.leads(), first.elector.leaderUrl()]).toEqual([false, 'http://second:8090']);
});

test('a few lost replies do not end a term, and a lapse does even if nobody takes over', async () => {
  const only = replica('only');
  await clock.advance(1000);
  only.network.trap('lose', 5);
  await clock.advance(3 * DURATION);
  expect(only.elector.term()).toBe(1);
  only.network.trap('fail', Infinity);
  await clock.advance(DURATION);
  expect(only.elector.term()).toBeUndefined();
  only.network.clearTraps();
  await clock.advance(1000);
  expect(only.elector.term()).toBe(2);
});

test('a follower whose watch is stuck does not take a Lease that is being renewed', async () => {
  const [first, second] = await pair();
  second.network.hold('Lease');
  await clock.advance(20 * DURATION);
  expect([first.elector.term(), second.leads()]).toEqual([1, false]);
});

test('a resignation hands over at once', async () => {
  const [first, second] = await pair();
  void first.elector.resign();
  expect(await untilLeads(second, first)).toBeLessThan(500);
});

test('a leader that cannot work lets the other take over', async () => {
  let isFit = true;
  const [first, second] = await pair({ isFit: () => isFit });
  isFit = false;
  await untilLeads(second, first);
});

test('after the Lease is deleted, one replica leads again', async () => {
  const replicas = await pair();
  await cluster.delete('Lease', LEASE);
  await clock.advance(2000);
  expect(replicas.filter(({ leads }) => leads())).toHaveLength(1);
});

test.each(['http://host/path', 'https://host', 'http://user@host', 'file:///etc', 'http://[', ''])(
  'no request is passed to %j',
  (url) => expect(leaderUrlIn({ metadata: { annotations: { 'argocd-waves.io/leader-url': url } } })).toBeUndefined(),
);
