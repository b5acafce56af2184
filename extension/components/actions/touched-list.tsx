import * as React from 'react';
import type { Touched } from '../../present/actions/confirmation';
import { count, plural } from '../../present/format';

const MOST_NAMED = 8;

export function TouchedList({ touched }: { touched: Touched }): React.ReactElement {
  const { heading, applications, hidden = 0 } = touched;
  const total = applications.length + hidden;
  const named = applications.slice(0, MOST_NAMED);
  return (
    <div role="group" aria-label={heading}>
      <p className="waves-subhead">
        {heading}: {plural(total, 'Application')}
      </p>
      <ul className="waves-names">
        {named.map(({ name }) => (
          <li key={name}>{name}</li>
        ))}
        {total > named.length && <li className="waves-names-rest">and {count(total - named.length)} more</li>}
      </ul>
    </div>
  );
}
