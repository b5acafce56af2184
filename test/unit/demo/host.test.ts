import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { DEFAULT_PORT, DemoError, startDemo } from '../../../server/demo/host/demo';
import { systemClock } from '../../../server/runtime/clock';
import { buildWeb } from '../../support/build-web';

const SPEED = 8;
const VIEW = '/extensions/waves/api/v1/sets/argocd/shop';
const WITNESS = { 'Argocd-Application-Name': 'argocd:shop-staging-eu-1' };

let builtFiles, demo, errors;

function start(options = {}) {
  const origin = Date.now();
  const clock = {
    now: () => origin + (Date.now() - origin) * SPEED,
    after: (wait, callback) => systemClock.after(wait / SPEED, callback),
  };
  const log = { debug() {}, info() {}, warn() {}, error: (...entry) => errors.push(entry) };
  return startDemo({ port: 0, builtFiles, clock, log, ...options });
}

/** Unlike `fetch`, this can set Host and Origin. */
async function ask(path, headers = {}, method = 'GET', body = undefined) {
  const [response] = await once(request(demo.url, { path, method, headers, agent: false }).end(body), 'response');
  const text = Buffer.concat(await response.toArray()).toString();
  return { status: response.statusCode, headers: response.headers, text, json: () => JSON.parse(text) };
}

async function viewOnce(holds) {
  const deadline = Date.now() + 30_000;
  for (;;) {
    const { status, json, text } = await ask(VIEW, WITNESS);
    if (status === 200 && holds(json())) return json();
    if (Date.now() > deadline) throw new Error(`The awaited view never came. The last was ${status} ${text}`);
    await delay(50);
  }
}

const push = async (path) => (await ask(path, { Origin: new URL(demo.url).origin }, 'POST')).json().revision;

async function approve(headers = {}) {
  const { rollout, resolution } = await viewOnce(({ phase }) => phase === 'Waiting');
  const body = JSON.stringify({ ...resolution, rollout: rollout.name });
  return ask(`${VIEW}/actions`, { ...WITNESS, 'Content-Type': 'application/json', ...headers }, 'POST', body);
}

async function outcomeOf(revision) {
  const view = await viewOnce(({ rollout }) => rollout?.endedAt && rollout.pins[0]?.revision === revision);
  return { revision, view };
}

const distinct = ({ applications }, pick) => [...new Set(applications.map(pick))];

beforeAll(() => {
  builtFiles = buildWeb();
});

afterAll(() => rmSync(builtFiles, { recursive: true }));

describe('a running demo', () => {
  beforeEach(async () => {
    errors = [];
    demo = await start();
    // The first rollout adopts the fleet as it is.
    await viewOnce(({ phase }) => phase === 'Succeeded');
  });

  afterEach(async () => {
    await demo.stop();
    expect(errors).toEqual([]);
  });

  test('rolls a commit out to every wave once the release engineer approves, then stops a bad one with the last wave untouched', async () => {
    const revision = await push('/demo/commit');
    // As in Argo CD, the proxy says who the caller is, whatever the caller says.
    expect((await approve({ Cookie: 'a=b; waves-demo-user=viewer', 'Argocd-User-Id': 'admin' })).status).toBe(403);
    expect((await approve()).status).toBe(200);
    const good = await outcomeOf(revision);
    expect(good.view.phase).toBe('Succeeded');
    expect(good.view.waves.map((wave) => distinct(wave, (a) => `${a.state} ${a.synced} ${a.sync} ${a.to}`))).toEqual(
      Array(3).fill([`passed true Synced ${good.revision}`]),
    );

    const bad = await outcomeOf(await push('/demo/bad-commit'));
    expect(bad.view.phase).toBe('Failed');
    expect(bad.view.waves.map(({ state }) => state)).toEqual(['failed', 'pending', 'pending']);
    expect(distinct(bad.view.waves[2], (a) => `${a.state} ${a.synced} ${a.sync} ${a.from}`)).toEqual([
      `pending false OutOfSync ${good.revision}`,
    ]);
  });

  test('serves a page that says it is simulated, and the built tab', async () => {
    expect(demo.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
    expect((await ask('/')).text).toContain('simulated');
    expect((await ask('/page.js')).text).toContain('Push a bad commit');
    expect((await ask('/extensions.js')).text).toBe(
      readFileSync(join(builtFiles, 'extension/extension-waves.js'), 'utf8'),
    );
    expect((await ask('/applications/%zz/x')).status).toBe(400);
  });

  test('drains and restores a cluster, causes drift, and gives the last notification', async () => {
    const post = async (path) => (await ask(path, {}, 'POST')).json();
    const drainable = { name: 'prod-us-3', drained: true };
    expect(await post('/demo/drain')).toMatchObject({ drainable });
    expect((await ask('/demo/state')).json()).toMatchObject({ drainable });
    expect(await post('/demo/restore')).toMatchObject({ drainable: { drained: false } });
    await outcomeOf(await push('/demo/bad-commit'));
    expect((await ask('/demo/state')).json().chat).toMatch(/shop/);
    const [{ url, commits }] = (await ask('/demo/chat')).json().filter(({ event }) => event === 'started');
    expect([new URL(url).search, commits[0].subject]).toEqual([
      '?set=argocd%2Fshop',
      expect.stringMatching(/^Release /),
    ]);
    expect(await post('/demo/drift')).toEqual({ application: 'shop-staging-us-1' });
  });

  test('answers what the tab asks of Argo CD', async () => {
    const { resources } = (await ask('/api/v1/applicationsets/shop?appsetNamespace=argocd')).json().status;
    expect(resources).toHaveLength(10);
    const [{ name }] = resources;
    expect((await ask(`/api/v1/applications?name=${name}&appNamespace=argocd`)).json().items).toMatchObject([
      { metadata: { namespace: 'argocd', name }, spec: { project: 'default' } },
    ]);
    expect((await ask(`/api/v1/applications/${name}`)).json().metadata.ownerReferences).toMatchObject([
      { name: 'shop' },
    ]);
    expect((await ask('/api/v1/applications/absent')).status).toBe(404);
  });

  test('proxies with its own secret, and passes on 304 and refusals', async () => {
    const { status, headers } = await ask(VIEW, { ...WITNESS, 'Waves-Proxy-Secret': 'a guess' });
    expect(status).toBe(200);
    expect((await ask(VIEW, { ...WITNESS, 'If-None-Match': headers.etag })).status).toBe(304);
    expect((await ask(VIEW)).json().code).toBe('application-refused');
  });

  test('refuses other hosts, and commands from other sites', async () => {
    for (const Host of ['example.com', 'localhost.example.com', '127.0.0.1.example.com:80']) {
      expect((await ask('/', { Host })).status).toBe(403);
      expect((await ask(VIEW, { ...WITNESS, Host })).status).toBe(403);
    }
    for (const headers of [
      { Origin: 'https://example.com' },
      { Origin: 'http://127.0.0.1:1' },
      { Origin: 'null' },
      { 'Sec-Fetch-Site': 'cross-site' },
      { 'Sec-Fetch-Site': 'same-site' },
    ]) {
      expect((await ask('/demo/commit', headers, 'POST')).status).toBe(403);
    }
    expect((await ask('/demo/commit')).status).toBe(404);
    expect((await ask('/', { Host: 'localhost:9000', 'Sec-Fetch-Site': 'cross-site' })).status).toBe(200);
  });

  test('keeps its port from a second one that asks for it', async () => {
    const { port } = new URL(demo.url);
    const second = start({ port: Number(port) });
    await expect(second).rejects.toThrow(DemoError);
    await expect(second).rejects.toThrow(`Cannot listen on port ${port}`);
  });
});

test('it takes a free port if the default is taken', async () => {
  const squatter = createServer().listen(DEFAULT_PORT, '127.0.0.1');
  // If something else has the port already, that serves as well.
  await once(squatter, 'listening').catch(() => {});
  demo = await start({ port: undefined });
  try {
    expect(new URL(demo.url).port).not.toBe(String(DEFAULT_PORT));
    expect((await ask('/')).status).toBe(200);
  } finally {
    squatter.close();
    await demo.stop();
  }
});

test('it says how to build the files that it lacks', async () => {
  await expect(start({ builtFiles: join(builtFiles, 'absent') })).rejects.toThrow(/page\.js.*npm run build/);
});
