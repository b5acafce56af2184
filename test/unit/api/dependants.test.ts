import { serveSets } from './served-sets';

const GATED = '- matches: .*-dev\n- {matches: .*-prod, approval: true}';
let world;

afterEach(() => world.stop());

test('a set says which others wait for it, and names only those that the caller may see', async () => {
  world = await serveSets();
  await world.addSet('data', ['data-dev', 'data-prod'], { syncset: '- matches: .*' });
  await world.addSet('shop', ['shop-dev'], { syncset: '- matches: .*', policy: 'dependsOn: data' });
  await world.addSet('bank', ['bank-dev'], { syncset: '- matches: .*', policy: 'dependsOn: data' });
  await world.settle();
  await world.annotate('data', { syncset: GATED });
  const dependants = async (user) => (await world.view(user, 'data')).dependants;
  expect(await dependants('shop+data')).toEqual([{ isWaiting: false }, { name: 'shop', isWaiting: false }]);

  await world.release('data', { 'data-dev': { version: '2' }, 'data-prod': { version: '2' } });
  await world.release('shop', { 'shop-dev': { version: '2' } });
  expect(await dependants('shop+data')).toEqual([{ name: 'shop', isWaiting: true }, { isWaiting: false }]);
  expect(await dependants('data')).toEqual([{ isWaiting: true }, { isWaiting: false }]);
  expect((await world.view('shop', 'shop')).dependants).toBeUndefined();
});
