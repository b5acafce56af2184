import type { Change } from '../contract/difference';
import { isMapping, nameOf } from '../contract/json';

/** The value after a change. `before` is left as it is, and what has not changed is the same object in both. */
export function applyChange(before: unknown, { value, around, fields, items }: Change, name?: string): unknown {
  if (around) return around.join(name);
  if (fields) {
    const after = isMapping(before) ? { ...before } : {};
    for (const [key, change] of Object.entries(fields)) {
      after[key] = applyChange(after[key], change, name);
      if (after[key] === undefined) Reflect.deleteProperty(after, key);
    }
    return after;
  }
  if (!items) return value;
  const old: unknown[] = Array.isArray(before) ? before : [];
  let next = 0;
  return items.flatMap(({ skip = 0, count, change }) => {
    next += skip;
    return Array.from({ length: count }, () => {
      const item = old[next++];
      return change ? applyChange(item, change, nameOf(item) ?? name) : item;
    });
  });
}
