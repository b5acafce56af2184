import { setTimeout as delay } from 'node:timers/promises';
import { ClusterError } from '../../../server/kube/cluster';
import { connect } from '../../../server/kube/connect';
import { eventually } from '../../support/eventually';
import { hangUp, json, page, refusal, silence, startFaultyApiServer } from '../../support/faulty-api-server';
import { nameOf } from '../../support/recording-watcher';

const ref = { namespace: 'ns', name: 'a' };
const rollout = { metadata: ref };
const throttled = (seconds) => refusal(429, 'slow down', { headers: { 'Retry-After': String(seconds) } });
let server;
let cluster;

async function reconnect(options) {
  await cluster.close();
  cluster = connect({ kubeconfig: server.kubeconfig(), ...options });
}

beforeEach(async () => {
  server = await startFaultyApiServer();
  cluster = connect({ kubeconfig: server.kubeconfig() });
});
afterEach(async () => {
  await cluster.close();
  await server.stop();
});

describe.each([
  ['get', () => cluster.get('Application', ref)],
  ['list', () => cluster.list('Application', 'ns', nameOf)],
  ['create', () => cluster.create('WaveRollout', rollout)],
  ['replace', () => cluster.replace('WaveRollout', rollout)],
  ['patch', () => cluster.patch('Application', ref, {})],
  ['delete', () => cluster.delete('WaveRollout', ref)],
  ['deleteLabelled', () => cluster.deleteLabelled('ControllerRevision', 'ns', { key: 'k', value: 'v' })],
])('%s', (_name, call) => {
  test('is sent again, unchanged, after a 429', async () => {
    server.script(throttled(0), throttled(0), page([], '1'));
    await call();
    const [first, , last] = server.received;
    expect(server.received).toHaveLength(3);
    expect(last).toMatchObject({ method: first.method, path: first.path, query: first.query, body: first.body });
  });

  test.each([500, 503, 504, 409, 401])("fails with the server's message after one %i", async (status) => {
    server.script(refusal(status, 'etcd is unwell', { headers: { 'Retry-After': '0' } }));
    const error = await call().catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ClusterError);
    expect(error).toMatchObject({ status, message: expect.stringContaining('etcd is unwell') });
    expect(server.received).toHaveLength(1);
  });

  test('fails without a status, and is not sent again, when its reply is lost', async () => {
    server.script(hangUp);
    await expect(call()).rejects.toMatchObject({ name: 'ClusterError', status: undefined });
    expect(server.received).toHaveLength(1);
  });

  test.each([
    ['no answer comes', silence],
    ['the body stops halfway', (response) => response.write('{"metadata":')],
  ])('fails at its deadline when %s', async (_what, reply) => {
    await reconnect({ timing: { deadline: 100 } });
    server.script(reply);
    await expect(call()).rejects.toMatchObject({ status: undefined, message: expect.stringMatching(/within 0.1 s/) });
  });
});

describe('throttling', () => {
  test('waits as long as Retry-After asks', async () => {
    server.script(throttled(1), json({}));
    await cluster.get('Application', ref);
    expect(server.received[1].at - server.received[0].at).toBeGreaterThan(990);
  });

  test('gives up at once when the wait would pass the deadline', async () => {
    server.script(throttled(3600));
    await expect(cluster.get('Application', ref)).rejects.toMatchObject({ status: 429 });
    expect(server.received).toHaveLength(1);
  });

  test('gives up after a few tries', async () => {
    server.script(throttled(0));
    await expect(cluster.get('Application', ref)).rejects.toMatchObject({ status: 429 });
    expect(server.received).toHaveLength(8);
  });
});

describe("answers that are not the API server's", () => {
  test("a proxy's 404 does not mean that the object is gone", async () => {
    server.script((response) => response.writeHead(404).end('default backend'));
    await expect(cluster.get('Application', ref)).rejects.toThrow('default backend');
    await expect(cluster.delete('WaveRollout', ref)).rejects.toThrow('default backend');
  });

  test('an error page is quoted briefly, on one line', async () => {
    server.script((response) => response.writeHead(502).end(`<h1>Bad\nGateway</h1>${'x'.repeat(10_000)}`));
    const { message } = await cluster.get('Application', ref).catch((error) => error);
    expect(message).toMatch(/^Could not read Application ns\/a: <h1>Bad Gateway<\/h1>x{1,300} \(HTTP 502\)$/);
  });

  test.each(['<html>', 'null', ''])('a 200 with the body %j is a failure', async (body) => {
    server.script((response) => response.end(body));
    await expect(cluster.get('Application', ref)).rejects.toThrow('not a JSON object');
  });

  test('a redirect is not followed', async () => {
    server.script((response) => response.writeHead(302, { Location: `${server.url}/login` }).end());
    await expect(cluster.get('Application', ref)).rejects.toMatchObject({ status: 302 });
    expect(server.received).toHaveLength(1);
  });

  test('an object without items is not an empty list', async () => {
    server.script(json({ metadata: { resourceVersion: '1' } }));
    await expect(cluster.list('Application', 'ns', nameOf)).rejects.toThrow('not a list');
  });
});

describe('paths', () => {
  test('names are escaped, below the path of the server', async () => {
    await reconnect({ kubeconfig: server.kubeconfig({ cluster: { server: `${server.url}/k8s/clusters/c1/` } }) });
    server.script(json({}));
    await cluster.patch('ApplicationSet', { namespace: 'n s', name: 'a?b#é' }, {}, 'status');
    expect(server.received[0].path).toBe(
      '/k8s/clusters/c1/apis/argoproj.io/v1alpha1/namespaces/n%20s/applicationsets/a%3Fb%23%C3%A9/status',
    );
  });

  test.each(['', '.', '..', 'a/status', 'a%2Fb'])('the name %j is refused unsent', async (name) => {
    await expect(cluster.delete('WaveRollout', { namespace: 'ns', name })).rejects.toMatchObject({ status: 400 });
    await expect(cluster.list('WaveRollout', name, nameOf)).rejects.toMatchObject({ status: 400 });
    expect(server.received).toEqual([]);
  });

  test.each([
    { key: 'k!', value: 'v' },
    { key: '', value: '' },
    { key: 'k', value: 'v,other' },
  ])('the label %j is refused unsent', async (label) => {
    await expect(cluster.deleteLabelled('ControllerRevision', 'ns', label)).rejects.toMatchObject({ status: 400 });
    expect(server.received).toEqual([]);
  });
});

describe('lists', () => {
  test('each page is trimmed before the next is asked for, and none comes from a cache', async () => {
    server.script(page(['a', 'b'], '7', 'to+c='), page([], '7', 'more'), page(['c'], '7'));
    const listing = await cluster.list('Application', 'ns', (object) => `${nameOf(object)}${server.received.length}`);
    expect(listing).toEqual({ items: ['a1', 'b1', 'c3'], resourceVersion: '7' });
    expect(server.received.map(({ query }) => query)).toEqual([
      { limit: '100' },
      { limit: '100', continue: 'to+c=' },
      { limit: '100', continue: 'more' },
    ]);
  });

  test('an expired token starts the list over, without the old pages', async () => {
    server.script(page(['old'], '7', 't'), refusal(410, 'expired'), page(['a'], '9', 'u'), page(['b'], '9'));
    expect(await cluster.list('Application', 'ns', nameOf)).toEqual({ items: ['a', 'b'], resourceVersion: '9' });
  });

  test('tokens that always expire end in a failure', async () => {
    server.script((response, request) =>
      (request.query.continue ? refusal(410, 'expired') : page(['a'], '7', 't'))(response, request),
    );
    await expect(cluster.list('Application', 'ns', nameOf)).rejects.toMatchObject({ status: 410 });
  });
});

describe('connections', () => {
  test('idle ones are dropped once one has gone silent', async () => {
    await reconnect({ timing: { deadline: 1000 } });
    server.script(json({}));
    await Promise.all([1, 2, 3].map(() => cluster.get('Application', ref)));
    const suspects = server.received.map(({ clientPort }) => clientPort);
    server.script(silence, json({}));
    await expect(cluster.get('Application', ref)).rejects.toThrow('no answer');
    await Promise.all([1, 2, 3].map(() => cluster.get('Application', ref)));
    expect(server.received.slice(-3).filter(({ clientPort }) => suspects.includes(clientPort))).toEqual([]);
  });

  test('a write that misses its deadline in the queue is never sent afterwards', async () => {
    await reconnect({ timing: { deadline: 2000 } });
    server.script(silence);
    const reads = Array.from({ length: 64 }, () => cluster.get('Application', ref));
    const results = Promise.allSettled([...reads, cluster.patch('Application', ref, {})]);
    await eventually('the reads to take every connection', () => server.received.length === 64);
    // Block the thread, so that all deadlines pass before any connection comes free.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2000);
    expect((await results).at(-1).reason.message).toMatch('no answer came');
    server.script(json({}));
    await cluster.get('Application', ref);
    await delay(100);
    expect(server.received.map(({ method }) => method)).not.toContain('PATCH');
  });

  test('close fails the requests under way and all later ones', async () => {
    server.script(silence);
    const underWay = cluster.get('Application', ref).catch((error) => error);
    await eventually('the request', () => server.received.length);
    await cluster.close();
    expect((await underWay).message).toMatch('cancelled');
    await expect(cluster.get('Application', ref)).rejects.toThrow('cancelled');
    expect(server.received).toHaveLength(1);
  });
});
