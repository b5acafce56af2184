import { request } from 'undici';
import { listen, probes } from '../../../server/cli/serve/listener';
import { eventually } from '../../support/eventually';
import { freePort } from '../../support/ports';

let port;
let listener;

async function get(path) {
  const { statusCode, body } = await request(`http://127.0.0.1:${port}${path}`);
  return [statusCode, (await body.text()).trim()];
}

beforeEach(async () => {
  port = await freePort();
  listener = await listen('127.0.0.1', port, '--port');
});
afterEach(() => listener.close());

test('a port that has no handler yet answers 503', async () => {
  expect(await get('/')).toEqual([503, 'starting']);
});

test('readiness follows the controller, and liveness does not', async () => {
  let ready = false;
  listener.serve(probes(() => ready));
  expect(await get('/healthz')).toEqual([200, 'ok']);
  expect(await get('/readyz')).toEqual([503, 'not ready']);
  ready = true;
  expect(await get('/readyz?verbose')).toEqual([200, 'ok']);
  expect(await get('/api/v1/sets/ns/a')).toEqual([404, 'not found']);
});

test('a taken port is named with its setting', async () => {
  await expect(listen('127.0.0.1', port, '--metrics-port')).rejects.toThrow(
    `Port ${port} on 127.0.0.1 is taken. Stop what uses it, or change --metrics-port.`,
  );
});

test('closing lets a request finish, and does not wait for its kept-alive connection', async () => {
  let held;
  listener.serve((_request, response) => (held = response));
  const answer = get('/');
  await eventually('the request', () => held);
  let closed = false;
  void listener.close().then(() => (closed = true));
  held.end('late');
  expect(await answer).toEqual([200, 'late']);
  await eventually('the port to close', () => closed, 10);
});
