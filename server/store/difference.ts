import { canonical } from '../argocd/fingerprint';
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
  const fields = Object.keys({ ...before, ...after }) as (keyof RolloutStatus)[];
  const changed = fields.filter((field) => differ(before[field], after[field]));
  if (changed.some((field) => !minor.includes(field))) return 'major';
  if (changed.length === 0) return 'none';
  return MOVING.includes(after.phase) ? 'minor' : 'major';
}

/** The API server keeps neither the order of fields nor those that are undefined. Most values need no closer look. */
function differ(one: unknown, other: unknown): boolean {
  return one !== other && JSON.stringify(one) !== JSON.stringify(other) && canonical(one) !== canonical(other);
}
