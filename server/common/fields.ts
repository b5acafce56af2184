import { isMapping } from '../contract/json';

export { isMapping };

/** Keys and list indices that lead to a value. */
export type Path = readonly (string | number)[];

/** The value at a path of data that nobody has validated. Null counts as absent, as it does in Kubernetes. */
export function valueAt(root: unknown, path: Path): unknown {
  let value = root;
  for (const key of path) {
    const isThere = (isMapping(value) || Array.isArray(value)) && Object.hasOwn(value, key);
    value = isThere ? (value as Record<string, unknown>)[key] : undefined;
  }
  return value ?? undefined;
}

export function listAt(root: unknown, path: Path): unknown[] {
  const value = valueAt(root, path);
  return Array.isArray(value) ? value : [];
}

export function textAt(root: unknown, path: Path): string | undefined {
  const value = valueAt(root, path);
  return typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean'
    ? String(value)
    : undefined;
}

/** Kubernetes reads YAML 1.1, where `yes` and `off` are booleans too. */
export function flagAt(root: unknown, path: Path): boolean | undefined {
  const text = textAt(root, path) ?? '';
  if (/^(true|yes|y|on)$/i.test(text)) return true;
  return /^(false|no|n|off)$/i.test(text) ? false : undefined;
}

/** `spec.generators[0].list` */
export function spelt(path: Path): string {
  return path.map((key, index) => (typeof key === 'number' ? `[${key}]` : index > 0 ? `.${key}` : key)).join('');
}
