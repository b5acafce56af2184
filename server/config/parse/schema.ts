import * as z from 'zod';
import type { Policy, Selection } from '../config';
import { approval } from './approval';
import { checks, endpointNames } from './check';
import { dependsOn, group, lanes } from './relations';
import { clusters, labelKey, matchExpressions, selector } from './selector';
import {
  amount,
  amountOrZero,
  duration,
  durationOrZero,
  expecting,
  flag,
  integer,
  mapping,
  oneOf,
  parseInteger,
  pattern,
  refuse,
  scalar,
  waveName,
} from './values';

export const AFFINITY_WRAPPER = 'preferredDuringSchedulingIgnoredDuringExecution';

const waveOptions = {
  maxParallel: amount.optional(),
  waitFor: oneOf(['applied', 'synced', 'healthy']).optional(),
  timeout: duration.optional(),
  degradedTimeout: duration.optional(),
  approval: approval.optional(),
  maxFailures: amountOrZero.optional(),
  bake: durationOrZero.optional(),
  before: checks.optional(),
  after: checks.optional(),
};

export const ruleSchema = mapping(
  {
    matches: pattern.optional(),
    selector: selector.optional(),
    matchExpressions: matchExpressions.optional(),
    preference: selector.optional(),
    clusters: clusters.optional(),
    maxTargets: amount.optional(),
    spreadBy: labelKey.optional(),
    weight: integer.optional(),
    name: waveName.optional(),
    optional: flag.optional(),
    ...waveOptions,
  },
  'a mapping such as {matches: .*-dev, weight: 1}',
).transform(({ selector = [], matchExpressions = [], preference = [], ...rest }, context) => {
  if (rest.spreadBy !== undefined && !rest.maxTargets) {
    return refuse(context, 'has no effect without maxTargets. Add maxTargets, or remove it.', undefined, ['spreadBy']);
  }
  return { ...rest, requirements: [...selector, ...matchExpressions, ...preference] };
});

/** The key that a node affinity has around its list. What it holds is read as the rules. */
export const wrapperSchema = mapping(
  { [AFFINITY_WRAPPER]: z.union([z.array(z.unknown()), z.looseObject({})], expecting('a list of rules')) },
  'a mapping',
);

const defer = mapping(
  { selector: selector.optional(), clusters: clusters.optional() },
  'a mapping such as {selector: drained=true} or {clusters: {selector: drained=true}}',
).transform(({ selector: requirements = [], ...rest }, context): Selection => {
  if (requirements.length > 0 || rest.clusters?.length) return { requirements, ...rest };
  const text = 'has no condition, so it would set every Application aside. Give it a selector, or remove it.';
  return refuse(context, text, 'invalid-selector');
});

export const policySchema: z.ZodType<Policy> = mapping(
  {
    mode: oneOf(['auto', 'manual', 'observe']).default('auto'),
    unmatched: scalar('an integer weight or never', (text) =>
      text === 'never' ? text : parseInteger(text),
    ).optional(),
    prune: flag.optional(),
    selfHeal: flag.optional(),
    newHooks: oneOf(['prove', 'ignore']).optional(),
    onFailure: oneOf(['stop', 'rollback']).default('stop'),
    onNewChange: oneOf(['finish', 'restart']).default('finish'),
    deletion: oneOf(['allAtOnce', 'reverse']).optional(),
    defer: defer.optional(),
    notify: endpointNames.optional(),
    group: group.optional(),
    dependsOn: dependsOn.optional(),
    lanes: lanes.optional(),
    ...waveOptions,
  },
  'a mapping such as {unmatched: never}',
);
