import * as React from 'react';
import type { ActionName } from '../../../server/contract/commands';
import type { ApplicationView, SetView } from '../../../server/contract/set-view';
import { isKnown, verbOf, type Intent } from '../../present/actions/intent';
import { sentenceOf } from '../../present/format';
import { hostUrl } from '../../present/host-url';
import { findOpen } from '../../present/open-rollouts';
import { applicationMark, stateOf } from '../../present/marks';
import { remarksOn } from '../../present/remarks';
import { isRollback, placeOf } from '../../present/rollback';
import { Button } from '../button';
import { Dialog } from '../dialog';
import { Status } from '../icon';
import { StoppedBy } from '../stopped-by';
import { ApplicationFacts } from './application-facts';

interface DetailsProps {
  application: ApplicationView;
  view: SetView;
  onIntent: (intent: Intent) => void;
  onClose: () => void;
}

export function ApplicationDetails({ application, view, onIntent, onClose }: DetailsProps): React.ReactElement {
  const { name, reason, rollout, offers } = application;
  const mark = applicationMark(stateOf(application), isRollback(view) && !rollout);
  const wave = view.waves.find(({ applications }) => applications.includes(application));
  // A hold is for every rollout, and a skip only for the one that the card is shown as of.
  const intentTo = (action: ActionName): Intent => ({
    action,
    application: name,
    ...(action === 'skip' && { rollout }),
  });
  return (
    <Dialog title={name} onClose={onClose}>
      <div className={`waves-dialog-body waves-tone--${mark.tone}`}>
        <div className="waves-line">
          <span className="waves-figure">
            <Status mark={mark} />
          </span>
          <span className="waves-muted">
            {wave ? `${placeOf(view, view.waves.indexOf(wave))}: ${wave.name}` : 'In no wave'}
          </span>
        </div>
        {reason && <p className="waves-why">{sentenceOf(reason)}</p>}
        <StoppedBy stop={application.heldBy} />
        <ApplicationFacts application={application} full />
        {remarksOn(application, findOpen(view, rollout)).map(({ word, meaning }) => (
          <p key={word} className="waves-muted">
            <span className="waves-badge">{word}</span> {meaning}
          </p>
        ))}
      </div>
      <div className="waves-dialog-foot">
        {offers.filter(isKnown).map((action) => (
          <Button key={action} denied={view.denied[action]} onClick={() => onIntent(intentTo(action))}>
            {verbOf({ action }, view)}
          </Button>
        ))}
        <a href={hostUrl(['applications', view.namespace, name])}>Open its page</a>
      </div>
    </Dialog>
  );
}
