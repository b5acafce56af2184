import * as React from 'react';
import type { WaveView } from '../../server/view/view';
import { applicationMark } from '../present/marks';
import { takesPart, tally } from '../present/tally';

const MOST_SEGMENTS = 12;

/** A segment per wave, or one for all if they are many. It only pictures counts that are given in words nearby. */
export function ProgressBar({ waves, inRollback }: { waves: WaveView[]; inRollback: boolean }): React.ReactElement {
  const parts = waves.map(({ applications }) => applications.filter(takesPart));
  return (
    <div className="waves-bar" aria-hidden>
      {(parts.length > MOST_SEGMENTS ? [parts.flat()] : parts).map((applications, index) => (
        <div key={index}>
          {tally(applications)
            .sort(([a], [b]) => position(a) - position(b))
            .map(([state, amount]) => (
              <span
                key={state}
                className={`waves-tone--${applicationMark(state, inRollback).tone}`}
                style={{ flexGrow: amount }}
              />
            ))}
        </div>
      ))}
    </div>
  );
}

/** What is done fills the bar from the left. */
function position(state: string): number {
  return Number(state !== 'passed');
}
