import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { connect } from '../../../server/kube/connect';
import { Credentials } from '../../../server/kube/credentials';
import { findTarget } from '../../../server/kube/kubeconfig';
import { json, refusal, startFaultyApiServer } from '../../support/faulty-api-server';
import { writeKubeconfig } from '../../support/kubeconfig';

const environment = process.env;
let server;
let cluster;

function write(name, content) {
  const file = join(server.folder, name);
  writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
  return file;
}

const get = () => cluster.get('Application', { namespace: 'ns', name: 'a' });
const authorizations = () => server.received.map(({ headers }) => headers.authorization);

beforeEach(async () => {
  server = await startFaultyApiServer();
  server.script(json({}));
  process.env = { HOME: server.folder };
});
afterEach(async () => {
  jest.useRealTimers();
  process.env = environment;
  await cluster?.close();
  await server.stop();
});

describe('finding the cluster', () => {
  test('with no configuration it is not guessed, not even from ~/.kube/config', () => {
    mkdirSync(join(server.folder, '.kube'));
    write('.kube/config', readFileSync(server.kubeconfig(), 'utf8'));
    expect(() => connect()).toThrow('No cluster is configured. Set KUBECONFIG');
  });

  test('of several files, missing ones are passed over and the first to set a thing wins', () => {
    const file = (namespace) =>
      writeKubeconfig(server.folder, { cluster: { server: `https://${namespace}.invalid` }, namespace });
    process.env.KUBECONFIG = [join(server.folder, 'absent'), file('first'), '', file('second')].join(delimiter);
    expect(findTarget()).toMatchObject({ cluster: { server: 'https://first.invalid' }, namespace: 'first' });
  });

  const context = (fields) => ({ 'current-context': 'c', contexts: [{ name: 'c', context: fields }] });
  const at = (url) => ({ ...context({ cluster: 'k' }), clusters: [{ name: 'k', cluster: { server: url } }] });

  test.each([
    ['is empty', '', /Could not read the kubeconfig/],
    ['has no current context', { contexts: [] }, /no current context/],
    ['lacks the cluster', context({ cluster: 'gone' }), /lacks the cluster "gone"/],
    ['lacks the user', { ...at('https://k.invalid'), ...context({ cluster: 'k', user: 'u' }) }, /lacks the user "u"/],
    ['has a server that is no URL', at('k.invalid:6443'), /Give a URL/],
    ['has a server without TLS', at('http://k.invalid'), /without TLS/],
  ])('a kubeconfig that %s is refused', (_what, content, message) => {
    expect(() => findTarget(write('config', content))).toThrow(message);
  });

  test('a kubeconfig that is not there is named', () => {
    expect(() => findTarget(join(server.folder, 'absent'))).toThrow(/no kubeconfig at .*absent/);
  });

  test('a syntax error does not quote the file', () => {
    const find = () => findTarget(write('config', 'users:\n  - user: {token: hush\n'));
    expect(find).toThrow('Could not read the kubeconfig');
    expect(find).not.toThrow('hush');
  });

  test('the CA counts in a context without a user', async () => {
    const cluster = { server: 'https://k.invalid', 'certificate-authority': write('ca.crt', 'the CA') };
    const target = findTarget(write('config', { ...context({ cluster: 'k' }), clusters: [{ name: 'k', cluster }] }));
    expect(String((await new Credentials(target).current()).tls.ca)).toBe('the CA');
  });
});

describe('in a pod', () => {
  const ACCOUNT = 'var/run/secrets/kubernetes.io/serviceaccount';

  beforeEach(() => {
    Object.assign(process.env, { KUBERNETES_SERVICE_HOST: '::1', KUBERNETES_SERVICE_PORT: '443' });
    mkdirSync(join(server.folder, ACCOUNT), { recursive: true });
  });

  test("the account's token and CA are used, and followed as they rotate", async () => {
    write(`${ACCOUNT}/namespace`, 'gitops');
    write(`${ACCOUNT}/token`, 'one');
    write(`${ACCOUNT}/ca.crt`, 'old CA');
    const target = findTarget(undefined, server.folder);
    expect(target).toMatchObject({ cluster: { server: 'https://[::1]:443' }, namespace: 'gitops' });
    const credentials = new Credentials(target);
    expect((await credentials.current()).headers).toEqual({ Authorization: 'Bearer one' });

    write(`${ACCOUNT}/token`, 'two');
    write(`${ACCOUNT}/ca.crt`, 'new CA');
    jest.useFakeTimers({ now: Date.now() + 61_000 });
    const { headers, tls } = await credentials.current();
    expect([headers.Authorization, String(tls.ca)]).toEqual(['Bearer two', 'new CA']);
  });

  test('a token that is not mounted is named', () => {
    expect(() => findTarget(undefined, server.folder)).toThrow('automountServiceAccountToken');
  });

  test('KUBECONFIG comes first', () => {
    write(`${ACCOUNT}/token`, 'one');
    process.env.KUBECONFIG = server.kubeconfig();
    expect(findTarget(undefined, server.folder).cluster.server).toBe(server.url);
  });
});

describe("a kubeconfig's user", () => {
  const plugin = (script) => ({ exec: { command: process.execPath, args: ['-e', script] } });
  const connectAs = (user, timing = {}) => (cluster = connect({ kubeconfig: server.kubeconfig({ user }), timing }));

  test.each([
    [{ token: 't' }, { authorization: 'Bearer t' }],
    [{ username: 'u', password: 'p' }, { authorization: 'Basic dTpw' }],
    [{ token: 't', as: 'waves' }, { 'impersonate-user': 'waves' }],
  ])('%j is sent as %j', async (user, headers) => {
    connectAs(user);
    await get();
    expect(server.received[0].headers).toMatchObject(headers);
  });

  test('a token file is found beside the kubeconfig, and read again after a 401', async () => {
    write('token', 'one\n');
    connectAs({ tokenFile: 'token' });
    server.script(json({}), refusal(401, 'Unauthorized'), json({}));
    await get();
    write('token', 'two\n');
    await expect(get()).rejects.toMatchObject({ status: 401 });
    await get();
    expect(authorizations()).toEqual(['Bearer one', 'Bearer one', 'Bearer two']);
  });

  test('a plugin runs once for many requests', async () => {
    connectAs(plugin('console.log(JSON.stringify({status: {token: "run" + process.pid}}))'));
    await Promise.all([get(), get(), get()]);
    await get();
    expect([...new Set(authorizations())]).toEqual([expect.stringMatching(/^Bearer run\d+$/)]);
  });

  test("a plugin's failure is quoted, and nothing is sent", async () => {
    connectAs(plugin('console.error("please log in"); process.exit(1)'));
    await expect(get()).rejects.toThrow('could not get credentials: please log in');
    expect(server.received).toEqual([]);
  });

  test('a plugin that hangs does not outlast the deadline', async () => {
    connectAs(plugin('setTimeout(() => {}, 500)'), { deadline: 50 });
    await expect(get()).rejects.toThrow('the credential plugin did not finish in time');
  });
});
