import * as React from 'react';
import { useWidth } from '../../hooks/use-width';
import { firstInWindow, presentWave, wavesThatFit } from '../../present/wave-window';
import { Button } from '../button';
import { FleetContext } from './fleet-context';
import { Wave, type PlacedWave } from './wave';
import { WaveIndex } from './wave-index';

/** As many waves as fit, from left to right. The window follows the rollout until the user chooses a wave. */
export function WaveFlow({ waves, reversed }: { waves: PlacedWave[]; reversed: boolean }): React.ReactElement {
  const { own } = React.useContext(FleetContext);
  const element = React.useRef<HTMLDivElement>(null);
  const room = wavesThatFit(useWidth(element));
  const [chosenWeight, choose] = React.useState(
    () => waves.find(({ matches }) => matches.some(({ name }) => name === own))?.wave.weight,
  );
  const present = presentWave(waves.map(({ wave }) => wave));
  const chosen = waves.findIndex(({ wave }) => wave.weight === chosenWeight);
  const first = firstInWindow(chosen < 0 ? present : chosen, room, waves.length);
  const shown = waves.slice(first, first + room);
  return (
    <div ref={element} className="waves-stack">
      {waves.length > room && (
        <div className="waves-line">
          <WaveIndex waves={waves} shown={shown} reversed={reversed} onChoose={choose} />
          {chosen >= 0 && <Button onClick={() => choose(undefined)}>Follow the rollout</Button>}
        </div>
      )}
      <ol className="waves-flow" aria-label="Waves">
        {shown.map((placed) => (
          <Wave key={placed.wave.weight} placed={placed} reversed={reversed} />
        ))}
      </ol>
    </div>
  );
}
