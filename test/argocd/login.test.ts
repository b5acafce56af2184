import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import tls from 'node:tls';
import { parse } from 'yaml';
import { install, TWO_WAVES } from '../scenarios/steps';
import { eventually } from '../support/eventually';
import { NAMESPACE, startArgocd, type Argocd } from '../support/real/argocd';
import { startOtherServer } from '../support/real/other-server';
import { createArgocdWorld, type ArgocdWorld } from '../support/real/world';
import { issue } from '../unit/endpoints/certificates';

/** Each test logs in with the real argocd CLI, to an argocd-server with a root path and a certificate of a private CA. */

const PROGRAM = join(__dirname, '../../dist/argocd-waves.cjs');
const { ca, cert, key } = issue('Example CA');
const ROOT_PATH = ['--grpc-web-root-path', '/cd/'];

let argocd: Argocd;
let world: ArgocdWorld;
let server: Awaited<ReturnType<typeof startOtherServer>>;
let host: string, home: string;

beforeAll(async () => {
  argocd = await startArgocd();
  world = await createArgocdWorld(argocd);
  await install(world, { waves: TWO_WAVES });
  await argocd.controlPlane.must('POST', `/api/v1/namespaces/${NAMESPACE}/secrets`, {
    metadata: { name: 'argocd-server-tls' },
    stringData: { 'tls.crt': cert, 'tls.key': key },
  });
  server = await startOtherServer(argocd, { rootpath: '/cd', 'enable-proxy-extension': true });
  host = `127.0.0.1:${server.port}`;
});
beforeEach(() => void (home = mkdtempSync(join(argocd.controlPlane.folder, 'home-'))));
afterAll(async () => {
  try {
    await server?.stop();
    await world?.close();
  } finally {
    await argocd?.stop();
  }
});

function run(program: string, args: string[], more: object = {}) {
  const env = { HOME: home, GRPC_ENABLE_TXT_SERVICE_CONFIG: 'false', ...more };
  return new Promise<{ exit: unknown; stdout: string; stderr: string }>((done) =>
    execFile(program, args, { env, timeout: 60_000 }, (error, stdout, stderr) =>
      done({ exit: error ? error.code : 0, stdout, stderr }),
    ).stdin.end(),
  );
}

function file(name: string, content: string) {
  writeFileSync(join(home, name), content);
  return join(home, name);
}

const trusting = () => ({ SSL_CERT_FILE: file('ca.pem', ca) });
const waves = (args: string[], env?: object) => run(process.execPath, [PROGRAM, ...args], env);
const status = (flags: string[], env?: object) =>
  waves(['status', `${world.prefix}fleet`, '--config-dir', home, ...flags], env);

async function logIn(flags: string[], env: object = trusting()) {
  const credentials = ['--username', 'admin', '--password', argocd.password];
  expect(await run(argocd.programs.argocd, ['login', ...flags, ...credentials], env)).toMatchObject({ exit: 0 });
}

async function expectBothWork(flags: string[], env?: object) {
  const theirs = await run(argocd.programs.argocd, ['appset', 'list', ...flags], env);
  expect(theirs).toMatchObject({ exit: 0, stdout: expect.stringContaining(`${world.prefix}fleet`) });
  expect(await status(flags, env)).toMatchObject({
    exit: 0,
    stdout: expect.stringContaining(`${world.prefix}fleet: `),
  });
}

const refused = (cause: RegExp) => ({ exit: 4, stdout: '', stderr: expect.stringMatching(cause) });
const testWithSystemStore = 'getCACertificates' in tls ? test : test.skip;

testWithSystemStore("the root path is the login's, and the CA is in the system's store", async () => {
  await logIn([host, ...ROOT_PATH]);
  expect(await status([])).toEqual(refused(/not trusted/));
  await expectBothWork([], trusting());
  mkdirSync(join(home, 'certs'));
  file('certs/company.crt', ca);
  await expectBothWork([], { SSL_CERT_DIR: join(home, 'certs') });
});

test("--server-crt is the CA or the server's own certificate, and --insecure false checks it", async () => {
  await logIn([host, ...ROOT_PATH]);
  await expectBothWork(['--server-crt', file('ca.pem', ca)]);
  await expectBothWork([], { ARGOCD_OPTS: `--server-crt ${file('own server.pem', cert).replace(' ', '\\ ')}` });
  const checking = { ARGOCD_OPTS: '--insecure false' };
  expect((await run(argocd.programs.argocd, ['appset', 'list'], checking)).stderr).toContain('unknown authority');
  expect(await status([], checking)).toEqual(refused(/not trusted/));
});

test('the root path is part of the server', async () => {
  await logIn([`${host}/cd`, '--grpc-web', '--skip-test-tls', '--insecure'], {});
  await expectBothWork([]);
  await expectBothWork([], { ARGOCD_SERVER: `${host}/cd` });
});

test('a login over plain gRPC has no root path, so that must be given', async () => {
  await logIn([host, '--insecure'], {});
  expect(await status([])).toEqual(refused(/--root-path/));
  await expectBothWork([], { ARGOCD_SERVER: host, ARGOCD_OPTS: '--grpc-web-root-path=cd' });
});

test('a gateway wants a client certificate, a bearer token of its own and a header with a comma', async () => {
  const client = issue('Clients');
  const bearer = `Bearer ${argocd.sign({ sub: 'someone-at-the-gateway' })}`;
  const gateway = createServer({ cert, key, ca: client.ca, requestCert: true }, (incoming, response) => {
    const { method, url, headers } = incoming;
    if (headers.authorization !== bearer || headers['x-teams'] !== 'a,b') return void response.writeHead(403).end();
    const onward = request(`https://${host}${url}`, { method, headers, ca, agent: false }, (answer) => {
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    });
    incoming.pipe(onward.on('error', () => response.destroy()));
  });
  await once(gateway.listen(0, '127.0.0.1'), 'listening');
  const pair = `--client-crt ${file('client.pem', client.cert)} --client-crt-key=${file('client.key', client.key)}`;
  const headers = `"X-Teams: a,b",Authorization: ${bearer}`;
  const trust = `--server-crt ${file('ca.pem', ca)}`;
  const env = { ...trusting(), ARGOCD_OPTS: `${trust} ${pair} --header '${headers}'` };
  try {
    await logIn([`127.0.0.1:${(gateway.address() as AddressInfo).port}`, ...ROOT_PATH, '--skip-test-tls'], env);
    await expectBothWork([], env);
    await expectBothWork(['-H', headers, ...pair.split(' ')], { ARGOCD_OPTS: trust });
    expect(await status([], { ARGOCD_OPTS: trust })).toEqual(refused(/--client-crt/));
    expect(await status([], { ARGOCD_OPTS: `${trust} ${pair}` })).toEqual(refused(/gateway.*--header/));
  } finally {
    gateway.close().closeAllConnections();
  }
});

test('convert and plan read what `argocd appset list` and `get` print', async () => {
  const steps = ['dev', 'prod'].map((env) => ({ matchExpressions: [{ key: 'env', operator: 'In', values: [env] }] }));
  await world.set('rolling').apply({ waves: [['rolling-dev']], managed: false }, (set) => {
    set.spec.strategy = { type: 'RollingSync', rollingSync: { steps } };
    set.spec.template.metadata.labels = { env: 'dev' };
  });
  const name = `${world.prefix}rolling`;
  await logIn([host, '--insecure'], {});
  const print = async (...args: string[]) => (await run(argocd.programs.argocd, ['appset', ...args])).stdout;
  await eventually('the set to be listed', async () => (await print('list')).includes(name));
  expect(parse(await print('list', '-o', 'yaml')).map(({ kind }) => kind)).toEqual([undefined, undefined]);

  for (const args of [
    ['list', '-o', 'yaml'],
    ['list', '-o', 'json'],
    ['get', name, '-o', 'yaml'],
  ]) {
    const converted = await waves(['convert', file('saved', await print(...args))]);
    expect(converted).toMatchObject({ exit: 0 });
    const set = [parse(converted.stdout)].flat().find(({ metadata }) => metadata.name === name);
    expect([set.spec.strategy, parse(set.metadata.annotations['argocd-waves.io/syncset'])]).toMatchObject([
      undefined,
      { length: 2 },
    ]);
    const planned = await waves(['plan', file('converted', converted.stdout), '-o', 'json']);
    expect(JSON.parse(planned.stdout).sets.find((each) => each.name === name)).toMatchObject({ managed: true });
  }
});
