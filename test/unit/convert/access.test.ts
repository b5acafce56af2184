import { redactView } from '../../../server/api/access/redact';
import { application, standingWith, view, wave } from '../access/views';

test('what is made from the steps is shown only to those who may get every Application', () => {
  const conversion = {
    annotations: { syncset: '- selector: tenant=bank', policy: '' },
    diagnostics: [{ severity: 'warning' as const, code: 'impossible-label', message: 'Step 1 lists "the bank".' }],
  };
  const whole = view({ managed: false, conversion, waves: [wave(1, [application('a'), application('bank')])] });
  expect(redactView(standingWith(['get, shop/*'], whole)).conversion).toEqual(conversion);
  expect(redactView(standingWith(['get, shop/a'], whole)).conversion).toEqual({ diagnostics: [] });
});
