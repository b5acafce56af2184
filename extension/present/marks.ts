/** How each state looks. A colour never stands alone: it comes with a shape and a word. */
import type { ApplicationView, CheckView, RolloutView, SetView, WaveView } from '../../server/contract/set-view';
import { count, shortRevision } from './format';
import { isAtGate } from './gates';
import type { Shape } from './shapes';

export type Tone = 'success' | 'running' | 'warning' | 'failure' | 'suspended' | 'neutral';

export interface Mark {
  label: string;
  tone: Tone;
  shape: Shape;
}

export const mark = (label: string, tone: Tone, shape: Shape): Mark => ({ label, tone, shape });

export const PHASES: Record<SetView['phase'], Mark> = {
  Preparing: mark('Preparing', 'running', 'spinner'),
  Running: mark('Running', 'running', 'spinner'),
  Waiting: mark('Waiting', 'warning', 'clock'),
  Paused: mark('Paused', 'suspended', 'pause'),
  RollingBack: mark('Rolling back', 'running', 'undo'),
  Succeeded: mark('Succeeded', 'success', 'tick'),
  Incomplete: mark('Incomplete', 'warning', 'alert'),
  Failed: mark('Failed', 'failure', 'cross'),
  Aborted: mark('Aborted', 'failure', 'stop'),
  Superseded: mark('Superseded', 'neutral', 'skip'),
  RolledBack: mark('Rolled back', 'suspended', 'undo'),
  Promoted: mark('Promoted', 'suspended', 'up'),
  Unmanaged: mark('Not managed', 'neutral', 'dash'),
  Invalid: mark('Invalid rules', 'failure', 'alert'),
  Observing: mark('Observing', 'neutral', 'eye'),
  Idle: mark('Idle', 'neutral', 'ring'),
  Deleting: mark('Deleting', 'warning', 'clock'),
};

export const WAVE_STATES: Record<WaveView['state'], Mark> = {
  idle: mark('Idle', 'neutral', 'ring'),
  pending: mark('Pending', 'neutral', 'ring'),
  waiting: mark('Waiting', 'warning', 'clock'),
  running: mark('Running', 'running', 'spinner'),
  stopped: mark('Stopped', 'suspended', 'pause'),
  passed: mark('Passed', 'success', 'tick'),
  failed: mark('Failed', 'failure', 'cross'),
  missed: mark('Did not arrive', 'warning', 'alert'),
  empty: mark('Empty', 'neutral', 'dash'),
};

export const GATES: Record<WaveView['approval'], Mark> = {
  none: mark('No approval needed', 'neutral', 'onward'),
  required: mark('Needs approval', 'neutral', 'locked'),
  awaited: mark('Waiting for approval', 'warning', 'locked'),
  given: mark('Approved', 'success', 'unlocked'),
};

const CHECK_STATES: Record<CheckView['state'], Mark> = {
  idle: mark('Not asked', 'neutral', 'ring'),
  asking: mark('Asking', 'running', 'spinner'),
  passed: mark('Passed', 'success', 'tick'),
  failed: mark('Failed', 'failure', 'cross'),
};

export const ANSWERS: Record<NonNullable<CheckView['last']>['outcome'], Mark> = {
  pass: mark('Pass', 'success', 'tick'),
  fail: mark('Fail', 'failure', 'cross'),
  pending: mark('Not yet', 'running', 'clock'),
  error: mark('Error', 'warning', 'alert'),
};

export const PINNED = mark('Pinned', 'suspended', 'pin');

export const BAKING = mark('Baking', 'running', 'hourglass');

/** The API calls an Application pending also where its turn never came. */
export type State = ApplicationView['state'] | 'unreached' | 'interrupted';

export function stateOf({ state, reason, synced }: ApplicationView): State {
  if (state !== 'pending' || reason?.code !== 'NotReached') return state;
  return synced ? 'interrupted' : 'unreached';
}

/** In the order in which they need attention. */
export const APPLICATION_STATES: Record<State, Mark> = {
  failed: mark('Failed', 'failure', 'cross'),
  left: mark('Not rolled back', 'warning', 'alert'),
  interrupted: mark('Synced, not passed', 'warning', 'alert'),
  waiting: mark('Waiting', 'warning', 'clock'),
  syncing: mark('Syncing', 'running', 'spinner'),
  verifying: mark('Verifying', 'running', 'eye'),
  held: mark('Held', 'suspended', 'pause'),
  deferred: mark('Deferred', 'suspended', 'later'),
  skipped: mark('Skipped', 'neutral', 'skip'),
  pending: mark('Pending', 'neutral', 'ring'),
  unreached: mark('Not reached', 'neutral', 'dash'),
  idle: mark('Idle', 'neutral', 'ring'),
  passed: mark('Passed', 'success', 'tick'),
  dropped: mark('Dropped', 'neutral', 'dash'),
};

export const SYNC_STATES: Record<ApplicationView['sync'], Mark> = {
  Synced: mark('Synced', 'success', 'tick'),
  OutOfSync: mark('OutOfSync', 'warning', 'up'),
  Unknown: mark('Unknown', 'neutral', 'question'),
};

export const HEALTH_STATES: Record<ApplicationView['health'], Mark> = {
  Healthy: mark('Healthy', 'success', 'heart'),
  Suspended: mark('Suspended', 'suspended', 'pause'),
  Progressing: mark('Progressing', 'running', 'spinner'),
  Missing: mark('Missing', 'warning', 'ghost'),
  Degraded: mark('Degraded', 'failure', 'brokenHeart'),
  Unknown: mark('Unknown', 'neutral', 'question'),
};

/** The backend may be newer than the tab. A state that the tab does not know keeps its own name. */
export function markOf<State extends string>(marks: Record<State, Mark>, state: State): Mark {
  return state in marks ? marks[state] : mark(state, 'neutral', 'info');
}

/** A rejection is stored as an abort, but pauses nothing and is no mishap. */
export function phaseMark(of: Pick<SetView | RolloutView, 'phase' | 'reason'> & Pick<SetView, 'behind'>): Mark {
  const { phase, reason, behind } = of;
  if (phase === 'Succeeded' && behind) return mark(`${count(behind)} behind`, 'warning', 'alert');
  return phase === 'Aborted' && reason.code === 'RejectedBy'
    ? mark('Rejected', 'suspended', 'stop')
    : markOf(PHASES, phase);
}

/** What passes in a rollback must not look like a change that has gone out. */
export function applicationMark(state: State, inRollback = false): Mark {
  return inRollback && state === 'passed' ? PHASES.RolledBack : markOf(APPLICATION_STATES, state);
}

/** A check that had no verdict when its wave stopped is asked no more. */
export function checkMark({ state }: CheckView, wave: WaveView): Mark {
  const isCutShort = state === 'asking' && wave.state !== 'running' && wave.state !== 'waiting';
  return isCutShort ? mark('No verdict', 'neutral', 'dash') : markOf(CHECK_STATES, state);
}

export function stopMarks({ paused, pinned }: Pick<WaveView, 'paused' | 'pinned'>): Mark[] {
  const at = pinned?.revision ? ` at ${shortRevision(pinned.revision)}` : '';
  return [...(paused ? [PHASES.Paused] : []), ...(pinned ? [{ ...PINNED, label: PINNED.label + at }] : [])];
}

/** A running wave says which of its gates it is at. */
export function waveMark(
  wave: Pick<WaveView, 'state' | 'behind' | 'bakeEndsAt' | 'checks' | 'applications'>,
  inRollback = false,
): Mark {
  if (wave.state === 'pending' && wave.applications.some((each) => stateOf(each) === 'unreached'))
    return APPLICATION_STATES.unreached;
  if (inRollback && wave.state === 'passed') return PHASES.RolledBack;
  if (inRollback && wave.state === 'running') return PHASES.RollingBack;
  if (isAtGate(wave)) return wave.bakeEndsAt ? BAKING : mark('Checking', 'running', 'spinner');
  if (wave.state === 'passed' && wave.behind > 0) return mark(`Passed, ${wave.behind} behind`, 'warning', 'tick');
  return markOf(WAVE_STATES, wave.state);
}
