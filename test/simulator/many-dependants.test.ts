import { at, installAll, untilAllRun } from '../scenarios/sets';
import { push } from '../scenarios/steps';
import { createSimulatedWorld } from '../support/simulated/world';

async function writesPerDependant(count: number): Promise<number> {
  const world = await createSimulatedWorld();
  const names = Array.from({ length: count }, (_, index) => `web${index}`);
  const dependants = names.map((name) => [name, { waves: [[`${name}-dev`]], policy: { dependsOn: 'db' } }]);
  const applications = names.map((name) => `${name}-dev`);
  await installAll(world, { db: { waves: [['db-eu', 'db-us']] }, ...Object.fromEntries(dependants) }, 'db');
  const before = await world.writes();
  await push(world, at('v2', ['db-eu', 'db-us', ...applications]));
  await untilAllRun(world, applications, { version: 'v2' });
  const writes = (await world.writes()) - before;
  await world.close();
  return writes / count;
}

test('a dependant costs no more among many than among few', async () => {
  expect(await writesPerDependant(24)).toBeLessThan(await writesPerDependant(4));
});
