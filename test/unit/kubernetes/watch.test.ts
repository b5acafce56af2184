import { setTimeout as delay } from 'node:timers/promises';
import { connect } from '../../../server/kube/connect';
import { eventually } from '../../support/eventually';
import { hangUp, json, page, refusal, silence, startFaultyApiServer } from '../../support/faulty-api-server';
import { nameOf, recordingWatcher } from '../../support/recording-watcher';

const TIMING = { settle: 300, firstPause: 10, longestPause: 100 };
const event = (type, name, resourceVersion) =>
  `${JSON.stringify({ type, object: { metadata: { name, resourceVersion } } })}\n`;
const failure = (code, message) => `${JSON.stringify({ type: 'ERROR', object: { kind: 'Status', code, message } })}\n`;

let server;
let cluster;
let to;
let log;
/** The stream that the server last opened. */
let open;

function stream(...lines) {
  return (response) => {
    open = response;
    response.flushHeaders();
    for (const line of lines) response.write(line);
  };
}

function watch({ timing = {}, trim = nameOf, handlers = {} } = {}) {
  cluster = connect({ kubeconfig: server.kubeconfig(), log, timing: { ...TIMING, ...timing } });
  return cluster.watch('Application', 'ns', trim, { ...to, ...handlers });
}

const requests = () => server.received.map(({ query }) => (query.watch ? `watch ${query.resourceVersion}` : 'list'));
const untilRequests = (count) => eventually(`${count} requests`, () => server.received.length >= count);

beforeEach(async () => {
  server = await startFaultyApiServer();
  to = recordingWatcher();
  log = { error: jest.fn() };
});
afterEach(async () => {
  await cluster.close();
  await server.stop();
});

test('lists, then follows events from the version of the list', async () => {
  server.script(
    page(['a'], '5'),
    stream(event('ADDED', 'b', '6') + event('MODIFIED', 'a', '7'), '\n', event('DELETED', 'b', '8')),
  );
  watch();
  await to.until('deleted b');
  expect(to.calls).toEqual(['listed a', 'changed b', 'changed a', 'deleted b']);
  expect(server.received[1].query).toEqual({
    watch: 'true',
    resourceVersion: '5',
    allowWatchBookmarks: 'true',
    timeoutSeconds: '30',
  });
});

test('puts together an event that is split inside a character', async () => {
  const bytes = Buffer.from(event('ADDED', 'é€', '6'));
  const cut = bytes.indexOf('€') + 1;
  server.script(page([], '5'), stream(bytes.subarray(0, cut)));
  watch();
  await untilRequests(2);
  await delay(50);
  open.write(bytes.subarray(cut));
  await to.until('changed é€');
  expect(to.calls).toEqual(['listed', 'changed é€']);
});

test('goes on from the last bookmark after an ordinary timeout, which is no interruption', async () => {
  server.script(
    page([], '5'),
    stream(event('ADDED', 'a', '6'), event('BOOKMARK', undefined, '90')),
    stream(event('ADDED', 'b', '91')),
  );
  watch();
  await to.until('changed a');
  await delay(TIMING.settle + 50);
  open.end();
  await to.until('changed b');
  await delay(TIMING.settle + 50);
  expect(requests()).toEqual(['list', 'watch 5', 'watch 90']);
  expect(to.calls).toEqual(['listed', 'changed a', 'changed b']);
});

test.each([
  ['a 410 event', stream(failure(410, 'too old resource version')), /too old/],
  ['HTTP 410', refusal(410, 'too old resource version'), /too old/],
  ['a version that the server has not reached', stream(failure(504, 'Too large resource version: 5')), /Too large/],
  ['a line that is not JSON', stream('{"type":"ADD\n', event('ADDED', 'lost', '7')), /not an event/],
  ['an event without an object', stream('{"type":"ADDED","object":null}\n'), /not an event/],
  ['an event of an unknown type', stream(event('MOVED', 'a', '6')), /not an event/],
])('lists again after %s', async (_what, fault, cause) => {
  server.script(page(['a'], '5'), fault, page(['b'], '9'), stream(event('ADDED', 'c', '10')));
  watch();
  await to.until('changed c');
  expect(to.calls).toEqual(['listed a', 'interrupted', 'listed b', 'changed c']);
  expect(to.errors[0].message).toMatch(cause);
  expect(requests()).toEqual(['list', 'watch 5', 'list', 'watch 9']);
});

test.each([
  ['HTTP 429', refusal(429, 'storage is (re)initializing'), /initializing/],
  ['HTTP 500', refusal(500, 'etcd is unwell'), /unwell/],
  ['HTTP 403', refusal(403, 'forbidden'), /forbidden/],
  ["a proxy's 502", (response) => response.writeHead(502).end('Bad Gateway'), /Bad Gateway/],
  ['a 500 event', stream(failure(500, 'etcd is unwell')), /unwell/],
  ['a connection that is reset', hangUp, /Could not watch applications in ns/],
  ['a stream that is closed at once', (response) => response.end(), /at once/],
  ['an event that is cut short', (response) => response.end(event('ADDED', 'a', '6').slice(0, 20)), /at once/],
])('resumes without a list after %s', async (_what, fault, cause) => {
  server.script(page([], '5'), fault, fault, stream(event('ADDED', 'a', '6')));
  watch();
  await to.until('resumed');
  expect(to.calls.slice(0, 2)).toEqual(['listed', 'interrupted']);
  expect(to.calls.slice(2).sort()).toEqual(['changed a', 'resumed']);
  expect(to.errors.map(({ message }) => message)).toEqual([expect.stringMatching(cause)]);
  expect(requests()).toEqual(['list', 'watch 5', 'watch 5', 'watch 5']);
});

test('does not say that it has resumed when the 200 is followed by a 410', async () => {
  server.script(page([], '5'), hangUp, stream(failure(410, 'too old')), page(['a'], '9'), stream());
  watch();
  await to.until('listed a');
  await delay(TIMING.settle + 50);
  expect(to.calls).toEqual(['listed', 'interrupted', 'listed a']);
});

test('tells of each new cause of one outage', async () => {
  server.script(refusal(503, 'starting'), refusal(503, 'starting'), refusal(403, 'no'), page([], '5'), stream());
  watch();
  await to.until('listed');
  expect(to.errors.map(({ status }) => status)).toEqual([503, 403]);
});

test('stays away for as long as Retry-After asks', async () => {
  server.script(page([], '5'), refusal(429, 'busy', { headers: { 'Retry-After': '1' } }), stream());
  watch();
  await to.until('resumed');
  expect(server.received[2].at - server.received[1].at).toBeGreaterThan(990);
});

test.each([
  ['closes every stream', (response) => response.end()],
  ['ends every stream with 410', (response) => response.end(failure(410, 'too old'))],
  ['closes every stream after one event', (response) => response.end(event('ADDED', 'a', '6'))],
])('backs off from a server that %s', async (_what, fault) => {
  server.script((response, request) => (request.query.watch ? fault : page([], '5'))(response, request));
  watch({ timing: { firstPause: 40, longestPause: 10_000 } });
  const streams = () => server.received.filter(({ query }) => query.watch);
  await eventually('five streams', () => streams().length >= 5);
  // Pauses of 40, 80, 160 and 320 ms, each up to a quarter shorter.
  expect(streams()[4].at - streams()[0].at).toBeGreaterThan(440);
});

test.each([
  ['before its headers', silence, /no answer came/],
  ['after them', stream(), /gone silent/],
])('notices a connection that dies silently %s', async (_when, fault, cause) => {
  server.script(page([], '5'), fault, stream());
  watch({ timing: { deadline: 1000, watchSeconds: 1, grace: 100 } });
  await to.until('resumed');
  expect(to.calls).toEqual(['listed', 'interrupted', 'resumed']);
  expect(to.errors[0].message).toMatch(cause);
});

test('does not take a backlog that runs past the timeout for a dead connection', async () => {
  server.script(page([], '5'), stream());
  watch({ timing: { watchSeconds: 0, grace: 1000 } });
  await untilRequests(2);
  for (let version = 6; version <= 20; version++) {
    open.write(event('ADDED', `a${version}`, String(version)));
    await delay(100);
  }
  await to.until('changed a20');
  expect(to.errors).toEqual([]);
});

describe('code of ours that throws', () => {
  const bug = () => {
    throw new Error('a bug');
  };

  test.each([
    ['trim', { trim: (object) => (nameOf(object) === 'bad' ? bug() : nameOf(object)) }, /Application ns\/bad: a bug/],
    ['changed', { handlers: { changed: bug } }, /a handler threw: a bug/],
  ])('in %s is reported, and a list makes good the loss', async (_where, options, cause) => {
    server.script(page([], '5'), stream(event('ADDED', 'bad', '6')), page(['a'], '9'), stream());
    watch(options);
    await to.until('listed a');
    expect(to.calls).toEqual(['listed', 'interrupted', 'listed a']);
    expect(to.errors[0].message).toMatch(cause);
  });

  test('in trim never yields a list that lacks the object', async () => {
    server.script(page(['a', 'bad'], '5'));
    watch({ trim: (object) => (nameOf(object) === 'bad' ? bug() : nameOf(object)) });
    await untilRequests(3);
    expect(to.calls).toEqual(['interrupted']);
  });

  test('in listed is reported, and the list is made again', async () => {
    server.script(page(['a'], '5'), page(['b'], '6'), stream());
    watch({ handlers: { listed: jest.fn(to.listed).mockImplementationOnce(bug) } });
    await to.until('listed b');
    expect(to.calls).toEqual(['interrupted', 'listed b']);
  });

  test('in resumed is reported, and the stream is given up', async () => {
    server.script(page([], '5'), hangUp, stream(), page(['a'], '9'), silence);
    watch({ handlers: { resumed: bug } });
    await to.until('listed a');
    expect(to.errors.at(-1).message).toMatch('a bug');
    await eventually('the old stream to close', () => open.destroyed);
  });

  test('in interrupted is logged, and the watch goes on', async () => {
    server.script(hangUp, page(['a'], '5'), stream());
    watch({ handlers: { interrupted: bug } });
    await to.until('listed a');
    expect(log.error).toHaveBeenCalledWith(expect.objectContaining({ error: 'a bug' }), expect.any(String));
  });
});

describe('stopping', () => {
  test('from a handler holds back the events that came in the same chunk, and closes the connection', async () => {
    server.script(page([], '5'), stream(event('DELETED', 'a', '6') + event('ADDED', 'b', '7')));
    const stop = watch({ handlers: { deleted: () => stop() } });
    await untilRequests(2);
    await eventually('the stream to close', () => open.destroyed);
    expect(to.calls).toEqual(['listed']);
  });

  test.each([
    ['a list', silence, []],
    ['a pause', hangUp, ['interrupted']],
  ])('during %s is the end of all calls and requests', async (_what, reply, calls) => {
    server.script(reply);
    const stop = watch({ timing: { firstPause: 400, longestPause: 400 } });
    await eventually('the first try', () => server.received.length > 0 && to.calls.length === calls.length);
    stop();
    await delay(500);
    expect(to.calls).toEqual(calls);
    expect(requests()).toEqual(['list']);
  });
});

test('watches do not use up the connections of requests', async () => {
  server.script((response, request) => {
    if (request.query.watch) stream()(response);
    else (request.query.limit ? page([], '5') : json({ found: true }))(response, request);
  });
  watch();
  for (let count = 1; count < 40; count++) cluster.watch('Application', `ns${count}`, nameOf, to);
  await untilRequests(80);
  expect(await cluster.get('Application', { namespace: 'ns', name: 'a' })).toEqual({ found: true });
});
