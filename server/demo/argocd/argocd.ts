import { REFRESH, type Application } from '../../argocd/objects';
import { isOutdated, type Cluster } from '../../kube/cluster';
import type { Clock } from '../../runtime/clock';
import type { Logger } from '../../runtime/logger';
import type { SimulatedGit } from '../git';
import { stoppable } from '../time';
import { ApplicationWorker, type Level } from './application-worker';
import { DEFAULT_PACE, type Context, type Pace, type Truth } from './context';
import { RepoServer } from './repo-server';
import { follow, pinned, requestOperation, sourcesOf } from './requests';
import { SetController } from './set-controller';
import { Settings } from './settings';
import { windowsAllow } from './sync-windows';
import { Workloads } from './workloads';

export interface ArgoCdOptions {
  cluster: Cluster;
  /** Where the projects, the sets and the Applications are. */
  namespace: string;
  git: SimulatedGit;
  clock: Clock;
  log: Logger;
  pace?: Partial<Pace>;
  /** Gives the factor, from 0 to 1, by which each delay is shortened. */
  jitter?: () => number;
  tell?: (truth: Truth) => void;
}

/** Argo CD 3.5's controllers as an outside controller meets them, over any cluster. */
export class SimulatedArgoCd {
  /** May be changed at any time. */
  readonly pace: Pace;
  readonly workloads: Workloads;
  readonly sets: SetController;
  readonly repoServer: RepoServer;
  private readonly context: Context;
  private readonly workers = new Map<string, ApplicationWorker>();
  private readonly overlooked = new Set<string>();
  private readonly parts: { stop(): void }[];

  constructor({ cluster, namespace, git, log, jitter = () => 1, tell = () => undefined, ...options }: ArgoCdOptions) {
    const clock = stoppable(options.clock);
    const pace = (this.pace = { ...DEFAULT_PACE, ...options.pace });
    const now = (): number => clock.now() + pace.clockOffset;
    const delay: Context['delay'] = (step) => Math.ceil((pace[step] ?? 0) * jitter());
    const workloads = (this.workloads = new Workloads({
      clock,
      delay,
      onChange: (name, state) => tell({ type: 'live', name, state }),
      onCached: (name) => this.workers.get(name)?.refresh(1),
      onJobEnd: (name, job, passed) => {
        tell({ type: 'job', name, passed });
        this.workers.get(name)?.reportJob(job, passed);
      },
    }));
    const settings = new Settings(cluster, namespace, () => {
      this.sets.onCluster();
      for (const worker of this.workers.values()) worker.onCluster();
    });
    const maySync: Context['maySync'] = (application, manual) =>
      windowsAllow(settings.windowsOf(application), application, now(), manual);
    const repoServer = (this.repoServer = new RepoServer(git, clock));
    this.context = {
      cluster,
      namespace,
      clock,
      log,
      pace,
      git,
      repoServer,
      settings,
      workloads,
      now,
      delay,
      maySync,
      tell,
    };
    const applications = follow(cluster, 'Application', namespace, (...change) => this.onApplication(...change));
    this.sets = new SetController(this.context, () => applications.objects);
    this.parts = [clock, settings, applications, this.sets];
  }

  stop(): void {
    for (const part of [...this.parts, ...this.workers.values()]) part.stop();
    this.workers.clear();
  }

  applicationNames(): string[] {
    return [...this.workers.keys()];
  }

  /** Has an Application compared with the head. Resolves once the result is written, or at once if there is no such one. */
  refresh(name: string, level: Level = 3): Promise<void> {
    return new Promise((resolve) =>
      this.workers.has(name) ? this.workers.get(name)?.refresh(level, resolve) : resolve(),
    );
  }

  /** The next operation or refresh request on this Application goes unseen until something else happens to it. */
  overlook(name: string): void {
    this.overlooked.add(name);
  }

  loseStatus(name: string, isLost: boolean): void {
    const worker = this.workers.get(name);
    if (worker) worker.losesStatus = isLost;
  }

  /** A person's sync through Argo CD's API, at the head unless a revision is given for the first source. */
  async syncByHand(name: string, revision?: string): Promise<void> {
    const { cluster, namespace, repoServer } = this.context;
    const application = await cluster.get('Application', { namespace, name });
    if (!application) throw new SyncRefused(`there is no Application ${name}`);
    if (application.operation) throw new SyncRefused('another operation is already in progress');
    if (application.metadata.deletionTimestamp) throw new SyncRefused('application is deleting');
    if (!this.context.maySync(application, true)) throw new SyncRefused('cannot sync: blocked by sync window');
    const { spec = {} } = application;
    const revisions = sourcesOf(spec).map(({ repoURL = '', targetRevision }, index) =>
      repoServer.resolve(repoURL, (index === 0 && revision) || targetRevision, 'bypass'),
    );
    const { syncOptions, retry } = spec.syncPolicy ?? {};
    const operation = { sync: { ...pinned(spec, revisions), syncOptions }, retry, initiatedBy: { username: 'admin' } };
    try {
      await requestOperation(cluster, application, operation);
    } catch (error) {
      if (!isOutdated(error)) throw error;
      await this.syncByHand(name, revision);
    }
  }

  private onApplication(name: string, previous: Application | undefined, next: Application | undefined): void {
    this.context.tell({ type: 'application', name, previous, next });
    this.sets.onApplication(previous, next);
    if (!next) {
      this.workers.get(name)?.stop();
      this.workers.delete(name);
      return;
    }
    const worker = this.workers.get(name) ?? new ApplicationWorker(this.context, next);
    this.workers.set(name, worker);
    if (previous && !hasRequest(previous) && hasRequest(next) && this.overlooked.delete(name)) return;
    worker.observe(next);
  }
}

/** Argo CD's API would not start a person's sync. */
export class SyncRefused extends Error {}

function hasRequest({ operation, metadata }: Application): boolean {
  return operation !== undefined || metadata.annotations?.[REFRESH] !== undefined;
}
