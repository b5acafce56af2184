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
import { profileOptions } from '../profile';
import { SECONDS_BETWEEN_VISITS, startAudience } from './audience';
import { CHART, CLUSTERS, fleetSet, NAMESPACE, policyOf, REPOSITORY, withPast } from './fleet-objects';
import { READER, STRANGERS, WATCHERS } from './fleet-objects';
import { cpuSeconds, peakMegabytes } from './samples';
import { openTab, type Reply } from './tab';

const SIZE = scaled(5000);
const POLICY_LINES = 1000;
const IDLE_SECONDS = 35;
const RATE_LIMIT = 500;
const PATIENCE = 3_600_000;
/** For what the backend writes right after a rollout. */
const HOUSEKEEPING = 3000;
/** Workloads are ready at once, which spares the API server a write for each. */
const PACE = { queue: 0, compare: 0, apply: 0, workload: 0, cacheLag: 0, setPatch: 0 };

export const fleet: Benchmark = {
  name: 'fleet',
  title: `${SIZE} Applications in one set, on a real API server`,
  method: `The built "serve", with no Node.js options, adopts a synced fleet under the simulated Argo CD. Its
    rate limit is raised to ${RATE_LIMIT}, so that the API server sets the pace. That and etcd run at the lowest priority,
    since in a cluster they do not share the backend's processor. Each
    Application has Helm parameters, one Deployment and a full history of ten syncs; its size as JSON is below. One commit
    then changes them all, and they roll out in waves of 1, 9 and 90%, 200 at a time. Meanwhile ${WATCHERS.length} users have the tab open,
    and every ${SECONDS_BETWEEN_VISITS} s another opens it once. That is the tab's own client, in a process of its own. It asks a second after
    each reply, over loopback, and accepts only gzip. A reply is timed to its last byte, and its size has the headers.
    No user is an administrator: a quarter of the policy's ${POLICY_LINES} lines are those of their roles, and let them get every
    Application and sync a few. Memory is the process's VmHWM. Writes are counted in the API server's audit log for
    ${IDLE_SECONDS} s after the rollout, in which every watch is renewed and one tab stays open. The renewals of the Lease go on, and
    are not counted, nor are Events. Verdicts are remembered for each caller, so in that time ${STRANGERS.length} new callers with the same
    roles ask once each.`,
  async run() {
    const controlPlane = await startControlPlane({ isNice: true });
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
  const backend = await startBackendProcess({
    kubeconfig,
    args: [`--rate-limit=${RATE_LIMIT}`],
    nodeOptions: profileOptions('fleet'),
  });
  defer(backend.stop);
  const page = { url: backend.url, secret: backend.secret, application: sample.metadata.name };
  const audience = startAudience();
  defer(audience.kill);
  const deadline = performance.now() + PATIENCE;
  const hasSucceeded = (number: number) => {
    const { phase, reason } = [...rollouts.objects.values()].find(({ spec }) => spec.number === number)?.status ?? {};
    if (phase === 'Failed' || performance.now() > deadline)
      throw new Error(`Rollout ${number} did not succeed: ${JSON.stringify(reason)}`);
    return phase === 'Succeeded';
  };
  while (!hasSucceeded(1)) await delay(1000);
  const first = openTab(page, READER);
  await first.read();
  await audience.open(page);
  const peakAtStart = peakMegabytes(backend.pid);

  const [start, cpuAtStart] = [performance.now(), cpuSeconds(backend.pid)];
  git.commit(REPOSITORY, { directories: { [CHART]: { version: 'v2' } } });
  await argocd.refresh(sample.metadata.name);
  while (!hasSucceeded(2)) await delay(100);
  const [seconds, cpu] = [(performance.now() - start) / 1000, cpuSeconds(backend.pid) - cpuAtStart];
  const busy = await audience.close();

  await delay(HOUSEKEEPING);
  const writesBefore = controlPlane.writes(NAMESPACE);
  const idle = openTab(page, READER);
  const view = await idle.read();
  const ofStrangers: Reply[] = [];
  for (let second = 0; second < IDLE_SECONDS; second++) {
    await delay(1000);
    await idle.read();
    if (second >= STRANGERS.length) continue;
    const tab = openTab(page, STRANGERS[second]);
    if (JSON.stringify(await tab.read()) !== JSON.stringify(view)) throw new Error('A new caller got another view.');
    ofStrangers.push(...tab.replies);
  }
  const writes = controlPlane.writes(NAMESPACE) - writesBefore;
  const conditional = idle.replies.slice(1);
  const shown = view.waves.flatMap(({ applications }) => applications);
  const passed = shown.filter(({ state, synced }) => state === 'passed' && synced).length;
  if (passed !== SIZE) throw new Error(`The view shows ${passed} Applications as synced and passed, not ${SIZE}.`);

  const [paints, updates] = [busy.filter(({ isFirst }) => isFirst), busy.filter(({ isFirst }) => !isFirst)];
  const largest = (replies: Reply[]) => Math.max(...replies.map(({ bytes }) => bytes)) / 1000;
  const times = busy.map(({ milliseconds }) => milliseconds).sort((a, b) => a - b);
  return [
    { name: 'first paint during the rollout, largest', value: largest(paints), unit: 'kB', target: { under: 100 } },
    { name: 'update during the rollout, largest', value: largest(updates), unit: 'kB', target: { under: 10 } },
    {
      name: `99th percentile of those ${times.length} replies`,
      value: times[Math.ceil(0.99 * times.length) - 1],
      unit: 'ms',
      target: { atMost: 100 },
    },
    {
      name: 'replies within 100 ms',
      value: (100 * times.filter((each) => each <= 100).length) / times.length,
      unit: '%',
    },
    ...timesOf('first paint during the rollout', paints),
    ...timesOf('update during the rollout', updates),
    { name: 'size of an Application', value: JSON.stringify(sample).length / 1000, unit: 'kB' },
    { name: 'rollout', value: seconds, unit: 's' },
    { name: "the backend's CPU time in it, with the views", value: cpu, unit: 's' },
    { name: 'peak memory after start-up and adoption', value: peakAtStart, unit: 'MB' },
    { name: 'peak memory at the end', value: peakMegabytes(backend.pid), unit: 'MB', target: { under: 200 } },
    { name: 'writes while idle', value: writes, target: { exactly: 0 } },
    { name: 'size of the view as JSON', value: JSON.stringify(view).length / 1000, unit: 'kB' },
    { name: 'first view of the process', value: first.replies[0].milliseconds, unit: 'ms' },
    ...timesOf("a new caller's first view while idle", ofStrangers),
    {
      name: 'unchanged views answered with 304',
      value: conditional.filter(({ status }) => status === 304).length,
      target: { exactly: IDLE_SECONDS },
    },
    ...timesOf('304', conditional),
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

function timesOf(name: string, replies: Reply[]): Figure[] {
  const times = replies.map(({ milliseconds }) => milliseconds);
  return [
    { name: `${name}, median`, value: median(times), unit: 'ms' },
    { name: `${name}, worst`, value: Math.max(...times), unit: 'ms' },
  ];
}
