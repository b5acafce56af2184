import { watchPolicy, type PolicyWatch } from '../../api/access/policy-watch';
import { startBackend, type Backend } from '../../api/backend';
import { createApi } from '../../api/routes/api';
import { Elector } from '../../controller/leadership/elector';
import { HttpEndpoints } from '../../endpoints/http-endpoints';
import { followEndpointsFile } from '../../endpoints/settings-file';
import { steadyClock, systemClock as clock } from '../../runtime/clock';
import type { Logger } from '../../runtime/logger';
import { recordEvent } from '../../telemetry/events';
import type { Metrics } from '../../telemetry/metrics';
import type { Startup } from './checks';
import { probes } from './listener';
import { ownReview } from './requirements';

export interface Replica {
  controller: Backend;
  elector: Elector;
  policy: PolicyWatch;
  endpoints: HttpEndpoints;
  stopRereading: () => void;
}

/** Puts the parts of one replica together, and has its two ports answer. */
export function startReplica(startup: Startup, metrics: Metrics, log: Logger): Replica {
  const { cluster, leaseCluster, candidate, reach, proxySecret } = startup;
  const { argocdNamespace } = reach;
  const endpoints = new HttpEndpoints(startup.endpointsFile, { log, counts: metrics, env: process.env });
  metrics.expectEndpoints(endpoints.names);
  const stopRereading = followEndpointsFile(startup.endpointsFile, { clock, log }, (file) => {
    const isValid = file.problems.length === 0;
    if (isValid) endpoints.update(file.endpoints);
    metrics.expectEndpoints(endpoints.names, isValid);
  });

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
  const controller: Backend = startBackend({
    cluster,
    clock,
    log,
    ...reach,
    mayDelete: (namespace) =>
      ownReview(cluster.transport)({ namespace, group: 'argoproj.io', resource: 'applications', verb: 'delete' }),
    endpoints,
    requestsPerSecond: startup.requestsPerSecond,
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
  startup.api.serve((request, response) => {
    response.on('finish', () => metrics.countHttpRequest(request.method ?? '', response.statusCode));
    api(request, response);
  });

  const isReady = (): boolean => controller.isReady() && policy.isReady();
  startup.metrics.serve(
    probes(isReady, () => {
      const isLeading = controller.isLeading();
      return metrics.scrape({ isReady: isReady(), isLeading, sets: isLeading ? controller.standings() : [] });
    }),
  );
  return { controller, elector, policy, endpoints, stopRereading };
}
