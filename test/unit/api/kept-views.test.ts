import { KeptViews, PATIENCE, ROOM } from '../../../server/api/routes/kept-views';
import { application, view, wave } from '../access/views';

const THIRD = view({ waves: [wave(1, Array(Math.floor(ROOM / 3) - 100).fill(application('shop')))] });
const rights = {};

test('views take no more than their room, and only one that nobody asks about gives it up', () => {
  let now = 0;
  const kept = new KeptViews(() => now);
  const found = () => [...'abcd'].filter((etag) => kept.find(rights, etag)).join('');
  for (const etag of 'abcd') kept.keep(rights, etag, THIRD);
  expect(found()).toBe('abc');

  now += PATIENCE;
  for (const etag of 'ac') kept.find(rights, etag);
  now += 1;
  kept.keep(rights, 'd', THIRD);
  expect(found()).toBe('acd');
});

test('views without Applications take room too', () => {
  const kept = new KeptViews(() => 0);
  const etags = Array.from({ length: ROOM / 8 }, (_, index) => String(index));
  for (const etag of etags) kept.keep(rights, etag, view());
  expect([kept.find(rights, etags[0]), kept.find(rights, etags.at(-1))]).toEqual([view(), undefined]);
});
