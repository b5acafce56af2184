import * as React from 'react';
import type { InFlightView, SetView } from '../../../server/contract/set-view';
import type { Intent } from '../../present/actions/intent';
import { denialOf, labelOf, rolloutIntents } from '../../present/actions/offers';
import { failureSince } from '../../present/actions/open-confirmation';
import { count, moment, streamName } from '../../present/format';
import { waveNameOf } from '../../present/in-flight/open-rollouts';
import { flightMark } from '../../present/in-flight/stages';
import { mark } from '../../present/marks';
import { titleOf } from '../../present/rollback';
import { Button } from '../button';
import { Dialog } from '../dialog';
import { Status } from '../icon';
import { Revision } from '../revision';

const MOST_PINS = 10;

interface RolloutDetailsProps {
  open: InFlightView;
  view: SetView;
  onIntent: (intent: Intent) => void;
  onClose: () => void;
}

export function RolloutDetails({ open, view, onIntent, onClose }: RolloutDetailsProps): React.ReactElement {
  const { pins, reason, trigger, approvedBy, startedAt } = open;
  const standing = flightMark(open);
  const failure = failureSince(open);
  const { main, others } = rolloutIntents(open);
  return (
    <Dialog title={titleOf(open)} onClose={onClose}>
      <div className={`waves-dialog-body waves-tone--${standing.tone}`}>
        <div className="waves-line">
          <span className="waves-figure">
            <Status mark={standing} />
          </span>
          <span className="waves-muted">At {waveNameOf(view, open)}</span>
        </div>
        <p className="waves-why">{reason.message}</p>
        {failure && <Status mark={mark(failure, 'warning', 'alert')} />}
        <dl className="waves-pairs">
          <dt>Began</dt>
          <dd>{moment(startedAt)}</dd>
          <dd>{trigger.message}</dd>
          {pins.length > 0 && <dt>{open.catchesUp ? 'Release' : 'Change'}</dt>}
          {pins.slice(0, MOST_PINS).map((pin, index) => (
            <dd key={index}>
              <Revision revision={pin.revision} stream={pin} /> <span className="waves-muted">{streamName(pin)}</span>
            </dd>
          ))}
          {pins.length > MOST_PINS && <dd>and {count(pins.length - MOST_PINS)} more</dd>}
          {approvedBy && <dt>Approved by</dt>}
          {approvedBy && <dd>{approvedBy}</dd>}
        </dl>
      </div>
      <div className="waves-dialog-foot">
        {(main ? [main, ...others] : others).map((intent) => (
          <Button key={intent.action} denied={denialOf(intent, view)} onClick={() => onIntent(intent)}>
            {labelOf(intent, view)}
          </Button>
        ))}
      </div>
    </Dialog>
  );
}
