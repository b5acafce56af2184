import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { at, installLanes, SERVICES } from '../scenarios/lanes';
import { everywhere, install, installThen, TWO_WAVES, untilViewIs, versions } from '../scenarios/steps';
import { eventually } from '../support/eventually';
import { NAMESPACE, startArgocd, type Argocd } from '../support/real/argocd';
import { startOtherServer } from '../support/real/other-server';
import { createArgocdWorld, type ArgocdWorld } from '../support/real/world';
import { byService } from '../support/fleet-sets';

const CORE = `/api/v1/namespaces/${NAMESPACE}`;

let argocd: Argocd;
let world: ArgocdWorld;
let set: string, home: string;
const tokens: Record<string, string> = {};

beforeAll(async () => {
  argocd = await startArgocd();
  world = await createArgocdWorld(argocd);
  set = `${world.prefix}fleet`;
  home = join(argocd.controlPlane.folder, 'home');
  mkdirSync(join(home, 'bin'), { recursive: true });
  writeFileSync(join(home, 'bin', 'argocd-waves'), readFileSync('dist/argocd-waves.cjs'), { mode: 0o755 });
  await install(world, { waves: TWO_WAVES });

  // `ci` has the lines that the docs give it, and `lean` all but the one that they call optional.
  const documented = /```csv\n(.*?)```/s.exec(readFileSync('docs/pipelines.md', 'utf8'))[1].replaceAll('shop', set);
  const lean = documented.replace(/.*applicationsets.*\n/, '').replaceAll(' ci,', ' lean,');
  const others = 'p, role:readonly, extensions, invoke, waves, allow\np, uninvited, applications, get, */*, allow';
  for (const user of ['ci', 'lean', 'oncall', 'uninvited', 'stranger']) tokens[user] = await argocd.addUser(user);
  await argocd.setPolicy({ 'policy.csv': `${documented}${lean}${others}\ng, oncall, role:admin` });
  await eventually('the backend to have the policy', async () => {
    expect(await waves(['status', set])).toMatchObject({ exit: 0, stderr: '' });
    return true;
  });
});
afterAll(async () => {
  try {
    await world?.close();
  } finally {
    await argocd?.stop();
  }
});

function run(program: string, args: string[], more: object = {}) {
  const env = { HOME: home, PATH: `${join(home, 'bin')}:${dirname(process.execPath)}`, ...more };
  return new Promise<{ exit: unknown; stdout: string; stderr: string }>((done) =>
    execFile(program, args, { env, timeout: 90_000 }, (error, stdout, stderr) =>
      done({ exit: error ? error.code : 0, stdout, stderr }),
    ),
  );
}

async function waves(args: string[], token = tokens.ci, server = argocd.url) {
  const result = await run('argocd-waves', [...args, '--config-dir', home], {
    ARGOCD_SERVER: server,
    ARGOCD_AUTH_TOKEN: token,
  });
  expect(result.stdout + result.stderr).not.toContain(token);
  return result;
}

const refused = (cause: RegExp) => ({ exit: 4, stdout: '', stderr: expect.stringMatching(cause) });

function untilRefused(cause: RegExp) {
  return eventually(`a refusal for ${cause}`, async () => {
    const { exit, stderr } = await waves(['status', set]);
    return exit === 4 && cause.test(stderr);
  });
}

test('sync --wait exits 0 for a good commit and 1 for a bad one, neither of which Argo CD has noticed', async () => {
  const good = await world.commit(everywhere(TWO_WAVES, { version: 'v2' }));
  const first = await waves(['sync', set, '--revision', good, '--wait', '--key', 'job-1']);
  expect(first).toMatchObject({ exit: 0, stdout: expect.stringMatching(/Done\. .* 2 synced/), stderr: '' });
  expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v2']);
  const askAgain = () => waves(['sync', set, '--wait', '--key', 'job-2']);
  expect(await askAgain()).toMatchObject({ exit: 0, stdout: expect.stringMatching(/^Nothing new/) });

  await world.commit({ dev: { version: 'v3', hook: 'fails' }, prod: { version: 'v3' } });
  const second = await waves(['sync', set, '--wait', '-o', 'json'], tokens.lean);
  expect([second.exit, JSON.parse(second.stdout)]).toMatchObject([1, { phase: 'Failed', rollout: `${set}-3` }]);
  expect((await world.live('prod')).version).toBe('v2');

  // One key is kept in the rollout and the other in the scope, so both have come through a real CRD.
  expect(await askAgain()).toMatchObject({ exit: 0 });
  expect(await waves(['sync', set, '--revision', good, '--wait', '--key', 'job-1'])).toMatchObject({ exit: 0 });
  expect(await world.rollouts()).toHaveLength(3);
});

test('sync --wait leaves an open rollout for a newer commit, and outlasts a killed backend', async () => {
  await world.hold('dev');
  await world.commit(everywhere(TWO_WAVES, { version: 'v4' }));
  expect((await waves(['sync', set])).exit).toBe(0);
  await world.until('dev is synced', async () => (await world.view())?.reason.code === 'NotHealthy');
  await world.commit({ prod: { version: 'v5' } });
  const running = waves(['sync', set, '--wait']);
  await world.until('it is superseded', async () => (await world.rollouts()).at(-2).status.phase === 'Superseded');
  await untilViewIs(world, 'Running');
  await world.stopBackend();
  await untilRefused(/backend does not answer\. Check that `argocd-waves serve` is running/);
  await world.wait(1);
  await world.startBackend();
  await world.release('dev');
  expect(await running).toMatchObject({ exit: 0, stdout: expect.stringContaining('Trying again') });
  expect(await versions(world, TWO_WAVES)).toEqual(['v4', 'v5']);
});

test('a lane is synced, promoted to and released by itself, and --all finds its set', async () => {
  const split = world.set('split');
  const name = `${world.prefix}split`;
  await installLanes(split, byService(SERVICES, { settings: [{ name: 'dev' }, { name: 'live' }] }));
  const admin = (...args: string[]) => waves(args, tokens.oncall);
  const paused = await waves(['pause', '--all', '--wave', 'live'], tokens.lean);
  expect(paused).toMatchObject({
    exit: 0,
    stdout: expect.stringMatching(`/${name} +changed .*\n.* 1 set; 1 left out`),
  });

  const commit = await world.commit(at('v2'));
  expect(await waves(['sync', name, '--wait'])).toMatchObject({ exit: 2, stderr: expect.stringContaining('api, web') });
  expect((await waves(['sync', name, '--lane', 'api', '--revision', commit, '--wave', 'dev'])).exit).toBe(0);
  const promote = ['promote', name, '--lane', 'api', '--wave', 'live', '-m', 'fix', '--revision', commit, '--wait'];
  expect(await waves(promote)).toEqual(refused(/override permission/));
  expect(await admin(...promote)).toMatchObject({ exit: 0, stdout: expect.stringContaining('in live: its pause') });
  expect(await versions(split, [['api-prod'], ['web-prod']])).toEqual(['v2', 'v1']);
  expect((await waves(['status', name])).stdout).toMatch(/\napi .* paused, pinned at [0-9a-f]{8}\n/);

  expect((await waves(['release', name, '--wave', 'live'])).stdout).toContain('(lane api)');
  expect((await admin('resume', '--all', '--wave', 'live')).exit).toBe(0);
  expect((await waves(['sync', name, '--lane', 'web', '--revision', commit, '--wait'])).exit).toBe(0);
  expect((await split.live('web-prod')).version).toBe('v2');
});

test('of three candidates, one is rejected and the one at a chosen revision reaches prod', async () => {
  const gated = world.set('gated');
  const name = `${world.prefix}gated`;
  const members = [['gated-dev'], ['gated-prod']];
  const since = await installThen(gated, { waves: members, settings: [{}, { name: 'live', approval: true }] });
  const admin = (verb: string, ...args: string[]) => waves([verb, name, ...args], tokens.oncall);
  const commits = [];
  for (const version of ['v2', 'v3', 'v4']) {
    commits.push(await world.commit(everywhere(members, { version })));
    expect((await admin('sync', '--revision', commits.at(-1), '--wave', '1')).exit).toBe(0);
  }
  const [, chosen, rejected] = commits;
  expect((await admin('status')).stdout).toMatch(/\nIn flight\n( {2}\S+ +[0-9a-f]{8} +live .*\n){3}/);
  expect((await admin('reject', '--revision', rejected, '-m', 'It drops a column.')).exit).toBe(0);
  expect(await admin('approve', '--revision', chosen.slice(0, 7))).toMatchObject({
    exit: 0,
    stdout: `Approved live in ${name}-3 at ${chosen.slice(0, 8)}.\nIt supersedes ${name}-2.\n`,
  });
  const exits = [];
  for (const commit of commits) exits.push((await admin('wait', '--revision', commit)).exit);
  expect(exits).toEqual([0, 0, 1]);
  expect(await versions(gated, members)).toEqual(['v4', 'v3']);
  expect(await since.phases()).toEqual(['Superseded', 'Succeeded', 'Aborted']);
});

test('it is a plugin of the argocd CLI, whose login it uses, and which passes its exit code on', async () => {
  const cli = (...args: string[]) => run(argocd.programs.argocd, args, { ARGOCD_CONFIG_DIR: join(home, 'login') });
  const credentials = ['--username', 'admin', '--password', argocd.password];
  expect((await cli('login', new URL(argocd.url).host, '--plaintext', ...credentials)).exit).toBe(0);
  expect(await cli('waves', 'status', set, '--config-dir', home)).toMatchObject({
    exit: 0,
    stdout: expect.stringMatching(`^${NAMESPACE}/${set}: `),
  });
  expect((await cli('waves', 'status', 'none', '--config-dir', home)).exit).toBe(4);
  expect((await cli('waves', 'sync', '--help')).stdout).toContain('Examples:');
});

test('a fault of the token, its permissions or the name is named', async () => {
  const status = (token: string, name = set, ...more: string[]) => waves(['status', name, ...more], token);
  expect(await status(argocd.sign({ sub: 'ci:login', exp: 1e9 }))).toEqual(refused(/expired at 2001-09-09/));
  expect(await status(`${tokens.ci}x`)).toEqual(refused(/does not accept the token from ARGOCD_AUTH_TOKEN/));
  expect(await status(tokens.uninvited)).toEqual(refused(/\n {2}p, <your role>, extensions, invoke, waves, allow/));
  expect(await status(tokens.stranger)).toEqual(refused(/neither the ApplicationSet .* nor any Application/));
  expect(await status(tokens.ci, 'none')).toEqual(refused(/has no ApplicationSet argocd\/none/));
  expect(await status(tokens.ci, `other/${set}`)).toEqual(refused(/does not serve the namespace other/));
  expect(await status(tokens.ci, set, '--via', 'none')).toEqual(refused(/--via names argocd\/none/));
  expect(await status(tokens.lean, set, '--via', `${world.prefix}prod`)).toMatchObject({ exit: 0 });
  expect(await status(tokens.ci, set, `--auth-tokn=${tokens.ci}`)).toMatchObject({ exit: 2 });
  expect(await waves(['status', set], tokens.ci, new URL(argocd.url).host)).toEqual(refused(/give --plaintext/));
});

test('an argocd-server with TLS, a root path and no proxy leads from one fix to the next', async () => {
  const server = await startOtherServer(argocd, { rootpath: '/cd' });
  const status = (...more: string[]) => waves(['status', set, ...more], tokens.ci, server.host);
  try {
    await eventually('argocd-server to serve TLS', async () => (await status()).stderr.includes('not trusted'));
    expect(await status('--plaintext', '--root-path', 'cd')).toEqual(refused(/expects TLS/));
    const { data } = await argocd.controlPlane.must('GET', `${CORE}/secrets/argocd-secret`);
    writeFileSync(join(home, 'server.pem'), Buffer.from(data['tls.crt'], 'base64'));
    const trust = ['--server-crt', join(home, 'server.pem')];
    expect(await status(...trust)).toEqual(refused(/--root-path/));
    expect(await status(...trust, '--root-path', 'cd')).toEqual(refused(/server\.enable\.proxy\.extension: "true"/));
  } finally {
    await server.stop();
  }
});

test("a fault in the extension's configuration is named", async () => {
  const configure = (data: object) => argocd.controlPlane.must('PATCH', `${CORE}/configmaps/argocd-cm`, { data });
  const { data } = await argocd.controlPlane.must('GET', `${CORE}/configmaps/argocd-cm`);
  const config = data['extension.config.waves'];
  await configure({ 'extension.config.waves': config.replace('$waves.proxySecret', 'wrong') });
  await untilRefused(/refuses Argo CD’s secret\. The `Waves-Proxy-Secret` header/);
  await configure({ 'extension.config.waves': null, 'extension.config.other': config });
  await untilRefused(/does not know where the Waves backend is.*\n {2}extension\.config\.waves/);
});
