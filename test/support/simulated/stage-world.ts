import type { ApplicationSet } from '../../../server/argocd/objects';
import { isOutdated, RESOURCES } from '../../../server/cluster/cluster';
import { clusterSecret, clusterSecretRef } from '../../../server/demo/cluster-secret';
import { DEFAULT_BRANCH } from '../../../server/demo/git';
import { mergePatchBetween } from '../../../server/demo/memory/json';
import type { Command, CommandResult } from '../../../server/view/commands';
import type { HistoryView } from '../../../server/view/history';
import type { SetView } from '../../../server/view/view';
import { clustersOfFleet, SIMULATED_CLUSTERS } from '../fleet-clusters';
import { CHART, CHART_REPOSITORY, DESTINATION, manifestOf, REPOSITORY, SET_NAME } from '../fleet-manifest';
import { VALUES_FILE, VALUES_REPOSITORY, type SimulatedFleet } from '../fleet-manifest';
import type { Labels, World } from '../world';
import type { Stage } from './stage';

/** What differs between the worlds: how the backend runs, and how time passes. */
export interface Driver {
  backend: World['backend'];
  startBackend(): Promise<void>;
  stopBackend(): unknown;
  view(): Promise<SetView | undefined>;
  history(): Promise<HistoryView | undefined>;
  act(command: Command): Promise<CommandResult>;
  /** The backend's log, if it is not in the trace. */
  log?(): string;
  writes(): number;
  wait(seconds: number): Promise<void>;
  /** Whether the condition came to hold. */
  until(condition: () => unknown, seconds?: number): Promise<boolean>;
  disconnect?(): Promise<void>;
}

export function worldOn(stage: Stage, driver: Driver): World & { apply(fleet: SimulatedFleet): Promise<void> } {
  const { cluster, namespace, git, argocd, checker, trace } = stage;
  const { workloads } = argocd;
  const ref = (name: string) => ({ namespace, name });
  const report = () => `\n\nWhat led up to it:\n${trace}\n${driver.log?.().slice(-3000) ?? ''}`;
  const clusterLabels = new Map<string, Labels>();
  let applied: ApplicationSet | undefined;

  function noteCluster(name: string, labels: Labels) {
    clusterLabels.set(name, labels);
    stage.observe({ type: 'cluster', name, labels });
  }

  async function view() {
    const view = await driver.view();
    if (view) stage.observe({ type: 'view', view });
    return view;
  }

  async function until(what: string, condition: () => unknown, seconds?: number) {
    const held = await driver.until(condition, seconds);
    const { phase, reason } = (await view()) ?? {};
    if (held) return;
    const state = phase ? `The set is ${phase}: ${reason.message}` : 'There is no view of the set.';
    throw new Error([`Waited in vain for ${what}.`, state, ...problems()].join('\n') + report());
  }

  function problems() {
    const broken = checker.violations.map(({ guarantee, message }) => `${guarantee} is broken: ${message}`);
    return [...broken.slice(0, 10), ...trace.errors];
  }

  return {
    backend: driver.backend,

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

    async apply(fleet) {
      const set = manifestOf(fleet, namespace);
      if (fleet.namespaceMissing && !applied) workloads.missingNamespaces.add(DESTINATION.namespace);
      for (const { name, labels } of clustersOfFleet(fleet)) {
        if (clusterLabels.has(name)) continue;
        noteCluster(name, labels);
        await cluster.create(
          'Secret',
          clusterSecret(namespace, { name, server: SIMULATED_CLUSTERS.server(name), labels }),
        );
      }
      stage.observe({ type: 'fleet', fleet });
      if (applied) await cluster.patch('ApplicationSet', ref(SET_NAME), mergePatchBetween(applied, set));
      else await cluster.create('ApplicationSet', set);
      applied = set;
    },
    async setWindows(windows) {
      stage.observe({ type: 'windows', windows });
      await cluster.patch('AppProject', ref('default'), { spec: { syncWindows: windows } });
    },
    async labelCluster(name, labels) {
      const entries = Object.entries({ ...clusterLabels.get(name), ...labels });
      noteCluster(name, Object.fromEntries(entries.filter(([, value]) => value !== null)));
      await cluster.patch('Secret', clusterSecretRef(namespace, name), { metadata: { labels } });
    },
    cutCluster: (name) => void workloads.unreachable.add(name),
    answer: stage.callLog.answer,
    async pause(paused) {
      stage.observe({ type: 'paused', paused });
      const scope = {
        apiVersion: RESOURCES.WaveScope.apiVersion,
        kind: 'WaveScope',
        metadata: ref(SET_NAME),
        spec: { paused },
      };
      await cluster.create('WaveScope', scope).catch((error) => {
        if (!isOutdated(error)) throw error;
        return cluster.patch('WaveScope', ref(SET_NAME), { spec: { paused } });
      });
    },
    async act(command) {
      stage.observe({ type: 'asked', command });
      const result = await driver.act(command);
      stage.observe({ type: 'acknowledged', command, changed: result.changed });
      return result;
    },
    deleteApplication: (name) => cluster.delete('Application', ref(name)),
    syncByHand: (name, revision) => argocd.syncByHand(name, revision),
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
    calls: stage.callLog.calls,
    writes: async () => driver.writes(),
    live: async (name) => stage.live(name),
    application: (name) => cluster.get('Application', ref(name)),
    applicationSet: () => cluster.get('ApplicationSet', ref(SET_NAME)),
    async rollouts() {
      const { items } = await cluster.list('WaveRollout', namespace, (rollout) => rollout);
      return items.sort((a, b) => a.spec.number - b.spec.number);
    },
    view,
    history: driver.history,

    async close() {
      await driver.stopBackend();
      await driver.until(() => checker.unjudged().length === 0, 5);
      stage.stop();
      await driver.disconnect?.();
      const all = [...problems(), ...checker.unjudged()];
      if (all.length > 0) throw new Error(all.join('\n') + report());
    },
  };
}
