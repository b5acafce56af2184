import fc from 'fast-check';
import { changeBetween, withSharedParts } from '../../../server/api/routes/difference';
import { applyChange } from '../../../server/client/difference';
import { change } from '../../../server/contract/difference';

const sent = (value) => JSON.parse(JSON.stringify(value));

/** Few names and keys, so that two values have much in common, and texts contain names. */
const word = fc.constantFrom('', 'a', 'b', 'ab', 'a and b');
const { value: json } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 4 }, word, fc.constantFrom(0, 1, true, null), tie('list'), tie('object')),
  list: fc.array(fc.oneof(tie('value'), tie('object')), { maxLength: 5 }),
  object: fc.record(
    { name: word, value: tie('value'), items: fc.option(tie('value'), { nil: undefined }) },
    { requiredKeys: [] },
  ),
}));

test('a change turns any value into any other, and leaves the first as it was', () => {
  fc.assert(
    fc.property(json, json, (before, after) => {
      const made = changeBetween(before, after);
      const had = sent(before);
      expect(made ? applyChange(had, change.parse(sent(made))) : had).toStrictEqual(sent(after));
      expect(had).toStrictEqual(sent(before));
      expect(changeBetween(after, sent(after))).toBeUndefined();
    }),
    { numRuns: 1000 },
  );
});

test('a value that shares the parts of the one before is still the same value', () => {
  fc.assert(
    fc.property(json, json, (before, after) => {
      expect(sent(withSharedParts(before, after, changeBetween(before, after)))).toStrictEqual(sent(after));
    }),
    { numRuns: 1000 },
  );
});

test('an item that has not changed is the old object, wherever it has moved', () => {
  const before = { items: [{ name: 'V' }, { name: 'W' }] };
  const after = { items: [{ name: 'W' }, { name: 'V', held: true }] };
  expect(withSharedParts(before, after, changeBetween(before, after)).items[0]).toBe(before.items[1]);
});

const named = (names: string, more?: (name: string) => object) => [...names].map((name) => ({ name, ...more?.(name) }));

test.each([
  ['goes', 'VXYZ', [{ count: 1 }, { skip: 1, count: 3 }]],
  ['comes', 'VQWXYZ', [{ count: 1 }, { count: 1, change: { value: { name: 'Q' } } }, { skip: -1, count: 4 }]],
  [
    'moves',
    'ZVWXY',
    [
      { skip: 4, count: 1 },
      { skip: -5, count: 4 },
    ],
  ],
  ['goes from the end', 'VWXY', [{ count: 4 }]],
])('an item that %s costs nothing for the others', (_what, names, items) => {
  const before = named('VWXYZ');
  const made = changeBetween(before, named(names));
  expect(made).toEqual({ items });
  expect(applyChange(before, made)).toContain(before[0]);
});

test('a sentence that each item gets with its own name in it is sent once', () => {
  const after = named('VWXYZ', (name) => ({ reason: { message: `Is ${name} ready?`, about: name } }));
  const fields = { message: { around: ['Is ', ' ready?'] }, about: { around: ['', ''] } };
  expect(changeBetween(named('VWXYZ'), after)).toEqual({
    items: [{ count: 5, change: { fields: { reason: { fields } } } }],
  });
});

test('a change quotes nothing that is gone', () => {
  const before = [{ name: 'secret' }, { name: 'open', cluster: 'secret', from: ['secret'] }];
  expect(JSON.stringify(changeBetween(before, [{ name: 'open', from: [] }]))).not.toContain('secret');
});
