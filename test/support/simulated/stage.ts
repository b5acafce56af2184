import { readOperationId } from '../../../server/argocd/application/operation-id';
import { SimulatedArgoCd } from '../../../server/demo/argocd/argocd';
import type { Pace, Truth } from '../../../server/demo/argocd/context';
import { follow, revisionsOf } from '../../../server/demo/argocd/requests';
import { deploymentOf } from '../../../server/demo/argocd/workloads';
import { SimulatedGit } from '../../../server/demo/git';
import type { Cluster } from '../../../server/kube/cluster';
import type { Clock } from '../../../server/runtime/clock';
import { createCallLog } from '../call-log';
import { Checker } from '../checker/checker';
import { newRequest, type Fact, type Horizon } from '../checker/facts';
import { REPOSITORY, TAG, VALUES_FILE, VALUES_REPOSITORY } from '../fleet-manifest';
import { changedRecords } from '../records';
import type { JobRun, Live, SeenOperation } from '../world';
import { createAnnouncer } from './announcements';
import { Trace } from './trace';
import { Checkers } from '../checker/lanes';

interface StageOptions {
  cluster: Cluster;
  clock: Clock;
  namespace: string;
  horizon(): Horizon;
  pace?: Partial<Pace>;
  jitter?: () => number;
  lean?: boolean;
}

export type Stage = Awaited<ReturnType<typeof createStage>>;

/** Git, the simulated Argo CD and the checker that watches them, on any cluster. The backend is not part of it. */
export async function createStage({ cluster, clock, namespace, horizon, pace, jitter, lean }: StageOptions) {
  const metadata = { namespace, name: 'default' };
  await cluster.create('AppProject', { apiVersion: 'argoproj.io/v1alpha1', kind: 'AppProject', metadata, spec: {} });

  const trace = new Trace(clock);
  const git = new SimulatedGit((repoURL, ref, commit) => observe({ type: 'head', repoURL, ref, commit }));
  const checkers = new Checkers(
    () => new Checker(git, ({ guarantee, message }) => trace.note(`BROKEN ${guarantee}: ${message}`)),
  );
  const operations: SeenOperation[] = [];
  const jobRuns: JobRun[] = [];
  const announcer = createAnnouncer();
  const callLog = createCallLog(clock, observe);
  const everRan = new Set<string>();
  const argocd = new SimulatedArgoCd({
    cluster,
    namespace,
    git,
    clock,
    log: trace.logger('Argo CD'),
    pace,
    jitter,
    tell,
  });

  function observe(fact: Fact) {
    if (!lean) trace.fact(fact);
    checkers.observe({ ...fact, at: clock.now(), horizon: horizon(), cacheLag: argocd.pace.cacheLag });
  }

  function tell(truth: Truth) {
    observe(truth);
    if (truth.type === 'live') everRan.add(truth.name);
    if (truth.type === 'hook' || truth.type === 'job') {
      const job = truth.type === 'job' ? 'job' : truth.hookType === 'PreSync' ? 'preSync' : 'hook';
      jobRuns.push({ application: truth.name, job, passed: truth.passed, at: clock.now() });
    }
    if (!lean && truth.type === 'application' && truth.next) announcer.observe(truth.next);
    const request = !lean && newRequest(truth);
    if (!request || truth.type !== 'application') return;
    const running = [...everRan]
      .map((name) => [name, deployment(name)])
      .filter(([, state]) => state.version !== undefined);
    operations.push({
      application: truth.name,
      at: clock.now(),
      ours: readOperationId(request) !== undefined,
      dryRun: request.sync?.dryRun === true,
      revisions: revisionsOf(truth.next.spec, request.sync).filter(Boolean),
      request,
      running: Object.fromEntries(running),
    });
  }

  function deployment(name: string): Pick<Live, 'version' | 'parameter' | 'value' | 'health'> {
    const state = argocd.workloads.real(name);
    const { version, parameter, value } = deploymentOf(state)?.fields ?? {};
    return { version, parameter, value, health: state.health ?? 'Missing' };
  }

  function live(name: string): Live {
    const has = (suffix: string) =>
      argocd.workloads.real(name).resources.some((resource) => resource.name === `${name}-${suffix}`);
    return {
      ...deployment(name),
      extra: has('extra'),
      kept: has('kept'),
      guarded: has('guarded'),
      custom: has('custom'),
      job: has('job'),
      serverSide: argocd.workloads.syncOptions(name).includes('ServerSideApply=true'),
    };
  }

  const watches = [
    follow(cluster, 'WaveLane', namespace, (_name, previous, lane) => {
      if (lane) observe({ type: 'lane', object: lane });
      for (const object of lane ? changedRecords(previous, lane) : []) observe({ type: 'rollout', object });
    }),
    follow(
      cluster,
      'WaveRollout',
      namespace,
      (_name, previous, object) => object && observe({ type: 'copy', object, previous }),
    ),
    follow(
      cluster,
      'ControllerRevision',
      namespace,
      (_name, _previous, object) => object && observe({ type: 'chunk', object }),
    ),
    follow(cluster, 'WaveScope', namespace, (_name, _previous, object) => object && observe({ type: 'scope', object })),
  ];

  const values = { [VALUES_FILE]: 'v0' };
  git.point(REPOSITORY, TAG, git.commit(REPOSITORY, { values }));
  git.commit(VALUES_REPOSITORY, { values });

  function stop() {
    for (const part of [argocd, ...watches]) part.stop();
  }

  return {
    cluster,
    clock,
    namespace,
    git,
    argocd,
    checker: checkers.whole,
    checkers,
    trace,
    operations,
    jobRuns,
    announcer,
    callLog,
    observe,
    live,
    stop,
  };
}
