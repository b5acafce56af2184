import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { HYDRATE, REFRESH, SET_REFRESH, SKIP_RECONCILE, type SyncWindow } from '../../../server/argocd/objects';
import { DELETION_APPROVED } from '../../../server/demo/argocd/attempt';
import { systemClock } from '../../../server/runtime/clock';
import { type BackendProcess, startBackendProcess } from '../backend-process';
import { createCallLog } from '../call-log';
import { serveEndpoints } from '../endpoint-server';
import { eventually } from '../eventually';
import { GLOBAL_PROJECT, IN_GLOBAL_PROJECT, SET_NAME } from '../fleet-manifest';
import { recordsUpTo, type Outage, type World } from '../world';
import { GENERATOR_BRANCH, VALUES_TAG } from './application-set';
import { ARGO, type Argocd, NAMESPACE } from './argocd';
import { chartFiles, IMAGE, widgetGroupOf } from './chart';
import { createClusters } from './clusters';
import { serveGit } from './git-server';
import { readDeployment, startKubelet } from './kubelet';
import { startNotifications } from './notifications';
import { watchOperations } from './operations';
import { createGitRepository, serveChartRepository } from './repositories';
import { createSets, type SetPart, WAVES } from './sets';
import { isBefore } from './version';
import { createWatches } from './watch';

export interface ArgocdWorld extends Omit<World, keyof SetPart>, SetPart {
  set(name: string): ArgocdWorld;
  /** Starts the real name of each of this world's objects. Its first set and its project are `<prefix>fleet`. */
  prefix: string;
  repositoryUrl: string;
  /** Where the repository is served with `interruptible: 'git'`. */
  gitHost: string;
  /** What the backend has as `--config`. */
  endpointsFile: string;
  /** Adds, replaces or removes single files. */
  commitFiles(files: Record<string, string | null>): Promise<string>;
  /** Takes the repository's folder away, and returns the function that puts it back. */
  moveRepository(): () => void;
  /** With `interruptible: 'git'`: whoever asks Git for its heads waits until the action is done. */
  beforeListing(action: () => Promise<void>): void;
}

let worlds = 0;

/** One at a time on each Argo CD: its proxy knows one backend, and that watches the whole namespace. */
export async function createArgocdWorld(argocd: Argocd, { startBackend = true } = {}): Promise<ArgocdWorld> {
  const { controlPlane, programs } = argocd;
  const { must, request } = controlPlane;
  const prefix = `w${++worlds}x-`;
  const [projectName, workloads] = [`${prefix}fleet`, `${prefix}workloads`];
  const folder = join(controlPlane.folder, projectName);
  const failures: string[] = [];
  const fail = (error: Error) => void failures.push(error.message);

  const repository = await createGitRepository(programs.git, join(folder, 'repository'));
  const values = await createGitRepository(programs.git, join(folder, 'values'));
  const charts = await serveChartRepository(programs.helm, join(folder, 'charts'));
  const commitValue = (value: string) => values.commit({ 'values.yaml': JSON.stringify({ value }) });
  await commitValue('v0');
  await values.tag(VALUES_TAG);
  await values.branch(GENERATOR_BRANCH);
  const gitServer = await serveGit(programs.git, folder);
  await must('POST', `${ARGO}/appprojects`, project(projectName));

  const clusters = createClusters(controlPlane, prefix);
  const callLog = createCallLog(systemClock);
  const endpoints = await serveEndpoints(callLog, folder, prefix);
  const watches = createWatches(controlPlane, fail);
  const kubelet = await startKubelet(controlPlane, watches, workloads, fail);
  const operations = await watchOperations(watches, kubelet.running);
  const writesBefore = controlPlane.writes(NAMESPACE);
  let backend: BackendProcess | undefined;
  let notifications: Awaited<ReturnType<typeof startNotifications>> | undefined;
  let unrelatedCommits = 0;

  const short = (value) => value && JSON.parse(JSON.stringify(value).replaceAll(prefix, ''));
  const pathOf = (application: string) => `${ARGO}/applications/${prefix}${application}`;
  const list = async (path: string) => short((await must('GET', path)).items);
  const applications = () => list(`${ARGO}/applications`);

  const places = { prefix, repository: repository.url, values: values.url, charts: charts.url };
  let isBackendCurrent = true;
  const sets = createSets({
    isBackendCurrent: () => isBackendCurrent,
    argocd,
    places: { ...places, repositoryOverHttp: `${gitServer.url}/repository`, clusters: clusters.naming },
    short,
    find,
    async prepare(fleet) {
      if (!fleet.namespaceMissing) await controlPlane.createNamespace(workloads);
      await clusters.add(fleet);
      if (fleet.sources === 'hydrated') await argocd.startComponent('argocd-commit-server');
    },
  });

  async function find(path: string) {
    const { status, body } = await request('GET', path);
    if (status !== 200 && status !== 404) throw new Error(`GET ${path}: ${status} ${body.message}`);
    return status === 200 ? body : undefined;
  }

  /** A refresh that is asked for while one is under way would be swallowed. */
  async function refresh(application: string) {
    await world.until(`${application} takes a refresh`, async () => {
      const { resourceVersion, annotations } = (await must('GET', pathOf(application))).metadata;
      const patch = { metadata: { resourceVersion, annotations: { [REFRESH]: 'normal' } } };
      return !annotations?.[REFRESH] && (await request('PATCH', pathOf(application), patch)).status === 200;
    });
    await world.until(
      `${application} is compared`,
      async () => !(await must('GET', pathOf(application))).metadata.annotations?.[REFRESH],
    );
  }

  async function hydrate(application: string) {
    const head = await repository.head();
    const ask = () => must('PATCH', pathOf(application), { metadata: { annotations: { [HYDRATE]: 'normal' } } });
    await ask();
    let operation;
    await world.until(`${application} is hydrated`, async () => {
      const { metadata, status } = await must('GET', pathOf(application));
      const { currentOperation, lastComparedDryRevision } = status?.sourceHydrator ?? {};
      operation = currentOperation;
      if (metadata.annotations?.[HYDRATE] || operation?.phase === 'Hydrating') return false;
      if (!isBefore('3.5')) {
        if (lastComparedDryRevision !== head) return false;
      } else if (operation.phase !== 'Failed' && operation.drySHA !== head) {
        // Any write of the status removes the annotation there.
        await ask();
      }
      return operation.phase === 'Failed' || (operation.drySHA === head && !metadata.annotations?.[REFRESH]);
    });
    return operation.hydratedSHA;
  }

  /** An event on each object makes Argo CD look at it now, and not at its next resync. */
  async function touch(
    collection: string,
    annotation: string,
    value: string,
    isWanted: (object) => boolean = () => true,
  ) {
    for (const { metadata } of (await must('GET', collection)).items.filter(isWanted)) {
      await must('PATCH', `${collection}/${metadata.name}`, { metadata: { annotations: { [annotation]: value } } });
    }
  }

  const outages: Record<Outage, [begin: () => unknown, end: () => Promise<void>]> = {
    git: [gitServer.stop, gitServer.start],
    repoServer: [() => argocd.stopComponent('argocd-repo-server'), () => argocd.startComponent('argocd-repo-server')],
    generator: [
      async () => {
        await values.deleteBranch(GENERATOR_BRANCH);
        // Only a pass that begins with the annotation looks past Argo CD's cache of branches.
        await eventually('the generator to fail', async () => {
          await touch(`${ARGO}/applicationsets`, SET_REFRESH, String(Date.now()));
          await delay(500);
          const { items } = await must('GET', `${ARGO}/applicationsets`);
          return items.some(({ status }) =>
            status.conditions.some(({ type, status }) => type === 'ErrorOccurred' && status === 'True'),
          );
        });
      },
      async () => {
        await values.branch(GENERATOR_BRANCH);
        // Argo CD would try again by itself, after three minutes.
        await touch(`${ARGO}/applicationsets`, SET_REFRESH, String(Date.now()));
      },
    ],
  };

  const withRealNames = (windows: SyncWindow[]) =>
    windows.map((window) => ({
      ...window,
      applications: window.applications?.map((name) => (name === '*' ? name : prefix + name)),
    }));

  async function describe(): Promise<string> {
    const members = (await applications()).map(({ metadata, status }) => {
      const { phase, message } = status?.operationState ?? {};
      const { sync, health, conditions } = status ?? {};
      const facts = [sync?.status, sync?.revision ?? sync?.revisions, health?.status, phase, message, conditions];
      return `${metadata.name}: ${JSON.stringify([...facts, metadata.annotations])}`;
    });
    return [
      ...members,
      `running: ${JSON.stringify(short(kubelet.running()))}`,
      ...(await list(`${ARGO}/applicationsets`)).map(
        ({ metadata, status }) => `set ${metadata.name}: ${JSON.stringify(status?.conditions?.[0]?.message)}`,
      ),
      ...world.operations().map(({ application, ours, dryRun, revisions }) => {
        return `${dryRun ? 'dry run' : 'sync'} of ${application} at ${revisions}${ours ? '' : ', not ours'}`;
      }),
      ...(await list(`${WAVES}/waverollouts`)).map(
        ({ metadata, status }) => `${metadata.name}: ${status.phase}: ${status.message}`,
      ),
      `proxy's last refusal: ${sets.lastRefusal() || 'none'}`,
      ...failures,
      ...argocd.deaths(),
      `backend: ${backend?.log().slice(-2500) ?? 'stopped'}`,
    ].join('\n');
  }

  const world: ArgocdWorld = {
    backend: 'argocd',
    prefix,
    repositoryUrl: repository.url,
    gitHost: gitServer.url,
    endpointsFile: endpoints.config,
    ...sets.partFor(SET_NAME),
    set: (name) => ({ ...world, ...sets.partFor(name) }),

    commit(changes) {
      const files = Object.entries(changes).flatMap(([directory, content]) => [
        [directory, null],
        ...Object.entries(content ? chartFiles(content) : {}).map(([path, text]) => [`${directory}/${path}`, text]),
      ]);
      return repository.commit(Object.fromEntries(files));
    },
    commitFiles: repository.commit,
    beforeListing: gitServer.beforeListing,
    commitUnrelated: () => repository.commit({ 'README.md': `Edition ${++unrelatedCommits}\n` }),
    commitValue,
    publishChart: charts.publish,
    reset: async (commit) => void (await repository.reset(commit)),
    async poll(...names) {
      const asked = (await applications())
        .filter(({ metadata }) => !metadata.annotations?.[SKIP_RECONCILE])
        .map(({ metadata }) => metadata.name);
      await Promise.all((names.length > 0 ? names : asked).map(refresh));
    },
    hydrate: (...names) => Promise.all(names.map(hydrate)),
    async interrupt(what) {
      const [begin, end] = outages[what];
      await begin();
      return end;
    },
    moveRepository() {
      const [from, to] = [join(folder, 'repository'), join(folder, 'moved')];
      renameSync(from, to);
      return () => renameSync(to, from);
    },

    setWindows: (windows) =>
      must('PATCH', `${ARGO}/appprojects/${projectName}`, { spec: { syncWindows: withRealNames(windows) } }),
    async setGlobalWindows(windows) {
      const path = `${ARGO}/appprojects/${GLOBAL_PROJECT}`;
      if (!(await find(path))) await must('POST', `${ARGO}/appprojects`, project(GLOBAL_PROJECT));
      await must('PATCH', path, { spec: { syncWindows: withRealNames(windows) } });
      // Argo CD keeps a project, with what it inherits, until that project itself changes.
      const metadata = { labels: IN_GLOBAL_PROJECT, annotations: { changed: String(Date.now()) } };
      await must('PATCH', `${ARGO}/appprojects/${projectName}`, { metadata });
    },
    async skipCluster(cluster, skipped) {
      await clusters.skip(cluster, skipped);
      // Nothing shows when the application controller has read the Secret.
      await delay(500);
      const isOnIt = ({ spec }) => spec.destination.name === prefix + cluster;
      if (!skipped)
        await touch(`${ARGO}/applications`, 'notified.notifications.argoproj.io', `{"at":${Date.now()}}`, isOnIt);
    },
    removeCluster: clusters.unregister,
    labelCluster: clusters.label,
    cutCluster: clusters.cut,
    answer: callLog.answer,
    async deleteRecords(upTo) {
      for (const kind of recordsUpTo(upTo)) await must('DELETE', `${WAVES}/${kind.toLowerCase()}s`);
    },
    deleteApplication: (application) => must('DELETE', pathOf(application)),
    async syncByHand(application, revision) {
      const path = `/api/v1/applications/${prefix}${application}/sync`;
      const { status, text } = await argocd.call('POST', path, { body: { revision } });
      if (status !== 200) throw new Error(`Argo CD refused to sync ${application}: ${status} ${text}`);
    },
    syncWithKubectl: (application, revision) =>
      must('PATCH', pathOf(application), { operation: { sync: { revision }, initiatedBy: { username: 'admin' } } }),
    confirmPruning: (application) =>
      must('PATCH', pathOf(application), {
        metadata: { annotations: { [DELETION_APPROVED]: new Date().toISOString() } },
      }),
    drift: (application, version) =>
      must('PATCH', `${kubelet.deployments}/${prefix}${application}`, [
        { op: 'replace', path: '/spec/template/spec/containers/0/image', value: `${IMAGE}:${version}` },
      ]),
    hold: async (application) => kubelet.hold(prefix + application),
    release: async (application) => kubelet.release(prefix + application),
    setHealth: (application, health) => kubelet.setHealth(prefix + application, health),

    async stopBackend() {
      if (backend && !backend.isRunning()) failures.push(`The backend exited:\n${backend.log().slice(-2500)}`);
      await backend?.kill();
      backend = undefined;
    },
    async startBackend({ readsClusters = true, program } = {}) {
      isBackendCurrent = program === undefined;
      backend = await startBackendProcess({
        ...argocd.backend,
        program,
        args: [
          ...(readsClusters ? ['--cluster-secrets'] : []),
          `--config=${program ? endpoints.releasedConfig : endpoints.config}`,
        ],
      });
    },

    async until(what, condition, seconds = 60) {
      try {
        await eventually(`this: ${what}`, condition, seconds);
      } catch (error) {
        throw new Error(`${error.message}\n${await describe()}`);
      }
    },
    wait: (seconds) => delay(seconds * 1000),
    now: Date.now,

    operations: () => short(operations.seen),
    async subscribe() {
      notifications ??= await startNotifications(argocd);
      return () => short(notifications.announced);
    },
    jobRuns: () => short(kubelet.jobRuns),
    calls: callLog.calls,
    writes: async () => controlPlane.writes(NAMESPACE) - writesBefore,
    async live(application) {
      const deployment = await find(`${kubelet.deployments}/${prefix}${application}`);
      const widgets = `/apis/${widgetGroupOf(prefix + application)}/v1/namespaces/${workloads}/widgets`;
      const { configMaps, jobs } = kubelet;
      const collections = { extra: configMaps, kept: configMaps, guarded: configMaps, job: jobs, custom: widgets };
      const others = Object.fromEntries(
        await Promise.all(
          Object.entries(collections).map(async ([suffix, collection]) => [
            suffix,
            Boolean(await find(`${collection}/${prefix}${application}-${suffix}`)),
          ]),
        ),
      );
      if (!deployment) return { ...others, serverSide: false, health: 'Missing' };
      const serverSide = deployment.metadata.managedFields.some(({ operation }) => operation === 'Apply');
      return { ...readDeployment(deployment), ...others, serverSide };
    },
    application: async (application) => short(await find(pathOf(application))),
    async close() {
      await world.stopBackend();
      await notifications?.stop();
      await watches.close();
      await kubelet.stop();
      charts.close();
      gitServer.stop();
      await argocd.startComponent('argocd-repo-server');
      await endpoints.stop();
      await removeEverything(argocd, projectName);
      await clusters.remove();
      const problems = [...operations.violations(), ...failures, ...argocd.deaths()];
      if (problems.length > 0) throw new Error(problems.join('\n'));
    },
  };

  try {
    if (startBackend) await world.startBackend();
  } catch (error) {
    await world.close();
    throw error;
  }
  return world;
}

function project(name: string) {
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'AppProject',
    metadata: { name },
    spec: {
      sourceRepos: ['*'],
      destinations: [{ server: '*', namespace: '*' }],
      clusterResourceWhitelist: [
        { group: '', kind: 'Namespace' },
        { group: 'apiextensions.k8s.io', kind: 'CustomResourceDefinition' },
      ],
    },
  };
}

/** No garbage collector runs, and the next world must find the namespace empty. */
async function removeEverything({ controlPlane: { must, request } }: Argocd, projectName: string) {
  await must('DELETE', `${ARGO}/applicationsets`);
  // A pass of the set's controller that is under way may create an Application again.
  await eventually('the Applications to stay deleted', async () => {
    await must('DELETE', `${ARGO}/applications`);
    await delay(200);
    return (await must('GET', `${ARGO}/applications`)).items.length === 0;
  });
  await must('DELETE', `${ARGO}/appprojects/${projectName}`);
  await request('DELETE', `${ARGO}/appprojects/${GLOBAL_PROJECT}`);
  await must('DELETE', `${WAVES}/wavelanes`);
  await must('DELETE', `${WAVES}/waverollouts`);
  await must('DELETE', `${WAVES}/wavescopes`);
  await must('DELETE', `/apis/apps/v1/namespaces/${NAMESPACE}/controllerrevisions`);
}
