import * as React from 'react';
import type { WaveView } from '../../server/contract/set-view';
import { isAtGate } from '../present/gates';
import { applicationMark, waveMark, type State, type Tone } from '../present/marks';
import { takesPart, tally } from '../present/tally';

const MOST_SEGMENTS = 12;

/** A segment per wave, or one for all if they are many. It only pictures counts that are given in words nearby. */
export function ProgressBar({ waves, inRollback }: { waves: WaveView[]; inRollback: boolean }): React.ReactElement {
  const parts = waves.map(({ applications }) => applications.filter(takesPart));
  const toneOf = (state: State, index: number): Tone => {
    const wave = parts.length > MOST_SEGMENTS ? undefined : waves[index];
    return (state === 'passed' && wave && isHeldAtGate(wave) ? waveMark(wave) : applicationMark(state, inRollback))
      .tone;
  };
  return (
    <div className="waves-bar" aria-hidden>
      {(parts.length > MOST_SEGMENTS ? [parts.flat()] : parts).map((applications, index) => (
        <div key={index}>
          {tally(applications)
            .sort(([a], [b]) => position(a) - position(b))
            .map(([state, amount]) => (
              <span key={state} className={`waves-tone--${toneOf(state, index)}`} style={{ flexGrow: amount }} />
            ))}
        </div>
      ))}
    </div>
  );
}

/** Its members may all have passed, and yet it has not. */
function isHeldAtGate(wave: WaveView): boolean {
  return isAtGate(wave) || wave.checks.some(({ state }) => state === 'failed');
}

/** What is done fills the bar from the left. */
function position(state: string): number {
  return Number(state !== 'passed');
}
