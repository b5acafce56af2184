import * as React from 'react';
import type { SetView } from '../../../server/contract/set-view';
import { count, plural } from '../../present/format';
import { Notice } from '../notice';
import { SetLink } from '../set-link';

const MOST_NAMED = 8;

/** The sets that wait for this one, or else those that may. */
export function Dependants({ dependants = [] }: Pick<SetView, 'dependants'>): React.ReactElement | null {
  const waiting = dependants.filter(({ isWaiting }) => isWaiting);
  const all = waiting.length > 0 ? waiting : dependants;
  if (all.length === 0) return null;
  const names = all.flatMap(({ name }) => name ?? []).slice(0, MOST_NAMED);
  const verb =
    waiting.length > 0 ? (all.length === 1 ? 'waits for' : 'wait for') : all.length === 1 ? 'depends on' : 'depend on';
  return (
    <Notice
      tone={waiting.length > 0 ? 'warning' : 'neutral'}
      shape={waiting.length > 0 ? 'clock' : 'info'}
      title={`${plural(all.length, 'set')} ${verb} this one`}
    >
      {names.length > 0 && (
        <p>
          {names.map((name, index) => (
            <React.Fragment key={name}>
              {index > 0 && ', '}
              <SetLink name={name} />
            </React.Fragment>
          ))}
          {all.length > names.length && ` and ${count(all.length - names.length)} more`}
        </p>
      )}
    </Notice>
  );
}
