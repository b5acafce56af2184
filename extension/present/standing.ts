import { ADVICE } from '../../server/client/advice';
import type { Feed } from '../../server/client/feed';
import type { SetView } from '../../server/contract/set-view';
import { sentenceOf } from './format';
import { isAtGate } from './gates';
import { findOpen } from './open-rollouts';
import { laneOf, narrowedTo } from './lane-view';
import { laneTitle } from './lane-names';
import { applicationMark, mark, phaseMark, PHASES, PINNED, stateOf, WAVE_STATES, waveMark, type Mark } from './marks';
import { isReversed, isRollback, outrunsPause, placeOf } from './rollback';

/** Where one Application stands, in the little room that its status panel has. */
export interface Standing {
  mark: Mark;
  summary: string;
  detail: string;
}

const UNAVAILABLE = { mark: mark('Unavailable', 'neutral', 'question'), summary: 'See why' };

export const UNDRAWABLE: Standing = { ...UNAVAILABLE, detail: 'The backend’s answer could not be drawn.' };

export function standingIn({ value, trouble }: Feed<SetView>, name: string): Standing {
  const detail = trouble && `${ADVICE[trouble.kind].title}.`;
  if (!value) {
    return detail
      ? { ...UNAVAILABLE, detail }
      : { mark: mark('Loading', 'neutral', 'spinner'), summary: '', detail: '' };
  }
  const lane = laneOf(value, name);
  const own = standingOf(narrowedTo(value, lane), name);
  const standing = lane === undefined ? own : { ...own, detail: `Lane ${laneTitle(lane)}. ${own.detail}` };
  return detail ? { ...standing, mark: mark('Stale', 'neutral', 'clock'), detail } : standing;
}

function standingOf(view: SetView, name: string): Standing {
  const index = view.waves.findIndex(({ applications }) => applications.some((each) => each.name === name));
  const wave = view.waves[index];
  const application = wave?.applications.find((each) => each.name === name);
  const phase = phaseMark(view);
  if (!wave || !application) {
    const leftOut = view.leftOut.find((each) => each.name === name);
    const apart = leftOut ?? view.newcomers.find((each) => each.name === name);
    const detail = sentenceOf(apart?.reason ?? view.reason);
    if (!apart) return { mark: phase, summary: `ApplicationSet ${view.name}`, detail };
    return { mark: mark(leftOut ? 'Left out' : 'Newcomer', 'neutral', 'dash'), summary: 'In no wave', detail };
  }

  const place = isReversed(view) ? `Rollback, ${placeOf(view, index).toLowerCase()}` : placeOf(view, index);
  const detail = sentenceOf(application.reason ?? view.reason);
  const isUnderWay = ['syncing', 'verifying', 'failed'].includes(application.state);
  const stop = isUnderWay ? undefined : wave.pinned ? PINNED : wave.paused ? PHASES.Paused : undefined;
  if (stop || application.state === 'idle') return { mark: stop ?? phase, summary: `${place}: ${wave.name}`, detail };
  if (wave.approval === 'awaited' && ['pending', 'waiting'].includes(application.state)) {
    return { mark: WAVE_STATES.waiting, summary: `${place}: waiting for approval`, detail };
  }
  const own = applicationMark(stateOf(application), isRollback(view) && !application.rollout);
  if (isAtGate(wave) && ['pending', 'verifying', 'passed'].includes(application.state)) {
    return { mark: own, summary: `${place}: ${waveMark(wave).label.toLowerCase()}`, detail };
  }
  const isStopped = view.paused && !outrunsPause(view);
  const hasEnded = view.rollout?.endedAt !== undefined && !findOpen(view, application.rollout);
  const isHeldUp = application.state === 'pending' && (isStopped || hasEnded);
  const words = isHeldUp ? (isStopped ? 'paused' : 'not reached') : own.label.toLowerCase();
  return { mark: own, summary: `${place}: ${words}`, detail };
}
