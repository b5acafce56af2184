import { markOf } from '../../argocd/application/operation';
import { isInCluster } from '../../argocd/clusters';
import { listed } from '../../common/text';
import { reason } from '../../contract/reasons';
import { after, isPast, timerOf, type Moment } from '../model/deadline';
import type { Snapshot } from '../model/snapshot';
import type { Assessment } from './assess';
import type { MemberRun } from './member-run';

/** The Job controller writes its Event after the Job's status, and so perhaps after the Job has gone. */
const EVENT_LAG = 2_000;

/** Undefined unless a Job that is gone keeps the member from passing on its health. */
export function assessRemovedJobs(moment: Moment, { setting }: Snapshot, run: MemberRun): Assessment | undefined {
  const { uid, name, drift, comparison, destination, operation } = run.member;
  if (drift.hasFailedJob) return { is: 'failed', reason: reason('JobFailed', name, comparison.collected.names) };
  const { unwatched } = drift.jobs;
  if (unwatched.length === 0 || !run.progress.applied || run.undoing) return undefined;

  const jobs = listed(unwatched.map((key) => key.replace(/^.*\//, 'Job/')));
  const ifUnknown = run.trustsJobs ? undefined : ({ is: 'held', reason: reason('JobUnwatched', name, jobs) } as const);
  if (!isInCluster(destination, setting.clusters)) return ifUnknown;
  const read = moment.transient.jobs.get(uid);
  const outcome = read?.mark === markOf(operation) ? read.outcome : undefined;
  if (outcome === 'succeeded') return undefined;
  if (outcome === 'failed') return { is: 'failed', reason: reason('JobFailed', name, jobs) };
  if (outcome === 'unknown') return ifUnknown;
  const wake = after(timerOf(moment, `job events ${uid}`, markOf(operation)), EVENT_LAG);
  return {
    is: 'working',
    reason: reason('Comparing', name),
    wake,
    move: isPast(moment, wake) ? 'readJobs' : undefined,
  };
}
