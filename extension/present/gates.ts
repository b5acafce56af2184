/** A wave's failure budget, bake and checks, in words. */
import type { CheckView, WaveView } from '../../server/contract/set-view';
import { count, duration, plural } from './format';

const URGENCY: CheckView['state'][] = ['failed', 'asking', 'idle', 'passed'];

/** For a wave's members and for a check's answers alike. `failures` is undefined where there is no count to give. */
export function allowance(failures: number | undefined, limit: number): string {
  if (failures === undefined) return `${plural(limit, 'failure')} allowed`;
  if (failures > limit) return `${plural(failures, 'failure')}, ${limit > 0 ? `only ${count(limit)}` : 'none'} allowed`;
  return `${count(failures)} of ${plural(limit, 'failure')} allowed`;
}

/** Undefined for a wave that may carry no failure. The failures of hidden Applications cannot be counted. */
export function budgetOf({ maxFailures, applications, hidden, state }: WaveView): string | undefined {
  if (maxFailures === 0) return undefined;
  if (hidden > 0 || state === 'idle' || state === 'pending') return allowance(undefined, maxFailures);
  return allowance(applications.filter((application) => application.state === 'failed').length, maxFailures);
}

/** It runs, and waits for its bake or for a check. */
export function isAtGate({ state, bakeEndsAt, checks }: Pick<WaveView, 'state' | 'bakeEndsAt' | 'checks'>): boolean {
  return state === 'running' && (bakeEndsAt !== undefined || checks.some((check) => check.state === 'asking'));
}

/** What an answer must be to pass. */
export function thresholdOf({ kind, min, max }: CheckView): string {
  if (kind === 'webhook') return 'HTTP 2xx, not 202';
  if (min !== undefined && max !== undefined) return `${min} to ${max}`;
  if (min !== undefined) return `At least ${min}`;
  return max === undefined ? 'Any value' : `At most ${max}`;
}

export function kindOf({ kind }: CheckView): string {
  return kind === 'prometheus' ? 'Prometheus' : kind;
}

export function bakeLength(seconds: number): string {
  return duration(Math.ceil(seconds) * 1000).replace(/ 0[smh]$/, '');
}

/** In milliseconds. The browser's clock may differ from the backend's, so it is kept within the bake. */
export function bakeLeft(endsAt: string, seconds: number, now: number): number {
  return Math.min(Math.max(0, Date.parse(endsAt) - now), seconds * 1000);
}

/** Those that need attention most, in their own order. */
export function mostUrgent(checks: CheckView[], room: number): CheckView[] {
  const kept = [...checks].sort((a, b) => URGENCY.indexOf(a.state) - URGENCY.indexOf(b.state)).slice(0, room);
  return checks.filter((check) => kept.includes(check));
}

/** A line for each thing that stands before or after a previewed wave's syncs. */
export function gateLines({ checks, bakeSeconds }: Pick<WaveView, 'checks' | 'bakeSeconds'>): [string, string][] {
  const those = (when: CheckView['when']): string[] =>
    checks
      .filter((check) => check.when === when)
      .map((check) => {
        const threshold = check.kind === 'webhook' ? '' : ` (${thresholdOf(check).toLowerCase()})`;
        return `${kindOf(check)} ${check.endpoint}${threshold}`;
      });
  const bake = bakeSeconds > 0 ? [`bake for ${bakeLength(bakeSeconds)}`] : [];
  const lines: [string, string][] = [
    ['Before', those('before').join(', ')],
    ['After', [...bake, ...those('after')].join(', ')],
  ];
  return lines.filter(([, text]) => text !== '');
}
