import * as React from 'react';
import type { CheckView, WaveView } from '../../../server/contract/set-view';
import { mostUrgent } from '../../present/gates';
import { Bake } from './bake';
import { Check } from './check';

const AT_FIRST = 4;

/** What follows a wave's approval, in the order in which it comes. */
export function WaveGates({ wave }: { wave: WaveView }): React.ReactElement | null {
  const { checks, bakeSeconds } = wave;
  const [showsAll, setShowsAll] = React.useState(false);
  if (checks.length === 0 && bakeSeconds === 0) return null;
  const shown = showsAll ? checks : mostUrgent(checks, AT_FIRST);
  const those = (when: CheckView['when']): React.ReactElement[] =>
    shown
      .filter((check) => check.when === when)
      .map((check) => <Check key={checks.indexOf(check)} check={check} wave={wave} />);
  const bake = bakeSeconds > 0 ? [<Bake key="bake" wave={wave} />] : [];
  return (
    <div className="waves-box waves-gates">
      <Stage title="Before the syncs" gates={those('before')} />
      <Stage title="After the syncs" gates={[...bake, ...those('after')]} />
      {checks.length > AT_FIRST && (
        <button type="button" className="waves-link" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? 'Show fewer checks' : `Show all ${checks.length} checks`}
        </button>
      )}
    </div>
  );
}

function Stage({ title, gates }: { title: string; gates: React.ReactElement[] }): React.ReactElement | null {
  if (gates.length === 0) return null;
  return (
    <div>
      <p className="waves-label">{title}</p>
      <ul aria-label={title}>{gates}</ul>
    </div>
  );
}
