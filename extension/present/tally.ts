import type { ApplicationView } from '../../server/view/view';
import { APPLICATION_STATES } from './marks';

type State = ApplicationView['state'];

const BY_ATTENTION = Object.keys(APPLICATION_STATES);

/** How many Applications are in each state that occurs, the most urgent first. */
export function tally(applications: ApplicationView[]): [State, number][] {
  const counts = new Map<State, number>();
  for (const { state } of applications) counts.set(state, (counts.get(state) ?? 0) + 1);
  return [...counts].sort(([a], [b]) => BY_ATTENTION.indexOf(a) - BY_ATTENTION.indexOf(b));
}

/** Failures come first. If all fit, the others stay where they are, so that cards do not jump as they progress. */
export function firstToShow(applications: ApplicationView[], room: number): ApplicationView[] {
  const rank = ({ state }: ApplicationView): number =>
    applications.length > room ? BY_ATTENTION.indexOf(state) : Number(state !== 'failed');
  return [...applications].sort((a, b) => rank(a) - rank(b)).slice(0, room);
}

export function takesPart({ state }: ApplicationView): boolean {
  return state !== 'idle' && state !== 'dropped';
}
