import { textAt, valueAt } from '../common/fields';
import { formatDuration, parseGoDuration } from '../config/duration';
import { syncPolicyPaths } from './templates';
import { warning, type Finding } from './translation';

/** Argo CD's own. */
const BACKOFF = { duration: 5000, factor: 2, maxDuration: 180_000 };
const MOST_COUNTED = 100_000;

/** A member fails at our `timeout`, even if Argo CD would still try its sync again. */
export function retryWarnings(set: unknown, timeout: number): Finding[] {
  return syncPolicyPaths(set).flatMap((syncPolicy) => {
    const path = [...syncPolicy, 'retry'];
    const pauses = pausesOf(valueAt(set, path));
    if (!(pauses >= timeout)) return [];
    const span = Number.isFinite(pauses)
      ? `pause for ${formatDuration(Math.ceil(pauses / 60_000) * 60_000)} in all`
      : 'never end';
    const text =
      `The timeout is too short: these retries ${span}, but an Application has failed after ` +
      `${formatDuration(timeout)}, which stops the rollout. Set a longer timeout in the policy, or lower retry.limit.`;
    return warning('short-timeout', path, text);
  });
}

/** In milliseconds. Argo CD counts a retry before it waits for it, so even the first pause has the factor in it. */
function pausesOf(retry: unknown): number {
  const limit = Number(textAt(retry, ['limit']) ?? 0);
  if (limit < 0) return Infinity;
  const factor = Number(textAt(retry, ['backoff', 'factor']) ?? BACKOFF.factor);
  const durationOf = (field: 'duration' | 'maxDuration'): number => {
    const text = textAt(retry, ['backoff', field]) ?? '';
    return parseGoDuration(/^\d+$/.test(text) ? `${text}s` : text) ?? BACKOFF[field];
  };
  const [first, longest] = [durationOf('duration'), durationOf('maxDuration') || Infinity];
  let total = 0;
  for (let count = 1; count <= Math.min(limit, MOST_COUNTED); count++) {
    total += Math.min(first * factor ** count, longest);
  }
  return total;
}
