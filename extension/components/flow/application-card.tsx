import * as React from 'react';
import type { ApplicationView } from '../../../server/contract/set-view';
import { sentenceOf } from '../../present/format';
import { hostUrl } from '../../present/host-url';
import { findOpen } from '../../present/open-rollouts';
import { applicationMark, stateOf } from '../../present/marks';
import { remarksOn } from '../../present/remarks';
import { IconButton } from '../button';
import { FleetContext } from '../fleet-context';
import { Status } from '../icon';
import { StoppedBy } from '../stopped-by';
import { ApplicationFacts } from './application-facts';

export function ApplicationCard({ application }: { application: ApplicationView }): React.ReactElement {
  const { namespace, inFlight = [], inRollback, own, ownSet, inspect } = React.useContext(FleetContext);
  const { name, set, reason, rollout } = application;
  const mark = applicationMark(stateOf(application), inRollback && !rollout);
  // After a rollback every Application differs from Git, and the top line says why.
  const isExpected = inRollback && reason?.code === 'Differs';
  return (
    <li
      className={`waves-box waves-card waves-tone--${mark.tone}${set === ownSet ? ' waves-own' : ''}`}
      aria-label={name}
      aria-current={name === own || undefined}
    >
      <div className="waves-line">
        <a href={hostUrl(['applications', namespace, name])}>{name}</a>
        <IconButton shape="more" label={`Details and actions of ${name}`} onClick={() => inspect?.(name)} />
      </div>
      <div className="waves-card-state">
        <Status mark={mark} />
        {remarksOn(application, findOpen({ inFlight }, rollout)).map(({ word, meaning }) => (
          <span key={word} className="waves-badge" title={meaning}>
            {word}
          </span>
        ))}
      </div>
      <ApplicationFacts application={application} />
      {reason && !isExpected && (
        <div className="waves-why" title={sentenceOf(reason)}>
          <p>{sentenceOf(reason)}</p>
        </div>
      )}
      <StoppedBy stop={application.heldBy} />
    </li>
  );
}
