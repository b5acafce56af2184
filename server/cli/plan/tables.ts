import { excerpt } from '../../common/text';
import type { Check, Requirement, Rule } from '../../config/config';
import { formatDuration } from '../../config/duration';
import { whoApproves } from '../../contract/approvers';
import { nameOfRule } from '../../plan/placement/matching';
import type { Placement, Wave } from '../../plan/placement/plan';
import { spellAmount } from '../../plan/placement/settings';
import { laneTitlesByMember } from './lanes';
import type { ScopePlan } from './sets';

const LONGEST_MATCHER = 80;

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** A heading and a row for each wave, with one more for each of its terms after the first. */
export function waveRows({ waves, lanes, isComplete }: ScopePlan): string[][] {
  const rows = waves.flatMap((wave) => {
    const { name, weight, waitFor, timeout, placements } = wave;
    const cells = [name, String(weight)];
    if (placements.length === 0) return [[...cells, isComplete ? 'empty' : 'not known']];
    cells.push(String(placements.length), atOnce(wave, lanes), waitFor, formatDuration(timeout));
    const [first = '', ...others] = termsOf(wave);
    return [[...cells, first], ...others.map((term) => [...cells.map(() => ''), term])];
  });
  return [['WAVE', 'WEIGHT', 'SIZE', 'AT ONCE', 'UNTIL', 'TIMEOUT', 'TERMS'], ...rows];
}

/** Each lane has the limit to itself, and a percentage comes to another number in each. */
function atOnce(wave: Wave, lanes: ScopePlan['lanes']): string {
  if (!lanes) return wave.maxParallel >= wave.placements.length ? 'all' : String(wave.maxParallel);
  const own = [...lanes.values()].flatMap(({ waves }) => waves.filter(({ weight }) => weight === wave.weight));
  if (own.every(({ maxParallel, placements }) => maxParallel >= placements.length)) return 'all';
  return `${own.some(({ maxParallel }) => maxParallel !== wave.maxParallel) ? 'up to ' : ''}${wave.maxParallel} per lane`;
}

/** In the order in which a rollout meets them. */
function termsOf({ approval, approvers, before, maxFailures, bake, after }: Wave): string[] {
  return [
    ...(approval ? [approvers ? `approval by ${whoApproves(approvers)}` : 'approval'] : []),
    ...before.map((check) => `before: ${spellCheck(check)}`),
    ...(maxFailures > 0 ? [`${maxFailures} may fail`] : []),
    ...(bake > 0 ? [`bake ${formatDuration(bake)}`] : []),
    ...after.map((check) => `after: ${spellCheck(check)}`),
  ];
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

/** A heading and a row for each Application. Its set is named only in a group, and its lane only under `lanes`. */
export function placementRows(plan: ScopePlan): string[][] {
  const { waves, leftOut, config, sets } = plan;
  const lanes = laneTitlesByMember(plan);
  const rules = new Map<string, string>();
  for (const [set, own] of config?.sets ?? []) {
    for (const rule of own.rules) rules.set(`${set} ${nameOfRule(rule)}`, `rule ${rule.position}: ${spellRule(rule)}`);
  }
  const rowsOf = (wave: string, placements: readonly Placement[]): string[][] =>
    placements.map(({ member: { name, uid, set = '' }, placedBy }) => [
      wave,
      name,
      sets ? set : '',
      lanes.get(uid) ?? '',
      rules.get(`${set} ${placedBy}`) ?? placedBy,
    ]);
  return [
    ['WAVE', 'APPLICATION', 'SET', 'LANE', 'PLACED BY'],
    ...waves.flatMap(({ name, placements }) => rowsOf(name, placements)),
    ...rowsOf('(left out)', leftOut),
  ];
}

function spellRule({ matches, requirements, clusters, maxTargets, spreadBy }: Rule): string {
  const matchers = [
    ...(matches === undefined ? [] : [`matches ${matches}`]),
    ...(requirements.length > 0 ? [`selector ${requirements.map(spellRequirement).join(',')}`] : []),
    ...(clusters ? [`clusters ${clusters.map(spellRequirement).join(',') || '{}'}`] : []),
  ].map((matcher) => excerpt(matcher, LONGEST_MATCHER));
  const cap = [
    ...(maxTargets ? [`maxTargets ${spellAmount(maxTargets) ?? ''}`] : []),
    ...(spreadBy === undefined ? [] : [`spreadBy ${spreadBy}`]),
  ];
  return [...matchers, ...cap].join(', ') || 'all that is left';
}

/** As `kubectl -l` takes it. */
function spellRequirement({ key, operator, values }: Requirement): string {
  const list = values.join(',');
  const isOne = values.length === 1;
  return {
    In: isOne ? `${key}=${list}` : `${key} in (${list})`,
    NotIn: isOne ? `${key}!=${list}` : `${key} notin (${list})`,
    Exists: key,
    DoesNotExist: `!${key}`,
    Gt: `${key}>${list}`,
    Lt: `${key}<${list}`,
  }[operator];
}
