import * as React from 'react';
import type { Proposal } from '../../server/client/changes/proposal';
import type { Client } from '../../server/client/client';
import { ChangeList } from '../components/changes/change-list';
import { useChanges } from '../hooks/use-changes';

export function ChangesPanel({ client, proposal }: { client: Client; proposal: Proposal }): React.ReactElement {
  const [changes, retry] = useChanges(client, proposal);
  return <ChangeList changes={changes} proposal={proposal} onRetry={retry} />;
}
