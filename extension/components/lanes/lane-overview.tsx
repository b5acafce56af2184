import * as React from 'react';
import type { SetView } from '../../../server/contract/set-view';
import { count } from '../../present/format';
import { matchingRows, NO_LANE_FILTER, rowsOf, rowsPerPage, type LaneFilter } from '../../present/lanes/rows';
import { mark } from '../../present/marks';
import { Button } from '../button';
import { Dependencies } from '../flow/dependencies';
import { OutsideWaves } from '../flow/outside-waves';
import { SetNotices } from '../flow/set-notices';
import { Status } from '../icon';
import { Pager } from '../pager';
import { Search } from '../search';
import { LaneGrid } from './lane-grid';

const NEEDY = mark('Need a person', 'warning', 'alert');

interface LaneOverviewProps {
  view: SetView;
  filter: LaneFilter;
  /** The lane that the user has just come back from. */
  left?: string;
  onFilter: (filter: LaneFilter) => void;
  onChoose: (lane: string) => void;
}

/** All lanes of a set, a page at a time. */
export function LaneOverview({ view, filter, left, onFilter, onChoose }: LaneOverviewProps): React.ReactElement {
  const all = React.useMemo(() => rowsOf(view), [view]);
  const rows = matchingRows(all, filter);
  const size = rowsPerPage(view.waves.length);
  const page = Math.max(0, Math.min(filter.page, Math.ceil(rows.length / size) - 1));
  const narrow = (change: Partial<LaneFilter>): void => onFilter({ ...filter, ...change, page: 0 });
  return (
    <>
      <SetNotices view={view} />
      <div className="waves-filters">
        <Search label="Search lanes" text={filter.text} onChange={(text) => narrow({ text })} />
        <div className="waves-chips">
          <button
            type="button"
            aria-pressed={filter.onlyNeedy}
            onClick={() => narrow({ onlyNeedy: !filter.onlyNeedy })}
          >
            <Status mark={NEEDY} /> <strong>{count(all.filter(({ needsPerson }) => needsPerson).length)}</strong>
          </button>
        </div>
        <span className="waves-muted" role="status">
          {rows.length < all.length && `${count(rows.length)} of ${count(all.length)} lanes`}
        </span>
      </div>
      {rows.length > 0 ? (
        <div className="waves-box waves-lanes">
          <LaneGrid
            waves={view.waves}
            rows={rows.slice(page * size, (page + 1) * size)}
            left={left}
            onChoose={onChoose}
          />
          <Pager
            what="lanes"
            page={page}
            size={size}
            total={rows.length}
            onTurn={(to) => onFilter({ ...filter, page: to })}
          />
        </div>
      ) : (
        <div className="waves-box waves-empty">
          <p>{all.length > 0 ? 'No lane matches.' : 'There are no lanes to show.'}</p>
          {all.length > 0 && <Button onClick={() => onFilter(NO_LANE_FILTER)}>Clear the filter</Button>}
        </div>
      )}
      {view.dependencies.length > 0 && (
        <ol className="waves-flow" aria-label="Before the waves">
          <Dependencies dependencies={view.dependencies} />
        </ol>
      )}
      <OutsideWaves newcomers={view.newcomers} leftOut={view.leftOut} />
    </>
  );
}
