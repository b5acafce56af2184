import { markOf } from '../argocd/operation';
import { formatDuration } from '../config/duration';
import type { WaveSettings } from '../plan/plan';
import { DEFAULT_DEGRADED_TIMEOUT } from '../plan/settings';
import { isFresh, requestBarrier } from './barrier';
import { reason, type Reason } from './reasons';
import type { Seat } from './seat';
import type { Bench } from './wave';

export function degradedTimeoutOf({ degradedTimeout = DEFAULT_DEGRADED_TIMEOUT }: WaveSettings): number {
  return degradedTimeout;
}

/**
 * Degraded is often brief, so it fails a member only once it has lasted without a break. `counts` is false while its
 * health says nothing of the pins. The last word is a new comparison's, since Argo CD keeps the old one in an outage.
 */
export function failureByDegraded({ agenda, situation }: Bench, seat: Seat, counts: boolean): Reason | undefined {
  const { member, wave } = seat;
  const topic = `degraded ${member.uid}`;
  const isDegraded = member.health === 'Degraded' && !member.comparison.error?.isOutage;
  if (!isDegraded || !counts || wave.waitFor !== 'healthy' || situation.paused) {
    agenda.scratch.timers.delete(topic);
    return undefined;
  }
  const limit = degradedTimeoutOf(wave);
  const end = Math.max(agenda.since(topic, markOf(member.operation)), situation.watchingSince) + limit;
  if (!agenda.hasCome(end)) return undefined;
  if (isFresh(agenda, member, end)) return reason('StayedDegraded', member.name, formatDuration(limit));
  requestBarrier(agenda, member, 'now');
  return undefined;
}
