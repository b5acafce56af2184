/** How each state looks. A colour never stands alone: it comes with a shape and a word. */
import type { ApplicationView, SetView, WaveView } from '../../server/view/view';

export type Tone = 'success' | 'running' | 'warning' | 'failure' | 'suspended' | 'neutral';
export type Shape =
  'tick' | 'cross' | 'spinner' | 'ring' | 'pause' | 'clock' | 'dash' | 'alert' | 'info' | 'eye' | 'skip';

export interface Mark {
  label: string;
  tone: Tone;
  shape: Shape;
}

const mark = (label: string, tone: Tone, shape: Shape): Mark => ({ label, tone, shape });

export const PHASES: Record<SetView['phase'], Mark> = {
  Preparing: mark('Preparing', 'running', 'spinner'),
  Running: mark('Running', 'running', 'spinner'),
  Waiting: mark('Waiting', 'warning', 'clock'),
  Paused: mark('Paused', 'suspended', 'pause'),
  Succeeded: mark('Succeeded', 'success', 'tick'),
  Failed: mark('Failed', 'failure', 'cross'),
  Aborted: mark('Aborted', 'failure', 'dash'),
  Superseded: mark('Superseded', 'neutral', 'skip'),
  Unmanaged: mark('Not managed', 'neutral', 'dash'),
  Invalid: mark('Invalid configuration', 'failure', 'alert'),
  Observing: mark('Observing', 'neutral', 'eye'),
  Idle: mark('Idle', 'neutral', 'ring'),
};

export const WAVE_STATES: Record<WaveView['state'], Mark> = {
  idle: mark('Idle', 'neutral', 'ring'),
  pending: mark('Pending', 'neutral', 'ring'),
  running: mark('Running', 'running', 'spinner'),
  stopped: mark('Stopped', 'suspended', 'pause'),
  passed: mark('Passed', 'success', 'tick'),
  failed: mark('Failed', 'failure', 'cross'),
};

/** In the order in which they need attention. */
export const APPLICATION_STATES: Record<ApplicationView['state'], Mark> = {
  failed: mark('Failed', 'failure', 'cross'),
  held: mark('Held', 'warning', 'clock'),
  syncing: mark('Syncing', 'running', 'spinner'),
  verifying: mark('Verifying', 'running', 'eye'),
  pending: mark('Pending', 'neutral', 'ring'),
  idle: mark('Idle', 'neutral', 'ring'),
  passed: mark('Passed', 'success', 'tick'),
  dropped: mark('Dropped', 'neutral', 'dash'),
};

export const SYNC_TONES: Record<ApplicationView['sync'], Tone> = {
  Synced: 'success',
  OutOfSync: 'warning',
  Unknown: 'neutral',
};

export const HEALTH_TONES: Record<ApplicationView['health'], Tone> = {
  Healthy: 'success',
  Suspended: 'suspended',
  Progressing: 'running',
  Missing: 'warning',
  Degraded: 'failure',
  Unknown: 'neutral',
};

/** The backend may be newer than the tab. A state that the tab does not know keeps its own name. */
export function markOf<State extends string>(marks: Record<State, Mark>, state: State): Mark {
  return state in marks ? marks[state] : mark(state, 'neutral', 'info');
}
