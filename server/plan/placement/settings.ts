import type { Amount, Config, Diagnostic, Rule, WaveOptions } from '../../config/config';
import { describeSome, diagnosticAt, quoted } from '../../config/diagnostics';
import { formatDuration } from '../../config/duration';
import type { WaveSettings } from './plan';

export const DEFAULT_TIMEOUT = 30 * 60_000;
export const DEFAULT_DEGRADED_TIMEOUT = 2 * 60_000;

/** What one set says of one wave. */
export interface Wish extends WaveOptions {
  name?: string;
  optional?: boolean;
  set?: string;
}

type WishesAt = (weight: number) => readonly Wish[];

/** Each setting that a rule gives to its wave, spelt so that equal values read alike. */
const SPELLINGS: Record<string, (wish: Wish) => string | undefined> = {
  name: ({ name }) => name && quoted(name),
  maxParallel: ({ maxParallel }) => spellAmount(maxParallel),
  waitFor: ({ waitFor }) => waitFor,
  timeout: ({ timeout }) => spellDuration(timeout),
  degradedTimeout: ({ degradedTimeout }) => spellDuration(degradedTimeout),
  optional: ({ optional }) => optional?.toString(),
  approval: ({ approval }) => (approval === undefined ? undefined : JSON.stringify(approval)),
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

/** From the set's rules of this weight, else its policy. */
export function wishOf(weight: number, { rules, policy }: Config): Wish {
  const wishes: Wish[] = [...rules.filter((rule) => rule.weight === weight), policy];
  return Object.fromEntries(Object.keys(SPELLINGS).map((key) => [key, firstGiven(wishes, key as keyof Wish)]));
}

function firstGiven<Key extends keyof Wish>(wishes: readonly Wish[], key: Key): Wish[Key] | undefined {
  return wishes.find((wish) => wish[key] !== undefined)?.[key];
}

/** The settings of the wave of this weight and size: what its sets wish for, else the defaults. */
export function settingsOf(weight: number, size: number, wishes: readonly Wish[]): WaveSettings {
  const given = <Key extends keyof Wish>(key: Key): Wish[Key] | undefined => firstGiven(wishes, key);
  const bake = given('bake') ?? 0;
  const approval = given('approval') ?? false;
  return {
    name: given('name') ?? `wave ${weight}`,
    weight,
    maxParallel: countOf(given('maxParallel') ?? { percent: 100 }, size, 1),
    waitFor: bake > 0 ? 'healthy' : (given('waitFor') ?? 'healthy'),
    timeout: given('timeout') ?? DEFAULT_TIMEOUT,
    degradedTimeout: given('degradedTimeout'),
    approval: approval !== false,
    ...(typeof approval === 'object' && { approvers: approval }),
    maxFailures: countOf(given('maxFailures') ?? { count: 0 }, size, 0),
    bake,
    before: given('before') ?? [],
    after: given('after') ?? [],
    optional: given('optional'),
  };
}

/** Whether the wave is to watch a change after its syncs. */
export function bakesOrChecks({ bake, after }: WaveSettings): boolean {
  return bake > 0 || after.length > 0;
}

/** A percentage rounds down, but not below `least`. */
export function countOf(amount: Amount, size: number, least: number): number {
  return 'count' in amount ? amount.count : Math.max(least, Math.floor((amount.percent * size) / 100));
}

export function overruledWaitFor(waves: readonly WaveSettings[], wishesAt: WishesAt): Diagnostic[] {
  const overruled = waves.flatMap(({ name, weight, bake }) => {
    const written = bake > 0 ? firstGiven(wishesAt(weight), 'waitFor') : undefined;
    return written !== undefined && written !== 'healthy' ? [{ name, written }] : [];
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
    const text =
      `rules ${first.position} and ${rule.position} form one wave, of weight ${rule.weight}, but set ${setting} to ` +
      `${bothValues(setting, spell(first), spell(rule))}. Set it on one of them, or give them different weights.`;
    return diagnosticAt(rule.place, 'error', 'conflicting-settings', text);
  });
}

/** Two sets of a group want different things of a wave that they share. */
export function conflictingSets(waves: readonly WaveSettings[], wishesAt: WishesAt): Diagnostic[] {
  const conflicts = waves.flatMap(({ weight }) => {
    const wishes = wishesAt(weight);
    return Object.entries(SPELLINGS).flatMap(([setting, spell]) => {
      const [first, ...others] = wishes.filter((wish) => spell(wish) !== undefined);
      const other = first && others.find((wish) => spell(wish) !== spell(first));
      return other ? [{ weight, setting, spell, first, other }] : [];
    });
  });
  return describeSome(conflicts, ({ weight, setting, spell, first, other }) => ({
    severity: 'error',
    code: 'conflicting-settings',
    message:
      `${first.set ?? ''} and ${other.set ?? ''} share the wave of weight ${weight}, but set ${setting} to ` +
      `${bothValues(setting, spell(first), spell(other))}. Set it in one of them, or give them different weights.`,
  }));
}

function bothValues(setting: string, one = '', other = ''): string {
  return setting === 'before' || setting === 'after' ? 'different checks' : `${one} and ${other}`;
}
