import * as React from 'react';
import type { WaveView } from '../../../server/contract/set-view';
import { stopMarks } from '../../present/marks';
import { Status } from '../icon';

/** That a wave is paused or pinned, which outlasts any rollout. */
export function WaveStops({ wave }: { wave: Pick<WaveView, 'paused' | 'pinned'> }): React.ReactElement | null {
  const marks = stopMarks(wave);
  if (marks.length === 0) return null;
  return (
    <p className="waves-stops">
      {marks.map((mark) => (
        <Status key={mark.shape} mark={mark} />
      ))}
    </p>
  );
}
