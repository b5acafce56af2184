import * as React from 'react';
import type { Standing } from '../present/standing';
import { Status } from './icon';

export function StatusItem({ standing, onOpen }: { standing: Standing; onOpen: () => void }): React.ReactElement {
  const { mark, summary, detail } = standing;
  return (
    <div className="waves-item">
      <div className="waves-label">Waves</div>
      <button type="button" title="Show the waves" onClick={onOpen}>
        <Status mark={mark} /> <strong>{summary}</strong>
      </button>
      <p title={detail}>{detail}</p>
    </div>
  );
}
