import * as React from 'react';
import type { Read } from '../../server/client/client';
import type { HistoryView } from '../../server/contract/history';
import { History } from '../components/history/history';
import { Loading } from '../components/notice';
import { TroubleNotice } from '../components/trouble-notice';
import { useFeed } from '../hooks/use-feed';
import type { HistoryScope } from '../present/history/audit';

interface HistoryPanelProps {
  read: Read<HistoryView>;
  scope: HistoryScope;
  /** The top of the tab tells of it already. */
  isTroubleKnown: boolean;
}

export function HistoryPanel({ read, scope, isTroubleKnown }: HistoryPanelProps): React.ReactElement {
  const [{ value, trouble, confirmedAt }] = useFeed(read);
  return (
    <>
      {trouble && !isTroubleKnown && <TroubleNotice trouble={trouble} confirmedAt={confirmedAt} />}
      {value && <History history={value} scope={scope} />}
      {!value && !trouble && <Loading what="the history" />}
      {!value && trouble && (
        <p className="waves-box waves-empty">
          The history cannot be read just now. It is shown as soon as the backend answers.
        </p>
      )}
    </>
  );
}
