import * as React from 'react';
import type { Client } from '../../server/client/client';
import type { SetView } from '../../server/contract/set-view';
import { ConfirmDialog } from '../components/actions/confirm-dialog';
import { useCommand } from '../hooks/use-command';
import { commandOf, type Intent } from '../present/actions/intent';

interface ActionPanelProps {
  client: Client;
  intent: Intent;
  seen: SetView;
  onClose: () => void;
}

export function ActionPanel({ client, intent, seen, onClose }: ActionPanelProps): React.ReactElement {
  const [attempt, send] = useCommand(client, onClose);
  return (
    <ConfirmDialog
      intent={intent}
      seen={seen}
      attempt={attempt}
      onConfirm={(answers) => send(commandOf(intent, seen, answers))}
      onClose={onClose}
    />
  );
}
