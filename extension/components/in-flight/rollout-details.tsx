import * as React from 'react';
import type { InFlightView, SetView } from '../../../server/contract/set-view';
import type { Intent } from '../../present/actions/intent';
import { denialOf, labelOf, rolloutIntents } from '../../present/actions/offers';
import { failureSince } from '../../present/actions/open-confirmation';
import { moment, sentenceOf } from '../../present/format';
import { waveNameOf } from '../../present/open-rollouts';
import { flightMark } from '../../present/in-flight/stages';
import { titleOf } from '../../present/rollback';
import { Button } from '../button';
import { Caution } from '../caution';
import { Dialog } from '../dialog';
import { FleetContext } from '../fleet-context';
import { Status } from '../icon';
import { PinList } from '../pin-list';

interface RolloutDetailsProps {
  open: InFlightView;
  view: SetView;
  onIntent: (intent: Intent) => void;
  onClose: () => void;
}

export function RolloutDetails({ open, view, onIntent, onClose }: RolloutDetailsProps): React.ReactElement {
  const { reason, trigger, approvedBy, startedAt } = open;
  const { inspectChanges } = React.useContext(FleetContext);
  const standing = flightMark(open);
  const { main, others } = rolloutIntents(open);
  return (
    <Dialog title={titleOf(open)} onClose={onClose}>
      <div className={`waves-dialog-body waves-tone--${standing.tone}`}>
        <div className="waves-line">
          <span className="waves-figure">
            <Status mark={standing} />
          </span>
          <span className="waves-muted">
            At {waveNameOf(view, open)}
            {approvedBy && `, approved by ${approvedBy}`}
          </span>
        </div>
        <p className="waves-why">{sentenceOf(reason)}</p>
        <Caution text={failureSince(open)} />
        <dl className="waves-pairs">
          <dt>Began</dt>
          <dd>{moment(startedAt)}</dd>
          <dd>{trigger.message}</dd>
          <PinList rollout={open} />
        </dl>
        {open.wave !== undefined && open.undoes === undefined && (
          <p>
            <button type="button" className="waves-link waves-view-changes" onClick={() => inspectChanges?.(open)}>
              View changes
            </button>
          </p>
        )}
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
