import * as React from 'react';
import { rolloutOf } from '../../../server/client/past-rollouts';
import type { HistoryView } from '../../../server/contract/history';
import { count, moment } from '../../present/format';
import { auditPhrase, type HistoryScope } from '../../present/history/audit';
import { titleOf } from '../../present/rollback';
import { Button } from '../button';

const AT_FIRST = 10;

export function AuditLog({ history, scope }: { history: HistoryView; scope: HistoryScope }): React.ReactElement {
  const { deeds, rollouts } = history;
  const [showsAll, setShowsAll] = React.useState(false);
  const shown = showsAll ? deeds : deeds.slice(0, AT_FIRST);
  return (
    <section className="waves-column" aria-label="Who did what">
      <h2>Who did what</h2>
      {deeds.length === 0 ? (
        <p className="waves-muted">Nobody has taken an action on this {scope.lane === undefined ? 'set' : 'lane'}.</p>
      ) : (
        <ol className="waves-box waves-audit">
          {shown.map((entry, index) => {
            const named = rolloutOf(entry, rollouts);
            const rollout = rollouts.find(({ name }) => name === named);
            return (
              <li key={index}>
                <span className="waves-muted">{moment(entry.at)}</span>{' '}
                <span>
                  <strong>{entry.by}</strong> {auditPhrase(entry, rollout, scope)}{' '}
                  {entry.comment && <q>{entry.comment}</q>}
                </span>{' '}
                <span className="waves-muted">{rollout && titleOf(rollout)}</span>
              </li>
            );
          })}
        </ol>
      )}
      {shown.length < deeds.length && (
        <Button onClick={() => setShowsAll(true)}>Show all {count(deeds.length)} actions</Button>
      )}
    </section>
  );
}
