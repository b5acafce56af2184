import * as React from 'react';
import { keyOf, targetOf } from '../server/client/target';
import type { TabProps } from '../server/contract/argocd-ui';
import { Frame } from './components/frame';
import { LiveSet } from './panels/live-set';

export function WavesTab(props: TabProps): React.ReactElement {
  return (
    <Frame>
      <CurrentSet {...props} />
    </Frame>
  );
}

function CurrentSet(props: TabProps): React.ReactElement {
  const target = targetOf(props);
  return <LiveSet key={keyOf(target)} target={target} />;
}
