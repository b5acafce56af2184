import * as React from 'react';
import { count } from '../../present/format';

interface SomeProps {
  label: string;
  /** The items, in the plural. */
  what: string;
  most: number;
  children: React.ReactElement[];
}

/** A list that shows its first items, and the rest on request. */
export function Some({ label, what, most, children }: SomeProps): React.ReactElement {
  const [showsAll, setShowsAll] = React.useState(false);
  return (
    <>
      <ul aria-label={label}>{showsAll ? children : children.slice(0, most)}</ul>
      {children.length > most && (
        <button type="button" className="waves-link" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? `Show fewer ${what}` : `Show all ${count(children.length)} ${what}`}
        </button>
      )}
    </>
  );
}
