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
  const shown = rollouts.filter(({ name }, index) => showsAll || index < AT_FIRST || name === open);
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
