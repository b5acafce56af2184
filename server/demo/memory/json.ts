import { ClusterError, type Patch } from '../../kube/cluster';

type Mapping = Record<string, unknown>;

function isMapping(value: unknown): value is Mapping {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/**
 * A frozen copy, without the nulls that a CRD's schema prunes; a Helm `valuesObject` has no schema and keeps its own.
 * What is frozen already is shared, so a write costs only as much as it changes.
 */
export function frozen(value: unknown, keepNulls = false): unknown {
  if (typeof value !== 'object' || value === null || Object.isFrozen(value)) return value;
  if (Array.isArray(value)) return Object.freeze(value.map((item) => frozen(item, keepNulls)));
  const copy: Mapping = {};
  for (const key in value) {
    const item = (value as Mapping)[key];
    if (item === undefined || (item === null && !keepNulls)) continue;
    copy[key] = frozen(item, keepNulls || key === 'valuesObject');
  }
  return Object.freeze(copy);
}

/** Equality as JSON: the order of keys does not count, nor does a key whose value is undefined. */
export function isSame(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object') return false;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, i) => isSame(item, b[i]));
  if (!isMapping(a) || !isMapping(b)) return false;
  for (const key in a) if (!isSame(a[key], b[key])) return false;
  for (const key in b) if (a[key] === undefined && b[key] !== undefined) return false;
  return true;
}

/** The merge patch that turns one value into the other. */
export function mergePatchBetween(from: object, to: object): Mapping {
  const patch: Mapping = {};
  for (const key in { ...from, ...to }) {
    const [before, after] = [(from as Mapping)[key], (to as Mapping)[key]];
    if (isSame(before, after)) continue;
    patch[key] = isMapping(before) && isMapping(after) ? mergePatchBetween(before, after) : (after ?? null);
  }
  return patch;
}

export function applyPatch(target: unknown, patch: Patch): unknown {
  if (!Array.isArray(patch)) return merge(target, patch);
  return patch.reduce((document, step) => {
    const keys = step.path.split('/').map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
    return put(document, keys.slice(1), step);
  }, target);
}

function merge(target: unknown, patch: unknown): unknown {
  if (!isMapping(patch)) return patch;
  const merged: Mapping = isMapping(target) ? { ...target } : {};
  for (const key in patch) {
    if (patch[key] !== undefined) merged[key] = patch[key] === null ? undefined : merge(merged[key], patch[key]);
  }
  return merged;
}

function put(parent: unknown, [key, ...rest]: string[], step: Extract<Patch, unknown[]>[number]): unknown {
  if (key === undefined) return step.value;
  const adds = step.op === 'add' && rest.length === 0;
  if (isMapping(parent) && (adds || parent[key] !== undefined))
    return { ...parent, [key]: put(parent[key], rest, step) };
  if (Array.isArray(parent)) {
    const index = key === '-' ? parent.length : Number(key);
    if (adds && index <= parent.length) return parent.toSpliced(index, 0, step.value);
    if (index < parent.length) return parent.with(index, put(parent[index], rest, step));
  }
  throw new ClusterError(`the JSON patch does not apply: the object has no ${step.path}`, 422);
}
