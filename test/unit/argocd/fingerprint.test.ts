import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { trimApplication, trimForPlan } from '../../../server/argocd/application/member';
import { fingerprint, normalFingerprint, normalise } from '../../../server/argocd/fingerprint';
import { revisionsIn, sourcesFingerprint, streamOf, streamsOf } from '../../../server/argocd/sources';
import { Recent } from '../../../server/common/recent';
import { runs } from '../../support/full-run';

/** How the fingerprints that are already stored were made. */
function asStored(value) {
  const sortKeys = (_key, item) =>
    typeof item === 'object' && item !== null && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item;
  return createHash('sha256')
    .update(JSON.stringify([value], sortKeys))
    .digest('hex')
    .slice(0, 16);
}

test('a fingerprint is the one that was stored, whatever the keys', () => {
  const key = fc.constantFrom('a', 'B', '10', '9', '-1', '', 'é', '__proto__', 'toJSON', 'constructor');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(undefined, null, false, 0, 1.5, '', 'ü\ud800', new Date(0)),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.array(fc.tuple(key, tie('value')), { maxLength: 5 }).map(Object.fromEntries),
    ),
  }));
  fc.assert(
    fc.property(value, (drawn) => fingerprint(drawn) === asStored(drawn)),
    { numRuns: runs(3000) },
  );
});

test('normalising keeps a key named __proto__', () => {
  expect(JSON.stringify(normalise(JSON.parse('{"__proto__":{"a":1,"b":""},"c":[]}')))).toBe('{"__proto__":{"a":1}}');
});

describe('what Applications share', () => {
  const field = fc.constantFrom(undefined, '', 'a', 'b');
  const source = fc.record({ repoURL: field, chart: field, targetRevision: field, tagPrefix: field, path: field });

  test('does not depend on those that came before', () => {
    fc.assert(
      fc.property(fc.array(source, { maxLength: 2 }), (sources) => {
        expect(streamsOf(sources)).toEqual(sources.map(streamOf));
        expect(sourcesFingerprint(sources)).toBe(asStored(normalise(sources)));
      }),
      { numRuns: runs(2000) },
    );
  });

  test('is held once, and is no part of any of them', () => {
    const revisions = ['a', 'b'];
    const shared = revisionsIn({ revisions }, true);
    revisions.pop();
    expect(revisionsIn({ revisions: ['a', 'b'] }, true)).toBe(shared);
    expect(shared).toEqual(['a', 'b']);
    expect(revisionsIn({ revision: 'a,b' }, false)).toEqual(['a,b']);
  });

  test('is forgotten at the bound', () => {
    const recent = new Recent<object>(2);
    const [first, , again, , afresh] = [...'abaca'].map((key) => recent.get(key, () => ({})));
    expect(again).toBe(first);
    expect(afresh).not.toBe(first);
  });
});

test('a member that is only to be planned lacks nothing that a file can say, but for the fingerprints', () => {
  const application = {
    metadata: { name: 'web', labels: { env: 'prod' }, annotations: { 'argocd.argoproj.io/sync-wave': '2' } },
    spec: { source: { repoURL: 'https://a' }, destination: { name: 'eu' }, syncPolicy: { automated: {} } },
  };
  const whole = trimApplication(application);
  const { spec, sources, comparison } = whole;
  expect({ ...trimForPlan(application), spec, sources, comparison }).toEqual(whole);
});

test('a fingerprint that is remembered is the one that would be made, with nulls kept or not, and at any length', () => {
  const values = [null, 'a', 'b', 'a'.repeat(5000)].map((tag) => ({ helm: { valuesObject: { tag, replicas: 1 } } }));
  for (const value of [...values, ...values]) {
    for (const nulls of ['keep', 'drop'] as const)
      expect(normalFingerprint(value, nulls)).toBe(asStored(normalise(value, nulls)));
  }
});
