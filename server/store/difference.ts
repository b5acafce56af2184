import { fingerprint } from '../argocd/fingerprint';
import type { Phase } from '../engine/model/rollout';
import type { RolloutStatus } from './schema';

const MOVING: readonly Phase[] = ['Preparing', 'Running', 'RollingBack'];
const REASON = ['reason', 'message', 'about'] as const;

/** Of a record: why it waits, and how far a sync has got. A pass, a failure and a first sync all change `counts`. */
export const MINOR_IN_RECORD = [...REASON, 'members', 'claims'] as const;
export const MINOR_IN_COPY = [...REASON, 'counts'] as const;

/** `minor` is a change to those fields alone while the rollout moves, which the next moment is likely to outdate. */
export function differenceOf(
  before: RolloutStatus,
  after: RolloutStatus,
  minor: readonly (keyof RolloutStatus)[],
): 'none' | 'minor' | 'major' {
  const blanked = Object.fromEntries(minor.map((field) => [field, undefined]));
  if (fingerprint({ ...before, ...blanked }) !== fingerprint({ ...after, ...blanked })) return 'major';
  const minorOf = (status: RolloutStatus): string => fingerprint(minor.map((field) => status[field]));
  if (minorOf(before) === minorOf(after)) return 'none';
  return MOVING.includes(after.phase) ? 'minor' : 'major';
}
