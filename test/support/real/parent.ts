import { stringify } from 'yaml';
import { SYNC_WAVE } from '../../../server/argocd/objects';
import { IN_CLUSTER } from '../fleet-clusters';
import type { Fleet } from '../world';
import { ARGO, type Argocd, NAMESPACE } from './argocd';
import { deployment } from './chart';
import type { ArgocdWorld } from './world';

export const PARENT = 'parent';

const FOLDER = 'parent';

/** An auto-synced Application that applies sets from the world's repository. */
export function parentOf(world: ArgocdWorld, { controlPlane }: Argocd) {
  const { prefix } = world;
  let editions = 0;

  const inWave = (object, wave: number) => {
    const annotations = { ...object.metadata.annotations, [SYNC_WAVE]: String(wave) };
    return { ...object, metadata: { ...object.metadata, annotations } };
  };

  return {
    /**
     * A Deployment of the parent's own: while a world holds it, the parent applies no later sync-wave. Each commit has
     * a new one, as Argo CD's cache would show a changed one as still Healthy.
     */
    gate: () => `gate-${editions}`,

    /** Commits sets to its sync-wave 0, and any `later` ones behind a gate. Tells nobody. */
    async commit(sets: Record<string, Fleet>, later?: Record<string, Fleet>): Promise<string> {
      const objects = [];
      for (const [name, fleet] of Object.entries({ ...sets, ...later })) {
        objects.push(inWave(await world.set(name).manifest(fleet), name in sets ? 0 : 2));
      }
      if (later) {
        const gate = deployment({ version: 'v1' }, `${prefix}gate-${++editions}`);
        objects.push(inWave({ ...gate, metadata: { ...gate.metadata, namespace: `${prefix}workloads` } }, 1));
      }
      return world.commitFiles({ [`${FOLDER}/all.yaml`]: objects.map((object) => stringify(object)).join('---\n') });
    },

    create: () =>
      controlPlane.must('POST', `${ARGO}/applications`, {
        apiVersion: 'argoproj.io/v1alpha1',
        kind: 'Application',
        metadata: { name: prefix + PARENT },
        spec: {
          project: `${prefix}fleet`,
          source: { repoURL: world.repositoryUrl, path: FOLDER, targetRevision: 'HEAD' },
          destination: { server: IN_CLUSTER, namespace: NAMESPACE },
          syncPolicy: { automated: { prune: true } },
        },
      }),
  };
}
