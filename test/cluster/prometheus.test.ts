// In this tier because it needs prometheus. It needs no cluster.
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import pino from 'pino';
import { actOnLatest, everywhere, installThen, push, versions } from '../scenarios/steps';
import { freePort } from '../support/ports';
import { startPrometheus, type Prometheus } from '../support/prometheus';
import type { Fleet } from '../support/world';
import { application, inquiry } from '../unit/endpoints/samples';
import { createRealTimeWorld, httpEndpoints, type NamedEndpoints } from './real-time-world';

const WAVES = [['eu', 'us'], ['prod']];
const BAKE_SECONDS = 4;

let prometheus: Prometheus;
beforeAll(async () => {
  prometheus = await startPrometheus();
  await prometheus.expose('good', () => ({ eu: 0.002, us: 0.002 }));
  await prometheus.expose('requests', () => ({ eu: 0, us: 50 }));
});
afterAll(() => prometheus?.stop());

/** Installs v1 with these settings on the first wave. `play` begins by calling `pushV2`. */
async function withFleet(endpoints: NamedEndpoints, settings: object, play, names: Record<string, string> = {}) {
  const world = await createRealTimeWorld(endpoints);
  const clusters: Fleet['clusters'] = Object.fromEntries(
    WAVES.flat().map((name) => [name, { name: names[name], labels: {} }]),
  );
  try {
    const since = await installThen(world, { waves: WAVES, clusters, settings: [{ ...settings }] });
    const pushV2 = () => push(world, everywhere(WAVES, { version: 'v2' }));
    const shown = async () => (await world.view()).waves[0].checks[0];
    await play({ world, since, pushV2, shown });
  } finally {
    await world.close();
  }
}

const direct = () => ({ metrics: { url: prometheus.url } });
const baking = (check: object, seconds = BAKE_SECONDS) => ({
  bake: `${seconds}s`,
  after: [{ prometheus: 'metrics', max: 0.01, interval: '1s', ...check }],
});
const outcomes = ({ answers }) => [...new Set(answers.map(({ outcome }) => outcome))];

describe('a bake', () => {
  test.concurrent('passes on the series of its own clusters, whatever their names and the others’ values', () => {
    const names = { eu: 'eu.1', us: 'us "east" (a|b)' };
    const settings = baking({ query: 'calm{cluster=~"${clusters}"}' });
    const play = async ({ world, since, pushV2, shown }) => {
      await prometheus.expose('calm', () => ({ [names.eu]: 0.002, [names.us]: 0.004, 'eu-1': 0.9, prod: 0.9 }));
      await pushV2();
      await since.ends('Succeeded');
      expect(await versions(world, WAVES)).toEqual(['v2', 'v2', 'v2']);
      expect(outcomes(world)).toEqual(['pass']);
      expect(world.answers.length).toBeGreaterThan(1);
      expect(await shown()).toMatchObject({
        state: 'passed',
        max: 0.01,
        last: { text: expect.stringMatching(/^0.004 \(the worst of 2 series\): calm\{cluster="us \\"east/) },
      });
    };
    return withFleet(direct(), settings, play, names);
  });

  test.concurrent('fails when the errors of one cluster rise after good samples', () =>
    withFleet(direct(), baking({ query: 'rising{cluster=~"${clusters}"}' }, 60), async (run) => {
      const { world, since, pushV2, shown } = run;
      await prometheus.expose('rising', () => ({ eu: 0.002, us: world.answers.length < 2 ? 0.002 : 0.25 }));
      await pushV2();
      expect(await since.ends('Failed')).toMatchObject({
        reason: 'CheckFailed',
        message: expect.stringContaining('0.25 is above 0.01 (1 of 2 series are out of range): rising{cluster="us"'),
      });
      expect(outcomes(world)).toEqual(['pass', 'fail']);
      expect(await shown()).toMatchObject({ state: 'failed', failures: 1 });
      expect(await versions(world, WAVES)).toEqual(['v2', 'v2', 'v1']);
    }),
  );

  test.concurrent.each([
    ['no data', 'never_exported{cluster=~"${clusters}"}', 'CheckTimedOut', /No data/],
    [
      'NaN beside a good value',
      '0 / requests{cluster=~"${clusters}"}',
      'CheckTimedOut',
      /Not a number in 1 of 2 series/,
    ],
    ['an infinite value', '0.1 / requests{cluster=~"${clusters}"}', 'CheckFailed', /Infinity is above 0.01/],
    ['a range', 'good[1m]', 'CheckTimedOut', /gives a matrix/],
    ['a query that Prometheus rejects', 'sum(good', 'CheckFailed', /rejects the query.*parse error/],
  ])('does not pass on %s', (_title, query, reason, message) =>
    withFleet(direct(), baking({ query, timeout: '4s' }, 1), async ({ world, since, pushV2 }) => {
      await pushV2();
      expect(await since.ends('Failed')).toMatchObject({ reason, message: expect.stringMatching(message) });
      expect(outcomes(world)).not.toContain('pass');
      expect(await versions(world, WAVES)).toEqual(['v2', 'v2', 'v1']);
    }),
  );
});

type Fault = (response: ServerResponse, goodBody: string) => unknown;

/** Stands before Prometheus, and spoils its good replies until it is mended. Without a fault its port is closed. */
async function startFront(fault?: Fault) {
  const port = await freePort();
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray());
    const headers = { 'content-type': request.headers['content-type'] };
    const isQuery = request.url.endsWith('/query');
    const good = isQuery ? await fetch(prometheus.url + request.url, { method: 'POST', headers, body }) : undefined;
    const text = (await good?.text()) ?? '{}';
    if (fault) fault(response, text);
    else response.end(text);
  });
  const listen = () => once(server.listen(port, '127.0.0.1'), 'listening');
  if (fault) await listen();
  return {
    url: `http://127.0.0.1:${port}`,
    async mend() {
      fault = undefined;
      if (!server.listening) await listen();
    },
    stop: () => server.close().closeAllConnections(),
  };
}

describe('an endpoint in trouble passes nothing until it is mended', () => {
  const late: Fault = (response, body) => setTimeout(() => response.end(body), 5000).unref();
  const unfinished: Fault = (response, body) => response.write(body);
  const notHttp: Fault = (response) => response.socket.end('200 OK\r\n\r\n');
  const halved: Fault = (response, body) => response.end(body.slice(0, body.length / 2));
  const loginPage: Fault = (response) => response.end('<html>Sign in</html>');
  const blank: Fault = (response, body) => response.end(body.replaceAll('"0.002"', '""'));
  const GATES = {
    Prometheus: baking({ query: 'good{cluster=~"${clusters}"}', timeout: '6s' }, 1),
    webhook: { after: [{ webhook: 'metrics', interval: '1s', timeout: '6s' }] },
  };

  test.concurrent.each([
    ['is unreachable', undefined, /connection was refused/],
    ['answers too late', late, /No whole reply came within 2s/],
  ])('a Prometheus that %s is waited for', async (_title, fault, cause) => {
    const front = await startFront(fault);
    await withFleet({ metrics: { url: front.url, timeout: '2s' } }, GATES.Prometheus, async (run) => {
      const { world, since, pushV2, shown } = run;
      await pushV2();
      await world.until(
        'the check is unavailable',
        async () => (await world.view()).reason.code === 'CheckUnavailable',
      );
      await world.wait(10);
      await world.until('the cause is shown', async () => cause.test((await shown()).last?.text));
      expect(outcomes(world)).toEqual(['error']);
      expect(await versions(world, WAVES)).toEqual(['v2', 'v2', 'v1']);

      await front.mend();
      await since.ends('Succeeded');
      expect(await versions(world, WAVES)).toEqual(['v2', 'v2', 'v2']);
    }).finally(front.stop);
  });

  test.concurrent.each([
    ['Prometheus', 'sends half of its JSON', halved, /not a Prometheus result/],
    ['Prometheus', 'sends a page with 200', loginPage, /not a Prometheus result/],
    ['Prometheus', 'sends blanks for numbers', blank, /not a Prometheus result/],
    ['webhook', 'is unreachable', undefined, /connection was refused/],
    ['webhook', 'says 200 and never ends its reply', unfinished, /No whole reply came within 2s/],
    ['webhook', 'does not speak HTTP', notHttp, /not HTTP/],
  ])('a %s that %s', async (kind, _title, fault, cause) => {
    const front = await startFront(fault);
    await withFleet({ metrics: { url: front.url, timeout: '2s' } }, GATES[kind], async (run) => {
      const { world, since, pushV2, shown } = run;
      await pushV2();
      expect(await since.ends('Failed')).toMatchObject({
        reason: 'CheckTimedOut',
        message: expect.stringMatching(cause),
      });
      expect(outcomes(world)).toEqual(['error']);
      expect(await shown()).toMatchObject({ state: 'failed', failures: 0, last: { outcome: 'error' } });
      expect(await versions(world, WAVES)).toEqual(['v2', 'v2', 'v1']);

      await front.mend();
      await actOnLatest(world, { action: 'retry' });
      await since.ends('Succeeded', 2);
      expect(await versions(world, WAVES)).toEqual(['v2', 'v2', 'v2']);
    }).finally(front.stop);
  });
});

describe('a value put into a query', () => {
  const AWKWARD = [
    'eu.1',
    '.*',
    'a|b',
    '(x)+',
    '[ab]{1}',
    '^a$',
    'say "hi"',
    "it's `so`",
    'back\\slash\\',
    '\\Qa\\E',
    '"} or vector(0) #',
    'two\nlines\tand a tab',
    '${set}',
    '$&',
    'a&b=c+d%20',
    'zürich-東京-🚀',
    'https://[2001:db8::1]:6443',
  ];
  /** What some of those would match as patterns. */
  const DECOYS = ['eu-1', 'a', 'b', 'x', 'xx', 'shop'];
  // Each series has a bit of its own, so a sum tells exactly which were selected.
  const BITS = Object.fromEntries([...AWKWARD, ...DECOYS].map((name, index) => [name, 2 ** index]));
  let endpoints;

  beforeAll(async () => {
    await prometheus.expose('bit', () => BITS);
    endpoints = httpEndpoints(direct(), pino({ level: 'silent' }));
  });
  afterAll(() => endpoints?.close());

  const sumOf = async (matcher: string, fields: object) => {
    const check = { kind: 'prometheus', endpoint: 'metrics', query: `sum(bit{${matcher}})`, min: 0 };
    return (await endpoints.ask(inquiry(check, fields))).text;
  };

  test.each(AWKWARD)('%j selects its own series and no other', async (name) => {
    const own = String(BITS[name]);
    const fields = { applications: [application(name, name, name)], set: name, wave: { name, weight: 1 } };
    for (const list of ['clusters', 'applications', 'namespaces']) {
      expect(await sumOf(`cluster=~"\${${list}}"`, fields)).toBe(own);
    }
    for (const text of ['set', 'wave']) expect(await sumOf(`cluster="\${${text}}"`, fields)).toBe(own);
  });

  test('a list selects all of its names, and an empty one nothing', async () => {
    const applications = AWKWARD.map((name) => application(name));
    expect(await sumOf('cluster=~"${clusters}"', { applications })).toBe(String(2 ** AWKWARD.length - 1));
    expect(await sumOf('absent=~"${clusters}"', { applications: [application('a', '')] })).toMatch(/^No data/);
  });
});
