import * as React from 'react';
import type { Proposal } from '../../../server/client/changes/proposal';
import type { InFlightView, SetView } from '../../../server/contract/set-view';
import type { Intent } from '../../present/actions/intent';
import { denialOf, labelOf, rolloutIntents } from '../../present/actions/offers';
import { proposalOfOpen } from '../../present/actions/proposal';
import { waveNameOf } from '../../present/open-rollouts';
import { titleOf } from '../../present/rollback';
import { Button } from '../button';
import { Dialog } from '../dialog';

interface ChangesDialogProps {
  open: InFlightView;
  /** The view at the time of the click. It does not change under the reader. */
  seen: SetView;
  drawChanges: (proposal: Proposal) => React.ReactNode;
  onIntent: (intent: Intent) => void;
  onClose: () => void;
}

/** The changes by themselves, also for those who may not approve them. */
export function ChangesDialog({ open, seen, drawChanges, onIntent, onClose }: ChangesDialogProps): React.ReactElement {
  const proposal = React.useMemo(() => proposalOfOpen(seen, open), [seen, open]);
  const { main, others } = rolloutIntents(open);
  const verdicts = [main ?? [], others].flat().filter(({ action }) => action === 'approve' || action === 'reject');
  return (
    <Dialog title={`What ${titleOf(open).toLowerCase()} changes in ${waveNameOf(seen, open)}`} wide onClose={onClose}>
      <div className="waves-dialog-body waves-changes-alone">{proposal && drawChanges(proposal)}</div>
      <div className="waves-dialog-foot">
        {verdicts.map((intent) => (
          <Button key={intent.action} denied={denialOf(intent, seen)} onClick={() => onIntent(intent)}>
            {labelOf(intent, seen)}
          </Button>
        ))}
        <Button first onClick={onClose}>
          Close
        </Button>
      </div>
    </Dialog>
  );
}
