import { setTimeout as delay } from 'node:timers/promises';
import pLimit from 'p-limit';
import { SimulatedArgoCd } from '../../../server/demo/argocd/argocd';
import { generate } from '../../../server/demo/argocd/generators';
import { follow } from '../../../server/demo/argocd/requests';
import { clusterSecret } from '../../../server/demo/cluster-secret';
import { SimulatedGit } from '../../../server/demo/git';
import { connect } from '../../../server/kube/connect';
import { systemClock as clock } from '../../../server/runtime/clock';
import { createLogger } from '../../../server/runtime/logger';
import { startBackendProcess } from '../../support/backend-process';
import { startControlPlane, type ControlPlane } from '../../support/control-plane';
import { eventually } from '../../support/eventually';
import { median, scaled, type Benchmark, type Figure } from '../figure';
import { CHART, CLUSTERS, fleetSet, NAMESPACE, policyOf, REPOSITORY, STRANGERS, withPast } from './fleet-objects';
import { cpuSeconds, peakMegabytes } from './samples';
import { tabOn, type Answer } from './tab';

const SIZE = scaled(5000);
const POLICY_LINES = 1000;
const IDLE_SECONDS = 35;
const RATE_LIMIT = 500;
const VIEWS = 40;
const PATIENCE = 3_600_000;
/** For what the backend writes right after a rollout. */
const HOUSEKEEPING = 3000;
/** Workloads are ready at once, which spares the API server a write for each. */
const PACE = { queue: 0, compare: 0, apply: 0, workload: 0, cacheLag: 0, setPatch: 0 };

export const fleet: Benchmark = {
  name: 'fleet',
  title: `${SIZE} Applications in one set, on a real API server`,
  method: `The built "serve", with no Node.js options, adopts a synced fleet under the simulated Argo CD. Its
    rate limit is raised to ${RATE_LIMIT}, so that the API server sets the pace. Each
    Application has Helm parameters, one Deployment and a full history of ten syncs; its size as JSON is below. One commit
    then changes them all, and they roll out in waves of 1, 9 and 90%, 200 at a time, while a tab asks for the view once a
    second. Memory is the process's VmHWM. The caller is no administrator: a quarter of the policy's ${POLICY_LINES} lines are
    those of their roles, and let them get every Application and sync a few. A view is timed to its last byte, over
    loopback. Writes are counted in the API server's audit log for ${IDLE_SECONDS} s after the rollout, in which every watch is renewed and
    ${VIEWS} views and ${VIEWS} conditional ones are served. The renewals of the Lease go on, and are not counted, nor are Events.
    Verdicts are remembered for each caller, so ${STRANGERS.length} new callers with the same roles then ask once each.`,
  async run() {
    const controlPlane = await startControlPlane();
    const cleanups: (() => unknown)[] = [controlPlane.stop];
    try {
      return await measure(controlPlane, (cleanup) => cleanups.unshift(cleanup));
    } finally {
      for (const cleanup of cleanups) await cleanup();
    }
  },
};

type Defer = (cleanup: () => unknown) => void;

async function measure(controlPlane: ControlPlane, defer: Defer): Promise<Figure[]> {
  const kubeconfig = await controlPlane.prepareNamespace(NAMESPACE);
  const { git, argocd, cluster, sample } = await syncedFleet(controlPlane, defer);
  const rollouts = follow(cluster, 'WaveRollout', NAMESPACE, () => undefined);
  const backend = await startBackendProcess({ kubeconfig, args: [`--rate-limit=${RATE_LIMIT}`] });
  defer(backend.kill);
  const ask = tabOn(backend, sample.metadata.name);
  const deadline = performance.now() + PATIENCE;
  const hasSucceeded = (number: number) => {
    const { phase, reason } = [...rollouts.objects.values()].find(({ spec }) => spec.number === number)?.status ?? {};
    if (phase === 'Failed' || performance.now() > deadline)
      throw new Error(`Rollout ${number} did not succeed: ${JSON.stringify(reason)}`);
    return phase === 'Succeeded';
  };
  while (!hasSucceeded(1)) await delay(1000);
  const first = await ask();
  const peakAtStart = peakMegabytes(backend.pid);

  const [start, cpuAtStart] = [performance.now(), cpuSeconds(backend.pid)];
  git.commit(REPOSITORY, { directories: { [CHART]: { version: 'v2' } } });
  await argocd.refresh(sample.metadata.name);
  const busy: Answer[] = [];
  while (!hasSucceeded(2)) {
    busy.push(await ask(busy.at(-1)?.etag));
    await delay(1000);
  }
  const [seconds, cpu] = [(performance.now() - start) / 1000, cpuSeconds(backend.pid) - cpuAtStart];

  await delay(HOUSEKEEPING);
  const writesBefore = controlPlane.writes(NAMESPACE);
  const [whole, conditional]: Answer[][] = [[], []];
  for (let turn = 0; turn < VIEWS; turn++) {
    whole.push(await ask());
    await delay((IDLE_SECONDS * 1000) / VIEWS / 2);
    conditional.push(await ask(whole[0].etag));
    await delay((IDLE_SECONDS * 1000) / VIEWS / 2);
  }
  const writes = controlPlane.writes(NAMESPACE) - writesBefore;
  const ofStrangers: Answer[] = [];
  for (const stranger of STRANGERS) {
    await delay(1000);
    ofStrangers.push(await tabOn(backend, sample.metadata.name, stranger)());
  }
  if (ofStrangers.some(({ etag }) => etag !== whole[0].etag)) throw new Error('A new caller got another view.');
  const shown = whole[0].view().waves.flatMap(({ applications }) => applications);
  const passed = shown.filter(({ state, synced }) => state === 'passed' && synced).length;
  if (passed !== SIZE) throw new Error(`The view shows ${passed} Applications as synced and passed, not ${SIZE}.`);

  const quick = { unit: 'ms', target: { under: 100 } };
  return [
    { name: 'size of an Application', value: JSON.stringify(sample).length / 1000, unit: 'kB' },
    { name: 'rollout', value: seconds, unit: 's' },
    { name: "the backend's CPU time in it, with the views", value: cpu, unit: 's' },
    { name: 'peak memory after start-up and adoption', value: peakAtStart, unit: 'MB' },
    { name: 'peak memory at the end', value: peakMegabytes(backend.pid), unit: 'MB', target: { under: 200 } },
    { name: 'writes while idle', value: writes, target: { exactly: 0 } },
    { name: 'size of the view', value: whole[0].bytes / 1000, unit: 'kB' },
    { name: 'first view of the process', value: first.milliseconds, ...quick },
    ...timesOf('view while idle', whole, quick),
    ...timesOf("a new caller's first view", ofStrangers, quick),
    ...timesOf('view in mid-rollout, on cores shared with the cluster', busy, { unit: 'ms' }),
    {
      name: 'unchanged views answered with 304',
      value: conditional.filter(({ status }) => status === 304).length,
      target: { exactly: VIEWS },
    },
    ...timesOf('304', conditional, { unit: 'ms' }),
  ];
}

/** The Applications are created with their past, since ten real rollouts would take too long. */
async function syncedFleet(controlPlane: ControlPlane, defer: Defer) {
  const cluster = connect({ kubeconfig: controlPlane.adminKubeconfig(NAMESPACE) });
  defer(() => cluster.close());
  const data = { 'policy.csv': policyOf(POLICY_LINES) };
  await cluster.patch('ConfigMap', { namespace: NAMESPACE, name: 'argocd-rbac-cm' }, { data });
  const metadata = { namespace: NAMESPACE, name: 'default' };
  await cluster.create('AppProject', { apiVersion: 'argoproj.io/v1alpha1', kind: 'AppProject', metadata, spec: {} });
  await Promise.all(CLUSTERS.map((known) => cluster.create('Secret', clusterSecret(NAMESPACE, known))));

  const git = new SimulatedGit();
  const commits = Array.from({ length: 10 }, () =>
    git.commit(REPOSITORY, { directories: { [CHART]: { version: 'v1' } } }),
  );
  const set = await cluster.create('ApplicationSet', fleetSet(SIZE));
  const applications = await pLimit(8).map(generate(set, undefined, 'use'), (application) =>
    cluster.create('Application', withPast(application, commits)),
  );

  const log = createLogger('error');
  const argocd = new SimulatedArgoCd({ cluster, namespace: NAMESPACE, git, clock, log, pace: PACE });
  defer(() => argocd.stop());
  for (const { name, labels } of applications.map(({ metadata }) => metadata)) {
    const fields = { version: 'v1', parameter: labels.tenant };
    argocd.workloads.change(name, [{ kind: 'Deployment', name, fields }]);
  }
  await eventually(
    'Argo CD to know the fleet',
    () => argocd.applicationNames().length === SIZE && argocd.sets.isIdle(),
    300,
  );
  return { git, argocd, cluster, sample: applications[0] };
}

function timesOf(name: string, answers: Answer[], terms: Pick<Figure, 'unit' | 'target'>): Figure[] {
  const times = answers.map(({ milliseconds }) => milliseconds);
  return [
    { name: `${name}, median`, value: median(times), ...terms },
    { name: `${name}, worst`, value: Math.max(...times), ...terms },
  ];
}
