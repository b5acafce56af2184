import { startBackend, type Backend } from '../../server/api/backend';
import type { Command } from '../../server/contract/commands';
import { everywhere, install, installThen, linger, push, TWO_WAVES, untilReasonIs } from '../scenarios/steps';
import { IS_FULL_RUN } from '../support/full-run';
import { createSimulatedWorld, type SimulatedWorld } from '../support/simulated/world';

const SET = { namespace: 'argocd', name: 'fleet' };
const NOTIFIED = { waves: TWO_WAVES, policy: { notify: ['chat'] } };
const V2 = everywhere(TWO_WAVES, { version: 'v2' });
const DAY = 24 * 3600;

let world: SimulatedWorld;
let backend: Backend;
let names: Set<string>;
let onNames: () => void;
let deliveries: string[];

async function begin() {
  [names, deliveries] = [new Set(['chat', 'board']), []];
  world = await createSimulatedWorld({
    start: (options) =>
      (backend = startBackend({
        ...options,
        endpoints: {
          ...options.endpoints,
          get names() {
            return names;
          },
          onNames: (listener) => void (onNames = listener),
          countDelivery: (_, delivery) => void deliveries.push(delivery),
        },
      })),
  });
}
beforeEach(begin);
afterEach(() => world.close());

/** As an endpoint that heeds the keys would keep them. */
function arrived(endpoint: 'chat' | 'board' = 'chat') {
  const told = world.calls(endpoint).flatMap(({ reply, notification }) => (reply.status === 200 ? notification : []));
  return [...new Map(told.map((notification) => [notification.idempotencyKey, notification])).values()];
}
const events = (endpoint?: 'board') => arrived(endpoint).map(({ event }) => event);
const headlines = () => arrived().map(({ text }) => text.split('\n')[0].replace('argocd/fleet: ', ''));

async function actAs(by: string, command: Command) {
  const answer = backend.command(SET, { command, by, authorize: () => ({ mayOverride: true }) });
  await world.wait(2);
  await answer;
}

describe('what is told', () => {
  test('a failure names the Application that failed and its resource, not the one that opened the rollout', async () => {
    const since = await installThen(world, { ...NOTIFIED, settings: [{}, { bake: '1h' }] });
    await push(world, V2);
    await untilReasonIs(world, 'Baking');
    await world.setHealth('prod', 'Degraded');
    await since.ends('Failed');
    await linger(world);
    const failure = arrived().at(-1);
    expect(failure).toMatchObject({ event: 'failed', wave: 'wave 2', application: 'prod' });
    expect(failure.text).toMatch(/prod turned Degraded .*Deployment\//);
    expect(failure.text).not.toContain('dev');
  });

  test('each failure of a wave has a line', async () => {
    const waves = [['eu', 'us']];
    const since = await installThen(world, { ...NOTIFIED, waves });
    await push(world, everywhere(waves, { version: 'v2', hook: 'fails' }));
    await since.ends('Failed');
    await linger(world);
    const { text, failures } = arrived().at(-1);
    expect(text).toMatch(
      /^argocd\/fleet: fleet-2 has failed\. The sync of eu .*Job\/.*\nThe sync of us .*\n[0-9a-f]{7}$/,
    );
    expect(failures).toMatchObject([{ application: 'eu' }, { application: 'us' }]);
  });

  test('each of two approvals, with who gave it and why', async () => {
    const since = await installThen(world, { ...NOTIFIED, settings: [{}, { approval: { count: 2 } }] });
    const revision = await push(world, V2);
    await since.reaches('Waiting');
    await actAs('alice', { action: 'approve', rollout: 'fleet-2', wave: 2, comment: 'Looks\ngood' });
    await actAs('bob', { action: 'approve', rollout: 'fleet-2', wave: 2 });
    await since.ends('Succeeded');
    await linger(world);
    expect(headlines().slice(1, 4)).toEqual([
      expect.stringMatching(/^fleet-2 needs an approval\. .* It is for prod\.$/),
      'alice approved fleet-2 for wave 2: 1 of 2 approvals. Comment: Looks good',
      'bob approved fleet-2 for wave 2: 2 of 2 approvals.',
    ]);
    expect(arrived()[2]).toMatchObject({ by: 'alice', approvals: { given: 1, needed: 2 }, commits: [{ revision }] });
  });

  test('pauses and holds, by a command or by an edit of the WaveScope, once each', async () => {
    await installThen(world, NOTIFIED);
    await actAs('alice', { action: 'pause', comment: 'INC-7' });
    await actAs('alice', { action: 'hold', application: 'prod' });
    await actAs('bob', { action: 'pause', wave: 2 });
    expect(backend.standings()).toMatchObject([{ stops: { paused: 1, held: 1, pausedWaves: 1, pinnedWaves: 0 } }]);
    await actAs('bob', { action: 'release', application: 'prod' });
    await world.pause(false);
    await linger(world);
    await world.stopBackend();
    await world.pause(true);
    await world.startBackend();
    await linger(world);
    await actAs('bob', { action: 'resume' });
    expect(headlines()).toEqual([
      'alice paused the set. Comment: INC-7',
      'alice put a hold on prod.',
      'bob paused wave 2.',
      'bob released prod.',
      'A change to the WaveScope has resumed the set.',
      'A change to the WaveScope has paused the set.',
      'bob resumed the set.',
    ]);
    expect(world.calls('chat')).toHaveLength(7);
  });

  test('an abort and a rollback, each of which says that it pauses', async () => {
    const since = await installThen(world, { ...NOTIFIED, settings: [{}, { approval: true }] });
    await push(world, V2);
    await since.reaches('Waiting');
    await world.act({ action: 'abort', rollout: 'fleet-2', comment: 'Wrong image' });
    await world.act({ action: 'rollback', rollout: 'fleet-2' });
    await since.ends('RolledBack', 2);
    await linger(world);
    expect(events()).toEqual(['started', 'waitingForApproval', 'aborted', 'requested', 'started', 'rolledBack']);
    expect(headlines()[2]).toBe('admin aborted fleet-2. Nothing starts until someone resumes. Comment: Wrong image');
    expect(backend.standings()).toMatchObject([{ phase: 'RolledBack', stops: { paused: 1 } }]);
  });

  test('a dependency that stands still blocks, and one that is rolling out does not', async () => {
    const database = world.set('db');
    await install(database, { waves: [['db']] });
    const since = await installThen(world, { ...NOTIFIED, policy: { ...NOTIFIED.policy, dependsOn: ['db'] } });
    await database.hold('db');
    await world.commit({ ...V2, db: { version: 'v2' } });
    await database.poll();
    await world.poll();
    await untilReasonIs(world, 'DependencyRollingOut');
    await linger(world);
    expect(events()).toEqual([]);
    await database.pause(true);
    await linger(world);
    expect(headlines()).toEqual(['fleet-2 is blocked. Waiting for db, which is paused in db-2.']);
    await database.pause(false);
    await database.release('db');
    await since.ends('Succeeded');
    await linger(world);
    expect(events()).toEqual(['blocked', 'started', 'succeeded']);
  });

  test('links to the tab once argocd-cm has a url, without its password', async () => {
    await installThen(world, NOTIFIED);
    await actAs('alice', { action: 'pause' });
    const metadata = { namespace: 'argocd', name: 'argocd-cm' };
    const data = { url: 'https://me:secret@cd.example.com/argo' };
    await world.stage.cluster.create('ConfigMap', { apiVersion: 'v1', kind: 'ConfigMap', metadata, data });
    await world.wait(1);
    await actAs('alice', { action: 'resume' });
    const [before, after] = arrived();
    expect(before.url).toBeUndefined();
    expect(after.url).toBe('https://cd.example.com/argo/waves?set=argocd%2Ffleet');
    expect(after.text).toBe(`argocd/fleet: alice resumed the set.\n${after.url}`);
  });
});

describe('delivery', () => {
  test('goes on through an outage of hours, in order, at most a minute apart', async () => {
    const since = await installThen(world, NOTIFIED);
    world.answer('chat', { status: 503 });
    await push(world, V2);
    await since.ends('Succeeded');
    await world.wait(3 * 3600);
    expect(backend.standings()[0].undelivered).toEqual(new Map([['chat', 2]]));
    expect(world.calls('chat').length).toBeLessThan(200);
    world.answer('chat', {});
    await world.wait(62);
    expect(events()).toEqual(['started', 'succeeded']);
    expect(deliveries).toEqual(['delivered', 'delivered']);
  });

  test('one that keeps causing an error lets the later ones pass, and is not lost', async () => {
    await installThen(world, NOTIFIED);
    world.answer('chat', ({ notification }) => ({ status: notification.event === 'paused' ? 500 : 200 }));
    await actAs('alice', { action: 'pause' });
    await actAs('alice', { action: 'hold', application: 'dev' });
    await actAs('alice', { action: 'resume' });
    await world.wait(100);
    expect(events()).toEqual([]);
    await world.wait(100);
    expect(events()).toEqual(['held', 'resumed']);
    world.answer('chat', {});
    await world.wait(62);
    expect(events()).toEqual(['held', 'resumed', 'paused']);
  });

  test('waits for as long as Retry-After says', async () => {
    await installThen(world, NOTIFIED);
    world.answer('chat', { status: 429, retryAfter: 600 });
    await actAs('alice', { action: 'pause' });
    world.answer('chat', {});
    await actAs('alice', { action: 'resume' });
    await world.wait(700);
    const [first, second] = world.calls('chat');
    expect((second.askedAt - first.askedAt) / 1000).toBeCloseTo(600, 0);
    expect(events()).toEqual(['paused', 'resumed']);
  });

  test('gives up at a refusal, and after a day, and then goes on', async () => {
    await installThen(world, NOTIFIED);
    world.answer('chat', { status: 404 });
    await actAs('alice', { action: 'pause' });
    world.answer('chat', { status: 500 });
    await actAs('alice', { action: 'resume' });
    await world.wait(DAY + 100);
    world.answer('chat', {});
    await actAs('alice', { action: 'hold', application: 'dev' });
    await linger(world);
    expect(deliveries).toEqual(['failed', 'dropped', 'delivered']);
    expect(events()).toEqual(['held']);
  });

  test('an endpoint that is added later gets what has waited for it, and its check is no longer an error', async () => {
    names = new Set(['board']);
    const since = await installThen(world, NOTIFIED);
    await push(world, V2);
    await since.ends('Succeeded');
    await world.apply({ ...NOTIFIED, settings: [{ after: { webhook: 'qa' } }] });
    await untilReasonIs(world, 'InvalidConfiguration');
    names = new Set(['chat', 'qa']);
    onNames();
    await world.wait(5);
    expect(events()).toEqual(['started', 'succeeded']);
    expect(await world.view()).toMatchObject({ phase: 'Succeeded', diagnostics: [] });
  });

  test('tells nothing of the time before notify, and writes nothing while there is no news', async () => {
    await install(world, { waves: TWO_WAVES });
    await actAs('alice', { action: 'hold', application: 'dev' });
    await world.apply(NOTIFIED);
    await linger(world);
    const writes = await world.writes();
    await world.stopBackend();
    await world.startBackend();
    await world.wait(3 * DAY);
    expect([world.calls('chat'), await world.writes()]).toEqual([[], writes]);
  });

  test('a damaged record, or one that cannot be written, stops neither the set nor what is told', async () => {
    const since = await installThen(world, NOTIFIED);
    await linger(world);
    await world.stopBackend();
    await world.stage.cluster.patch('WaveScope', SET, { status: { notifications: { seen: 7 } } });
    await world.startBackend();
    await world.wait(5);
    world.faults.failRequests(1000, ({ verb, kind }) => verb === 'patch' && kind === 'WaveScope');
    await push(world, V2);
    await since.ends('Succeeded');
    await linger(world);
    expect(world.calls('chat').map(({ notification }) => notification.event)).toEqual(['started', 'succeeded']);
  });

  test('under an older CRD, which drops the record, it goes on and writes seldom', async () => {
    const { cluster } = world.stage;
    const patch = cluster.patch.bind(cluster);
    jest
      .spyOn(cluster, 'patch')
      .mockImplementation((kind, ref, change, ...rest) =>
        patch(kind, ref, JSON.stringify(change).includes('"notifications"') ? {} : change, ...rest),
      );
    await installThen(world, NOTIFIED);
    await actAs('alice', { action: 'pause' });
    const writes = await world.writes();
    await world.wait(600);
    expect(world.calls('chat')).toHaveLength(1);
    expect((await world.writes()) - writes).toBeLessThan(30);
  });

  test('a second leader sends the same under the same keys', async () => {
    const since = await installThen(world, NOTIFIED);
    const kill = world.startRival();
    await push(world, V2);
    await since.ends('Succeeded');
    await linger(world);
    kill();
    expect(world.calls('chat').length).toBeGreaterThan(2);
    expect(events()).toEqual(['started', 'succeeded']);
  });
});

describe.each(['crashBefore', 'crashAfter'] as const)('a %s at any write', (crash) => {
  const STORY = ['held', 'released', 'started', 'waitingForApproval', 'approved', 'failed', 'started', 'rolledBack'];

  /** Lets time pass, and starts the backend again whenever it has died. */
  async function pass(seconds: number) {
    for (let left = seconds; left > 0; left -= 5) {
      await world.wait(5);
      await world.startBackend();
    }
  }
  /** A person whose command got no answer sends it again. */
  async function insist(command: Command) {
    await world.act(command).catch(async () => {
      await pass(5);
      await world.act(command);
    });
    await pass(5);
  }

  test('loses no notification, at an endpoint that is up or at one that is down meanwhile', async () => {
    for (let nth = 1; ; nth += IS_FULL_RUN ? 1 : 13) {
      await world.close();
      await begin();
      const policy = { notify: ['chat', 'board'], onFailure: 'rollback' };
      await installThen(world, { waves: TWO_WAVES, policy, settings: [{}, { approval: true }] });
      await pass(5);
      world.answer('board', { status: 503 });
      let writes = 0;
      world.faults[crash](({ kind }) => kind.startsWith('Wave') && ++writes === nth);
      await insist({ action: 'hold', application: 'dev' });
      await insist({ action: 'release', application: 'dev' });
      await push(world, { ...V2, prod: { version: 'v2', hook: 'fails' } });
      await pass(60);
      await insist({ action: 'approve', rollout: 'fleet-2', wave: 2 });
      while ((await world.rollouts()).at(-1).status.phase !== 'RolledBack') await pass(30);
      world.answer('board', {});
      await pass(70);
      expect({ nth, chat: events() }).toEqual({ nth, chat: STORY });
      // A wait that is over by the time of a crash is no longer told.
      const lasting = (story: string[]) => story.filter((event) => event !== 'waitingForApproval');
      expect({ nth, board: lasting(events('board')) }).toEqual({ nth, board: lasting(STORY) });
      if (writes < nth) return expect(nth).toBeGreaterThan(30);
    }
  }, 600_000);
});
