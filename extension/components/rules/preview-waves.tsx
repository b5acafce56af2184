import * as React from 'react';
import type { PreviewView } from '../../../server/contract/preview';
import { count, pace, plural } from '../../present/format';
import { gateLines } from '../../present/gates';
import { causesOf } from '../../present/left-out';
import { GATES } from '../../present/marks';
import { movesOf, type Layout } from '../../present/moves';
import { Status } from '../icon';

/** Of all waves together, and of one. */
const MOST_NAMES = 300;
const MOST_NAMES_OF_A_WAVE = 12;

type Placements = PreviewView['leftOut'];

interface PreviewWavesProps {
  preview: PreviewView;
  present?: Layout;
  set: string;
}

export function PreviewWaves({ preview, present, set }: PreviewWavesProps): React.ReactElement {
  const { group, waves, leftOut, hidden } = preview;
  const ownSet = group && set;
  const moves = React.useMemo(() => movesOf(present ?? preview, preview), [present, preview]);
  const room = Math.min(MOST_NAMES_OF_A_WAVE, Math.ceil(MOST_NAMES / (waves.length + 1)));
  if (preview.diagnostics.some(({ severity }) => severity === 'error')) {
    return <p className="waves-box waves-empty">These rules would start nothing until the error is mended.</p>;
  }
  if (!preview.managed) {
    return <p className="waves-box waves-empty">With neither a rule nor a policy, the set is not managed.</p>;
  }
  return (
    <>
      {group && (
        <p className="waves-muted">
          Planned with the group {group.name}: {plural(group.sets.length, 'set')}. This set’s Applications have a folded
          corner.
        </p>
      )}
      <ol className="waves-column" aria-label="Previewed waves">
        {waves.map((wave, index) => (
          <li key={wave.weight} className="waves-box waves-previewed" aria-label={`Wave ${index + 1}: ${wave.name}`}>
            <div className="waves-line">
              <strong>
                <span className="waves-number">{index + 1}</span> {wave.name}
              </strong>
              {wave.approval && <Status mark={GATES.required} />}
            </div>
            <p className="waves-muted">
              {plural(wave.applications.length, 'Application')}. {pace(wave, wave.applications.length)}.
              {wave.maxFailures > 0 && ` ${plural(wave.maxFailures, 'failure')} allowed.`}
            </p>
            <Gates lines={gateLines(wave)} />
            <Names placements={wave.applications} ownSet={ownSet} moves={moves} room={room} />
          </li>
        ))}
      </ol>
      {leftOut.length > 0 && (
        <div className="waves-box waves-previewed" role="group" aria-label="Left out">
          <strong>Left out</strong>
          <p className="waves-muted">
            {plural(leftOut.length, 'Application')}, not synced. {causesOf(leftOut)}
          </p>
          <Names placements={leftOut} ownSet={ownSet} moves={moves} room={room} />
        </div>
      )}
      {moves.size > 0 && <p className="waves-muted">{plural(moves.size, 'Application')} would move.</p>}
      {hidden > 0 && (
        <p className="waves-muted">
          This leaves out {plural(hidden, 'Application')}{' '}
          {group ? 'of sets that you may not see in full' : 'that you may not see'}.
        </p>
      )}
    </>
  );
}

function Gates({ lines }: { lines: [string, string][] }): React.ReactElement | null {
  if (lines.length === 0) return null;
  return (
    <dl className="waves-pairs">
      {lines.map(([when, text]) => (
        <React.Fragment key={when}>
          <dt>{when}</dt>
          <dd>{text}</dd>
        </React.Fragment>
      ))}
    </dl>
  );
}

interface NamesProps {
  placements: Placements;
  ownSet?: string;
  moves: Map<string, string>;
  room: number;
}

/** Those that would move come first, and then this set's own. */
function Names({ placements, ownSet, moves, room }: NamesProps): React.ReactElement {
  const rank = ({ name, set }: Placements[number]): number => (moves.has(name) ? 0 : set === ownSet ? 1 : 2);
  const sorted = [...placements].sort((a, b) => rank(a) - rank(b));
  return (
    <ul className="waves-names">
      {sorted.slice(0, room).map(({ name, set, placedBy }) => (
        <li
          key={name}
          className={`${moves.has(name) ? 'waves-names-moved' : ''}${set === ownSet ? ' waves-own' : ''}`}
          title={`Placed by ${placedBy}`}
        >
          {moves.has(name) ? `${name} (${moves.get(name) ?? ''})` : name}
          {ownSet !== undefined && set !== ownSet && <span className="waves-muted"> of {set}</span>}
        </li>
      ))}
      {sorted.length > room && <li className="waves-names-rest">and {count(sorted.length - room)} more</li>}
    </ul>
  );
}
