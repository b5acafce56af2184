/** The chat room that the demo's sets notify. This runs in the browser. */
import * as React from 'react';
import type { Notification } from '../../endpoints/notification';
import { ask } from './page-requests';

const STYLES = {
  room: { flex: '1 1 520px', minWidth: 0, fontSize: 12, color: '#b4c2cc' },
  last: { overflow: 'hidden', textOverflow: 'ellipsis', whiteSpace: 'nowrap', cursor: 'pointer' },
  list: { maxHeight: 260, margin: '6px 0 0', padding: 0, overflowY: 'auto', listStyle: 'none' },
  message: { padding: '6px 0', borderTop: '1px solid #495763', whiteSpace: 'pre-wrap', overflowWrap: 'anywhere' },
  link: { color: '#18be94' },
} satisfies Record<string, React.CSSProperties>;

/** `last` is the text of the newest notification. */
export function Chat({ last }: { last?: string }): React.ReactElement {
  const [told, setTold] = React.useState<Notification[]>([]);
  React.useEffect(() => void ask<Notification[]>('GET', 'demo/chat').then(setTold, () => undefined), [last]);
  return (
    <details style={STYLES.room}>
      <summary style={STYLES.last}>Simulated chat: {last?.split('\n')[0] ?? 'nothing yet'}</summary>
      <ol style={STYLES.list} aria-label="Notifications, newest first">
        {told.map(({ idempotencyKey, at, text, url }) => (
          <li key={idempotencyKey} style={STYLES.message}>
            {new Date(at).toLocaleTimeString()} {url ? text.slice(0, -url.length) : text}
            {url && (
              <a style={STYLES.link} href={url}>
                {url}
              </a>
            )}
          </li>
        ))}
      </ol>
    </details>
  );
}
