import * as React from 'react';
import type { ApplicationView } from '../../../server/contract/set-view';
import { applicationMark, stateOf } from '../../present/marks';
import { setLabel } from '../../present/relations';
import { inOrderToShow } from '../../present/tally';
import { FleetContext } from '../fleet-context';
import { Icon } from '../icon';
import { Pager } from '../pager';
import { moveFocus } from '../roving';

const PAGE = 60;
/** Up to this many have room for their names. */
const MOST_NAMED = 16;

/** A cell per Application, a page at a time, so that the size of the document does not depend on that of the fleet. */
export function ApplicationGrid({ applications }: { applications: ApplicationView[] }): React.ReactElement {
  const { inRollback, own, ownSet, inspect } = React.useContext(FleetContext);
  const [turnedTo, setPage] = React.useState(0);
  const [focused, setFocused] = React.useState<string>();
  const lastPage = Math.ceil(applications.length / PAGE) - 1;
  const page = Math.min(turnedTo, lastPage);
  const first = page * PAGE;
  const shown = inOrderToShow(applications, PAGE).slice(first, first + PAGE);
  const tabStop = shown.find(({ name }) => name === focused) ?? shown[0];
  const isNamed = applications.length <= MOST_NAMED;
  const titleOf = (application: ApplicationView): string => {
    const set = setLabel(application, ownSet);
    return `${application.name}${set ? `, ${set}` : ''}: ${applicationMark(stateOf(application), inRollback).label}`;
  };
  return (
    <div className="waves-box waves-grid">
      <div
        className={isNamed ? 'waves-rows' : 'waves-cells'}
        role="group"
        aria-label="Applications"
        onKeyDown={moveFocus}
      >
        {shown.map((application) => {
          const { name } = application;
          const { shape, tone } = applicationMark(stateOf(application), inRollback);
          const set = setLabel(application, ownSet);
          const title = titleOf(application);
          return (
            <button
              key={name}
              type="button"
              className={`waves-tone--${tone}${application.set === ownSet ? ' waves-own' : ''}`}
              title={title}
              aria-label={title}
              aria-current={name === own || undefined}
              tabIndex={application === tabStop ? 0 : -1}
              onFocus={() => setFocused(name)}
              onClick={() => inspect?.(name)}
            >
              <Icon shape={shape} tone={tone} />
              {isNamed && (
                <span className="waves-clip">
                  <bdi>{name}</bdi>
                </span>
              )}
              {isNamed && set && (
                <>
                  {' '}
                  <span className="waves-badge">{set}</span>
                </>
              )}
            </button>
          );
        })}
      </div>
      {!isNamed && tabStop && (
        <p className="waves-focused" aria-hidden>
          {titleOf(tabStop)}
        </p>
      )}
      <Pager what="Applications" page={page} size={PAGE} total={applications.length} onTurn={setPage} />
    </div>
  );
}
