import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { stringify } from 'yaml';
import { planFiles } from '../../../server/cli/plan/plan';
import { describeInFullRun } from '../../support/full-run';
import { plansAsJson, plansAsText } from './files';
import { codesOf, messageOf, wavesOf } from './fleet';

const folder = mkdtempSync(join(tmpdir(), 'waves-plan-'));
afterAll(() => rmSync(folder, { recursive: true }));

const apiVersion = 'argoproj.io/v1alpha1';
const RULES = '- matches: .*-dev\n- {name: prod, selector: env=prod}\n';
const set = ({ syncset = RULES, policy, spec, ...metadata } = {}) => ({
  apiVersion,
  kind: 'ApplicationSet',
  metadata: {
    name: 'shop',
    annotations: { 'argocd-waves.io/syncset': syncset, 'argocd-waves.io/policy': policy },
    ...metadata,
  },
  spec,
});
const application = (name, metadata) => ({ apiVersion, kind: 'Application', metadata: { name, ...metadata } });
const ownedBy = (name, namespace) => ({ namespace, ownerReferences: [{ kind: 'ApplicationSet', name }] });
const yaml = (...objects) => objects.map((object) => stringify(object)).join('---\n');
const json = (value) => JSON.stringify(value, null, 2);

const APPLICATIONS = [application('shop-prod', { labels: { env: 'prod' } }), application('shop-dev')];
const SHOP = [set(), ...APPLICATIONS];
const SHOP_WAVES = ['1: shop-dev', '2: shop-prod'];
/** Lines 1 to 4 of an Application. */
const HEAD = `apiVersion: ${apiVersion}\nkind: Application\nmetadata:\n  name: a\n`;

function save(content, index) {
  const path = join(folder, `${index}.yaml`);
  writeFileSync(path, content);
  return path;
}
const planOf = (...contents) => planFiles(contents.map(save));

describeInFullRun('the program', () => {
  const program = join(folder, 'argocd-waves.cjs');
  const run = (args, input = '') =>
    spawnSync(process.execPath, [program, 'plan', ...args], { input, encoding: 'utf8' });
  beforeAll(() => {
    const entry = join(__dirname, '../../../server/main.ts');
    buildSync({ entryPoints: [entry], outfile: program, bundle: true, platform: 'node', logLevel: 'error' });
  });

  test('prints JSON of the documented shape from a file and standard input, and exits with 0', () => {
    const file = save(yaml(set({ policy: 'unmatched: never' })), 0);
    const { status, stdout, stderr } = run([file, '-', '-o', 'json'], yaml(...APPLICATIONS, application('old')));
    expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
    expect(JSON.parse(stdout)).toEqual({
      sets: [
        {
          name: 'shop',
          managed: true,
          waves: [
            { weight: 1, name: 'wave 1', applications: ['shop-dev'] },
            { weight: 2, name: 'prod', applications: ['shop-prod'] },
          ],
          leftOut: ['old'],
          diagnostics: [
            { severity: 'info', code: 'no-match', message: 'old: no match found, so left out (unmatched: never).' },
          ],
        },
      ],
    });
  });

  test.each([
    ['wieght: 1', 'unknown-field'],
    ['[{weight: 1, name: a}, {weight: 1, name: b}]', 'conflicting-settings'],
  ])('exits with 1 and shows no waves for %s', (syncset, code) => {
    const { status, stdout, stderr } = run(['-o', 'json', '-'], yaml(set({ syncset }), ...APPLICATIONS));
    expect({ status, stderr }).toEqual({ status: 1, stderr: 'argocd-waves: shop: the configuration has errors.\n' });
    const [result] = JSON.parse(stdout).sets;
    expect(result).toMatchObject({ managed: true, waves: [] });
    expect(result.diagnostics[0]).toEqual({ severity: 'error', code, message: expect.stringContaining('line 1') });
  });

  test('--strict fails on a warning, and not on an info', () => {
    const outcome = (args, ...objects) => {
      const { status, stdout, stderr } = run([...args, '-'], yaml(...objects));
      return [status, stdout.includes('shop-dev'), stderr];
    };
    const stray = application('stray');
    expect(outcome([], ...SHOP, stray)).toEqual([0, true, '']);
    expect(outcome(['--strict'], ...SHOP, stray)).toEqual([
      1,
      true,
      'argocd-waves: shop: there are warnings, and --strict allows none.\n',
    ]);
    expect(outcome(['--strict'], set({ policy: 'unmatched: never' }), ...APPLICATIONS, stray)).toEqual([0, true, '']);
  });

  test.each([
    ['a terminal', true, {}, true],
    ['a terminal with NO_COLOR', true, { NO_COLOR: '1' }, false],
    ['a dumb terminal', true, { TERM: 'dumb' }, false],
    ['a pipe', false, {}, false],
  ])('colour in %s', (_place, isTerminal, env, hasColour) => {
    const terminal = ['--import', `data:text/javascript,process.stdout.isTTY = ${isTerminal}`];
    const args = [...terminal, program, 'plan', save(yaml(...SHOP), 0)];
    const { stdout } = spawnSync(process.execPath, args, { env, encoding: 'utf8' });
    expect([stdout.includes('shop-dev'), stdout.includes('\u001b')]).toEqual([true, hasColour]);
  });

  test('--help has examples', () => {
    expect(run(['--help'])).toMatchObject({ status: 0, stdout: expect.stringContaining('argocd-waves plan --strict') });
  });

  test('exits with 1 and one line for a file that is missing', () => {
    expect(run(['none.yaml'])).toMatchObject({
      status: 1,
      stdout: '',
      stderr: 'argocd-waves: none.yaml: cannot be read: there is no such file.\n',
    });
  });

  test('refuses a YAML document that would not fit in memory', () => {
    const args = ['--max-old-space-size=128', program, 'plan', save('- a: 1\n'.repeat(600_000), 0)];
    expect(spawnSync(process.execPath, args, { encoding: 'utf8' })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('too large to read as YAML'),
    });
  });

  test.each([[[]], [['-', '-o', 'xml']], [['-', '--fast']], [['-', '-']]])(
    'exits with 2 for the arguments %j',
    (args) => {
      expect(run(args)).toMatchObject({ status: 2, stdout: '' });
    },
  );
});

describe('forms of input', () => {
  const utf16 = (text) => Buffer.from(text, 'utf16le');
  test.each([
    ['several documents, some empty', `---\n# none\n---\n${yaml(...SHOP)}---\n`],
    ['a List', yaml({ apiVersion: 'v1', kind: 'List', items: SHOP })],
    [
      'typed Lists, one empty',
      yaml(set(), { kind: 'ApplicationList', items: APPLICATIONS }, { kind: 'List', items: null }),
    ],
    ['a JSON List', json({ kind: 'List', items: SHOP })],
    ['a JSON array', json(SHOP)],
    ['JSON objects in a row', SHOP.map(json).join('\n')],
    ['JSON documents', SHOP.map(json).join('\n---\n')],
    ['CRLF and a BOM', `\ufeff${yaml(...SHOP).replaceAll('\n', '\r\n')}`],
    ['a BOM in each document', SHOP.map((object) => `\ufeff${yaml(object)}`).join('---\n')],
    ['UTF-16LE', utf16(`\ufeff${yaml(...SHOP)}`)],
    ['UTF-16BE', utf16(`\ufeff${json(SHOP)}`).swap16()],
    [
      'other kinds',
      yaml(
        ...SHOP,
        { kind: 'Secret', metadata: 1 },
        { ...application('x'), apiVersion: 'app.k8s.io/v1beta1' },
        { replicas: 2 },
      ),
    ],
    [
      'null and unread fields',
      yaml(set(), ...APPLICATIONS.map((each) => ({ ...each, spec: null, status: { resources: 1 } }))),
    ],
  ])('%s', async (_form, content) => {
    const [result] = await planOf(content);
    expect(wavesOf(result)).toEqual(SHOP_WAVES);
    expect(result.diagnostics).toEqual([]);
  });

  test.each([
    `${HEAD}  labels: {version: 1.10, canary: true}`,
    '{"kind": "Application", "metadata": {"name": "a", "labels": {"version": 1.10, "canary": true}}}',
  ])('unquoted labels keep their text in %j', async (content) => {
    const [result] = await planOf(yaml(set({ syncset: 'selector: version=1.10,canary=true' })), content);
    expect(wavesOf(result)).toEqual(['1: a']);
  });

  test('an unquoted sync-wave counts, and "enabled: no" is false', async () => {
    const rest = '  annotations: {argocd.argoproj.io/sync-wave: 5}\nspec: {syncPolicy: {automated: {enabled: no}}}';
    const [result] = await planOf(yaml(...SHOP), HEAD + rest);
    expect(wavesOf(result)).toEqual([...SHOP_WAVES, '5: a']);
    expect(codesOf(result)).toEqual(['no-match']);
  });

  // `argocd appset generate` prints a bare list, one object by itself, or null. None has an owner or a namespace.
  const NOTICE = 'ApplicationSet YAML file does not have namespace; using --appset-namespace="team".\n';
  test.each([
    ['a list', stringify(APPLICATIONS), SHOP_WAVES],
    ['one Application', stringify(APPLICATIONS[1]), ['1: shop-dev', '2:']],
    ['nothing', 'null\n', ['1:', '2:']],
    ['a notice before YAML', NOTICE + stringify(APPLICATIONS), SHOP_WAVES],
    ['a notice before JSON', NOTICE + json(APPLICATIONS), SHOP_WAVES],
  ])('from "argocd appset generate": %s', async (_form, content, waves) => {
    expect(wavesOf((await planOf(yaml(set({ namespace: 'team' })), content))[0])).toEqual(waves);
  });

  const bomb = (wrap) =>
    `a0: &a0 {x: 1}\n${Array.from({ length: 40 }, (_none, n) => `a${n + 1}: &a${n + 1} ${wrap(`[*a${n}, *a${n}]`)}`).join('\n')}`;
  test.each(
    [
      ['a: 1\n---\nb:\n\tc: 1', /0\.yaml:4: this is not valid YAML or JSON: .* Indent with spaces/],
      ['```yaml\nkind: List\n```', /:1: .* Remove the Markdown fence/],
      ['kind:\u00a0List\nitems: []', /:1: .* no-break space/],
      ['{\n"kind": "List",\n"items": [', /:3: this is not valid YAML or JSON/],
      [Buffer.from('a: 1\nb: caf\xe9', 'latin1'), /:2: this is not UTF-8, .* Save the file as UTF-8/],
      [utf16(yaml(...SHOP)), /:1: this is not UTF-8, nor UTF-16 with a byte order mark/],
      ['a: 1\n---\nhello', /:3: a document or item must be a Kubernetes object, not plain text/],
      ['NAME      CLUSTER  NAMESPACE\nshop-dev  eu       shop', /this is a table. Add "-o yaml"/],
      ['metadata: {name: a}', /:1: kind is missing/],
      [HEAD.replace('Application', 'application'), /no kind "application". Did you mean Application\?/],
      [HEAD.replace('Application', 'Ａｐｐｌｉｃａｔｉｏｎ'), /Did you mean Application\?/],
      ['kind: Application', /:1: Application: metadata is missing/],
      [HEAD.replace('name: a', 'namespace: a'), /:4: Application: metadata.name is missing/],
      [`${HEAD}  labels: [env]`, /:5: Application "a": metadata.labels must be a mapping, not a list/],
      ...['" prod "', 'prod.', 'ｐｒｏｄ', 'pro\u0301d', '"prod\\n"'].map((value) => [
        `${HEAD}  labels:\n    env: ${value}`,
        /:6: Application "a": metadata.labels.env must be up to 63 letters/,
      ]),
      [`${HEAD}  labels: {"env ": prod}`, /:5: .*labels has the key "env ", which Kubernetes refuses/],
      ['['.repeat(50_000), /:1: this is not valid YAML or JSON/],
      [`${'['.repeat(50_000)}${']'.repeat(50_000)}`, /nested too deeply/],
      [`${HEAD}  ownerReferences: {kind: ApplicationSet}`, /:5: .*ownerReferences must be a list/],
      [`${HEAD}spec:\n  sources:\n  - null`, /:7: .*spec.sources\[0\] has no value/],
      [`${HEAD}spec:\n  source: {repoURL: [a]}`, /:6: .*spec.source.repoURL must be text/],
      [[set({ policy: '# é😀' }), application('a', { labels: 'x' })].map(json).join('\n'), /:17: Application "a"/],
      [json([set(), application('a', { labels: 'x' })]), /:17: Application "a": metadata.labels must be a mapping/],
      [
        yaml(set({ syncset: [{ matches: 'a' }] })),
        /:7: .*syncset must be text, not a list.* Write "\|" after the colon/,
      ],
      [yaml(set(), set()), /:\d+: the ApplicationSet "shop" is given a second time/],
      [yaml(...SHOP, APPLICATIONS[1]), /:\d+: the Application "shop-dev" is given a second time/],
      ['&a [*a]', /nested too deeply/],
      [bomb((list) => list), /:1: the aliases/],
      [bomb((list) => `{<<: ${list}}`), /:1: the aliases/],
      ['', /no ApplicationSet was found/],
      [yaml(...APPLICATIONS), /no ApplicationSet was found/],
    ].map(([content, message]) => [message, content]),
  )('refused: %s', async (message, content) => {
    await expect(planOf(content)).rejects.toMatchObject({ exitCode: 1, message: expect.stringMatching(message) });
  });

  test('a directory is refused', async () => {
    await expect(planFiles([folder])).rejects.toThrow('it is a directory');
  });
});

describe('sets and their members', () => {
  test('sets of one name in two namespaces keep their own Applications', async () => {
    const sets = [set({ namespace: 'east' }), set({ namespace: 'west' })];
    const members = [application('a-dev', ownedBy('shop', 'east')), application('b-dev', ownedBy('shop', 'west'))];
    const plans = await planOf(yaml(...members, ...sets));
    expect(plans.map((each) => [each.name, wavesOf(each)[0]])).toEqual([
      ['east/shop', '1: a-dev'],
      ['west/shop', '1: b-dev'],
    ]);
    await expect(planOf(yaml(...sets, application('c', ownedBy('shop'))))).rejects.toThrow('Give it a namespace');
  });

  test('the only set does not take what has another owner', async () => {
    const others = [
      application('a-dev', ownedBy('pay')),
      application('b-dev', ownedBy('shop', 'west')),
      application('c-dev', { ownerReferences: [{ kind: 'Team', name: 'shop' }] }),
    ];
    const [result] = await planOf(yaml(set({ namespace: 'east' }), ...APPLICATIONS, ...others));
    expect(wavesOf(result)).toEqual(SHOP_WAVES);
  });

  test('an Application without an owner is pointed out among owned ones', async () => {
    const [result] = await planOf(yaml(...SHOP, application('owned-dev', ownedBy('shop'))));
    expect(wavesOf(result)).toEqual(['1: owned-dev shop-dev', '2: shop-prod']);
    expect(messageOf(result, 'assumed-member')).toMatch(/^shop-prod, shop-dev: no owner reference/);
  });

  test('with several sets, an Application without an owner is in none, and is reported', async () => {
    const [result] = await planOf(yaml(...SHOP, set({ name: 'pay' })));
    expect(wavesOf(result)).toEqual(['1:', '2:']);
    expect(codesOf(result)).toEqual(['no-applications', 'no-owner']);
    expect(messageOf(result, 'no-owner')).toMatch(/^shop-prod, shop-dev: in no plan/);
  });

  test('with several sets, an Application without an owner belongs to the only set in its file', async () => {
    const plans = await planOf(yaml(...SHOP), yaml(set({ name: 'pay' }), [application('pay-dev')]));
    expect(plans.map(wavesOf)).toEqual([SHOP_WAVES, ['1: pay-dev', '2:']]);
  });

  test('N7: a set that is not managed has no plan and no diagnostics', async () => {
    const plans = await planOf(
      yaml(set({ syncset: '[]', spec: { strategy: { type: 'RollingSync' } } }), ...APPLICATIONS),
    );
    expect(plans).toMatchObject([{ name: 'shop', managed: false, waves: [], leftOut: [], diagnostics: [] }]);
    expect(plansAsText(plans)).toMatch(/^shop: not managed/);
  });

  test.each([
    ['rolling-sync', { spec: { strategy: { type: 'RollingSync' } } }],
    ['observe', { policy: 'mode: observe' }],
  ])('a set that is only observed has its plan, and the diagnostic %s', async (code, fields) => {
    const [result] = await planOf(yaml(set(fields), ...APPLICATIONS));
    expect(wavesOf(result)).toEqual(SHOP_WAVES);
    expect(codesOf(result)).toEqual([code]);
  });

  test('an annotation that is misspelt, or stands in the template, gets a warning', async () => {
    const template = { metadata: { annotations: { 'argocd-waves.io/policy': 'prune: true' } } };
    const [result] = await planOf(yaml(set({ annotations: { 'argocd-wave.io/syncset': RULES }, spec: { template } })));
    expect(result.managed).toBe(false);
    expect(result.diagnostics.map(({ message }) => message)).toEqual([
      expect.stringContaining('Did you mean argocd-waves.io/syncset?'),
      expect.stringContaining('no effect in the template'),
    ]);
  });
});

test('control characters in the input never reach the terminal', async () => {
  const hostile = '\u001b[2J\u009b1m\u202e\r';
  const obeyed = (text) => [...'\u001b\u009b\u202e\r'].filter((character) => text.includes(character));
  const plans = await planOf(json([set({ syncset: JSON.stringify({ matches: `(${hostile}]` }) })]));
  for (const output of [plansAsText(plans), plansAsJson(plans)]) {
    expect(output).toContain('\\u001b[2J\\u009b1m\\u202e');
    expect(obeyed(output)).toEqual([]);
  }
  expect(JSON.parse(plansAsJson(plans)).sets[0].diagnostics[0].message).toBe(plans[0].diagnostics[0].message);

  const error = await planFiles([hostile]).catch((thrown) => thrown);
  expect(error.message).toMatch(/^\\u001b/);
  expect(obeyed(error.message)).toEqual([]);
});
