import { everywhere, linger, shown, THREE_WAVES, untilGenerated, wavesShown } from '../scenarios/steps';
import { createSimulatedWorld, type SimulatedWorld } from '../support/simulated/world';

let world: SimulatedWorld;
beforeEach(async () => void (world = await createSimulatedWorld()));
afterEach(() => world.close());

/** The fleet's Applications have the labels `wave: 1` to `wave: 3`. */
async function setSteps(...labels: string[]) {
  const steps = labels.map((label) => ({ matchExpressions: [{ key: 'wave', operator: 'In', values: [label] }] }));
  const strategy = steps.length > 0 ? { type: 'RollingSync', rollingSync: { steps } } : null;
  await world.stage.cluster.patch('ApplicationSet', { namespace: 'argocd', name: 'fleet' }, { spec: { strategy } });
  await linger(world);
}

test('the view of a RollingSync set follows its steps, and nothing is written', async () => {
  await world.commit(everywhere(THREE_WAVES, { version: 'v1' }));
  await world.apply({ waves: THREE_WAVES, style: 'labels', managed: false });
  await untilGenerated(world, THREE_WAVES);

  await setSteps('2', '1');
  expect(await wavesShown(world)).toEqual([['stage'], ['dev']]);
  expect(await world.view()).toMatchObject({
    managed: false,
    phase: 'Unmanaged',
    offers: [],
    leftOut: [{ name: 'prod' }],
    conversion: { annotations: { policy: 'unmatched: never\n' } },
  });
  expect(await shown(world, 'dev')).toMatchObject({ sync: 'OutOfSync', offers: [] });
  expect((await shown(world, 'dev')).reason).toBeUndefined();

  await setSteps('1', '3');
  expect(await wavesShown(world)).toEqual([['dev'], ['prod']]);
  await setSteps();
  expect(await wavesShown(world)).toEqual([]);
  expect(await world.writes()).toBe(0);
});
