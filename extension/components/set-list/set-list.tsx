import * as React from 'react';
import { keyOf } from '../../../server/client/target';
import type { SetList } from '../../../server/contract/set-list';
import { count, plural } from '../../present/format';
import { mark } from '../../present/marks';
import { Button } from '../button';
import { Status } from '../icon';
import { Notice, Prose } from '../notice';
import { Pager } from '../pager';
import { Search } from '../search';
import { SetRow } from './set-row';

export const SETS_PER_PAGE = 25;
/** The backend refuses a longer one. */
const LONGEST_SEARCH = 200;

export interface SetFilter {
  text: string;
  onlyNeedy: boolean;
  page: number;
}

export const FIRST_PAGE: SetFilter = { text: '', onlyNeedy: false, page: 0 };

const NEEDY = mark('Need a person', 'warning', 'alert');

interface SetListProps {
  list: SetList;
  filter: SetFilter;
  onFilter: (filter: SetFilter) => void;
}

export function SetListView({ list, filter, onFilter }: SetListProps): React.ReactElement {
  const { sets, offset, matching, total, needPerson, unread } = list;
  const narrow = (change: Partial<SetFilter>): void => onFilter({ ...filter, ...change, page: 0 });
  if (total === 0) {
    return (
      <div className="waves-box waves-empty">
        <p>There is no managed ApplicationSet that you may see.</p>
        <Prose text="A set is managed once it has the annotation `argocd-waves.io/syncset` or `argocd-waves.io/policy`." />
      </div>
    );
  }
  const isAllWell = filter.onlyNeedy && needPerson === 0 && unread === 0;
  return (
    <>
      <div className="waves-filters">
        <Search
          label="Search sets"
          text={filter.text}
          onChange={(text) => narrow({ text: text.slice(0, LONGEST_SEARCH) })}
        />
        <div className="waves-chips">
          <button
            type="button"
            aria-pressed={filter.onlyNeedy}
            onClick={() => narrow({ onlyNeedy: !filter.onlyNeedy })}
          >
            <Status mark={NEEDY} /> <strong>{count(needPerson)}</strong>
          </button>
        </div>
        <span role="status">
          {matching < total && `${count(matching)} of `}
          {plural(total, 'set')}
        </span>
      </div>
      {unread > 0 && (
        <Notice tone="running" shape="spinner" title={`The backend has yet to read ${plural(unread, 'set')}`}>
          <p>More may need a person than are shown.</p>
        </Notice>
      )}
      {sets.length > 0 ? (
        <div className="waves-box waves-sets">
          <ul aria-label="Sets">
            {sets.map((set) => (
              <SetRow key={keyOf(set)} set={set} />
            ))}
          </ul>
          <Pager
            what="sets"
            page={offset / SETS_PER_PAGE}
            size={SETS_PER_PAGE}
            total={matching}
            onTurn={(page) => onFilter({ ...filter, page })}
          />
        </div>
      ) : (
        <div className="waves-box waves-empty">
          <p>{isAllWell ? 'No set needs a person.' : 'No set matches.'}</p>
          <Button onClick={() => onFilter(FIRST_PAGE)}>Clear the filter</Button>
        </div>
      )}
    </>
  );
}
