import pLimit from 'p-limit';
import { deploymentOf } from '../../../server/demo/argocd/workloads';
import { hasEnded } from '../../../server/engine/model/rollout';
import { UNLIMITED } from './backend';
import { manifestOf, NAMESPACE, policyPatch, type Fleet } from './fleet';
import type { World } from './world';

/** Argo CD's default number of status processors. */
const COMPARISONS_AT_ONCE = 20;

let lastVersion = 0;

/** Creates the sets, and starts a backend without a rate limit, which deploys their first version. */
export async function install(world: World, fleets: Fleet[], profile: string) {
  const releases = fleets.map((fleet) => release(world, fleet));
  for (const fleet of fleets) await world.cluster.create('ApplicationSet', manifestOf(fleet));
  await world.until('the Applications to be created', () => world.argocd.sets.isIdle());
  await world.startBackend(profile, UNLIMITED);
  for (const { succeeded } of releases) await succeeded();
  await world.settle();
}

/** Commits a new version of every Application, has them refreshed as a webhook does, and waits for the rollout. */
export async function rollOut(world: World, fleet: Fleet, onCommit?: (commit: string) => void) {
  const { commit, succeeded } = release(world, fleet);
  onCommit?.(commit);
  await pLimit(COMPARISONS_AT_ONCE).map(fleet.waves.flat(), (name) => world.argocd.refresh(name));
  await succeeded();
}

/** What a rollout at this `maxParallel` costs the backend, from the commit until it is quiet again. */
export async function costOfRollout(world: World, fleet: Fleet, maxParallel: number | string) {
  await world.cluster.patch('ApplicationSet', { namespace: NAMESPACE, name: fleet.name }, policyPatch({ maxParallel }));
  await world.settle();

  const [start, before] = [performance.now(), await world.backend.cpuSeconds()];
  await rollOut(world, fleet);
  const seconds = (performance.now() - start) / 1000;
  const { requests, bytesWritten } = await world.settle();
  return { seconds, cpu: (await world.backend.cpuSeconds()) - before, requests, megabytes: bytesWritten / 1e6 };
}

function release(world: World, fleet: Fleet) {
  const version = `v${++lastVersion}`;
  const names = fleet.waves.flat();
  for (const name of names) world.syncs.delete(name);
  const directories = Object.fromEntries(names.map((name) => [name, { version }]));
  const commit = world.git.commit(fleet.repoURL, { directories });

  async function succeeded() {
    const status = () => world.latest.get(fleet.name)?.status;
    const isOver = () =>
      status()?.phase === 'Failed' || (status()?.pins?.[0]?.revision === commit && hasEnded(status()));
    await world.until(`the rollout of ${fleet.name}`, isOver, status).catch((error) => {
      throw new Error(`${error.message} Its last word: ${status()?.message}`);
    });
    const { phase, message } = status();
    if (phase !== 'Succeeded') throw new Error(`The rollout of ${fleet.name} ended as ${phase}: ${message}`);
    for (const name of names) {
      const running = deploymentOf(world.argocd.workloads.real(name))?.fields.version;
      const syncs = world.syncs.get(name) ?? 0;
      if (running !== version || syncs !== 1) {
        throw new Error(`${name} should run ${version} after one sync, and runs ${running} after ${syncs}.`);
      }
    }
  }

  return { commit, succeeded };
}
