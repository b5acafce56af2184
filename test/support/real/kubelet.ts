import { jobEvent } from '../../../server/demo/argocd/job-event';
import type { ControlPlane } from '../control-plane';
import type { JobRun, SeenOperation } from '../world';
import { FATE } from './chart';
import type { Watches } from './watch';

type Health = 'Healthy' | 'Progressing' | 'Degraded';

/** Long enough for Argo CD to show Progressing in between. */
const STARTUP_MS = 300;
const JOBS: Record<string, JobRun['job']> = { presync: 'preSync', hook: 'hook' };
const ENDINGS: Record<string, Health> = { thrives: 'Healthy', degrades: 'Degraded', hangs: 'Progressing' };

/** What a Deployment of `chart.ts` runs, and its health by Argo CD's rules. */
export function readDeployment({ metadata, spec, status }) {
  const { parameter, value } = spec.template.metadata.annotations;
  const current = status.observedGeneration === metadata.generation;
  const stalled = status.conditions?.some(({ reason }) => reason === 'ProgressDeadlineExceeded');
  const health: Health =
    current && stalled ? 'Degraded' : current && status.availableReplicas ? 'Healthy' : 'Progressing';
  return {
    version: spec.template.spec.containers[0].image.split(':')[1],
    parameter: parameter || undefined,
    value: value || undefined,
    health,
  };
}

/**
 * Stands in for the kubelet and the controllers in one namespace: it moves the status of Deployments and Jobs as their
 * content says, removes Jobs by their TTL, and lets foreground deletions finish. Names are the Deployments' own.
 */
export async function startKubelet(
  controlPlane: ControlPlane,
  watches: Watches,
  namespace: string,
  fail: (error: Error) => void,
  { startupMs = STARTUP_MS } = {},
) {
  const deployments = `/apis/apps/v1/namespaces/${namespace}/deployments`;
  const jobs = `/apis/batch/v1/namespaces/${namespace}/jobs`;
  const configMaps = `/api/v1/namespaces/${namespace}/configmaps`;
  const known = new Map<string, { object; health: Health; starting: boolean; timer?: NodeJS.Timeout }>();
  const held = new Set<string>();
  const heldJobs = new Map<string, () => unknown>();
  const seenJobs = new Set<string>();
  const failedOnce = new Set<string>();
  const jobRuns: JobRun[] = [];
  const jobTimers: NodeJS.Timeout[] = [];
  let writes = Promise.resolve();

  /** In order. An object that has gone or changed meanwhile needs no write, or brings another event. */
  function write(method: string, path: string, body: object): Promise<void> {
    return (writes = writes
      .then(() => controlPlane.request(method, path, body))
      .then(({ status, body: answer }) => {
        if (status >= 300 && status !== 404 && status !== 409) throw new Error(`${method} ${path}: ${answer.message}`);
      })
      .catch(fail));
  }

  const patch = (path: string, body: object) => write('PATCH', path, body);

  function setHealth(name: string, health: Health): Promise<void> {
    const entry = known.get(name);
    clearTimeout(entry.timer);
    // Noted before the write, so that nobody can act on a health that we do not know of yet.
    Object.assign(entry, { health, starting: false });
    return patch(`${deployments}/${name}/status`, { status: deploymentStatus(entry.object, health) });
  }

  function finishStarting(name: string): void {
    const entry = known.get(name);
    if (!entry?.starting || held.has(name)) return;
    clearTimeout(entry.timer);
    const ending = ENDINGS[entry.object.spec.template.metadata.annotations[FATE]];
    entry.timer = setTimeout(() => setHealth(name, ending), startupMs);
  }

  function onDeployment(object, deleted: boolean): void {
    const { name, generation } = object.metadata;
    const before = known.get(name);
    if (!deleted && before?.object.metadata.generation === generation) return;
    clearTimeout(before?.timer);
    if (deleted) known.delete(name);
    else known.set(name, { object, health: 'Progressing', starting: true });
    finishStarting(name);
  }

  function onJob({ metadata, spec }): void {
    const fate = metadata.annotations[FATE];
    if (seenJobs.has(metadata.uid) || fate === 'hangs') return;
    seenJobs.add(metadata.uid);
    const run = `${metadata.name} ${spec.template.spec.containers[0].image}`;
    const fails = fate === 'fails' || (fate === 'failsOnce' && !failedOnce.has(run));
    if (fate === 'failsOnce') failedOnce.add(run);
    const path = `${jobs}/${metadata.name}`;
    const remove = () =>
      write('DELETE', path, { propagationPolicy: 'Background', preconditions: { uid: metadata.uid } });
    const finish = () => {
      const [, application, suffix] = /^(.*?)(?:-(presync|hook|job))?$/.exec(metadata.name);
      jobRuns.push({ application, job: JOBS[suffix] ?? 'job', passed: !fails, at: Date.now() });
      patch(`${path}/status`, { status: jobStatus(fails) });
      write('POST', `/api/v1/namespaces/${namespace}/events`, jobEvent(metadata, !fails, Date.now()));
      const ttl = spec.ttlSecondsAfterFinished;
      if (ttl !== undefined) jobTimers.push(setTimeout(remove, ttl * 1000));
    };
    // Argo CD starts a PostSync hook early if its cache still has the old, Healthy Deployment.
    const deployment = metadata.name.replace(/-hook$/, '');
    if (held.has(deployment)) heldJobs.set(deployment, finish);
    else if (metadata.annotations['argocd.argoproj.io/hook']) finish();
    else jobTimers.push(setTimeout(finish, startupMs));
  }

  function collect(collection: string, { name, resourceVersion, finalizers }): void {
    if (!finalizers?.includes('foregroundDeletion')) return;
    const others = finalizers.filter((finalizer) => finalizer !== 'foregroundDeletion');
    patch(`${collection}/${name}`, { metadata: { resourceVersion, finalizers: others } });
  }

  for (const [collection, report] of [[deployments, onDeployment], [jobs, onJob], [configMaps]] as const) {
    await watches.watch(collection, (object, deleted) => {
      if (!deleted) collect(collection, object.metadata);
      report?.(object, deleted);
    });
  }

  return {
    deployments,
    configMaps,
    jobs,
    jobRuns,
    setHealth,
    hold: (name: string) => void held.add(name),
    release(name: string) {
      if (held.delete(name)) finishStarting(name);
      heldJobs.get(name)?.();
      heldJobs.delete(name);
    },
    running: (): SeenOperation['running'] =>
      Object.fromEntries([...known].map(([name, { object, health }]) => [name, { ...readDeployment(object), health }])),
    async stop() {
      for (const { timer } of known.values()) clearTimeout(timer);
      for (const timer of jobTimers) clearTimeout(timer);
      await writes;
    },
  };
}

function deploymentStatus({ metadata }, health: Health) {
  const ready = health === 'Healthy' ? 1 : 0;
  const stalled = { type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded' };
  return {
    observedGeneration: metadata.generation,
    replicas: 1,
    updatedReplicas: 1,
    readyReplicas: ready,
    availableReplicas: ready,
    conditions: health === 'Degraded' ? [stalled] : null,
  };
}

/** The API server accepts an ended Job only with the interim condition beside the final one. */
function jobStatus(fails: boolean) {
  const now = new Date().toISOString();
  const conditions = (types: string[], message: string) => types.map((type) => ({ type, status: 'True', message }));
  return fails
    ? { startTime: now, failed: 1, conditions: conditions(['FailureTarget', 'Failed'], 'the smoke test failed') }
    : {
        startTime: now,
        completionTime: now,
        succeeded: 1,
        conditions: conditions(['SuccessCriteriaMet', 'Complete'], 'the smoke test passed'),
      };
}
