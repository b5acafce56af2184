import { setFlagsFromString } from 'node:v8';
import type { FrozenMember } from '../../server/rollout/record';
import { rollBack } from '../scenarios/rollback';
import { everywhere, install, push } from '../scenarios/steps';
import { createSimulatedWorld } from '../support/simulated/world';

/** The entries of each plan, as the steps were given them. */
const mockPlans = new Set<FrozenMember[]>();
jest.mock('../../server/rollout/step', () => {
  const { step } = jest.requireActual('../../server/rollout/step');
  return {
    step(situation, ...rest) {
      const members = situation.latest?.plan?.members;
      if (members) mockPlans.add(members);
      return step(situation, ...rest);
    },
  };
});

function hiddenClassesOf(objects: object[]) {
  setFlagsFromString('--allow-natives-syntax');
  const areAlike = new Function('a', 'b', 'return %HaveSameMap(a, b)');
  return objects.filter((one, index) => objects.findIndex((other) => areAlike(one, other)) === index).length;
}

test("the entries of a plan, a rollback's too, share their hidden classes", async () => {
  const names = Array.from({ length: 200 }, (_, index) => `app-${index}`);
  const waves = [names.slice(0, 2), names.slice(2)];
  const world = await createSimulatedWorld({ lean: true });
  const since = await install(world, { waves, style: 'labels' });
  await push(world, everywhere(waves, { version: 'v2' }));
  await since.ends('Succeeded');
  await (await rollBack(world)).ends('RolledBack');
  await world.close();

  expect([...mockPlans].some(([first]) => first.offered)).toBe(true);
  for (const members of mockPlans) expect(hiddenClassesOf(members)).toBeLessThan(10);
});
