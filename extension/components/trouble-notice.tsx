import * as React from 'react';
import type { Trouble } from '../api/trouble';
import { ADVICE } from '../present/advice';
import { duration } from '../present/format';
import { Notice, Prose } from './notice';

/** `staleFor` is the age of the view that is still shown below it, if there is one. */
export function TroubleNotice({ trouble, staleFor }: { trouble: Trouble; staleFor?: number }): React.ReactElement {
  const { title, fix, example, passing } = ADVICE[trouble.kind];
  return (
    <Notice tone={passing ? 'warning' : 'failure'} shape={passing ? 'clock' : 'alert'} title={title} loud>
      <Prose text={fix} />
      {example && <pre>{example}</pre>}
      {trouble.detail && <pre>{trouble.detail}</pre>}
      {staleFor !== undefined && (
        <p aria-live="off">
          <strong>What is shown below is stale.</strong> It was last confirmed {duration(staleFor)} ago.
        </p>
      )}
    </Notice>
  );
}
