import type { Check, Policy, Rule } from '../config/config';
import { formatDuration } from '../config/duration';
import type { Placement, Wave } from '../plan/plan';
import { spellAmount } from '../plan/settings';
import type { SetPlan } from './plan-sets';
import { printable } from './printable';

function printed(lines: readonly string[]): string {
  return `${lines.map(printable).join('\n')}\n`;
}

export function plansAsJson(plans: readonly SetPlan[]): string {
  const namesIn = (placements: readonly Placement[]): string[] => placements.map(({ member }) => member.name);
  const sets = plans.map(({ name, managed, waves, leftOut, diagnostics }) => ({
    name,
    managed,
    waves: waves.map((wave) => ({ weight: wave.weight, name: wave.name, applications: namesIn(wave.placements) })),
    leftOut: namesIn(leftOut),
    diagnostics: diagnostics.map(({ severity, code, message }) => ({ severity, code, message })),
  }));
  return printed(JSON.stringify({ sets }, null, 2).split('\n'));
}

export function plansAsText(plans: readonly SetPlan[]): string {
  return plans.map((plan) => printed(linesOf(plan))).join('\n');
}

function linesOf(plan: SetPlan): string[] {
  const { name, config, waves, leftOut, diagnostics } = plan;
  return [
    `${name}: ${summaryOf(plan)}`,
    ...(config ? policyLines(config.policy) : []),
    ...waves.flatMap((wave) => [
      '',
      `  ${headingOf(wave)}`,
      ...termsOf(wave, config?.rules ?? []),
      ...rowsOf(wave.placements),
    ]),
    ...(leftOut.length > 0 ? ['', '  left out', ...rowsOf(leftOut)] : []),
    ...(diagnostics.length > 0 ? [''] : []),
    ...diagnostics.map(({ severity, code, message }) => `  ${severity} [${code}] ${message}`),
  ];
}

function summaryOf({ managed, waves, leftOut, diagnostics }: SetPlan): string {
  if (!managed) return 'not managed (no rule in argocd-waves.io/syncset and no field in argocd-waves.io/policy)';
  if (diagnostics.some(({ severity }) => severity === 'error')) return 'invalid, so no rollout would start';
  const placed = waves.reduce((sum, { placements }) => sum + placements.length, 0);
  const summary = `${counted(placed, 'Application')} in ${counted(waves.length, 'wave')}`;
  return leftOut.length > 0 ? `${summary}, ${leftOut.length} left out` : summary;
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

function policyLines({ onFailure, selfHeal, notify = [] }: Policy): string[] {
  return [
    ...(onFailure === 'rollback' ? ['  on failure: roll back'] : []),
    ...(selfHeal === undefined ? [] : [`  self-heal: ${selfHeal ? 'on' : 'off'}`]),
    ...(notify.length > 0 ? [`  notify: ${notify.join(', ')}`] : []),
  ];
}

function headingOf(wave: Wave): string {
  const { name, weight, maxParallel, waitFor, timeout, approval, maxFailures, bake, placements } = wave;
  if (placements.length === 0) return `${name} (weight ${weight}): empty`;
  const settings = [
    ...(approval ? ['after approval'] : []),
    maxParallel >= placements.length ? 'all at once' : `${maxParallel} at a time`,
    `until ${waitFor}`,
    `timeout ${formatDuration(timeout)}`,
    ...(maxFailures > 0 ? [`${maxFailures} may fail`] : []),
    ...(bake > 0 ? [`bake ${formatDuration(bake)}`] : []),
  ];
  return `${name} (weight ${weight}): ${settings.join(', ')}`;
}

/** A line for each cap and each check. */
function termsOf({ weight, before, after }: Wave, rules: readonly Rule[]): string[] {
  const caps = rules
    .filter((rule) => rule.weight === weight && rule.maxTargets)
    .map(({ position, maxTargets, spreadBy }) => {
      const spread = spreadBy === undefined ? '' : `, spread by ${spreadBy}`;
      return `cap: rule ${position} takes ${spellAmount(maxTargets) ?? ''}${spread}`;
    });
  return [
    ...caps,
    ...before.map((check) => `before: ${spellCheck(check)}`),
    ...after.map((check) => `after: ${spellCheck(check)}`),
  ].map((line) => `    ${line}`);
}

function spellCheck(check: Check): string {
  const { kind, endpoint, interval, timeout, failureLimit } = check;
  const terms = [`${kind} ${endpoint}`, `every ${formatDuration(interval)}`, `timeout ${formatDuration(timeout)}`];
  if (failureLimit > 0) terms.push(`${counted(failureLimit, 'answer')} may fail`);
  if (check.kind === 'webhook') return terms.join(', ');
  if (check.min !== undefined) terms.push(`min ${check.min}`);
  if (check.max !== undefined) terms.push(`max ${check.max}`);
  return `${terms.join(', ')}: ${check.query.replace(/\s*\n\s*/g, ' ')}`;
}

function rowsOf(placements: readonly Placement[]): string[] {
  const width = placements.reduce((widest, { member }) => Math.max(widest, member.name.length), 0);
  return placements.map(({ member, placedBy }) => `    ${member.name.padEnd(width)}  ${placedBy}`);
}
