import * as React from 'react';
import type { SetView } from '../../../server/contract/set-view';
import { plural } from '../../present/format';
import { wholeOf } from '../../present/relations';
import { Diagnostics } from '../diagnostics';
import { Notice } from '../notice';
import { RollingSyncNotice } from '../rules/rolling-sync-notice';
import { Dependants } from './dependants';
import { GroupBar } from './group-bar';

/** What stands above the waves, or above the lanes. */
export function SetNotices({ view }: { view: SetView }): React.ReactElement {
  return (
    <>
      {view.group && <GroupBar group={view.group} own={view.name} />}
      {view.conversion && <RollingSyncNotice conversion={view.conversion} />}
      <Diagnostics diagnostics={view.diagnostics} />
      <Dependants dependants={view.dependants} />
      {view.hidden > 0 && (
        <Notice tone="neutral" shape="locked" title="Not all is shown">
          <p>
            The {wholeOf(view)} has {plural(view.hidden, 'more Application')} that you may not see.
          </p>
        </Notice>
      )}
    </>
  );
}
