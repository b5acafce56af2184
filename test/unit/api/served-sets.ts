import { once } from 'node:events';
import { watchPolicy } from '../../../server/api/access/policy-watch';
import { startBackend } from '../../../server/api/backend';
import { createApi } from '../../../server/api/routes/api';
import { CLUSTER_SECRET } from '../../../server/argocd/clusters';
import { POLICY_ANNOTATION, SYNCSET_ANNOTATION } from '../../../server/config/config';
import { SimulatedArgoCd } from '../../../server/demo/argocd/argocd';
import { SimulatedGit } from '../../../server/demo/git';
import { MemoryCluster } from '../../../server/demo/memory/cluster';
import { RESOURCES } from '../../../server/kube/cluster';
import { createLogger } from '../../../server/runtime/logger';
import { VirtualClock } from '../../support/simulated/virtual-clock';

/**
 * The API over the real controller and a simulated Argo CD, in virtual time. Each set has a project and a repository to
 * itself. A user is named after the sets in whose projects they may do everything, as in `shop+bank`.
 */

const namespace = 'argocd';
const USERS = ['shop', 'bank', 'data', 'root', 'shop+bank', 'shop+data', 'shop+root'];
const POLICY = [
  ...USERS.flatMap((user) => user.split('+').map((set) => `p, ${user}, applications, *, ${set}-team/*, allow`)),
  // The team of one service of the set shop, which may override nowhere but in dev.
  ...['get', 'sync'].map((verb) => `p, web, applications, ${verb}, shop-team/web-*, allow`),
  'p, web, applications, override, shop-team/web-dev, allow',
];

const repositoryOf = (set) => `https://git.example/${set}-secret.git`;

export async function serveSets() {
  const clock = new VirtualClock();
  const log = createLogger('silent');
  const cluster = new MemoryCluster(clock);
  const git = new SimulatedGit();
  const argocd = new SimulatedArgoCd({ cluster, namespace, git, clock, log });
  const create = (kind, name, rest) =>
    cluster.create(kind, { apiVersion: RESOURCES[kind].apiVersion, kind, metadata: { namespace, name }, ...rest });
  await create('ConfigMap', 'argocd-rbac-cm', { data: { 'policy.csv': POLICY.join('\n') } });
  const shared = { cluster, argocdNamespace: namespace, log };
  const policy = watchPolicy(shared);
  const controller = startBackend({ ...shared, clock, namespaces: [namespace] });
  const server = createApi({ ...shared, controller, policy, proxySecret: () => 'x' }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const settle = () => clock.advance(60_000);

  /** The Application that the request names is one that has nothing to do with the set. */
  async function send(user, path, body?) {
    const response = await fetch(`http://127.0.0.1:${server.address().port}/api/v1/sets${path}`, {
      method: body ? 'POST' : 'GET',
      body: JSON.stringify(body),
      headers: {
        'Content-Type': 'application/json',
        'Waves-Proxy-Secret': 'x',
        'Argocd-Application-Name': 'argocd:unrelated',
        ...(typeof user === 'string' ? { 'Argocd-User-Id': user } : user),
      },
    });
    const { status, headers } = response;
    return { status, etag: headers.get('ETag'), body: status === 304 ? undefined : await response.json() };
  }

  const ask = (user, set, route = '', body?) => send(user, `/${namespace}/${set}${route}`, body);

  const annotationsOf = ({ syncset = null, policy = null }) => ({
    [SYNCSET_ANNOTATION]: syncset,
    [POLICY_ANNOTATION]: policy,
  });
  const push = (set, directories) => git.commit(repositoryOf(set), { directories });
  const elementOf = (name) => ({ name, service: name.split('-')[0] });

  function addCluster(name) {
    const data = { name: btoa(name), server: btoa(`https://${name}.example`) };
    const labels = { [CLUSTER_SECRET.key]: CLUSTER_SECRET.value };
    return create('Secret', name, { metadata: { namespace, name, labels }, data });
  }

  return {
    cluster,
    controller,
    argocd,
    settle,
    ask,
    list: (user, query = '') => send(user, query),
    create,
    view: async (user, set) => (await ask(user, set)).body,
    async addSet(set, applications, { syncset = '', policy = '' }) {
      push(set, Object.fromEntries(applications.map((name) => [name, { version: '1' }])));
      await create('AppProject', `${set}-team`, { spec: {} });
      for (const name of applications) await addCluster(`${name}-cluster`);
      await create('ApplicationSet', set, {
        metadata: { namespace, name: set, annotations: annotationsOf({ syncset, policy }) },
        spec: {
          generators: [{ list: { elements: applications.map(elementOf) } }],
          template: {
            metadata: { name: '{{name}}', labels: { service: '{{service}}' } },
            spec: {
              project: `${set}-team`,
              source: { repoURL: repositoryOf(set), path: '{{name}}', targetRevision: 'main' },
              destination: { name: '{{name}}-cluster', namespace: set },
              syncPolicy: { retry: { limit: 0 } },
            },
          },
        },
      });
    },
    async grow(name, application) {
      await addCluster(`${application}-cluster`);
      const set = await cluster.get('ApplicationSet', { namespace, name });
      const elements = [...set.spec.generators[0].list.elements, elementOf(application)];
      await cluster.patch('ApplicationSet', { namespace, name }, { spec: { generators: [{ list: { elements } }] } });
      await settle();
    },
    async annotate(name, annotations) {
      await cluster.patch(
        'ApplicationSet',
        { namespace, name },
        { metadata: { annotations: annotationsOf(annotations) } },
      );
      await settle();
    },
    async release(set, directories) {
      const commit = push(set, directories);
      for (const name of Object.keys(directories)) void argocd.refresh(name);
      await settle();
      return commit;
    },
    async stop() {
      server.close().closeAllConnections();
      policy.stop();
      argocd.stop();
      await controller.stop();
    },
  };
}
