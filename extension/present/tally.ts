import type { ApplicationView } from '../../server/contract/set-view';
import { APPLICATION_STATES, stateOf, type State } from './marks';

const RANKS = new Map(Object.keys(APPLICATION_STATES).map((state, rank) => [state, rank]));
const rankOf = (state: State): number => RANKS.get(state) ?? 0;

/** How many Applications are in each state that occurs, the most urgent first. */
export function tally(applications: ApplicationView[]): [State, number][] {
  const counts = new Map<State, number>();
  for (const state of applications.map(stateOf)) counts.set(state, (counts.get(state) ?? 0) + 1);
  return [...counts].sort(([a], [b]) => rankOf(a) - rankOf(b));
}

/** A failure, or an Application that a rollback leaves with the change. */
export function needsTelling(state: State): boolean {
  return state === 'failed' || state === 'left';
}

/** Failures come first. If all fit, the others stay where they are, so that nothing jumps as it progresses. */
export function inOrderToShow(applications: ApplicationView[], room: number): ApplicationView[] {
  const rank = (application: ApplicationView): number =>
    applications.length > room ? rankOf(stateOf(application)) : Number(!needsTelling(application.state));
  return [...applications].sort((a, b) => rank(a) - rank(b));
}

export function takesPart({ state }: ApplicationView): boolean {
  return state !== 'idle' && state !== 'dropped';
}
