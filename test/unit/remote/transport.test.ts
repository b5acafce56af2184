import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { join } from 'node:path';
import { systemClock } from '../../../server/runtime/clock';
import { serveForwardProxy } from '../../support/forward-proxy';
import { freePort } from '../../support/ports';
import { application, view, wave } from '../access/views';
import { issue } from '../endpoints/certificates';
import { EMPTY, jwt, runCommand, TOKEN } from './program';

/** What lies between the command and argocd-server. test/argocd/cli.test.ts has the faults of Argo CD's own. */

const ANSWERS = {
  '/api/v1/session/userinfo': { loggedIn: true },
  '/api/v1/settings': { controllerNamespace: 'argocd' },
  '/api/v1/applicationsets/shop': { metadata: {}, status: { resources: [{ name: 'shop-dev' }] } },
  '/api/v1/applications': { items: [{ metadata: { namespace: 'argocd', name: 'shop-dev' } }] },
  '/extensions/waves/api/v1/sets/argocd/shop': view({ waves: [wave(1, [application('shop-dev')])] }),
};

function argocd(request, response, root = '') {
  const path = request.url.split('?')[0];
  const answer = path.startsWith(root) && ANSWERS[path.slice(root.length)];
  response.writeHead(answer ? 200 : 404).end(answer ? JSON.stringify(answer) : '404 page not found');
}

const servers = [];
afterEach(() => servers.splice(0).forEach((server) => server.close().closeAllConnections()));

async function serve(handler = argocd, tls?: object) {
  const server = (tls ? createTlsServer(tls, handler) : createServer(handler)).listen(0, '127.0.0.1');
  servers.push(server);
  await once(server, 'listening');
  return `127.0.0.1:${server.address().port}`;
}

function file(name: string, content: string) {
  writeFileSync(join(EMPTY, name), content);
  return join(EMPTY, name);
}

const status = (server: string, ...flags: string[]) =>
  runCommand(['status', 'shop', '--server', server, ...flags], { env: { ARGOCD_AUTH_TOKEN: TOKEN } });
const SHOWN = { exit: 0, stdout: expect.stringContaining('shop-dev'), stderr: '' };
const refused = (cause: RegExp) => ({ exit: 4, stdout: '', stderr: expect.stringMatching(cause) });

test('a certificate is checked, against --server-crt if that is given', async () => {
  const { ca, ...own } = issue('Example CA');
  const server = await serve(argocd, own);
  expect(await status(server)).toEqual(refused(/not trusted.*--server-crt.*--insecure/));
  expect(await status(server, '--server-crt', file('other.pem', issue('Other').ca))).toEqual(refused(/not trusted/));
  expect(await status(server, '--server-crt', file('ca.pem', ca))).toEqual(SHOWN);
  expect(await status(server, '--server-crt', file('own.pem', own.cert))).toEqual(SHOWN);
  expect(await status(server, '--insecure')).toEqual(SHOWN);
  expect(await status(server, '--plaintext')).toEqual(refused(/leave out --plaintext/i));

  const elsewhere = issue('Example CA', '127.0.0.2');
  const misnamed = await serve(argocd, { cert: elsewhere.cert, key: elsewhere.key });
  expect(await status(misnamed, '--server-crt', file('ca.pem', elsewhere.ca))).toEqual(refused(/for another name/));
});

test('a client certificate is asked for, and sent', async () => {
  const { ca, cert, key } = issue('Example CA');
  const server = await serve(argocd, { ca, cert, key, requestCert: true });
  expect(await status(server, '--insecure')).toEqual(refused(/--client-crt/));
  const pair = ['--client-crt', file('client.pem', cert), '--client-crt-key', file('client.key', key)];
  expect(await status(server, '--insecure', ...pair)).toEqual(SHOWN);
});

test('a server without TLS gets nothing until --plaintext, and a root path is named', async () => {
  let requests = 0;
  const server = await serve((request, response) => (requests++, argocd(request, response, '/cd')));
  expect(await status(server)).toEqual(refused(/give --plaintext/));
  expect(requests).toBe(0);
  expect(await status(server, '--plaintext')).toEqual(refused(/no Argo CD API at .*--root-path/));
  expect(await status(server, '--plaintext', '--root-path', 'cd')).toEqual(SHOWN);
  expect(await status(`http://${server}/cd/`)).toEqual(SHOWN);
});

test('a redirect is not followed', async () => {
  let requests = 0;
  const other = await serve((request, response) => (requests++, argocd(request, response)));
  const server = await serve((_request, response) =>
    response.writeHead(307, { location: `http://${other}/login?t=x` }).end(),
  );
  expect(await status(`http://${server}`)).toEqual(
    refused(/redirects to http:.*\/login, and the token is not sent on/),
  );
  expect(requests).toBe(0);
});

test('a gateway gets its --header, beside the token', async () => {
  const server = await serve((request, response) => {
    const isLetIn = request.headers['x-gate'] === 'a:b' && request.headers.cookie === `gate=1; argocd.token=${TOKEN}`;
    if (isLetIn) argocd(request, response);
    else response.writeHead(403).end('Forbidden');
  });
  expect(await status(`http://${server}`)).toEqual(refused(/gateway.*--header/));
  expect(await status(`http://${server}`, '-H', 'X-Gate: a:b', '-H', 'Cookie: gate=1')).toEqual(SHOWN);
  expect(await status(`http://${server}`, '-H', 'X-Gate: a:b, Cookie: gate=1')).toEqual(SHOWN);
});

test("beside a gateway's bearer token, ours goes in a header too, but not to the backend", async () => {
  const sentTo = new Set<string>();
  const server = await serve((request, response) => {
    if (request.headers['grpc-metadata-token'] === TOKEN) sentTo.add(request.url.split('/')[1]);
    argocd(request, response);
  });
  expect(await status(`http://${server}`, '-H', `Authorization: Bearer ${jwt({ sub: 'gateway' })}`)).toEqual(SHOWN);
  expect([...sentTo]).toEqual(['api']);
});

test.each([TOKEN, jwt({ groups: 'x'.repeat(500) })])(
  'a token that an error page echoes is not printed',
  async (token) => {
    const server = await serve((request, response) =>
      request.url.startsWith('/extensions')
        ? response.writeHead(500).end(request.headers.cookie)
        : argocd(request, response),
    );
    const { stdout, stderr } = await status(`http://${server}`, '--auth-token', token, '-o', 'json');
    expect(JSON.parse(stdout)).toMatchObject({ phase: 'Unavailable', code: 'unexpected' });
    for (const output of [stdout, stderr]) expect(output).toContain('(HTTP 500 argocd.token=<token>)');
  },
);

test('a closed port is named at once, even to a wait, and --timeout ends a request that hangs', async () => {
  const wait = (server: string) =>
    runCommand(['wait', 'shop', '--server', server, '--auth-token', TOKEN, '--timeout', '1'], { clock: systemClock });
  expect(await wait(`127.0.0.1:${await freePort()}`)).toEqual(refused(/from --server\. The connection is refused/));
  expect(await wait(`http://${await serve(() => undefined)}`)).toMatchObject({ exit: 3 });
});

describe('behind a proxy', () => {
  const NAME = 'argocd.example.invalid';
  const { ca, ...own } = issue('Example CA', NAME);
  const statusWith = (env, server = NAME) =>
    runCommand(['status', 'shop', '--server', server, '--server-crt', file('ca.pem', ca)], {
      env: { ARGOCD_AUTH_TOKEN: TOKEN, ...env },
    });

  async function proxyTo(server: string, credentials?: string) {
    const proxy = await serveForwardProxy(Number(server.split(':')[1]), credentials);
    servers.push(proxy.server);
    return proxy;
  }

  test.each([
    ['HTTPS_PROXY', 'http://'],
    ['https_proxy', ''],
  ])('%s=%s… gets a tunnel, through which the certificate is checked', async (variable, scheme) => {
    const { address, seen } = await proxyTo(await serve(argocd, own));
    const env = { [variable]: scheme + address };
    expect(await statusWith(env)).toEqual(SHOWN);
    expect(new Set(seen)).toEqual(new Set([`CONNECT ${NAME}:443`]));
    expect(await statusWith(env, `other.${NAME}`)).toEqual(refused(/for another name/));
  });

  test('HTTP_PROXY is for a server without TLS', async () => {
    const { address, seen } = await proxyTo(await serve());
    expect(await statusWith({ HTTP_PROXY: address }, `http://${NAME}`)).toEqual(SHOWN);
    expect(seen).toContain(`GET http://${NAME}/api/v1/settings`);
  });

  test('a password is asked for, and sent', async () => {
    const { address } = await proxyTo(await serve(argocd, own), 'ann:s@cret');
    expect(await statusWith({ HTTPS_PROXY: address })).toEqual(refused(/HTTP 407.*user:password@.*HTTPS_PROXY is set/));
    expect(await statusWith({ HTTPS_PROXY: `http://ann:s%40cret@${address}` })).toEqual(SHOWN);
  });

  test('NO_PROXY and loopback go past it', async () => {
    const server = await serve();
    const { address, seen } = await proxyTo(server);
    const named = `http://${server.replace('127.0.0.1', '[::ffff:7f00:1]')}`;
    expect(await statusWith({ HTTP_PROXY: address }, `http://${server}`)).toEqual(SHOWN);
    for (const NO_PROXY of ['example.com, [::ffff:7f00:1]', '*'])
      await statusWith({ HTTP_PROXY: address, NO_PROXY }, named);
    expect(seen).toEqual([]);
    expect(await statusWith({ HTTP_PROXY: address }, named)).toEqual(SHOWN);
    expect(seen).not.toEqual([]);
  });

  test('one that is no URL is named, and not repeated', async () => {
    const { exit, stderr } = await statusWith({ HTTPS_PROXY: 'http://ann:hunter2@' });
    expect([exit, stderr]).toEqual([2, expect.stringMatching(/^[^@]*HTTPS_PROXY must be a URL[^@]*$/)]);
  });
});
