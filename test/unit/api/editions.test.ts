import { serveSets } from './served-sets';

const GATED = '- matches: .*-dev\n- {matches: .*-prod, approval: true}';
let world;

afterEach(() => world.stop());

/** Each call gives the status, and whether a view was made for it. */
async function poller(user, set, query = '') {
  let { etag } = await world.ask(user, set, query);
  const made = jest.spyOn(world.controller, 'view');
  return async () => {
    made.mockClear();
    const answer = await world.ask({ 'Argocd-User-Id': user, 'If-None-Match': etag }, set, query);
    etag = answer.etag;
    return `${answer.status}${made.mock.calls.length > 0 ? ', made' : ''}`;
  };
}

test('the views of a set with lanes are not made again until one of its lanes changes', async () => {
  world = await serveSets();
  await world.addSet('shop', ['web-dev', 'web-prod', 'cart-dev'], { syncset: GATED, policy: 'lanes: {by: service}' });
  await world.settle();
  const pollers = [];
  for (const query of ['', '?lane=web', '?lane=cart']) pollers.push(await poller('shop', 'shop', query));
  const poll = async () => [await pollers[0](), await pollers[1](), await pollers[2]()];
  expect(await poll()).toEqual(['304', '304', '304']);

  const { etag } = await world.ask('shop', 'shop', '?lane=web');
  expect((await world.ask({ 'Argocd-User-Id': 'shop', 'If-None-Match': etag }, 'shop', '?lane=cart')).status).toBe(200);

  await world.release('shop', { 'cart-dev': { version: '2' } });
  expect(await poll()).toEqual(['200, made', expect.stringContaining('made'), '200, made']);
  expect(await poll()).toEqual(['304', '304', '304']);
});

test('the views of sets that wait for each other are not made again until one of them changes', async () => {
  world = await serveSets();
  await world.addSet('data', ['data-dev', 'data-prod'], { syncset: '- matches: .*' });
  await world.addSet('shop', ['shop-dev'], { syncset: '- matches: .*', policy: 'dependsOn: data' });
  await world.addSet('bank', ['bank-dev'], { syncset: '- matches: .*' });
  await world.settle();
  await world.annotate('data', { syncset: GATED });
  const [data, shop] = [await poller('shop+data', 'data'), await poller('shop+data', 'shop')];
  await world.release('bank', { 'bank-dev': { version: '2' } });
  expect([await data(), await shop()]).toEqual(['304', '304']);

  await world.release('data', { 'data-dev': { version: '2' }, 'data-prod': { version: '2' } });
  expect([await data(), await shop()]).toEqual(['200, made', '200, made']);

  // Nothing of data changes here, but its view says who waits for it.
  await world.ask('shop', 'shop', '/actions', { action: 'start' });
  await world.settle();
  expect([await data(), await shop()]).toEqual(['200, made', '200, made']);
  expect([await data(), await shop()]).toEqual(['304', '304']);
});

test('the view of a set whose dependency is missing is always made', async () => {
  world = await serveSets();
  await world.addSet('shop', ['shop-dev'], { syncset: '- matches: .*', policy: 'dependsOn: data' });
  await world.settle();
  expect(await (await poller('shop', 'shop'))()).toBe('304, made');
});
