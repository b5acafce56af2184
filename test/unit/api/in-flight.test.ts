import { setView } from '../../../server/contract/set-view';
import { serveSets } from './served-sets';

/** The user `web` may get and sync the Applications whose names begin with that, which are those of the gated wave. */
const RULES = { syncset: '- matches: secret-.*\n- {matches: web-.*, approval: true}' };
const at = (version: string) => ({ 'secret-dev': { version }, 'web-prod': { version }, 'web-new': { version } });

let world;

const act = (user, command) => world.ask(user, 'shop', '/actions', command);
const approve = (user, rollout) => act(user, { action: 'approve', rollout, wave: 2 });
const reject = (user, rollout) => act(user, { action: 'reject', rollout, comment: 'It breaks secret-dev.' });
const openIn = async () => (await world.view('shop', 'shop')).inFlight.map(({ name }) => name);

beforeEach(async () => {
  world = await serveSets();
  await world.addSet('shop', ['secret-dev', 'web-prod'], RULES);
  await world.release('shop', at('1'));
  await approve('shop', (await openIn()).at(-1));
  await world.settle();
});
afterEach(() => world.stop());

async function candidates() {
  for (const version of ['2', '3', '4']) await world.release('shop', at(version));
  return openIn();
}

test('rights on the wave are enough to approve or reject an older candidate, and for nothing more', async () => {
  const [first, second, third] = await candidates();
  const { denied } = await world.view('web', 'shop');
  expect([denied.approve, denied.reject]).toEqual([undefined, undefined]);
  for (const action of ['abort', 'rollback']) expect((await act('web', { action, rollout: first })).status).toBe(403);
  expect(await reject('web', second)).toMatchObject({ status: 200, body: { changed: true, rollout: second } });
  expect(await approve('web', first)).toMatchObject({ status: 200, body: { changed: true, rollout: first } });
  await world.settle();
  expect(await openIn()).toEqual([third]);
  expect((await act('web', { action: 'approve', rollout: third, wave: 2, accept: second })).status).toBe(403);
});

test.each([
  ['approve', approve],
  ['reject', reject],
])('rights on the wave are enough to %s its catch-up', async (_action, send) => {
  await candidates();
  await world.grow('shop', 'web-new');
  const catchUp = (await world.view('web', 'shop')).inFlight.find(({ catchesUp }) => catchesUp);
  expect(catchUp).toMatchObject({ wave: 2, hasOtherWaves: false });
  expect(await send('web', catchUp.name)).toMatchObject({ status: 200, body: { changed: true } });
});

test('nothing in flight tells of a hidden Application', async () => {
  const [, second] = await candidates();
  await reject('shop', second);
  await world.release('shop', { 'secret-new': { version: '4' }, 'secret-dev': { version: '5', preSync: 'fails' } });
  await world.grow('shop', 'secret-new');
  const [whole, own] = [await world.view('shop', 'shop'), setView.parse(await world.view('web', 'shop'))];
  const history = await world.ask('web', 'shop', '/history');
  expect(history.body.rollouts.some(({ catchesUp }) => catchesUp)).toBe(true);
  expect(own.inFlight.map(({ name }) => name)).toEqual(whole.inFlight.map(({ name }) => name));
  expect(own.inFlight[0].newerFailure).toBeDefined();
  expect([whole, own].map(({ waves }) => waves[0].released.length > 0)).toEqual([true, false]);
  expect(JSON.stringify([own, history]).replaceAll('shop-secret.git', '')).not.toContain('secret');
});
