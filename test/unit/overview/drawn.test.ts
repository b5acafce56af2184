import type { Command } from '../../../server/contract/commands';
import { everywhere, install, push, pushUnrelated } from '../../scenarios/steps';
import { IS_FULL_RUN } from '../../support/full-run';
import { createSeenWorld } from './seen-world';

/** In drawn histories, what is said of each commit is held against what really runs, and the list against a fresh one. */

const NAMES = ['dev', 'stage', 'prod'];
const FLEET = { waves: NAMES.map((name) => [name]) };
const SEEDS = Array.from(
  { length: Number(process.env.WAVES_HISTORIES ?? (IS_FULL_RUN ? 60 : 3)) },
  (_, index) => index + 1,
);
const STEPS = 25;

test.each(SEEDS)('history %i', async (seed) => {
  let state = seed * 7919;
  const pick = <Item>(items: Item[]): Item => items[(state = (state * 48271) % 2147483647) % items.length];
  const world = await createSeenWorld();
  const { r1 } = await install(world, FLEET, everywhere(FLEET.waves, { version: '0' }));
  await world.apply({ ...FLEET, settings: [{}, {}, { approval: true }] });

  // A directory's version is the index of the commit that last changed it.
  const branch = [{ commit: r1, versions: [0, 0, 0] }];
  async function change(names: string[], more = {}) {
    const version = branch.length;
    const changes = everywhere([names], { version: String(version), ...more });
    const commit = names.length > 0 ? await push(world, changes) : await pushUnrelated(world);
    const versions = branch.at(-1).versions.map((old, index) => (names.includes(NAMES[index]) ? version : old));
    branch.push({ commit, versions });
  }
  async function act(command: object) {
    const { rollout } = await world.view();
    await world
      .act({ rollout: rollout.name, ...command } as Command)
      .catch((error) => expect(error.code).toBeDefined());
  }
  async function resolve() {
    const view = await world.view();
    const { name, resolution } = pick([{ name: view.rollout.name, resolution: view.resolution }, ...view.inFlight]);
    if (resolution) await act({ ...resolution, rollout: name });
  }
  const steps = [
    () => change(NAMES),
    () => change([pick(NAMES)]),
    () => change([]),
    () => change([pick(NAMES)], { hook: 'fails' }),
    ...Array(4).fill(resolve),
    () => act({ action: pick(['abort', 'rollback', 'pause']) }),
    () => act({ action: pick(['hold', 'release', 'skip']), application: pick(NAMES) }),
    () => act({ action: 'promote', wave: 3, revision: pick(branch).commit, comment: 'Hotfix', rollout: undefined }),
    () => act({ action: 'release', wave: 3 }),
    () => world.syncByHand(pick(NAMES), pick(branch).commit).catch(() => undefined),
  ];

  const claims = new Set<string>();
  try {
    for (let step = 0; step < STEPS; step++) {
      await pick(steps)();
      await world.wait(pick([1, 10, 120]));
      expect(world.list()).toEqual(world.listAfresh());
      await world.wait(120);
      const running = await Promise.all(NAMES.map(async (name) => Number((await world.live(name)).version)));
      for (const [index, { commit, versions }] of branch.entries()) {
        for (const { weight, state: claim } of (await world.where(commit)).waves) {
          const [runs, needs] = [running[weight - 1], versions[weight - 1]];
          const isWrong = ['arrived', 'unchanged'].includes(claim) ? runs < needs : claim === 'absent' && runs >= index;
          claims.add(claim);
          if (isWrong)
            throw new Error(
              `After step ${step}, commit ${index} is ${claim} in ${NAMES[weight - 1]}, which runs ${runs}.`,
            );
        }
      }
    }
  } finally {
    await world.close();
  }
  expect([...claims]).toEqual(expect.arrayContaining(['arrived', 'absent']));
});
