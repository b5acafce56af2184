import * as React from 'react';
import { FewRevisions } from './few-revisions';
import { FleetContext } from './fleet-context';

export function Released({ revisions }: { revisions: string[] }): React.ReactElement | null {
  const { streams } = React.useContext(FleetContext);
  if (revisions.length === 0) return null;
  // A revision does not say which source it is of, so it gets a link only where there is one.
  const stream = streams.length === 1 ? streams[0] : undefined;
  return (
    <p className="waves-muted waves-released" title="The revisions with which the wave last passed">
      Released
      <FewRevisions of={revisions.map((revision) => ({ revision, stream }))} />
    </p>
  );
}
