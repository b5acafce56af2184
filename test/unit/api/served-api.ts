import { once } from 'node:events';
import { request } from 'node:http';
import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import { watchPolicy } from '../../../server/api/access/policy-watch';
import { createApi } from '../../../server/api/routes/api';
import { trimApplication } from '../../../server/argocd/application/member';
import { MemoryCluster } from '../../../server/demo/memory/cluster';
import { systemClock } from '../../../server/runtime/clock';
import { application, view, wave } from '../access/views';

/** The API and its policy watch, over a controller that shows what `state` holds and notes what it is asked. */

export const SECRET = 'correct horse battery staple';
export const SHOP = '/api/v1/sets/argocd/shop';

export const as = (user: string | string[]) => ({
  'Waves-Proxy-Secret': SECRET,
  'Argocd-Application-Name': 'argocd:shop-dev',
  'Argocd-User-Id': user,
});
export const MEMBER = as('admin');

const POLICY = [
  'g, reader, role:readonly',
  'p, developer, applications, *, shop/shop-dev, allow',
  'p, releaser, applications, get, shop/shop-*, allow',
  'p, releaser, applications, sync, shop/shop-*, allow',
].join('\n');
const DECODERS = { br: brotliDecompressSync, gzip: gunzipSync };
const CONFIG_MAP = { namespace: 'argocd', name: 'argocd-rbac-cm' };

export let state;
let server, cluster, policy;

export function serveApi() {
  beforeEach(start);
  afterEach(() => {
    policy.stop();
    server.close();
  });
}

async function start() {
  const names = ['shop-dev', 'shop-prod'];
  state = {
    secret: () => SECRET,
    ready: true,
    views: { 'argocd/shop': view({ waves: names.map((name, index) => wave(index + 1, [application(name)])) }) },
    members: names.map((name) =>
      trimApplication({
        metadata: { namespace: 'argocd', name },
        spec: { project: 'shop', destination: { name: `${name}-cluster` } },
      }),
    ),
    setting: {},
    applications: {},
    reads: [],
    commands: [],
    log: [],
  };
  const key = ({ namespace, name }) => `${namespace}/${name}`;
  const logAt = (level) => [level, (fields, message) => state.log.push({ ...fields, level, message })];
  const log = Object.fromEntries(['debug', 'info', 'warn', 'error'].map(logAt));
  cluster = new MemoryCluster(systemClock);
  await cluster.create('ConfigMap', { metadata: CONFIG_MAP, data: { 'policy.csv': POLICY } });
  policy = watchPolicy({ cluster, argocdNamespace: 'argocd', log });
  const api = createApi({
    controller: {
      isReady: () => state.ready,
      view: (set) => state.views[key(set)],
      managedScopes: () => [],
      inspect: () => undefined,
      edition: () => state.edition,
      history: () => state.history,
      members: () => state.members,
      related: () => ({}),
      neighbours: () => [{ name: 'shop', members: () => state.members }],
      setting: () => state.setting,
      look: async () => ({ heads: new Map(), settled: false }),
      async command(set, { command, by, authorize }) {
        await state.beforeTurn?.();
        const { mayOverride } = authorize(state.views[key(set)]);
        if (state.commandFailure) throw state.commandFailure;
        state.commands.push({ command, by, mayOverride });
        return { changed: true, rollout: 'shop-1' };
      },
    },
    cluster: {
      async get(kind, ref) {
        state.reads.push(`${kind} ${key(ref)}`);
        if (state.clusterFailure) throw state.clusterFailure;
        return state.applications[key(ref)];
      },
    },
    policy,
    argocdNamespace: 'argocd',
    proxySecret: () => state.secret(),
    log,
  });
  server = api.listen(0, '127.0.0.1');
  await once(server, 'listening');
}

export async function setPolicy(data: Record<string, string>) {
  await cluster.replace('ConfigMap', { ...(await cluster.get('ConfigMap', CONFIG_MAP)), data });
}

/** Unlike `fetch`, this can repeat a header. */
export async function ask(path: string, headers: object = MEMBER, method = 'GET', body?: string) {
  const sent = request({ host: '127.0.0.1', port: server.address().port, path, method, headers, agent: false });
  const [response] = await once(sent.end(body), 'response');
  const decode = DECODERS[response.headers['content-encoding']] ?? ((content) => content);
  const text = String(decode(Buffer.concat(await response.toArray())));
  return { status: response.statusCode, headers: response.headers, body: text && JSON.parse(text) };
}

/** A body that is a string is sent as it is. */
export function post(route: string, body: object | string, headers: object = MEMBER) {
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  return ask(SHOP + route, { 'Content-Type': 'application/json', ...headers }, 'POST', text);
}

export function refusal(status: number, code: string, cause: string | RegExp = /./) {
  return {
    status,
    headers: expect.anything(),
    body: { phase: status < 500 ? 'Refused' : 'Unavailable', code, message: expect.stringMatching(cause) },
  };
}
