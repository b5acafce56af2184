import { installLanes, SERVICES } from '../../scenarios/lanes';
import {
  actOnLatest,
  everywhere,
  install,
  installThen,
  linger,
  push,
  pushAndHoldAt,
  TWO_WAVES,
} from '../../scenarios/steps';
import { byService } from '../../support/fleet-sets';
import { createSeenWorld, type SeenWorld } from './seen-world';

const SETTINGS = [{ name: 'dev' }, { name: 'prod', approval: true }];
const GATED = { waves: TWO_WAVES, settings: SETTINGS };
const at = (version: string, more = {}) => everywhere(TWO_WAVES, { version, ...more });

let world: SeenWorld;
beforeEach(async () => void (world = await createSeenWorld()));
afterEach(() => world.close());

async function row() {
  await linger(world);
  return world.list().sets[0];
}

test('sets are in the order of their need for a person, then of their names, and can be searched and paged', async () => {
  const names = ['a-quiet', 'b-busy', 'c-paused', 'd-waiting', 'e-failed', 'f-invalid'];
  for (const name of names) await install(world.set(name), { waves: [[`${name}-app`]] });
  await world
    .set('g-unmanaged')
    .apply({ waves: [['a-quiet-app']], managed: false, generator: 'directories', directories: 'none' });
  await world.set('c-paused').pause(true);
  await world.set('d-waiting').apply({ waves: [['d-waiting-app']], policy: { mode: 'manual' } });
  await world.set('f-invalid').apply({ waves: [['f-invalid-app']], policy: { misspelt: true } });
  await world.hold('b-busy-app');
  await world.commit({
    'b-busy-app': { version: 'v2' },
    'd-waiting-app': { version: 'v2' },
    'e-failed-app': { version: 'v2', hook: 'fails' },
  });
  await world.poll('b-busy-app', 'd-waiting-app', 'e-failed-app');
  await linger(world);

  const listed = (query) =>
    world
      .list(query)
      .sets.map(({ name }) => name[0])
      .join('');
  expect(world.list().sets.map(({ name, attention }) => [name, attention])).toEqual([
    ['e-failed', 'failed'],
    ['f-invalid', 'failed'],
    ['d-waiting', 'waiting'],
    ['c-paused', 'paused'],
    ['b-busy', 'progressing'],
    ['a-quiet', 'none'],
  ]);
  expect([listed({ needsPerson: 'true' }), listed({ search: ' ARGOCD/  ed ' }), listed({ search: '.*' })]).toEqual([
    'efdc',
    'ec',
    '',
  ]);
  expect([listed({ limit: 4 }), listed({ limit: 4, offset: 4 }), listed({ limit: 4, offset: 40 })]).toEqual([
    'efdc',
    'ba',
    'ba',
  ]);
  expect(world.list({ search: 'busy' })).toMatchObject({ matching: 1, total: 6, needPerson: 4, unread: 0 });

  await world.set('e-failed').deleteSet();
  await linger(world);
  expect(listed({})).toBe('fdcba');
});

test('an older rollout at its gate is shown before a newer that goes on by itself', async () => {
  await installThen(world, GATED);
  const older = await push(world, at('v2'));
  await linger(world);
  await pushAndHoldAt(world, 'dev', at('v3'));
  expect(await row()).toMatchObject({
    attention: 'waiting',
    reason: { code: 'AwaitingApproval' },
    rollout: { name: 'fleet-2', pins: [{ revision: older }] },
    resolution: { action: 'approve' },
    others: [],
  });
});

test('candidates at one gate are one wait, and a newer failure comes before it', async () => {
  await installThen(world, GATED);
  for (const version of ['v2', 'v3']) {
    await push(world, at(version));
    await linger(world);
  }
  expect(await row()).toMatchObject({ rollout: { name: 'fleet-3' }, others: [] });
  await push(world, at('v4', { hook: 'fails' }));
  expect(await row()).toMatchObject({
    attention: 'failed',
    rollout: { name: 'fleet-4' },
    others: [{ attention: 'waiting', rollout: { name: 'fleet-3' } }],
  });
});

test('a rejection leaves nothing to do', async () => {
  await installThen(world, GATED);
  await push(world, at('v2'));
  await linger(world);
  await actOnLatest(world, { action: 'reject', comment: 'No' });
  expect(await row()).toMatchObject({ attention: 'none', reason: { code: 'RejectedBy' } });
});

test('a success says how many it has left behind', async () => {
  const waves = [['dev'], ['eu', 'us']];
  await install(world, { waves });
  await world.act({ action: 'hold', application: 'us' });
  await push(world, everywhere(waves, { version: 'v2' }));
  expect(await row()).toMatchObject({ phase: 'Succeeded', behind: 1, waves: [{ behind: 0 }, { behind: 1 }] });
});

test('each lane that needs a person is named, and a pause of all lanes is said once', async () => {
  await installLanes(world, byService(SERVICES, { settings: SETTINGS }));
  await world.act({ action: 'pause' });
  expect(await row()).toMatchObject({ attention: 'paused', lane: undefined, lanes: 2, others: [] });
  await world.act({ action: 'resume' });
  await push(world, { ...everywhere(SERVICES, { version: 'v2' }), 'web-dev': { version: 'v2', hook: 'fails' } });
  expect(await row()).toMatchObject({
    attention: 'failed',
    lane: 'web',
    waves: [{ name: 'dev', state: 'failed' }, { name: 'prod' }],
    others: [{ attention: 'waiting', lane: 'api' }],
  });
});

test('a paused wave needs a person, and is named once when a rollout has reached it', async () => {
  await install(world, { waves: TWO_WAVES });
  await world.act({ action: 'pause', wave: 2 });
  const paused = {
    attention: 'paused',
    reason: { code: 'WavePaused' },
    resolution: { action: 'resume', wave: 2 },
    others: [],
  };
  expect(await row()).toMatchObject({ ...paused, rollout: undefined });
  await push(world, at('v2'));
  expect(await row()).toMatchObject({ ...paused, rollout: { name: 'fleet-2' } });
});

test('a wave that is paused in one lane names that lane, and in all lanes none', async () => {
  await installLanes(world, byService(SERVICES));
  await world.act({ action: 'pause', wave: 2, lane: 'web' });
  expect(await row()).toMatchObject({ attention: 'paused', lane: 'web', others: [] });
  await world.act({ action: 'pause', wave: 2 });
  expect(await row()).toMatchObject({ attention: 'paused', lane: undefined, others: [] });
});

test('a backend that has just started does not call a waiting set idle', async () => {
  await installThen(world, GATED);
  await push(world, at('v2'));
  await linger(world);
  await world.stopBackend();
  await world.startBackend();
  const seen = new Set<string>();
  await world.until('the set is read', () => {
    const { sets, unread } = world.list();
    seen.add(`${sets[0]?.attention} ${unread}`);
    return sets[0]?.attention === 'waiting';
  });
  expect([...seen]).toEqual(['progressing 1', 'waiting 0']);
});
