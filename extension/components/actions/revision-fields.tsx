import * as React from 'react';
import type { StreamView } from '../../../server/contract/set-view';
import type { Answers } from '../../present/actions/intent';
import { streamName } from '../../present/format';

interface RevisionFieldsProps {
  label: string;
  note?: string;
  streams: StreamView[];
  answers: Answers;
  onChange: (change: Partial<Answers>) => void;
}

export function RevisionFields({ label, note, streams, answers, onChange }: RevisionFieldsProps): React.ReactElement {
  return (
    <>
      <label className="waves-field">
        {label}
        <input
          type="text"
          placeholder="A full commit SHA, a digest or an exact chart version"
          spellCheck={false}
          value={answers.revision}
          onChange={({ target }) => onChange({ revision: target.value })}
        />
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
