/** How a set stands with others, in words and marks. */
import type { ApplicationView, DependencyView, GroupView, SetView, WaveView } from '../../server/contract/set-view';
import { count, plural } from './format';
import { lanePhrase } from './lane-names';
import { mark, markOf, type Mark } from './marks';

const MOST_NAMED = 5;

/** In the order in which they need attention. */
const DEPENDENCY_STATES: Record<DependencyView['state'], Mark> = {
  missing: mark('Missing', 'warning', 'ghost'),
  waiting: mark('Not ready', 'warning', 'clock'),
  ready: mark('Ready', 'success', 'tick'),
  passed: mark('Passed', 'success', 'tick'),
};

const SET_STATES: Record<GroupView['sets'][number]['state'], Mark | undefined> = {
  generated: undefined,
  generating: mark('generating', 'running', 'spinner'),
  failing: mark('generators fail', 'failure', 'cross'),
  joining: mark('joining', 'running', 'clock'),
  leaving: mark('leaving', 'running', 'clock'),
};

export function dependencyMark({ state }: Pick<DependencyView, 'state'>): Mark {
  return markOf(DEPENDENCY_STATES, state);
}

export function byUrgency(dependencies: DependencyView[]): DependencyView[] {
  const states = Object.keys(DEPENDENCY_STATES);
  return [...dependencies].sort((a, b) => states.indexOf(a.state) - states.indexOf(b.state));
}

export function isMet({ state }: DependencyView): boolean {
  return state === 'ready' || state === 'passed';
}

export function markOfAll(dependencies: DependencyView[]): Mark {
  return dependencyMark({ state: dependencies.every(isMet) ? (dependencies[0]?.state ?? 'ready') : 'waiting' });
}

/** Undefined if there is nothing to remark. */
export function setMark({ state }: GroupView['sets'][number]): Mark | undefined {
  return SET_STATES[state];
}

/** `ownSet` is the set whose tab this is, if that is in a group. */
export function setLabel({ set }: Pick<ApplicationView, 'set'>, ownSet: string | undefined): string | undefined {
  if (ownSet === undefined) return undefined;
  return set === ownSet ? 'this set' : set;
}

/** What is paused, started or rolled back. */
export function wholeOf({ group, lane }: SetView): string {
  if (lane !== undefined) return 'lane';
  return group ? 'group' : 'set';
}

export function subjectOf({ group, name, lane, lanes }: SetView): string {
  if (lane !== undefined) return lanePhrase(lane);
  return `${lanes ? 'all lanes of ' : ''}${group ? `the group ${group.name}` : name}`;
}

export function waveSubjectOf({ lane, lanes }: SetView, { name }: WaveView): string {
  if (lanes) return `${name} in all lanes`;
  return lane === undefined ? name : `${name} in ${lanePhrase(lane)}`;
}

/** What an action reaches beyond the set whose tab this is. */
export function reachOf({ group, lane }: SetView): string | undefined {
  if (!group) return undefined;
  const names = group.sets.slice(0, MOST_NAMED).map(({ name }) => name);
  const rest = group.sets.length > names.length ? ` and ${count(group.sets.length - names.length)} more` : '';
  return `This affects ${lane === undefined ? '' : 'the lane in '}the whole group ${group.name}, which has ${plural(group.sets.length, 'set')}: ${names.join(', ')}${rest}.`;
}
