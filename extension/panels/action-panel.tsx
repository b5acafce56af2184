import * as React from 'react';
import type { Client } from '../../server/client/client';
import type { SetView } from '../../server/contract/set-view';
import { ConfirmDialog } from '../components/actions/confirm-dialog';
import { useCommand } from '../hooks/use-command';
import { commandOf, type Intent } from '../present/actions/intent';
import { newsOf } from '../present/actions/news';
import { ChangesPanel } from './changes-panel';

interface ActionPanelProps {
  client: Client;
  intent: Intent;
  seen: SetView;
  live: SetView;
  onClose: () => void;
}

export function ActionPanel({ client, intent, seen, live, onClose }: ActionPanelProps): React.ReactElement {
  const [attempt, send] = useCommand(client, onClose);
  return (
    <ConfirmDialog
      intent={intent}
      seen={seen}
      // While it is sent, the news may be its own outcome.
      news={attempt.sending ? undefined : newsOf(intent, seen, live)}
      attempt={attempt}
      drawChanges={(proposal) => <ChangesPanel client={client} proposal={proposal} />}
      onConfirm={(answers) => send(commandOf(intent, seen, answers))}
      onClose={onClose}
    />
  );
}
