import * as React from 'react';
import type { ApplicationView, SetView } from '../../../server/contract/set-view';
import { isKnown, verbOf, type Intent } from '../../present/actions/intent';
import { hostUrl } from '../../present/host-url';
import { applicationMark } from '../../present/marks';
import { remarksOn } from '../../present/remarks';
import { isRollback, placeOf } from '../../present/rollback';
import { Button } from '../button';
import { Dialog } from '../dialog';
import { Status } from '../icon';
import { ApplicationFacts } from './application-facts';

interface DetailsProps {
  application: ApplicationView;
  view: SetView;
  onIntent: (intent: Intent) => void;
  onClose: () => void;
}

export function ApplicationDetails({ application, view, onIntent, onClose }: DetailsProps): React.ReactElement {
  const { name, state, reason, offers } = application;
  const mark = applicationMark(state, isRollback(view));
  const wave = view.waves.find(({ applications }) => applications.includes(application));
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
        {reason && <p className="waves-why">{reason.message}</p>}
        <ApplicationFacts application={application} full />
        {remarksOn(application).map(({ word, meaning }) => (
          <p key={word} className="waves-muted">
            <span className="waves-badge">{word}</span> {meaning}
          </p>
        ))}
      </div>
      <div className="waves-dialog-foot">
        {offers.filter(isKnown).map((action) => (
          <Button key={action} denied={view.denied[action]} onClick={() => onIntent({ action, application: name })}>
            {verbOf(action, view)}
          </Button>
        ))}
        <a href={hostUrl(['applications', view.namespace, name])}>Open its page</a>
      </div>
    </Dialog>
  );
}
