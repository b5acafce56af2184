import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { join } from 'node:path';
import { systemClock } from '../../../server/runtime/clock';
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
