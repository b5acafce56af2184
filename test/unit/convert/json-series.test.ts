import fc from 'fast-check';
import { jsonSeries } from '../../../server/convert/json-series';

const escaped = (text) => text.replace(/[^\n -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

test('each value is what JSON.parse makes of its part of the text', () => {
  const value = fc.jsonValue({ stringUnit: 'binary' });
  const whole = fc.oneof(fc.array(value), fc.dictionary(fc.string({ unit: 'binary' }), value));
  const part = fc.tuple(
    fc.constantFrom('', '\n', ' \t'),
    whole,
    fc.constantFrom(0, 2),
    fc.constantFrom(String, escaped),
  );
  fc.assert(
    fc.property(fc.array(part, { minLength: 1 }), (parts) => {
      const sources = parts.map(([gap, each, indent, spelt]) => gap + spelt(JSON.stringify(each, null, indent)));
      const text = sources.join('');
      const series = jsonSeries(text, Number);
      expect(series.map(({ start, end }) => text.slice(start, end))).toEqual(sources);
      expect(series.map((each) => JSON.stringify(each.value))).toEqual(parts.map(([, each]) => JSON.stringify(each)));
    }),
  );
});

test.each([String, escaped])('a string keeps its U+FEFF', (spelt) => {
  expect(jsonSeries(spelt('["\ufeffa\ufeff"]'))[0].value).toEqual(['\ufeffa\ufeff']);
});

test('a number stays as it was written', () => {
  expect(jsonSeries('[1.10, -0, 1e3]')[0].value).toEqual(['1.10', '-0', '1e3']);
});

test.each(['', ' \n', 'null', '"a": 1', '{a: 1}', '{} 1', '{"a": 1', '{"a": [1]} {', '{}\n---\n{}', '{"a": 1,}'])(
  '%j is no series',
  (text) => expect(jsonSeries(text)).toBeUndefined(),
);
