import { judgeDelivery } from '../../../server/endpoints/notification';
import { eventually } from '../../support/eventually';
import { hangUp, silence } from '../../support/faulty-api-server';
import { plain, useBench } from './bench';
import { notification } from './samples';

const { serve, open } = useBench();

test('a notification is JSON whose text can neither mention nor link', async () => {
  const server = await serve(plain(200));
  const { endpoints } = open({ chat: { url: server.url } });
  expect(await endpoints.tell('chat', notification('<!channel> R&D <x|y> &lt;'))).toEqual({ outcome: 'delivered' });
  expect(server.received[0].headers).toMatchObject({ 'content-type': 'application/json', 'idempotency-key': 'key-1' });
  expect(JSON.parse(server.received[0].body)).toEqual(notification('&lt;!channel&gt; R&amp;D &lt;x|y&gt; &amp;lt;'));
});

test.each([
  [500, 'later'],
  [429, 'later'],
  [404, 'failed'],
  [302, 'failed'],
])('%i means %s, and the cause gives no secret away', async (status, outcome) => {
  const server = await serve(plain(status, 'no hook /hook-secret'));
  const attempt = await open({ chat: { url: `${server.url}/hook-secret` } }).endpoints.tell('chat', notification('a'));
  expect(attempt).toMatchObject({ outcome, cause: expect.stringContaining(`HTTP ${status}`) });
  expect(JSON.stringify(attempt)).not.toContain('hook-secret');
});

test('a cut connection, and a name that the file lacks, are for later', async () => {
  const { endpoints } = open({ chat: { url: (await serve(hangUp)).url } });
  expect(await endpoints.tell('chat', notification('a'))).toMatchObject({ outcome: 'later' });
  expect(await endpoints.tell('chta', notification('a'))).toMatchObject({ outcome: 'later' });
});

test.each([
  ['120', 120_000],
  ['0.5', 500],
  ['Tue, 01 Jan 2030 00:00:30 GMT', 30_000],
  ['Mon, 31 Dec 2029 00:00:00 GMT', undefined],
  ['99999999999', 3_600_000],
  ['-5', undefined],
  ['soon', undefined],
  [undefined, undefined],
])('Retry-After: %s is %s ms', (retryAfter, delay) => {
  const attempt = judgeDelivery({ status: 429, body: '', quote: String, retryAfter }, Date.UTC(2030, 0));
  expect(attempt).toEqual({ outcome: 'later', cause: 'HTTP 429', retryAfter: delay });
});

test('a Retry-After holds for the notifications of every set, and for no other endpoint', async () => {
  const [server, other] = [await serve(plain(429, '', { 'retry-after': '1' }), plain(200)), await serve(plain(200))];
  const { endpoints } = open({ chat: { url: server.url }, other: { url: other.url } });
  const attempts = await Promise.all(['chat', 'chat', 'other'].map((name) => endpoints.tell(name, notification('a'))));
  expect(attempts).toMatchObject([{ retryAfter: 1000 }, { retryAfter: expect.any(Number) }, { outcome: 'delivered' }]);
  await eventually('one to arrive', async () => (await endpoints.tell('chat', notification('b'))).outcome !== 'later');
  expect(server.received).toHaveLength(2);
  expect(server.received[1].at - server.received[0].at).toBeGreaterThan(990);
});

test('a silent endpoint holds up neither another nor the stop, and what it had is for later', async () => {
  const [silent, other] = [await serve(silence), await serve(plain(200))];
  const { endpoints } = open({ chat: { url: silent.url, timeout: '5m' }, other: { url: other.url } });
  const waiting = Promise.all(['a', 'b'].map((text) => endpoints.tell('chat', notification(text))));
  expect(await endpoints.tell('other', notification('a'))).toEqual({ outcome: 'delivered' });
  await endpoints.close();
  expect(await waiting).toMatchObject([{ outcome: 'later' }, { outcome: 'later' }]);
});
