import { startBackend } from '../../server/api/backend';
import { MemoryCluster } from '../../server/demo/memory/cluster';
import type { Endpoints } from '../../server/endpoints/endpoints';
import { HttpEndpoints } from '../../server/endpoints/http-endpoints';
import { parseSettings } from '../../server/endpoints/settings';
import type { Answer } from '../../server/engine/model/check-request';
import { systemClock as clock } from '../../server/runtime/clock';
import type { Logger } from '../../server/runtime/logger';
import { horizon, inRealTime } from '../support/simulated/real-time';
import { createStage } from '../support/simulated/stage';
import { worldOn } from '../support/simulated/stage-world';
import type { EndpointName } from '../support/world';

const PACE = { queue: 10, apply: 50, workload: 100, hook: 50, cacheLag: 20, compare: 20 };

export type NamedEndpoints = Partial<Record<EndpointName, { url: string; timeout?: string }>>;

export function httpEndpoints(endpoints: NamedEndpoints, log: Logger): HttpEndpoints {
  const settings = parseSettings(JSON.stringify({ projects: ['*'], endpoints }));
  if (settings.flaws[0]) throw new Error(settings.flaws[0].cause);
  return new HttpEndpoints({ endpoints: settings.endpoints, folder: __dirname }, { log });
}

/** The controller and its HTTP endpoints on the real clock. The cluster is in memory, so many can run at once. */
export async function createRealTimeWorld(named: NamedEndpoints) {
  const namespace = 'argocd';
  const cluster = new MemoryCluster(clock);
  const stage = await createStage({ cluster, clock, namespace, horizon, pace: PACE });
  const log = stage.trace.logger('backend');
  const http = httpEndpoints(named, log);
  const answers: Answer[] = [];

  // The checker holds each sync against the answers that came before it.
  const endpoints: Endpoints = {
    names: http.names,
    tell: (endpoint, notification) => http.tell(endpoint, notification),
    async ask(inquiry) {
      const { check, idempotencyKey } = inquiry;
      const call = { endpoint: check.endpoint as EndpointName, kind: check.kind, idempotencyKey, askedAt: clock.now() };
      const answer = await http.ask(inquiry);
      answers.push(answer);
      const reply = { status: 200, value: Number.parseFloat(answer.text) };
      stage.observe({ type: 'answered', call: { ...call, reply, outcome: answer.outcome, answeredAt: clock.now() } });
      return answer;
    },
  };
  const where = { argocdNamespace: namespace, namespaces: [namespace] };
  const controller = startBackend({ cluster, clock, log, readsClusters: true, endpoints, ...where });
  const unavailable = (): never => {
    throw new Error('This world neither restarts its backend nor counts its writes.');
  };

  const world = worldOn(stage, {
    backend: 'cluster',
    startBackend: unavailable,
    writes: unavailable,
    stopBackend: () => controller.stop(),
    disconnect: () => http.close(),
    view: async (name) => controller.view({ namespace, name }),
    history: async (name) => controller.history({ namespace, name }),
    act: (name, command) =>
      controller.command({ namespace, name }, { command, by: 'admin', authorize: () => ({ mayOverride: true }) }),
    ...inRealTime,
  });
  return { ...world, answers };
}
