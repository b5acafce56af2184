/** The one shape that the API serves and the tab draws. This file imports nothing, so the browser can use it. */

/** A stable code, and a sentence that names what is waited for or what went wrong. */
export interface ReasonView {
  code: string;
  message: string;
}

export type RolloutPhase =
  'Preparing' | 'Running' | 'Waiting' | 'Paused' | 'Succeeded' | 'Failed' | 'Aborted' | 'Superseded';

export interface ApplicationView {
  name: string;
  /**
   * Its part in the rollout shown. `pending`: its turn has not come, or never came. `held`: it waits for a sync window
   * or a person. `verifying`: it is being examined or awaited. `idle`: it has no part in one.
   */
  state: 'idle' | 'pending' | 'held' | 'syncing' | 'verifying' | 'passed' | 'failed' | 'dropped';
  /** Why it waits or failed, or a remark on a member that is otherwise fine. */
  reason?: ReasonView;
  /** Whether the rollout sent it a sync. */
  synced: boolean;
  unproved: boolean;
  placedBy: string;
  /** Argo CD's own present verdicts. */
  sync: 'Synced' | 'OutOfSync' | 'Unknown';
  health: 'Healthy' | 'Suspended' | 'Progressing' | 'Missing' | 'Degraded' | 'Unknown';
  /** The destination's name, or else its server. */
  cluster: string;
  /** One revision per source: what it had before the rollout, and its pins. */
  from: string[];
  to: string[];
}

export interface WaveView {
  name: string;
  weight: number;
  state: 'idle' | 'pending' | 'running' | 'stopped' | 'passed' | 'failed';
  maxParallel: number;
  waitFor: 'applied' | 'synced' | 'healthy';
  applications: ApplicationView[];
}

export interface RolloutView {
  name: string;
  number: number;
  phase: RolloutPhase;
  reason: ReasonView;
  trigger: ReasonView;
  /** RFC 3339. */
  startedAt: string;
  endedAt?: string;
  pins: { repoURL: string; chart?: string; targetRevision: string; revision: string }[];
}

export interface SetView {
  namespace: string;
  name: string;
  managed: boolean;
  paused: boolean;
  /** The latest rollout's phase, unless something else decides what happens to the set. */
  phase: RolloutPhase | 'Unmanaged' | 'Invalid' | 'Observing' | 'Idle';
  reason: ReasonView;
  rollout?: RolloutView;
  /** A newer change is waiting for the open rollout to end. */
  newerChange: boolean;
  /** An open rollout's frozen waves; otherwise today's plan, with the outcome of the latest rollout. */
  waves: WaveView[];
  leftOut: ApplicationView[];
  /** Generated after the open rollout was frozen. The next one takes them. */
  newcomers: ApplicationView[];
  diagnostics: { severity: 'error' | 'warning' | 'info'; code: string; message: string }[];
}
