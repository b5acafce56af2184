import * as React from 'react';
import type { ApplicationView } from '../../../server/contract/set-view';
import { matching, type Filter } from '../../present/filter';
import { count } from '../../present/format';
import { applicationMark, type State } from '../../present/marks';
import { tally } from '../../present/tally';
import { FleetContext } from '../fleet-context';
import { Status } from '../icon';
import { Search } from '../search';

interface FilterBarProps {
  applications: ApplicationView[];
  filter: Filter;
  onChange: (filter: Filter) => void;
}

export function FilterBar({ applications, filter, onChange }: FilterBarProps): React.ReactElement {
  const { inRollback, ownSet } = React.useContext(FleetContext);
  const counts = new Map(tally(matching(applications, { ...filter, state: undefined })));
  // The chosen state stays when its last Application has moved on, or it could not be turned off.
  if (filter.state && !counts.has(filter.state)) counts.set(filter.state, 0);
  const toggle = (state: State): void => onChange({ ...filter, state: state === filter.state ? undefined : state });
  return (
    <div className="waves-filters">
      <Search label="Search by name or cluster" text={filter.text} onChange={(text) => onChange({ ...filter, text })} />
      {(ownSet ?? filter.set) !== undefined && (
        <div className="waves-chips">
          <button
            type="button"
            aria-pressed={filter.set !== undefined}
            onClick={() => onChange({ ...filter, set: filter.set === undefined ? ownSet : undefined })}
          >
            Only this set
          </button>
        </div>
      )}
      <div className="waves-chips" role="group" aria-label="Filter by state">
        {[...counts].map(([state, amount]) => (
          <button key={state} type="button" aria-pressed={state === filter.state} onClick={() => toggle(state)}>
            <Status mark={applicationMark(state, inRollback)} /> <strong>{count(amount)}</strong>
          </button>
        ))}
      </div>
    </div>
  );
}
