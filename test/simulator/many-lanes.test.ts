import { everywhere, install, push, untilViewIs } from '../scenarios/steps';
import { byService } from '../support/fleet-sets';
import { createSimulatedWorld } from '../support/simulated/world';

const WAVES = ['dev', 'prod'].map((stage) => Array.from({ length: 60 }, (_, index) => `s${index}-${stage}`));

test('60 lanes that one commit changes share their refreshes of the set, and sync each Application once', async () => {
  const world = await createSimulatedWorld();
  const fleet = byService(WAVES);
  const since = await install(world, { ...fleet, policy: undefined });
  await world.apply(fleet);
  await world.wait(5);
  const { cluster } = world.stage;
  const patch = jest.spyOn(cluster, 'patch');
  await push(world, everywhere(WAVES, { version: 'v2' }));
  await world.wait(120);
  await untilViewIs(world, 'Succeeded');
  expect((await world.view()).lanes).toHaveLength(60);
  expect(since.synced().sort()).toEqual(WAVES.flat().sort());
  const refreshes = patch.mock.calls.filter(
    ([kind, , body]) => kind === 'ApplicationSet' && /refresh":"true/.test(JSON.stringify(body)),
  );
  expect(refreshes.length).toBeGreaterThan(0);
  expect(refreshes.length).toBeLessThan(15);
  await world.close();
});
