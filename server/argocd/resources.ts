import { listed } from '../common/text';
import type { ResourceName } from './objects';

const NAMED_RESOURCES = 5;

/** How many resources there are, and the first few by name. */
export interface Resources {
  count: number;
  names: string;
}

const NONE: Resources = { count: 0, names: '' };

export function summarise(resources: readonly ResourceName[]): Resources {
  if (resources.length === 0) return NONE;
  const names = resources.map(({ kind = '', name = '' }) => `${kind}/${name}`);
  return { count: resources.length, names: listed(names, NAMED_RESOURCES) };
}

export function keyOf({ group = '', kind = '', namespace = '', name = '' }: ResourceName): string {
  return `${group}/${kind}/${namespace}/${name}`;
}

export function resourceOf(key: string): ResourceName {
  const [group, kind, namespace, name] = key.split('/').map((part) => part || undefined);
  return { group, kind, namespace, name };
}
