import type { Amount, Config, Diagnostic, Policy, Rule } from '../config/config';
import { describeSome, diagnosticAt, quoted } from '../config/diagnostics';
import { formatDuration } from '../config/duration';
import type { WaveSettings } from './plan';

export const DEFAULT_TIMEOUT = 30 * 60_000;

/** Each setting that a rule gives to its wave, spelt so that equal values read alike. */
const SPELLINGS: Record<string, (rule: Rule) => string | undefined> = {
  name: ({ name }) => name && quoted(name),
  maxParallel: ({ maxParallel }) => spellAmount(maxParallel),
  waitFor: ({ waitFor }) => waitFor,
  timeout: ({ timeout }) => spellDuration(timeout),
  approval: ({ approval }) => approval?.toString(),
  maxFailures: ({ maxFailures }) => spellAmount(maxFailures),
  bake: ({ bake }) => spellDuration(bake),
  before: ({ before }) => before && JSON.stringify(before),
  after: ({ after }) => after && JSON.stringify(after),
};

export function spellAmount(amount: Amount | undefined): string | undefined {
  return amount && ('count' in amount ? `${amount.count}` : `${amount.percent}%`);
}

function spellDuration(milliseconds: number | undefined): string | undefined {
  return milliseconds === undefined ? undefined : formatDuration(milliseconds);
}

/** The settings of the wave of this weight and size: from its rules, else the policy, else the defaults. */
export function settingsOf(weight: number, size: number, rules: readonly Rule[], policy: Policy): WaveSettings {
  const own = rules.filter((rule) => rule.weight === weight);
  const given = <Key extends keyof Rule>(key: Key): Rule[Key] | undefined =>
    own.find((rule) => rule[key] !== undefined)?.[key];
  const bake = given('bake') ?? policy.bake ?? 0;
  return {
    name: given('name') ?? `wave ${weight}`,
    weight,
    maxParallel: countOf(given('maxParallel') ?? policy.maxParallel ?? { percent: 100 }, size, 1),
    waitFor: bake > 0 ? 'healthy' : (given('waitFor') ?? policy.waitFor ?? 'healthy'),
    timeout: given('timeout') ?? policy.timeout ?? DEFAULT_TIMEOUT,
    approval: given('approval') ?? policy.approval ?? false,
    maxFailures: countOf(given('maxFailures') ?? policy.maxFailures ?? { count: 0 }, size, 0),
    bake,
    before: given('before') ?? policy.before ?? [],
    after: given('after') ?? policy.after ?? [],
  };
}

/** A percentage rounds down, but not below `least`. */
export function countOf(amount: Amount, size: number, least: number): number {
  return 'count' in amount ? amount.count : Math.max(least, Math.floor((amount.percent * size) / 100));
}

export function overruledWaitFor(waves: readonly WaveSettings[], { rules, policy }: Config): Diagnostic[] {
  const own = new Map(rules.flatMap(({ weight, waitFor }) => (waitFor ? [[weight, waitFor]] : [])));
  const overruled = waves.flatMap(({ name, weight, bake }) => {
    const written = own.get(weight) ?? policy.waitFor ?? 'healthy';
    return bake > 0 && written !== 'healthy' ? [{ name, written }] : [];
  });
  return describeSome(overruled, ({ name, written }) => ({
    severity: 'warning',
    code: 'bake-needs-health',
    message:
      `${name} bakes, so it waits until healthy, and "waitFor: ${written}" has no effect there. ` +
      'Give that wave "waitFor: healthy" or "bake: 0s".',
  }));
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
    const isList = setting === 'before' || setting === 'after';
    const values = isList ? 'different checks' : `${spell(first) ?? ''} and ${spell(rule) ?? ''}`;
    const text =
      `rules ${first.position} and ${rule.position} form one wave, of weight ${rule.weight}, but set ${setting} to ` +
      `${values}. Set it on one of them, or give them different weights.`;
    return diagnosticAt(rule.place, 'error', 'conflicting-settings', text);
  });
}
