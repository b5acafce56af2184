import * as React from 'react';
import type { ApplicationView } from '../../server/view/view';
import { hostUrl } from '../host';
import { clusterName, shortRevision } from '../present/format';
import { APPLICATION_STATES, HEALTH_TONES, markOf, SYNC_TONES } from '../present/marks';
import { Status } from './icon';

export function ApplicationCard(props: { application: ApplicationView; namespace: string }): React.ReactElement {
  const { name, state, reason, synced, unproved, placedBy, sync, health, cluster, from, to } = props.application;
  const mark = markOf(APPLICATION_STATES, state);
  return (
    <li className={`waves-box waves-card waves-tone--${mark.tone}`} aria-label={name}>
      <div className="waves-line">
        <a href={hostUrl(['applications', props.namespace, name])}>{name}</a>
        <Status mark={mark} />
      </div>
      <div className="waves-verdicts">
        <span className={`waves-tone--${SYNC_TONES[sync]}`} title="Sync status in Argo CD">
          {sync}
        </span>
        <span className={`waves-tone--${HEALTH_TONES[health]}`} title="Health in Argo CD">
          {health}
        </span>
        {unproved && <em title="It was synced, and its wave has not succeeded since.">unproved</em>}
        {state === 'passed' && !synced && <em title="It passed without a sync from this rollout.">no sync sent</em>}
      </div>
      <dl>
        <dt>Cluster</dt>
        <dd title={cluster}>{clusterName(cluster)}</dd>
        {(from.length > 0 || to.length > 0) && <Revisions from={from} to={to} />}
        {placedBy && <dt>Placed by</dt>}
        {placedBy && <dd title={placedBy}>{placedBy}</dd>}
      </dl>
      {reason && <p className="waves-card-reason">{reason.message}</p>}
    </li>
  );
}

/** A line per source. */
function Revisions({ from, to }: { from: string[]; to: string[] }): React.ReactElement {
  const lines = (to.length > 0 ? to : from).map((next, index) => {
    const previous = from[index];
    return previous === next ? [next] : [previous || 'none', next];
  });
  return (
    <>
      <dt>Revision</dt>
      {lines.map((revisions, index) => (
        <dd key={index} className="waves-revision" title={revisions.join(' → ')}>
          {revisions.map(shortRevision).join(' → ')}
        </dd>
      ))}
    </>
  );
}
