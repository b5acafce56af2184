import { gunzipSync, gzipSync } from 'node:zlib';
import { fingerprint } from '../argocd/fingerprint';
import type { Basis, FrozenPlan } from '../engine/model/rollout';
import { FORMAT, ROLLOUT_LABEL, type Ownership, type PlanChunk } from './objects';
import { parseStored, storedPlan, type PlanPointer, type StoredPlan } from './schema';

const CHUNK_LENGTH = 192 * 1024;

/** Named after their content, so creating one twice is harmless and two plans for one rollout never mix. */
export function chunkNames(rolloutName: string, { digest, chunks }: PlanPointer): string[] {
  return Array.from({ length: chunks }, (_, index) => `${rolloutName}-${digest}-${index}`);
}

export function encodePlan(
  plan: StoredPlan,
  { name, uid }: Pick<Basis, 'name' | 'uid'>,
  ownership: Ownership,
): { pointer: PlanPointer; chunks: PlanChunk[] } {
  const text = gzipSync(JSON.stringify(plan)).toString('base64');
  const pointer = { digest: fingerprint([FORMAT, uid, text]), chunks: Math.ceil(text.length / CHUNK_LENGTH) };
  const chunks = chunkNames(name, pointer).map((chunkName, index) => ({
    apiVersion: 'apps/v1',
    kind: 'ControllerRevision',
    metadata: { ...ownership, name: chunkName, labels: { [ROLLOUT_LABEL]: uid } },
    revision: index,
    data: { part: text.slice(index * CHUNK_LENGTH, (index + 1) * CHUNK_LENGTH) },
  }));
  return { pointer, chunks };
}

/** `chunks` in the order of `chunkNames`. The gzip checksum catches a damaged one. */
export function decodePlan(chunks: readonly PlanChunk[]): FrozenPlan {
  const text = chunks.map(({ data }) => data.part).join('');
  return parseStored(storedPlan, JSON.parse(gunzipSync(Buffer.from(text, 'base64')).toString()));
}
