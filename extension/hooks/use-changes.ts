import { useEffect, useMemo, useReducer, useState } from 'react';
import type { Changes } from '../../server/client/changes/changes';
import { Gathering } from '../../server/client/changes/gathering';
import type { Proposal } from '../../server/client/changes/proposal';
import type { Client } from '../../server/client/client';
import { sendUntil } from '../../server/client/http';

/** A browser opens six connections to a host, and Argo CD's own page and the approval need theirs. */
const AT_ONCE = 3;
const REDRAW_AFTER = 200;

/** What is known so far, and the function that asks again. Nothing more is asked once the component has gone. */
export function useChanges(client: Client, proposal: Proposal): [Changes, () => void] {
  const [attempt, retry] = useReducer((count: number) => count + 1, 0);
  const gathering = useMemo(() => new Gathering(proposal), [proposal, attempt]);
  const first = useMemo(() => gathering.changes(), [gathering]);
  const [latest, setLatest] = useState<{ of: Gathering; changes: Changes }>();
  useEffect(() => {
    const closed = new AbortController();
    const { signal } = closed;
    const lane = proposal.rollout?.lane;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const redraw = (): void => {
      clearTimeout(timer);
      timer = undefined;
      if (!signal.aborted) setLatest({ of: gathering, changes: gathering.changes() });
    };
    void gathering
      .run({
        send: sendUntil(signal),
        history: () => (lane === undefined ? client : client.inLane(lane)).history(signal),
        concurrency: AT_ONCE,
        signal,
        onProgress: () => (timer ??= setTimeout(redraw, REDRAW_AFTER)),
      })
      .then(redraw);
    return () => closed.abort();
  }, [client, proposal, gathering]);
  return [latest?.of === gathering ? latest.changes : first, retry];
}
