import * as React from 'react';
import { plural } from '../../present/format';

const MOST_NAMED = 2;

/** The Applications that something is true of, of `total` in the wave. Many are counted, and named on request. */
export function Whose({ applications, total }: { applications: string[]; total: number }): React.ReactElement {
  const [isOpen, setOpen] = React.useState(false);
  const { length } = applications;
  if (length <= MOST_NAMED) return <span className="waves-whose waves-muted">{applications.join(', ')}</span>;
  return (
    <span className="waves-whose waves-muted">
      <button type="button" className="waves-link" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        {length === total && 'All '}
        {plural(length, 'Application')}
      </button>
      {isOpen && `: ${applications.join(', ')}`}
    </span>
  );
}
