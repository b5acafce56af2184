import * as React from 'react';
import type { Client } from '../../server/client/client';
import { History } from '../components/history/history';
import { Loading } from '../components/notice';
import { TroubleNotice } from '../components/trouble-notice';
import { useFeed } from '../hooks/use-feed';

/** `isTroubleKnown`: the top of the tab tells of it already. */
export function HistoryPanel(props: { client: Client; isTroubleKnown: boolean }): React.ReactElement {
  const [{ value, trouble, confirmedAt }] = useFeed(props.client.history);
  return (
    <>
      {trouble && !props.isTroubleKnown && <TroubleNotice trouble={trouble} confirmedAt={confirmedAt} />}
      {value ? <History history={value} /> : !trouble && <Loading what="the history" />}
    </>
  );
}
