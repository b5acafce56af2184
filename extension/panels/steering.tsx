import * as React from 'react';
import type { Client } from '../../server/client/client';
import { everyApplication } from '../../server/contract/applications';
import type { InFlightView, SetView } from '../../server/contract/set-view';
import { ChangesDialog } from '../components/changes/changes-dialog';
import { FleetContext } from '../components/fleet-context';
import { ApplicationDetails } from '../components/flow/application-details';
import { WaveActions } from '../components/flow/wave-actions';
import { RolloutDetails } from '../components/in-flight/rollout-details';
import { isForLanes, type Intent } from '../present/actions/intent';
import { findOpen } from '../present/open-rollouts';
import { laneOf, narrowedTo } from '../present/lane-view';
import { isRollback } from '../present/rollback';
import { ActionPanel } from './action-panel';
import { ApprovalsPanel } from './approvals-panel';
import { ChangesPanel } from './changes-panel';

interface SteeringProps {
  client: Client;
  view: SetView;
  own?: string;
  onActed: () => void;
  children: (ask: (intent: Intent) => void) => React.ReactNode;
}

/** The dialogs that a view opens: of an Application, of a wave, of an open rollout and its changes, and to confirm an action. */
export function Steering({ client, view, own, onActed, children }: SteeringProps): React.ReactElement {
  const [inspected, inspect] = React.useState<string>();
  const [inspectedWave, inspectWave] = React.useState<number>();
  const [inspectedRollout, inspectRollout] = React.useState<string>();
  const [examined, examine] = React.useState<{ open: InFlightView; seen: SetView }>();
  const [asked, setAsked] = React.useState<{ intent: Intent; seen: SetView }>();

  const { namespace, streams, inFlight } = view;
  const application = inspected && everyApplication(view).find(({ name }) => name === inspected);
  const wave = view.waves.find(({ weight }) => weight === inspectedWave);
  const open = findOpen(view, inspectedRollout);
  const ownSet = view.group && view.name;
  const closeDetails = (): void => {
    inspect(undefined);
    inspectWave(undefined);
    inspectRollout(undefined);
    examine(undefined);
  };
  const inspectChanges = (open: InFlightView): void => {
    closeDetails();
    examine({ open, seen: view });
  };
  const ask = (intent: Intent, seen = view): void => {
    closeDetails();
    setAsked({ intent, seen: intent.application ? narrowedTo(seen, laneOf(seen, intent.application)) : seen });
  };
  const closeAction = (): void => {
    setAsked(undefined);
    onActed();
  };
  return (
    <FleetContext.Provider
      value={{
        namespace,
        streams,
        inFlight,
        inRollback: isRollback(view),
        own,
        ownSet,
        inspect,
        inspectChanges,
        inspectRollout,
        inspectWave,
      }}
    >
      {children(ask)}
      {application && (
        <ApplicationDetails application={application} view={view} onIntent={ask} onClose={closeDetails} />
      )}
      {wave && <WaveActions wave={wave} view={view} onIntent={ask} onClose={closeDetails} />}
      {open && <RolloutDetails open={open} view={view} onIntent={ask} onClose={closeDetails} />}
      {examined && (
        <ChangesDialog
          {...examined}
          drawChanges={(proposal) => <ChangesPanel client={client} proposal={proposal} />}
          onIntent={(intent) => ask(intent, examined.seen)}
          onClose={closeDetails}
        />
      )}
      {asked &&
        (isForLanes(asked.intent, asked.seen) ? (
          <ApprovalsPanel client={client} seen={asked.seen} onClose={closeAction} />
        ) : (
          <ActionPanel client={client} {...asked} live={view} onClose={closeAction} />
        ))}
    </FleetContext.Provider>
  );
}
