import * as z from 'zod';
import type { Approvers } from '../config';
import { expecting, listOf, mapping, mustBe, parseFlag, parseInteger, refuse, scalar } from './values';

const MOST_APPROVERS = 10;
const MOST_GROUPS = 20;
const A_MAPPING = 'a mapping such as {groups: [sre], count: 2}';
const AN_APPROVAL = `true, false, or ${A_MAPPING}`;
const A_GROUP = 'the name of a group, of up to 253 characters';

const groupName = scalar(A_GROUP, (text) => (/^\P{Cc}{1,253}$/u.test(text.trim()) ? text.trim() : undefined));

const groups = listOf(groupName, `${A_GROUP}, or a list of those`).transform((names, context) => {
  if (names.length === 0) return refuse(context, 'is empty, so nobody could approve. Name a group, or remove it.');
  if (names.length > MOST_GROUPS) return refuse(context, `has ${names.length} names, and the limit is ${MOST_GROUPS}.`);
  // An LDAP name has commas too, but no part without a "=".
  const joined = names.find((name) => name.includes(',') && !name.includes('='));
  if (joined !== undefined) return refuse(context, `${mustBe(A_GROUP, joined)} For several, write a list: [a, b].`);
  return [...new Set(names)].sort();
});

const count = scalar(`a count from 1 to ${MOST_APPROVERS}`, (text) => {
  const value = parseInteger(text) ?? 0;
  return value >= 1 && value <= MOST_APPROVERS ? value : undefined;
});

const approvers = mapping({ groups: groups.optional(), count: count.optional() }, A_MAPPING).transform(
  ({ groups = [], count = 1 }): true | Approvers => (groups.length === 0 && count === 1 ? true : { groups, count }),
);

export const approval: z.ZodType<boolean | Approvers> = z.union(
  [approvers, scalar(AN_APPROVAL, parseFlag)],
  expecting(AN_APPROVAL),
);
