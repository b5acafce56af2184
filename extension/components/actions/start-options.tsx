import * as React from 'react';
import type { SetView } from '../../../server/contract/set-view';
import type { Answers } from '../../present/actions/intent';
import { RevisionFields } from './revision-fields';

interface StartOptionsProps {
  view: SetView;
  answers: Answers;
  onChange: (change: Partial<Answers>) => void;
}

export function StartOptions({ view, answers, onChange }: StartOptionsProps): React.ReactElement {
  const { denied } = view;
  const note = denied.override && `Only the present head is open to you. ${denied.override}`;
  return (
    <>
      <label className="waves-check">
        <input type="checkbox" checked={answers.all} onChange={({ target }) => onChange({ all: target.checked })} />
        Sync unchanged Applications too
      </label>
      <RevisionFields label="Revision (optional)" note={note} view={view} answers={answers} onChange={onChange} />
    </>
  );
}
