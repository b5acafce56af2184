import * as React from 'react';
import type { WaveView } from '../../../server/contract/set-view';
import { sentenceOf } from '../../present/format';
import { cellOf } from '../../present/lanes/cell';
import { laneTitle } from '../../present/lane-names';
import type { LaneRow } from '../../present/lanes/rows';
import { phaseMark, PHASES } from '../../present/marks';
import { WaveActionsButton } from '../flow/wave-actions';
import { WaveStops } from '../flow/wave-stops';
import { Status } from '../icon';
import { moveFocus } from '../roving';

interface LaneGridProps {
  waves: WaveView[];
  rows: LaneRow[];
  /** The lane that the user has just come back from, which gets the focus again. */
  left?: string;
  onChoose: (lane: string) => void;
}

/** A table, so that a screen reader tells each cell's lane and wave. Its lanes are one stop of the Tab key. */
export function LaneGrid({ waves, rows, left, onChoose }: LaneGridProps): React.ReactElement {
  const body = React.useRef<HTMLTableSectionElement>(null);
  const [focused, setFocused] = React.useState(left);
  const tabStop = rows.find(({ lane }) => lane.name === focused) ?? rows[0];
  React.useEffect(() => {
    // The grid also comes back when a search matches again, and must then leave the focus in the field.
    if (left !== undefined && !(document.activeElement instanceof HTMLInputElement))
      body.current?.querySelector<HTMLElement>('[tabindex="0"]')?.focus();
  }, [left]);
  return (
    <div className="waves-scroll" role="region" aria-label="Lanes" tabIndex={0}>
      <table aria-label="Lanes by waves">
        <thead>
          <tr>
            <th scope="col">Lane</th>
            {waves.map((wave) => (
              <th key={wave.weight} scope="col" aria-label={wave.paused ? `${wave.name}, paused` : wave.name}>
                <div className="waves-line">
                  <span className="waves-clip" title={wave.name}>
                    {wave.name}
                  </span>
                  <WaveActionsButton wave={wave} />
                </div>
                <WaveStops wave={wave} />
              </th>
            ))}
          </tr>
        </thead>
        <tbody ref={body} onKeyDown={(event) => moveFocus(event, 1)}>
          {rows.map((row) => {
            const { name, phase, reason, paused } = row.lane;
            const mark = phaseMark(row.lane);
            return (
              <tr key={name} className={`waves-tone--${mark.tone}`}>
                <th scope="row">
                  <div className="waves-lane-name">
                    <button
                      type="button"
                      className="waves-link waves-clip"
                      title={laneTitle(name)}
                      tabIndex={row === tabStop ? 0 : -1}
                      onFocus={() => setFocused(name)}
                      onClick={() => onChoose(name)}
                    >
                      {laneTitle(name)}
                    </button>{' '}
                    <Status mark={mark} /> {paused && phase !== 'Paused' && <Status mark={PHASES.Paused} />}
                  </div>{' '}
                  {(row.needsPerson || phase === 'Waiting') && (
                    <p className="waves-muted" title={sentenceOf(reason)}>
                      {sentenceOf(reason)}
                    </p>
                  )}
                </th>
                {waves.map((wave) => (
                  <LaneCell key={wave.weight} row={row} wave={wave} />
                ))}
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

function LaneCell({ row, wave }: { row: LaneRow; wave: WaveView }): React.ReactElement {
  const cell = cellOf(row, wave.weight);
  if (!cell) {
    return (
      <td className="waves-muted" data-wave={wave.name}>
        No Applications
      </td>
    );
  }
  const { mark, stops, runs, gets, queue } = cell;
  return (
    <td className={`waves-tone--${mark.tone}`} data-wave={wave.name}>
      <Status mark={mark} />{' '}
      <p className="waves-revision">
        {runs || (gets && 'none')}
        {gets && <span className="waves-muted">{` → ${gets}`}</span>}
      </p>{' '}
      {queue && <p className="waves-muted">{queue}</p>}
      <WaveStops wave={stops} />
    </td>
  );
}
