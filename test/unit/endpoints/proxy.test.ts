import { once } from 'node:events';
import { createServer } from 'node:https';
import { serveForwardProxy } from '../../support/forward-proxy';
import { plain, useBench } from './bench';
import { issue } from './certificates';
import { inquiry } from './samples';

const { serve, open, write, atEnd } = useBench();
const NAME = 'qa.example.invalid';

async function proxyTo(port, credentials?) {
  const proxy = await serveForwardProxy(Number(port), credentials);
  atEnd(() => proxy.server.close().closeAllConnections());
  return proxy;
}

async function behindProxy(credentials?) {
  const { ca, ...own } = issue('Example CA', NAME);
  const server = createServer(own, (_request, response) => response.end('fine')).listen(0, '127.0.0.1');
  atEnd(() => server.close().closeAllConnections());
  await once(server, 'listening');
  const qa = { url: `https://${NAME}/run`, ca: { file: write('ca.pem', ca) } };
  return { qa, ...(await proxyTo(server.address().port, credentials)) };
}

const answerOf = (qa, env) => open({ qa }, env).endpoints.ask(inquiry());

test('an endpoint is reached through HTTPS_PROXY, and its certificate is still checked', async () => {
  const { qa, address, seen } = await behindProxy();
  expect(await answerOf(qa, { HTTPS_PROXY: address })).toEqual({ outcome: 'pass', text: 'HTTP 200: fine' });
  expect(seen).toEqual([`CONNECT ${NAME}:443`]);
  expect((await answerOf({ url: qa.url }, { HTTPS_PROXY: address })).text).toContain('not trusted');
});

test('a proxy that refuses, or is no URL, is an error and no verdict', async () => {
  const { qa, address } = await behindProxy('ann:secret');
  expect(await answerOf(qa, { HTTPS_PROXY: address })).toEqual({
    outcome: 'error',
    text: 'The proxy refused, with HTTP 407',
  });
  expect(await answerOf(qa, { https_proxy: 'http://ann:secret@' })).toEqual({
    outcome: 'error',
    text: "The backend's https_proxy is not a URL",
  });
});

test('an http:// endpoint takes HTTP_PROXY alone, unless it is loopback', async () => {
  const { url } = await serve(plain(200), plain(200));
  const { address, seen } = await proxyTo(new URL(url).port);
  expect((await answerOf({ url }, { HTTP_PROXY: address })).outcome).toBe('pass');
  expect(seen).toEqual([]);
  expect((await answerOf({ url: `http://${NAME}/run` }, { HTTP_PROXY: address })).outcome).toBe('pass');
  expect(seen).toEqual([`POST http://${NAME}/run`]);
});
