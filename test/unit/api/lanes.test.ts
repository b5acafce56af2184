import { setView } from '../../../server/contract/set-view';
import { serveSets } from './served-sets';

/** Whatever the user `web` must not learn has the word `secret` in it, but for the repository. */
const APPLICATIONS = ['web-dev', 'web-prod', 'secret-dev', 'secret-prod'];
const RULES = { syncset: '- matches: .*-dev\n- matches: .*-prod|secret-typo', policy: 'lanes: {by: service}' };

let world;

beforeEach(async () => {
  world = await serveSets();
  await world.addSet('shop', APPLICATIONS, RULES);
  await world.settle();
});
afterEach(() => world.stop());

const act = (user, command, query = '') => world.ask(user, 'shop', `/actions${query}`, command);
const refusalOf = ({ status, body }) => [status, body.code, body.message];

test('the view of a set with lanes sums them up, and that of one lane has its rollout', async () => {
  await world.release('shop', { 'secret-dev': { version: '2', preSync: 'fails' } });
  const all = setView.parse(await world.view('shop', 'shop'));
  expect(all).toMatchObject({
    phase: 'Failed',
    offers: ['pause'],
    lanes: [
      { name: 'secret', phase: 'Failed', rollout: { name: 'shop.secret.lane-2', lane: 'secret' } },
      { name: 'web', phase: 'Succeeded', rollout: { name: 'shop.web.lane-1' } },
    ],
  });
  expect(all.rollout).toBeUndefined();
  expect(all.waves[0].applications.map(({ name, lane }) => [name, lane])).toEqual([
    ['secret-dev', 'secret'],
    ['web-dev', 'web'],
  ]);
  const { body: own } = await world.ask('shop', 'shop', '?lane=web');
  expect(setView.parse(own)).toMatchObject({ lane: 'web', phase: 'Succeeded', rollout: { name: 'shop.web.lane-1' } });
  const namesIn = async (query) =>
    (await world.ask('shop', 'shop', `/history${query}`)).body.rollouts.map(({ name }) => name);
  expect(await namesIn('?lane=web')).toEqual(['shop.web.lane-1']);
  expect((await namesIn('')).sort()).toEqual(['shop.secret.lane-1', 'shop.secret.lane-2', 'shop.web.lane-1']);
});

test('a lane of hidden Applications is only counted, and is answered for as one that does not exist', async () => {
  await world.release('shop', { 'secret-dev': { version: '2', preSync: 'fails' } });
  await act('shop', { action: 'pause', lane: 'secret', comment: 'A secret.' });
  await act('shop', { action: 'rollback', rollout: 'shop.secret.lane-2' });
  await act('shop', { action: 'pause' });
  await world.settle();
  const answers = await Promise.all(
    ['', '?lane=web', '/history', '/history?lane=web'].map((route) => world.ask('web', 'shop', route)),
  );
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 200]);
  expect(JSON.stringify(answers).replaceAll('shop-secret.git', '')).not.toContain('secret');
  expect(answers.slice(0, 2).map(({ body }) => body.hidden)).toEqual([2, 0]);

  const ways = [
    (name) => world.ask('web', 'shop', `?lane=${name}`),
    (name) => act('web', { action: 'start', lane: name }),
    (name) => act('web', { action: 'retry', rollout: `shop.${name}.lane-1` }),
    (name) => act('web', { action: 'hold', application: `${name}-dev` }),
  ];
  for (const ask of ways) {
    const [hidden, absent] = [refusalOf(await ask('secret')), refusalOf(await ask('nosuch'))];
    expect(hidden[0]).toBe(404);
    expect(JSON.stringify(hidden)).toBe(JSON.stringify(absent).replace('nosuch', 'secret'));
  }
});

test("an action on a lane needs the rights to that lane's Applications alone", async () => {
  expect((await act('web', { action: 'pause', lane: 'web' })).body).toMatchObject({ changed: true, phase: 'Paused' });
  expect((await world.view('shop', 'shop')).lanes.map(({ paused }) => paused)).toEqual([false, true]);
  expect((await act('web', { action: 'resume' })).status).toBe(403);
  expect((await act('web', { action: 'resume' }, '?lane=web')).body.changed).toBe(true);
  expect((await act('web', { action: 'hold', application: 'web-prod' })).body.changed).toBe(true);

  await act('shop', { action: 'hold', application: 'secret-prod' });
  expect((await act('web', { action: 'release', lane: 'web', application: 'secret-prod' })).status).toBe(404);
});

test('a promotion needs override on its wave, and a comment', async () => {
  const promote = { action: 'promote', rollout: 'shop.web.lane-1', comment: 'Checkout is down.' };
  expect(refusalOf(await act('web', { ...promote, wave: 2 }))).toEqual([
    403,
    'permission-denied',
    expect.stringContaining('override permission on every Application of the wave, and lack it on web-prod'),
  ]);
  expect((await act('web', { ...promote, wave: 1, comment: ' ' })).body.message).toContain('it must say why');
  expect((await act('web', { ...promote, wave: 1 })).body).toMatchObject({ changed: true, rollout: 'shop.web.lane-2' });
});

test('a wave that is pinned in several lanes is released in one at a time', async () => {
  const revision = await world.release('shop', { 'web-dev': { version: '2' } });
  for (const lane of ['web', 'secret'])
    await act('shop', { action: 'promote', lane, wave: 2, revision, comment: 'Incident' });
  await world.settle();
  expect((await act('shop', { action: 'release', wave: 2 })).body.code).toBe('lane-needed');
  await act('shop', { action: 'release', wave: 2, lane: 'web' });
  const { waves } = await world.view('shop', 'shop');
  expect(waves[1].applications.map(({ name, reason }) => [name, reason?.code])).toEqual([
    ['secret-prod', 'Pinned'],
    ['web-prod', undefined],
  ]);
  expect((await act('shop', { action: 'release', wave: 2 })).body.changed).toBe(true);
});

test.each([
  [
    'a resumption of all lanes that names the rollout of one',
    '/actions',
    { action: 'resume', rollout: 'shop.web.lane-1' },
    'lane-needed',
  ],
  ['an action that could be for any lane', '/actions', { action: 'start' }, 'lane-needed'],
  ['a look at the revisions of no lane', '/revisions', { refresh: true }, 'lane-needed'],
  ['two lanes in the query', '?lane=web&lane=secret', undefined, 'bad-request'],
  [
    'a body that names another lane than the query',
    '/actions?lane=web',
    { action: 'start', lane: 'secret' },
    'bad-request',
  ],
  ['a release of nothing', '/actions', { action: 'release' }, 'bad-request'],
])('%s is refused', async (_what, route, body, code) => {
  expect((await world.ask('shop', 'shop', route, body)).body.code).toBe(code);
});
