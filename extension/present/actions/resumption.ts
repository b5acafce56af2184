/** What goes on, and what starts, once a pause is lifted. */
import type { SetView } from '../../../server/contract/set-view';
import { revisionsOf, shortRevisions } from '../format';
import { titleOf, undoneTitle } from '../rollback';
import type { Confirmation } from './confirmation';

const MOST_NAMED = 3;

export function describeResumption(view: SetView): Pick<Confirmation, 'effect' | 'caution'> {
  return { effect: effectOf(view), caution: cautionOnTakenBack(view) };
}

function effectOf({ rollout, inFlight, newerChange, newerRevisions = [] }: SetView): string {
  const newer = ['the newer change', shortRevisions(newerRevisions)].filter(Boolean).join(' ');
  const newest = inFlight.at(-1);
  if (rollout && !rollout.endedAt && !rollout.counts)
    return `${titleOf(rollout)} goes on. It has yet to fix its revisions, and takes the heads as they are then.`;
  if (!newest) {
    const waits = newerChange
      ? `That includes ${newer}, which is waiting.`
      : 'Argo CD has seen no newer change so far.';
    return `Rollouts can open again, at the heads as they are then. ${waits}`;
  }
  if (newerChange && newest.restarts)
    return `The waves start again with ${newer}, which takes the place of ${titleOf(newest).toLowerCase()}.`;
  const goals = inFlight
    .slice(-MOST_NAMED)
    .map((open) => `${titleOf(open).toLowerCase()} goes on towards ${revisionsOf(open)}`);
  const older = inFlight.length > MOST_NAMED ? ', as do the older ones' : '';
  return `Syncs start again: ${goals.join(', ')}${older}.${newerChange ? ` A later rollout brings ${newer}.` : ''}`;
}

export function cautionOnTakenBack({ takenBack }: SetView): string | undefined {
  if (!takenBack || takenBack.isReverted) return undefined;
  return `As far as Argo CD has seen, Git still holds the change of ${undoneTitle(takenBack.rollout)}. Until that is reverted, each rollout waits for an approval that names it.`;
}
