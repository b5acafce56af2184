import { hasEnded } from '../../server/engine/model/rollout';
import type { Fleet, Live, World } from '../support/world';
import { everywhere, expectInOrder, follow, linger, untilRuns, type Since } from './steps';

/** Steps for several sets. Each is by its name, and they are applied in the order in which they stand. */
export type Sets = Record<string, Fleet>;

/** In one group, their waves alternate. */
export const DB: Fleet = { waves: [['db-dev'], ['db-prod']], weights: [1, 3] };
export const WEB: Fleet = { waves: [['web-dev'], ['web-prod']], weights: [2, 4] };

export const ALTERNATING = ['db-dev', 'web-dev', 'db-prod', 'web-prod'];
export const DB_THEN_WEB = ['db-dev', 'db-prod', 'web-dev', 'web-prod'];

export function withPolicy(fleet: Fleet, policy: Fleet['policy']): Fleet {
  return { ...fleet, policy: { ...fleet.policy, ...policy } };
}

export function inGroup(group: unknown, sets: Sets): Sets {
  return Object.fromEntries(Object.entries(sets).map(([name, fleet]) => [name, withPolicy(fleet, { group })]));
}

export function withParameter(sets: Sets, parameter: string): Sets {
  return Object.fromEntries(Object.entries(sets).map(([name, fleet]) => [name, { ...fleet, parameter }]));
}

export function applicationsOf(sets: Sets): string[] {
  return Object.values(sets).flatMap(({ waves }) => waves.flat());
}

/** The content of these Applications at one version. */
export function at(version: string, applications: string[]) {
  return everywhere([applications], { version });
}

export async function applyAll(world: World, sets: Sets): Promise<void> {
  for (const [name, fleet] of Object.entries(sets)) await world.set(name).apply(fleet);
}

export async function untilAllRun(world: World, applications: string[], wanted: Partial<Live>): Promise<void> {
  for (const application of applications) await untilRuns(world, application, { ...wanted, health: 'Healthy' });
}

export async function untilRolloutsEnd(world: World, sets: string[]): Promise<void> {
  for (const name of sets) {
    const set = world.set(name);
    await set.until(`${name} has no open rollout`, async () =>
      (await set.rollouts()).every(({ status }) => hasEnded(status)),
    );
  }
}

/** Rolls new sets out at `v1`, and follows what happens next, with the rollouts of one scope. */
export async function installAll(world: World, sets: Sets, scope: string): Promise<Since & { r1: string }> {
  const r1 = await world.commit(at('v1', applicationsOf(sets)));
  await applyAll(world, sets);
  await untilAllRun(world, applicationsOf(sets), { version: 'v1' });
  await untilRolloutsEnd(world, Object.keys(sets));
  return { ...(await follow(world, scope)), r1 };
}

/** These Applications come to run the change, by one sync each, and each only once all before it are healthy on it. */
export async function expectOneByOne(world: World, since: Since, order: string[], change: Partial<Live>) {
  await untilAllRun(world, order, change);
  expect(since.synced()).toEqual(order);
  const waves = order.map((name) => [name]);
  expectInOrder(since.syncs(), waves, change);
}

/** However long it is given, nothing but these is synced. */
export async function expectOnly(world: World, since: Since, synced: string[]): Promise<void> {
  await linger(world);
  expect(since.synced()).toEqual(synced);
}

/** Waits until the set's view is in this phase, or in any, for a reason that has each of these words. */
export function untilSays(set: World, phase: string | undefined, ...words: string[]): Promise<void> {
  return set.until(`the view says ${phase ?? 'something'} and names ${words.join(', ')}`, async () => {
    const view = await set.view();
    const said = view?.reason.message.split(/[^\w-]+/);
    return view && (phase ?? view.phase) === view.phase && words.every((word) => said.includes(word));
  });
}
