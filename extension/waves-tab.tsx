import * as React from 'react';
import { keyOf, targetOf } from './api/target';
import { Frame } from './components/frame';
import type { TabProps } from './host';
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
