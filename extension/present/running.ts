/** What an Application runs, and what is on its way to it. */
import type { ApplicationView } from '../../server/contract/set-view';
import { stateOf, type State } from './marks';

const AWAITS: State[] = ['pending', 'waiting', 'syncing', 'verifying'];

/** One that has passed without a sync runs what the rollout's revisions render, whichever it was last synced to. */
export function revisionsRun({ state, synced, sync, runs, to }: ApplicationView): string[] {
  return state === 'passed' && !synced && sync === 'Synced' && to.length > 0 ? to : runs;
}

/** How the rollout's revisions stand to it. Undefined if it runs them, or has no part. */
export function otherRevisions(application: ApplicationView): { term: string; revisions: string[] } | undefined {
  const { runs, from, to } = application;
  const state = stateOf(application);
  const differs = (revisions: string[]): boolean => revisions.some((revision, source) => revision !== runs[source]);
  if (!differs(to)) return differs(from) ? { term: 'Before', revisions: from } : undefined;
  if (AWAITS.includes(state)) return { term: 'Gets', revisions: to };
  if (state === 'passed')
    return application.synced ? { term: 'Was given', revisions: to } : { term: 'Same as', revisions: to };
  return { term: 'Did not get', revisions: to };
}
