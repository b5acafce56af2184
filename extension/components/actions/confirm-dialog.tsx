import * as React from 'react';
import { ADVICE } from '../../../server/client/advice';
import { isOutage, type Trouble } from '../../../server/client/trouble';
import type { SetView } from '../../../server/contract/set-view';
import type { Attempt } from '../../hooks/use-command';
import { confirmationOf } from '../../present/actions/confirmation';
import { lackOf, NO_ANSWERS, verbOf, type Answers, type Intent } from '../../present/actions/intent';
import { mark } from '../../present/marks';
import { Button } from '../button';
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
  attempt: Attempt;
  onConfirm: (answers: Answers) => void;
  onClose: () => void;
}

export function ConfirmDialog({ intent, seen, attempt, onConfirm, onClose }: ConfirmDialogProps): React.ReactElement {
  const [answers, setAnswers] = React.useState(NO_ANSWERS);
  const { title, effect, reach, caution, passesOver, touched, destructive } = React.useMemo(
    () => confirmationOf(intent, seen, answers),
    [intent, seen, answers],
  );
  const isPromotion = intent.action === 'promote';
  const lack = lackOf(intent, seen, answers);
  const answer = (change: Partial<Answers>): void => setAnswers({ ...answers, ...change });
  const submit = (event: React.SyntheticEvent): void => {
    event.preventDefault();
    if (!lack) onConfirm(answers);
  };
  return (
    <Dialog title={title} onClose={onClose}>
      <form onSubmit={submit}>
        <div className="waves-dialog-body">
          {isPromotion && <PromoteOptions view={seen} weight={intent.wave} answers={answers} onChange={answer} />}
          <p>{effect}</p>
          {reach && <Status mark={mark(reach, 'running', 'info')} />}
          {caution && <Status mark={mark(caution, 'warning', 'alert')} />}
          {passesOver && <PassedOver lines={passesOver} />}
          {touched.map((group) => (
            <TouchedList key={group.heading} touched={group} />
          ))}
          {intent.action === 'start' && <StartOptions view={seen} answers={answers} onChange={answer} />}
          <CommentField
            comment={answers.comment}
            required={isPromotion}
            first={!destructive}
            onChange={(comment) => answer({ comment })}
          />
          {attempt.needless && (
            <Notice tone="neutral" shape="info" title="Nothing has changed" loud>
              <p>What you asked for is so already.</p>
            </Notice>
          )}
          {attempt.trouble && <Failure trouble={attempt.trouble} />}
        </div>
        <div className="waves-dialog-foot">
          <Button look={destructive ? 'danger' : 'main'} denied={lack}>
            {attempt.sending ? 'Sending…' : verbOf(intent.action, seen)}
          </Button>
          <Button first={destructive} onClick={onClose}>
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
