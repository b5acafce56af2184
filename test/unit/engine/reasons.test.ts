import { readFileSync } from 'node:fs';
import { REASON_CODES } from '../../../server/contract/reasons';

test('the manual explains every reason code, and no other', () => {
  const page = readFileSync(`${__dirname}/../../../docs/reference/reasons.md`, 'utf8');
  const explained = [...page.matchAll(/^\| `(\w+)` /gm)].map(([, code]) => code);
  expect(explained.sort()).toEqual([...REASON_CODES].sort());
});
