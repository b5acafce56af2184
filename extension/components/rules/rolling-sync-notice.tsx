import * as React from 'react';
import type { SetView } from '../../../server/contract/set-view';
import { annotationYaml } from '../../present/rules/annotation';
import { Notice, Prose } from '../notice';
import { CopyAnnotation } from './copy-annotation';

interface RollingSyncNoticeProps {
  conversion: NonNullable<SetView['conversion']>;
  /** The editor has a button of its own, which copies the draft. */
  inEditor?: boolean;
}

export function RollingSyncNotice({ conversion, inEditor }: RollingSyncNoticeProps): React.ReactElement {
  const { annotations, diagnostics } = conversion;
  return (
    <Notice tone="running" shape="info" title="RollingSync orders this set">
      <div className="waves-column">
        <Prose text="Its steps are shown as waves, and nothing is synced from here. To move over, first commit the annotations. Once they are live, remove `spec.strategy`. The command `argocd-waves convert` makes both edits." />
        {diagnostics.length > 0 && (
          <ul className="waves-bullets" aria-label="What would change">
            {diagnostics.map(({ message }, index) => (
              <li key={index}>{message}</li>
            ))}
          </ul>
        )}
        {!annotations && <p>The annotations are not shown: they may name Applications that you may not see.</p>}
        {annotations && !inEditor && <CopyAnnotation yaml={annotationYaml(annotations)} />}
      </div>
    </Notice>
  );
}
