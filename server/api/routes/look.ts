import type { Member } from '../../argocd/application/member';
import type { SetView } from '../../contract/set-view';

/** A set that is not managed gets no write. No start is offered while one is queued, but another may join that one. */
export function mayLookAt({ offers, phase }: SetView): boolean {
  return offers.includes('start') || phase === 'Preparing' || phase === 'Running';
}

/** The members that a rollout would sync now, whose sources are therefore the ones that matter. */
export function placedIn({ waves, leftOut }: SetView, members: readonly Member[]): Member[] {
  const placeable = waves
    .flatMap(({ applications }) => applications)
    .concat(leftOut.filter(({ reason }) => reason?.code === 'OverCap'));
  const names = new Set(placeable.filter(({ held, state }) => !held && state !== 'deferred').map(({ name }) => name));
  return members.filter(({ name }) => names.has(name));
}
