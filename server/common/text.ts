const LONGEST_MESSAGE = 600;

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

/** Plain string order, the same in every locale. */
export function byName(a: { name: string }, b: { name: string }): number {
  return a.name < b.name ? -1 : Number(a.name > b.name);
}
