import * as React from 'react';
import type { Sought } from '../../server/client/whereabouts/identify';
import { isInDoubt, type WaveWhereabouts, type Whereabouts } from '../../server/client/whereabouts/whereabouts';
import { shortRevision } from '../present/format';
import { laneTitle } from '../present/lane-names';
import { mark, type Mark } from '../present/marks';
import { Status } from './icon';
import { Prose } from './notice';
import { Pager } from './pager';

const PAGE_SIZE = 24;

const MARKS: Record<WaveWhereabouts['state'], Mark> = {
  arrived: mark('Arrived', 'success', 'tick'),
  unchanged: mark('Nothing to sync', 'success', 'dash'),
  syncing: mark('Syncing', 'running', 'spinner'),
  failed: mark('Failed', 'failure', 'cross'),
  partly: mark('In part', 'warning', 'alert'),
  absent: mark('Not there', 'neutral', 'ring'),
  unknown: mark('Cannot tell', 'neutral', 'question'),
};

interface WhereaboutsProps {
  found: Whereabouts;
  /** As `namespace/name`. */
  set: string;
  hasLanes: boolean;
  onChoose: (choice: Sought) => void;
}

export function WhereaboutsView({ found, set, hasLanes, onChoose }: WhereaboutsProps): React.ReactElement {
  const { revision, state, message, isPresumed, waves, choices } = found;
  const [chosenPage, setPage] = React.useState(0);
  const items = Math.max(waves.length, choices.length);
  const page = Math.max(0, Math.min(chosenPage, Math.ceil(items / PAGE_SIZE) - 1));
  const paged = <Item,>(all: Item[]): Item[] => all.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
  const doubt = isPresumed
    ? 'Later heads of the branch are taken to hold it. Only Git knows of a forced push.'
    : 'Only Git knows which commits come after this one.';
  return (
    <>
      <p role="status">
        <strong title={revision}>{shortRevision(revision)}:</strong> {state === 'unknown' && 'The tab cannot tell. '}
        {message}
      </p>
      {choices.length > 0 && (
        <div className="waves-chips" role="group" aria-label="Which is meant">
          {paged(choices).map((choice, index) => (
            <button key={index} type="button" title={choice.repoURL} onClick={() => onChoose(choice)}>
              {choice.chart ?? choice.revision.slice(0, 20)}
            </button>
          ))}
        </div>
      )}
      {waves.length > 0 && (
        <ol aria-label="Waves">
          {paged(waves).map(({ lane = '', name, weight, state: own, summary, waitsFor }) => (
            <li key={`${lane} ${weight}`}>
              <strong>{hasLanes ? `${laneTitle(lane)}: ${name}` : name}</strong>
              <Status mark={MARKS[own]} />
              <div>
                {waitsFor && <p>{waitsFor.message}</p>}
                <p className={waitsFor && 'waves-muted'}>{summary}</p>
              </div>
            </li>
          ))}
        </ol>
      )}
      <Pager
        what={waves.length > 0 ? 'waves' : 'choices'}
        page={page}
        size={PAGE_SIZE}
        total={items}
        onTurn={setPage}
      />
      {isInDoubt(found) && /^[0-9a-f]+$/.test(revision) && (
        <div className="waves-muted">
          <Prose text={`${doubt} \`argocd-waves status ${set} --revision ${revision}\` asks it.`} />
        </div>
      )}
    </>
  );
}
