export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

export function areSame(inputs: readonly unknown[], known: readonly unknown[]): boolean {
  return inputs.length === known.length && inputs.every((input, index) => input === known[index]);
}
