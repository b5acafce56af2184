import fc from 'fast-check';
import { RE2JS } from 're2js';
import { judgePrometheus } from '../../../server/endpoints/prometheus';
import { fillQuery } from '../../../server/endpoints/query';
import { application, inquiry, vector } from './samples';

function judge(reply: unknown, bounds: object = { max: 1 }, status = 200) {
  const body = typeof reply === 'string' ? reply : JSON.stringify(reply);
  const { outcome, text } = judgePrometheus({ status, body, quote: (text) => text }, bounds);
  return `${outcome}: ${text}`;
}

const result = (resultType: string, result: unknown) => ({ status: 'success', data: { resultType, result } });

test.each([
  [[0.5], { max: 1 }, 'pass: 0.5: {n="0"}'],
  [[1], { min: 1, max: 1 }, 'pass: 1: {n="0"}'],
  [[0.2, 0.9, 0.4], { max: 1 }, 'pass: 0.9 (the worst of 3 series): {n="1"}'],
  [[5, 2, 7], { min: 1, max: 10 }, 'pass: 2 (the worst of 3 series): {n="1"}'],
  [[0, 2, 3], { max: 1 }, 'fail: 3 is above 1 (2 of 3 series are out of range): {n="2"}'],
  [['1e-05'], { max: 0 }, 'fail: 0.00001 is above 0: {n="0"}'],
  [[-1], { min: 0 }, 'fail: -1 is below 0: {n="0"}'],
  [[1 / 3], { max: 1 }, 'pass: 0.3333: {n="0"}'],
  [[0.01000001], { max: 0.01 }, 'fail: 0.01000001 is above 0.01: {n="0"}'],
  [['+Inf'], { max: 1 }, 'fail: Infinity is above 1: {n="0"}'],
  [['-Inf'], { min: 0 }, 'fail: -Infinity is below 0: {n="0"}'],
  [[], { max: 1 }, 'error: No data: the query selects no series'],
  [[0, 'NaN'], { max: 1 }, 'error: Not a number in 1 of 2 series: {n="1"}'],
  [['NaN', 2], { max: 1 }, 'fail: 2 is above 1 (1 of 2 series are out of range): {n="1"}'],
])('the values %j within %j give %s', (values, bounds, answer) => {
  expect(judge(vector(...values), bounds)).toBe(answer);
});

test('a scalar is judged as one series', () => {
  expect(judge(result('scalar', [1.5, '0.5']))).toBe('pass: 0.5');
  expect(judge(result('scalar', [1.5, '2']))).toBe('fail: 2 is above 1');
  expect(judge(result('scalar', [1.5, 'NaN']))).toBe('error: Not a number');
});

test('partial data neither passes nor fails, but advice on style is no obstacle', () => {
  expect(judge({ ...vector(0), warnings: ['a store is down'] })).toBe(
    'error: The data may be partial: a store is down',
  );
  expect(judge({ ...vector(2), warnings: [''] })).toMatch(/^error/);
  expect(judge({ ...vector(0), isPartial: true })).toBe('error: The data is partial');
  expect(judge({ ...vector(0), warnings: ['PromQL info: metric might not be a counter'] })).toMatch(/^pass/);
});

test.each([
  '',
  'null',
  '<html>Sign in</html>',
  JSON.stringify(vector(0)).slice(0, -1),
  { status: 'success' },
  { ...vector(0), status: 'error' },
  ...['', ' ', '0x0', 'null'].map((value) => vector(0, value)),
  result('vector', [{ metric: {}, value: [1.5, null] }]),
  result('vector', [{ metric: {}, histogram: [1.5, {}] }]),
  result('matrix', [{ metric: {}, values: [[1.5, '0']] }]),
  result('string', [1.5, '0']),
])('the reply %j is no answer', (reply) => {
  expect(judge(reply)).toMatch(/^error/);
});

test('only a refusal by Prometheus itself fails the check', () => {
  const refusal = { status: 'error', errorType: 'bad_data', error: 'parse error' };
  expect(judge(refusal, {}, 400)).toBe('fail: Prometheus rejects the query: parse error');
  expect(judge(refusal, {}, 422)).toBe('error: HTTP 422: parse error');
  expect(judge(refusal, {}, 503)).toBe('error: HTTP 503: parse error');
  expect(judge('plain HTTP on a TLS port', {}, 400)).toBe('error: HTTP 400: plain HTTP on a TLS port');
  for (const status of [202, 302, 401, 404, 429, 500]) expect(judge(vector(0), { max: 1 }, status)).toMatch(/^error/);
});

test.each([
  [422, true],
  [429, true],
  [503, true],
  [401, undefined],
  [404, undefined],
])('HTTP %s is an outage: %s', (status, isOutage) => {
  expect(judgePrometheus({ status, body: '', quote: String }, {}).isOutage).toBe(isOutage);
});

describe('a query', () => {
  test('gets each variable, and keeps what is not one', () => {
    const query = '"${clusters}" "${applications}" "${namespaces}" "${set}" "${wave}" "${1}" "${constructor}"';
    expect(fillQuery(query, inquiry())).toBe(
      '"(?:eu|us)" "(?:shop-eu|shop-us)" "(?:shop)" "shop" "canary" "${1}" "${constructor}"',
    );
  });

  test('is filled in one pass', () => {
    const wave = { name: '${set} $& "\\', weight: 1 };
    expect(fillQuery('"${wave}"', inquiry({}, { wave }))).toBe('"${set} $& \\"\\\\"');
  });

  test('selects the given names and no other, not even the empty one', () => {
    const name = fc.string({ unit: fc.constantFrom(...'ab.*+?|()[]{}^$\\"\'`\n-é'), maxLength: 4 });
    fc.assert(
      fc.property(fc.array(name, { maxLength: 3 }), name, (names, other) => {
        const applications = names.map((cluster) => application('shop', cluster));
        const pattern = RE2JS.compile(JSON.parse(fillQuery('"${clusters}"', inquiry({}, { applications }))));
        for (const each of [...names, other, '']) {
          expect(pattern.matches(each)).toBe(each !== '' && names.includes(each));
        }
      }),
    );
  });
});
