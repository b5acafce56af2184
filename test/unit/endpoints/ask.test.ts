import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { MOST_AT_ONCE } from '../../../server/endpoints/channel';
import { eventually } from '../../support/eventually';
import { hangUp, json, silence, type Reply } from '../../support/faulty-api-server';
import { freePort } from '../../support/ports';
import { plain, useBench } from './bench';
import { issue } from './certificates';
import { inquiry, vector } from './samples';

const { serve, open, write, atEnd } = useBench();
const QUERY = { kind: 'prometheus', query: 'errors{cluster=~"${clusters}"} + 1', max: 1 };

async function answerTo(reply: Reply, settings = {}, check = {}) {
  const { url } = await serve(reply);
  return open({ qa: { url, ...settings } }).endpoints.ask(inquiry(check));
}

describe('a webhook', () => {
  test('gets the inquiry as JSON, with its key and the headers', async () => {
    const server = await serve(json({ message: '12 tests passed' }));
    const { endpoints, counts } = open({ qa: { url: `${server.url}/run?suite=smoke`, headers: { 'X-Team': 'shop' } } });
    expect(await endpoints.ask(inquiry())).toEqual({ outcome: 'pass', text: 'HTTP 200: 12 tests passed' });
    expect(server.received).toMatchObject([
      {
        method: 'POST',
        path: '/run',
        query: { suite: 'smoke' },
        headers: { 'content-type': 'application/json', 'idempotency-key': 'key-1', 'x-team': 'shop' },
      },
    ]);
    expect(JSON.parse(server.received[0].body)).toEqual({ ...inquiry(), check: undefined });
    expect(await counts()).toEqual(['argocd_waves_check_answers_total{endpoint="qa",outcome="pass"} 1']);
  });

  test.each([
    ['pass', [200, 201, 204]],
    ['pending', [202]],
    ['fail', [400, 401, 404, 412]],
    ['error', [429, 500, 503]],
  ])('gives %s for %j', async (outcome, statuses) => {
    for (const status of statuses) expect(await answerTo(plain(status))).toEqual({ outcome, text: `HTTP ${status}` });
  });

  test.each([301, 302, 307, 308])('fails with a %i, which is not followed', async (status) => {
    const elsewhere = await serve(plain(200));
    expect(await answerTo(plain(status, elsewhere.url, { location: elsewhere.url }))).toEqual({
      outcome: 'fail',
      text: `HTTP ${status}: a redirect, which is not followed`,
    });
    expect(elsewhere.received).toEqual([]);
  });
});

test("a query is a form, posted under the URL's own path", async () => {
  const server = await serve(json(vector(2)));
  const { endpoints } = open({ qa: { url: `${server.url}/prometheus/?dedup=true` } });
  expect(await endpoints.ask(inquiry(QUERY))).toEqual({ outcome: 'fail', text: '2 is above 1: {n="0"}' });
  const [{ body, ...request }] = server.received;
  expect(request).toMatchObject({ method: 'POST', path: '/prometheus/api/v1/query', query: { dedup: 'true' } });
  expect(new URLSearchParams(body).get('query')).toBe('errors{cluster=~"(?:eu|us)"} + 1');
});

describe('no answer', () => {
  const drip: Reply = (response) => {
    const timer = setInterval(() => response.write(' '), 20);
    response.on('close', () => clearInterval(timer)).write(JSON.stringify(vector(0)));
  };
  const flood: Reply = (response) => {
    const more = () => response.write(Buffer.alloc(2 ** 20, ' '));
    response.on('drain', more);
    more();
  };
  const cutShort: Reply = (response) => response.writeHead(200).write('{', () => response.destroy());
  const notHttp: Reply = (response) => response.socket.end('220 mail is ready\r\n');

  describe.each([{}, QUERY])('to %j comes', (check) => {
    test.each([
      ['in silence', silence, '300ms', /^No whole reply came within 300ms$/],
      ['in a body that drips', drip, '300ms', /^No whole reply came within 300ms$/],
      ['in a body without end', flood, '30s', /^The reply is larger than 4 MiB$/],
      ['in half of a body', cutShort, '30s', /^The connection was cut \(\w+\)$/],
      ['from a closed connection', hangUp, '30s', /^The connection was cut \(\w+\)$/],
      ['in another protocol', notHttp, '30s', /^The reply is not HTTP$/],
    ])('%s', async (_, reply, timeout, text) => {
      let isClosed = false;
      const watched: Reply = (response, request) => {
        response.on('close', () => (isClosed = true));
        reply(response, request);
      };
      expect(await answerTo(watched, { timeout }, check)).toEqual({
        outcome: 'error',
        text: expect.stringMatching(text),
        isOutage: check.kind === 'prometheus' || undefined,
      });
      await eventually('the connection to be given up', () => isClosed, 5);
    });
  });

  test('comes from a closed port, which is named neither in the text nor in the log', async () => {
    const { endpoints, log } = open({ qa: { url: `http://127.0.0.1:${await freePort()}` } });
    const text = 'The connection was refused (ECONNREFUSED)';
    expect(await endpoints.ask(inquiry())).toEqual({ outcome: 'error', text });
    expect(log.warn.mock.calls).toEqual([
      [
        { namespace: 'argocd', scope: 'shop', rollout: 'shop-7', endpoint: 'qa', outcome: 'error' },
        `A check was asked: ${text}`,
      ],
    ]);
  });

  test('comes from an endpoint that the file does not name', async () => {
    expect(await open({}).endpoints.ask(inquiry())).toEqual({
      outcome: 'error',
      text: expect.stringMatching('no endpoint of this name'),
    });
  });
});

describe("an answer's text", () => {
  test('is one line of at most 200 characters', async () => {
    const { text } = await answerTo(plain(400, `first\r\n\u001b\u202esecond ${'😀'.repeat(200)}`));
    expect(text).toMatch(/^HTTP 400: first second (😀)+…$/u);
    expect(text.length).toBeLessThanOrEqual(200);
  });

  test.each([
    ['Cannot POST /hooks/T01/path-secret', 'Cannot POST [hidden]'],
    ['no hook path-secret', 'no hook [hidden]'],
    ['bad key query-secret', 'bad key [hidden]'],
    ['got Bearer to/ken+secret', 'got [hidden]'],
    ['{"error":"to\\/ken+secret"}', '{"error":"[hidden]"}'],
    ['{"message":"to\\u002fken+secret"}', '[hidden]'],
    ['token=to%2Fken%2Bsecret', 'token=[hidden]'],
    ['tenant 7 has 17 tests', 'tenant [hidden] has 17 tests'],
    ['127.0.0.1 is busy, see https://qa.invalid/7?a=b', '[hidden] is busy, see [hidden]'],
    [`${'.'.repeat(180)}to/ken+secret`, `${'.'.repeat(180)}[hidden]`],
  ])('hides what %j echoes of the address', async (body, shown) => {
    const server = await serve(plain(403, body));
    const headers = { Authorization: 'Bearer to/ken+secret', 'X-Tenant': '7' };
    const { endpoints } = open({ qa: { url: `${server.url}/hooks/T01/path-secret?key=query-secret`, headers } });
    expect((await endpoints.ask(inquiry())).text).toBe(`HTTP 403: ${shown}`);
  });
});

test('the files of a URL and a header are read at each request, and nothing is sent while one is unusable', async () => {
  const [first, second] = [await serve(plain(200)), await serve(plain(200))];
  const files = { url: { file: write('url', first.url) }, headers: { Authorization: { file: write('token', 'old') } } };
  const { endpoints } = open({ qa: files });
  await endpoints.ask(inquiry());
  write('token', '');
  expect(await endpoints.ask(inquiry())).toEqual({
    outcome: 'error',
    text: 'The file with the header of qa is empty. Give it a value.',
  });
  write('token', 'new\n');
  write('url', second.url);
  await endpoints.ask(inquiry());
  const tokens = [first, second].map(({ received }) => received.map(({ headers }) => headers.authorization));
  expect(tokens).toEqual([['old'], ['new']]);
});

describe('many questions at once', () => {
  test('take turns at a slow endpoint, and hold up no other on the same server', async () => {
    const held = [];
    const server = await serve((response, { path }) => (path === '/slow' ? held.push(response) : response.end()));
    const { endpoints } = open({ slow: { url: `${server.url}/slow`, timeout: '1m' }, qa: { url: server.url } });
    const answers = Array.from({ length: 30 }, () => endpoints.ask(inquiry({ endpoint: 'slow' })));
    await eventually('the places to fill', () => held.length >= MOST_AT_ONCE);
    expect((await endpoints.ask(inquiry())).outcome).toBe('pass');
    expect(held).toHaveLength(MOST_AT_ONCE);

    server.script(plain(200));
    for (const response of held) response.end();
    expect((await Promise.all(answers)).map(({ outcome }) => outcome)).toEqual(Array(30).fill('pass'));
  });

  test('all end within one timeout, and leave the places free', async () => {
    const server = await serve(silence);
    const { endpoints } = open({ qa: { url: server.url, timeout: '1s' } });
    const start = performance.now();
    await Promise.all(Array.from({ length: 10 * MOST_AT_ONCE }, () => endpoints.ask(inquiry())));
    expect(performance.now() - start).toBeLessThan(5000);
    server.script(plain(200));
    expect((await endpoints.ask(inquiry())).outcome).toBe('pass');
  });

  test('end when the backend stops', async () => {
    const server = await serve(silence);
    const { endpoints } = open({ qa: { url: server.url, timeout: '5m' } });
    const answers = Array.from({ length: 20 }, () => endpoints.ask(inquiry()));
    await eventually('a request', () => server.received.length > 0);
    await endpoints.close();
    const stopping = { outcome: 'error', text: 'The backend is stopping' };
    expect(await Promise.all([...answers, endpoints.ask(inquiry())])).toEqual(Array(21).fill(stopping));
  });
});

describe('TLS', () => {
  async function serveTls({ key, cert }) {
    const server = createServer({ key, cert }, (_, response) => response.end());
    await once(server.listen(0, '127.0.0.1'), 'listening');
    atEnd(() => server.close().closeAllConnections());
    return `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }
  const untrusted = {
    outcome: 'error',
    text: expect.stringMatching(/^The endpoint's certificate is not trusted \(\w+\)$/),
  };

  test("trusts an endpoint's own CA, for that endpoint alone and only while the file has it", async () => {
    const [ours, other] = [issue('ours'), issue('other')];
    const url = await serveTls(ours);
    const { endpoints } = open({ qa: { url, ca: { file: write('ca', other.ca + ours.ca) } }, bare: { url } });
    expect((await endpoints.ask(inquiry())).outcome).toBe('pass');
    expect(await endpoints.ask(inquiry({ endpoint: 'bare' }))).toEqual(untrusted);
    write('ca', other.ca);
    expect(await endpoints.ask(inquiry())).toEqual(untrusted);
  });

  test('refuses a certificate for another host', async () => {
    const issued = issue('ours', '127.0.0.2');
    const { endpoints } = open({ qa: { url: await serveTls(issued), ca: { file: write('ca', issued.ca) } } });
    expect(await endpoints.ask(inquiry())).toEqual(untrusted);
  });

  test('says so when the port speaks plain HTTP', async () => {
    const { url } = await serve(plain(200));
    const { text } = await open({ qa: { url: url.replace('http', 'https') } }).endpoints.ask(inquiry());
    expect(text).toMatch(/^The TLS handshake failed/);
  });
});
