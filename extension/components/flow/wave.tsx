import * as React from 'react';
import { whoApproves } from '../../../server/contract/approvers';
import type { ApplicationView, WaveView } from '../../../server/contract/set-view';
import { count, pace } from '../../present/format';
import { budgetOf } from '../../present/gates';
import { applicationMark, GATES, markOf, waveMark } from '../../present/marks';
import { undoneTitle } from '../../present/rollback';
import { tally } from '../../present/tally';
import { ViewChanges } from '../changes/view-changes';
import { FleetContext } from '../fleet-context';
import { Icon, Status } from '../icon';
import { StoppedBy } from '../stopped-by';
import { ApplicationGroup } from './application-group';
import { Released } from '../released';
import { WaveActionsButton } from './wave-actions';
import { WaveGates } from './wave-gates';
import { WaveStops } from './wave-stops';

/** A wave with its place among all, and those of its Applications that the filter lets through. */
export interface PlacedWave {
  wave: WaveView;
  index: number;
  place: string;
  matches: ApplicationView[];
}

/** `reversed`: it is a step of a rollback, which has no gates. */
export function Wave({ placed, reversed }: { placed: PlacedWave; reversed: boolean }): React.ReactElement {
  const fleet = React.useContext(FleetContext);
  const { wave, place, matches } = placed;
  const inRollback = fleet.inRollback && !wave.rollout;
  const { name, applications, hidden, approval, approvers, approvedBy } = wave;
  const mark = waveMark(wave, inRollback);
  const budget = budgetOf(wave);
  const gate = markOf(GATES, approval);
  const by = approval === 'given' ? approvedBy : approvers && whoApproves(approvers);
  const gateLabel = by ? `${gate.label} by ${by}` : gate.label;
  const counts = tally(applications).map(([state, amount]) =>
    `${count(amount)} ${applicationMark(state, inRollback).label.toLowerCase()}`.replaceAll(' ', '\u00a0'),
  );
  const summary = [...counts, ...(hidden > 0 ? [`${count(hidden)}\u00a0hidden`] : [])].join(', ') || 'No Applications';
  return (
    <li className="waves-wave" aria-label={`${place}: ${name}`}>
      <div className={`waves-gate waves-gate--${approval}`} title={gateLabel}>
        <Icon shape={gate.shape} tone={gate.tone} />
      </div>
      <div className={`waves-box waves-wave-head waves-tone--${mark.tone}`}>
        <div className="waves-line">
          <span className="waves-label">{place}</span>
          <Status mark={mark} />
        </div>
        <div className="waves-line">
          <h2 className="waves-clip" title={`${name} (weight ${wave.weight})`}>
            {name}
          </h2>
          <WaveActionsButton wave={wave} />
        </div>
        <WaveStops wave={wave} />
        <StoppedBy stop={wave.pausedBy} />
        <StoppedBy stop={wave.pinnedBy} />
        <Released revisions={wave.released} />
        <p>
          {wave.rollout && `In ${undoneTitle(wave.rollout)}: `}
          {summary}
        </p>
        <p className="waves-muted">{pace(wave, applications.length + hidden)}</p>
        {budget && <p className="waves-muted">{budget}</p>}
        {!reversed && <p className={approval === 'awaited' ? 'waves-awaited' : 'waves-muted'}>{gateLabel}</p>}
        <ViewChanges weight={wave.weight} />
      </div>
      <div className="waves-column">
        <WaveGates wave={wave} />
        <ApplicationGroup applications={matches} />
      </div>
    </li>
  );
}
