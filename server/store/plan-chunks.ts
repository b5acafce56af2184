import { gunzipSync, gzipSync } from 'node:zlib';
import { fingerprint } from '../argocd/fingerprint';
import type { FrozenPlan } from '../engine/model/rollout';
import { ROLLOUT_LABEL, type PlanChunk, type WaveRollout } from './objects';

const CHUNK_LENGTH = 192 * 1024;

/** What a stored wave means by not having them. */
const OPTIONAL_SETTINGS = { maxFailures: 0, bake: 0, before: [], after: [] };

export type PlanPointer = NonNullable<WaveRollout['status']['plan']>;

/** Named after their content, so creating one twice is harmless and two plans for one rollout never mix. */
export function chunkNames(rolloutName: string, { digest, chunks }: PlanPointer): string[] {
  return Array.from({ length: chunks }, (_, index) => `${rolloutName}-${digest}-${index}`);
}

export function encodePlan(plan: FrozenPlan, rollout: WaveRollout): { pointer: PlanPointer; chunks: PlanChunk[] } {
  const { apiVersion, kind, metadata } = rollout;
  const { name, namespace, uid = '' } = metadata;
  const text = gzipSync(JSON.stringify(plan)).toString('base64');
  const pointer = { digest: fingerprint([uid, text]), chunks: Math.ceil(text.length / CHUNK_LENGTH) };
  const chunks = chunkNames(name, pointer).map((chunkName, index) => ({
    apiVersion: 'apps/v1',
    kind: 'ControllerRevision',
    metadata: {
      name: chunkName,
      namespace,
      labels: { [ROLLOUT_LABEL]: uid },
      ownerReferences: [{ apiVersion, kind, name, uid, controller: true }],
    },
    revision: index,
    data: { part: text.slice(index * CHUNK_LENGTH, (index + 1) * CHUNK_LENGTH) },
  }));
  return { pointer, chunks };
}

/** `chunks` in the order of `chunkNames`. The gzip checksum catches a damaged one. */
export function decodePlan(chunks: readonly PlanChunk[]): FrozenPlan {
  const text = chunks.map(({ data }) => data.part).join('');
  const plan = JSON.parse(gunzipSync(Buffer.from(text, 'base64')).toString()) as FrozenPlan;
  return { ...plan, waves: plan.waves.map((wave) => ({ ...OPTIONAL_SETTINGS, ...wave })) };
}
