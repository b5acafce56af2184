import * as React from 'react';
import type { WaveView } from '../../server/view/view';
import { APPLICATION_STATES, markOf } from '../present/marks';
import { takesPart, tally } from '../present/tally';

/** A segment per wave. It only pictures the counts that are given in words nearby. */
export const ProgressBar = React.memo(function ProgressBar({ waves }: { waves: WaveView[] }) {
  return (
    <div className="waves-bar" aria-hidden="true">
      {waves.map(({ weight, applications }) => (
        <div key={weight}>
          {tally(applications.filter(takesPart))
            .sort(([a], [b]) => position(a) - position(b))
            .map(([state, amount]) => (
              <span
                key={state}
                className={`waves-tone--${markOf(APPLICATION_STATES, state).tone}`}
                style={{ flexGrow: amount }}
              />
            ))}
        </div>
      ))}
    </div>
  );
});

/** What is done fills the bar from the left. */
function position(state: string): number {
  return Number(state !== 'passed');
}
