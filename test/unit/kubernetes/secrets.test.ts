import { inspect } from 'node:util';
import { trimClusterSecret } from '../../../server/argocd/clusters';
import { connect } from '../../../server/kube/connect';
import { eventually } from '../../support/eventually';
import { json, page, refusal, silence, startFaultyApiServer } from '../../support/faulty-api-server';
import { recordingWatcher } from '../../support/recording-watcher';

const TOKEN = '4242424242';
const secret = (data) => ({ metadata: { name: 'eu', resourceVersion: '6' }, data });
const body =
  (text: string, status = 200) =>
  (response) =>
    response.writeHead(status).end(text);
const line = (type, object) => body(`${JSON.stringify({ type, object })}\n`);

let server;
let cluster;
let to;

beforeEach(async () => {
  server = await startFaultyApiServer();
  cluster = connect({ kubeconfig: server.kubeconfig(), timing: { firstPause: 10 } });
  to = recordingWatcher();
});
afterEach(async () => {
  await cluster.close();
  await server.stop();
});

test('every page and every watch of Secrets selects those of clusters, and no other kind does', async () => {
  server.script(page([], '5', 'more'), page([], '5'), silence, page([], '5'));
  cluster.watch('Secret', 'ns', trimClusterSecret, to);
  await eventually('the watch', () => server.received.length === 3);
  await cluster.list('Application', 'ns', () => 0);
  const selectors = server.received.map(({ query }) => query.labelSelector);
  expect(selectors).toEqual([...Array(3).fill('argocd.argoproj.io/secret-type=cluster'), undefined]);
});

test.each([
  ['a list that is cut short', [body(`{"items":[{"data":{"config":"${TOKEN}"`)], /not a JSON object/],
  ['a list under a failing status', [body(`{"config":"${TOKEN}"}`, 502)], /HTTP 502/],
  ['a refusal that quotes', [refusal(500, `cannot decode ${TOKEN}`, { reason: 'InternalError' })], /InternalError/],
  [
    'a malformed item',
    [json({ metadata: { resourceVersion: '5' }, items: [secret({ name: Number(TOKEN) })] })],
    /Secret ns\/eu/,
  ],
  ['a line that is not JSON', [page([], '5'), body(`{"config": ${TOKEN}x\n`)], /not an event/],
  ['a malformed event', [page([], '5'), line('ADDED', secret({ name: Number(TOKEN) }))], /Secret ns\/eu/],
  ['a refused watch', [page([], '5'), body(TOKEN, 502)], /watch secrets.*HTTP 502/],
  ['an error event that quotes', [page([], '5'), line('ERROR', { code: 500, message: TOKEN })], /HTTP 500/],
])('the error for %s has nothing of a Secret', async (_, replies, cause) => {
  server.script(...replies);
  cluster.watch('Secret', 'ns', trimClusterSecret, to);
  await to.until('interrupted');
  expect(to.errors[0].message).toMatch(cause);
  expect(inspect(to.errors)).not.toContain(TOKEN);
});

test('a version that the server has never reached still leads to a new list', async () => {
  const tooLarge = line('ERROR', {
    code: 504,
    reason: 'Timeout',
    message: 'Too large resource version: 5, current: 2',
  });
  server.script(page([], '5'), tooLarge, page([], '2'), silence);
  cluster.watch('Secret', 'ns', trimClusterSecret, to);
  await eventually('the second watch', () => server.received.length === 4);
  expect(server.received[3].query.resourceVersion).toBe('2');
});
