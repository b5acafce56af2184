import * as React from 'react';
import type { ApplicationView } from '../../server/view/view';
import { count } from '../present/format';
import { firstToShow } from '../present/tally';
import { ApplicationCard } from './application-card';

const AT_FIRST = 8;
const MORE = 50;

export function ApplicationList(props: { applications: ApplicationView[]; namespace: string }): React.ReactElement {
  const { applications, namespace } = props;
  const [room, setRoom] = React.useState(AT_FIRST);
  const hidden = applications.length - room;
  return (
    <>
      <ul className="waves-cards">
        {firstToShow(applications, room).map((application) => (
          <ApplicationCard key={application.name} application={application} namespace={namespace} />
        ))}
      </ul>
      {hidden > 0 && (
        <div className="waves-line waves-more">
          <span className="waves-muted">{count(hidden)} not shown</span>
          <button type="button" className="waves-button" onClick={() => setRoom(room + MORE)}>
            Show {Math.min(hidden, MORE)} more
          </button>
        </div>
      )}
    </>
  );
}
