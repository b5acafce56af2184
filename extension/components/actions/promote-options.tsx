import * as React from 'react';
import type { SetView } from '../../../server/contract/set-view';
import { useId } from '../../hooks/use-id';
import type { Answers } from '../../present/actions/intent';
import { namesRevision, offerOf, promotable } from '../../present/actions/promotion';
import { RevisionFields } from './revision-fields';

interface PromoteOptionsProps {
  view: SetView;
  weight?: number;
  answers: Answers;
  onChange: (change: Partial<Answers>) => void;
}

export function PromoteOptions({ view, weight, answers, onChange }: PromoteOptionsProps): React.ReactElement {
  const group = useId();
  const rollout = promotable(view, weight);
  const choice = (pin: boolean, label: string): React.ReactElement => (
    <label className="waves-check">
      <input type="radio" name={group} checked={answers.pin === pin} onChange={() => onChange({ pin })} />
      {label}
    </label>
  );
  return (
    <>
      {rollout && (
        <div className="waves-column" role="radiogroup" aria-label="What to promote">
          {choice(false, offerOf(rollout))}
          {choice(true, 'Another revision, which pins the wave')}
        </div>
      )}
      {namesRevision(view, weight, answers) && (
        <RevisionFields label="Revision (required)" view={view} answers={answers} onChange={onChange} />
      )}
    </>
  );
}
