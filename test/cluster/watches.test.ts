import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import { setTimeout as delay } from 'node:timers/promises';
import pLimit from 'p-limit';
import { connect } from '../../server/kube/connect';
import { startControlPlane } from '../support/control-plane';
import { eventually } from '../support/eventually';
import { nameOf, recordingWatcher } from '../support/recording-watcher';
import { startRelay } from '../support/relay';
import { application, applications } from './samples';

let plane;
let relay;
let cluster;
let namespace;
let token;
let to;
let tests = 0;

const create = (name) => plane.must('POST', applications(namespace), application(name));
const remove = (name) => plane.must('DELETE', `${applications(namespace)}/${name}`);

/** Under the shipped Role, through the relay. */
function open(timing = {}) {
  const kubeconfig = plane.kubeconfig({ token, server: relay.url });
  cluster = connect({ kubeconfig, timing: { longestPause: 1000, ...timing } });
}

/** Returns once the stream itself is up. */
async function watch(timing = {}) {
  open(timing);
  cluster.watch('Application', namespace, nameOf, to);
  await to.until('listed');
  await create('first');
  await to.until('changed first');
  to.calls.length = 0;
}

beforeAll(async () => {
  plane = await startControlPlane();
});
beforeEach(async () => {
  namespace = `watch-${++tests}`;
  await plane.prepareNamespace(namespace);
  token = await plane.backendToken(namespace);
  relay = await startRelay(plane.port);
  to = recordingWatcher();
});
afterEach(async () => {
  await cluster?.close();
  await relay?.stop();
});
afterAll(() => plane?.stop());

test('a list of several pages is one snapshot, and starts over if that expires', async () => {
  const names = Array.from({ length: 210 }, (_, index) => `app-${1000 + index}`);
  await pLimit(8).map(names, create);
  open();
  const json = cluster.transport.json.bind(cluster.transport);
  const pages = jest.spyOn(cluster.transport, 'json');
  const afterFirstPage = (act) => pages.mockClear().mockImplementationOnce((call) => json(call).finally(act));

  afterFirstPage(() => Promise.all([remove('app-1209'), create('newcomer')]));
  expect((await cluster.list('Application', namespace, nameOf)).items).toEqual(names);
  expect(pages).toHaveBeenCalledTimes(3);

  afterFirstPage(async () => {
    await remove('app-1000');
    await plane.compact((await create('latecomer')).metadata.resourceVersion);
    // The API server keeps snapshots of its own, which a restart clears.
    await plane.restart();
  });
  const { items } = await cluster.list('Application', namespace, nameOf);
  expect(items).toEqual([...names.slice(1, -1), 'latecomer', 'newcomer']);
});

test("the server's timeouts are no interruption, and lose or repeat no event", async () => {
  await watch({ watchSeconds: 1, settle: 100 });
  const connections = relay.connections();
  for (const name of ['a', 'b', 'c', 'd', 'e', 'f']) {
    await create(name);
    await delay(600);
  }
  await remove('a');
  await to.until('deleted a');
  expect(to.calls).toEqual([...'abcdef'].map((name) => `changed ${name}`).concat('deleted a'));
  expect(relay.connections() - connections).toBeLessThanOrEqual(1);
});

test('a watch that is cut off resumes with the events that it missed', async () => {
  await watch();
  relay.cut();
  await to.until('interrupted');
  await create('a');
  await remove('first');
  relay.mend();
  await to.until('resumed');
  await to.until('deleted first');
  expect(to.calls.filter((call) => call !== 'resumed')).toEqual(['interrupted', 'changed a', 'deleted first']);
});

test('a connection that stalls is noticed, by the watch and by a request', async () => {
  await watch({ watchSeconds: 2, grace: 2000, deadline: 4000 });
  const read = () => cluster.get('Application', { namespace, name: 'first' });
  relay.stall();
  await create('a');
  await expect(read()).rejects.toMatchObject({ status: undefined, message: expect.stringMatching('no answer came') });
  expect(nameOf(await read())).toBe('first');
  await to.until('resumed');
  await to.until('changed a');
  expect(to.calls[0]).toBe('interrupted');
  expect(to.errors[0].message).toMatch(/gone silent|no answer came/);
});

test.each(['SIGKILL', 'SIGTERM'])('a watch outlives an API server that is restarted with %s', async (signal) => {
  await watch();
  await plane.stopApiServer(signal);
  await to.until('interrupted');
  await plane.startApiServer();
  await eventually('the watch to be back', () => /^(resumed|listed)/.test(to.calls.at(-1)), 60);
  await create('a');
  await to.until('changed a');
});

test('a watch whose version the server has forgotten gets a 410, and lists again', async () => {
  await watch();
  relay.cut();
  await create('a');
  await remove('first');
  await plane.restart();
  relay.mend();
  await to.until('listed a');
  expect(to.errors.map(({ status }) => status)).toContain(410);
  expect(to.calls).toEqual(['interrupted', 'listed a']);
  await create('b');
  await to.until('changed b');
});

test('a watch that loses its permission says so, and is back when it is granted again', async () => {
  await watch({ watchSeconds: 1, settle: 100 });
  const binding = `/apis/rbac.authorization.k8s.io/v1/namespaces/${namespace}/rolebindings/argocd-waves`;
  const { subjects } = await plane.must('GET', binding);
  await plane.must('PATCH', binding, { subjects: [] });
  await to.until('interrupted');
  expect(to.errors[0]).toMatchObject({ status: 403, message: expect.stringContaining('cannot watch') });
  await plane.must('PATCH', binding, { subjects });
  await to.until('resumed');
});

test('a watch and a write wait out the 429s of priority and fairness', async () => {
  const FLOW = '/apis/flowcontrol.apiserver.k8s.io/v1';
  await watch({ watchSeconds: 1, settle: 100 });
  const noSeats = { nominalConcurrencyShares: 0, borrowingLimitPercent: 0, limitResponse: { type: 'Reject' } };
  await plane.must('POST', `${FLOW}/prioritylevelconfigurations`, {
    metadata: { name: 'no-seats' },
    spec: { type: 'Limited', limited: noSeats },
  });
  await plane.must('POST', `${FLOW}/flowschemas`, {
    metadata: { name: 'no-seats' },
    spec: {
      priorityLevelConfiguration: { name: 'no-seats' },
      matchingPrecedence: 100,
      rules: [
        {
          subjects: [{ kind: 'ServiceAccount', serviceAccount: { namespace, name: 'argocd-waves' } }],
          resourceRules: [{ verbs: ['*'], apiGroups: ['*'], resources: ['*'], namespaces: ['*'] }],
        },
      ],
    },
  });
  // Even a level without seats runs one request at a time, so take that place with a body that never ends.
  const unfinished = [];
  const release = () => unfinished.forEach((request) => request.destroy());
  try {
    await eventually('the watch to be turned away', async () => {
      const url = `${plane.url}/apis/argocd-waves.io/v1alpha1/namespaces/${namespace}/wavescopes`;
      const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
      unfinished.push(request(url, { method: 'POST', headers, ca: readFileSync(plane.caFile) }).on('error', () => {}));
      unfinished.at(-1).write('{');
      await delay(1000);
      return to.errors.length > 0;
    });
    expect(to.errors[0].status).toBe(429);

    const writesBefore = plane.writes(namespace);
    const write = cluster.patch('Application', { namespace, name: 'first' }, { metadata: { labels: { a: 'b' } } });
    await eventually('the write to be sent again', () => plane.writes(namespace) >= writesBefore + 2);
    release();
    expect((await write).metadata.labels).toEqual({ a: 'b' });
  } finally {
    release();
  }
  await to.until('resumed');
  await to.until('changed first');
});
