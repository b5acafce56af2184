import { LaneIndex } from '../../../server/controller/scope/lane-index';
import { serveSets } from './served-sets';

const SPLIT = { syncset: '- matches: .*', policy: 'lanes: {by: service}' };

/** Each sorting looks at every lane. */
async function sortingsPerView(lanes: number): Promise<number[]> {
  const world = await serveSets();
  const names = (set) => Array.from({ length: lanes }, (_, index) => `s${index}-${set}`);
  await world.addSet('data', names('data'), SPLIT);
  await world.addSet('shop', names('shop'), { ...SPLIT, policy: `${SPLIT.policy}\ndependsOn: data` });
  await world.settle();
  const sorted = jest.spyOn(LaneIndex.prototype, 'sorted');
  try {
    return ['data', 'shop'].map((name) => {
      sorted.mockClear();
      expect(world.controller.view({ namespace: 'argocd', name }).lanes).toHaveLength(lanes);
      return sorted.mock.calls.length;
    });
  } finally {
    sorted.mockRestore();
    await world.stop();
  }
}

test('the view of all lanes sorts no more often for more lanes, of its own or of a dependency', async () => {
  expect(await sortingsPerView(6)).toEqual(await sortingsPerView(2));
});
