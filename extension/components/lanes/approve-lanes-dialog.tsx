import * as React from 'react';
import type { Proposal } from '../../../server/client/changes/proposal';
import type { SetView } from '../../../server/contract/set-view';
import type { Approving } from '../../hooks/use-approvals';
import { proposalOfOpen } from '../../present/actions/proposal';
import { count, plural } from '../../present/format';
import { approvalsApart, approvalsOf, setbackOf, type LaneApproval } from '../../present/lanes/approvals';
import { laneTitle } from '../../present/lane-names';
import { GATES, mark } from '../../present/marks';
import { CommentField } from '../actions/comment-field';
import { Button } from '../button';
import { Caution } from '../caution';
import { Dialog } from '../dialog';
import { Status } from '../icon';
import { Notice } from '../notice';

interface ApproveLanesDialogProps {
  /** The view at the time of the click. It does not change under the reader. */
  seen: SetView;
  approving: Approving;
  drawChanges: (proposal: Proposal) => React.ReactNode;
  onConfirm: (approvals: LaneApproval[], comment: string) => void;
  onClose: () => void;
}

export function ApproveLanesDialog(props: ApproveLanesDialogProps): React.ReactElement {
  const { seen, drawChanges, onConfirm, onClose } = props;
  const { sending, outcomes } = props.approving;
  const approvals = React.useMemo(() => approvalsOf(seen), [seen]);
  const [unticked, setUnticked] = React.useState<string[]>([]);
  const [comment, setComment] = React.useState('');
  // Each lane has commits and diffs of its own, so they are shown, and asked of Argo CD, for one at a time.
  const [examined, examine] = React.useState(approvals[0]?.rollout);
  const proposal = React.useMemo(
    () =>
      proposalOfOpen(
        seen,
        seen.lanes?.flatMap(({ inFlight }) => inFlight).find(({ name }) => name === examined),
      ),
    [seen, examined],
  );
  const open = approvals.filter(({ lane }) => outcomes.get(lane) !== 'approved');
  const chosen = open.filter(({ lane }) => !unticked.includes(lane));
  const setbacks = sending ? [] : open.filter(({ lane }) => outcomes.has(lane));
  const approved = approvals.length - open.length;
  const apart = approvalsApart(seen);
  const submit = (event: React.SyntheticEvent): void => {
    event.preventDefault();
    if (chosen.length > 0) onConfirm(chosen, comment);
  };
  return (
    <Dialog title="Approve the waiting lanes?" wide onClose={onClose}>
      <form onSubmit={submit}>
        <div className="waves-dialog-body">
          <p>Each lane may then sync that wave to the revision shown. An approval covers no other change.</p>
          {apart > 0 && (
            <Caution
              text={`Not listed: ${plural(apart, 'lane')} whose approval accepts a risk. Open each to see it.`}
            />
          )}
          {setbacks.length > 0 && (
            <Notice
              tone="warning"
              shape="alert"
              title={`${count(approved)} of ${plural(approved + setbacks.length, 'lane')} approved`}
              loud
            >
              <p>The others are first in the list, each with the cause.</p>
            </Notice>
          )}
          <label className="waves-check">
            <input
              type="checkbox"
              checked={chosen.length === open.length}
              disabled={sending}
              onChange={({ target }) => setUnticked(target.checked ? [] : open.map(({ lane }) => lane))}
            />
            All of them
          </label>
          {/* The key scrolls it back to the top when the setbacks move there. */}
          <ul key={setbacks.length} className="waves-approvals" aria-label="Waiting lanes" tabIndex={0}>
            {[...setbacks, ...approvals.filter((each) => !setbacks.includes(each))].map(
              ({ lane, wave, revisions, remark }) => {
                const outcome = outcomes.get(lane);
                const setback = setbackOf(outcome);
                return (
                  <li key={lane}>
                    <label className="waves-check">
                      <input
                        type="checkbox"
                        checked={!unticked.includes(lane) || outcome === 'approved'}
                        disabled={sending || outcome === 'approved'}
                        onChange={({ target }) =>
                          setUnticked(target.checked ? unticked.filter((each) => each !== lane) : [...unticked, lane])
                        }
                      />
                      <strong>{laneTitle(lane)}</strong>{' '}
                      <span className="waves-revision">{revisions ? `${wave} to ${revisions}` : wave}</span>
                    </label>{' '}
                    {remark && <p className="waves-muted">{remark}</p>}
                    {outcome === 'approved' && <Status mark={GATES.given} />}
                    {setback && <Status mark={mark(setback, 'failure', 'cross')} />}
                  </li>
                );
              },
            )}
          </ul>
          <label className="waves-field">
            Changes of
            <select value={examined} onChange={({ target }) => examine(target.value)}>
              {approvals.map(({ lane, rollout }) => (
                <option key={rollout} value={rollout}>
                  {laneTitle(lane)}
                </option>
              ))}
            </select>
          </label>
          {proposal && drawChanges(proposal)}
          <CommentField comment={comment} first onChange={setComment} />
        </div>
        <div className="waves-dialog-foot">
          <Button look="main" denied={chosen.length === 0 ? 'Choose a lane.' : undefined}>
            {sending ? 'Sending…' : `Approve ${plural(chosen.length, 'lane')}`}
          </Button>
          <Button onClick={onClose}>{sending || outcomes.size > 0 ? 'Close' : 'Cancel'}</Button>
        </div>
      </form>
    </Dialog>
  );
}
