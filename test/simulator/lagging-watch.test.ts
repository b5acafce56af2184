import { everywhere, expectInOrder, install, linger } from '../scenarios/steps';
import { recordRequests } from '../support/simulated/requests';
import { createSimulatedWorld, type SimulatedWorld } from '../support/simulated/world';
import { engineWithout } from './histories/mutants';

const BEFORE = [['dev'], ['prod']];
const AFTER = [['dev', 'dev2'], ['prod']];
/** So many that the namespace is not listed. */
const OTHERS = [Array.from({ length: 100 }, (_, index) => `other${index}`)];

/**
 * A new template adds an Application to the first wave. A start at a given revision asks Argo CD for no head, so nothing
 * but the wait for the watch keeps the rollout from being frozen without it.
 */
async function editUnseen(lag: (world: SimulatedWorld) => unknown, engine?: Parameters<typeof recordRequests>[0]) {
  const requests = recordRequests(engine);
  const world = await createSimulatedWorld({ start: requests.start });
  const policy = { mode: 'manual' };
  const since = await install(world, { waves: BEFORE, style: 'labels', parameter: 'p1' });
  await world.apply({ waves: BEFORE, style: 'labels', parameter: 'p1', policy });
  await world.set('other').apply({ waves: OTHERS, managed: false });
  const revision = await world.commit(everywhere(AFTER, { version: 'v2' }));
  await linger(world);
  requests.forget();
  await lag(world);
  await world.apply({ waves: AFTER, style: 'labels', parameter: 'p2', policy });
  await world.act({ action: 'start', exact: true, revision });
  await world.until(
    'the rollout is frozen',
    async () => (await world.rollouts()).at(-1).status.plan && (await since.phases()).length > 0,
  );
  const { members } = (await world.rollouts()).at(-1).status.counts;
  return { world, since, members, lists: requests.lists().filter(({ kind }) => kind === 'Application').length };
}

const lagBy = (lag: number) => (world: SimulatedWorld) => world.faults.network({ watchLag: { Application: lag } });

test.each([
  ['a little is waited for', 900, false],
  ['much is made up for by a list', 20_000, true],
])('a watch that lags %s', async (_what, lag, isListed) => {
  const { world, since, members, lists } = await editUnseen(lagBy(lag));
  expect({ members, isListed: lists > 0 }).toEqual({ members: 3, isListed });
  await since.ends('Succeeded');
  expect(since.synced()).toEqual(AFTER.flat());
  expectInOrder(since.syncs(), AFTER, { version: 'v2', parameter: 'p2' });
  await world.close();
});

test('without the wait for the watch, the same rollout is frozen without the new Application', async () => {
  const engine = await engineWithout({
    module: 'controller/cache/watch-proof',
    mutate: ({ WatchProof }) => {
      WatchProof.prototype.untilWatched = () => Promise.resolve(true);
      return { WatchProof };
    },
  });
  const { world, members } = await editUnseen(lagBy(900), engine);
  expect(members).toBe(2);
  world.stage.stop();
});
