import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { logLevelOf, readSettings, serveOptions } from '../../../server/cli/serve/settings';

const read = (flags, ownNamespace?) => readSettings({ proxySecretFile: 'secret', ...flags }, ownNamespace);

test('the defaults are loopback and the namespace argocd, also for blank values', () => {
  const blank = {
    argocdNamespace: '',
    namespaces: ' ',
    address: '',
    port: '',
    metricsPort: '',
    logLevel: '',
    config: '',
    clusterSecrets: '',
  };
  for (const flags of [{}, blank]) {
    expect(read(flags)).toEqual({
      reach: { argocdNamespace: 'argocd', namespaces: ['argocd'], readsClusters: false },
      address: '127.0.0.1',
      port: 8090,
      requestsPerSecond: 50,
      metricsPort: 8091,
      proxySecretFile: 'secret',
      advertisedHost: '127.0.0.1',
      leaseDuration: 15_000,
      problems: [],
    });
    expect(logLevelOf(flags)).toBe('info');
  }
});

test.each([
  [{}, 'own', ['own']],
  [{ argocdNamespace: 'gitops' }, 'gitops', ['gitops']],
  [{ namespaces: ' a, b,,a,' }, 'own', ['a', 'b']],
])('with %j in the namespace own, Argo CD is in %s and the sets in %j', (flags, argocdNamespace, namespaces) => {
  expect(read(flags, 'own').reach).toEqual({ argocdNamespace, namespaces, readsClusters: false });
});

test.each([
  [['--cluster-secrets'], 'false', true],
  [['--cluster-secrets', '--port=9'], undefined, true],
  [['--cluster-secrets=false'], 'true', false],
  [[], 'True', true],
  [[], '1', true],
  [[], 'false', false],
  [[], '', false],
])('with %j and WAVES_CLUSTER_SECRETS=%s, reading Secrets is %s', (args, variable, readsClusters) => {
  const command = new Command();
  for (const option of serveOptions()) command.addOption(option);
  const environment = jest.replaceProperty(
    process,
    'env',
    variable === undefined ? {} : { WAVES_CLUSTER_SECRETS: variable },
  );
  command.parse(args, { from: 'user' });
  environment.restore();
  expect(read(command.opts())).toMatchObject({ reach: { readsClusters }, problems: [] });
});

test.each([
  [undefined, 50],
  ['', 50],
  [' 5 ', 5],
])('the rate limit %j is %d a second', (rateLimit, requestsPerSecond) => {
  expect(read({ rateLimit })).toMatchObject({ requestsPerSecond, problems: [] });
});

test('an IPv6 address may have brackets, and a log level capitals', () => {
  expect(read({ address: '[::1]' }).address).toBe('::1');
  expect(read({ address: '::', advertiseAddress: 'fd00::1' }).advertisedHost).toBe('[fd00::1]');
  expect(logLevelOf({ logLevel: 'DEBUG' })).toBe('debug');
});

test.each([
  [{ namespaces: '*' }, /--namespaces \(WAVES_NAMESPACES\) has "\*", but wildcards are not supported/],
  [{ address: '0.0.0.0' }, /cannot reach this one at "0.0.0.0". Set --advertise-address/],
  [{ address: '::' }, /cannot reach this one at "::"/],
  [{ advertiseAddress: 'pod:8090' }, /without a port/],
  [{ leaseDuration: '15' }, /--lease-duration .* such as 15s/],
  ...['0', '-1', '0.5', '50/s', '1e2', '10001'].map((rateLimit) => [{ rateLimit }, /--rate-limit .* from 1 to 10000/]),
  [{ leaseDuration: '100ms' }, /from 1s to 10m/],
  [{ namespaces: 'a,team-*' }, /"team-\*", but wildcards/],
  [{ namespaces: '/^team-.+$/' }, /wildcards/],
  [{ namespaces: 'a b' }, /"a b", which is not a namespace's name/],
  [{ argocdNamespace: 'ArgoCD' }, /--argocd-namespace .* not a namespace's name/],
  [{ argocdNamespace: 'a'.repeat(64) }, /not a namespace's name/],
  ...['0', '65536', '-1', '80.5', '0x50', 'http'].map((port) => [{ port }, /--port .* from 1 to 65535/]),
  [{ metricsPort: 'tcp://10.0.0.7:80' }, /WAVES_METRICS_PORT.*enableServiceLinks: false/],
  [{ port: '8091' }, /are both 8091/],
  [{ proxySecretFile: undefined }, /--proxy-secret-file \(WAVES_PROXY_SECRET_FILE\) is not set/],
  [{ clusterSecrets: 'maybe' }, /WAVES_CLUSTER_SECRETS.* is "maybe". Give true or false/],
  [{ logLevel: 'loud' }, /"loud". Give one of debug, info, warn, error/],
])('%j is refused', (flags, problem) => {
  expect(read(flags).problems).toEqual([expect.stringMatching(problem)]);
});

test('the manual lists exactly the flags that exist, with their variables', () => {
  const manual = readFileSync(join(__dirname, '../../../docs/reference/commands.md'), 'utf8');
  const rows = [...manual.matchAll(/^\| `(--[\w-]+)[^`]*` +\| `(WAVES_\w+)`/gm)].map(([, flag, variable]) => [
    flag,
    variable,
  ]);
  expect(rows).toEqual(serveOptions().map(({ long, envVar }) => [long, envVar]));
});

test('naming cluster Secrets turns their reading on', () => {
  expect(read({ clusterSecretNames: 'eu, us,eu,' })).toMatchObject({
    reach: { readsClusters: true, clusterSecretNames: ['eu', 'us'] },
    problems: [],
  });
});

test.each([
  [{ clusterSecretNames: 'cluster-*' }, /not a Secret's name/],
  [{ clusterSecretNames: 'eu', clusterSecrets: 'true' }, /both set/],
  [{ clusterSecretNames: Array.from({ length: 251 }, (_, index) => `c${index}`).join() }, /limit is 250/],
])('wrong names of cluster Secrets are refused: %#', (flags, cause) => {
  expect(read(flags).problems).toEqual([expect.stringMatching(cause)]);
});
