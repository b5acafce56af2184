import { install } from '../scenarios/steps';
import { Checker } from '../support/checker/checker';
import { createSimulatedWorld, type SimulatedWorld } from '../support/simulated/world';

/** After a restart of the API server, the checker's own watch misses versions of a record. One history is replayed so. */

const WAVES = [
  ['dev-1', 'dev-2', 'dev-3'],
  ['prod-1', 'prod-2', 'prod-3'],
];

let world: SimulatedWorld;
let facts;
beforeAll(async () => {
  world = await createSimulatedWorld({ pace: { workload: 3000 } });
  const told = jest.spyOn(world.stage.checker, 'observe');
  await install(world, { waves: WAVES, policy: { maxParallel: 2 }, settings: [{ bake: '10s' }, {}] });
  facts = told.mock.calls.map(([fact]) => fact);
});
afterAll(() => world.close());

/** What the checker finds for each stretch of versions that it may miss, from the one after the freezing on. */
function findingsByGap(history) {
  const records = history.filter(({ type, object }) => type === 'rollout' && object.status.plan).slice(1);
  const gaps = records.flatMap((_, end) => records.slice(0, end).map((_, start) => records.slice(start, end)));
  expect(gaps.length).toBeGreaterThan(20);
  return gaps.map((missed) => {
    const checker = new Checker(world.stage.git);
    for (const fact of history) if (!missed.includes(fact)) checker.observe(fact);
    return [...checker.violations.map(({ message }) => message), ...checker.unjudged()];
  });
}

test('a sound rollout is found sound, whichever versions of its record are missed', () => {
  expect([...new Set(findingsByGap(facts).flat())]).toEqual([]);
});

test('a pass without evidence is found, whichever are missed', () => {
  const isTheProof = ({ type, name, state }) => type === 'live' && name === 'prod-1' && state.health === 'Healthy';
  for (const findings of findingsByGap(facts.filter((fact) => !isTheProof(fact)))) {
    expect(findings).toContainEqual(expect.stringContaining('has prod-1 as passed, but it was never healthy'));
  }
});

test('so is an objection that rests on the syncs which wait ahead of the record', () => {
  const longer = (fact) => ({ ...fact, fleet: { ...fact.fleet, settings: [{ bake: '1h' }, {}] } });
  for (const findings of findingsByGap(facts.map((fact) => (fact.type === 'fleet' ? longer(fact) : fact)))) {
    expect(findings).toContainEqual(expect.stringContaining('passed a wave before'));
  }
});
