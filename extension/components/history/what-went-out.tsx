import * as React from 'react';
import { approvedIn, syncedIn, type Synced } from '../../../server/client/past-rollouts';
import type { PastRolloutView, PastWaveView } from '../../../server/contract/history';
import { count, moment, plural } from '../../present/format';
import { Revision } from '../revision';

/** For each wave that was approved or synced: by whom, and which Applications went from what to what. */
export function WhatWentOut({ rollout }: { rollout: PastRolloutView }): React.ReactElement | null {
  const waves = rollout.waves.filter(({ approvals, counts }) => approvals ?? counts?.synced);
  if (waves.length === 0) return null;
  return (
    <div role="group" aria-label="What went out">
      <p className="waves-subhead">What went out</p>
      <dl className="waves-pairs waves-went">
        {waves.map((wave) => (
          <WaveTerm key={wave.weight} wave={wave} rollout={rollout} />
        ))}
      </dl>
    </div>
  );
}

function WaveTerm({ wave, rollout }: { wave: PastWaveView; rollout: PastRolloutView }): React.ReactElement {
  const { alike, unnamed } = syncedIn(wave);
  return (
    <>
      <dt>{wave.name}</dt>
      {wave.approvals?.map((approval) => (
        <dd key={approval.by}>
          Approved by <strong>{approval.by}</strong>
          {approvedIn(approval, rollout)} <span className="waves-muted">{moment(approval.at)}</span>
        </dd>
      ))}
      {alike.map((synced, index) => (
        <dd key={index}>
          <Change synced={synced} pins={rollout.pins} />: {synced.names.join(', ')}
          {synced.failed && <strong> (failed)</strong>}
        </dd>
      ))}
      {unnamed > 0 && (
        <dd className="waves-muted">
          {alike.length > 0 ? `and ${count(unnamed)} more` : plural(unnamed, 'Application')}
        </dd>
      )}
      {wave.counts?.synced === 0 && <dd className="waves-muted">Nothing was synced</dd>}
    </>
  );
}

function Change({ synced: { from, to }, pins }: { synced: Synced; pins: PastRolloutView['pins'] }): React.ReactElement {
  const revisions = (all: string[]): React.ReactNode =>
    all.map((revision, source) => (
      <React.Fragment key={source}>
        {source > 0 && ' + '}
        <Revision revision={revision} stream={pins.find((pin) => pin.revision === to[source])} />
      </React.Fragment>
    ));
  if (from.length === 0) return <>First sync, at {revisions(to)}</>;
  if (from.join() === to.join()) return <>Again at {revisions(to)}</>;
  return (
    <>
      From {revisions(from)} to {revisions(to)}
    </>
  );
}
