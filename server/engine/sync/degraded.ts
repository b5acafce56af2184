import { markOf } from '../../argocd/application/operation';
import { formatDuration } from '../../config/duration';
import { reason } from '../../contract/reasons';
import type { WaveSettings } from '../../plan/placement/plan';
import { DEFAULT_DEGRADED_TIMEOUT } from '../../plan/placement/settings';
import { isPast, timerOf, type Moment } from '../model/deadline';
import type { Snapshot } from '../model/snapshot';
import type { Decided } from './follow-up';
import type { MemberRun } from './member-run';
import { isFresh } from './refresh';

export function degradedTimeoutOf({ degradedTimeout = DEFAULT_DEGRADED_TIMEOUT }: WaveSettings): number {
  return degradedTimeout;
}

/**
 * Degraded is often brief, so it fails a member only once it has lasted without a break. `counts` is false while its
 * health says nothing of the pins. A new comparison has the last word, since Argo CD keeps the old one in an outage.
 */
export function failureByDegraded(moment: Moment, snapshot: Snapshot, run: MemberRun, counts: boolean): Decided {
  const { member, wave } = run;
  const topic = `degraded ${member.uid}`;
  const isDegraded = member.health === 'Degraded' && !member.comparison.error?.isOutage;
  if (!isDegraded || !counts || wave.waitFor !== 'healthy' || snapshot.paused) return { stopTimer: topic };
  const limit = degradedTimeoutOf(wave);
  const timer = timerOf(moment, topic, markOf(member.operation));
  const wake = { at: Math.max(timer.since, snapshot.watchingSince) + limit, timer };
  if (!isPast(moment, wake)) return { wake };
  if (!isFresh(moment, member, wake.at)) return { wake, refresh: member };
  return { reason: reason('StayedDegraded', member.name, formatDuration(limit), member.where) };
}
