import * as React from 'react';
import { droppedText } from '../../../server/client/past-rollouts';
import type { HistoryView, PastRolloutView } from '../../../server/contract/history';
import type { HistoryScope } from '../../present/history/audit';
import { Button } from '../button';
import { AuditLog } from './audit';
import { PastRollout } from './past-rollout';

const AT_FIRST = 5;

const kindOf = ({ keptFor, endedAt }: PastRolloutView): string => (keptFor ? 'kept' : endedAt ? 'ended' : 'open');

export function History({ history, scope }: { history: HistoryView; scope: HistoryScope }): React.ReactElement {
  const { rollouts, deeds } = history;
  const [open, setOpen] = React.useState(rollouts[0]?.name);
  const [showsAll, setShowsAll] = React.useState(false);
  // Candidates must not crowd out all that has happened, nor what has ended hide one that still waits or a last release.
  const first = ['open', 'ended', 'kept'].flatMap((kind) =>
    rollouts.filter((rollout) => kindOf(rollout) === kind).slice(0, AT_FIRST),
  );
  const shown = rollouts.filter((rollout) => showsAll || first.includes(rollout) || rollout.name === open);
  return (
    <>
      <p className="waves-muted waves-aside">
        Times are in your time zone, {Intl.DateTimeFormat().resolvedOptions().timeZone}.
      </p>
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
      {history.dropped && <p className="waves-muted waves-aside">{droppedText(history)}</p>}
      <AuditLog history={history} scope={scope} />
    </>
  );
}
