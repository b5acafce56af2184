import * as React from 'react';
import type { Client } from '../../server/client/client';
import type { Draft } from '../../server/contract/preview';
import type { SetView } from '../../server/contract/set-view';
import { RuleEditor } from '../components/rules/rule-editor';
import { usePreview } from '../hooks/use-preview';
import { FIRST_DRAFT } from '../present/rules/annotation';

interface RulesPanelProps {
  client: Client;
  view: SetView;
  /** Until there is one, the editor follows the set's own annotations. */
  edited?: Draft;
  onEdit: (draft: Draft | undefined) => void;
}

export function RulesPanel({ client, view, edited, onEdit }: RulesPanelProps): React.ReactElement {
  const draft = edited ?? (view.managed ? view.annotations : view.conversion?.annotations) ?? FIRST_DRAFT;
  const preview = usePreview(client, draft);
  const onReset = edited && ((): void => onEdit(undefined));
  return <RuleEditor view={view} draft={draft} preview={preview} onChange={onEdit} onReset={onReset} />;
}
