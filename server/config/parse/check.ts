import * as z from 'zod';
import type { Check } from '../config';
import { parseDuration } from '../duration';
import { faultOfQuery, LONGEST_QUERY } from '../query';
import { duration, listOf, mapping, mustBe, parseInteger, refuse, scalar } from './values';

export const ENDPOINT_NAME = /^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$/;

/** A URL may hold a token, and a message goes to logs and Events, so text with one of these is not repeated. */
const URL_SIGN = /[/:@?]/;
const MOST_ITEMS = 10;
const SHORTEST_INTERVAL = 1000;
const DEFAULTS = {
  webhook: { interval: 10_000, timeout: 30 * 60_000 },
  prometheus: { interval: 30_000, timeout: 5 * 60_000 },
};

const A_NAME = 'the name that the operator gave an endpoint (up to 63 letters, digits, "-", "_" and ".")';
const A_CHECK = 'a check such as {webhook: NAME}, with the name that the operator gave the endpoint';
const A_QUERY = 'a PromQL expression (in single quotes if it starts with "{")';

const endpoint = scalar(A_NAME, (text) => text)
  .transform((text, context) => {
    if (ENDPOINT_NAME.test(text)) return text;
    if (!URL_SIGN.test(text)) return refuse(context, mustBe(A_NAME, text));
    const fix = "The operator names endpoints in the backend's configuration (--config): write one of those names.";
    return refuse(context, `must be a name, not a URL. ${fix}`, 'endpoint-url');
  })
  .meta({ description: A_NAME });

const query = scalar(A_QUERY, (text) => text.trim())
  .transform((text, context) => {
    const fault = faultOfQuery(text);
    return fault ? refuse(context, fault, 'invalid-query') : text;
  })
  .meta({ description: 'a PromQL expression', maxLength: LONGEST_QUERY });

const bound = scalar('a number such as 0.01, -3 or 1e6', (text) => {
  const value = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text.trim()) ? Number(text) : NaN;
  return Number.isFinite(value) ? value + 0 : undefined; // The addition turns -0 into 0.
});

const interval = scalar('a duration of at least 1s, such as 30s or 5m', (text) => {
  const milliseconds = parseDuration(text.trim()) ?? 0;
  return milliseconds >= SHORTEST_INTERVAL ? Math.ceil(milliseconds) : undefined;
});

const failureLimit = scalar('a count from 0', (text) => {
  const count = parseInteger(text) ?? -1;
  return count >= 0 ? count : undefined;
});

export const checkSchema = mapping(
  {
    webhook: endpoint.optional(),
    prometheus: endpoint.optional(),
    query: query.optional(),
    min: bound.optional(),
    max: bound.optional(),
    interval: interval.optional(),
    timeout: duration.optional(),
    failureLimit: failureLimit.optional(),
  },
  A_CHECK,
).transform((fields, context): Check => {
  const invalid = (text: string, ...path: string[]): never => refuse(context, text, 'invalid-check', path);
  const { webhook, prometheus, query, min, max, failureLimit = 0 } = fields;
  const defaults = DEFAULTS[webhook === undefined ? 'prometheus' : 'webhook'];
  const { interval = defaults.interval, timeout = defaults.timeout } = fields;
  const terms = { interval, timeout, failureLimit };

  if (webhook !== undefined) {
    if (prometheus !== undefined) return invalid('has both webhook and prometheus. Start a second check with "- ".');
    const stray = (['query', 'min', 'max'] as const).find((field) => fields[field] !== undefined);
    if (stray) return invalid('is for a prometheus check. A webhook is judged by its status: remove it.', stray);
    return { kind: 'webhook', endpoint: webhook, ...terms };
  }
  if (prometheus === undefined) return invalid('names no endpoint. Give it "webhook: NAME" or "prometheus: NAME".');
  if (query === undefined) return invalid(mustBe('a PromQL expression', undefined), 'query');
  if (min === undefined && max === undefined) return invalid('has no threshold. Give it min, max or both.');
  if (min !== undefined && max !== undefined && min > max) {
    return invalid(`is above max (${min} > ${max}), so no value could pass. Swap them.`, 'min');
  }
  const range = { ...(min !== undefined && { min }), ...(max !== undefined && { max }) };
  return { kind: 'prometheus', endpoint: prometheus, query, ...range, ...terms };
});

function shortList<Item>(item: z.ZodType<Item>, expected: string, items: string): z.ZodType<Item[]> {
  return listOf(item, expected).transform((list, context) => {
    if (list.length <= MOST_ITEMS) return list;
    return refuse(context, `has ${list.length} ${items}, and the limit is ${MOST_ITEMS}. Remove some.`);
  });
}

export const checks = shortList(checkSchema, `${A_CHECK}, or a list of checks ([] for none)`, 'checks');

export const endpointNames = shortList(endpoint, `${A_NAME}, or a list of names`, 'names').transform((names) => [
  ...new Set(names),
]);
