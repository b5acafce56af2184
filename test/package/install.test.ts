import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { request } from 'undici';
import { version } from '../../package.json';
import { application, applications, applicationSet } from '../cluster/samples';
import { AS_ADMIN } from '../support/backend-process';
import { startChild } from '../support/child';
import { startControlPlane } from '../support/control-plane';
import { IS_FULL_RUN } from '../support/full-run';
import { copySource } from '../support/package';
import { freePort } from '../support/ports';
import { findProgram } from '../support/programs';

const ROOT = join(__dirname, '../..');
const INSTALL_TIME = 600_000;

const folder = mkdtempSync(join(tmpdir(), 'argocd-waves-package-'));
const node = findProgram('node', { variable: 'NODE20_BIN' });
/** A user's environment: with that Node.js first, and without the variables and tools that `npm run` adds. */
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(npm_|NODE_(ENV|PATH)$)/.test(name))),
  PATH: [dirname(node), ...process.env.PATH.split(delimiter).filter((each) => !each.includes('node_modules'))].join(
    delimiter,
  ),
};
const run = (program, args, cwd = folder) => execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });

function packed(source) {
  symlinkSync(join(ROOT, 'node_modules'), join(source, 'node_modules'));
  run('npm', ['pack'], source);
  return join(source, `argocd-waves-${version}.tgz`);
}

function committed(source) {
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  for (const args of [['init'], ['add', '.'], [...author, 'commit', '-m', 'All']]) run('git', args, source);
  return `git+${pathToFileURL(source)}`;
}

async function get(url, headers = {}) {
  const { statusCode, body } = await request(url, { headers, reset: true });
  return { status: statusCode, text: await body.text() };
}

let plane;
let children = [];

beforeAll(async () => {
  const found = run('node', ['--version']).trim();
  if (!found.startsWith('v20.'))
    throw new Error(`These tests need Node.js 20, not ${found}. Set NODE20_BIN to its path.`);
  plane = await startControlPlane();
});
afterEach(async () => {
  await Promise.all(children.map((child) => child.stop('SIGKILL')));
  children = [];
});
afterAll(async () => {
  await plane?.stop();
  rmSync(folder, { recursive: true, force: true });
});

const ORIGINS = [['npm pack', 'pack', packed], ...(IS_FULL_RUN ? [['a git URL', 'git', committed]] : [])];

describe.each(ORIGINS)('installed from %s, on Node.js 20', (_origin, name, publish) => {
  const prefix = join(folder, name);
  const installed = join(prefix, 'lib/node_modules/argocd-waves');
  // `argocd waves …` looks for this name on PATH.
  const program = join(prefix, 'bin/argocd-waves');
  const start = (args, variables = {}) => {
    const child = startChild(program, args, { cwd: prefix, env: { PATH: env.PATH, HOME: prefix, ...variables } });
    children.push(child);
    return child;
  };

  beforeAll(() => {
    const source = copySource(join(folder, `${name}-source`));
    mkdirSync(prefix);
    run('npm', ['install', '--global', '--prefix', prefix, '--prefer-offline', '--no-audit', publish(source)]);
    rmSync(source, { recursive: true });
  }, INSTALL_TIME);

  test('it has its version, its manifests and its schemas, and needs no other package', () => {
    expect(run(program, ['--version'])).toBe(`${version}\n`);
    expect(readdirSync(installed).sort()).toEqual([
      'LICENSE',
      'README.md',
      'dist',
      'docs',
      'manifests',
      'package.json',
    ]);
    expect(readdirSync(join(installed, 'docs/schemas')).sort()).toEqual(['policy.json', 'syncset.json']);
    // npm drops the links that the chart is made of.
    expect(readdirSync(join(installed, 'manifests'))).not.toContain('chart');
  });

  test('plan plans a shipped example', () => {
    const example = join(installed, 'manifests/examples/environment-promotion.yaml');
    const [{ waves }] = JSON.parse(run(program, ['plan', '--strict', '-o', 'json', example])).sets;
    expect(waves.map(({ applications }) => applications.join())).toEqual(
      ['dev', 'preprod', 'prod'].map((stage) => `checkout-${stage}-eu,checkout-${stage}-us`),
    );
  });

  test('demo serves its page, the tab and a set', async () => {
    const port = await freePort();
    const demo = start(['demo', `--port=${port}`]);
    await demo.until('the demo to start', () => demo.log().includes(`:${port}`));
    const url = `http://127.0.0.1:${port}`;
    expect(await get(`${url}/page.js`)).toEqual({ status: 200, text: expect.stringContaining('demo-bar') });
    expect(await get(`${url}/extensions.js`)).toEqual({ status: 200, text: expect.stringContaining('extensionsAPI') });
    const [member] = JSON.parse((await get(`${url}/api/v1/applications`)).text).items;
    const headers = { 'Argocd-Application-Name': `argocd:${member.metadata.name}` };
    const view = await get(`${url}/extensions/waves/api/v1/sets/argocd/shop`, headers);
    expect(JSON.parse(view.text)).toMatchObject({ name: 'shop', managed: true });
  });

  test('serve takes a set in hand, shows it, and stops cleanly', async () => {
    const kubeconfig = await plane.prepareNamespace(name);
    const set = applicationSet('shop');
    set.metadata.annotations = { 'argocd-waves.io/syncset': 'name: all' };
    const { metadata } = await plane.must('POST', `/apis/argoproj.io/v1alpha1/namespaces/${name}/applicationsets`, set);
    const ownerReferences = [
      { apiVersion: set.apiVersion, kind: set.kind, name: 'shop', uid: metadata.uid, controller: true },
    ];
    await plane.must('POST', applications(name), {
      ...application('member'),
      metadata: { name: 'member', ownerReferences },
    });
    const [port, metricsPort, secretFile] = [await freePort(), await freePort(), join(prefix, 'secret')];
    writeFileSync(secretFile, 'a secret');

    const flags = [`--port=${port}`, `--metrics-port=${metricsPort}`, `--proxy-secret-file=${secretFile}`];
    const serve = start(['serve', ...flags], { KUBECONFIG: kubeconfig });
    const scope = `/apis/argocd-waves.io/v1alpha1/namespaces/${name}/wavescopes/shop`;
    await serve.until('the WaveScope', async () => (await plane.request('GET', scope)).status === 200);
    const headers = { ...AS_ADMIN, 'Waves-Proxy-Secret': 'a secret', 'Argocd-Application-Name': `${name}:member` };
    const view = await get(`http://127.0.0.1:${port}/api/v1/sets/${name}/shop`, headers);
    expect(JSON.parse(view.text)).toMatchObject({ waves: [{ name: 'all', applications: [{ name: 'member' }] }] });
    expect(await serve.stop()).toEqual({ code: 0, signal: null });
  });
});
