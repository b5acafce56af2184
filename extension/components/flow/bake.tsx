import * as React from 'react';
import type { WaveView } from '../../../server/contract/set-view';
import { useNow } from '../../hooks/use-now';
import { duration, moment } from '../../present/format';
import { bakeLeft, bakeLength } from '../../present/gates';
import { BAKING, WAVE_STATES } from '../../present/marks';
import { FleetContext } from '../fleet-context';
import { Status } from '../icon';

export function Bake({ wave }: { wave: WaveView }): React.ReactElement {
  const { bakeSeconds, bakeEndsAt, state, applications } = wave;
  const { inRollback } = React.useContext(FleetContext);
  // A wave passes without its bake in a rollback, and if it had nothing to sync.
  const hasBaked = !inRollback && state === 'passed' && applications.some(({ synced }) => synced);
  return (
    <li aria-label="Bake">
      <div className="waves-line">
        <span className="waves-clip">
          <strong>Bake</strong> <span className="waves-muted">for {bakeLength(bakeSeconds)}</span>
        </span>
        {bakeEndsAt ? <Status mark={BAKING} /> : hasBaked && <Status mark={WAVE_STATES.passed} />}
      </div>
      {bakeEndsAt && <Countdown endsAt={bakeEndsAt} seconds={bakeSeconds} />}
    </li>
  );
}

function Countdown({ endsAt, seconds }: { endsAt: string; seconds: number }): React.ReactElement {
  const left = bakeLeft(endsAt, seconds, useNow());
  return (
    <div className="waves-line" title={`Ends ${moment(endsAt)}`}>
      <div className="waves-meter" aria-hidden>
        <span style={{ width: `${100 - left / (10 * seconds)}%` }} />
      </div>
      <span role="timer">{left > 0 ? `${duration(Math.ceil(left / 1000) * 1000)} left` : 'Time is up'}</span>
    </div>
  );
}
