import * as React from 'react';
import { count } from '../../present/format';
import { FleetContext } from '../fleet-context';
import { Revision } from '../revision';

const MOST_SHOWN = 2;

export function Released({ revisions }: { revisions: string[] }): React.ReactElement | null {
  const { streams } = React.useContext(FleetContext);
  if (revisions.length === 0) return null;
  // A revision does not say which source it is of, so it gets a link only where there is one.
  const stream = streams.length === 1 ? streams[0] : undefined;
  return (
    <p className="waves-released" title="The revisions with which the wave last passed">
      Released
      {revisions.slice(0, MOST_SHOWN).map((revision) => (
        <React.Fragment key={revision}>
          {' '}
          <Revision revision={revision} stream={stream} />
        </React.Fragment>
      ))}
      {revisions.length > MOST_SHOWN && ` +${count(revisions.length - MOST_SHOWN)}`}
    </p>
  );
}
