import * as React from 'react';
import { createLister } from '../../server/client/client';
import type { Pace } from '../../server/client/feed';
import type { SetList } from '../../server/contract/set-list';
import { Loading } from '../components/notice';
import { FIRST_PAGE, SETS_PER_PAGE, SetListView } from '../components/set-list/set-list';
import { TroubleNotice } from '../components/trouble-notice';
import { useFeed } from '../hooks/use-feed';

const PACE: Pace = { usual: 2000, inTrouble: 5000 };

/** Every managed set that the user may see, kept up to date. The backend searches, sorts and pages. */
export function SetListPanel(): React.ReactElement {
  const [readerOf] = React.useState(() => createLister());
  const [filter, setFilter] = React.useState(FIRST_PAGE);
  const read = React.useMemo(() => {
    const { text: search, onlyNeedy, page } = filter;
    return readerOf({
      search,
      needsPerson: onlyNeedy ? 'true' : undefined,
      offset: page * SETS_PER_PAGE,
      limit: SETS_PER_PAGE,
    });
  }, [readerOf, filter]);
  const [{ value, trouble, confirmedAt }] = useFeed(read, PACE);

  // Until a new query is answered the last list stays, and the search field keeps the focus.
  const [last, setLast] = React.useState<SetList>();
  const list = value ?? (trouble ? undefined : last);
  if (list !== last) setLast(list);
  return (
    <>
      {trouble && <TroubleNotice trouble={trouble} confirmedAt={list && confirmedAt} />}
      {!list && !trouble && <Loading what="the sets" />}
      {list && (
        <div className={trouble ? 'waves-stack waves-stale' : 'waves-stack'}>
          <SetListView list={list} filter={filter} onFilter={setFilter} />
        </div>
      )}
    </>
  );
}
