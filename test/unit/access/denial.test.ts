import { denialOf, denials, denialsOfRollout } from '../../../server/api/access/denial';
import { Standing } from '../../../server/api/access/standing';
import { actionName } from '../../../server/contract/commands';
import { policyOf, rightsUnder } from '../../support/policies';
import { application, inFlight, standingWith, view, wave } from './views';

const EVERYTHING = [...actionName.options, 'override'];
const SHOP = view({
  waves: [
    wave(1, [application('dev')]),
    wave(2, [application('prod-eu'), application('prod-us'), application('old', { state: 'dropped' })], {
      approval: 'awaited',
    }),
    wave(3, []),
  ],
  leftOut: [application('lab')],
  newcomers: [application('new')],
});
const MEMBERS = ['dev', 'prod-eu', 'prod-us', 'lab', 'new'];

const allowed = (standing: Standing) => EVERYTHING.filter((action) => !(action in denials(standing)));

test.each([
  [['get, *'], []],
  [['sync, *', 'override, *'], []],
  [['get, shop/dev', 'sync, shop/lab'], []],
  [['get, *', 'override, *'], []],
  [['*, shop/dev'], ['pause', 'promote']],
  [['*, shop/prod-eu'], ['pause']],
  [['*, shop/prod-*'], ['approve', 'pause', 'promote', 'reject']],
  [['get, *', 'sync, *', 'override, shop/dev'], actionName.options],
  [MEMBERS.map((name) => `*, shop/${name}`), EVERYTHING],
])('%j allows %j', (grants, actions) => {
  expect(allowed(standingWith(grants, SHOP))).toEqual(actions);
});

test.each(MEMBERS)('without sync on %s, the whole set cannot be steered', (spared) => {
  const grants = MEMBERS.filter((name) => name !== spared).map((name) => `sync, shop/${name}`);
  expect(denialOf(standingWith(['get, *', ...grants], SHOP), { action: 'resume' })).toBe(
    `You need the sync permission on every Application of the set, and lack it on ${spared}.`,
  );
});

test('a member that the view does not list counts, as when the configuration is invalid', () => {
  const generated = [application('dev'), application('prod')];
  expect(allowed(standingWith(['*, shop/dev'], view(), generated))).toEqual(['pause']);
  expect(allowed(standingWith(['*, *'], view(), generated))).toEqual(EVERYTHING);
});

test('a set without members allows nothing', () => {
  expect(allowed(standingWith(['*, *'], view()))).toEqual([]);
});

test.each([3, 4, undefined])('wave %s, which has no members, takes sync on the whole set', (weight) => {
  const intent = { action: 'approve', wave: weight } as const;
  expect(denialOf(standingWith(['*, shop/prod-*'], SHOP), intent)).toMatch('every Application of the set');
  expect(denialOf(standingWith(['*, *'], SHOP), intent)).toBeUndefined();
});

test('the view speaks of the wave that its resolution names', () => {
  const resolved = { ...SHOP, resolution: { action: 'approve', wave: 1 } } as const;
  expect(allowed(standingWith(['*, shop/dev'], resolved))).toEqual(['approve', 'pause', 'promote', 'reject']);
});

test('a denial names the permission, and counts the Applications that are hidden', () => {
  expect(denials(standingWith(['get, shop/prod-*'], SHOP))).toMatchObject({
    approve: 'You need the sync permission on every Application of the wave, and lack it on prod-eu and 1 more.',
    abort: 'You need the get and sync permissions on every Application of the set, and lack get on 3 of them.',
    pause: 'You need the sync permission, with get, on at least one Application of the set.',
  });
  expect(denials(standingWith(['get, *', 'sync, *'], SHOP)).override).toMatch('the override permission');
});

test('a denial says so when groups were ignored', () => {
  const rights = rightsUnder(policyOf({ 'policy.csv': 'g, devs, role:admin' }), 'ann', ['devs']);
  expect(denialOf(new Standing(rights, SHOP, []), { action: 'pause' })).toMatch(/groups do not count until .* iss/);
});

test('an approval that lifts an objection takes sync on the whole set', () => {
  const standing = standingWith(['*, shop/prod-*'], SHOP);
  expect(denialOf(standing, { action: 'approve', wave: 2 })).toBeUndefined();
  expect(denialOf(standing, { action: 'approve', wave: 2, accept: 'shop-1' })).toContain(
    'every Application of the set',
  );
});

describe.each(['approve', 'reject'] as const)('to %s a rollout in flight', (action) => {
  const flying = { ...SHOP, inFlight: [inFlight(1), inFlight(2, { hasOtherWaves: true }), inFlight(3, { wave: 1 })] };
  const denial = (grant: string, rollout: string, wave = 2) =>
    denialOf(standingWith([grant], flying), { action, rollout, ...(action === 'approve' && { wave }) });

  test('takes sync on the wave that it is in', () => {
    expect(denial('*, shop/prod-*', 'shop-1')).toBeUndefined();
    expect(denial('*, shop/dev', 'shop-1')).toContain('every Application of the wave');
    expect(denial('*, shop/prod-*', 'shop-3', 1)).toContain('every Application of the wave');
  });

  test('takes sync on the whole set if its wave has Applications that are shown in another', () => {
    expect(denial('*, shop/prod-*', 'shop-2')).toContain('every Application of the set');
    expect(denial('*, *', 'shop-2')).toBeUndefined();
  });

  test('is denied in the view for each by itself', () => {
    const standing = standingWith(['*, shop/prod-*'], flying);
    const denied = flying.inFlight.map((open) => denialsOfRollout(standing, { ...open, offers: [action] })?.[action]);
    expect(denied).toEqual([undefined, expect.stringContaining('of the set'), expect.stringContaining('of the wave')]);
  });

  test('is not denied in the view if it is allowed for any of them', () => {
    expect(allowed(standingWith(['*, shop/dev'], flying))).toContain(action);
    expect(allowed(standingWith(['*, shop/prod-eu'], flying))).not.toContain(action);
  });
});

test('to reject one that needs an approval by name takes only sync on its wave', () => {
  const asking = { ...SHOP, resolution: { action: 'approve', wave: 2, accept: 'shop-1' } } as const;
  expect(allowed(standingWith(['*, shop/prod-*'], asking))).toEqual(['pause', 'promote', 'reject']);
});

test.each([
  ['role:admin', true, undefined],
  ['rollback', true, undefined],
  ['sync', true, expect.stringContaining('You need the rollback permission')],
  ['sync', false, undefined],
  ['rollback', false, expect.stringContaining('You need the sync permission')],
])('a rollback by someone with %s, where enforcing its action is %s', (grant, enforcesRollback, denial) => {
  const line = grant === 'role:admin' ? 'g, ann, role:admin' : `p, ann, applications, ${grant}, *, allow`;
  const policy = { ...policyOf({ 'policy.csv': line, 'policy.default': 'role:readonly' }), enforcesRollback };
  expect(denialOf(new Standing(rightsUnder(policy, 'ann'), SHOP, []), { action: 'rollback' })).toEqual(denial);
});
