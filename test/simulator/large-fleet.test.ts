import { everywhere, follow } from '../scenarios/steps';
import { createSimulatedWorld } from '../support/simulated/world';

const MEMBERS = 20_000;

// The checker holds every version of every stored object against the size limit.
test('a rollout of 20,000 members opens from storage in mid-run, and no object passes 256 KiB', async () => {
  const names = Array.from({ length: MEMBERS }, (_, index) => `app-${index}`);
  const waves = [names.slice(0, 20), names.slice(20)];
  const world = await createSimulatedWorld({ lean: true });
  const since = await follow(world);
  await world.commit(everywhere(waves, { version: 'v1' }));
  world.faults.pace({ setPatch: 0 });
  await world.apply({ waves, style: 'labels', settings: [{}, { approval: true }] });
  await world.wait(30);
  expect(await since.reaches('Waiting')).toMatchObject({ counts: { members: MEMBERS, passed: 20 } });

  await world.stopBackend();
  await world.startBackend();
  const [{ metadata, status }] = await world.rollouts();
  expect(status.plan.chunks).toBeGreaterThan(1);
  await world.act({ action: 'approve', rollout: metadata.name, wave: 20 });
  await world.until('the last wave is under way', async () => (await world.rollouts())[0].status.counts.passed > 500);
  await world.close();
}, 900_000);
