import { Cache } from '../../../server/controller/cache/cache';

const item = (version, uid = 'first') => ({ namespace: 'argocd', name: 'web', uid, resourceVersion: String(version) });
const listing = (version, ...items) => ({ items, resourceVersion: String(version) });
let cache;
let changes;
beforeEach(() => {
  changes = [];
  cache = new Cache((before, after) => changes.push([before?.resourceVersion, after?.resourceVersion]));
});

test('a lagging watch does not undo the reply to a write', () => {
  cache.put(item(10));
  cache.put(item(9));
  cache.put(item(10));
  expect(changes).toEqual([[undefined, '10']]);
});

test('a slow reply does not bring a deleted object back', () => {
  cache.put(item(1));
  cache.remove(item(3));
  cache.put(item(2));
  expect(cache.get('web')).toBeUndefined();
});

test("an old object's deletion leaves its namesake", () => {
  cache.put(item(5, 'second'));
  cache.remove(item(3));
  expect(cache.get('web').uid).toBe('second');
});

test('a list removes what it lacks, also against events that are still on their way', () => {
  cache.put(item(1));
  cache.replace(listing(8));
  cache.put(item(6, 'created and deleted before the list'));
  expect(cache.get('web')).toBeUndefined();
});

test('a list keeps what was written after it', () => {
  cache.put(item(9));
  cache.replace(listing(7));
  cache.replace(listing(8, item(4)));
  expect(cache.get('web')).toEqual(item(9));
});

test('an older list that arrives later changes nothing', () => {
  cache.replace(listing(8));
  cache.replace(listing(5, item(4)));
  expect(changes).toEqual([]);
});
