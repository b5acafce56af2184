import * as React from 'react';
import { ADVICE } from '../../server/client/advice';
import type { Trouble } from '../../server/client/trouble';
import { Notice, Prose } from './notice';
import { Since } from './since';

/** `confirmedAt` is the time of what is still shown below it, if anything is. */
export function TroubleNotice(props: { trouble: Trouble; confirmedAt?: number }): React.ReactElement {
  const { trouble, confirmedAt } = props;
  const { title, fix, example, passing } = ADVICE[trouble.kind];
  return (
    <Notice tone={passing ? 'warning' : 'failure'} shape={passing ? 'clock' : 'alert'} title={title} loud>
      {trouble.detail && <p>{trouble.detail}</p>}
      <Prose text={fix} />
      {example && <pre>{example}</pre>}
      {confirmedAt !== undefined && (
        <p aria-live="off">
          <strong>What is shown below is stale.</strong> It was last confirmed <Since time={confirmedAt} /> ago.
        </p>
      )}
    </Notice>
  );
}
