import { areSame } from '../../common/lists';
import type { Change, Run } from '../../contract/difference';
import { isMapping, nameOf } from '../../contract/json';

/**
 * What turns one JSON value into another, or undefined if they are equal. All that it quotes is from `after`.
 *
 * When a wave begins, thousands of Applications get the same sentence, each with its own name in it. JSON Patch would
 * then be larger than the view. Here that is one run.
 */
export function changeBetween(before: unknown, after: unknown, name?: string): Change | undefined {
  if (Object.is(before, after)) return undefined;
  if (Array.isArray(after)) return Array.isArray(before) ? changeOfList(before, after, name) : { value: after };
  if (isMapping(after)) {
    return isMapping(before) ? changeOfFields(before, after, name) : (changeOfFields({}, after, name) ?? { value: {} });
  }
  return name && typeof after === 'string' && after.includes(name) ? { around: after.split(name) } : { value: after };
}

type Fields = Record<string, unknown>;

/** As in JSON, a field that is undefined is absent. */
function changeOfFields(before: Fields, after: Fields, name: string | undefined): Change | undefined {
  let fields: Change['fields'];
  for (const key in after) {
    const change = before[key] === after[key] ? undefined : changeBetween(before[key], after[key], name);
    if (change) (fields ??= {})[key] = change;
  }
  for (const key in before) if (before[key] !== undefined && !(key in after)) (fields ??= {})[key] = {};
  return fields && { fields };
}

/** Items are matched by name, so that one that comes or goes does not change all that follow it. */
function changeOfList(before: unknown[], after: unknown[], outerName: string | undefined): Change | undefined {
  if (areSame(before, after)) return undefined;
  const items: Run[] = [];
  let places: Map<string | undefined, number> | undefined;
  let next = 0;
  for (const item of after) {
    const name = nameOf(item);
    const place =
      name === nameOf(before[next])
        ? next
        : (places ??= new Map(before.map((each, index) => [nameOf(each), index]))).get(name);
    const change = place === undefined ? { value: item } : changeBetween(before[place], item, name ?? outerName);
    const skip = (place ?? next) - next;
    next += skip + 1;
    const last = items.at(-1);
    if (last && skip === 0 && !changeBetween(last.change, change)) last.count += 1;
    else items.push({ skip: skip || undefined, count: 1, change });
  }
  const [first] = items;
  return first?.count === before.length && items.length === 1 && !first.change ? undefined : { items };
}

/**
 * `after`, made of the parts of `before` that the change between them leaves alone. Kept for a second, a whole new view would
 * reach the old generation, and every few of them would cost a full garbage collection.
 */
export function withSharedParts<Value>(before: unknown, after: Value, change: Change | undefined): Value {
  if (!change) return before as Value;
  const { fields, items } = change;
  if (fields && isMapping(before) && isMapping(after)) {
    const copy: Fields = { ...after };
    for (const key in after) copy[key] = withSharedParts(before[key], after[key], fields[key]);
    return copy as Value;
  }
  if (!items || !Array.isArray(before) || !Array.isArray(after)) return after;
  const copy: unknown[] = [];
  let next = 0;
  for (const { skip = 0, count, change: own } of items) {
    next += skip;
    for (let taken = 0; taken < count; taken++) copy.push(withSharedParts(before[next++], after[copy.length], own));
  }
  return copy as Value;
}
