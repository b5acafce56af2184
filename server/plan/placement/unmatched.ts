import type { Member } from '../../argocd/application/member';
import { SYNC_WAVE } from '../../argocd/objects';
import { POLICY_ANNOTATION } from '../../config/config';
import type { Config, Diagnostic, Policy, Rule, WaveOptions } from '../../config/config';
import { quoted } from '../../config/diagnostics';
import { parseInteger } from '../../config/parse/values';
import { about } from './naming';
import type { Placement, Wave } from './plan';

/** Where a member goes that no rule matches. Without a weight it is left out. */
export interface Fallback extends Placement {
  from: 'policy' | 'sync-wave' | 'default';
  weight?: number;
}

/** Beside a selector or a gate, a slip in a label or a name must not send an Application first, past every gate. */
export function fallbacksOf({ rules, policy }: Config): (member: Member) => Fallback {
  const isGated = ({ approval, bake, before, after }: WaveOptions): boolean =>
    Boolean(approval || bake || before?.length || after?.length);
  const isPlain = (rule: Rule): boolean =>
    rule.requirements.length === 0 && !rule.clusters && !rule.maxTargets && !isGated(rule) && !isGated(policy);
  const byDefault = rules.every(isPlain) ? 0 : undefined;
  return (member) => fallbackFor(member, policy, byDefault);
}

function fallbackFor(member: Member, { unmatched }: Policy, byDefault: number | undefined): Fallback {
  if (unmatched !== undefined) {
    const weight = unmatched === 'never' ? undefined : unmatched;
    return { member, from: 'policy', weight, placedBy: `no match found (unmatched: ${unmatched})` };
  }
  if (member.syncWave === undefined) {
    return { member, from: 'default', weight: byDefault, placedBy: 'no match found', isDefault: true };
  }
  // Argo CD takes a sync-wave that it cannot read as 0. Here that could send production first.
  const weight = parseInteger(member.syncWave);
  const placedBy = `its sync-wave annotation${weight === undefined ? ', which is not an integer' : ''}`;
  return { member, from: 'sync-wave', weight, placedBy };
}

export function diagnoseUnmatched(
  config: Config,
  fallbacks: readonly Fallback[],
  waves: readonly Wave[],
): Diagnostic[] {
  const { unmatched } = config.policy;
  const from = (source: Fallback['from']): Fallback[] => fallbacks.filter((fallback) => fallback.from === source);
  const noMatch = (found: readonly Fallback[], outcome: string): Diagnostic[] =>
    about(found, 'info', 'no-match', (names) => `${names}: no match found, so ${outcome}.`);

  const unreadable = from('sync-wave').filter(({ weight }) => weight === undefined);
  // With no rules at all, the annotation is the chosen way to order and no fallback.
  const annotated = config.rules.length > 0 ? from('sync-wave').filter(({ weight }) => weight !== undefined) : [];
  const first = waves.find(({ placements }) => placements.length > 0);
  const atZero = from('default').filter(({ weight }) => weight !== undefined);
  const leftOut = from('default').filter(({ weight }) => weight === undefined);
  const leading = [...atZero, ...annotated].filter(({ weight }) => weight === first?.weight && first !== waves.at(-1));
  return [
    ...about(unreadable, 'error', 'invalid-sync-wave', (names) => {
      const value = quoted(unreadable[0]?.member.syncWave ?? '');
      return (
        `The ${SYNC_WAVE} annotation of ${names} is not an integer (${value}), and no rule gives a weight instead. ` +
        `Correct it, add a rule, or set unmatched in ${POLICY_ANNOTATION}.`
      );
    }),
    ...about(
      leading,
      'warning',
      'unmatched-first',
      (names) =>
        `${names} will go first, at weight ${first?.weight ?? 0}, although no rule says so. ` +
        `Add a rule, or set unmatched to a weight or to never in ${POLICY_ANNOTATION}.`,
    ),
    ...about(
      leftOut,
      'warning',
      'unmatched-left-out',
      (names) =>
        `${names}: no match found, so left out and never synced. ` +
        `Correct the labels or the rules, or set unmatched to a weight or to never in ${POLICY_ANNOTATION}.`,
    ),
    ...noMatch(atZero, 'the weight is 0'),
    ...noMatch(annotated, 'the sync-wave annotation gives the weight'),
    ...noMatch(
      from('policy'),
      unmatched === 'never' ? 'left out (unmatched: never)' : `the weight is ${unmatched ?? 0} (unmatched)`,
    ),
  ];
}
