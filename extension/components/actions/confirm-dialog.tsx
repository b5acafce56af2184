import * as React from 'react';
import { ADVICE } from '../../../server/client/advice';
import type { Proposal } from '../../../server/client/changes/proposal';
import { isOutage, type Trouble } from '../../../server/client/trouble';
import type { SetView } from '../../../server/contract/set-view';
import type { Attempt } from '../../hooks/use-command';
import { confirmationOf } from '../../present/actions/confirmation';
import { lackOf, needsComment, NO_ANSWERS, verbOf, type Answers, type Intent } from '../../present/actions/intent';
import type { News } from '../../present/actions/news';
import { proposalFor } from '../../present/actions/proposal';
import { mark } from '../../present/marks';
import { Button } from '../button';
import { Caution } from '../caution';
import { Dialog } from '../dialog';
import { Status } from '../icon';
import { Notice } from '../notice';
import { TroubleNotice } from '../trouble-notice';
import { CommentField } from './comment-field';
import { PassedOver } from './passed-over';
import { PromoteOptions } from './promote-options';
import { StartOptions } from './start-options';
import { TouchedList } from './touched-list';

interface ConfirmDialogProps {
  intent: Intent;
  /** The view at the time of the click. It does not change under the reader. */
  seen: SetView;
  news?: News;
  attempt: Attempt;
  drawChanges: (proposal: Proposal) => React.ReactNode;
  onConfirm: (answers: Answers) => void;
  onClose: () => void;
}

export function ConfirmDialog(props: ConfirmDialogProps): React.ReactElement {
  const { intent, seen, news, attempt, drawChanges, onConfirm, onClose } = props;
  const [answers, setAnswers] = React.useState(NO_ANSWERS);
  const { title, effect, others, reach, caution, passesOver, touched, destructive } = React.useMemo(
    () => confirmationOf(intent, seen, answers),
    [intent, seen, answers],
  );
  const { pin, revision, stream } = answers;
  const proposal = React.useMemo(
    () => proposalFor(intent, seen, { pin, revision, stream }),
    [intent, seen, pin, revision, stream],
  );
  const isPromotion = intent.action === 'promote';
  // It cannot be confirmed until something is typed, so the focus is safe in the comment.
  const isRejection = intent.action === 'reject';
  const lack = news?.isTooLate ? news.message : lackOf(intent, seen, answers);
  const answer = (change: Partial<Answers>): void => setAnswers({ ...answers, ...change });
  const submit = (event: React.SyntheticEvent): void => {
    event.preventDefault();
    if (!lack) onConfirm(answers);
  };
  return (
    <Dialog title={title} wide={isPromotion || proposal !== undefined} onClose={onClose}>
      <form onSubmit={submit}>
        <div className="waves-dialog-body">
          {isPromotion && <PromoteOptions view={seen} weight={intent.wave} answers={answers} onChange={answer} />}
          <p>{effect}</p>
          {others && <p>{others}</p>}
          {reach && <Status mark={mark(reach, 'running', 'info')} />}
          <Caution text={caution} />
          {passesOver && <PassedOver lines={passesOver} />}
          {touched.map((group) => (
            <TouchedList key={group.heading} touched={group} />
          ))}
          {proposal && drawChanges(proposal)}
          {intent.action === 'start' && <StartOptions view={seen} answers={answers} onChange={answer} />}
          <CommentField
            comment={answers.comment}
            required={needsComment(intent)}
            first={!destructive || isRejection}
            onChange={(comment) => answer({ comment })}
          />
          {news && (
            <Notice tone="warning" shape="alert" title="Since you opened this" loud>
              <p>{news.message}</p>
            </Notice>
          )}
          {attempt.needless && (
            <Notice tone="neutral" shape="info" title="Nothing has changed" loud>
              <p>What you asked for is so already.</p>
            </Notice>
          )}
          {attempt.trouble && <Failure trouble={attempt.trouble} />}
        </div>
        <div className="waves-dialog-foot">
          <Button look={destructive ? 'danger' : 'main'} denied={lack}>
            {attempt.sending ? 'Sending…' : verbOf(intent, seen)}
          </Button>
          <Button first={destructive && !isRejection} onClick={onClose}>
            {attempt.sending || attempt.needless ? 'Close' : 'Cancel'}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

function Failure({ trouble }: { trouble: Trouble }): React.ReactElement {
  if (!isOutage(trouble)) return <TroubleNotice trouble={trouble} />;
  return (
    <Notice tone="warning" shape="alert" title={ADVICE[trouble.kind].title} loud>
      {trouble.detail && <p>{trouble.detail}</p>}
      <p>The action may have been carried out all the same. If it was, the history has it.</p>
    </Notice>
  );
}
