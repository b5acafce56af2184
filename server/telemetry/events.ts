import { fingerprint } from '../argocd/fingerprint';
import { shortName, type Identity } from '../argocd/identity';
import type { KubeEvent } from '../argocd/objects';
import type { Milestone } from '../engine/history/milestones';
import { ClusterError, RESOURCES, type Cluster } from '../kube/cluster';
import { sleep, type Clock } from '../runtime/clock';
import { messageOf, type Logger } from '../runtime/logger';

const TRIES = 4;
const FIRST_RETRY = 500;
const LONGEST_PREFIX = 200;

interface Services {
  cluster: Pick<Cluster, 'create'>;
  clock: Clock;
  log: Logger;
}

/** Never fails: no rollout waits for an Event. Its name follows from the milestone, so none is recorded twice. */
export async function recordEvent(
  { cluster, clock, log }: Services,
  set: Identity,
  milestone: Milestone,
): Promise<void> {
  const event = eventOf(set, milestone, clock.now());
  for (let tries = 1; ; tries++) {
    try {
      await cluster.create('Event', event);
      return;
    } catch (error) {
      if (error instanceof ClusterError && error.status === 409) return;
      if (tries === TRIES) {
        log.warn({ namespace: set.namespace, scope: set.name, reason: milestone.reason }, messageOf(error));
        return;
      }
      await sleep(clock, FIRST_RETRY * 2 ** (tries - 1));
    }
  }
}

/** Argo CD finds a set's Events by its name, namespace and UID together. */
function eventOf(
  { namespace, name, uid }: Identity,
  { key, reason, message, warning }: Milestone,
  now: number,
): KubeEvent {
  const time = new Date(now).toISOString().replace(/\.\d+Z$/, 'Z');
  return {
    apiVersion: RESOURCES.Event.apiVersion,
    kind: 'Event',
    metadata: { namespace, name: `${shortName(name, LONGEST_PREFIX)}.${fingerprint([uid, key])}` },
    involvedObject: { apiVersion: RESOURCES.ApplicationSet.apiVersion, kind: 'ApplicationSet', namespace, name, uid },
    type: warning ? 'Warning' : 'Normal',
    reason,
    message,
    source: { component: 'argocd-waves' },
    firstTimestamp: time,
    lastTimestamp: time,
    count: 1,
  };
}
