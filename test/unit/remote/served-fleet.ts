import { once } from 'node:events';
import { createServer } from 'node:http';
import express from 'express';
import { watchPolicy } from '../../../server/api/access/policy-watch';
import { startBackend } from '../../../server/api/backend';
import { createApi } from '../../../server/api/routes/api';
import type { AskGit } from '../../../server/cli/remote/git';
import { argoApi } from '../../../server/demo/host/argo-api';
import { manifestApi } from '../../../server/demo/host/manifest-api';
import { MemoryCluster } from '../../../server/demo/memory/cluster';
import { systemClock as clock } from '../../../server/runtime/clock';
import { horizon, inRealTime } from '../../support/simulated/real-time';
import { createStage } from '../../support/simulated/stage';
import { worldOn } from '../../support/simulated/stage-world';
import { jwt, runCommand, TOKEN } from './program';

const SET = { namespace: 'argocd', name: 'fleet' };
const PACE = { queue: 2, compare: 4, apply: 5, workload: 20, hook: 5, cacheLag: 2, setPass: 2, setPatch: 1 };
const POLICY = 'g, pipeline, role:readonly\np, pipeline, applications, sync, */*, allow\ng, reader, role:readonly';

/** `pipeline` may sync, and has no override. */
export const TOKENS = { admin: TOKEN, pipeline: jwt({ sub: 'pipeline' }), reader: jwt({ sub: 'reader' }) };

export type ServedFleet = Awaited<ReturnType<typeof serveFleet>>;

/** The real controller and API over the simulated Argo CD, in real time, behind a stand-in for argocd-server. */
export async function serveFleet() {
  const cluster = new MemoryCluster(clock);
  const stage = await createStage({ cluster, clock, namespace: 'argocd', horizon, pace: PACE });
  const log = { ...stage.trace.logger('backend'), warn: () => undefined };
  const metadata = { namespace: 'argocd', name: 'argocd-rbac-cm' };
  await cluster.create('ConfigMap', { metadata, data: { 'policy.csv': POLICY } });
  const where = { cluster, argocdNamespace: 'argocd', log };
  const policy = watchPolicy(where);
  let backend;

  const front = {
    /** How many of the next actions are taken, and have their answers lost. */
    answersToLose: 0,
    actions: 0,
  };
  const userOf = (request) =>
    Object.keys(TOKENS).find((user) => request.headers.cookie === `argocd.token=${TOKENS[user]}`);
  const listWhole = async (kind, response) => response.json(await cluster.list(kind, 'argocd', (object) => object));
  const server = createServer(
    express()
      .get('/api/v1/session/userinfo', (request, response) => response.json({ loggedIn: userOf(request) && true }))
      .get('/api/v1/applicationsets', (_request, response) => listWhole('ApplicationSet', response))
      .get('/api/v1/applications', ({ query }, response, next) =>
        query.fields ? next() : listWhole('Application', response),
      )
      .use('/api/v1', argoApi(cluster, 'argocd'), manifestApi(stage, 'argocd'))
      .use('/extensions/waves', (request, response, next) => {
        if (!userOf(request)) return response.status(401).type('text').send('Invalid token\n');
        if (!backend) return response.status(502).end();
        const added = {
          'argocd-user-id': userOf(request),
          'argocd-username': userOf(request),
          'waves-proxy-secret': 's',
        };
        for (const [name, value] of Object.entries(added)) {
          request.headers[name] = value;
          request.headersDistinct[name] = [value];
        }
        if (request.path.endsWith('/actions')) front.actions++;
        if (request.method === 'POST' && front.answersToLose-- > 0) response.end = () => response.destroy();
        backend.api(request, response, next);
      }),
  ).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;

  const world = worldOn(stage, {
    backend: 'cluster',
    async startBackend() {
      const controller = startBackend({ ...where, clock, namespaces: ['argocd'] });
      backend = { controller, api: createApi({ ...where, controller, policy, proxySecret: () => 's' }) };
    },
    async stopBackend() {
      const stopping = backend;
      backend = undefined;
      await stopping?.controller.stop();
    },
    view: async (name = SET.name, lane?: string) => backend?.controller.view({ ...SET, name, lane }),
    history: async () => backend?.controller.history(SET),
    act: (command) =>
      backend.controller.command(SET, { command, by: 'admin', authorize: () => ({ mayOverride: true }) }),
    writes: () => 0,
    ...inRealTime,
    until: (condition, seconds = 15) => inRealTime.until(condition, seconds),
    async disconnect() {
      policy.stop();
      server.close().closeAllConnections();
    },
  });
  // The checker hears of no action that comes over HTTP, so it would take what follows from one for a fault.
  stage.checkers.observe = () => undefined;
  await world.startBackend();

  /** The branch as Git would list it, oldest first. */
  const branch: string[] = [];
  async function commit(...changes: Parameters<typeof world.commit>) {
    branch.push(await world.commit(...changes));
    return branch.at(-1);
  }
  const askGit: AskGit = async ({ revision, commit }) => ({
    is: branch.slice(0, branch.indexOf(revision) + 1).includes(commit) ? 'yes' : 'no',
  });

  /** `line` has the words of a command, without the set. */
  function cli(line: string | string[], { user = 'admin', env = {}, set = ['fleet'], ...more } = {}) {
    const [verb, ...rest] = typeof line === 'string' ? line.split(' ') : line;
    return runCommand([verb, ...set, ...rest], {
      env: { ARGOCD_SERVER: url, ARGOCD_AUTH_TOKEN: TOKENS[user], ...env },
      askGit,
      ...more,
    });
  }
  /** A start as the API would pass it on, had Argo CD answered as `look` says. */
  const startAfter = (look: object, command: object) =>
    backend.controller.command(SET, {
      command: { action: 'start', ...command },
      by: 'admin',
      authorize: () => ({ mayOverride: true, look }),
    });
  const untilCandidate = (revision: string) =>
    world.until(`the rollout of ${revision} waits for an approval`, async () =>
      (await world.view()).inFlight.some(
        ({ pins, resolution }) => pins[0].revision === revision && resolution?.action === 'approve',
      ),
    );
  return { ...world, stage, cluster, startAfter, untilCandidate, url, front, cli, commit, branch };
}
