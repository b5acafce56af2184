import * as React from 'react';
import { titleOf } from '../../present/rollback';
import { FleetContext } from '../fleet-context';

/** At a wave that waits for an approval. It is of the newest candidate, and the others have theirs in their details. */
export function ViewChanges({ weight }: { weight: number }): React.ReactElement | null {
  const { inFlight = [], inspectChanges } = React.useContext(FleetContext);
  const asking = inFlight.filter(({ wave, resolution }) => wave === weight && resolution?.action === 'approve');
  const open = asking.filter(({ catchesUp }) => !catchesUp).at(-1) ?? asking.at(-1);
  if (!open || !inspectChanges) return null;
  return (
    <button type="button" className="waves-link waves-view-changes" onClick={() => inspectChanges(open)}>
      View changes{asking.length > 1 && ` of ${titleOf(open).toLowerCase()}`}
    </button>
  );
}
