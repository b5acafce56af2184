import * as z from 'zod';
import type { DependsOn, Per, Policy } from '../config';
import { distinctDependencies } from '../dependencies';
import { labelKey } from './selector';
import { expecting, listOf, mapping, mustBe, oneOf, parseInteger, refuse, scalar } from './values';

/** The fields that tie a set to others, or split it. */

const MOST_DEPENDENCIES = 100;
const LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
const GROUP_NAME = new RegExp(`^${LABEL}$`);
const SET_NAME = new RegExp(`^${LABEL}(\\.${LABEL})*$`);

const A_GROUP_NAME = 'a name of up to 63 lower-case letters, digits and "-"';
const A_SET_NAME = 'the name of an ApplicationSet';

export const groupName = scalar(A_GROUP_NAME, (text) =>
  text.length <= 63 && GROUP_NAME.test(text) ? text : undefined,
);

const count = scalar('a count from 1', (text) => {
  const value = parseInteger(text) ?? 0;
  return value >= 1 ? value : undefined;
});

export const group: z.ZodType<NonNullable<Policy['group']>> = z.union(
  [
    mapping({ name: groupName, sets: count.optional() }, 'a mapping such as {name: platform, sets: 3}'),
    groupName.transform((name) => ({ name })),
  ],
  expecting('a name, or a mapping such as {name: platform, sets: 3}'),
);

const setName = scalar(A_SET_NAME, (text) => text)
  .transform((text, context) => {
    if (text.length <= 253 && SET_NAME.test(text)) return text;
    let hint = '';
    if (/[,\s]/.test(text.trim())) hint = ' For several, write a list: [a, b].';
    else if (text.includes('/')) hint = ' Only a set of the same namespace can be named, so leave the namespace out.';
    return refuse(context, mustBe(A_SET_NAME, text) + hint);
  })
  .meta({ description: A_SET_NAME });

const per: z.ZodType<Per> = z.union(
  [mapping({ label: labelKey }, 'a mapping such as {label: env}'), oneOf(['cluster'])],
  expecting('cluster, or a mapping such as {label: env}'),
);

const A_DEPENDENCY = `${A_SET_NAME}, or a mapping such as {set: database, per: cluster}`;

const dependency: z.ZodType<DependsOn> = z.union(
  [mapping({ set: setName, per: per.optional() }, A_DEPENDENCY), setName.transform((set) => ({ set }))],
  expecting(A_DEPENDENCY),
);

export const dependsOn = listOf(dependency, `${A_DEPENDENCY}, or a list of those`).transform((all, context) =>
  all.length <= MOST_DEPENDENCIES
    ? distinctDependencies(all)
    : refuse(context, `has ${all.length} names, and the limit is ${MOST_DEPENDENCIES}.`),
);

const laneKey: z.ZodType<Per> = z.union(
  [
    mapping({ label: labelKey }, 'a mapping such as {label: service}'),
    labelKey.transform((label) => (label === 'cluster' ? label : { label })),
  ],
  expecting('cluster, or a label key such as service'),
);

export const lanes = mapping({ by: laneKey, maxParallel: count.optional() }, 'a mapping such as {by: service}');
