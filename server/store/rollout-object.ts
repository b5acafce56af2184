import { shortName } from '../argocd/identity';
import { API_VERSION, FORMAT, SCOPE_LABEL, type LaneRef, type Ownership, type WaveRollout } from './objects';
import type { RolloutRecord } from './schema';
import type { WaveSummary } from './summary';

const LONGEST_LABEL = 63;

/** The WaveRollout that shows a record. */
export function rolloutObjectOf(
  { name, id, number, trigger, status }: RolloutRecord,
  { scope, lane }: LaneRef,
  ownership: Ownership,
  summary?: WaveSummary[],
): WaveRollout {
  return {
    apiVersion: API_VERSION,
    kind: 'WaveRollout',
    metadata: { ...ownership, name, labels: { [SCOPE_LABEL]: shortName(scope, LONGEST_LABEL) } },
    spec: { format: FORMAT, scope, ...(lane && { lane }), id, number, trigger },
    status: { ...status, votes: undefined, members: undefined, claims: undefined, obstacle: undefined, summary },
  };
}

export function idOf({ metadata, spec }: WaveRollout): string {
  return spec.id ?? metadata.uid ?? '';
}
