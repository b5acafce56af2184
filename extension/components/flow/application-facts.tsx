import * as React from 'react';
import type { ApplicationView } from '../../../server/contract/set-view';
import { clusterName, streamName } from '../../present/format';
import { findOpen } from '../../present/open-rollouts';
import { HEALTH_STATES, markOf, SYNC_STATES } from '../../present/marks';
import { titleOf } from '../../present/rollback';
import { otherRevisions } from '../../present/running';
import { FleetContext } from '../fleet-context';
import { Status } from '../icon';
import { Revision } from '../revision';
import { SetLink } from '../set-link';

/** What a card and the details have in common. `full` adds what a card has no room for. */
export function ApplicationFacts(props: { application: ApplicationView; full?: boolean }): React.ReactElement {
  const { application, full } = props;
  const { set, project, health, sync, cluster, runs, runsInPart, placedBy, rollout } = application;
  const { streams, inFlight = [], ownSet } = React.useContext(FleetContext);
  const open = findOpen({ inFlight }, rollout);
  const other = otherRevisions(application);
  const list = (revisions: string[], remark?: string): React.ReactElement[] =>
    revisions.map((revision, source) => {
      const stream = streams[application.streams[source] ?? -1];
      return (
        <dd key={source}>
          <Revision revision={revision} stream={stream} />
          {remark && ` ${remark}`}
          {full && stream && <span className="waves-muted"> {streamName(stream)}</span>}
        </dd>
      );
    });
  return (
    <dl className="waves-pairs">
      <dt>Status</dt>
      <dd className="waves-verdicts">
        <Status mark={markOf(HEALTH_STATES, health)} title="Health in Argo CD" />
        <Status mark={markOf(SYNC_STATES, sync)} title="Sync status in Argo CD" />
      </dd>
      {ownSet !== undefined && (
        <>
          <dt>Set</dt>
          <dd className="waves-set" title={set}>
            {set === ownSet ? 'This set' : <SetLink name={set} />}
          </dd>
        </>
      )}
      {full && <Pair term="Project" text={project} />}
      <Pair term="Cluster" text={clusterName(cluster)} />
      {full && open && <Pair term="Part of" text={titleOf(open)} />}
      {application.state !== 'dropped' && <dt>Runs</dt>}
      {application.state !== 'dropped' && runs.length === 0 && <dd>Never synced</dd>}
      {list(runs, runsInPart ? 'in part' : undefined)}
      {other && <dt>{other.term}</dt>}
      {other && list(other.revisions)}
      <Pair term="Placed by" text={placedBy} />
    </dl>
  );
}

function Pair({ term, text }: { term: string; text: string }): React.ReactElement | null {
  if (!text) return null;
  return (
    <>
      <dt>{term}</dt>
      <dd title={text}>{text}</dd>
    </>
  );
}
