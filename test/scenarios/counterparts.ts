import type { Fleet, World } from '../support/world';
import { scenario, simulatorScenario } from './scenario';
import { applyAll, at, DB, expectOnly, installAll, untilAllRun, WEB, withPolicy } from './sets';
import { accept, approve, follow, linger, push, pushAndHoldAt, pushUnrelated, restartBackend } from './steps';
import { shown, untilReasonIs, untilResolvedBy, untilRuns, untilViewIs, versions } from './steps';

// Dependencies with `per`, and dependencies that were taken back.

const placeOf = (name: string) => name.split('-')[1];
const each = <Value>({ waves }: Fleet, valueOf: (name: string) => Value) =>
  Object.fromEntries(waves.flat().map((name) => [name, valueOf(name)]));
const byEnv = (fleet: Fleet): Fleet => ({ ...fleet, labels: each(fleet, (name) => ({ env: placeOf(name) })) });
const byCluster = (fleet: Fleet, by: 'name' | 'server' = 'name'): Fleet => ({
  ...fleet,
  clusters: each(fleet, (name) => ({ name: placeOf(name), labels: {}, by })),
});

const PER_ENV = withPolicy(byEnv(WEB), { dependsOn: [{ set: 'db', per: { label: 'env' } }] });
const GROUPED = withPolicy(PER_ENV, { group: 'all' });
const GATED: Fleet = { ...byEnv(DB), settings: [{}, { approval: true }] };
const V2 = at('v2', [...DB.waves, ...WEB.waves].flat());
const CERTS: Fleet = { waves: [['certs-eu', 'certs-us', 'certs-ap']] };
const SHOP: Fleet = {
  waves: [['shop-eu', 'shop-us'], ['shop-ap']],
  policy: { dependsOn: { set: 'certs', per: 'cluster' } },
};

/** Leaves db rolled back and paused. */
async function rollBackDb(world: World, web: Fleet, changes = {}) {
  await installAll(world, { db: withPolicy(byEnv(DB), { onFailure: 'rollback' }), web }, 'web');
  await push(world, { ...at('v2', ['db-prod']), 'db-dev': { version: 'v2', hook: 'fails' }, ...changes });
  await untilViewIs(world.set('db'), 'RolledBack');
}

export const counterparts = [
  scenario("per label, dev does not wait for the approval of the other set's prod", async (world) => {
    const since = await installAll(world, { db: byEnv(DB), web: PER_ENV }, 'web');
    await world.set('db').apply(GATED);
    await world.commit(V2);
    await world.poll('web-dev');
    await untilRuns(world, 'web-dev', { version: 'v2' });
    await untilReasonIs(world.set('web'), 'AwaitingCounterpart');
    await restartBackend(world);
    await expectOnly(world, since, ['db-dev', 'web-dev']);
    expect(since.syncs()[1].running['db-dev']).toMatchObject({ version: 'v2', health: 'Healthy' });
    const [dependency] = (await world.set('web').view()).dependencies;
    expect(dependency).toMatchObject({ per: 'label env', state: 'waiting', applications: [{ name: 'db-prod' }] });

    await untilResolvedBy(world.set('db'), 'approve');
    await approve(world.set('db'));
    await untilRuns(world, 'web-prod', { version: 'v2' });
    expect(since.synced()).toEqual(['db-dev', 'web-dev', 'db-prod', 'web-prod']);
  }),

  scenario(
    'a cluster whose dependency is broken holds up no other, and catches up, across a restart too',
    async (world) => {
      await installAll(world, { certs: byCluster(CERTS, 'server'), shop: byCluster(SHOP) }, 'shop');
      const shop = world.set('shop');
      await world.setHealth('certs-us', 'Degraded');
      await shop.until('shop-us is set aside', async () => (await shown(shop, 'shop-us')).state === 'deferred');
      const since = await follow(shop);
      await push(world, at('v2', SHOP.waves.flat()));
      await world.until('a sync is sent', () => since.syncs().length > 0);
      await restartBackend(world);
      await untilAllRun(world, ['shop-eu', 'shop-ap'], { version: 'v2' });
      await linger(world);
      expect(await versions(world, SHOP.waves)).toEqual(['v2', 'v1', 'v2']);
      expect((await shown(shop, 'shop-us')).reason.code).toBe('CounterpartBroken');

      await world.setHealth('certs-us', 'Healthy');
      await untilRuns(world, 'shop-us', { version: 'v2' });
      expect(since.synced().toSorted()).toEqual(['shop-ap', 'shop-eu', 'shop-us']);
    },
  ),

  simulatorScenario('nothing is waited for where the other set has no Application', async (world) => {
    await installAll(world, { db: byEnv({ waves: [['db-prod']] }), web: PER_ENV }, 'web');
    await pushAndHoldAt(world, 'db-prod', V2);
    await linger(world);
    expect(await versions(world, WEB.waves)).toEqual(['v2', 'v1']);
  }),

  ...Object.entries({
    'the dependant lacks the label': { db: byEnv(DB), web: { ...PER_ENV, labels: undefined } },
    'the dependency lacks the label': { db: DB, web: PER_ENV },
  }).map(([what, sets]) =>
    simulatorScenario(`all are waited for if ${what}`, async (world) => {
      await installAll(world, sets, 'web');
      await pushAndHoldAt(world, 'db-prod', V2);
      await linger(world);
      expect(await versions(world, WEB.waves)).toEqual(['v1', 'v1']);
    }),
  ),

  ...Object.entries({
    'a typo': { web: withPolicy(GROUPED, { dependOn: 'db' }) },
    'its joining the same group': { db: withPolicy(GATED, { group: 'all' }) },
  }).map(([what, edited]) =>
    simulatorScenario(`a dependency does not drop out of an open rollout through ${what}`, async (world) => {
      await installAll(world, { db: byEnv(DB), web: GROUPED }, 'web');
      await applyAll(world, { db: GATED });
      await push(world, V2);
      await untilRuns(world, 'web-dev', { version: 'v2' });
      await applyAll(world, edited);
      await linger(world);
      expect((await world.live('web-prod')).version).toBe('v1');
      expect((await shown(world.set('web'), 'web-prod')).reason.code).toBe('CounterpartsUnknown');

      await applyAll(world, { db: GATED, web: GROUPED });
      await linger(world);
      await approve(world.set('db'));
      await untilAllRun(world, ['db-prod', 'web-prod'], { version: 'v2' });
    }),
  ),

  simulatorScenario('one that is synced only for its hooks has its counterpart looked at too', async (world) => {
    const since = await installAll(world, { db: byEnv(DB), web: PER_ENV }, 'web');
    await world.commit(at('v2', ['web-prod']));
    await world.poll('web-prod');
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['web-dev', 'web-prod']);
  }),

  simulatorScenario('a new cluster gets the dependency first', async (world) => {
    const wider = (fleet: Fleet, name: string) => byCluster({ ...fleet, waves: [[...fleet.waves.flat(), name]] });
    const since = await installAll(world, { certs: byCluster(CERTS), shop: byCluster(SHOP) }, 'shop');
    await push(world, at('v1', ['certs-sa', 'shop-sa']));
    await applyAll(world, { shop: wider(SHOP, 'shop-sa'), certs: wider(CERTS, 'certs-sa') });
    await untilRuns(world, 'shop-sa', { version: 'v1' });
    expect(since.syncs().at(-1)).toMatchObject({
      application: 'shop-sa',
      running: { 'certs-sa': { health: 'Healthy' } },
    });
  }),

  simulatorScenario(
    'a commit for the counterpart that is reverted does not let the dependant go alone',
    async (world) => {
      await installAll(world, { db: byEnv(DB), web: PER_ENV }, 'web');
      await world.set('db').act({ action: 'pause' });
      const since = await follow(world, 'web');
      await push(world, V2);
      await untilReasonIs(world.set('web'), 'AwaitingCounterpart');
      await world.commit(at('v1', Object.keys(V2)));
      await world.poll('db-dev');
      await expectOnly(world, since, []);
    },
  ),

  simulatorScenario('what came with it for a held Application asks too, after a release without it', async (world) => {
    const web: Fleet = { waves: [['web-eu', 'web-us']], policy: { dependsOn: 'db' } };
    await installAll(world, { db: withPolicy(DB, { onFailure: 'rollback' }), web }, 'web');
    await world.set('web').act({ action: 'hold', application: 'web-us' });
    await push(world, { 'db-dev': { version: 'v2', hook: 'fails' }, 'web-us': { version: 'v2' } });
    await untilViewIs(world.set('db'), 'RolledBack');
    for (const phase of ['Incomplete', 'Succeeded']) {
      await world.set('web').act({ action: 'start' });
      await untilViewIs(world.set('web'), phase);
    }
    await world.set('web').act({ action: 'release', application: 'web-us' });
    await untilReasonIs(world.set('web'), 'DependencyTakenBack');
  }),

  ...Object.entries({ 'a whole set': withPolicy(WEB, { dependsOn: 'db' }), 'a counterpart': PER_ENV }).flatMap(
    ([what, web]) => [
      scenario(`${what} that was rolled back holds up a hotfix only until one approval`, async (world) => {
        await rollBackDb(world, web);
        await push(world, at('v3', WEB.waves.flat()));
        await accept(world.set('web'), 'DependencyTakenBack');
        await untilViewIs(world.set('web'), 'Succeeded');
        await push(world, at('v4', WEB.waves.flat()));
        await untilAllRun(world, WEB.waves.flat(), { version: 'v4' });
        expect(await versions(world, DB.waves)).toEqual(['v1', 'v1']);
      }),

      simulatorScenario(`what came with the change of ${what} waits for its fix`, async (world) => {
        await rollBackDb(world, web, at('v2', WEB.waves.flat()));
        await pushUnrelated(world);
        await untilReasonIs(world.set('web'), 'DependencyTakenBack');
        const since = await follow(world, 'web');
        await push(world, at('v3', DB.waves.flat()));
        await world.set('db').act({ action: 'resume' });
        await accept(world.set('db'), 'TakenBack');
        await untilAllRun(world, WEB.waves.flat(), { version: 'v2' });
        expect(since.synced().filter((name) => name.endsWith('dev'))).toEqual(['db-dev', 'web-dev']);
      }),
    ],
  ),
];
