import * as React from 'react';
import { ADVICE } from '../../../server/client/advice';
import { isOutage, type Trouble } from '../../../server/client/trouble';
import type { SetView } from '../../../server/contract/set-view';
import type { Attempt } from '../../hooks/use-command';
import { confirmationOf } from '../../present/actions/confirmation';
import { LONGEST_COMMENT, NO_ANSWERS, verbOf, type Answers, type Intent } from '../../present/actions/intent';
import { mark } from '../../present/marks';
import { Button } from '../button';
import { Dialog } from '../dialog';
import { Status } from '../icon';
import { Notice } from '../notice';
import { TroubleNotice } from '../trouble-notice';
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
  const { title, effect, reach, caution, touched, destructive } = React.useMemo(
    () => confirmationOf(intent, seen),
    [intent, seen],
  );
  const [answers, setAnswers] = React.useState(NO_ANSWERS);
  const answer = (change: Partial<Answers>): void => setAnswers({ ...answers, ...change });
  const submit = (event: React.SyntheticEvent): void => {
    event.preventDefault();
    onConfirm(answers);
  };
  return (
    <Dialog title={title} onClose={onClose}>
      <form onSubmit={submit}>
        <div className="waves-dialog-body">
          <p>{effect}</p>
          {reach && <Status mark={mark(reach, 'running', 'info')} />}
          {caution && <Status mark={mark(caution, 'warning', 'alert')} />}
          {touched.map((group) => (
            <TouchedList key={group.heading} touched={group} />
          ))}
          {intent.action === 'start' && <StartOptions view={seen} answers={answers} onChange={answer} />}
          <label className="waves-field">
            Comment for the history (optional)
            <input
              type="text"
              maxLength={LONGEST_COMMENT}
              data-first={destructive ? undefined : true}
              // A key that is still held from opening the dialog must not confirm it.
              onKeyDown={(event) => event.key === 'Enter' && event.repeat && event.preventDefault()}
              value={answers.comment}
              onChange={({ target }) => answer({ comment: target.value })}
            />
          </label>
          {attempt.needless && (
            <Notice tone="neutral" shape="info" title="Nothing has changed" loud>
              <p>What you asked for is so already.</p>
            </Notice>
          )}
          {attempt.trouble && <Failure trouble={attempt.trouble} />}
        </div>
        <div className="waves-dialog-foot">
          <Button look={destructive ? 'danger' : 'main'}>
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
