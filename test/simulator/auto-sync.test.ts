import { register, scenario } from '../scenarios/scenario';
import { everywhere, expectInOrder, follow, linger, push, THREE_WAVES, untilRuns, versions } from '../scenarios/steps';
import { createSimulatedWorld } from '../support/simulated/world';
import type { Fleet, World } from '../support/world';

// The simulator has no admission policies, so each set here runs under auto-sync before it is annotated.

const AUTOMATED = { prune: true, selfHeal: true };
const FLEET = { waves: THREE_WAVES, syncPolicy: { automated: AUTOMATED } };

const automatedOf = async (world: World) => (await world.applicationSet()).spec.template.spec.syncPolicy.automated;

async function annotateRunningSet(world: World, fleet: Fleet = FLEET) {
  await world.commit(everywhere(THREE_WAVES, { version: 'v1', extra: true }));
  await world.apply({ ...fleet, managed: false });
  for (const [name] of THREE_WAVES) await untilRuns(world, name, { version: 'v1', health: 'Healthy' });
  await world.apply(fleet);
  await linger(world);
}

const takeover = [
  scenario('the annotation is enough for order, prune and self-heal', async (world) => {
    await annotateRunningSet(world);
    const since = await follow(world);
    await push(world, everywhere(THREE_WAVES, { version: 'v2' }));
    await since.ends('Succeeded');
    expectInOrder(since.syncs(), THREE_WAVES, { version: 'v2' });
    await untilRuns(world, 'prod', { version: 'v2', extra: false });
    await world.drift('prod', 'edited');
    await linger(world);
    expect(await versions(world, THREE_WAVES)).toEqual(['v2', 'v2', 'v2']);
    expect(since.operations().filter(({ ours }) => !ours)).toEqual([]);
    expect((await world.view()).diagnostics).toMatchObject([{ code: 'auto-sync-held' }]);
  }),

  scenario('a typing mistake and observe release nothing', async (world) => {
    await annotateRunningSet(world);
    for (const change of [{ annotations: { syncset: '- {matchs: dev}' } }, { policy: { mode: 'observe' } }]) {
      await world.apply({ ...FLEET, ...change });
      await push(world, everywhere(THREE_WAVES, { version: 'v2' }));
      await linger(world);
      expect(await versions(world, THREE_WAVES)).toEqual(['v1', 'v1', 'v1']);
    }
    expect(await automatedOf(world)).toEqual({ ...AUTOMATED, enabled: false });
  }),

  scenario('Applications that are not updated are an error that names the cause', async (world) => {
    await annotateRunningSet(world, { ...FLEET, applicationsSync: 'create-only' });
    const message = expect.stringMatching(/on for dev, prod, stage\. .*applicationsSync/);
    expect((await world.view()).diagnostics).toContainEqual({ severity: 'error', code: 'auto-sync', message });
  }),
];

register({ takeover }, () => createSimulatedWorld());
