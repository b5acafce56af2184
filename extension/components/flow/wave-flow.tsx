import * as React from 'react';
import type { DependencyView } from '../../../server/contract/set-view';
import { useWidth } from '../../hooks/use-width';
import type { Filter } from '../../present/filter';
import { count } from '../../present/format';
import { waveMark } from '../../present/marks';
import { markOfAll } from '../../present/relations';
import { firstInWindow, presentWave, wavesThatFit } from '../../present/wave-window';
import { Button } from '../button';
import { FleetContext } from '../fleet-context';
import { Dependencies } from './dependencies';
import { Wave, type PlacedWave } from './wave';
import { WaveIndex, type Step } from './wave-index';

/** Beyond this many, a number has to do for a wave's name in the index. */
const MOST_NAMED = 12;

interface WaveFlowProps {
  waves: PlacedWave[];
  /** Another one turns each wave back to its first page. */
  filter: Filter;
  dependencies: DependencyView[];
  /** The rollout has yet to get past its dependencies. */
  isAtStart: boolean;
  reversed: boolean;
}

/** As many steps as fit, from left to right. The window follows the rollout until the user chooses one. */
export function WaveFlow({ waves, filter, dependencies, isAtStart, reversed }: WaveFlowProps): React.ReactElement {
  const { own, ownSet, inRollback } = React.useContext(FleetContext);
  const element = React.useRef<HTMLDivElement>(null);
  const room = wavesThatFit(useWidth(element));
  const [chosenKey, choose] = React.useState<Step['key'] | undefined>(
    () => waves.find(({ matches }) => matches.some(({ name }) => name === own))?.wave.weight,
  );
  const stepOf = (placed: PlacedWave): Step & { placed?: PlacedWave } => {
    const { wave, index } = placed;
    return {
      key: wave.weight,
      placed,
      mark: waveMark(wave, inRollback && !wave.rollout),
      title: `${reversed ? 'Step' : 'Wave'} ${count(index + 1)}: ${wave.name}`,
      text: waves.length > MOST_NAMED ? count(index + 1) : wave.name,
      hasOwn: ownSet !== undefined && wave.applications.some(({ set }) => set === ownSet),
    };
  };
  const before = { key: 'dependencies', mark: markOfAll(dependencies), title: 'Dependencies', text: 'Dependencies' };
  const steps: ReturnType<typeof stepOf>[] = [...(dependencies.length > 0 ? [before] : []), ...waves.map(stepOf)];

  const present = isAtStart ? 0 : steps.length - waves.length + presentWave(waves.map(({ wave }) => wave));
  const chosen = steps.findIndex(({ key }) => key === chosenKey);
  const first = firstInWindow(chosen < 0 ? present : chosen, room, steps.length);
  const shown = steps.slice(first, first + room);
  return (
    <div ref={element} className="waves-stack">
      {steps.length > room && (
        <div className="waves-line">
          <WaveIndex steps={steps} shown={shown} onChoose={choose} />
          {chosen >= 0 && <Button onClick={() => choose(undefined)}>Follow the rollout</Button>}
        </div>
      )}
      <ol className="waves-flow" aria-label="Waves">
        {shown.map(({ key, placed }) =>
          placed ? (
            <Wave key={JSON.stringify([key, filter])} placed={placed} reversed={reversed} />
          ) : (
            <Dependencies key={key} dependencies={dependencies} />
          ),
        )}
      </ol>
    </div>
  );
}
