import { isSame } from '../../../../server/demo/memory/json';
import type { FrozenPlan } from '../../../../server/engine/model/rollout';
import type { Guarantee } from '../guarantee';

export const LARGEST_OBJECT = 256 * 1024;

/** No stored object passes 256 KiB, a frozen plan keeps its revisions, specs and waves, and an ended rollout never changes. */
export const storage: Guarantee = {
  *onFact(fact) {
    if (!('object' in fact)) return;
    const size = Buffer.byteLength(JSON.stringify(fact.object));
    if (size > LARGEST_OBJECT) yield `The ${fact.object.kind} ${fact.object.metadata.name} takes ${size} bytes.`;
    if (fact.type === 'copy' && fact.previous?.status.endedAt && !isSame(fact.previous.status, fact.object.status)) {
      yield `The WaveRollout ${fact.object.metadata.name} changed after it had ended.`;
    }
  },

  *onRecord({ object: { metadata, status }, plan }, before) {
    const earlier = before?.object.status;
    if (earlier?.endedAt && !isSame(outcomeOf(earlier), outcomeOf(status)))
      yield `${metadata.name} changed after it had ended.`;
    if (before?.plan && before.plan !== plan && !isSame(offerIn(before.plan), offerIn(plan)))
      yield `The plan of ${metadata.name} was replaced.`;
  },
};

/** The memory of its Applications goes on, when an older rollout hands them over. */
export const outcomeOf = (status) => JSON.parse(JSON.stringify({ ...status, plan: undefined, members: undefined }));

const offerIn = ({ pins, waves, members }: FrozenPlan) =>
  JSON.stringify([pins, waves, members.map(({ uid, wave, pins, spec, sources }) => [uid, wave, pins, spec, sources])]);
