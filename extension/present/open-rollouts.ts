/** How the open rollouts of a lane stand to each other, and to the latest. */
import type { InFlightView, SetView } from '../../server/contract/set-view';

type Flights = Pick<SetView, 'inFlight'>;

export function findOpen({ inFlight }: Flights, name: string | undefined): InFlightView | undefined {
  return inFlight.find((open) => open.name === name);
}

/** It stands before an approval that nobody has given it. */
export function isCandidate({ offers }: InFlightView): boolean {
  return offers.includes('approve') && offers.includes('reject');
}

/** Once the latest has ended, the phase and the reason may be those of a rollout that is still open. */
export function findStandIn({ rollout, inFlight, phase, reason, paused }: SetView): InFlightView | undefined {
  const newest = inFlight.at(-1);
  const isSpokenOf = newest?.phase === phase && newest.reason.code === reason.code;
  return rollout?.endedAt && !paused && isSpokenOf ? newest : undefined;
}

/** The older rollouts that end when this one is approved. One that is at work on the wave finishes first. */
export function supersededBy({ inFlight }: Flights, chosen: InFlightView): InFlightView[] {
  if (chosen.catchesUp || !isCandidate(chosen)) return [];
  return inFlight.filter(
    ({ number, wave, catchesUp, phase, offers }) =>
      number < chosen.number &&
      wave === chosen.wave &&
      !catchesUp &&
      (phase === 'Waiting' || offers.includes('reject')),
  );
}

/** Those that carry its change too. A catch-up carries only what has been released. */
export function newerThan({ inFlight }: Flights, chosen: InFlightView): InFlightView[] {
  return chosen.catchesUp ? [] : inFlight.filter(({ number, catchesUp }) => number > chosen.number && !catchesUp);
}

export function waveNameOf({ waves }: Pick<SetView, 'waves'>, { wave }: Pick<InFlightView, 'wave'>): string {
  return waves.find(({ weight }) => weight === wave)?.name ?? 'its wave';
}

/** How many approvals it still needs once it has had one more. */
export function lacksAfterOne({ approvers, approvals = [] }: InFlightView): number {
  return (approvers?.count ?? 1) - approvals.length - 1;
}

/** Undefined unless it has some of the approvals that it needs. */
export function approvalsSoFar({ approvers, approvals }: InFlightView): string | undefined {
  return approvers && approvals && `${approvals.length} of ${approvers.count} approvals: ${approvals.join(', ')}.`;
}
