import type { Application, ApplicationSet, ApplicationSpec, Health, SyncWindow } from '../../server/argocd/objects';
import type { Command, CommandResult } from '../../server/contract/commands';
import type { HistoryView } from '../../server/contract/history';
import type { SetView } from '../../server/contract/set-view';
import type { Content } from '../../server/demo/content';
import type { Notification } from '../../server/endpoints/notification';
import type { WaveRollout } from '../../server/store/objects';

export type Labels = Record<string, string>;

/** A label must have this value, or must not. One that is absent has no value. */
export type Conditions = Record<string, string | { not: string }>;

/** A rule as data. One with no matcher takes everything that is left. */
export interface FleetRule {
  applications?: string[];
  /** On the Application's labels. */
  labels?: Conditions;
  /** On the labels of its cluster. */
  clusters?: Conditions;
  maxTargets?: number | `${number}%`;
  spreadBy?: string;
}

/** Ways to write down the same waves. All but `matches` and `positions` need the list generator. */
export const RULE_STYLES = ['matches', 'positions', 'labels', 'selectorText', 'expressions', 'syncWave'] as const;

/** The cluster that one Application has to itself. */
export interface FleetCluster {
  /** What its Secret is created with. After that only `labelCluster` changes them. */
  labels: Labels;
  /** How the destination refers to it. The default is `name`. */
  by?: 'name' | 'server' | 'serverWithSlash';
  /** The Application's, unless it is given. Another name is another cluster, and so another destination. */
  name?: string;
  /** It gets no Secret, so Argo CD does not know it. Applying the fleet without this adds the Secret. */
  unregistered?: boolean;
}

/**
 * One ApplicationSet. Each Application has a directory of its own name in the repository, which holds a Helm chart.
 * Scenarios use short names such as `a`. A back end may prefix the objects' names, but speaks short names here.
 */
export interface Fleet {
  /**
   * The Applications, wave by wave. One `matches` rule per wave is made from this, and the checker trusts it.
   * With `rules` it says only which Applications there are.
   */
  waves: string[][];
  rules?: FleetRule[];
  /** Of each wave, or of each of `rules`, lowest first. By default it is the position, from 1. */
  weights?: number[];
  /** How the waves are written down. Real Argo CD is given only `matches` and `syncWave`, which has no rules to hold `settings`. */
  style?: (typeof RULE_STYLES)[number];
  /** Fields of the policy annotation, as they are written there. A `defer` selector has `matchLabels` alone. */
  policy?: Record<string, unknown>;
  /** Settings on each wave's rule, or on each of `rules`, which win over the policy's. */
  settings?: Record<string, unknown>[];
  /** By Application. One that is not here deploys to the cluster of Argo CD itself, which has no Secret. */
  clusters?: Record<string, FleetCluster>;
  /** By Application. These and `clusters` need the list generator. */
  labels?: Record<string, Labels>;
  /** False leaves both annotations off. */
  managed?: boolean;
  /**
   * The annotations' text, in place of what `waves` and `policy` would give; one that is missing here is left off.
   * Patterns must allow for a prefix. `waves` still says which Applications there are, and which order is right.
   */
  annotations?: { syncset?: string; policy?: string };
  /** `directories` generates an Application per directory of the repository. The default is `list`. */
  generator?: 'list' | 'directories';
  /** The glob that says which directories, if not all. */
  directories?: string;
  /**
   * `single` (the default) follows the branch. `tagAndHead` has the chart from the branch and a second source, a `ref`
   * with a values file, at a tag that never moves. `valuesRef` is the same with that second source on a branch of the
   * repository `values`. `chartRange` is `valuesRef` with the chart from a Helm repository, in the range `1.x`.
   * `hydrated` has the source hydrator render the directory to the branch `env/<application>`.
   */
  sources?: 'single' | 'tagAndHead' | 'valuesRef' | 'chartRange' | 'hydrated';
  /** What `interrupt` can cut off, beside the repo server. On real Argo CD `git` has the repository read over HTTP. */
  interruptible?: 'git' | 'generator';
  /** The destination namespace does not exist, so a sync fails unless it has `CreateNamespace=true`. */
  namespaceMissing?: boolean;
  /** A Helm parameter in the template, which every Deployment renders. */
  parameter?: string;
  /** The template's. Unless it sets `retry`, a back end gives it `retry: {limit: 0}` so that failures are prompt. */
  syncPolicy?: ApplicationSpec['syncPolicy'];
  applicationsSync?: 'create-only';
  /** Gives the set `strategy.type: RollingSync`, which the simulated Argo CD does not act on. */
  rollingSync?: boolean;
  /** Applications that carry the skip-reconcile annotation. */
  skipReconcile?: string[];
}

/** An operation as an outside watcher saw it, in the order of the requests. */
export interface SeenOperation {
  application: string;
  at: number;
  ours: boolean;
  dryRun: boolean;
  revisions: string[];
  request: NonNullable<Application['operation']>;
  /** What ran for each Application that had a Deployment, at the moment of the request. */
  running: Record<string, Pick<Live, 'version' | 'parameter' | 'value' | 'health'>>;
}

/** A Job that has ended, named by its field in `Content`. */
export interface JobRun {
  application: string;
  job: 'preSync' | 'hook' | 'job';
  passed: boolean;
  at: number;
}

/** The stock triggers of Argo CD's notifications that tell of a sync's outcome. Each fires once per revision. */
export const TRIGGERS = ['on-deployed', 'on-sync-succeeded', 'on-sync-failed'] as const;

/** What one of those has sent. The revision is that of the Application's last operation. */
export interface Announcement {
  trigger: (typeof TRIGGERS)[number];
  application: string;
  revision: string;
}

export const RECORD_KINDS = ['WaveRollout', 'WaveLane', 'WaveScope'] as const;
export type RecordKind = (typeof RECORD_KINDS)[number];

/** Owners first, as a garbage collector would go. */
export const recordsUpTo = (kind: RecordKind) => RECORD_KINDS.slice(0, RECORD_KINDS.indexOf(kind) + 1).reverse();

/** `generator` is one of the set's generators, which fails as a whole. */
export type Outage = 'git' | 'repoServer' | 'generator';

/** The names in the backend's configuration. Any of them serves webhooks, Prometheus queries and notifications. */
export const ENDPOINTS = ['board', 'qa', 'metrics', 'chat'] as const;

export type EndpointName = (typeof ENDPOINTS)[number];

/** How an endpoint answers. Until a scenario says otherwise, that is 200 at once, and the value 0. */
export interface Reply {
  /** 0 breaks the connection. */
  status?: number;
  /** The one sample that a query gets. Null is no data. */
  value?: number | null;
  /** Seconds. */
  delay?: number;
  /** The header, in seconds. */
  retryAfter?: number;
}

/** A request that reached an endpoint. Times are the backend's, and names are short. */
export interface Call {
  endpoint: EndpointName;
  kind: 'webhook' | 'prometheus' | 'notification';
  askedAt: number;
  /** Unset while the answer is on its way. */
  answeredAt?: number;
  reply: Reply;
  /** Of a check, once it is answered. Outside the simulator a query's is unknown, as the endpoint has no thresholds. */
  outcome?: 'pass' | 'fail' | 'pending' | 'error';
  /** The rollout's name. This and the next four are missing from a query, outside the simulator. */
  rollout?: string;
  when?: 'before' | 'after';
  /** Its weight. */
  wave?: number;
  applications?: string[];
  idempotencyKey?: string;
  query?: string;
  notification?: Notification;
}

/** What the checker is told of clusters and endpoints. A call is told when it arrives, and again when it is answered. */
export type FleetFact =
  /** All the labels that the cluster of this name has from now on. */
  { type: 'cluster'; name: string; labels: Labels } | { type: 'called' | 'answered'; call: Call };

/** What really runs for an Application. */
export interface Live {
  version?: string;
  parameter?: string;
  /** From the values file of the second source. */
  value?: string;
  extra: boolean;
  kept: boolean;
  guarded: boolean;
  /** The custom resource is there. */
  custom: boolean;
  /** The Job that is no hook is there. */
  job: boolean;
  /** The Deployment was last applied on the server's side. */
  serverSide: boolean;
  health: Health;
}

/**
 * A Git repository, a cluster, Argo CD and the backend, for one scenario. Argo CD compares an Application with the head
 * only when it is asked to, when its spec changes, or after an operation: polling is the scenario's to do.
 */
export interface World {
  readonly backend: 'simulator' | 'cluster' | 'argocd';

  /**
   * The same world, in which "the set" is the one of this name, not `fleet`. Sets share the repository and the project,
   * so no two may have an Application of one name.
   */
  set(name: string): World;

  /** Replaces the content of these directories (null removes one) and returns the commit. Tells nobody. */
  commit(changes: Record<string, Content | null>): Promise<string>;
  /** A commit that changes no rendered manifest. */
  commitUnrelated(): Promise<string>;
  /** A commit to the values file of the repository `values`. */
  commitValue(value: string): Promise<string>;
  /** Adds a version, such as `1.1.0`, of the one chart that all Applications of a `chartRange` fleet share. */
  publishChart(version: string, content: Content): Promise<void>;
  /** Moves the branch, as a forced push does. */
  reset(commit: string): Promise<void>;
  /** Has Argo CD compare these Applications (by default all) with the head, and waits until it has. */
  poll(...applications: string[]): Promise<void>;
  /** Has Argo CD hydrate these Applications from the dry head, waits until it has, and returns the hydrated commits. */
  hydrate(...applications: string[]): Promise<(string | undefined)[]>;
  /** Begins an outage, and returns the function that ends it. See `Fleet.interruptible`. Tells nobody. */
  interrupt(what: Outage): Promise<() => Promise<void>>;

  /** Creates or edits the set. It does not wait for the Applications. */
  apply(fleet: Fleet): Promise<void>;
  /** Deletes the set and its Applications, and leaves their resources. */
  deleteSet(): Promise<void>;
  /** Replaces the project's sync windows. Their `applications` are short names or `*`. */
  setWindows(windows: SyncWindow[]): Promise<void>;
  /** The same for another project, which `globalProjects` in argocd-cm adds to this one. */
  setGlobalWindows(windows: SyncWindow[]): Promise<void>;
  /** Sets or removes skip-reconcile on the Secret of the cluster of this name. Argo CD then looks at its Applications. */
  skipCluster(cluster: string, skipped: boolean): Promise<void>;
  /** Deletes the Secret of the cluster of this name. */
  removeCluster(cluster: string): Promise<void>;
  /** Sets labels on the Secret of the cluster of this name. Null removes one. */
  labelCluster(cluster: string, labels: Record<string, string | null>): Promise<void>;
  /** Argo CD can no longer reach the cluster that is named after this Application. Its cache keeps what it had. */
  cutCluster(application: string): void;
  /** Says how an endpoint answers from now on. */
  answer(endpoint: EndpointName, reply: Reply | ((call: Omit<Call, 'reply'>) => Reply)): void;
  /** Sets `spec.paused` on the set's own WaveScope, or on the one of this name. */
  pause(paused: boolean, scope?: string): Promise<void>;
  /** Deletes the set's WaveRollouts, or its WaveLane too, or its WaveScope and all that it owns. With a lane, only that one's. */
  deleteRecords(upTo: RecordKind, lane?: string): Promise<void>;
  /** An administrator's command. It rejects with an error that has the refusal's `code`. */
  act(command: Command): Promise<CommandResult>;
  /** Deletes an Application and leaves its resources. The set generates it again if it still lists it. */
  deleteApplication(application: string): Promise<void>;
  /** A person's sync, written as Argo CD's API writes it, at the head unless a revision is given. Does not wait. */
  syncByHand(application: string, revision?: string): Promise<void>;
  /** A person's sync, written with `kubectl patch`, which does not clear the last operation's state. Does not wait. */
  syncWithKubectl(application: string, revision: string): Promise<void>;
  /** Lets the running operation prune what has `Prune=confirm`. */
  confirmPruning(application: string): Promise<void>;
  /** Edits the live Deployment's image tag. */
  drift(application: string, version: string): Promise<void>;
  /** Keeps an Application's Deployment from leaving Progressing, from its next change until `release`. */
  hold(application: string): Promise<void>;
  release(application: string): Promise<void>;
  /** Forces the Deployment's health until it is next changed. */
  setHealth(application: string, health: 'Healthy' | 'Progressing' | 'Degraded'): Promise<void>;

  /** The backend is running when a scenario begins. Stopping it is a crash. */
  stopBackend(): Promise<void>;
  /** With `readsClusters: false` it runs without `--cluster-secrets`. */
  startBackend(options?: { readsClusters?: boolean; program?: string }): Promise<void>;

  /** Fails, with `what` and the state of the world, unless the condition comes to hold. */
  until(what: string, condition: () => unknown, seconds?: number): Promise<void>;
  /** Lets time pass: virtual time on the simulator, real time elsewhere. */
  wait(seconds: number): Promise<void>;
  /** The backend's time, in milliseconds since the epoch. */
  now(): number;

  operations(): SeenOperation[];
  /** Subscribes every Application to `TRIGGERS`. The function gives what they have sent, of earlier syncs too. */
  subscribe(): Promise<() => Announcement[]>;
  /** In the order in which they ended. */
  jobRuns(): JobRun[];
  /** In the order of their arrival. */
  calls(endpoint: EndpointName): Call[];
  /** How many writes the backend has made so far, to any object. */
  writes(): Promise<number>;
  live(application: string): Promise<Live>;
  application(application: string): Promise<Application | undefined>;
  applicationSet(): Promise<ApplicationSet | undefined>;
  /** Oldest first: those of the scope that the set was last applied to be in, or of the one of this name. */
  rollouts(scope?: string): Promise<WaveRollout[]>;
  /** The view of the set or of one lane, with short names. Undefined while the backend is down or does not know the set. */
  view(lane?: string): Promise<SetView | undefined>;
  history(): Promise<HistoryView | undefined>;

  /** Stops everything of this scenario. Fails if the checker found a guarantee broken. */
  close(): Promise<void>;
}
