import { HYDRATE, REFRESH, SKIP_RECONCILE, type ApplicationSet } from '../../../server/argocd/objects';
import type { Command, CommandResult } from '../../../server/contract/commands';
import type { HistoryView } from '../../../server/contract/history';
import type { SetView } from '../../../server/contract/set-view';
import { DELETION_APPROVED } from '../../../server/demo/argocd/attempt';
import { clusterSecret, clusterSecretRef } from '../../../server/demo/cluster-secret';
import { DEFAULT_BRANCH } from '../../../server/demo/git';
import { mergePatchBetween } from '../../../server/demo/memory/json';
import { isOutdated, RESOURCES } from '../../../server/kube/cluster';
import { clustersOfFleet, SIMULATED_CLUSTERS } from '../fleet-clusters';
import {
  CHART,
  CHART_REPOSITORY,
  DESTINATION,
  GLOBAL_PROJECT,
  IN_GLOBAL_PROJECT,
  manifestOf,
  REPOSITORY,
  SET_NAME,
  VALUES_FILE,
  VALUES_REPOSITORY,
  type SimulatedFleet,
} from '../fleet-manifest';
import { scopeOf } from '../fleet-sets';
import { recordsUpTo, type Labels, type World } from '../world';
import type { Stage } from './stage';

const NO_BRANCH =
  'error generating params from git: error getting directories from repo: error retrieving Git Directories: ' +
  "rpc error: code = Internal desc = unable to resolve git revision : unable to resolve 'generator' to a commit SHA";

/** What differs between the worlds: how the backend runs, and how time passes. */
export interface Driver {
  /** Where the workloads go, and the Events of their Jobs. */
  destinationNamespace?: string;
  backend: World['backend'];
  startBackend: World['startBackend'];
  stopBackend(): unknown;
  view(set: string, lane?: string): Promise<SetView | undefined>;
  history(set: string): Promise<HistoryView | undefined>;
  act(set: string, command: Command): Promise<CommandResult>;
  /** The backend's log, if it is not in the trace. */
  log?(): string;
  writes(): number;
  wait(seconds: number): Promise<void>;
  /** Whether the condition came to hold. */
  until(condition: () => unknown, seconds?: number): Promise<boolean>;
  disconnect?(): Promise<void>;
}

export interface StageWorld extends World {
  set(name: string): StageWorld;
  apply(fleet: SimulatedFleet): Promise<void>;
}

/** What was last applied, which all of a world's sets share. */
interface Applied {
  clusterLabels: Map<string, Labels>;
  fleets: Map<string, SimulatedFleet>;
  manifests: Map<string, ApplicationSet>;
}

export function worldOn(stage: Stage, driver: Driver): StageWorld {
  return worldOfSet(stage, driver, SET_NAME, { clusterLabels: new Map(), fleets: new Map(), manifests: new Map() });
}

function worldOfSet(stage: Stage, driver: Driver, setName: string, shared: Applied): StageWorld {
  const { cluster, namespace, git, argocd, checkers, trace } = stage;
  const { workloads } = argocd;
  const { destinationNamespace = DESTINATION.namespace } = driver;
  const ref = (name: string) => ({ namespace, name });
  const report = () => `\n\nWhat led up to it:\n${trace}\n${driver.log?.().slice(-3000) ?? ''}`;
  const { clusterLabels, fleets, manifests } = shared;

  function noteCluster(name: string, labels: Labels) {
    clusterLabels.set(name, labels);
    stage.observe({ type: 'cluster', name, labels });
  }

  async function view(lane?: string) {
    const view = await driver.view(setName, lane);
    if (view) stage.observe({ type: 'view', view });
    return view;
  }

  async function until(what: string, condition: () => unknown, seconds?: number) {
    const held = await driver.until(condition, seconds);
    const { phase, reason } = (await view()) ?? {};
    if (held) return;
    const state = phase ? `${setName} is ${phase}: ${reason.message}` : `There is no view of ${setName}.`;
    throw new Error([`Waited in vain for ${what}.`, state, ...problems()].join('\n') + report());
  }

  function problems() {
    const broken = checkers.violations().map(({ guarantee, message }) => `${guarantee} is broken: ${message}`);
    return [...broken.slice(0, 10), ...trace.errors];
  }

  return {
    backend: driver.backend,
    set: (name) => worldOfSet(stage, driver, name, shared),

    commit: async (directories) => git.commit(REPOSITORY, { directories }),
    commitUnrelated: async () => git.commit(REPOSITORY),
    commitValue: async (value) => git.commit(VALUES_REPOSITORY, { values: { [VALUES_FILE]: value } }),
    publishChart: async (version, content) => git.publishChart(CHART_REPOSITORY, CHART, version, content),
    reset: async (commit) => git.point(REPOSITORY, DEFAULT_BRANCH, commit),
    async poll(...names) {
      if (names.length === 0) argocd.sets.refreshAll();
      let left = 0;
      for (const name of names.length > 0 ? names : argocd.applicationNames()) {
        left++;
        void argocd.refresh(name).then(() => left--);
      }
      await until('Argo CD to compare', () => left === 0);
    },
    async hydrate(...names) {
      const head = git.refs(REPOSITORY).get(DEFAULT_BRANCH);
      const annotations = { [HYDRATE]: 'normal' };
      for (const name of names) await cluster.patch('Application', ref(name), { metadata: { annotations } });
      const commits = [];
      for (const name of names) {
        let operation;
        await until(`${name} to be hydrated`, async () => {
          const { metadata, status } = await cluster.get('Application', ref(name));
          const { currentOperation, lastComparedDryRevision } = status?.sourceHydrator ?? {};
          operation = currentOperation;
          if (metadata.annotations?.[HYDRATE] || lastComparedDryRevision !== head) return false;
          const isCompared = status.sync.revision === operation.hydratedSHA && !metadata.annotations?.[REFRESH];
          return operation.phase === 'Failed' || (operation.drySHA === head && isCompared);
        });
        commits.push(operation.hydratedSHA);
      }
      return commits;
    },
    async interrupt(what) {
      const begin = (isOn: boolean) => {
        if (what === 'generator') argocd.sets.failGenerators(isOn ? NO_BRANCH : undefined, setName);
        else argocd.repoServer.outage = isOn ? what : undefined;
      };
      begin(true);
      return async () => begin(false);
    },

    async apply(fleet) {
      const set = manifestOf(fleet, namespace, setName, destinationNamespace);
      const applied = manifests.get(setName);
      if (fleet.namespaceMissing && !applied) workloads.missingNamespaces.add(destinationNamespace);
      for (const { name, labels } of clustersOfFleet(fleet)) {
        if (clusterLabels.has(name)) continue;
        noteCluster(name, labels);
        await cluster.create(
          'Secret',
          clusterSecret(namespace, { name, server: SIMULATED_CLUSTERS.server(name), labels }),
        );
      }
      stage.observe({ type: 'fleet', set: setName, fleet });
      if (applied) await cluster.patch('ApplicationSet', ref(setName), mergePatchBetween(applied, set));
      else await cluster.create('ApplicationSet', set);
      manifests.set(setName, set);
      fleets.set(setName, fleet);
    },
    async deleteSet() {
      stage.observe({ type: 'fleet', set: setName });
      manifests.delete(setName);
      await cluster.delete('ApplicationSet', ref(setName));
      // No garbage collector runs, and a pass that is under way may yet create an Application.
      await until("the set's controller to rest", () => argocd.sets.isIdle(setName));
      for (const name of argocd.sets.applicationsOf(setName)) await cluster.delete('Application', ref(name));
    },
    async setWindows(windows) {
      stage.observe({ type: 'windows', windows });
      await cluster.patch('AppProject', ref('default'), { spec: { syncWindows: windows } });
    },
    async setGlobalWindows(windows) {
      stage.observe({ type: 'windows', windows });
      if (!(await cluster.get('AppProject', ref(GLOBAL_PROJECT)))) {
        const { apiVersion } = RESOURCES.AppProject;
        const globalProjects = [{ projectName: GLOBAL_PROJECT, labelSelector: { matchLabels: IN_GLOBAL_PROJECT } }];
        const data = { globalProjects: JSON.stringify(globalProjects) };
        await cluster.create('AppProject', { apiVersion, kind: 'AppProject', metadata: ref(GLOBAL_PROJECT), spec: {} });
        await cluster.create('ConfigMap', { apiVersion: 'v1', kind: 'ConfigMap', metadata: ref('argocd-cm'), data });
        await cluster.patch('AppProject', ref('default'), { metadata: { labels: IN_GLOBAL_PROJECT } });
      }
      await cluster.patch('AppProject', ref(GLOBAL_PROJECT), { spec: { syncWindows: windows } });
    },
    async skipCluster(name, skipped) {
      const annotations = { [SKIP_RECONCILE]: skipped ? 'true' : null };
      await cluster.patch('Secret', clusterSecretRef(namespace, name), { metadata: { annotations } });
      await driver.wait(0.2);
    },
    async removeCluster(name) {
      clusterLabels.delete(name);
      stage.observe({ type: 'cluster', name, labels: undefined });
      await cluster.delete('Secret', clusterSecretRef(namespace, name));
    },
    async labelCluster(name, labels) {
      const entries = Object.entries({ ...clusterLabels.get(name), ...labels });
      noteCluster(name, Object.fromEntries(entries.filter(([, value]) => value !== null)));
      await cluster.patch('Secret', clusterSecretRef(namespace, name), { metadata: { labels } });
    },
    cutCluster: (name) => void workloads.unreachable.add(name),
    answer: stage.callLog.answer,
    async pause(paused, name = setName) {
      stage.observe({ type: 'paused', scope: name, paused });
      const scope = {
        apiVersion: RESOURCES.WaveScope.apiVersion,
        kind: 'WaveScope',
        metadata: ref(name),
        spec: { paused },
      };
      await cluster.create('WaveScope', scope).catch((error) => {
        if (!isOutdated(error)) throw error;
        return cluster.patch('WaveScope', ref(name), { spec: { paused } });
      });
    },
    async deleteRecords(upTo, lane) {
      if (upTo !== 'WaveRollout') stage.observe({ type: 'lost', scope: setName, kind: upTo });
      for (const kind of recordsUpTo(upTo)) {
        const { items } = await cluster.list(kind, namespace, (object) => object);
        const own = items.filter(({ metadata, spec }) => (spec.scope ?? metadata.name) === setName);
        for (const { metadata } of own.filter(({ spec }) => lane === undefined || spec.lane === lane))
          await cluster.delete(kind, ref(metadata.name));
      }
    },
    async act(command) {
      stage.observe({ type: 'asked', set: setName, command });
      const result = await driver.act(setName, command);
      stage.observe({ type: 'acknowledged', set: setName, command, changed: result.changed });
      return result;
    },
    deleteApplication: (name) => cluster.delete('Application', ref(name)),
    syncByHand: (name, revision) => argocd.syncByHand(name, revision),
    async syncWithKubectl(name, revision) {
      const operation = { sync: { revision }, initiatedBy: { username: 'admin' } };
      await cluster.patch('Application', ref(name), { operation });
    },
    async confirmPruning(name) {
      const annotations = { [DELETION_APPROVED]: new Date(stage.clock.now()).toISOString() };
      await cluster.patch('Application', ref(name), { metadata: { annotations } });
    },
    drift: async (name, version) => workloads.drift(name, version),
    hold: async (name) => workloads.hold(name),
    release: async (name) => workloads.release(name),
    setHealth: async (name, health) => workloads.setHealth(name, health),

    stopBackend: async () => void (await driver.stopBackend()),
    startBackend: driver.startBackend,

    until,
    async wait(seconds) {
      await driver.wait(seconds);
      await view();
    },
    now: () => stage.clock.now(),

    operations: () => [...stage.operations],
    subscribe: async () => stage.announcer.announced,
    jobRuns: () => [...stage.jobRuns],
    calls: stage.callLog.calls,
    writes: async () => driver.writes(),
    live: async (name) => stage.live(name),
    application: (name) => cluster.get('Application', ref(name)),
    applicationSet: () => cluster.get('ApplicationSet', ref(setName)),
    async rollouts(scope = scopeOf(setName, fleets.get(setName))) {
      const { items } = await cluster.list('WaveRollout', namespace, (rollout) => rollout);
      return items.filter(({ spec }) => spec.scope === scope).sort((a, b) => a.spec.number - b.spec.number);
    },
    view,
    history: () => driver.history(setName),

    async close() {
      await driver.stopBackend();
      await driver.until(() => checkers.unjudged().length === 0, 5);
      stage.stop();
      await driver.disconnect?.();
      const all = [...problems(), ...checkers.unjudged()];
      if (all.length > 0) throw new Error(all.join('\n') + report());
    },
  };
}
