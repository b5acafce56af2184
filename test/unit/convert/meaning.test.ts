import fc from 'fast-check';
import { parse } from 'yaml';
import { trimApplication } from '../../../server/argocd/application/member';
import { clustersOf } from '../../../server/argocd/clusters';
import { parseDraft } from '../../../server/config/parse/parse';
import { convertFiles } from '../../../server/convert/convert-files';
import { convertSteps } from '../../../server/convert/rolling-sync';
import { planSet } from '../plan/fleet';
import {
  applicationSet,
  convert,
  expression,
  POLICY,
  progressiveSync,
  rolling,
  stage,
  step,
  SYNCSET,
  yaml,
} from './sets';
import { runs } from '../../support/full-run';

/** The waves that the annotations make of Applications, given as their labels by name. */
function wavesOf(annotations, labelsByName, clusters = undefined) {
  const members = Object.entries(labelsByName).map(([name, labels]) =>
    trimApplication({ metadata: { name, uid: name, labels }, spec: { destination: { name } } }),
  );
  const { waves, leftOut } = planSet(parseDraft(annotations).config, members, { clusters });
  const names = (placements) => placements.map(({ member }) => member.name).join(' ');
  return { ...Object.fromEntries(waves.map((wave) => [wave.weight, names(wave.placements)])), never: names(leftOut) };
}
const automatedOf = (set) => set.spec.template.spec.syncPolicy?.automated;

describe('RollingSync', () => {
  test('R1: the rules are in the order of the steps, and what no step selects is never synced', () => {
    const result = convert(rolling([step('qa'), step('dev'), step('prod')]));
    const fleet = { a: { env: 'dev' }, b: { env: 'qa' }, c: { env: 'prod' }, d: { env: 'lab' }, e: {} };
    expect(wavesOf(result, fleet)).toEqual({ 1: 'b', 2: 'a', 3: 'c', never: 'd e' });
    expect(result.set.metadata.annotations).toEqual({ [SYNCSET]: result.syncset, [POLICY]: 'unmatched: never\n' });
    expect(result.set.spec).not.toHaveProperty('strategy');
    expect(result.codes).toEqual([]);
  });

  test('every Application gets the first step that Argo CD would select it in', () => {
    const holds = (labels, { key, operator, values }) => {
      if (!(key in labels)) return operator !== 'In';
      return operator === (values.includes(labels[key]) ? 'In' : 'NotIn');
    };
    const expressions = fc.record({
      key: fc.constantFrom('env', 'ring', 'no key'),
      operator: fc.constantFrom('In', 'In', 'NotIn', 'NotIn', 'Exists', 'DoesNotExist', 'in'),
      values: fc.subarray(['a', '1.10', '', '{{env}}']),
    });
    const steps = fc.array(fc.record({ matchExpressions: fc.array(expressions, { maxLength: 2 }) }), { minLength: 1 });
    const value = fc.constantFrom('a', '1.10', '1.1', '');
    const labelled = fc.record({ env: value, ring: value }, { requiredKeys: [] });
    fc.assert(
      fc.property(steps, labelled, (drawn, labels) => {
        const index = drawn.findIndex(({ matchExpressions }) => matchExpressions.every((each) => holds(labels, each)));
        expect(wavesOf(convertSteps(rolling(drawn)), { a: labels })[index < 0 ? 'never' : index + 1]).toBe('a');
      }),
      { numRuns: runs(300) },
    );
  });

  test.each([
    [expression('env', 'Exists'), ['unknown-operator']],
    [expression('env', 'DoesNotExist'), []],
    [expression('env', 'In'), ['step-dropped']],
    [expression('env', 'In', 'dev', '{{.env}}'), ['impossible-label']],
  ])('%j is converted with the warnings %j', (odd, codes) => {
    expect(convert(rolling([{ matchExpressions: [odd] }])).codes).toEqual(codes);
  });

  test.each([
    ['10%', { maxParallel: '10%' }, []],
    [3, { maxParallel: 3 }, []],
    ['150%', { maxParallel: '100%' }, []],
    [0, { approval: true }, ['manual-step']],
    ['0%', { approval: true }, ['manual-step']],
    [-1, { approval: true }, ['manual-step']],
    ['3', { maxParallel: 1 }, ['odd-max-update']],
    ['0', { maxParallel: 1 }, ['odd-max-update']],
    ['12.5%', { maxParallel: 1 }, ['odd-max-update']],
  ])('R2: maxUpdate %j gives %j', (maxUpdate, fields, codes) => {
    const result = convert(rolling([{ maxUpdate }]));
    expect(parse(result.syncset)).toEqual([{ weight: 1, ...fields }]);
    expect(result.codes).toEqual(codes);
  });

  test.each([
    { type: 'RollingSync' },
    { type: 'RollingSync', rollingSync: { steps: [] } },
    { type: 'AllAtOnce', rollingSync: { steps: [step('dev')] } },
  ])('%j orders nothing, so auto-sync stays on', (strategy) => {
    const input = yaml(applicationSet({ strategy, syncPolicy: { automated: {} } }));
    expect(convert(input)).toMatchObject({ text: input, codes: ['idle-strategy'] });
  });

  test.each([
    [{ matchLabels: { env: 'dev' } }, 'steps[0] has the unknown field "matchLabels"'],
    [{ matchExpressions: expression('env', 'In', 'dev') }, 'steps[0].matchExpressions must be a list'],
    [{ matchExpressions: [{ key: 'env', operator: 'NotIn', values: 'prod' }] }, 'values must be a list'],
    [{ maxUpdate: { '{ .Values.share }': null } }, 'maxUpdate must be one value'],
    [null, 'steps[0] must be a mapping'],
  ])('the step %j is refused, not read as one that takes everything', (malformed, cause) => {
    expect(convert(rolling([malformed]))).toMatchObject({
      text: undefined,
      diagnostics: [{ severity: 'error', message: expect.stringContaining(cause) }],
    });
  });

  test('what it did not prune is not pruned afterwards', () => {
    const result = convert(rolling(undefined, { syncPolicy: { automated: { enabled: false, prune: true } } }));
    expect(result).toMatchObject({ policy: 'unmatched: never\nprune: false\n', codes: ['prune-off'] });
  });

  test('R5: reversed deletion and self-heal get a warning each, at their lines', () => {
    const set = rolling(undefined, { syncPolicy: { automated: { enabled: false, selfHeal: true } } });
    Object.assign(set.spec['strategy'], { deletionOrder: 'reverse' });
    const lines = yaml(set).split('\n');
    expect(convert(set).diagnostics.map(({ code, line }) => [code, lines[line - 1].trim()])).toEqual([
      ['self-heal', 'selfHeal: true'],
      ['deletion-order', 'deletionOrder: reverse'],
    ]);
  });

  test("reversed deletion is carried over, and its loss is named where the set's own policy is kept", () => {
    const set = rolling();
    Object.assign(set.spec['strategy'], { deletionOrder: 'Reverse' });
    expect(convert(set).policy).toBe('unmatched: never\ndeletion: reverse\n');
    Object.assign(set.metadata, { annotations: { 'argocd-waves.io/syncset': '- weight: 1' } });
    expect(convert(set).diagnostics.filter(({ code }) => code === 'deletion-order')).toMatchObject([
      { message: expect.stringContaining('Deletions lose their order') },
    ]);
  });

  test.each([
    // 10, 20, 40, 80 and 160 seconds, and then three minutes each.
    [{ limit: 13 }, undefined],
    [{ limit: 14 }, 'pause for 33m in all'],
    [{ limit: -1 }, 'never end'],
    [{ limit: 2, backoff: { duration: '300', factor: 2, maxDuration: '1h' } }, 'pause for 30m in all'],
    [{ backoff: { duration: '1h' } }, undefined],
  ])('R5: the retries %j outlast the timeout: %s', (retry, span) => {
    const message = convert(rolling(undefined, { syncPolicy: { retry } })).messageOf('short-timeout');
    expect(message).toEqual(span && expect.stringContaining(span));
  });

  test('the steps of any set can be read without an exception', () => {
    const odd = fc.jsonValue({ maxDepth: 2 });
    const expressions = fc.oneof(odd, fc.array(fc.record({ key: odd, operator: odd, values: odd })));
    const steps = fc.array(fc.oneof(odd, fc.record({ matchExpressions: expressions, maxUpdate: odd })), {
      minLength: 1,
    });
    fc.assert(
      fc.property(steps, odd, (drawn, generators) => {
        expect(parse(convertSteps(rolling(drawn, { generators })).syncset)).toBeInstanceOf(Array);
      }),
    );
  });
});

describe.each([
  ['RollingSync', (more) => rolling(undefined, more)],
  ['spec.syncset', (more) => applicationSet({ syncset: { matches: 'a' }, ...more })],
])('R3: auto-sync in a set with %s', (_, set) => {
  const automated = { automated: { prune: true } };

  test('is left to the backend, in the template and in those of generators', () => {
    const input = set({
      syncPolicy: automated,
      generators: [{ list: { template: { spec: { syncPolicy: automated } } } }],
    });
    const result = convert(input);
    expect(result.set.spec).toEqual({ ...input.spec, strategy: undefined, syncset: undefined });
    expect(result.codes).toEqual([]);
  });

  test('is turned off in the second step where it says enabled: true', () => {
    const syncPolicy = { automated: { enabled: true, prune: true } };
    const template = { spec: { syncPolicy } };
    const input = set({
      syncPolicy,
      generators: [{ list: { template, elements: [{ template }] } }, { matrix: { template } }],
    });
    expect(convert(input, true).set.spec).toEqual(input.spec);
    const result = convert(input).set;
    const off = { spec: { syncPolicy: { automated: { prune: true, enabled: false } } } };
    expect(result.spec.template).toMatchObject(off);
    expect(result.spec.generators).toEqual([
      { list: { template: off, elements: [{ template }] } },
      { matrix: { template: off } },
    ]);
  });

  test.each([
    ['{{ if .auto }}\nspec: {syncPolicy: {automated: {prune: true}}}\n{{ end }}', []],
    ['spec: {{ toJson .spec }}', []],
    ['spec: {syncPolicy: {automated: {enabled: {{ .auto }} }}}', ['auto-sync']],
  ])('the templatePatch %j stays, with the warnings %j', (templatePatch, codes) => {
    const result = convert(set({ templatePatch }));
    expect([automatedOf(result.set), result.set.spec.templatePatch, result.codes]).toEqual([
      undefined,
      templatePatch,
      codes,
    ]);
  });

  test('is not added where there is none', () => {
    const result = convert(set({ templatePatch: 'metadata: {labels: {a: b}}' }));
    expect([automatedOf(result.set), result.codes]).toEqual([undefined, []]);
  });

  test.each([
    [{ jsonPointers: ['/spec/syncPolicy'] }, true],
    [{ jsonPointers: ['/spec/syncPolicy/automated/enabled'] }, true],
    [{ jqPathExpressions: ['.spec.syncPolicy.automated'] }, true],
    [{ jqPathExpressions: ['.spec["syncPolicy"]'] }, true],
    [{ jsonPointers: ['/spec/syncPolicy/retry', '/spec/sync'] }, false],
    [{ jqPathExpressions: ['.spec.source.targetRevision', '.spec.syncPolicy.automated.prune'] }, false],
  ])('is out of reach where %j is ignored: %s', (entry, isWarned) => {
    const { codes } = convert(set({ syncPolicy: automated, ignoreApplicationDifferences: [entry] }));
    expect(codes.includes('auto-sync')).toBe(isWarned);
  });

  test('is out of reach if Applications are not updated, or the template is in another file', () => {
    const frozen = set({});
    frozen.spec['syncPolicy'] = { applicationsSync: 'create-only' };
    expect(convert(frozen).messageOf('auto-sync')).toContain('not updated');
    const overlay = set({});
    delete overlay.spec.template;
    expect(convert(overlay).messageOf('auto-sync')).toContain('not in this file');
  });
});

describe('spec.syncset', () => {
  const fleet = { foobar: {}, 'foobar-2': {}, other: {} };

  test('one rule alone, or a list, keeps its weights, and the others go first', () => {
    const alone = convert(applicationSet({ syncset: { matches: 'foobar', weight: 2 } }));
    expect(wavesOf(alone, fleet)).toEqual({ 0: 'foobar-2 other', 2: 'foobar', never: '' });
    expect(Object.keys(alone.set.metadata.annotations)).toEqual([SYNCSET]);
    expect(alone.set.spec).not.toHaveProperty('syncset');
    const syncset = [
      { matches: '^foo.*', weight: '3' },
      { matches: 'other', weight: -1 },
    ];
    expect(wavesOf(convert(applicationSet({ syncset })), fleet)).toEqual({
      '-1': 'other',
      3: 'foobar foobar-2',
      never: '',
    });
  });

  test.each([[{}], [[]], [null]])('%j manages nothing, so auto-sync stays on', (syncset) => {
    const input = yaml(applicationSet({ syncset, syncPolicy: { automated: {} } }));
    expect(convert(input).text).toBe(input);
  });

  test('a rule that is invalid is refused at its line', () => {
    const input = yaml(applicationSet({ syncset: [{ matches: 'a' }, { matchs: 'b' }, { matches: 'c' }] }));
    const { text, diagnostics } = convert(input);
    expect(text).toBeUndefined();
    expect(diagnostics).toMatchObject([{ severity: 'error', message: expect.stringContaining('"matches"?') }]);
    expect(input.split('\n')[diagnostics[0].line - 1]).toContain('matchs');
  });
});

describe('ProgressiveSync', () => {
  const withSync = (spec) => convert(yaml(applicationSet(), progressiveSync(spec)));

  test.each([
    [undefined, false],
    [{ prune: false }, false],
    [{ prune: true }, true],
  ])('R6: with the syncOptions %j, unmatched is never and prune is %s', (syncOptions, prune) => {
    expect(parse(withSync({ syncOptions }).policy)).toEqual({ unmatched: 'never', prune });
  });

  test.each([{}, { appSetRef: undefined, sourceRef: { kind: 'ApplicationSet', name: 'shop' } }])(
    'its stages take the same clusters, with the reference %j',
    (reference) => {
      const stages = [stage('canary', { matchLabels: { area: 'emea' } }, 2, 2), stage('the rest', {}, '50%', 1)];
      const result = withSync({ ...reference, stages });
      const areas = { a: 'apac', b: 'emea', c: 'emea', d: 'emea', e: 'apac', f: 'apac' };
      const known = Object.entries(areas).map(([name, area]) => ({ name, server: name, labels: { area } }));
      const fleet = Object.fromEntries(known.map(({ name }) => [name, {}]));
      expect(wavesOf(result, fleet, clustersOf(known))).toEqual({ 1: 'b c', 2: 'a d', never: 'e f' });
      expect(parse(result.syncset)).toMatchObject([
        { name: 'canary', maxParallel: 2 },
        { name: 'the rest', maxParallel: 1 },
      ]);
      expect(result.codes).toEqual(['wider-selection', 'needs-cluster-secrets', 'two-controllers']);
    },
  );

  test('the label that marks a cluster Secret is dropped, and a long name is shortened', () => {
    const matchLabels = { 'argocd.argoproj.io/secret-type': 'cluster', area: 'emea' };
    const { syncset, codes } = withSync({ stages: [stage('long '.repeat(20), { matchLabels }, 4, '50%')] });
    expect(parse(syncset)[0].clusters).toEqual({ selector: { matchLabels: { area: 'emea' } } });
    expect(codes).toContain('smaller-share');
  });

  test('it may be in another file', () => {
    const inputs = [applicationSet(), progressiveSync()].map((each) => ({ name: each.kind, text: yaml(each) }));
    const { files, diagnostics } = convertFiles(inputs, false);
    expect(files.map(({ text }) => text)).toEqual([withSync({}).text, '']);
    expect(diagnostics.map(({ file }) => file)).toEqual(['ProgressiveSync', 'ProgressiveSync']);
  });

  test.each([
    ['Add the file that holds it', [progressiveSync()]],
    ['of its namespace', [applicationSet({ metadata: { namespace: 'a' } }), progressiveSync({}, { namespace: 'b' })]],
    ['names no ApplicationSet', [applicationSet(), progressiveSync({ appSetRef: undefined })]],
    [
      'unknown field "matchLabel"',
      [applicationSet(), progressiveSync({ stages: [stage('a', { matchLabel: {} }, 1, 1)] })],
    ],
    ['has no stages', [applicationSet(), progressiveSync({ stages: [] })]],
    ['maxTargets', [applicationSet(), progressiveSync({ stages: [stage('none', {}, 0, 1)] })]],
    ['Both RollingSync and ProgressiveSync', [rolling(), progressiveSync()]],
    ['Both ProgressiveSync and ProgressiveSync', [applicationSet(), progressiveSync(), progressiveSync()]],
  ])('it is refused: %s', (cause, objects) => {
    const result = convert(yaml(...objects));
    expect(result.text).toBeUndefined();
    expect(result.messageOf('not-convertible')).toContain(cause);
  });
});

describe('the change-over', () => {
  const syncPolicy = { automated: { prune: true } };
  const annotated = (annotations) => rolling(undefined, { metadata: { annotations } });

  test('the first step leaves RollingSync in charge, and the second only removes it', () => {
    const input = rolling(undefined, { syncPolicy });
    const first = convert(input, true);
    expect(first.set.spec.strategy).toEqual(input.spec['strategy']);
    expect([automatedOf(first.set), first.codes]).toEqual([{ prune: true }, []]);
    const second = convert(first.text);
    expect(second.set).toEqual({ ...first.set, spec: { ...first.set.spec, strategy: undefined } });
    expect(second).toMatchObject({ policy: 'unmatched: never\n', codes: [] });
    expect(convert(input)).toMatchObject({ text: second.text, codes: [] });
  });

  test.each([
    ['spec.syncset', yaml(applicationSet({ syncset: { matches: 'a' }, syncPolicy }))],
    ['a ProgressiveSync', yaml(applicationSet({ syncPolicy }), progressiveSync())],
  ])('beside %s, the first step only observes', (_, input) => {
    const first = convert(input, true);
    expect(parseDraft(first).config.policy.mode).toBe('observe');
    expect(first.text).toMatch(/^ {2}syncset:|^kind: ProgressiveSync/m);
    expect(convert(first.text).text).toBe(convert(input).text);
  });

  test('the second step ends the observing after the ProgressiveSync is gone', () => {
    const { set } = convert(yaml(applicationSet(), progressiveSync()), true);
    expect(convert(set).policy).toBe('unmatched: never\nprune: false\n');
  });

  test('rules that were refined since the first step are kept', () => {
    const first = convert(rolling(), true).text;
    expect(convert(first.replace('- weight: 2', '- bake: 5m\n        weight: 2'))).toMatchObject({
      syncset: expect.stringContaining('bake: 5m'),
      codes: [],
    });
    expect(convert(first.replace('weight: 2', 'weight: -2')).codes).toEqual(['annotations-kept']);
  });

  test('own annotations that would prune where the ProgressiveSync did not get a warning', () => {
    const first = convert(yaml(applicationSet({ syncPolicy }), progressiveSync()), true).text;
    expect(convert(first).codes).not.toContain('annotations-kept');
    expect(convert(first.replace('      prune: false\n', '')).codes).toContain('annotations-kept');
  });

  test('a policy without rules gets the rules, and keeps what it says', () => {
    const result = convert(annotated({ [POLICY]: '{"mode": "observe"}' }));
    expect(parse(result.policy)).toEqual({ mode: 'observe', unmatched: 'never' });
    expect([parse(result.syncset).length, result.codes]).toEqual([2, ['only-observed']]);
  });

  test('the strategy does not give way to annotations that are invalid', () => {
    expect(convert(annotated({ [SYNCSET]: '- wieght: 1' }))).toMatchObject({
      text: undefined,
      codes: ['not-convertible'],
    });
  });
});
