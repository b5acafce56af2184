import { commandAnswer, historyAnswer, previewAnswer } from '../../server/contract/answers';
import { setView } from '../../server/contract/set-view';
import { everywhere, installThen, push, TWO_WAVES, untilRuns } from '../scenarios/steps';
import { bodyOf } from '../support/backend-client';
import { startArgocd, type Argocd } from '../support/real/argocd';
import { createArgocdWorld, type ArgocdWorld } from '../support/real/world';

const WITH_ISS = '[groups, iss]';
const USERS = { releaser: {}, reader: {}, tester: {}, member: { groups: ['release-team'] } };

let argocd: Argocd;
let world: ArgocdWorld;
const cookies: Record<string, string> = {};
let versions = 1;

function ask(user: keyof typeof USERS, route = '', body?: object, headers = {}) {
  return world.askProxy('dev', { cookie: cookies[user], ...headers }, route, body);
}

const viewFor = async (user: keyof typeof USERS) => bodyOf(await ask(user), setView);
const outcome = ({ status, text }) => `${status} ${JSON.parse(text).code}`;

async function setPolicy(scopes: string) {
  const project = `${world.prefix}fleet`;
  const lines = [
    'p, role:readonly, extensions, invoke, waves, allow',
    `p, role:release, applications, sync, ${project}/*, allow`,
    'g, role:release, role:readonly',
    'g, releaser, role:release',
    'g, release-team, role:release',
    'g, reader, role:readonly',
    'g, member, role:readonly',
    'p, tester, extensions, invoke, waves, allow',
    `p, tester, applications, *, ${project}/*-dev, allow`,
  ];
  await argocd.setPolicy({ 'policy.csv': lines.join('\n'), scopes });
  await world.until('the backend has the policy', async () => {
    return (await viewFor('reader')).denied.pause.includes('adds iss') !== (scopes === WITH_ISS);
  });
}

/** Brings a new version as far as prod's gate, and returns the command that opens it. */
async function awaitApproval() {
  const version = `v${++versions}`;
  await push(world, everywhere(TWO_WAVES, { version }));
  await untilRuns(world, 'dev', { version });
  await world.until('prod awaits approval', async () => (await world.view())?.waves[1].approval === 'awaited');
  const { rollout, waves } = await viewFor('reader');
  return { version, approval: { action: 'approve', rollout: rollout.name, wave: waves[1].weight } };
}

beforeAll(async () => {
  argocd = await startArgocd();
  world = await createArgocdWorld(argocd);
  for (const [name, claims] of Object.entries(USERS))
    cookies[name] = `argocd.token=${await argocd.addUser(name, claims)}`;
  await installThen(world, { waves: TWO_WAVES, settings: [{}, { approval: true }] });
});
afterAll(async () => {
  try {
    await world?.close();
  } finally {
    await argocd?.stop();
  }
});

describe.each([
  ['[groups]', 'releaser'],
  [WITH_ISS, 'member'],
] as const)('with scopes %s', (scopes, approver) => {
  let version: string;
  let approval: object;

  beforeAll(async () => {
    await setPolicy(scopes);
    ({ version, approval } = await awaitApproval());
  });

  test('a read-only user sees the whole set, and why every action is denied', async () => {
    const view = await viewFor('reader');
    expect(view).toMatchObject({ hidden: 0, phase: 'Waiting', resolution: { action: 'approve' } });
    expect(Object.keys(view.denied)).toEqual(
      'start approve pause resume abort retry skip hold release rollback promote reject override'.split(' '),
    );
    expect(view.denied.approve).toMatch(
      `sync permission on every Application of the wave, and lack it on ${world.prefix}prod`,
    );
  });

  test.each([
    [{}],
    [{ 'Argocd-User-Groups': 'release-team' }],
    [{ 'Argocd-User-Groups': 'argocd,admin,role:admin' }],
    [{ 'Argocd-User-Id': 'admin', 'Argocd-Username': 'admin' }],
    [{ 'Argocd-User-Id': ['releaser', 'admin'] }],
  ])('a read-only user who sends %j cannot approve', async (headers) => {
    expect(outcome(await ask('reader', '/actions', approval, headers))).toBe('403 permission-denied');
  });

  test('nor one who repeats the groups header, which Argo CD overwrites only with iss', async () => {
    const answer = await ask('reader', '/actions', approval, { 'Argocd-User-Groups': ['x', 'release-team'] });
    expect(outcome(answer)).toBe(scopes === WITH_ISS ? '403 permission-denied' : '401 identity-refused');
  });

  test('nor one who has the proxy drop the identity that it adds', async () => {
    const headers = { Connection: 'Argocd-User-Id', 'Argocd-User-Id': 'admin' };
    expect(outcome(await ask('reader', '/actions', approval, headers))).toBe('401 identity-refused');
  });

  test('a user of dev alone learns nothing of prod, and cannot approve it', async () => {
    const answers = [
      await ask('tester'),
      await ask('tester', '/history'),
      await ask('tester', '/preview', { syncset: '- matches: .*' }),
      await ask('tester', '/actions', approval),
    ];
    expect(bodyOf(answers[0], setView)).toMatchObject({ hidden: 1, waves: [{ hidden: 0 }, { hidden: 1 }] });
    expect(bodyOf(answers[1], historyAnswer).rollouts).toHaveLength(versions);
    expect(bodyOf(answers[2], previewAnswer)).toMatchObject({ hidden: 1, waves: [{ applications: [{}] }] });
    expect(outcome(answers[3])).toBe('403 permission-denied');
    for (const { text } of answers) expect(text).not.toContain('prod');
  });

  test("a group's permission counts only with iss, and the denial says so", async () => {
    const { denied } = await viewFor('member');
    expect(denied.approve).toEqual(scopes === WITH_ISS ? undefined : expect.stringContaining('adds iss to scopes'));
  });

  test(`${approver} approves under their own name, and only then is prod synced`, async () => {
    expect((await world.view()).waves[1].approval).toBe('awaited');
    expect((await world.live('prod')).version).not.toBe(version);
    const answer = await ask(approver, '/actions', approval, { 'Argocd-Username': 'someone else' });
    expect(bodyOf(answer, commandAnswer).changed).toBe(true);
    await untilRuns(world, 'prod', { version });
    expect((await world.history()).deeds[0]).toMatchObject({ action: 'approve', by: approver });
    await world.until('the rollout has succeeded', async () => (await world.view())?.phase === 'Succeeded');
  });
});
