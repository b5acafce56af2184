import * as React from 'react';
import type { SetView } from '../../../server/contract/set-view';
import type { Intent } from '../../present/actions/intent';
import { denialOf, labelOf } from '../../present/actions/offers';
import { laggardsOf } from '../../present/actions/behind';
import { count, plural } from '../../present/format';
import { Button } from '../button';
import { Notice } from '../notice';

const MOST_NAMED = 5;

export function Behind(props: { view: SetView; onIntent: (intent: Intent) => void }): React.ReactElement | null {
  const { view, onIntent } = props;
  const groups = laggardsOf(view);
  if (groups.length === 0) return null;
  const { behind = 0 } = view;
  return (
    <Notice
      tone="warning"
      shape="alert"
      title={`${plural(behind, 'Application')} ${behind === 1 ? 'is' : 'are'} behind`}
    >
      <div className="waves-column">
        {groups.map(({ applications, advice, intent }) => {
          const names = applications.slice(0, MOST_NAMED).map(({ name }) => name);
          const rest =
            applications.length > names.length ? ` and ${count(applications.length - names.length)} more` : '';
          return (
            <div key={advice} className="waves-line waves-behind">
              <p>
                {names.join(', ') + rest}: <span className="waves-muted">{advice}</span>
              </p>
              {intent && (
                <Button denied={denialOf(intent, view)} onClick={() => onIntent(intent)}>
                  {intent.action === 'start' ? 'Catch up' : labelOf(intent, view)}
                </Button>
              )}
            </div>
          );
        })}
      </div>
    </Notice>
  );
}
