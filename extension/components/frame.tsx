import * as React from 'react';
import { useKeptFocus } from '../hooks/use-kept-focus';
import { STYLES } from '../styles/styles';
import { ErrorBoundary } from './error-boundary';

/** What stands between the host and anything of ours: it carries our styles in, and keeps our errors from getting out. */
export function Frame(props: { children: React.ReactNode; fallback?: React.ReactNode }): React.ReactElement {
  const element = React.useRef<HTMLDivElement>(null);
  useKeptFocus(element);
  return (
    <div ref={element} className="waves-tab" tabIndex={-1}>
      <style>{STYLES}</style>
      <ErrorBoundary {...props} />
    </div>
  );
}
