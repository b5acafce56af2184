import fc from 'fast-check';
import { redactHistory, redactView } from '../../../server/api/access/redact';
import { everyApplication } from '../../../server/contract/applications';
import { historyView, type HistoryView } from '../../../server/contract/history';
import { setView, type CheckView, type ReasonView, type RolloutView } from '../../../server/contract/set-view';
import { runs } from '../../support/full-run';
import { application, inFlight, standingWith, view, wave } from './views';

const AT = '2030-01-01T00:00:00.000Z';
const STREAM = { repoURL: 'https://git.example/shop', targetRevision: 'main' };
const WITHHELD = { code: 'SyncFailed', message: expect.stringContaining('withheld') };

const about = (name: string, text = name): ReasonView => ({
  code: 'SyncFailed',
  message: `${text} failed`,
  about: name,
});
const rollout = (more: Partial<RolloutView>): RolloutView => {
  const reason = { code: 'Adopted', message: 'First.' };
  return { name: 'shop-1', number: 1, phase: 'Running', reason, trigger: reason, startedAt: AT, pins: [], ...more };
};

const check = (text: string): CheckView => ({
  when: 'after',
  kind: 'prometheus',
  endpoint: 'main',
  query: `errors{app=~"${text}"}`,
  min: 0,
  max: 0.01,
  failureLimit: 2,
  state: 'asking',
  failures: 1,
  last: { at: AT, outcome: 'fail', text: `0.5 for ${text}` },
});

/** All that belongs to Application number n holds the mark `zz<n>z`: its name, cluster, stream and revisions. */
const drawnSets = fc
  .array(
    fc.record({
      place: fc.constantFrom(1, 2, 'leftOut', 'newcomers', 'unlisted', 'former'),
      project: fc.constantFrom('shop', 'bank'),
      dropped: fc.boolean(),
      isVisible: fc.boolean(),
      maySync: fc.boolean(),
      sharesStream: fc.boolean(),
      tellsOf: fc.nat(),
    }),
    { minLength: 1, maxLength: 7 },
  )
  .map((drawn) => {
    const all = drawn.map((each, index) => ({ ...each, mark: `zz${index}z`, name: `app-zz${index}z` }));
    const present = all.filter(({ place }) => place !== 'former');
    const listed = present.filter(({ place }) => place !== 'unlisted');
    const everyName = present.map(({ name }) => name).join(', ');
    const reasons = [...all.map(({ name }) => about(name)), about('*', everyName), about(`${everyName} and 1 more`)];
    const stop = { action: 'pause', by: 'bob', at: AT, comment: everyName } as const;
    const reasonOf = (number: number) => reasons[number % reasons.length];
    const own = listed.map(({ mark }) => ({ repoURL: `https://git.example/${mark}`, targetRevision: mark }));
    const streams = [...own, STREAM];
    const at = (where: unknown) =>
      listed.flatMap(({ place, name, project, mark, dropped, sharesStream, tellsOf }, index) => {
        const state = dropped ? 'dropped' : 'failed';
        const used = sharesStream ? [own.length, index] : [index];
        const facts = { project, cluster: mark, streams: used, from: [mark], to: [mark], reason: reasonOf(tellsOf) };
        const more = { runs: [mark], undo: 'yes' as const, undoTo: [mark], heldBy: stop, rollout: 'shop-0' };
        return place === where ? [application(name, { ...facts, ...more, state })] : [];
      });
    const pins = streams.map((stream) => ({ ...stream, revision: `at-${stream.targetRevision}` }));
    const [{ name: first, tellsOf }] = all;
    const whole = view({
      reason: reasonOf(tellsOf + 1),
      rollout: rollout({ pins, undoes: 'shop-0', reason: reasonOf(tellsOf + 2), trigger: reasonOf(tellsOf + 3) }),
      resolution: { action: 'skip', application: first, accept: everyName },
      pausedBy: stop,
      newerRevisions: listed.map(({ mark }) => mark),
      inFlight: all.map(({ name, tellsOf }, number) =>
        inFlight(number, {
          ...{ pins, reason: reasonOf(tellsOf), trigger: about(name), catchesUp: true },
          ...{ approvedBy: 'bob', newerFailure: 'shop-9' },
          resolution: { action: 'skip', application: name, accept: everyName },
        }),
      ),
      streams,
      waves: [
        wave(1, at(1), { maxFailures: 1, bakeSeconds: 60, bakeEndsAt: AT, checks: [check(everyName)] }),
        wave(3, [], { pausedBy: stop, pinnedBy: stop }),
        wave(2, at(2), { approval: 'awaited', rollout: 'shop-0', released: pins.map(({ revision }) => revision) }),
      ],
      leftOut: at('leftOut'),
      newcomers: at('newcomers'),
      diagnostics: [
        { severity: 'warning', code: 'auto-sync', message: everyName, annotation: 'a', line: 1, column: 1 },
      ],
      annotations: { syncset: everyName, policy: everyName },
    });
    const history: HistoryView = {
      rollouts: reasons.map((reason) => ({
        ...rollout({ pins, undoes: 'shop-0', reason, trigger: reason }),
        waves: [],
        failures: reasons,
      })),
      deeds: all.map(({ name }) => ({
        action: 'hold',
        by: 'bob',
        at: AT,
        application: name,
        accept: everyName,
        comment: `${name}, ${everyName}`,
      })),
    };
    const grants = all.flatMap(({ name, isVisible, maySync }) => [
      ...(isVisible ? [`get, */${name}`] : []),
      ...(maySync ? [`sync, */${name}`] : []),
    ]);
    const generated = present.filter(({ place, dropped }) => place === 'unlisted' || !dropped);
    return { all, present, listed, whole, history, grants, generated };
  });

test('nothing of a hidden Application is anywhere in a view or a history', () => {
  fc.assert(
    fc.property(drawnSets, ({ all, whole, history, grants, generated }) => {
      const standing = standingWith(grants, whole, generated);
      const json = JSON.stringify([redactView(standing), redactHistory(standing, history)]);
      for (const { mark, isVisible } of all) if (!isVisible) expect(json).not.toContain(mark);
    }),
    { numRuns: runs(1000) },
  );
});

test('every visible Application keeps its own streams and pins, and the rest are counted', () => {
  fc.assert(
    fc.property(drawnSets, ({ present, listed, whole, history, grants, generated }) => {
      const standing = standingWith(grants, whole, generated);
      const shown = setView.parse(redactView(standing));
      historyView.parse(redactHistory(standing, history));
      const visible = listed.filter(({ isVisible }) => isVisible).map(({ name }) => name);
      expect(
        everyApplication(shown)
          .map(({ name }) => name)
          .sort(),
      ).toEqual(visible);
      for (const { name, streams } of everyApplication(shown)) {
        const before = everyApplication(whole).find((each) => each.name === name).streams;
        expect(streams.map((index) => shown.streams[index])).toEqual(before.map((index) => whole.streams[index]));
      }
      expect(shown.rollout.pins).toMatchObject(shown.streams);
      expect(shown.hidden).toBe(present.length - present.filter(({ isVisible }) => isVisible).length);
      expect(shown.waves.map(({ applications, hidden }) => applications.length + hidden)).toEqual(
        whole.waves.map(({ applications }) => applications.length),
      );
    }),
    { numRuns: runs(300) },
  );
});

test('a caller who may get everything loses nothing', () => {
  const withoutDenials = (shown) =>
    JSON.parse(JSON.stringify(shown, (key, value) => (key === 'denied' ? undefined : value)));
  fc.assert(
    fc.property(drawnSets, ({ whole, history, generated }) => {
      const standing = standingWith(['get, */*'], whole, generated);
      expect(withoutDenials(redactView(standing))).toEqual(withoutDenials(whole));
      expect(redactHistory(standing, history)).toEqual(history);
    }),
  );
});

test('a field that redaction does not know is not passed on', () => {
  const withExtra = (value) => {
    if (Array.isArray(value)) return value.map(withExtra);
    if (typeof value !== 'object') return value;
    return { ...Object.fromEntries(Object.entries(value).map(([key, each]) => [key, withExtra(each)])), extra: 1 };
  };
  fc.assert(
    fc.property(drawnSets, ({ whole, history, generated }) => {
      const standing = standingWith(['get, */*'], withExtra(whole), generated);
      expect(JSON.stringify([redactView(standing), redactHistory(standing, withExtra(history))])).not.toContain(
        'extra',
      );
    }),
  );
});

describe('a reason', () => {
  const waves = [wave(1, [application('dev'), application('prod', { project: 'bank' })])];
  const shownTo = (grants: string[], reason: ReasonView) =>
    redactView(standingWith(grants, view({ waves, reason }))).reason;

  test.each([
    ['dev', ['get, shop/dev'], true],
    ['prod', ['get, shop/*'], false],
    ['*', ['get, shop/*'], false],
    ['dev, prod', ['get, shop/dev', 'get, bank/prod'], true],
    ['gone', ['get, shop/*', 'get, bank/*'], true],
    ['gone', ['get, shop/*', 'get, bank/prod'], false],
    ['gone', ['get, */gone', 'get, shop/dev'], false],
  ])('about %j, to a caller with %j, is shown: %s', (name, grants, isShown) => {
    expect(shownTo(grants, about(name))).toEqual(isShown ? about(name) : WITHHELD);
  });

  test('about no Application is shown to everyone', () => {
    const reason = { code: 'AwaitingApproval', message: 'Waiting for a person to approve wave 1.' };
    expect(shownTo(['get, shop/dev'], reason)).toEqual(reason);
  });

  test('that should say which Application it tells of, and does not, may tell of any', () => {
    const reason = { ...about('prod'), about: undefined };
    expect(shownTo(['get, shop/dev'], reason)).toEqual(WITHHELD);
    expect(shownTo(['get, */*'], reason)).toEqual(reason);
  });

  test('of a set without members is shown only to a caller who may get any Application', () => {
    const empty = view({ reason: about('*') });
    expect(redactView(standingWith(['get, platform/*'], empty)).reason).toEqual(WITHHELD);
    expect(redactView(standingWith(['get, */*'], empty)).reason).toEqual(about('*'));
  });
});

test('a check keeps its threshold and its outcome, and loses its text even if the hidden one is in another wave', () => {
  const waves = [wave(1, [application('dev')], { checks: [check('dev')] }), wave(2, [application('prod')])];
  expect(redactView(standingWith(['get, shop/dev'], view({ waves }))).waves[0].checks).toEqual([
    { ...check('dev'), query: undefined, last: { at: AT, outcome: 'fail' } },
  ]);
});

test('a name that has moved to a hidden project is not told of', () => {
  const waves = [wave(1, [application('web', { state: 'dropped' })])];
  const newcomers = [application('web', { project: 'bank' })];
  const shown = redactView(standingWith(['get, shop/*'], view({ waves, newcomers, reason: about('web') })));
  expect(shown).toMatchObject({ waves, newcomers: [], hidden: 1, reason: WITHHELD });
});

describe('a pin', () => {
  const pinsShown = (streams, pins) => {
    const waves = [wave(1, [application('dev', { streams: [0] }), application('prod', { streams: [1] })])];
    return redactView(standingWith(['get, shop/dev'], view({ waves, streams, rollout: rollout({ pins }) }))).rollout
      .pins;
  };

  test("is shown however it spells a visible stream's URL", () => {
    const pin = { ...STREAM, repoURL: `${STREAM.repoURL}.git`, revision: 'a' };
    expect(pinsShown([STREAM, { ...STREAM, targetRevision: 'prod' }], [pin])).toEqual([pin]);
  });

  test('is withheld if it could be that of a hidden stream that looks the same', () => {
    expect(
      pinsShown(
        [STREAM, STREAM],
        [
          { ...STREAM, revision: 'a' },
          { ...STREAM, revision: 'b' },
        ],
      ),
    ).toEqual([]);
  });
});
