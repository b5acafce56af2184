import * as React from 'react';
import { keyOf, type Target } from '../../server/client/target';
import { Overview } from '../components/flow/overview';
import { LaneBar } from '../components/lanes/lane-bar';
import { LaneOverview } from '../components/lanes/lane-overview';
import { Loading, Notice } from '../components/notice';
import { Sections, type Section } from '../components/sections';
import { TopLine } from '../components/top-line';
import { TroubleNotice } from '../components/trouble-notice';
import { useClient } from '../hooks/use-client';
import { useFeed } from '../hooks/use-feed';
import { useKeptDraft } from '../hooks/use-kept-draft';
import { duringOutage } from '../present/actions/outage';
import { NO_FILTER } from '../present/filter';
import { laneOf } from '../present/lane-view';
import { NO_LANE_FILTER } from '../present/lanes/rows';
import { HistoryPanel } from './history-panel';
import { RulesPanel } from './rules-panel';
import { Steering } from './steering';
import { WherePanel } from './where-panel';

/** Where the user is in a set with lanes. */
interface Place {
  /** Absent at the view of all lanes. */
  lane?: string;
  /** The lane that they came back from. */
  left?: string;
  isChosen?: boolean;
}

/** One set, kept up to date. What the user has chosen or typed is held here, so it outlasts a spell without a view. */
export function LiveSet({ target, own }: { target: Target; own?: string }): React.ReactElement {
  const client = useClient(target);
  const [{ lane, left, isChosen = false }, setPlace] = React.useState<Place>({});
  const reads = React.useMemo(() => (lane === undefined ? client : client.inLane(lane)), [client, lane]);
  const [{ value: last, trouble, confirmedAt }, refresh] = useFeed(reads.view);
  const view = last && duringOutage(last, trouble);
  const [draft, setDraft] = useKeptDraft(keyOf(target));
  const [chosenSection, setSection] = React.useState<Section | undefined>(draft && 'Rules');
  const [filter, setFilter] = React.useState(NO_FILTER);
  const [laneFilter, setLaneFilter] = React.useState(NO_LANE_FILTER);
  const [sought, setSought] = React.useState('');

  // An Application's own page opens at its lane.
  const ownLane = view && own !== undefined && !isChosen ? laneOf(view, own) : undefined;
  if (ownLane !== undefined && lane === undefined) setPlace({ lane: ownLane });

  const go = (to: string | undefined): void => {
    setPlace({ lane: to, left: lane, isChosen: true });
    setFilter(NO_FILTER);
    setSection(undefined);
  };
  const section = chosenSection ?? (view?.managed || view?.conversion ? 'Rollout' : 'Rules');
  return (
    <>
      {lane !== undefined && <LaneBar lane={lane} takesFocus={isChosen} onBack={() => go(undefined)} />}
      {trouble?.code === 'lane-not-found' ? (
        <Notice tone="neutral" shape="info" title="This lane is gone" loud>
          <p>It has no Application left that you may see, or the set is no longer split this way.</p>
        </Notice>
      ) : (
        trouble && <TroubleNotice trouble={trouble} confirmedAt={view && confirmedAt} />
      )}
      {!view && !trouble && <Loading what="the waves" />}
      {view && (
        <Steering client={client} view={view} own={own} onActed={refresh}>
          {(ask) => (
            <div className={trouble ? 'waves-stack waves-stale' : 'waves-stack'}>
              <TopLine view={view} confirmedAt={confirmedAt} onIntent={ask} />
              <Sections chosen={section} stale={trouble !== undefined} onChoose={setSection}>
                {section === 'Rollout' &&
                  (view.lanes ? (
                    <LaneOverview view={view} filter={laneFilter} left={left} onFilter={setLaneFilter} onChoose={go} />
                  ) : (
                    <Overview
                      view={view}
                      filter={filter}
                      onFilter={setFilter}
                      onIntent={ask}
                      onEditRules={() => setSection('Rules')}
                    />
                  ))}
                {section === 'History' && (
                  <HistoryPanel read={reads.history} scope={view} isTroubleKnown={trouble !== undefined} />
                )}
                {section === 'Rules' && (
                  <RulesPanel
                    client={client}
                    view={view}
                    edited={draft}
                    onEdit={(edit) => {
                      setSection('Rules');
                      setDraft(edit);
                    }}
                  />
                )}
                {section === 'Find a commit' && (
                  <WherePanel
                    client={client}
                    lane={lane}
                    text={sought}
                    isTroubleKnown={!!trouble}
                    onChange={setSought}
                  />
                )}
              </Sections>
            </div>
          )}
        </Steering>
      )}
    </>
  );
}
