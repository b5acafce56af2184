import { useState } from 'react';
import type { Client } from '../../server/client/client';
import { isOutage, troubleOf } from '../../server/client/trouble';
import { approveCommand, type LaneApproval, type Outcome } from '../present/lanes/approvals';
import { useMounted } from './use-mounted';

export interface Approving {
  sending: boolean;
  /** By lane. */
  outcomes: ReadonlyMap<string, Outcome>;
}

type Send = (approvals: LaneApproval[], comment: string) => void;

/**
 * Sends one approval after another, and goes on if the dialog is closed. A refusal is about one lane, but an outage
 * would make each of the others wait for its own timeout, so it ends the run.
 */
export function useApprovals(client: Client, onDone: () => void): [Approving, Send] {
  const [state, setState] = useState<Approving>({ sending: false, outcomes: new Map() });
  const isMounted = useMounted();

  async function send(approvals: LaneApproval[], comment: string): Promise<void> {
    const outcomes = new Map([...state.outcomes].filter(([, outcome]) => outcome === 'approved'));
    const publish = (sending: boolean): void => {
      if (isMounted.current) setState({ sending, outcomes: new Map(outcomes) });
    };
    let isCutOff = false;
    for (const approval of approvals) {
      if (isCutOff) {
        outcomes.set(approval.lane, 'unsent');
        continue;
      }
      publish(true);
      const outcome = await client.act(approveCommand(approval, comment)).then(() => 'approved' as const, troubleOf);
      outcomes.set(approval.lane, outcome);
      isCutOff = outcome !== 'approved' && isOutage(outcome);
    }
    publish(false);
    if (isMounted.current && [...outcomes.values()].every((outcome) => outcome === 'approved')) onDone();
  }
  return [state, (approvals, comment) => void (state.sending || send(approvals, comment))];
}
