import * as React from 'react';
import type { SetView } from '../../../server/contract/set-view';
import type { Answers } from '../../present/actions/intent';
import { typedRevision } from '../../present/actions/typed-revision';
import { streamName } from '../../present/format';

interface RevisionFieldsProps {
  label: string;
  note?: string;
  view: SetView;
  answers: Answers;
  onChange: (change: Partial<Answers>) => void;
}

export function RevisionFields({ label, note, view, answers, onChange }: RevisionFieldsProps): React.ReactElement {
  const { streams } = view;
  const { revision, fault } = typedRevision(answers.revision, view);
  const completed =
    revision !== undefined && revision.length > answers.revision.trim().length && `That is ${revision}.`;
  return (
    <>
      <label className="waves-field">
        {label}
        <input
          type="text"
          placeholder="A commit SHA, a digest or an exact chart version"
          spellCheck={false}
          value={answers.revision}
          onChange={({ target }) => onChange({ revision: target.value })}
        />
        {(fault ?? completed) && <span>{fault ?? completed}</span>}
        {note && <span>{note}</span>}
      </label>
      {streams.length > 1 && answers.revision.trim() !== '' && (
        <label className="waves-field">
          Source that it is a revision of
          <select value={answers.stream} onChange={({ target }) => onChange({ stream: Number(target.value) })}>
            {streams.map((stream, index) => (
              <option key={index} value={index}>
                {streamName(stream)} ({stream.repoURL})
              </option>
            ))}
          </select>
        </label>
      )}
    </>
  );
}
