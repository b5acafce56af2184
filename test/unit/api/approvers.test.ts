import { serveSets } from './served-sets';

const rules = (approval: string) => ({
  syncset: `- matches: dev\n- {name: prod, matches: prod, approval: ${approval}}`,
});
const at = (version: string) => ({ dev: { version }, prod: { version } });
const person = (id: string, groups: string, name = id) => ({
  'Argocd-User-Id': id,
  'Argocd-Username': name,
  'Argocd-User-Groups': `${groups},https://sso.example`,
});
const [ann, bob, cy] = [person('ann', 'sre'), person('bob', 'web,dba'), person('cy', 'web')];
const TWO = '{groups: [sre, dba], count: 2}';

let world;

const setPolicy = (scopes: string) =>
  world.cluster.patch(
    'ConfigMap',
    { namespace: 'argocd', name: 'argocd-rbac-cm' },
    { data: { scopes, 'policy.default': 'role:admin' } },
  );
const view = (user = ann) => world.view(user, 'shop');
const newest = async (user = ann) => (await view(user)).inFlight.at(-1);
const runs = async () => (await view()).waves[1].applications[0].runs[0];

async function act(user, action: string, more = {}) {
  const { name: rollout } = (await view()).rollout;
  const answer = await world.ask(user, 'shop', '/actions', { action, rollout, ...more });
  await world.settle();
  return answer;
}
const approve = (user, more = {}) => act(user, 'approve', { wave: 2, ...more });

beforeEach(async () => {
  world = await serveSets();
  await setPolicy('[groups, iss]');
  await world.addSet('shop', ['dev', 'prod'], rules('false'));
  await world.settle();
  await world.annotate('shop', rules(TWO));
});
afterEach(() => world.stop());

test('the wave waits for that many different people of the groups', async () => {
  const commit = await world.release('shop', at('2'));
  expect((await view()).reason.message).toBe('Waiting for 2 people of dba or sre to approve prod.');
  const denial = 'Only members of dba or sre may approve this wave.';
  expect(await approve(cy)).toMatchObject({ status: 403, body: { message: denial } });
  expect((await newest(cy)).denied).toEqual({ approve: denial });

  expect((await approve(ann)).body).toMatchObject({ changed: true, phase: 'Waiting' });
  for (const again of [ann, person('ann', 'sre', 'Ann Renamed'), person('other-connector', 'sre', 'ann')])
    expect((await approve(again)).body.changed).toBe(false);
  expect(await newest()).toMatchObject({
    approvals: ['ann'],
    denied: { approve: expect.stringMatching(/someone else/) },
  });
  expect((await newest(bob)).denied).toBeUndefined();
  expect(await runs()).not.toBe(commit);

  await approve(bob);
  expect(await runs()).toBe(commit);
  expect((await view()).waves[1]).toMatchObject({ approval: 'given', approvedBy: 'ann and bob' });
});

test('two approvals of two candidates approve neither, and supersede nothing', async () => {
  const before = await runs();
  await world.release('shop', at('2'));
  await approve(ann);
  await world.release('shop', at('3'));
  await approve(bob);
  expect((await view()).inFlight.map(({ approvals }) => approvals)).toEqual([['ann'], ['bob']]);
  expect(await runs()).toBe(before);
});

test("a project's token is no person", async () => {
  await world.annotate('shop', rules('{count: 2}'));
  await world.release('shop', at('2'));
  expect(await approve(person('proj:shop-team:ci', 'argocd'))).toMatchObject({
    status: 403,
    body: { message: expect.stringMatching(/project's token/) },
  });
});

test('groups that cannot be believed approve nothing, and the refusal says what to change', async () => {
  await world.release('shop', at('2'));
  await setPolicy('[groups]');
  expect(await approve(ann)).toMatchObject({
    status: 403,
    body: { message: expect.stringMatching(/adds iss to scopes/) },
  });
});

test('an approval that names a change which was taken back needs them all too', async () => {
  await world.release('shop', at('2'));
  await act(cy, 'reject', { comment: 'No.' });
  const commit = await world.release('shop', at('3'));
  const { accept } = (await view()).resolution;
  expect((await approve(cy, { accept })).status).toBe(403);
  await approve(ann, { accept });
  expect((await approve(ann, { accept })).body.changed).toBe(false);
  expect((await approve(bob)).status).toBe(409);
  expect(await runs()).not.toBe(commit);
  await approve(bob, { accept });
  expect(await runs()).toBe(commit);
});

test('an approval given before approvers were named no longer counts, and a misspelt group can be mended', async () => {
  await world.annotate('shop', rules('true'));
  const commit = await world.release('shop', at('2'));
  await act(cy, 'pause', { wave: 2 });
  await approve(cy);
  await world.annotate('shop', rules('{groups: sree}'));
  await act(cy, 'resume', { wave: 2 });
  expect((await view()).reason.message).toBe('Waiting for a person of sree to approve prod.');
  await world.annotate('shop', rules('{groups: sre}'));
  expect(await runs()).not.toBe(commit);
  await approve(ann);
  expect(await runs()).toBe(commit);
});

test.each([
  ['{groups: []}', /approval.groups is empty/],
  ['{groups: "sre, dba"}', /write a list/],
  ['{count: 0}', /count from 1 to 10/],
  ['{group: sre}', /Did you mean "groups"/],
  ['[sre]', /must be true, false, or a mapping such as/],
  ['sre', /must be true, false, or a mapping such as/],
])('approval: %s is an error that names the cause', async (approval, cause) => {
  await world.annotate('shop', rules(approval));
  expect(await view()).toMatchObject({ phase: 'Invalid', reason: { message: expect.stringMatching(cause) } });
});
