import type { Amount, Diagnostic, Policy, Rule } from '../config/config';
import { describeSome, diagnosticAt, quoted } from '../config/diagnostics';
import { formatDuration } from '../config/duration';
import type { WaveSettings } from './plan';

const DEFAULT_TIMEOUT = 30 * 60_000;

/** Each setting that a rule gives to its wave, spelt so that equal values read alike. */
const SPELLINGS: Record<string, (rule: Rule) => string | undefined> = {
  name: ({ name }) => name && quoted(name),
  maxParallel: ({ maxParallel: amount }) => amount && ('count' in amount ? `${amount.count}` : `${amount.percent}%`),
  waitFor: ({ waitFor }) => waitFor,
  timeout: ({ timeout }) => (timeout === undefined ? undefined : formatDuration(timeout)),
  approval: ({ approval }) => approval?.toString(),
};

/** The settings of the wave of this weight and size: from its rules, else the policy, else the defaults. */
export function settingsOf(weight: number, size: number, rules: readonly Rule[], policy: Policy): WaveSettings {
  const own = rules.filter((rule) => rule.weight === weight);
  const given = <Key extends keyof Rule>(key: Key): Rule[Key] | undefined =>
    own.find((rule) => rule[key] !== undefined)?.[key];
  return {
    name: given('name') ?? `wave ${weight}`,
    weight,
    maxParallel: countOf(given('maxParallel') ?? policy.maxParallel ?? { percent: 100 }, size),
    waitFor: given('waitFor') ?? policy.waitFor ?? 'healthy',
    timeout: given('timeout') ?? policy.timeout ?? DEFAULT_TIMEOUT,
    approval: given('approval') ?? policy.approval ?? false,
    maxFailures: 0,
    bake: 0,
    before: [],
    after: [],
  };
}

function countOf(amount: Amount, size: number): number {
  return 'count' in amount ? amount.count : Math.max(1, Math.floor((amount.percent * size) / 100));
}

export function conflictingSettings(rules: readonly Rule[]): Diagnostic[] {
  const conflicts = Object.entries(SPELLINGS).flatMap(([setting, spell]) => {
    const firstOfWeight = new Map<number, Rule>();
    return rules.flatMap((rule) => {
      if (spell(rule) === undefined) return [];
      const first = firstOfWeight.get(rule.weight) ?? rule;
      firstOfWeight.set(rule.weight, first);
      return spell(first) === spell(rule) ? [] : [{ setting, spell, first, rule }];
    });
  });
  return describeSome(conflicts, ({ setting, spell, first, rule }) => {
    const text =
      `rules ${first.position} and ${rule.position} form one wave, of weight ${rule.weight}, but set ${setting} to ` +
      `${spell(first) ?? ''} and ${spell(rule) ?? ''}. Set it on one of them, or give them different weights.`;
    return diagnosticAt(rule.place, 'error', 'conflicting-settings', text);
  });
}
