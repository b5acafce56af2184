import { gunzipSync, gzipSync } from 'node:zlib';
import type { Cluster } from '../../server/kube/cluster';

/**
 * Creates stored objects anew, owners first. An API server gives each a new UID, so the old ones are replaced wherever
 * they stand. The ids of operations of ended rollouts are left, because the plans have fingerprints of those.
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

  const open = objects.find(({ kind, status }) => kind === 'WaveRollout' && !status.endedAt);
  for (const { kind, metadata, status } of objects) {
    const operation = JSON.stringify(status?.operationState ?? null);
    if (status?.inherits) {
      const inherits = JSON.parse(renamed(JSON.stringify(status.inherits)));
      await cluster.patch(kind, { namespace, name: metadata.name }, { status: { inherits } });
    }
    if (kind !== 'Application' || !open || !operation.includes(open.metadata.uid)) continue;
    await cluster.patch(
      kind,
      { namespace, name: metadata.name },
      { status: { operationState: JSON.parse(renamed(operation)) } },
    );
  }
}
