import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { REFRESH, SKIP_RECONCILE } from '../../../server/argocd/objects';
import { systemClock } from '../../../server/runtime/clock';
import { type BackendProcess, startBackendProcess } from '../backend-process';
import { createCallLog } from '../call-log';
import { serveEndpoints } from '../endpoint-server';
import { eventually } from '../eventually';
import { SET_NAME } from '../fleet-manifest';
import type { World } from '../world';
import { VALUES_TAG } from './application-set';
import { ARGO, type Argocd, NAMESPACE } from './argocd';
import { chartFiles, IMAGE } from './chart';
import { createClusters } from './clusters';
import { readDeployment, startKubelet } from './kubelet';
import { watchOperations } from './operations';
import { createGitRepository, serveChartRepository } from './repositories';
import { createSets, type SetPart, WAVES } from './sets';
import { createWatches } from './watch';

export interface ArgocdWorld extends Omit<World, keyof SetPart>, SetPart {
  set(name: string): ArgocdWorld;
  /** Starts the real name of each of this world's objects. Its first set and its project are `<prefix>fleet`. */
  prefix: string;
  repositoryUrl: string;
  /** Adds or replaces single files. */
  commitFiles(files: Record<string, string>): Promise<string>;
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
  await must('POST', `${ARGO}/appprojects`, project(projectName));

  const clusters = createClusters(controlPlane, prefix);
  const callLog = createCallLog(systemClock);
  const endpoints = await serveEndpoints(callLog, folder, prefix);
  const watches = createWatches(controlPlane, fail);
  const kubelet = await startKubelet(controlPlane, watches, workloads, fail);
  const operations = await watchOperations(watches, kubelet.running);
  const writesBefore = controlPlane.writes(NAMESPACE);
  let backend: BackendProcess | undefined;
  let unrelatedCommits = 0;

  const short = (value) => value && JSON.parse(JSON.stringify(value).replaceAll(prefix, ''));
  const pathOf = (application: string) => `${ARGO}/applications/${prefix}${application}`;
  const list = async (path: string) => short((await must('GET', path)).items);
  const applications = () => list(`${ARGO}/applications`);

  const places = { prefix, repository: repository.url, values: values.url, charts: charts.url };
  const sets = createSets({
    argocd,
    places: { ...places, clusters: clusters.naming },
    short,
    find,
    async prepare(fleet) {
      if (!fleet.namespaceMissing) await controlPlane.createNamespace(workloads);
      await clusters.add(fleet);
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

    async setWindows(windows) {
      const syncWindows = windows.map((window) => ({
        ...window,
        applications: window.applications?.map((name) => (name === '*' ? name : prefix + name)),
      }));
      await must('PATCH', `${ARGO}/appprojects/${projectName}`, { spec: { syncWindows } });
    },
    labelCluster: clusters.label,
    cutCluster: clusters.cut,
    answer: callLog.answer,
    deleteApplication: (application) => must('DELETE', pathOf(application)),
    async syncByHand(application, revision) {
      const path = `/api/v1/applications/${prefix}${application}/sync`;
      const { status, text } = await argocd.call('POST', path, { body: { revision } });
      if (status !== 200) throw new Error(`Argo CD refused to sync ${application}: ${status} ${text}`);
    },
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
    async startBackend() {
      backend = await startBackendProcess({
        ...argocd.backend,
        args: ['--cluster-secrets', `--config=${endpoints.config}`],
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
    calls: callLog.calls,
    writes: async () => controlPlane.writes(NAMESPACE) - writesBefore,
    async live(application) {
      const deployment = await find(`${kubelet.deployments}/${prefix}${application}`);
      const extra = Boolean(await find(`${kubelet.configMaps}/${prefix}${application}-extra`));
      if (!deployment) return { extra, serverSide: false, health: 'Missing' };
      const serverSide = deployment.metadata.managedFields.some(({ operation }) => operation === 'Apply');
      return { ...readDeployment(deployment), extra, serverSide };
    },
    application: async (application) => short(await find(pathOf(application))),
    async close() {
      await world.stopBackend();
      await watches.close();
      await kubelet.stop();
      charts.close();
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
      clusterResourceWhitelist: [{ group: '', kind: 'Namespace' }],
    },
  };
}

/** No garbage collector runs, and the next world must find the namespace empty. */
async function removeEverything({ controlPlane: { must } }: Argocd, projectName: string) {
  await must('DELETE', `${ARGO}/applicationsets`);
  // A pass of the set's controller that is under way may create an Application again.
  await eventually('the Applications to stay deleted', async () => {
    await must('DELETE', `${ARGO}/applications`);
    await delay(200);
    return (await must('GET', `${ARGO}/applications`)).items.length === 0;
  });
  await must('DELETE', `${ARGO}/appprojects/${projectName}`);
  await must('DELETE', `${WAVES}/waverollouts`);
  await must('DELETE', `${WAVES}/wavescopes`);
  await must('DELETE', `/apis/apps/v1/namespaces/${NAMESPACE}/controllerrevisions`);
}
