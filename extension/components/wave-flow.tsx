import * as React from 'react';
import type { WaveView } from '../../server/view/view';
import { count } from '../present/format';
import { APPLICATION_STATES, markOf, WAVE_STATES } from '../present/marks';
import { tally } from '../present/tally';
import { ApplicationList } from './application-list';
import { Status } from './icon';

/** A wave with more cards takes most of the spare width, where they can stand side by side. */
const TALL = 4;

export function WaveFlow({ waves, namespace }: { waves: WaveView[]; namespace: string }): React.ReactElement {
  const flow = React.useRef<HTMLOListElement>(null);
  const current = waves.findIndex(({ state }) => state === 'running' || state === 'failed' || state === 'stopped');

  // With more waves than fit, the one that matters is brought into sight, sideways only.
  React.useEffect(() => {
    const wave = flow.current?.children[current];
    if (flow.current && wave instanceof HTMLElement) {
      flow.current.scrollLeft = wave.offsetLeft - (flow.current.clientWidth - wave.offsetWidth) / 2;
    }
  }, [current]);

  return (
    <ol className="waves-flow" aria-label="Waves" ref={flow}>
      {waves.map((wave, index) => (
        <Wave key={wave.weight} wave={wave} place={`Wave ${index + 1} of ${waves.length}`} namespace={namespace} />
      ))}
    </ol>
  );
}

function Wave({ wave, place, namespace }: { wave: WaveView; place: string; namespace: string }): React.ReactElement {
  const { name, weight, maxParallel, waitFor, applications } = wave;
  const mark = markOf(WAVE_STATES, wave.state);
  const counts = tally(applications).map(
    ([state, amount]) => `${count(amount)} ${markOf(APPLICATION_STATES, state).label.toLowerCase()}`,
  );
  const pace = maxParallel < applications.length ? `${count(maxParallel)} at a time` : 'all at once';
  return (
    <li className={applications.length > TALL ? 'waves-wave waves-wave--wide' : 'waves-wave'} aria-label={`${place}: ${name}`}>
      <div className={`waves-box waves-wave-head waves-tone--${mark.tone}`}>
        <div className="waves-line">
          <span className="waves-label">{place}</span>
          <Status mark={mark} />
        </div>
        <h3 title={name}>{name}</h3>
        <p className="waves-clip" title={counts.join(', ')}>
          {counts.join(', ') || 'No Applications'}
        </p>
        <p className="waves-muted waves-clip" title={`Weight ${weight}`}>
          {pace}, until {waitFor}
        </p>
      </div>
      <ApplicationList applications={applications} namespace={namespace} />
    </li>
  );
}
