import * as React from 'react';
import type { Client } from '../../server/client/client';
import type { SetView } from '../../server/contract/set-view';
import { RuleEditor } from '../components/rules/rule-editor';
import type { Edit } from '../hooks/use-kept-draft';
import { usePreview } from '../hooks/use-preview';
import { FIRST_DRAFT, isSameDraft } from '../present/rules/annotation';

interface RulesPanelProps {
  client: Client;
  view: SetView;
  /** Until there is one, the editor follows the set's own annotations. */
  edited?: Edit;
  onEdit: (edit: Edit | undefined) => void;
}

export function RulesPanel({ client, view, edited, onEdit }: RulesPanelProps): React.ReactElement {
  const own = view.managed ? view.annotations : view.conversion?.annotations;
  // Someone else may have logged in since, who is not shown the rules that it was made from.
  const isWithheld = edited?.base !== undefined && !own && (view.managed || view.conversion !== undefined);
  const edit = isWithheld ? undefined : edited;
  const isOvertaken = edit !== undefined && !isSameDraft(edit.base ?? {}, own ?? {});
  const isCommitted = isOvertaken && own !== undefined && isSameDraft(edit.draft, own);
  React.useEffect(() => {
    if (isCommitted) onEdit(undefined);
  }, [isCommitted, onEdit]);

  const unedited = usePreview(client, own ?? FIRST_DRAFT);
  const drafted = usePreview(client, edit?.draft);
  const preview = !edit ? unedited : (drafted.value ?? drafted.trouble) ? drafted : { ...unedited, outdated: true };
  // The view has a cap's Applications where the last rollout put them, so only two previews can be compared.
  const present = !own || unedited.value?.waves.length === 0 ? view : unedited.value;
  return (
    <RuleEditor
      view={view}
      draft={edit?.draft ?? own ?? FIRST_DRAFT}
      preview={preview}
      present={present}
      isOvertaken={isOvertaken}
      onChange={(draft) => onEdit({ draft, base: edit ? edit.base : own })}
      onReset={edit && (() => onEdit(undefined))}
    />
  );
}
