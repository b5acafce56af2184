import pLimit from 'p-limit';
import { stringify } from 'yaml';
import type { ApplicationSet } from '../../../server/argocd/objects';
import { POLICY_ANNOTATION, SYNCSET_ANNOTATION } from '../../../server/config/config';
import { follow } from '../../../server/demo/argocd/requests';
import { deploymentOf } from '../../../server/demo/argocd/workloads';
import type { WaveRollout } from '../../../server/store/objects';
import { DESTINATION } from '../../support/fleet-manifest';
import { UNLIMITED } from '../memory/backend';
import { NAMESPACE } from '../memory/fleet';
import type { World } from '../memory/world';

/** Argo CD's default number of status processors. */
const COMPARISONS_AT_ONCE = 20;

let lastVersion = 0;

/** One set that has each of its services in each stage, with a repository of its own. The stages are its waves. */
export class Services {
  readonly names: string[];
  private readonly repoURL: string;
  private readonly elements: { name: string; service: string }[];

  constructor(
    private readonly world: World,
    readonly name: string,
    count: number,
    private readonly stages: string[],
    private readonly policy: object = {},
  ) {
    this.repoURL = `https://git.example.com/platform/${name}.git`;
    this.elements = Array.from({ length: count }, (_, index) => `s${index}`).flatMap((service) =>
      stages.map((stage) => ({ name: `${name}-${service}-${stage}`, service })),
    );
    this.names = this.elements.map(({ name }) => name);
  }

  /** The Applications of the first service. */
  get first() {
    return this.names.slice(0, this.stages.length);
  }

  /** Commits a new version of these Applications, which may be none. */
  commit(names: string[]) {
    const version = `v${++lastVersion}`;
    const directories = Object.fromEntries(names.map((name) => [name, { version }]));
    const revision = this.world.git.commit(this.repoURL, { directories });
    return { revision, version };
  }

  /** Has every Application compared with the head, as a webhook does. */
  async webhook() {
    await pLimit(COMPARISONS_AT_ONCE).map(this.names, (name) => this.world.argocd.refresh(name));
  }

  /** Pushes a change of these Applications, and waits until it is out. Each must get it with one sync, and no other any. */
  async rollOut(names: string[]) {
    const { world } = this;
    world.syncs.clear();
    const { revision, version } = this.commit(names);
    let ended: WaveRollout['status'] | undefined;
    let endedAt: number;
    const rollouts = follow(world.cluster, 'WaveRollout', NAMESPACE, (_name, _previous, rollout) => {
      if (!ended && rollout?.status.endedAt && rollout.status.pins?.[0]?.revision === revision)
        [ended, endedAt] = [rollout.status, performance.now()];
    });
    const start = performance.now();
    await this.webhook();
    await world.until(`the rollout of ${this.name}`, () => ended).finally(() => rollouts.stop());
    if (ended.phase !== 'Succeeded') throw new Error(`The rollout ended as ${ended.phase}: ${ended.message}`);
    const wrong = this.names.find((name) => (world.syncs.get(name) ?? 0) !== Number(names.includes(name)));
    if (wrong) throw new Error(`${wrong} was synced ${world.syncs.get(wrong) ?? 0} times.`);
    const behind = names.find((name) => this.versionOf(name) !== version);
    if (behind) throw new Error(`${behind} does not run ${version}.`);
    return (endedAt - start) / 1000;
  }

  versionOf(name: string) {
    return deploymentOf(this.world.argocd.workloads.real(name))?.fields.version;
  }

  /** Gives the last wave's rule these settings. */
  async setLastRule(settings: object) {
    const annotations = { [SYNCSET_ANNOTATION]: this.rules(settings) };
    const ref = { namespace: NAMESPACE, name: this.name };
    await this.world.cluster.patch('ApplicationSet', ref, { metadata: { annotations } });
  }

  manifest(): ApplicationSet {
    const { name, repoURL, elements } = this;
    const annotations = { [SYNCSET_ANNOTATION]: this.rules({}), [POLICY_ANNOTATION]: stringify(this.policy) };
    return {
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'ApplicationSet',
      metadata: { namespace: NAMESPACE, name, annotations },
      spec: {
        generators: [{ list: { elements } }],
        template: {
          metadata: { name: '{{name}}', labels: { service: '{{service}}' } },
          spec: {
            project: 'default',
            source: { repoURL, path: '{{name}}', targetRevision: 'main' },
            destination: { ...DESTINATION, namespace: '{{name}}' },
          },
        },
      },
    };
  }

  private rules(ofLast: object) {
    const { stages } = this;
    return stringify(stages.map((stage) => ({ matches: `.*-${stage}`, ...(stage === stages.at(-1) && ofLast) })));
  }
}

/** Creates the sets, and starts a backend without a rate limit, which deploys their first version. */
export async function install(world: World, sets: Services[], profile: string) {
  const versions = sets.map((set) => set.commit(set.names).version);
  for (const set of sets) await world.cluster.create('ApplicationSet', set.manifest());
  await world.until('the Applications to be created', () => world.argocd.sets.isIdle());
  await world.startBackend(profile, UNLIMITED);
  for (const [index, set] of sets.entries()) {
    await world.until(`the first version of ${set.name}`, () =>
      set.names.every((name) => set.versionOf(name) === versions[index]),
    );
  }
  await world.settle();
}

/** What the backend spends from the start of `work` until it is quiet again. */
export async function costOf<T>(world: World, work: () => Promise<T>) {
  const before = await world.backend.cpuSeconds();
  const result = await work();
  const traffic = await world.settle();
  return { result, traffic, cpu: (await world.backend.cpuSeconds()) - before };
}
