import { createHash } from 'node:crypto';
import { Recent } from '../common/recent';

/** A short digest of a JSON value, whatever the order of its keys. Fingerprints are stored: keep this stable. */
export function fingerprint(value: unknown): string {
  // A slice of the whole digest's text would keep all of that alive.
  return createHash('sha256').update(canonical(value)).digest().toString('hex', 0, 8);
}

/** The same text for two JSON values that differ only in the order of their keys. */
export function canonical(value: unknown): string {
  return JSON.stringify([withSortedKeys(value)]);
}

function withSortedKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (!isMapping(value) || value instanceof Date) return value;
  const sorted: Mapping = {};
  for (const key of Object.keys(value).sort()) put(sorted, key, withSortedKeys(value[key]));
  return sorted;
}

type Mapping = Record<string, unknown>;

function isMapping(value: unknown): value is Mapping {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Helm values may have any key, and to assign this one would set the prototype. */
function put(mapping: Mapping, key: string, value: unknown): void {
  if (key === '__proto__') Object.defineProperty(mapping, key, { value, enumerable: true });
  else mapping[key] = value;
}

/**
 * Drops what Argo CD adds or removes as it copies a value about: empty strings, lists and mappings, false and null.
 * In a Helm `valuesObject` those are the user's data and stay, unless `nulls` is 'drop': a merge patch loses them.
 */
export function normalise(value: unknown, nulls: 'keep' | 'drop' = 'drop'): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map((item) => normalise(item, nulls)) : undefined;
  if (!isMapping(value)) return value === '' || value === false || value === null ? undefined : value;
  let kept: Mapping | undefined;
  for (const key of Object.keys(value)) {
    const item = key === 'valuesObject' ? helmValues(value[key], nulls) : normalise(value[key], nulls);
    if (item !== undefined) put((kept ??= {}), key, item);
  }
  return kept;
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

/** Room for the Applications that are being synced at one time, in a few megabytes at most. */
const MOST_REMEMBERED = 1000;
const LONGEST_REMEMBERED = 2000;
const remembered = { keep: new Recent<string>(MOST_REMEMBERED), drop: new Recent<string>(MOST_REMEMBERED) };

/** Of a value that was parsed from JSON. A sync makes many versions of an Application, which all repeat its spec. */
export function normalFingerprint(value: object, nulls: 'keep' | 'drop' = 'drop'): string {
  const text = JSON.stringify(value);
  const make = (): string => fingerprint(normalise(value, nulls));
  return text.length > LONGEST_REMEMBERED ? make() : remembered[nulls].get(text, make);
}

/** Equal but for what `normalise` drops. They are nearly always spelt the same, which is far quicker to see. */
export function areAlike(one: unknown, other: unknown): boolean {
  return JSON.stringify(one) === JSON.stringify(other) || fingerprint(normalise(one)) === fingerprint(normalise(other));
}
