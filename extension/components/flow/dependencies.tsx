import * as React from 'react';
import type { DependencyView } from '../../../server/contract/set-view';
import { count, plural, sentenceOf } from '../../present/format';
import { hostUrl } from '../../present/host-url';
import { HEALTH_STATES, markOf, SYNC_STATES } from '../../present/marks';
import { byUrgency, dependencyMark, isMet, markOfAll } from '../../present/relations';
import { FleetContext } from '../fleet-context';
import { Status } from '../icon';
import { SetLink } from '../set-link';

const AT_FIRST = 4;

/** The step before the first wave. */
export function Dependencies({ dependencies }: { dependencies: DependencyView[] }): React.ReactElement {
  const [showsAll, setShowsAll] = React.useState(false);
  const areFew = dependencies.length <= AT_FIRST;
  const shown = areFew || showsAll ? dependencies : byUrgency(dependencies).slice(0, AT_FIRST);
  const mark = markOfAll(dependencies);
  return (
    <li className="waves-wave" aria-label="Dependencies">
      <div className={`waves-box waves-wave-head waves-tone--${mark.tone}`}>
        <div className="waves-line">
          <span className="waves-label">First</span>
          <Status mark={mark} />
        </div>
        <h2>Dependencies</h2>
        <p>
          {count(dependencies.filter(isMet).length)} of {plural(dependencies.length, 'set')} ready
        </p>
        <p className="waves-muted">
          {dependencies.some(({ per }) => per)
            ? 'An Application waits for a whole set, or for its counterparts there'
            : 'A rollout waits for them before its first wave'}
        </p>
      </div>
      <div className="waves-column">
        <ul className="waves-cards">
          {shown.map((dependency) => (
            <Dependency key={`${dependency.name} ${dependency.per ?? ''}`} dependency={dependency} />
          ))}
        </ul>
        {!areFew && (
          <button type="button" className="waves-link" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
            {showsAll ? 'Show fewer dependencies' : `Show all ${count(dependencies.length)} dependencies`}
          </button>
        )}
      </div>
    </li>
  );
}

function Dependency({ dependency }: { dependency: DependencyView }): React.ReactElement {
  const { namespace } = React.useContext(FleetContext);
  const { name, namedBy, per, state, reason, awaited, applications } = dependency;
  const mark = dependencyMark(dependency);
  const rest = awaited - applications.length;
  return (
    <li className={`waves-box waves-card waves-dependency waves-tone--${mark.tone}`} aria-label={name}>
      <div className="waves-line">
        {reason?.code === 'DependencyMissing' ? <strong>{name}</strong> : <SetLink name={name} />}
      </div>
      <div className="waves-card-state">
        <Status mark={mark} />{' '}
        <span className="waves-muted">
          {namedBy} depends on it{per && `, per ${per}`}
        </span>
      </div>
      {reason && (
        <div className="waves-why" title={sentenceOf(reason)}>
          <p>
            {state === 'passed' && 'For the next rollout: '}
            {sentenceOf(reason)}
          </p>
        </div>
      )}
      {awaited > 0 && (
        <ul aria-label={`Awaited in ${name}`}>
          {applications.map((each) => (
            <li key={each.name}>
              <a href={hostUrl(['applications', namespace, each.name])}>{each.name}</a>
              <span className="waves-verdicts">
                <Status mark={markOf(HEALTH_STATES, each.health)} title="Health in Argo CD" />
                <Status mark={markOf(SYNC_STATES, each.sync)} title="Sync status in Argo CD" />
              </span>
            </li>
          ))}
          {rest > 0 && (
            <li className="waves-muted">
              {applications.length > 0
                ? `and ${count(rest)} more`
                : `${plural(rest, 'Application')} that you may not see`}
            </li>
          )}
        </ul>
      )}
    </li>
  );
}
