import * as React from 'react';
import type { Client } from '../../server/client/client';
import type { SetView } from '../../server/contract/set-view';
import { ApproveLanesDialog } from '../components/lanes/approve-lanes-dialog';
import { useApprovals } from '../hooks/use-approvals';
import { ChangesPanel } from './changes-panel';

export function ApprovalsPanel(props: { client: Client; seen: SetView; onClose: () => void }): React.ReactElement {
  const { client, seen, onClose } = props;
  const [approving, send] = useApprovals(client, onClose);
  return (
    <ApproveLanesDialog
      seen={seen}
      approving={approving}
      drawChanges={(proposal) => <ChangesPanel client={client} proposal={proposal} />}
      onConfirm={send}
      onClose={onClose}
    />
  );
}
