import * as React from 'react';
import type { SetView } from '../../../server/contract/set-view';
import type { Answers } from '../../present/actions/intent';
import { streamName } from '../../present/format';

interface StartOptionsProps {
  view: SetView;
  answers: Answers;
  onChange: (change: Partial<Answers>) => void;
}

export function StartOptions({ view: { streams, denied }, answers, onChange }: StartOptionsProps): React.ReactElement {
  return (
    <>
      <label className="waves-check">
        <input type="checkbox" checked={answers.all} onChange={({ target }) => onChange({ all: target.checked })} />
        Sync unchanged Applications too
      </label>
      <label className="waves-field">
        Revision (optional)
        <input
          type="text"
          placeholder="A full commit SHA, a digest or an exact chart version"
          spellCheck={false}
          value={answers.revision}
          onChange={({ target }) => onChange({ revision: target.value })}
        />
        {denied.override && <span>Only the present head is open to you. {denied.override}</span>}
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
