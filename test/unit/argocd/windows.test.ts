import { evaluateWindows } from '../../../server/argocd/project/windows';

// Whether a sync may start is, in each case, what Argo CD 3.5.1 answers. 5 January 2026 is a Monday.

const SHOP = { name: 'shop-prod', destination: { server: 'https://eu.example.com', namespace: 'shop' } };
const at = (time) => Date.parse(`2026-${time}Z`);
const deny = (schedule, duration, more) => ({ kind: 'deny', schedule, duration, applications: ['*'], ...more });
const allow = (...given) => ({ ...deny(...given), kind: 'allow' });
const closedAt = (time, ...windows) => evaluateWindows(windows, at(time))(SHOP);

describe('deny and allow', () => {
  const night = deny('0 22 * * *', '8h');
  const office = allow('0 9 * * mon-fri', '8h');

  test('with no windows, nothing is closed', () => {
    expect(closedAt('01-05T23:00')).toBeUndefined();
  });

  test('a deny window is named, with its end, even if it allows manual syncs', () => {
    expect(closedAt('01-05T23:00', { ...night, manualSync: true })).toEqual({
      description: 'the deny window 0 22 * * * for 8h',
      recheckAt: at('01-06T06:00'),
    });
  });

  test('a window holds from its first millisecond to its last', () => {
    const times = ['01-05T21:59:59.999', '01-05T22:00', '01-06T05:59:59.999', '01-06T06:00'];
    expect(times.map((time) => Boolean(closedAt(time, night)))).toEqual([false, true, true, false]);
  });

  test('outside its allow window an Application waits for the next start', () => {
    expect(closedAt('01-09T17:00', { ...office, manualSync: true })).toEqual({
      description: 'the allow window 0 9 * * mon-fri for 8h',
      recheckAt: at('01-12T09:00'),
    });
    expect(closedAt('01-12T09:00', office)).toBeUndefined();
  });

  test('one allow window of several is enough, and the soonest is waited for', () => {
    const saturday = allow('0 10 * * 6', '1h');
    expect(closedAt('01-10T10:30', office, saturday)).toBeUndefined();
    expect(closedAt('01-10T08:00', office, saturday)).toEqual({
      description: 'one of the allow windows 0 10 * * 6 for 1h, 0 9 * * mon-fri for 8h',
      recheckAt: at('01-10T10:00'),
    });
  });

  test('deny wins over allow, and other kinds do nothing', () => {
    expect(closedAt('01-05T12:30', office, deny('0 12 * * *', '1h')).recheckAt).toBe(at('01-05T13:00'));
    expect(closedAt('01-05T23:00', { ...night, kind: 'Deny' })).toBeUndefined();
  });
});

describe('which Applications a window covers', () => {
  test.each([
    [{}, false],
    [{ andOperator: true }, false],
    [{ applications: ['pay-*', '*-prod'] }, true],
    [{ clusters: ['https://eu.*'] }, true],
    [{ namespaces: ['shop'] }, true],
    [{ applications: ['pay'], namespaces: ['shop'] }, true],
    [{ applications: ['pay'], namespaces: ['shop'], andOperator: true }, false],
    [{ applications: ['shop-*'], clusters: [], namespaces: ['shop'], andOperator: true }, true],
    [{ applications: ['shop-*'], clusters: ['us'], namespaces: ['shop'], andOperator: true }, false],
    [{ clusters: [''] }, false],
  ])('%j: %s', (scope, covered) => {
    expect(Boolean(closedAt('01-05T12:00', deny('* * * * *', '1h', { applications: undefined, ...scope })))).toBe(
      covered,
    );
  });

  test('one evaluation answers for each Application, and finds a cluster by its name too', () => {
    const closed = evaluateWindows(
      [deny('* * * * *', '1h', { applications: [], clusters: ['us'] })],
      at('01-05T12:00'),
    );
    expect([SHOP, { name: 'a', destination: { name: 'us' } }].map((each) => Boolean(closed(each)))).toEqual([
      false,
      true,
    ]);
  });
});

describe('schedules', () => {
  test.each([
    ['5/15 * * * *', '01-05T12:20'],
    ['0 8-18/5 * * *', '01-05T13:00'],
    ['0 0 1 MAR,oct ?', '03-01T00:00'],
    ['0 0 20 * fri', '01-09T00:00'],
    ['0 0 */10 * fri', '01-09T00:00'],
    ['0 0 */1 * fri', '01-09T00:00'],
    ['CRON_TZ=Asia/Kolkata 0 9 * * *', '01-06T03:30'],
    ['TZ=Europe/Berlin 30 2 29-31 3 *', '03-30T00:30'],
  ])('after Monday 12:10, %s next starts at %s', (schedule, start) => {
    expect(closedAt('01-05T12:10', allow(schedule, '1m')).recheckAt).toBe(at(start));
    expect(closedAt(start, allow(schedule, '1m'))).toBeUndefined();
  });

  test('a date that never comes is always active', () => {
    expect(closedAt('01-05T12:00', deny('0 0 30 2 *', '1h'))).toEqual({
      description: 'the deny window 0 0 30 2 * for 1h (no such date, so always active)',
    });
  });

  test.each([
    ...['', '@daily', '* * * *', '0 * * * * *', '0 0 * * 7', '0 0 L * *', '0 22-6 * * *', '*/0 * * * *'].map(
      (schedule) => [schedule, '1h'],
    ),
    ['TZ=Mars/Base * * * * *', '1h'],
    ['* * * * *', '1d'],
    ['* * * * *', ''],
  ])('the invalid window %j for %j blocks those that it covers', (schedule, duration) => {
    const open = allow('* * * * *', '1h');
    expect(closedAt('01-05T12:00', open, allow(schedule, duration))).toEqual({
      description: expect.stringContaining(`the invalid window ${schedule} for ${duration}`),
    });
    expect(closedAt('01-05T12:00', open, allow(schedule, duration, { applications: ['pay'] }))).toBeUndefined();
  });
});

describe('time zones', () => {
  test.each([
    ['America/New_York', '01-05T14:00'],
    ['Asia/Kolkata', '01-05T03:30'],
    ['CET', '01-05T08:00'],
    ['Mars/Base', '01-05T09:00'],
    ['europe/berlin', '01-05T09:00'],
    ['PST', '01-05T09:00'],
  ])('09:00 in %s is %s UTC', (timeZone, start) => {
    const window = allow('0 9 * * *', '1m', { timeZone });
    expect(closedAt('01-05T00:00', window).recheckAt).toBe(at(start));
    expect(closedAt(start, window)).toBeUndefined();
  });

  test('the present offset counts, so a window ends early on the night that clocks go forward', () => {
    const night = deny('0 22 * * *', '8h', { timeZone: 'Europe/Berlin' });
    expect(closedAt('03-28T23:00', night)).toEqual({
      description: 'the deny window 0 22 * * * for 8h in Europe/Berlin',
      recheckAt: at('03-29T01:00'),
    });
    expect(closedAt('03-29T01:00', night).recheckAt).toBe(at('03-29T04:00'));
    expect(closedAt('03-29T04:00', night)).toBeUndefined();
  });
});
