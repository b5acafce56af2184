import * as React from 'react';
import { count } from '../../present/format';
import { waveMark } from '../../present/marks';
import { Icon } from '../icon';
import { moveFocus } from '../roving';
import { FleetContext } from './fleet-context';
import type { PlacedWave } from './wave';

/** Beyond this many, a number has to do for the name. */
const MOST_NAMED = 12;

interface WaveIndexProps {
  waves: PlacedWave[];
  shown: PlacedWave[];
  reversed: boolean;
  onChoose: (weight: number) => void;
}

/** Every wave at a glance, for when they do not all fit side by side. */
export function WaveIndex({ waves, shown, reversed, onChoose }: WaveIndexProps): React.ReactElement {
  const { inRollback } = React.useContext(FleetContext);
  return (
    <div className="waves-index" role="group" aria-label="Go to a wave" onKeyDown={moveFocus}>
      {waves.map((placed) => {
        const { name, weight } = placed.wave;
        const { label, shape, tone } = waveMark(placed.wave, inRollback);
        const number = count(placed.index + 1);
        const title = `${reversed ? 'Step' : 'Wave'} ${number}: ${name}, ${label.toLowerCase()}`;
        return (
          <button
            key={weight}
            type="button"
            title={title}
            aria-label={title}
            aria-pressed={shown.includes(placed)}
            tabIndex={placed === shown[0] ? 0 : -1}
            onClick={() => onChoose(weight)}
          >
            <Icon shape={shape} tone={tone} />
            <span className="waves-clip">{waves.length > MOST_NAMED ? number : name}</span>
          </button>
        );
      })}
    </div>
  );
}
