import * as React from 'react';
import type { ApplicationView } from '../../../server/contract/set-view';
import { inOrderToShow, needsTelling } from '../../present/tally';
import { ApplicationCard } from './application-card';
import { ApplicationGrid } from './application-grid';

const MOST_CARDS = 6;
const MOST_FAILURES_SPELT_OUT = 2;

/** A few Applications are cards. More are a grid, under the cards of the first that have failed. */
export function ApplicationGroup({ applications }: { applications: ApplicationView[] }): React.ReactElement {
  const areFew = applications.length <= MOST_CARDS;
  const cards = areFew
    ? inOrderToShow(applications, MOST_CARDS)
    : applications.filter(({ state }) => needsTelling(state)).slice(0, MOST_FAILURES_SPELT_OUT);
  return (
    <>
      {cards.length > 0 && (
        <ul className="waves-cards">
          {cards.map((application) => (
            <ApplicationCard key={application.name} application={application} />
          ))}
        </ul>
      )}
      {!areFew && <ApplicationGrid applications={applications} />}
    </>
  );
}
