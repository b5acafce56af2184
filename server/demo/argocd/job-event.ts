import type { KubeEvent } from '../../argocd/objects';
import type { Ref } from '../../kube/cluster';
import { timestamp } from '../time';

/** What the Job controller writes when a Job ends. */
export function jobEvent({ namespace, name }: Ref, passed: boolean, now: number): KubeEvent {
  return {
    apiVersion: 'v1',
    kind: 'Event',
    metadata: { namespace, name: `${name}.${now.toString(16)}` },
    involvedObject: { apiVersion: 'batch/v1', kind: 'Job', namespace, name, uid: '' },
    type: passed ? 'Normal' : 'Warning',
    reason: passed ? 'Completed' : 'BackoffLimitExceeded',
    message: passed ? 'Job completed' : 'Job has reached the specified backoff limit',
    source: { component: 'job-controller' },
    firstTimestamp: timestamp(now),
    lastTimestamp: timestamp(now),
    count: 1,
  };
}
