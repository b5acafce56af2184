import { markOf } from '../argocd/operation';
import { formatDuration } from '../config/duration';
import type { WaveSettings } from '../plan/plan';
import { DEFAULT_DEGRADED_TIMEOUT } from '../plan/settings';
import { isFresh } from './barrier';
import { isPast, timerOf, type Moment } from './deadline';
import type { Decided } from './follow-up';
import { reason } from './reasons';
import type { Seat } from './seat';
import type { Situation } from './situation';

export function degradedTimeoutOf({ degradedTimeout = DEFAULT_DEGRADED_TIMEOUT }: WaveSettings): number {
  return degradedTimeout;
}

/**
 * Degraded is often brief, so it fails a member only once it has lasted without a break. `counts` is false while its
 * health says nothing of the pins. A new comparison has the last word, since Argo CD keeps the old one in an outage.
 */
export function failureByDegraded(moment: Moment, situation: Situation, seat: Seat, counts: boolean): Decided {
  const { member, wave } = seat;
  const topic = `degraded ${member.uid}`;
  const isDegraded = member.health === 'Degraded' && !member.comparison.error?.isOutage;
  if (!isDegraded || !counts || wave.waitFor !== 'healthy' || situation.paused) return { stopTimer: topic };
  const limit = degradedTimeoutOf(wave);
  const timer = timerOf(moment, topic, markOf(member.operation));
  const wake = { at: Math.max(timer.since, situation.watchingSince) + limit, timer };
  if (!isPast(moment, wake)) return { wake };
  if (!isFresh(moment, member, wake.at)) return { wake, refresh: member };
  return { reason: reason('StayedDegraded', member.name, formatDuration(limit)) };
}
