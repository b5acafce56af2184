import type { Application, OperationRequest } from '../../argocd/objects';
import type { Cluster } from '../../kube/cluster';
import type { Clock } from '../../runtime/clock';
import type { Logger } from '../../runtime/logger';
import type { SimulatedGit } from '../git';
import type { Manifests, Resource } from '../render';
import type { RepoServer } from './repo-server';
import type { Settings } from './settings';
import type { HookType, LiveState, Workloads } from './workloads';

/** How long things take, in milliseconds. */
export interface Pace {
  /** From a request on an Application to the start of the work. */
  queue: number;
  /** From reading Git and the live-state cache to writing the status. */
  compare: number;
  /** From the start of an attempt to applying the resources. */
  apply: number;
  /** How long a changed Deployment is Progressing. */
  workload: number;
  /** How long a Job runs, be it a hook or not. */
  hook: number;
  /** From the hydrator's reading of the dry source to its push. */
  hydrate: number;
  /** How far the live-state cache is behind what really runs. */
  cacheLag: number;
  /** From a change of a set to the start of its pass, and then before each Application that the pass writes. */
  setPass: number;
  setPatch: number;
  /** How long an Application with a finalizer takes to go. */
  finalize: number;
  /** How far Argo CD's clock is ahead of everyone else's. */
  clockOffset: number;
  /** The period of each Application's own comparison with the head. Without one, Argo CD does not poll. */
  poll?: number;
  /** As Argo CD does from 3.6 on: first the status, and in another request the refresh annotation's removal. */
  writesStatusApart?: boolean;
}

export const DEFAULT_PACE: Pace = {
  queue: 20,
  compare: 80,
  apply: 200,
  workload: 1000,
  hook: 500,
  hydrate: 300,
  cacheLag: 100,
  setPass: 30,
  setPatch: 20,
  finalize: 1000,
  clockOffset: 0,
};

interface OfOperation {
  name: string;
  uid: string;
  request: OperationRequest;
}

/** What really happened, whatever any status says. `name` is the Application's. */
export type Truth =
  | { type: 'application'; name: string; previous?: Application; next?: Application }
  | { type: 'live'; name: string; state: LiveState }
  | ({ type: 'accepted' } & OfOperation)
  | ({ type: 'applied'; revisions: string[]; manifests: Manifests; changed: boolean; pruned: Resource[] } & OfOperation)
  | ({ type: 'hook'; hookType: HookType; passed: boolean } & OfOperation)
  | { type: 'job'; name: string; passed: boolean }
  | ({ type: 'ended'; succeeded: boolean } & OfOperation);

/** What the parts of the simulated Argo CD share. */
export interface Context {
  cluster: Cluster;
  namespace: string;
  clock: Clock;
  log: Logger;
  pace: Pace;
  git: SimulatedGit;
  repoServer: RepoServer;
  settings: Settings;
  workloads: Workloads;
  /** The time on Argo CD's own clock. */
  now(): number;
  /** A delay of `pace`, with this run's jitter. */
  delay(step: Exclude<keyof Pace, 'clockOffset' | 'writesStatusApart'>): number;
  /** Whether the windows of the Application's project let it sync now. */
  maySync(application: Application, manual: boolean): boolean;
  tell(truth: Truth): void;
}
