import fc from 'fast-check';
import { parse } from 'yaml';
import { yamlLines } from '../../../server/client/changes/yaml-lines';

const textOf = (fields) =>
  yamlLines(fields)
    .map(({ text }) => `${text}\n`)
    .join('');

test('a YAML parser reads back what was written, so two values that differ never look alike', () => {
  const awkward = fc.string({ unit: fc.constantFrom(...'a1 \n\n\t\r:#-"|.\u202e\u00a0', 'true', 'null', '- ', ': ') });
  const text = fc.oneof(awkward, fc.string({ unit: 'grapheme' }));
  const key = text.filter((each) => each !== '__proto__');
  const { fields } = fc.letrec((tie) => ({
    fields: fc.dictionary(key, tie('value'), { minKeys: 1, maxKeys: 3, noNullPrototype: true }),
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.integer(),
      fc.constantFrom(null, true, {}, []),
      tie('fields'),
      fc.array(tie('value'), { maxLength: 3 }),
    ),
  }));
  fc.assert(
    fc.property(fields, (value) => void expect(parse(textOf(value))).toEqual(value)),
    { numRuns: 400 },
  );
});

test('keys are sorted, a file keeps its lines, and each line knows its field', () => {
  const fields = { spec: { containers: [{ name: 'web', args: ['-v'] }] }, data: { file: 'a\nb\n' } };
  expect(yamlLines(fields).map(({ text, path }) => [text, path])).toEqual([
    ['data:', 'data'],
    ['  file: |', 'data.file'],
    ['    a', 'data.file'],
    ['    b', 'data.file'],
    ['spec:', 'spec'],
    ['  containers:', 'spec.containers'],
    ['    - args:', 'spec.containers[web].args'],
    ['        - "-v"', 'spec.containers[web].args[0]'],
    ['      name: web', 'spec.containers[web].name'],
  ]);
});

test('a character that hides or reorders text is spelt out', () => {
  expect(textOf({ user: 'ad\u200bmin', file: 'a\n\u202eb\n' })).toBe('file: "a\\n\\u202eb\\n"\nuser: "ad\\u200bmin"\n');
});
