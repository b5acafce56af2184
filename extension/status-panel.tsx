/** The way in from the page of a generated Application: an item in its status panel, and the panel that this opens. */
import * as React from 'react';
import type { Pace } from '../server/client/feed';
import { keyOf, ownerOf, type Target } from '../server/client/target';
import type { FlyoutProps, StatusItemProps } from '../server/contract/argocd-ui';
import { Frame } from './components/frame';
import { StatusItem } from './components/status-item';
import { useClient } from './hooks/use-client';
import { useFeed } from './hooks/use-feed';
import { LiveSet } from './panels/live-set';
import { standingIn, UNDRAWABLE } from './present/standing';

/** It is on every generated Application's page, also for users who will never be let through. */
const IN_PASSING: Pace = { usual: 1500, inTrouble: 15_000 };

export function WavesStatus({ application, openFlyout }: StatusItemProps): React.ReactElement | null {
  const target = ownerOf(application);
  if (!target) return null;
  return (
    <div className="application-status-panel__item">
      <Frame key={keyOf(target)} fallback={<StatusItem standing={UNDRAWABLE} onOpen={openFlyout} />}>
        <LiveItem target={target} name={application.metadata.name} onOpen={openFlyout} />
      </Frame>
    </div>
  );
}

function LiveItem({ target, name, onOpen }: { target: Target; name: string; onOpen: () => void }): React.ReactElement {
  const [feed] = useFeed(useClient(target).view, IN_PASSING);
  return <StatusItem standing={standingIn(feed, name)} onOpen={onOpen} />;
}

export function WavesFlyout({ application }: FlyoutProps): React.ReactElement {
  const target = ownerOf(application);
  return (
    <Frame>
      {target ? (
        <>
          <h2 className="waves-title">
            Waves <span>of the ApplicationSet {target.name}</span>
          </h2>
          <LiveSet key={keyOf(target)} target={target} own={application.metadata.name} />
        </>
      ) : (
        <p className="waves-box waves-empty">No ApplicationSet generated this Application, so it is in no wave.</p>
      )}
    </Frame>
  );
}
