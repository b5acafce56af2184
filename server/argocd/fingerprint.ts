import { createHash } from 'node:crypto';

/** A short digest of a JSON value, whatever the order of its keys. Fingerprints are stored: keep this stable. */
export function fingerprint(value: unknown): string {
  return createHash('sha256')
    .update(JSON.stringify([value], sortKeys))
    .digest('hex')
    .slice(0, 16);
}

function sortKeys(_key: string, value: unknown): unknown {
  if (!isMapping(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/**
 * Drops what Argo CD adds or removes as it copies a value about: empty strings, lists and mappings, false and null.
 * In a Helm `valuesObject` those are the user's data and stay, unless `nulls` is 'drop': a merge patch loses them.
 */
export function normalise(value: unknown, nulls: 'keep' | 'drop' = 'drop'): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map((item) => normalise(item, nulls)) : undefined;
  if (!isMapping(value)) return value === '' || value === false || value === null ? undefined : value;
  const entries = Object.entries(value)
    .map(([key, item]) => [key, key === 'valuesObject' ? helmValues(item, nulls) : normalise(item, nulls)] as const)
    .filter(([, item]) => item !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function helmValues(values: unknown, nulls: 'keep' | 'drop'): unknown {
  const kept = nulls === 'keep' ? values : withoutNulls(values);
  return isMapping(kept) && Object.keys(kept).length > 0 ? kept : undefined;
}

function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isMapping(value)) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(entries.map(([key, item]) => [key, withoutNulls(item)]));
}
