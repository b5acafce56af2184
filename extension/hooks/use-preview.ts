import { useEffect, useState } from 'react';
import type { Client } from '../../server/client/client';
import { isOutage, troubleOf, type Trouble } from '../../server/client/trouble';
import type { Draft, PreviewView } from '../../server/contract/preview';

const TYPING_PAUSE = 250;
const RETRY_AFTER = 3000;

export interface Preview {
  value?: PreviewView;
  trouble?: Trouble;
  /** It is that of an earlier draft. */
  outdated: boolean;
}

/** The backend's preview of a draft, if there is one. An answer about an earlier draft never replaces that about a later one. */
export function usePreview(client: Client, draft: Draft | undefined): Preview {
  const { syncset, policy } = draft ?? {};
  const isWanted = draft !== undefined;
  const [answer, setAnswer] = useState<Omit<Preview, 'outdated'> & { of?: Draft }>({});
  useEffect(() => {
    if (!isWanted) {
      setAnswer({});
      return undefined;
    }
    const replaced = new AbortController();
    const of = { syncset, policy };
    let timer = setTimeout(ask, TYPING_PAUSE);

    function ask(): void {
      client.preview(of, replaced.signal).then(
        (value) => {
          if (!replaced.signal.aborted) setAnswer({ of, value });
        },
        (error: unknown) => {
          if (replaced.signal.aborted) return;
          const trouble = troubleOf(error);
          setAnswer({ of, trouble });
          if (isOutage(trouble)) timer = setTimeout(askIfVisible, RETRY_AFTER);
        },
      );
    }

    function askIfVisible(): void {
      if (document.hidden) timer = setTimeout(askIfVisible, RETRY_AFTER);
      else ask();
    }

    return () => {
      clearTimeout(timer);
      replaced.abort();
    };
  }, [client, isWanted, syncset, policy]);
  const { of, value, trouble } = answer;
  return { value, trouble, outdated: !of || of.syncset !== syncset || of.policy !== policy };
}
