import * as React from 'react';
import { targetOf, type Target } from './api/target';
import { ErrorBoundary } from './components/error-boundary';
import { Screen } from './components/screen';
import { useNow } from './hooks/use-now';
import { useSetFeed } from './hooks/use-set-feed';
import type { TabProps } from './host';
import { STYLES } from './styles/styles';

export function WavesTab(props: TabProps): React.ReactElement {
  return (
    <div className="waves-tab">
      <style>{STYLES}</style>
      <ErrorBoundary>
        <CurrentSet {...props} />
      </ErrorBoundary>
    </div>
  );
}

/** The host may hand over another set without remounting. The key keeps one set's state from the next. */
function CurrentSet(props: TabProps): React.ReactElement {
  const target = targetOf(props);
  return <LiveSet key={`${target.namespace}/${target.name}`} target={target} />;
}

function LiveSet({ target }: { target: Target }): React.ReactElement {
  return <Screen feed={useSetFeed(target)} now={useNow()} />;
}
