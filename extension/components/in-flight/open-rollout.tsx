import * as React from 'react';
import type { InFlightView, SetView } from '../../../server/contract/set-view';
import { verbOf, type Intent } from '../../present/actions/intent';
import { denialOf, rolloutIntents } from '../../present/actions/offers';
import { moment } from '../../present/format';
import { flightMark, noteOn } from '../../present/in-flight/stages';
import { titleOf } from '../../present/rollback';
import { Button, IconButton } from '../button';
import { FewRevisions } from '../few-revisions';
import { FleetContext } from '../fleet-context';
import { Status } from '../icon';

interface OpenRolloutProps {
  open: InFlightView;
  view: SetView;
  onIntent: (intent: Intent) => void;
}

/** One line. It has the buttons that end a wait, and the rest are in its details. */
export function OpenRollout({ open, view, onIntent }: OpenRolloutProps): React.ReactElement {
  const { inspectRollout } = React.useContext(FleetContext);
  const { main, others } = rolloutIntents(open);
  const atHand = [...(main ? [main] : []), ...others.filter(({ action }) => ['approve', 'reject'].includes(action))];
  const title = titleOf(open);
  const note = noteOn(open) || `Since ${moment(open.startedAt)}`;
  return (
    <li className="waves-open" aria-label={title}>
      <span>
        <strong>{title}</strong>
        <FewRevisions of={open.pins.map((pin) => ({ revision: pin.revision, stream: pin }))} />
      </span>{' '}
      <Status mark={flightMark(open)} />{' '}
      <span className="waves-muted waves-clip" title={note}>
        {note}
      </span>{' '}
      <div className="waves-buttons">
        {atHand.map((intent) => {
          const text = [verbOf(intent, view), intent.application, intent.accept && 'anyway'].filter(Boolean).join(' ');
          return (
            <Button
              key={intent.action}
              label={`${text}: ${title.toLowerCase()}`}
              denied={denialOf(intent, view)}
              onClick={() => onIntent(intent)}
            >
              {text}
            </Button>
          );
        })}
      </div>
      <IconButton
        shape="more"
        label={`Details and actions of ${title.toLowerCase()}`}
        onClick={() => inspectRollout?.(open.name)}
      />
    </li>
  );
}
