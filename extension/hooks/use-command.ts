import { useState } from 'react';
import type { Client } from '../../server/client/client';
import { troubleOf, type Trouble } from '../../server/client/trouble';
import type { Command } from '../../server/contract/commands';
import { useMounted } from './use-mounted';

export interface Attempt {
  sending?: boolean;
  /** It was so already. */
  needless?: boolean;
  trouble?: Trouble;
}

/** Sends one command at a time. */
export function useCommand(client: Client, onDone: () => void): [Attempt, (command: Command) => void] {
  const [attempt, setAttempt] = useState<Attempt>({});
  const isMounted = useMounted();

  function send(command: Command): void {
    if (attempt.sending) return;
    setAttempt({ sending: true });
    client.act(command).then(
      ({ changed }) => {
        if (!isMounted.current) return;
        if (changed) onDone();
        else setAttempt({ needless: true });
      },
      (error: unknown) => {
        if (isMounted.current) setAttempt({ trouble: troubleOf(error) });
      },
    );
  }
  return [attempt, send];
}
