import * as z from 'zod';
import { OPERATORS, type Requirement } from '../config';
import { quoted } from '../diagnostics';
import { expecting, listOf, mapping, mustBe, oneOf, refuse, scalar } from './values';

const NAME = /^[a-z0-9](?:[\w.-]{0,61}[a-z0-9])?$/i;
const DOMAIN_PART = /^[a-z0-9](?:[a-z0-9-]*[a-z0-9])?$/;
const A_KEY = 'a label key such as env or example.com/tier';
const A_VALUE = 'one label value (up to 63 letters, digits, "-", "_" and "."; "" for an empty one)';
const A_SELECTOR = 'a selector such as env=prod or {matchLabels: {env: prod}}';

export function isLabelKey(key: string): boolean {
  const slash = key.indexOf('/');
  if (!NAME.test(key.slice(slash + 1))) return false;
  const domain = key.slice(0, slash).split('.');
  return slash < 0 || (slash <= 253 && domain.every((part) => DOMAIN_PART.test(part)));
}

export function isLabelValue(value: string): boolean {
  return value === '' || NAME.test(value);
}

/** What is wrong with the values, for the operator that they stand with. */
function faultOfValues({ operator, values }: Requirement): string | undefined {
  if (operator === 'Exists' || operator === 'DoesNotExist') {
    return values.length === 0 ? undefined : `must be left out with ${operator}. To test values, use In or NotIn.`;
  }
  if (operator === 'Gt' || operator === 'Lt') {
    return /^-?\d{1,18}$/.test(values.join()) ? undefined : `must be one integer with ${operator}, such as 3.`;
  }
  if (values.length === 0) return `must have at least one value with ${operator}. To test the key only, use Exists.`;
  const invalid = values.find((value) => !isLabelValue(value));
  return invalid && `holds ${quoted(invalid)}, which no label can have. Write several values as [a, b].`;
}

export const labelKey = scalar(A_KEY, (text) => (isLabelKey(text) ? text : undefined));

const expression = mapping(
  {
    key: labelKey,
    operator: oneOf(OPERATORS),
    values: listOf(
      scalar(A_VALUE, (text) => text),
      'a list of label values',
    ).nullish(),
  },
  'a mapping such as {key: env, operator: In, values: [dev]}',
).transform(({ key, operator, values }, context): Requirement => {
  const requirement = { key, operator, values: values ?? [] };
  const fault = faultOfValues(requirement);
  return fault ? refuse(context, fault, 'invalid-selector', ['values']) : requirement;
});

export const matchExpressions = listOf(expression, 'a list such as [{key: env, operator: In, values: [dev]}]');

const matchLabels = z
  .record(
    z.string(),
    scalar(A_VALUE, (text) => (isLabelValue(text) ? text : undefined)),
    expecting('a mapping such as {env: prod}'),
  )
  .transform((labels, context) =>
    Object.entries(labels).map(([key, value]): Requirement => {
      if (isLabelKey(key)) return { key, operator: 'In', values: [value] };
      return refuse(context, `is not ${A_KEY}.`, 'invalid-selector', [key]);
    }),
  );

const TERM = /^(!?) ?([^ !=<>()]+) ?(?:(==|=|!=|>|<) ?([^ !=<>()]*)| (in|notin) ?\(([^()]*)\))?$/;
const SIGNS: Record<string, Requirement['operator']> = { '!=': 'NotIn', notin: 'NotIn', '>': 'Gt', '<': 'Lt' };

function parseTerm(term: string): Requirement | undefined {
  const [, not, key, sign, value = '', word, list] = TERM.exec(term) ?? [];
  if (key === undefined || !isLabelKey(key)) return undefined;
  const relation = sign ?? word;
  if (relation === undefined) return { key, operator: not ? 'DoesNotExist' : 'Exists', values: [] };
  const values = list?.split(',').map((each) => each.trim()) ?? [value];
  const requirement = { key, operator: SIGNS[relation] ?? 'In', values };
  return not || faultOfValues(requirement) ? undefined : requirement;
}

/** The form that `kubectl -l` takes. */
const selectorText = z.string().transform((text, context) => {
  if (text.trim() === '') return refuse(context, mustBe(A_SELECTOR, null), 'invalid-selector');
  const requirements: Requirement[] = [];
  for (const term of splitTerms(text.replace(/\s+/g, ' '))) {
    const requirement = parseTerm(term);
    if (!requirement) {
      const forms = 'env=dev, env!=dev, env in (a,b), env notin (a,b), env, !env, ring>1 or ring<3';
      const message = `has the term ${quoted(term)}, which cannot be read. Join terms such as ${forms} with commas.`;
      return refuse(context, message, 'invalid-selector');
    }
    requirements.push(requirement);
  }
  return requirements;
});

/** Splits at the commas that stand outside parentheses. */
function splitTerms(text: string): string[] {
  const terms: string[] = [];
  let start = 0;
  let inList = false;
  for (const { 0: mark, index } of `${text}),`.matchAll(/[(),]/g)) {
    if (mark !== ',') inList = mark === '(';
    else if (!inList) {
      terms.push(text.slice(start, index).trim());
      start = index + 1;
    }
  }
  return terms;
}

const selectorFields = mapping(
  { matchLabels: matchLabels.optional(), matchExpressions: matchExpressions.optional() },
  A_SELECTOR,
).transform((fields) => [...(fields.matchLabels ?? []), ...(fields.matchExpressions ?? [])]);

export const selector = z.union([selectorText, selectorFields], expecting(A_SELECTOR));

export const clusters = mapping({ selector }, 'a mapping such as {selector: env=prod}').transform(
  (fields) => fields.selector,
);
