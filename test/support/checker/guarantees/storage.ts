import { isSame } from '../../../../server/demo/memory/json';
import type { Guarantee } from '../guarantee';

export const LARGEST_OBJECT = 256 * 1024;

/** No stored object passes 256 KiB, a frozen plan stays as it is, and an ended rollout never changes. */
export const storage: Guarantee = {
  *onFact(fact) {
    if (!('object' in fact)) return;
    const size = Buffer.byteLength(JSON.stringify(fact.object));
    if (size > LARGEST_OBJECT) yield `The ${fact.object.kind} ${fact.object.metadata.name} takes ${size} bytes.`;
    if (fact.type === 'copy' && fact.previous?.status.endedAt && !isSame(fact.previous.status, fact.object.status)) {
      yield `The WaveRollout ${fact.object.metadata.name} changed after it had ended.`;
    }
  },

  *onRecord({ object: { metadata, status } }, before) {
    const earlier = before?.object.status;
    if (earlier?.endedAt && !isSame(earlier, status)) yield `${metadata.name} changed after it had ended.`;
    if (earlier?.plan && !isSame(earlier.plan, status.plan)) yield `The plan of ${metadata.name} was replaced.`;
  },
};
