import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { parse } from 'yaml';
import { eventually } from '../support/eventually';
import { findProgram } from '../support/programs';
import { ARGO, type Argocd, startArgocd } from '../support/real/argocd';
import { isBefore } from '../support/real/version';

let argocd: Argocd;
let folder: string;

beforeAll(async () => {
  argocd = await startArgocd();
  ({ folder } = argocd.controlPlane);
  const program = readFileSync(join(__dirname, '../../dist/argocd-waves.cjs'));
  writeFileSync(join(folder, 'argocd-waves'), program, { mode: 0o755 });
  await eventually('the default project', () => argocd.controlPlane.must('GET', `${ARGO}/appprojects/default`));
});
afterAll(() => argocd?.stop());

function run(program: string, args: string[], input = '') {
  const env = {
    HOME: folder,
    PATH: folder + delimiter + process.env.PATH,
    KUBECONFIG: argocd.controlPlane.adminKubeconfig('argocd'),
    ARGOCD_SERVER: new URL(argocd.url).host,
    ARGOCD_AUTH_TOKEN: argocd.token,
  };
  return spawnSync(program, args, { cwd: folder, env, input, encoding: 'utf8' });
}
const generate = (...flags: string[]) =>
  run(argocd.programs.argocd, ['appset', 'generate', 'set.yaml', '--plaintext', ...flags]);
/** As a plugin of Argo CD's own command. */
const plan = (files: string[], input?: string) =>
  run(argocd.programs.argocd, ['waves', 'plan', '-o', 'json', ...files], input);
const wavesIn = ({ stdout }) => JSON.parse(stdout).sets[0].waves.map(({ applications }) => applications.join(' '));

/** `dot` is "." for a Go template. Each element is the inside of a mapping. */
function writeSet(dot: string, ...elements: string[]) {
  const text = `
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: shop, annotations: {argocd-waves.io/syncset: '[{selector: env=dev}, {selector: env=prod}]'}}
spec:
  goTemplate: ${dot === '.'}
  generators: [{list: {elements: [${elements.map((element) => `{${element}}`).join(', ')}]}}]
  template:
    metadata: {name: 'shop-{{${dot}id}}', labels: {env: '{{ ${dot}values.env }}'}}
    spec:
      project: default
      source: {repoURL: 'file:///none', path: deploy}
      destination: {name: in-cluster, namespace: shop}
`;
  writeFileSync(join(folder, 'set.yaml'), text);
  writeFileSync(join(folder, 'bare.yaml'), text.replace(/^spec:.*/ms, ''));
  return text;
}
const [DEV, PROD] = ['values: {env: dev}', 'values: {env: prod}'];

test.each([
  ['', [`id: "1.10", ${PROD}`, `id: "no", ${DEV}`], ['shop-no', 'shop-1.10']],
  ['.', [`id: 999999, ${PROD}`, `id: true, ${DEV}`, `id: 1.2.3, ${DEV}`], ['shop-1.2.3 shop-true', 'shop-999999']],
  ['.', [`id: one, ${DEV}`], ['shop-one', '']],
])('plan expands a list as "argocd appset generate" does, and reads what that prints (%#)', (dot, elements, waves) => {
  writeSet(dot, ...elements);
  expect(wavesIn(plan(['set.yaml']))).toEqual(waves);
  for (const flags of [['-o=yaml'], isBefore('3.5') ? ['-o=json'] : ['-o=json', '--appset-namespace=argocd']]) {
    const { stdout } = generate(...flags);
    // Without its generators, the set cannot stand in for output that was not understood.
    expect(wavesIn(plan(['bare.yaml', '-'], stdout))).toEqual(waves);
  }
});

test('where plan will not expand a value without quotes, Argo CD respells or refuses it', () => {
  writeSet('.', ...['1.10', '010', '1000000', 'no'].map((id) => `id: ${id}, ${DEV}`));
  expect(wavesIn(plan(['set.yaml']))).toEqual(['', '']);
  const names = parse(generate('-o=yaml').stdout).map(({ metadata }) => metadata.name);
  expect(names).toEqual(['shop-1.1', 'shop-8', 'shop-1e+06', 'shop-false']);

  writeSet('', `id: 1, ${DEV}`);
  expect(wavesIn(plan(['set.yaml']))).toEqual(['', '']);
  expect(generate('-o=yaml').stderr).toContain('error parsing value as string');
});

test("the table that generate prints by default is refused with the fix, and plan's exit code comes through", () => {
  writeSet('', `id: a, ${DEV}`);
  const { status, stderr } = plan(['set.yaml', '-'], generate().stdout);
  expect([status, stderr]).toEqual([1, expect.stringContaining('Add "-o yaml"')]);
});

test('plan reads what kubectl gets', async () => {
  const kubectl = findProgram('kubectl');
  expect(run(kubectl, ['apply', '-f', '-'], writeSet('.', `id: 1, ${PROD}`, `id: 2, ${DEV}`)).status).toBe(0);
  const generated = async () => (await argocd.controlPlane.must('GET', `${ARGO}/applications`)).items.length === 2;
  await eventually('the Applications', generated);
  for (const kinds of ['applicationsets', 'applicationsets,applications']) {
    const { stdout } = run(kubectl, ['get', kinds, '-o', 'yaml']);
    expect(wavesIn(plan(['--strict', '-'], stdout))).toEqual(['shop-2', 'shop-1']);
  }
});
