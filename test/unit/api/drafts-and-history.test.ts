import { setTimeout } from 'node:timers/promises';
import { historyView } from '../../../server/contract/history';
import { serveSets } from './served-sets';

const RULES = { syncset: '- {name: dev, matches: .*-dev}\n- {name: prod, matches: .*-prod}' };

let world;
beforeEach(async () => {
  world = await serveSets();
  await world.addSet('shop', ['web-dev', 'web-prod', 'secret-prod'], RULES);
  await world.settle();
});
afterEach(() => world.stop());

describe('a preview', () => {
  const told = async (user, policy) =>
    (await world.ask(user, 'shop', '/preview', { ...RULES, policy })).body.diagnostics.map(
      ({ severity, code, message }) => `${severity} ${code}: ${message}`,
    );

  test('warns of a dependency that does not exist, and names the set that was meant', async () => {
    await world.addSet('data', ['data-db'], {});
    await world.settle();
    expect(await told('shop+data', 'dependsOn: [data]')).toEqual([]);
    expect(await told('shop+data', 'dependsOn: [dtaa]')).toEqual([
      expect.stringMatching(/^warning unknown-dependency: dependsOn names dtaa, .* Did you mean data\?$/),
    ]);
  });

  test('does not tell whether a hidden set exists', async () => {
    const ask = () => told('shop', 'dependsOn: [data, dtaa]');
    const without = await ask();
    await world.addSet('data', ['data-db'], RULES);
    await world.settle();
    expect(without).toHaveLength(2);
    expect(await ask()).toEqual(without);
  });

  test('warns of a group that would wait for more sets', async () => {
    expect(await told('shop', 'group: {name: g, sets: 1}')).toEqual([]);
    expect(await told('shop', 'group: {name: g, sets: 3}')).toEqual([
      expect.stringMatching(/group-incomplete: .* 3 sets, .* has 1\./),
    ]);
  });
});

describe('the history', () => {
  const history = async (user) => historyView.parse((await world.ask(user, 'shop', '/history')).body);

  test('counts the hidden Applications that went out, and does not name them', async () => {
    const prodFor = async (user) => (await history(user)).rollouts[0].waves[1];
    expect((await prodFor('shop')).applications.map(({ name }) => name)).toEqual(['secret-prod', 'web-prod']);
    expect(await prodFor('web')).toMatchObject({ counts: { synced: 2 }, applications: [{ name: 'web-prod' }] });
  });

  test('keeps a last release for people, and no command is answered from it', async () => {
    // A start with a key has Argo CD look first, which takes virtual time.
    async function start() {
      const asked = world.ask('shop', 'shop', '/actions', { action: 'start', all: true, key: 'job' });
      while (!(await Promise.race([asked, setTimeout(100)]))) await world.settle();
      return (await asked).body;
    }
    expect(await start()).toMatchObject({ changed: true, rollout: 'shop-2' });
    await world.settle();
    expect(await start()).toMatchObject({ changed: false, rollout: 'shop-2' });
    for (let count = 0; count < 20; count++) await world.release('shop', { 'web-dev': { version: `v${count}` } });

    expect((await history('shop')).rollouts.at(-1)).toMatchObject({ name: 'shop-2', keptFor: ['prod'] });
    expect(await start()).toMatchObject({ changed: true, rollout: 'shop-23' });
  });
});
