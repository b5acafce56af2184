import { everywhere, installThen, TWO_WAVES, untilReasonIs, untilViewIs } from '../../scenarios/steps';
import { WITHOUT_GIT } from '../remote/program';
import { serveFleet, type ServedFleet } from '../remote/served-fleet';

const GATED = { waves: TWO_WAVES, settings: [{ name: 'dev' }, { name: 'prod', approval: true }] };

let world: ServedFleet, r1: string, between: string, head: string;

// One rollout waits at its gate through all of these. Two commits came in one push, so it has pinned only the second.
beforeAll(async () => {
  world = await serveFleet();
  await installThen(world.set('blog'), { waves: [['blog']], policy: { timeout: '1h' } });
  ({ r1 } = await installThen(world, GATED));
  await untilViewIs(world, 'Succeeded');
  world.branch.push(r1);
  between = await world.commit({ dev: { version: 'v2' } });
  head = await world.commit(everywhere(TWO_WAVES, { version: 'v3' }));
  await world.poll();
  await untilReasonIs(world, 'AwaitingApproval');
});
afterAll(() => world.close());

const list = (line = '') => world.cli(`list ${line}`.trim(), { set: [], user: 'reader' });
const askGit = async ({ revision, commit }) => ({
  is: world.branch.slice(0, world.branch.indexOf(revision) + 1).some((each) => each.startsWith(commit)) ? 'yes' : 'no',
});
const where = (line: string, more = {}) => world.cli(`status --revision ${line}`, { user: 'reader', askGit, ...more });

test('list puts the set that waits first, with a link to it', async () => {
  const { exit, stdout } = await list();
  expect(exit).toBe(0);
  expect(stdout.split('\n').map((line) => line.trim().split(/ {2,}/))).toEqual([
    ['SET', 'PHASE', 'ROLLOUT', 'REVISIONS', 'REASON'],
    ['argocd/fleet', 'Waiting', 'fleet-2', head.slice(0, 8), 'Waiting for a person to approve prod.'],
    [`${world.url}/waves?set=argocd%2Ffleet`],
    ['argocd/blog', 'Succeeded', 'blog-1', expect.any(String), expect.stringMatching(/^Every wave has succeeded/)],
    [''],
    ['1 of 2 sets needs a person.'],
    [''],
  ]);
});

test('list narrows, and takes a search as text', async () => {
  expect(JSON.parse((await list('--needs-person -o json')).stdout)).toMatchObject({
    phase: 'Succeeded',
    total: 2,
    sets: [{ name: 'fleet', attention: 'waiting', url: expect.stringContaining('/waves?set=') }],
  });
  expect(await list('--search blog&limit=x')).toMatchObject({
    exit: 0,
    stdout: '0 shown. 1 of 2 sets needs a person.\n',
  });
  expect(await list(`--search ${'a'.repeat(201)}`)).toMatchObject({ exit: 2, stderr: expect.stringContaining('200') });
  expect(await list('fleet')).toMatchObject({ exit: 2, stderr: expect.stringContaining('too many arguments') });
});

test('status --revision says which waves have a short SHA, and how to go on', async () => {
  expect(await where(head.slice(0, 5).toUpperCase())).toEqual({
    exit: 0,
    stderr: '',
    stdout: expect.stringContaining(`
${head.slice(0, 8)}: It has arrived in dev. It is not in prod.

  WAVE  STATE    APPLICATIONS  WAITS FOR
  dev   arrived  1 has it
  prod  absent   1 lacks it    fleet-2 brings it. Waiting for a person to approve prod.

To go on: argocd-waves approve argocd/fleet --rollout fleet-2
`),
  });
});

test('Git places a commit that no rollout pinned, and without Git the answer says what is missing', async () => {
  const answer = async (digits: number, more = {}) =>
    JSON.parse((await where(`${between.slice(0, digits)} -o json`, more)).stdout);
  expect(await answer(7)).toMatchObject({
    phase: 'Waiting',
    state: 'partly',
    isPresumed: false,
    waves: [{ state: 'arrived' }, { state: 'absent', waitsFor: { rollout: 'fleet-2' } }],
  });
  expect(await answer(7, { askGit: WITHOUT_GIT })).toMatchObject({
    state: 'unknown',
    message: expect.stringContaining('Git could not tell: git is not installed.'),
  });
  expect(await answer(6)).toMatchObject({
    state: 'unknown',
    message: expect.stringContaining('Give 7 or more digits'),
  });
});

test('Git’s word counts before the order of the rollouts, as after a forced push', async () => {
  expect((await where(r1, { askGit: WITHOUT_GIT })).stdout).toContain(
    'It has arrived in every wave. Later heads of the branch are taken to hold it.',
  );
  expect((await where(r1, { askGit: async () => ({ is: 'no' }) })).stdout).toContain(
    'It has arrived in prod. It is not in dev.',
  );
});

test('a commit that is not there, and text that is no revision, are told apart', async () => {
  expect(await where('0123abcd')).toMatchObject({
    exit: 0,
    stdout: expect.stringContaining('0123abcd: It is in no revision that the Applications run'),
  });
  for (const text of ['main', 'abc'])
    expect(await where(text)).toMatchObject({ exit: 2, stderr: expect.stringContaining('four or more digits') });
  expect(await world.cli('status --chart web')).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining('need --revision'),
  });
});

test('a SHA that two revisions begin with is refused, with both', async () => {
  const twin = `${head.slice(0, 4)}${head[4] === '0' ? '1' : '0'}${head.slice(5)}`;
  world.stage.argocd.stop();
  const { metadata } = await world.application('prod');
  await world.cluster.patch('Application', metadata, { status: { sync: { revision: twin } } });
  await world.until('the SHA is ambiguous', async () => (await where(head.slice(0, 4))).exit === 2);
  const { stderr } = await where(head.slice(0, 4));
  for (const words of [head, twin, 'Give more digits.']) expect(stderr).toContain(words);
});
