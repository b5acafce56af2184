import * as React from 'react';
import type { GroupView } from '../../../server/contract/set-view';
import { count, plural } from '../../present/format';
import { setMark } from '../../present/relations';
import { Status } from '../icon';
import { SetLink } from '../set-link';

const AT_FIRST = 12;

/** The sets whose Applications share the waves. `own` is the one whose tab this is. */
export function GroupBar({ group, own }: { group: GroupView; own: string }): React.ReactElement {
  const { name, expected, sets } = group;
  const [showsAll, setShowsAll] = React.useState(false);
  const rank = (set: GroupView['sets'][number]): number => (set.name === own ? 0 : setMark(set) ? 1 : 2);
  const areFew = sets.length <= AT_FIRST;
  const shown = areFew || showsAll ? sets : [...sets].sort((a, b) => rank(a) - rank(b)).slice(0, AT_FIRST);
  const isShort = expected !== undefined && sets.length < expected;
  return (
    <section className="waves-box waves-group" aria-label="Group">
      <div>
        <p className="waves-label">
          Group, {isShort ? `${count(sets.length)} of ${plural(expected, 'set')}` : plural(sets.length, 'set')}
        </p>
        <h2>{name}</h2>
      </div>
      <ul>
        {shown.map((set) => {
          const mark = setMark(set);
          return (
            <li key={set.name} className={set.name === own ? 'waves-own' : undefined}>
              {set.name === own ? <strong>{own} (this set)</strong> : <SetLink name={set.name} />}{' '}
              {mark ? (
                <Status mark={mark} />
              ) : (
                <span className="waves-muted">{plural(set.applications, 'Application')}</span>
              )}
            </li>
          );
        })}
      </ul>
      {!areFew && (
        <button type="button" className="waves-link" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? 'Show fewer sets' : `Show all ${count(sets.length)} sets`}
        </button>
      )}
    </section>
  );
}
