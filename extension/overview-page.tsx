/** The page in Argo CD's sidebar. */
import * as React from 'react';
import { OVERVIEW_PATH, setIn } from '../server/client/links';
import { keyOf, type Target } from '../server/client/target';
import { Frame } from './components/frame';
import { Icon } from './components/icon';
import { LiveSet } from './panels/live-set';
import { SetListPanel } from './panels/set-list-panel';
import { hostUrl } from './present/host-url';
import { OVERVIEW } from './styles/overview';

export function OverviewPage(): React.ReactElement {
  const set = setIn(location.search);
  return (
    <Frame>
      <style>{OVERVIEW}</style>
      <div className="waves-page">
        {set ? <OneSet key={keyOf(set)} target={{ ...set, generated: [], isOnlyNamed: true }} /> : <SetListPanel />}
      </div>
    </Frame>
  );
}

function OneSet({ target }: { target: Target }): React.ReactElement {
  return (
    <>
      <div className="waves-lane-bar">
        <a className="waves-link" href={hostUrl([OVERVIEW_PATH])}>
          <Icon shape="back" /> All sets
        </a>
        <h2>{keyOf(target)}</h2>
      </div>
      <LiveSet target={target} />
    </>
  );
}
