import type { ApplicationView } from '../../server/contract/set-view';
import { clusterName } from './format';
import { stateOf, type State } from './marks';

export interface Filter {
  /** Words, each of which must be part of the name or of the cluster. */
  text: string;
  state?: State;
  /** In a group: only this set's Applications. */
  set?: string;
}

export const NO_FILTER: Filter = { text: '' };

export function isActive({ text, state, set }: Filter): boolean {
  return text.trim() !== '' || state !== undefined || set !== undefined;
}

export function matching(applications: ApplicationView[], filter: Filter): ApplicationView[] {
  if (!isActive(filter)) return applications;
  const words = filter.text.toLowerCase().split(/\s+/);
  return applications.filter((application) => {
    const { name, cluster, set } = application;
    const state = stateOf(application);
    const text = `${name} ${clusterName(cluster)}`.toLowerCase();
    return (
      (filter.state ?? state) === state && (filter.set ?? set) === set && words.every((word) => text.includes(word))
    );
  });
}
