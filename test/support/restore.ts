import { gunzipSync, gzipSync } from 'node:zlib';
import type { Cluster } from '../../server/kube/cluster';
import { readOperationId } from '../../server/argocd/application/operation-id';
import { SimulatedArgoCd } from '../../server/demo/argocd/argocd';
import { sourcesOf } from '../../server/demo/argocd/requests';
import { SimulatedGit } from '../../server/demo/git';
import { render } from '../../server/demo/render';
import { createLogger } from '../../server/runtime/logger';
import { newRequest } from './checker/facts';
import { REPOSITORY } from './fleet-manifest';

/**
 * Creates stored objects anew, owners first. An API server gives each a new UID, so the old ones are replaced wherever
 * they stand. The ids of operations of earlier rollouts are left, because the plans have fingerprints of those.
 */
export async function restore(cluster: Cluster, namespace: string, objects) {
  const uids = new Map<string, string>();
  const renamed = (text: string) => [...uids].reduce((result, [old, uid]) => result.replaceAll(old, uid), text);

  for (const object of objects) {
    const { name, labels, annotations, ownerReferences } = JSON.parse(renamed(JSON.stringify(object.metadata)));
    const copy = { ...object, metadata: { namespace, name, labels, annotations, ownerReferences } };
    if (object.kind === 'ControllerRevision') {
      const plan = gunzipSync(Buffer.from(object.data.part, 'base64')).toString();
      copy.data = { part: gzipSync(renamed(plan)).toString('base64') };
    }
    uids.set(object.metadata.uid, (await cluster.create(object.kind, copy)).metadata.uid);
  }

  const newest = objects.findLast(({ kind }) => kind === 'WaveRollout');
  for (const { kind, metadata, status } of objects) {
    const operation = JSON.stringify(status?.operationState ?? null);
    if (status?.inherits) {
      const inherits = JSON.parse(renamed(JSON.stringify(status.inherits)));
      await cluster.patch(kind, { namespace, name: metadata.name }, { status: { inherits } });
    }
    if (kind !== 'Application' || !newest || !operation.includes(newest.metadata.uid)) continue;
    await cluster.patch(
      kind,
      { namespace, name: metadata.name },
      { status: { operationState: JSON.parse(renamed(operation)) } },
    );
  }
}

/** Argo CD as the fixture left it. `syncs` are those that are requested from now on. */
export function argocdAsLeft(cluster, clock, namespace, { commits, objects }) {
  const git = new SimulatedGit();
  git.commit(REPOSITORY);
  for (const directories of commits) git.commit(REPOSITORY, { directories });
  const syncs = [];
  const tell = (truth) => {
    const operation = newRequest(truth);
    if (operation && readOperationId(operation)?.purpose !== 'probe') syncs.push([truth.name, operation.sync.revision]);
  };
  const pace = { cacheLag: 0 };
  const argocd = new SimulatedArgoCd({
    cluster,
    namespace,
    git,
    clock,
    log: createLogger('error'),
    pace,
    tell,
  });
  for (const { metadata, spec, status } of objects.filter(({ kind }) => kind === 'Application')) {
    const { resources } = render(git, metadata.name, sourcesOf(spec), [status.history.at(-1).revision]);
    argocd.workloads.change(metadata.name, resources);
  }
  return { syncs, stop: () => argocd.stop() };
}
