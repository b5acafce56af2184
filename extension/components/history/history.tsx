import * as React from 'react';
import type { HistoryView } from '../../../server/contract/history';
import type { HistoryScope } from '../../present/history/audit';
import { Button } from '../button';
import { AuditLog } from './audit';
import { PastRollout } from './past-rollout';

const AT_FIRST = 5;

export function History({ history, scope }: { history: HistoryView; scope: HistoryScope }): React.ReactElement {
  const { rollouts, deeds } = history;
  const [open, setOpen] = React.useState(rollouts[0]?.name);
  const [showsAll, setShowsAll] = React.useState(false);
  // Candidates must not crowd out all that has happened, nor what has ended hide one that still waits.
  const first = [true, false].flatMap((hasEnded) =>
    rollouts.filter(({ endedAt }) => (endedAt !== undefined) === hasEnded).slice(0, AT_FIRST),
  );
  const shown = rollouts.filter((rollout) => showsAll || first.includes(rollout) || rollout.name === open);
  return (
    <>
      {rollouts.length === 0 ? (
        <p className="waves-box waves-empty">This {scope.lane === undefined ? 'set' : 'lane'} has had no rollout.</p>
      ) : (
        <ol className="waves-column" aria-label="Rollouts">
          {shown.map((rollout) => (
            <PastRollout
              key={rollout.name}
              rollout={rollout}
              undoneBy={rollouts.find(({ undoes }) => undoes === rollout.name)}
              lane={scope.lanes && (rollout.lane ?? '')}
              deeds={deeds}
              isOpen={rollout.name === open}
              onToggle={() => setOpen(rollout.name === open ? undefined : rollout.name)}
            />
          ))}
        </ol>
      )}
      {shown.length < rollouts.length && (
        <Button onClick={() => setShowsAll(true)}>Show all {rollouts.length} rollouts</Button>
      )}
      <AuditLog history={history} scope={scope} />
    </>
  );
}
