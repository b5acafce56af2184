import * as React from 'react';
import type { DiagnosticView } from '../../server/contract/set-view';
import { count } from '../present/format';
import { Button } from './button';
import { Notice } from './notice';

const AT_FIRST = 3;

/** In the order in which they are shown. */
export const LOOKS = {
  autoSync: { tone: 'failure', shape: 'alert', title: 'Auto-sync ignores the waves', loud: true },
  error: { tone: 'failure', shape: 'cross', title: 'Error', loud: true },
  warning: { tone: 'warning', shape: 'alert', title: 'Warning' },
  held: { tone: 'neutral', shape: 'info', title: 'Auto-sync is held' },
  info: { tone: 'neutral', shape: 'info', title: 'Note' },
} as const;

const ORDER = Object.keys(LOOKS);

export function Diagnostics({ diagnostics }: { diagnostics: DiagnosticView[] }): React.ReactElement {
  const [showsAll, setShowsAll] = React.useState(false);
  const sorted = [...diagnostics].sort((a, b) => ORDER.indexOf(kindOf(a)) - ORDER.indexOf(kindOf(b)));
  const shown = showsAll ? sorted : sorted.slice(0, AT_FIRST);
  return (
    <>
      {shown.map((diagnostic, index) => (
        <Notice key={index} {...LOOKS[kindOf(diagnostic)]}>
          <p>{diagnostic.message}</p>
        </Notice>
      ))}
      {shown.length < sorted.length && (
        <Button onClick={() => setShowsAll(true)}>Show all {count(sorted.length)} diagnostics</Button>
      )}
    </>
  );
}

function kindOf({ code, severity }: DiagnosticView): keyof typeof LOOKS {
  if (code === 'auto-sync' && severity === 'error') return 'autoSync';
  return code === 'auto-sync-held' && severity === 'info' ? 'held' : severity;
}
