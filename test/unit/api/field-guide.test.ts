import { FIELD_GUIDE } from '../../../extension/present/rules/field-guide';
import { parseConfig } from '../../../server/config/parse/parse';

test('the examples in the rule editor’s guide are valid together, wherever it says that they may stand', () => {
  const lines = (...groups) => groups.flat().map(([example]) => example);
  const { rule, either, policy } = FIELD_GUIDE;
  const syncset = `- ${lines(rule, either).join('\n  ')}`;
  expect(parseConfig({ syncset, policy: lines(either, policy).join('\n') })).toMatchObject({
    managed: true,
    diagnostics: [],
  });
});
