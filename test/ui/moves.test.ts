import { movesOf } from '../../extension/present/moves';

/** "dev=a,b prod=c -=d": the waves in order, and those that are left out. A wave without "=" has no name of its own. */
function layout(text: string) {
  const all = text.split(' ').map((part, index) => {
    const [names, name = `wave ${index + 1}`] = part.split('=').reverse();
    return { name, weight: index + 1, applications: names.split(',').flatMap((name) => (name ? { name } : [])) };
  });
  return {
    waves: all.filter(({ name }) => name !== '-'),
    leftOut: all.find(({ name }) => name === '-')?.applications ?? [],
  };
}

const NOW = 'staging=s canary=c prod=p,q,r';

test.each([
  ['nothing is edited', NOW, NOW, {}],
  ['a wave is renamed', NOW, 'staging=s canary=c live=p,q,r', {}],
  ['an empty wave is put first, which changes every weight', NOW, `dev= ${NOW}`, {}],
  ['a wave is put before prod', NOW, 'staging=s canary=c eu=p prod=q,r', { p: 'from prod' }],
  ['a new wave takes most of prod', NOW, 'staging=s canary=c eu=p,q prod=r', { p: 'from prod', q: 'from prod' }],
  [
    'prod goes above canary',
    NOW,
    'staging=s prod=p,q,r canary=c',
    { p: 'now before canary', q: 'now before canary', r: 'now before canary' },
  ],
  ['staging goes last', NOW, 'canary=c prod=p,q,r staging=s', { s: 'now after prod' }],
  ['two waves are joined', NOW, 'staging=s,c prod=p,q,r', { c: 'from canary' }],
  ['two waves swap their Applications', NOW, 'staging=c canary=s prod=p,q,r', { c: 'from canary', s: 'from staging' }],
  ['one is left out, and one is taken in', 'dev=a,b -=c,d', 'dev=a,c -=b,d', { b: 'from dev', c: 'was left out' }],
  ['an unnamed wave is split', 'a b,c d', 'a b c d', { b: 'from wave 2' }],
  ['unnamed waves swap', 'a b', 'b a', { b: 'now before wave 2' }],
  ['an Application is new', 'dev=a', 'dev=a,b', {}],
])('the moves when %s', (_, now, draft, moves) => {
  expect(Object.fromEntries(movesOf(layout(now), layout(draft)))).toEqual(moves);
});

test('the reversed waves of a rollback’s view are no move', () => {
  const now = layout(NOW);
  expect(movesOf({ ...now, waves: now.waves.toReversed() }, now).size).toBe(0);
});
