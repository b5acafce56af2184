import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { examine, type DoctorFlags } from '../../server/cli/doctor/doctor';
import { install, TWO_WAVES } from '../scenarios/steps';
import { eventually } from '../support/eventually';
import { argocdStandIn } from '../support/install';
import { damageTo, installWithKustomize, PATHS, remarksIn } from '../support/installation';
import { startArgocd, type Argocd } from '../support/real/argocd';
import { startOtherServer } from '../support/real/other-server';
import { installTab } from '../support/real/ui';
import { createArgocdWorld, type ArgocdWorld } from '../support/real/world';

let argocd: Argocd;
let world: ArgocdWorld;
let damage: ReturnType<typeof damageTo>;
let removeTab: () => void;
let home: string;

const configOf = (url: string) => ({
  'extension.config.waves': JSON.stringify({
    services: [{ url, headers: [{ name: 'Waves-Proxy-Secret', value: '$argocd-waves:proxy-secret' }] }],
  }),
});

beforeAll(async () => {
  argocd = await startArgocd();
  const { controlPlane, backend } = argocd;
  home = mkdtempSync(join(controlPlane.folder, 'home-'));
  damage = damageTo(controlPlane);
  removeTab = installTab();
  await installWithKustomize(controlPlane, backend.secret);
  await controlPlane.must('PATCH', PATHS.settings, { data: configOf(`http://127.0.0.1:${backend.port}`) });
  await controlPlane.must('PATCH', PATHS.policy, { data: { scopes: '[groups, iss]' } });
  world = await createArgocdWorld(argocd);
});
afterEach(() => damage.mend());
afterAll(async () => {
  removeTab?.();
  try {
    await world?.close();
  } finally {
    await argocd?.stop();
  }
});

/** There is no Deployment of argocd-server here, so only a request shows that it has authentication on. */
const NO_DEPLOYMENT = /^unchecked proxy: There is no Deployment of argocd-server/;

async function expectRemarks(expected: RegExp[], flags: DoctorFlags = {}) {
  const usual = { server: argocd.url, authToken: argocd.token, kubeconfig: argocd.controlPlane.adminKubeconfig() };
  await eventually('the remarks', async () => {
    const report = await examine({ ...usual, configDir: home, ...flags }, { HOME: home });
    expect(JSON.stringify(report)).not.toContain(argocd.backend.secret);
    const remarks = remarksIn(report).filter(
      (remark) => !NO_DEPLOYMENT.test(remark) && !remark.includes('only a request'),
    );
    expect(remarks).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
    return true;
  });
}

test('without an Application, the request cannot be tried', async () => {
  await expectRemarks([/^unchecked request: .*on behalf of an Application/]);
});

test('a sound installation passes every check', async () => {
  await install(world, { waves: TWO_WAVES });
  const env = {
    HOME: home,
    KUBECONFIG: argocd.controlPlane.adminKubeconfig(),
    ARGOCD_SERVER: argocd.url,
    ARGOCD_AUTH_TOKEN: argocd.token,
  };
  const [error, stdout] = await new Promise<[unknown, string]>((done) =>
    execFile(
      process.execPath,
      ['dist/argocd-waves.cjs', 'doctor', '--strict', '--config-dir', home],
      { env },
      (error, stdout) => done([error, stdout]),
    ),
  );
  expect(stdout).toMatch(/^(ok .*\n){15}\ndoctor found no faults and no warnings\.\n$/);
  expect(stdout).toMatch(/Argo CD is v3\..*with 1 managed set that/s);
  expect(error).toBeNull();
});

test('the tab is served twice, and then not at all', async () => {
  const removeSecond = installTab();
  await expectRemarks([/^warning tab: .* 2 times/]).finally(removeSecond);
  removeTab();
  await expectRemarks([/^fault tab: argocd-server does not serve the tab/]);
  removeTab = installTab();
});

test('the proxy is off, and then set without a restart', async () => {
  const other = await startOtherServer(argocd, { insecure: true });
  const flags = { server: `http://${other.host}` };
  const off = /^fault request: Argo CD’s extension proxy is off/;
  try {
    await expectRemarks([/^fault proxy: Argo CD's extension proxy is off/, off], flags);
    const deployment = argocdStandIn().find(({ kind }) => kind === 'Deployment');
    await damage.add(PATHS.server, deployment);
    await expectRemarks([/^warning proxy: .*will be off when argocd-server restarts/]);
    await damage.patch(PATHS.server, [
      { op: 'add', path: '/spec/template/spec/containers/0/args', value: ['--enable-proxy-extension'] },
    ]);
    await expectRemarks(
      [/^fault proxy: .*has not restarted.*\nkubectl -n argocd rollout restart deployment\/argocd-server$/, off],
      flags,
    );
  } finally {
    await other.stop();
  }
});

test('the address is gone', async () => {
  const other = { 'extension.config.other': 'services: [{ url: "http://127.0.0.1:1" }]' };
  await damage.patch(PATHS.settings, { data: { ...other, 'extension.config.waves': null } });
  await expectRemarks([
    /^unchecked secret/,
    /^fault proxy: .*does not say where/,
    /^fault request: Argo CD does not know where/,
  ]);
});

test('the address leads to something that echoes the secret', async () => {
  const echo = createServer(({ headers }, response) => response.end(headers['waves-proxy-secret']));
  await once(echo.listen(0, '127.0.0.1'), 'listening');
  await damage.patch(PATHS.settings, { data: configOf(`http://127.0.0.1:${(echo.address() as AddressInfo).port}`) });
  await expectRemarks([/^fault request: No answer of the backend's came back, but HTTP 200\./]).finally(() =>
    echo.close(),
  );
});

test('the Secret lacks its label, and has it again without a restart', async () => {
  const { must } = argocd.controlPlane;
  await damage.patch(PATHS.secret, { metadata: { labels: null } });
  // argocd-server looks a secret up only when it starts, or when the configuration of an extension changes.
  const refused = /^fault request: The Waves backend refuses Argo CD’s secret.*rollout restart/s;
  let edits = 0;
  await eventually('argocd-server to lose the secret', async () => {
    await damage.patch(PATHS.settings, { data: configOf(`http://127.0.0.1:${argocd.backend.port}/${edits++}`) });
    await world.wait(1);
    return (await world.askProxy('dev')).status === 401;
  });
  await expectRemarks([/^fault secret: .*lacks a label/, refused]);
  await must('PATCH', PATHS.secret, { metadata: { labels: { 'app.kubernetes.io/part-of': 'argocd' } } });
  await world.wait(1);
  await expectRemarks([refused]);
});

test('nobody may invoke the extension', async () => {
  await damage.patch(PATHS.policy, { data: { 'policy.csv': '' } });
  await expectRemarks([/^fault rbac: .*nobody/, /^unchecked request: Your login may not invoke/]);
});

test('a login that is refused, or is for another namespace, checks nothing', async () => {
  const needs = ['version', 'tab', 'request'].map((check) => new RegExp(`^unchecked ${check}: This needs a login`));
  await expectRemarks([/^unchecked login: Argo CD does not accept the token/, ...needs], {
    authToken: `${argocd.token}x`,
  });
  const flags = { server: argocd.url, authToken: argocd.token, kubeconfig: argocd.controlPlane.adminKubeconfig() };
  const report = await examine({ ...flags, configDir: home, namespace: 'default' }, { HOME: home });
  expect(remarksIn(report)[0]).toMatch(/^unchecked login: .*runs in the namespace argocd, not in default/);
});

test('the backend is killed', async () => {
  await expectRemarks([]);
  await world.stopBackend();
  await expectRemarks([
    /^fault leader: .*has not renewed the Lease/,
    /^fault request: The Waves backend does not answer/,
  ]);
});
