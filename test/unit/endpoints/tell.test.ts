import { MOST_WAITING } from '../../../server/endpoints/outbox';
import { eventually } from '../../support/eventually';
import { hangUp, silence } from '../../support/faulty-api-server';
import { plain, useBench } from './bench';
import { notification } from './samples';

const { serve, open } = useBench();

const textsAt = ({ received }) => received.map(({ body }) => JSON.parse(body).text);
const until = (server, count: number) => eventually(`${count} requests`, () => server.received.length >= count);
const count = (outcome: string, value: number) =>
  `argocd_waves_notifications_total{endpoint="chat",outcome="${outcome}"} ${value}`;

test('a notification is JSON whose text can neither mention nor link', async () => {
  const server = await serve(plain(200));
  open({ chat: { url: server.url } }).endpoints.tell('chat', notification('<!channel> R&D <x|y> &lt;'));
  await until(server, 1);
  expect(server.received[0].headers['content-type']).toBe('application/json');
  expect(JSON.parse(server.received[0].body)).toEqual(notification('&lt;!channel&gt; R&amp;D &lt;x|y&gt; &amp;lt;'));
});

test('one that is tried again keeps its place and its key, with growing pauses', async () => {
  const server = await serve(plain(503), plain(429), hangUp, plain(200));
  const { endpoints, log, counts } = open({ chat: { url: server.url } }, 50);
  for (const text of ['a', 'b']) endpoints.tell('chat', notification(text));
  await until(server, 5);
  await endpoints.close();
  expect(textsAt(server)).toEqual(['a', 'a', 'a', 'a', 'b']);
  const keys = server.received.map(({ headers }) => headers['idempotency-key']);
  expect(keys.map((key) => keys.indexOf(key))).toEqual([0, 0, 0, 0, 4]);
  expect(server.received[3].at - server.received[2].at).toBeGreaterThan(190);
  expect(await counts()).toEqual([count('delivered', 2)]);
  expect(log.warn).not.toHaveBeenCalled();
});

test.each([
  [500, 5],
  [404, 1],
  [302, 1],
])('one that gets %i is given up after %i tries, and the next goes', async (status, tries) => {
  const server = await serve(...Array(tries).fill(plain(status, 'no hook /hook-secret')), plain(200));
  const { endpoints, log, counts } = open({ chat: { url: `${server.url}/hook-secret` } });
  for (const text of ['a', 'b']) endpoints.tell('chat', notification(text));
  await until(server, tries + 1);
  await endpoints.close();
  expect(textsAt(server)).toEqual([...Array(tries).fill('a'), 'b']);
  expect(await counts()).toEqual([count('failed', 1), count('delivered', 1)]);
  expect(log.warn.mock.calls).toEqual([
    [expect.objectContaining({ endpoint: 'chat', event: 'started' }), expect.stringMatching(`lost: HTTP ${status}`)],
  ]);
  expect(JSON.stringify(log.warn.mock.calls)).not.toContain('hook-secret');
});

test('the oldest that wait give way when there are too many', async () => {
  const server = await serve(plain(200));
  const { endpoints, counts } = open({ chat: { url: server.url } });
  const texts = Array.from({ length: MOST_WAITING + 4 }, (_, index) => String(index));
  for (const text of texts) endpoints.tell('chat', notification(text));
  await until(server, MOST_WAITING + 1);
  expect(textsAt(server)).toEqual(['0', ...texts.slice(4)]);
  expect(await counts()).toContain(count('dropped', 3));
});

test('a silent endpoint holds up neither another nor, for long, the stop', async () => {
  const [silent, other] = [await serve(silence), await serve(plain(200))];
  const { endpoints, counts } = open({ chat: { url: silent.url, timeout: '5m' }, other: { url: other.url } });
  for (const name of ['chat', 'chat', 'other']) endpoints.tell(name, notification('a'));
  await until(other, 1);
  const start = performance.now();
  await endpoints.close();
  expect(performance.now() - start).toBeLessThan(5000);
  expect(await counts()).toContain(count('failed', 2));
});

test('a stop cuts a pause short, and sends what waits', async () => {
  const server = await serve(plain(503), plain(200));
  const { endpoints, counts } = open({ chat: { url: server.url } }, 600_000);
  for (const text of ['a', 'b']) endpoints.tell('chat', notification(text));
  await until(server, 1);
  await endpoints.close();
  expect(textsAt(server)).toEqual(['a', 'a', 'b']);
  expect(await counts()).toEqual([count('delivered', 2)]);
});

test('one that is on its way at a stop gets one more try too', async () => {
  const server = await serve(plain(503));
  const { endpoints } = open({ chat: { url: server.url } }, 600_000);
  endpoints.tell('chat', notification('a'));
  await endpoints.close();
  expect(textsAt(server)).toEqual(['a', 'a']);
});

test('one for an endpoint that the file does not name is logged', () => {
  const { endpoints, log } = open({});
  endpoints.tell('chat', notification('a'));
  expect(log.warn).toHaveBeenCalledWith(expect.anything(), expect.stringMatching('no endpoint of this name'));
});
