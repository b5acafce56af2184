import * as React from 'react';
import type { Target } from '../../server/client/target';
import type { Draft } from '../../server/contract/preview';
import type { SetView } from '../../server/contract/set-view';
import { FleetContext } from '../components/fleet-context';
import { ApplicationDetails } from '../components/flow/application-details';
import { Overview } from '../components/flow/overview';
import { Loading } from '../components/notice';
import { Sections, type Section } from '../components/sections';
import { TopLine } from '../components/top-line';
import { TroubleNotice } from '../components/trouble-notice';
import { useClient } from '../hooks/use-client';
import { useFeed } from '../hooks/use-feed';
import type { Intent } from '../present/actions/intent';
import { NO_FILTER } from '../present/filter';
import { isRollback } from '../present/rollback';
import { everyApplication } from '../present/tally';
import { ActionPanel } from './action-panel';
import { HistoryPanel } from './history-panel';
import { RulesPanel } from './rules-panel';

/** One set, kept up to date. What the user has chosen or typed is held here, so it outlasts a spell without a view. */
export function LiveSet({ target, own }: { target: Target; own?: string }): React.ReactElement {
  const client = useClient(target);
  const [{ value: view, trouble, confirmedAt }, refresh] = useFeed(client.view);
  const [chosenSection, setSection] = React.useState<Section>();
  const [filter, setFilter] = React.useState(NO_FILTER);
  const [draft, setDraft] = React.useState<Draft>();
  const [inspected, inspect] = React.useState<string>();
  const [asked, setAsked] = React.useState<{ intent: Intent; seen: SetView }>();

  if (!view) return trouble ? <TroubleNotice trouble={trouble} /> : <Loading what="the waves" />;

  const section = chosenSection ?? ((view.managed || view.conversion) && !draft ? 'Rollout' : 'Rules');
  const application = inspected && everyApplication(view).find(({ name }) => name === inspected);
  const ownSet = view.group && view.name;
  const ask = (intent: Intent): void => {
    inspect(undefined);
    setAsked({ intent, seen: view });
  };
  const closeAction = (): void => {
    setAsked(undefined);
    refresh();
  };
  return (
    <FleetContext.Provider
      value={{ namespace: view.namespace, streams: view.streams, inRollback: isRollback(view), own, ownSet, inspect }}
    >
      {trouble && <TroubleNotice trouble={trouble} confirmedAt={confirmedAt} />}
      <div className={trouble ? 'waves-stack waves-stale' : 'waves-stack'}>
        <TopLine view={view} confirmedAt={confirmedAt} onIntent={ask} />
        <Sections chosen={section} stale={trouble !== undefined} onChoose={setSection}>
          {section === 'Rollout' && (
            <Overview view={view} filter={filter} onFilter={setFilter} onEditRules={() => setSection('Rules')} />
          )}
          {section === 'History' && <HistoryPanel client={client} isTroubleKnown={trouble !== undefined} />}
          {section === 'Rules' && <RulesPanel client={client} view={view} edited={draft} onEdit={setDraft} />}
        </Sections>
      </div>
      {application && (
        <ApplicationDetails application={application} view={view} onIntent={ask} onClose={() => inspect(undefined)} />
      )}
      {asked && <ActionPanel client={client} {...asked} onClose={closeAction} />}
    </FleetContext.Provider>
  );
}
