import * as React from 'react';
import { everyApplication } from '../../../server/contract/applications';
import type { SetView } from '../../../server/contract/set-view';
import type { Intent } from '../../present/actions/intent';
import { isActive, matching, NO_FILTER, type Filter } from '../../present/filter';
import { isMet, wholeOf } from '../../present/relations';
import { isReversed, placeOf } from '../../present/rollback';
import { Button } from '../button';
import { InFlight } from '../in-flight/in-flight';
import { Notice } from '../notice';
import { Behind } from './behind';
import { FilterBar } from './filter-bar';
import { OutsideWaves } from './outside-waves';
import { SetNotices } from './set-notices';
import { WaveFlow } from './wave-flow';

/** This many can be taken in without a search. */
const FEW = 6;

interface OverviewProps {
  view: SetView;
  filter: Filter;
  onFilter: (filter: Filter) => void;
  onIntent: (intent: Intent) => void;
  onEditRules: () => void;
}

/** The waves, and the Applications that are in none. */
export function Overview({ view, filter, onFilter, onIntent, onEditRules }: OverviewProps): React.ReactElement {
  const all = everyApplication(view);
  const isFiltered = isActive(filter);
  const waves = view.waves
    .map((wave, index) => ({ wave, index, place: placeOf(view, index), matches: matching(wave.applications, filter) }))
    .filter(({ matches }) => !isFiltered || matches.length > 0);
  const [newcomers, leftOut] = [matching(view.newcomers, filter), matching(view.leftOut, filter)];
  const isEmpty = waves.length + newcomers.length + leftOut.length === 0;
  // A rollback waits for no other set.
  const dependencies = isFiltered || isReversed(view) ? [] : view.dependencies;
  const isPreparing = view.rollout !== undefined && !view.rollout.counts && !view.rollout.endedAt;
  return (
    <>
      <SetNotices view={view} />
      {isReversed(view) && (
        <Notice tone="suspended" shape="undo" title="This is a rollback">
          <p>
            It takes the waves in reverse order, with no approval, check or bake, and ends with the {wholeOf(view)}{' '}
            paused.
          </p>
        </Notice>
      )}
      <Behind view={view} onIntent={onIntent} />
      <InFlight view={view} onIntent={onIntent} />
      {(all.length > FEW || isFiltered) && <FilterBar applications={all} filter={filter} onChange={onFilter} />}
      {waves.length + dependencies.length > 0 && (
        <WaveFlow
          filter={filter}
          waves={waves}
          dependencies={dependencies}
          isAtStart={isPreparing && !dependencies.every(isMet)}
          reversed={isReversed(view)}
        />
      )}
      <OutsideWaves key={JSON.stringify(filter)} newcomers={newcomers} leftOut={leftOut} />
      {isEmpty && (
        <div className="waves-box waves-empty">
          <p>{isFiltered ? 'No Application matches.' : 'There are no waves to show.'}</p>
          {isFiltered ? (
            <Button onClick={() => onFilter(NO_FILTER)}>Clear the filter</Button>
          ) : (
            <Button onClick={onEditRules}>Open the rule editor</Button>
          )}
        </div>
      )}
    </>
  );
}
