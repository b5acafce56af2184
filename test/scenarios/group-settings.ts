import type { Fleet, World } from '../support/world';
import { simulatorScenario } from './scenario';
import { ALTERNATING, applyAll, at, DB, expectOneByOne, expectOnly, inGroup, installAll } from './sets';
import { untilAllRun, untilSays, WEB, withPolicy } from './sets';
import {
  accept,
  approve,
  everywhere,
  linger,
  push,
  pushAndHoldAt,
  restartBackend,
  untilCalled,
  untilRuns,
} from './steps';
import { untilShown, untilViewIs, versions, wavesShown } from './steps';

const SCOPE = 'shop.group';
const SHOP = inGroup('shop', { db: DB, web: WEB });
/** Both sets have a rule in both waves. */
const LEVEL = { db: SHOP.db, web: { ...SHOP.web, weights: DB.weights } };
const V2 = at('v2', ALTERNATING);

const CONFLICTS: [field: string, db: unknown, web: unknown][] = [
  ['mode', 'auto', 'manual'],
  ['onFailure', 'stop', 'rollback'],
  ['onNewChange', 'finish', 'restart'],
  ['defer', { selector: { matchLabels: { drained: 'yes' } } }, { selector: { matchLabels: { frozen: 'yes' } } }],
  ['group', { name: 'shop', sets: 2 }, { name: 'shop', sets: 3 }],
  ['maxParallel', 1, 2],
  ['timeout', '10m', '20m'],
];

/** Texts in which `db` no longer says what it should. */
const TYPOS: Record<string, Fleet['annotations']> = {
  'a rule': { syncset: '- matchs: db-dev', policy: 'group: shop' },
  'another field of the policy': { policy: 'group: shop\ntimeuot: 5m' },
  'the word group': { policy: 'gruop: shop' },
  'the value of group': { policy: 'group: {nmae: shop}' },
  "the policy's syntax": { policy: 'group: [shop' },
};

async function expectBothInvalid(world: World, ...words: string[]) {
  for (const name of ['db', 'web']) await untilSays(world.set(name), 'Invalid', ...words);
}

export const groupSettings = [
  ...CONFLICTS.map(([field, ofDb, ofWeb]) =>
    simulatorScenario(`two values of ${field} are an error that names both sets`, async (world) => {
      const since = await installAll(world, LEVEL, SCOPE);
      const db = withPolicy(LEVEL.db, { [field]: ofDb });
      await applyAll(world, { db, web: withPolicy(LEVEL.web, { [field]: ofWeb }) });
      await expectBothInvalid(world, 'db', 'web');
      await push(world, V2);
      await expectOnly(world, since, []);

      await world.set('web').apply(withPolicy(LEVEL.web, { [field]: ofDb }));
      await untilAllRun(world, ALTERNATING, { version: 'v2' });
    }),
  ),

  simulatorScenario('two values on the rules of one wave are an error that names both sets', async (world) => {
    const since = await installAll(world, LEVEL, SCOPE);
    await applyAll(world, {
      db: { ...LEVEL.db, settings: [{}, { approval: true }] },
      web: { ...LEVEL.web, settings: [{}, { approval: false }] },
    });
    await expectBothInvalid(world, 'db', 'web', 'approval');
    await push(world, V2);
    await expectOnly(world, since, []);
  }),

  ...Object.entries(TYPOS).map(([place, annotations]) =>
    simulatorScenario(`a typo in ${place} of one set lets neither go ahead`, async (world) => {
      const since = await installAll(world, SHOP, SCOPE);
      await world.set('db').apply({ ...SHOP.db, annotations });
      await expectBothInvalid(world);
      await untilSays(world.set('web'), 'Invalid', 'db');
      await push(world, V2);
      await expectOnly(world, since, []);
      await restartBackend(world);
      await expectOnly(world, since, []);

      await world.set('db').apply(SHOP.db);
      await expectOneByOne(world, since, ALTERNATING, { version: 'v2' });
    }),
  ),

  simulatorScenario("a typo in one set leaves the group's open rollout its plan", async (world) => {
    const since = await installAll(world, SHOP, SCOPE);
    await pushAndHoldAt(world, 'db-dev', V2);
    await world.set('db').apply({ ...SHOP.db, annotations: TYPOS["the policy's syntax"] });
    await linger(world);
    await world.release('db-dev');
    await since.ends('Succeeded');
    await expectOneByOne(world, since, ALTERNATING, { version: 'v2' });
  }),

  simulatorScenario("a policy's wave setting holds for the waves that its set is in, and no others", async (world) => {
    const since = await installAll(world, SHOP, SCOPE);
    await world.set('web').apply({ ...withPolicy(SHOP.web, { approval: true }), weights: [2, 3] });
    await push(world, V2);
    await expectOnly(world, since, ['db-dev']);
    await approve(world.set('web'));
    await expectOnly(world, since, ['db-dev', 'web-dev']);
    await approve(world.set('web'));
    await untilAllRun(world, ALTERNATING, { version: 'v2' });
  }),

  simulatorScenario('maxParallel counts the Applications of both sets', async (world) => {
    const since = await installAll(world, { ...LEVEL, web: withPolicy(LEVEL.web, { maxParallel: 1 }) }, SCOPE);
    await push(world, V2);
    await expectOneByOne(world, since, ALTERNATING, { version: 'v2' });
  }),

  simulatorScenario("a set's rules and unmatched place its own Applications alone", async (world) => {
    const since = await installAll(world, SHOP, SCOPE);
    await applyAll(world, {
      db: { ...withPolicy(SHOP.db, { unmatched: 'never' }), rules: [{ applications: ['db-dev', 'web-prod'] }] },
      web: { ...SHOP.web, rules: [{ applications: ['web-dev'] }, {}] },
    });
    await push(world, V2);
    await accept(world.set('db'), 'WaveEmpty');
    await expectOnly(world, since, ['db-dev', 'web-dev', 'web-prod']);
    expect(await wavesShown(world.set('db'))).toEqual([['db-dev'], ['web-dev'], ['web-prod']]);
  }),

  simulatorScenario("prune and selfHeal hold for the set's own Applications, in a wave of both", async (world) => {
    const since = await installAll(
      world,
      { ...LEVEL, web: withPolicy(LEVEL.web, { prune: true, selfHeal: true }) },
      SCOPE,
    );
    await push(world, everywhere([ALTERNATING], { version: 'v2', extra: true }));
    await since.ends('Succeeded');
    await push(world, at('v3', ALTERNATING));
    await since.ends('Succeeded', 2);
    for (const name of ['db-prod', 'web-prod']) await world.drift(name, 'edited');
    await linger(world);
    expect(await world.live('db-prod')).toMatchObject({ version: 'edited', extra: true });
    expect(await world.live('web-prod')).toMatchObject({ version: 'v3', extra: false });
  }),

  simulatorScenario('mode: manual in one set holds for the group', async (world) => {
    const since = await installAll(world, SHOP, SCOPE);
    await world.set('web').apply(withPolicy(SHOP.web, { mode: 'manual' }));
    await push(world, V2);
    await expectOnly(world, since, []);
    await world.set('db').act({ action: 'start' });
    await expectOneByOne(world, since, ALTERNATING, { version: 'v2' });
  }),

  simulatorScenario('mode: observe in one set leaves the whole group unwritten', async (world) => {
    await world.stopBackend();
    await world.commit(V2);
    await applyAll(world, { ...SHOP, web: withPolicy(SHOP.web, { mode: 'observe' }) });
    await world.startBackend();
    await linger(world);
    await untilViewIs(world.set('db'), 'Observing');
    expect(await wavesShown(world.set('db'))).toEqual(ALTERNATING.map((name) => [name]));
    expect(await world.writes()).toBe(0);
  }),

  simulatorScenario('RollingSync in one set leaves the whole group observed', async (world) => {
    const since = await installAll(world, SHOP, SCOPE);
    await world.set('web').apply({ ...SHOP.web, rollingSync: true });
    await untilViewIs(world.set('db'), 'Observing');
    await push(world, V2);
    await linger(world);
    expect(since.operations()).toEqual([]);
    expect(await since.phases()).toEqual([]);
  }),

  simulatorScenario('onFailure: rollback in one set takes the other back too', async (world) => {
    const since = await installAll(world, { ...SHOP, db: withPolicy(SHOP.db, { onFailure: 'rollback' }) }, SCOPE);
    await push(world, { ...V2, 'web-prod': { version: 'v2', hook: 'fails' } });
    await since.ends('RolledBack', 2);
    expect(since.synced()).toEqual([...ALTERNATING, ...ALTERNATING.toReversed()]);
    expect(await versions(world, [ALTERNATING])).toEqual(['v1', 'v1', 'v1', 'v1']);
  }),

  simulatorScenario('onNewChange: restart in one set holds for a commit to the other', async (world) => {
    const since = await installAll(world, { ...SHOP, web: withPolicy(SHOP.web, { onNewChange: 'restart' }) }, SCOPE);
    await pushAndHoldAt(world, 'web-dev', V2);
    await push(world, { 'db-dev': { version: 'v3' } });
    await since.ends('Superseded');
    await untilRuns(world, 'db-dev', { version: 'v3' });
  }),

  simulatorScenario("defer in one set sets the other's Applications aside", async (world) => {
    const db = { ...LEVEL.db, labels: { 'db-prod': { drained: 'yes' } } };
    const since = await installAll(world, { ...LEVEL, db }, SCOPE);
    await world.set('web').apply(withPolicy(LEVEL.web, { defer: { selector: { matchLabels: { drained: 'yes' } } } }));
    await push(world, V2);
    await expectOnly(world, since, ['db-dev', 'web-dev', 'web-prod']);
    await untilShown(world.set('db'), 'db-prod', { state: 'deferred' });
  }),

  simulatorScenario('the group tells each endpoint that any of its sets names, once', async (world) => {
    const sets = {
      db: withPolicy(SHOP.db, { notify: ['chat'] }),
      web: withPolicy(SHOP.web, { notify: ['chat', 'board'] }),
    };
    const since = await installAll(world, sets, SCOPE);
    await push(world, V2);
    await untilCalled(world, 'board');
    await linger(world);
    const texts = (endpoint: 'chat' | 'board') => since.told(endpoint).map(({ text }) => text);
    expect(texts('board')).not.toEqual([]);
    expect(texts('chat')).toEqual(texts('board'));
  }),
];
