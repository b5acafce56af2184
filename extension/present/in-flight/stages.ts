/** What the list of rollouts in flight shows: each wave, with the rollouts that are in it or before it. */
import type { InFlightView, SetView } from '../../../server/contract/set-view';
import { sentenceOf } from '../format';
import { BAKING, GATES, mark, markOf, PHASES, type Mark } from '../marks';
import { approvalsSoFar, findStandIn, isCandidate } from '../open-rollouts';

/** Of more waves than this, only those that a rollout is at are listed. */
const MOST_WAVES = 6;
const CANDIDATES_AT_FIRST = 3;

export interface Stage {
  weight?: number;
  name: string;
  released: string[];
  /** Newest first. */
  rollouts: InFlightView[];
}

/** Empty while the top line tells of all that is open. */
export function stagesOf(view: SetView): Stage[] {
  const { inFlight, waves } = view;
  const toldOf = findStandIn(view) ?? view.rollout;
  if (inFlight.every(({ name }) => name === toldOf?.name)) return [];
  const listed = waves.length > MOST_WAVES ? [] : waves.map(({ weight }) => weight);
  // A rollout keeps the waves that it was frozen with, so it may be at one that the view lacks.
  const weights = [...new Set([...listed, ...inFlight.map(({ wave }) => wave)])];
  return weights
    .sort((a = 0, b = 0) => a - b)
    .map((weight) => {
      const { name = 'Another wave', released = [] } = waves.find((wave) => wave.weight === weight) ?? {};
      const rollouts = inFlight.filter(({ wave }) => wave === weight).sort((a, b) => b.number - a.number);
      return { weight, name, released, rollouts };
    });
}

/** The older candidates, which are folded away at first. */
export function foldedIn({ rollouts }: Stage): InFlightView[] {
  const older = rollouts.filter((open) => isCandidate(open) && !open.catchesUp).slice(CANDIDATES_AT_FIRST);
  // The button for one would take as much room as it does.
  return older.length > 1 ? older : [];
}

export function flightMark(open: InFlightView): Mark {
  const { phase, reason, isQueued, approvedBy, catchesUp } = open;
  if (isCandidate(open)) return catchesUp ? GATES.awaited : { ...GATES.awaited, label: 'Candidate' };
  if (isQueued) return approvedBy ? { ...GATES.given, label: 'Approved, queued' } : mark('Queued', 'neutral', 'clock');
  return reason.code === 'Baking' ? BAKING : markOf(PHASES, phase);
}

/** What its mark leaves unsaid. */
export function noteOn(open: InFlightView): string {
  const { reason, trigger, approvedBy, catchesUp } = open;
  const isPlain = reason.code === 'AwaitingApproval';
  const why = isPlain ? catchesUp && trigger.message : sentenceOf(reason);
  return [approvedBy && `Approved by ${approvedBy}.`, approvalsSoFar(open), why].filter(Boolean).join(' ');
}
