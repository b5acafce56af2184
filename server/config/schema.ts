import * as z from 'zod';
import type { Policy } from './config';
import { matchExpressions, selector } from './selector';
import { amount, duration, expecting, flag, integer, mapping, oneOf, parseInteger, pattern, scalar } from './values';
import { waveName } from './values';

export const AFFINITY_WRAPPER = 'preferredDuringSchedulingIgnoredDuringExecution';

const waveOptions = {
  maxParallel: amount.optional(),
  waitFor: oneOf(['applied', 'synced', 'healthy']).optional(),
  timeout: duration.optional(),
  approval: flag.optional(),
};

export const ruleSchema = mapping(
  {
    matches: pattern.optional(),
    selector: selector.optional(),
    matchExpressions: matchExpressions.optional(),
    preference: selector.optional(),
    weight: integer.optional(),
    name: waveName.optional(),
    ...waveOptions,
  },
  'a mapping such as {matches: .*-dev, weight: 1}',
).transform(({ selector = [], matchExpressions = [], preference = [], ...rest }) => ({
  ...rest,
  requirements: [...selector, ...matchExpressions, ...preference],
}));

/** The key that a node affinity has around its list. What it holds is read as the rules. */
export const wrapperSchema = mapping(
  { [AFFINITY_WRAPPER]: z.union([z.array(z.unknown()), z.looseObject({})], expecting('a list of rules')) },
  'a mapping',
);

export const policySchema: z.ZodType<Policy> = mapping(
  {
    mode: oneOf(['auto', 'manual', 'observe']).default('auto'),
    unmatched: scalar('an integer weight or never', (text) =>
      text === 'never' ? text : parseInteger(text),
    ).optional(),
    prune: flag.optional(),
    onFailure: oneOf(['stop', 'rollback']).default('stop'),
    onNewChange: oneOf(['finish', 'restart']).default('finish'),
    ...waveOptions,
  },
  'a mapping such as {unmatched: never}',
);
