import { createApi } from '../api/api';
import { watchPolicy, type PolicyWatch } from '../api/policy-watch';
import { startController, type Controller } from '../controller/controller';
import { HttpEndpoints } from '../endpoints/http-endpoints';
import { Elector } from '../leadership/elector';
import { steadyClock, systemClock as clock } from '../runtime/clock';
import type { Logger } from '../runtime/logger';
import { recordEvent } from '../telemetry/events';
import type { Metrics } from '../telemetry/metrics';
import type { Footing } from './serve-checks';
import { probes } from './serve-listener';

export interface Replica {
  controller: Controller;
  elector: Elector;
  policy: PolicyWatch;
  endpoints: HttpEndpoints;
}

/** Puts the parts of one replica together, and has its two ports answer. */
export function startReplica(footing: Footing, metrics: Metrics, log: Logger): Replica {
  const { cluster, leaseCluster, candidate, reach, proxySecret } = footing;
  const { argocdNamespace } = reach;
  const endpoints = new HttpEndpoints(footing.endpointsFile, { log, counts: metrics });
  metrics.expectEndpoints(endpoints.names);

  const elector = new Elector({
    cluster: leaseCluster,
    clock: steadyClock,
    log,
    namespace: argocdNamespace,
    candidate,
    isFit: () => controller.isReady(),
    onElected() {
      metrics.countTerm();
      controller.onElected();
    },
  });
  const controller: Controller = startController({
    cluster,
    clock,
    log,
    ...reach,
    endpoints,
    requestsPerSecond: footing.requestsPerSecond,
    leaseTerm: () => elector.term(),
    onMilestone(set, milestone) {
      metrics.countMilestone(set, milestone);
      void recordEvent({ cluster, clock, log }, set, milestone);
    },
  });
  const policy = watchPolicy({ cluster, argocdNamespace, log });
  elector.start();

  const leadership = { isLeading: () => controller.isLeading(), leaderUrl: () => elector.leaderUrl() };
  const api = createApi({ controller, cluster, policy, argocdNamespace, proxySecret, log, leadership });
  footing.api.serve((request, response) => {
    response.on('finish', () => metrics.countHttpRequest(request.method ?? '', response.statusCode));
    api(request, response);
  });

  const isReady = (): boolean => controller.isReady() && policy.isReady();
  footing.metrics.serve(
    probes(isReady, () => {
      const isLeading = controller.isLeading();
      return metrics.scrape({ isReady: isReady(), isLeading, sets: isLeading ? controller.standings() : [] });
    }),
  );
  return { controller, elector, policy, endpoints };
}
