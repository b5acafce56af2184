import * as z from 'zod';
import { objectIn } from '../contract/json';
import type { Answer } from '../engine/model/check-request';
import { describeReply, isTransient, type Post, type Reply } from './exchange';

export interface Bounds {
  min?: number;
  max?: number;
}

interface Sample {
  value: number;
  labels: Record<string, string>;
}

const NUMBER = /^([+-]?(Inf|(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?)|NaN)$/;
/** Advice on a query's style, which Prometheus 2 sends among its warnings. */
const ADVICE = /^PromQL info:/;

const point = z
  .tuple([z.number(), z.string().regex(NUMBER)])
  .transform(([, text]) => Number(text.replace('Inf', 'Infinity')));

const refusal = z.object({ status: z.literal('error'), error: z.string() });

const success = z.object({
  status: z.literal('success'),
  warnings: z.array(z.string()).nullish(),
  /** How VictoriaMetrics says what Thanos says in a warning. */
  isPartial: z.boolean().optional(),
  data: z.discriminatedUnion('resultType', [
    z.object({ resultType: z.literal('scalar'), result: point }),
    z.object({
      resultType: z.literal('vector'),
      result: z.array(z.object({ metric: z.record(z.string(), z.string()), value: point })),
    }),
    z.object({ resultType: z.enum(['matrix', 'string']) }),
  ]),
});

export function prometheusPost(query: string): Post {
  return {
    path: '/api/v1/query',
    headers: { 'content-type': 'application/x-www-form-urlencoded' },
    body: new URLSearchParams({ query }).toString(),
  };
}

/**
 * Only Prometheus can reject a query: a proxy's 400 says nothing about it. Its 422 is about one execution, and has
 * passing causes, such as two series for one target during a restart.
 */
export function judgePrometheus(reply: Reply, bounds: Bounds): Answer {
  const { status, body, quote } = reply;
  const json = objectIn(body);
  const refused = refusal.safeParse(json).data;
  if (refused && status === 400) {
    return { outcome: 'fail', text: `Prometheus rejects the query: ${quote(refused.error)}` };
  }
  if (refused ?? status !== 200) {
    const text = refused ? `HTTP ${status}: ${quote(refused.error)}` : describeReply(reply);
    return status === 422 || isTransient(reply) ? outage(text) : unusable(text);
  }

  const answer = success.safeParse(json).data;
  if (!answer) return unusable('The reply is not a Prometheus result with a number for each series');
  const { data, warnings, isPartial } = answer;
  const warning = warnings?.find((text) => !ADVICE.test(text));
  if (warning !== undefined) return outage(`The data may be partial: ${quote(warning)}`);
  if (isPartial) return outage('The data is partial');
  if (data.resultType === 'scalar') return judgeSamples([{ value: data.result, labels: {} }], bounds, quote);
  if (data.resultType !== 'vector') return unusable(`The query gives a ${data.resultType}, not a vector or a scalar`);
  const samples = data.result.map(({ metric, value }) => ({ value, labels: metric }));
  return judgeSamples(samples, bounds, quote);
}

function judgeSamples(samples: Sample[], { min, max }: Bounds, quote: Reply['quote']): Answer {
  if (samples.length === 0) return unusable('No data: the query selects no series');
  const isBelow = ({ value }: Sample): boolean => min !== undefined && value < min;
  const isAbove = ({ value }: Sample): boolean => max !== undefined && value > max;
  const excess = ({ value }: Sample): number =>
    Math.max(min === undefined ? -Infinity : min - value, max === undefined ? -Infinity : value - max);
  const worstOf = (some: Sample[]): Sample => some.reduce((a, b) => (excess(b) > excess(a) ? b : a));
  const share = (some: Sample[]): string =>
    samples.length > 1 ? ` in ${some.length} of ${samples.length} series` : '';
  const series = ({ labels }: Sample): string => (Object.keys(labels).length > 0 ? `: ${quote(nameOf(labels))}` : '');

  const outside = samples.filter((sample) => isBelow(sample) || isAbove(sample));
  if (outside.length > 0) {
    const worst = worstOf(outside);
    const verdict = isBelow(worst) ? `below ${String(min)}` : `above ${String(max)}`;
    const others = samples.length > 1 ? ` (${outside.length} of ${samples.length} series are out of range)` : '';
    return { outcome: 'fail', text: `${shown(worst.value, [min, max])} is ${verdict}${others}${series(worst)}` };
  }
  const undefinedOnes = samples.filter(({ value }) => Number.isNaN(value));
  if (undefinedOnes[0]) return unusable(`Not a number${share(undefinedOnes)}${series(undefinedOnes[0])}`);
  const worst = worstOf(samples);
  const among = samples.length > 1 ? ` (the worst of ${samples.length} series)` : '';
  return { outcome: 'pass', text: `${shown(worst.value, [min, max])}${among}${series(worst)}` };
}

/** Four digits, unless rounding would put the value on a bound or across one. */
function shown(value: number, bounds: (number | undefined)[]): string {
  const rounded = Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(4));
  const misleads = bounds.some(
    (bound) => bound !== undefined && Math.sign(rounded - bound) !== Math.sign(value - bound),
  );
  return String(misleads ? value : rounded);
}

function nameOf({ __name__: metric = '', ...labels }: Record<string, string>): string {
  const pairs = Object.entries(labels).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  return pairs.length > 0 ? `${metric}{${pairs.join(', ')}}` : metric;
}

function unusable(text: string): Answer {
  return { outcome: 'error', text };
}

export function outage(text: string): Answer {
  return { outcome: 'error', text, isOutage: true };
}
