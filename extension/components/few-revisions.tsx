import * as React from 'react';
import { count } from '../present/format';
import type { Landing } from '../present/rollback';
import { Revision } from './revision';

const MOST_SHOWN = 2;

/** As many as fit in a line, each after a space. */
export function FewRevisions({ of }: { of: Landing[] }): React.ReactElement {
  return (
    <>
      {of.slice(0, MOST_SHOWN).map((each, index) => (
        <React.Fragment key={index}>
          {' '}
          <Revision {...each} />
        </React.Fragment>
      ))}
      {of.length > MOST_SHOWN && ` +${count(of.length - MOST_SHOWN)}`}
    </>
  );
}
