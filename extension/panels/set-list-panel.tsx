import * as React from 'react';
import { createLister } from '../../server/client/client';
import type { Feed, Pace } from '../../server/client/feed';
import { isOutage } from '../../server/client/trouble';
import type { SetList } from '../../server/contract/set-list';
import { Loading } from '../components/notice';
import { FIRST_PAGE, SETS_PER_PAGE, SetListView, type SetFilter } from '../components/set-list/set-list';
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
  const [feed] = useFeed(read, PACE);

  // Until a new query is answered the last list stays, and the search field keeps the focus.
  const [before, setBefore] = React.useState<Feed<SetList>>({});
  const isAnswered = feed.value !== undefined || (feed.trouble !== undefined && !isOutage(feed.trouble));
  const {
    value: list,
    trouble,
    confirmedAt,
  } = isAnswered ? feed : { ...before, trouble: feed.trouble ?? before.trouble };
  const ask = (next: SetFilter): void => {
    setBefore({ value: list, trouble, confirmedAt: confirmedAt ?? Date.now() });
    setFilter(next);
  };
  return (
    <>
      {trouble && <TroubleNotice trouble={trouble} confirmedAt={list && confirmedAt} />}
      {!list && !trouble && <Loading what="the sets" />}
      {list && (
        <div className={trouble ? 'waves-stack waves-stale' : 'waves-stack'}>
          <SetListView list={list} filter={filter} onFilter={ask} />
        </div>
      )}
    </>
  );
}
