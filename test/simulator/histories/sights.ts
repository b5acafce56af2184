import { readOperationId } from '../../../server/argocd/operation-id';
import { follow } from '../../../server/demo/argocd/requests';
import type { SimulatedWorld } from '../../support/simulated/world';

/** Collects the phases, reasons and rare events of a history, so that a test can tell whether it proved anything. */
export function watchForSights({ stage: { cluster, namespace }, faults }: SimulatedWorld): Set<string> {
  const sights = new Set<string>();
  follow(cluster, 'WaveRollout', namespace, (_name, _previous, rollout) => {
    if (!rollout) return;
    const { phase, reason, claims = [] } = rollout.status;
    sights.add(`phase ${phase}`).add(`reason ${reason}`).add(`trigger ${rollout.spec.trigger.code}`);
    for (const { action } of rollout.status.actions ?? []) sights.add(`action ${action}`);
    if (rollout.status.next) sights.add('a request that supersedes');
    if (rollout.status.counts?.setAside) sights.add('a member set aside');
    if (claims.length > 0 && !faults.isBackendUp()) sights.add('a crash between a claim and its sync');
  });
  follow(cluster, 'WaveScope', namespace, (_name, _previous, scope) => {
    for (const { action } of scope?.status?.actions ?? []) sights.add(`action ${action}`);
  });
  follow(cluster, 'Application', namespace, (_name, previous, next) => {
    const purpose = readOperationId(next?.operation ?? {})?.purpose;
    if (!purpose) return;
    sights.add(`a ${purpose}`);
    if (!previous.operation && !faults.isBackendUp()) sights.add('a crash as an operation lands');
    if (next.status?.operationState?.phase === 'Terminating') sights.add('a termination');
    if (next.status?.operationState?.retryCount) sights.add('a retry');
    if (next.operation.sync.sources) sights.add('several sources');
  });
  return sights;
}
