import type { ResourceName } from './objects';

const LONGEST_MESSAGE = 600;
const NAMED_RESOURCES = 5;

/** Shortens text from the cluster. The end is kept too, because Argo CD puts the root cause last. */
export function excerpt(text: string, length = LONGEST_MESSAGE): string {
  if (text.length <= length) return text;
  const part = Math.floor((length - 1) / 2);
  // Cutting must not leave half of a surrogate pair, which the API server would not store as it is.
  const head = text.slice(0, part).replace(/[\ud800-\udbff]$/, '');
  return `${head}…${text.slice(-part).replace(/^[\udc00-\udfff]/, '')}`;
}

/** "a, b and 3 more" */
export function listed(names: readonly string[], most = 3): string {
  const shown = names.slice(0, most).join(', ');
  return names.length > most ? `${shown} and ${names.length - most} more` : shown;
}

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
