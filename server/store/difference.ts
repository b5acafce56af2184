import { fingerprint } from '../argocd/fingerprint';
import type { Phase } from '../engine/model/rollout';
import type { WaveRollout } from './objects';

type Status = WaveRollout['status'];

const MOVING: readonly Phase[] = ['Preparing', 'Running', 'RollingBack'];
const MINOR = { reason: undefined, message: undefined, about: undefined, members: undefined, claims: undefined };

/**
 * `minor` is what the next moment is likely to outdate: why a moving rollout waits, and how far a sync has got. A pass,
 * a failure and a first sync of a member all change the counts.
 */
export function differenceOf(before: Status, after: Status): 'none' | 'minor' | 'major' {
  if (fingerprint({ ...before, ...MINOR }) !== fingerprint({ ...after, ...MINOR })) return 'major';
  const minorOf = (status: Status): string =>
    fingerprint(Object.keys(MINOR).map((field) => status[field as keyof typeof MINOR]));
  if (minorOf(before) === minorOf(after)) return 'none';
  return MOVING.includes(after.phase) ? 'minor' : 'major';
}
