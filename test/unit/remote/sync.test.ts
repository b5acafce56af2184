import { streamOf } from '../../../server/argocd/sources';
import { everywhere, install, installThen, push, pushAndHoldAt, TWO_WAVES } from '../../scenarios/steps';
import { untilReasonIs, untilRuns, untilShown, untilViewIs, versions } from '../../scenarios/steps';
import { serveFleet, type ServedFleet } from './served-fleet';

const AUTO = { waves: TWO_WAVES };
const MANUAL = { ...AUTO, policy: { mode: 'manual' } };
const GATED = { ...AUTO, settings: [{ name: 'first' }, { name: 'second', approval: true }] };
const at = (version: string) => everywhere(TWO_WAVES, { version });
const BAD = { dev: { version: 'v2', hook: 'fails' }, prod: { version: 'v2' } };

let world: ServedFleet;
beforeEach(async () => void (world = await serveFleet()));
afterEach(() => world.close());

const untilSaid = (running, text: string) =>
  world.until(`the command says ${text}`, () => (running.soFar.stdout + running.soFar.stderr).includes(text));
const json = ({ stdout }) => JSON.parse(stdout);

describe('sync --wait', () => {
  test('rolls out a commit that Argo CD has not noticed', async () => {
    const since = await install(world, AUTO);
    await world.commit({ prod: { version: 'v2' } });
    const { exit, stdout, stderr } = await world.cli('sync --wait');
    expect([exit, stderr]).toEqual([0, '']);
    expect(stdout).toMatch(/^Started fleet-2\.\n(\d\d:\d\d:\d\d .*\n)+Done\. .* 2 passed, 2 synced\.\n$/);
    expect(since.synced()).toEqual(['dev', 'prod']);
  });

  test('with nothing to do opens no rollout, but repairs drift and does not pass over ill health', async () => {
    const since = await install(world, AUTO);
    expect(await world.cli('sync --wait')).toMatchObject({ exit: 0, stdout: expect.stringMatching(/^Nothing new/) });
    expect(await since.phases()).toEqual([]);
    await world.drift('prod', 'edited');
    await untilShown(world, 'prod', { sync: 'OutOfSync' });
    expect((await world.cli('sync --wait')).exit).toBe(0);
    expect(since.synced()).toEqual(['prod']);
    await world.setHealth('dev', 'Degraded');
    await untilShown(world, 'dev', { health: 'Degraded' });
    expect((await world.cli('sync --timeout 10')).exit).toBe(3);
  });

  test('exits 1 for a bad commit, after a success, with the cause', async () => {
    await install(world, AUTO);
    await world.commit(BAD);
    const result = await world.cli('sync --wait -o json');
    expect(result).toMatchObject({
      exit: 1,
      stderr: expect.stringMatching(/fleet-2 has ended as Failed\. .*dev failed/),
    });
    expect(json(result)).toMatchObject({ phase: 'Failed', outcome: 'failed', rollout: 'fleet-2' });
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v1']);
  });

  test('does not take the open rollout for one of a commit that Argo CD has not noticed', async () => {
    const since = await install(world, AUTO);
    await pushAndHoldAt(world, 'dev', at('v2'));
    await untilReasonIs(world, 'NotHealthy');
    // Only the wave that has yet to start would ever show it.
    const commit = await world.commit({ prod: { version: 'v3' } });
    const running = world.cli('sync --wait -o json');
    await world.until('it has asked', () => running.soFar.stderr !== '');
    await world.release('dev');
    expect(json(await running)).toMatchObject({ outcome: 'succeeded', pins: [{ revision: commit }] });
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v3']);
    expect(await since.phases()).toEqual(['Superseded', 'Succeeded']);
  });

  test('does not take the last success for an edit of the set that has yet to reach its Applications', async () => {
    await install(world, AUTO);
    world.stage.argocd.pace.setPass = 400;
    await world.apply({ ...AUTO, parameter: 'new' });
    expect((await world.cli('sync --wait')).exit).toBe(0);
    expect((await world.live('prod')).parameter).toBe('new');
  });

  test('twice at once, and once more while it runs, is one rollout', async () => {
    const since = await install(world, AUTO);
    await world.hold('dev');
    await world.commit(at('v2'));
    const running = [world.cli('sync --wait'), world.cli('sync --wait')];
    await untilRuns(world, 'dev', { version: 'v2' });
    running.push(world.cli('sync --wait'));
    await untilSaid(running[2], 'Nothing new was started: fleet-2');
    await world.release('dev');
    expect((await Promise.all(running)).map(({ exit }) => exit)).toEqual([0, 0, 0]);
    expect(await since.phases()).toEqual(['Succeeded']);
  });

  test('at a revision that was just pushed needs no override, and exactly at an older one does', async () => {
    const since = await installThen(world, MANUAL);
    const older = await world.commit(at('v2'));
    const head = await world.commit(at('v3'));
    const refused = await world.cli(`sync --exact --revision ${older} --wait -o json`, { user: 'pipeline' });
    expect([refused.exit, json(refused)]).toMatchObject([4, { phase: 'Refused', code: 'override-needed' }]);
    for (let times = 0; times < 2; times++) {
      expect((await world.cli(`sync --revision ${head} --wait`, { user: 'pipeline' })).exit).toBe(0);
    }
    expect(await since.phases()).toEqual(['Succeeded']);
  });

  test('at the revision of the last success rolls out again if someone has synced it away', async () => {
    const since = await installThen(world, MANUAL);
    const revision = await world.commit(at('v2'));
    await world.cli(`sync --revision ${revision} --wait`);
    await world.syncByHand('prod', since.r1);
    await untilRuns(world, 'prod', { version: 'v1' });
    const running = world.cli(`sync --revision ${revision} --wait`);
    await untilReasonIs(world, 'WouldOverwrite');
    await world.cli(`approve --wave 2 --accept ${since.r1.slice(0, 7)}`);
    expect((await running).exit).toBe(0);
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v2']);
  });

  test('of a commit that has failed fails again, and does not try again', async () => {
    const since = await install(world, AUTO);
    const revision = await push(world, BAD);
    await since.ends('Failed');
    expect((await world.cli(`sync --revision ${revision}`)).exit).toBe(1);
    expect(await world.cli('sync --wait')).toMatchObject({
      exit: 1,
      stderr: expect.stringContaining('To go on: argocd-waves retry argocd/fleet --rollout fleet-2'),
    });
    expect(await since.phases()).toEqual(['Failed']);
  });

  test.each([
    ['paused', 'Paused', /paused\. Resume/, () => world.pause(true)],
    ['observed', 'Observing', /mode: observe/, () => world.apply({ ...AUTO, policy: { mode: 'observe' } })],
    ['not managed', 'Unmanaged', /not managed/, () => world.apply({ ...AUTO, managed: false })],
    ['invalid', 'Invalid', /configuration/, () => world.apply({ ...AUTO, policy: { mod: 'auto' } })],
  ])(
    'is refused for a set that is %s, and wait takes no older success for its own',
    async (_what, phase, why, change) => {
      await install(world, AUTO);
      await change();
      await untilViewIs(world, phase);
      expect(await world.cli('sync --wait')).toMatchObject({ exit: 4, stdout: '', stderr: expect.stringMatching(why) });
      expect((await world.cli('wait --timeout 8')).exit).toBe({ Paused: 3, Invalid: 1 }[phase] ?? 4);
    },
  );

  test('outlasts a lost answer and a restart of the backend', async () => {
    const since = await install(world, AUTO);
    await world.hold('dev');
    await world.commit(at('v2'));
    world.front.answersToLose = 1;
    const running = world.cli('sync --wait');
    await untilSaid(running, 'Waiting for dev to be Healthy');
    await world.stopBackend();
    await untilSaid(running, 'The Waves backend does not answer');
    await world.startBackend();
    await world.release('dev');
    expect((await running).exit).toBe(0);
    expect([world.front.actions, await since.phases()]).toEqual([2, ['Succeeded']]);
  });

  test('exits with 5 if a wave did not get the change, and says how many are behind', async () => {
    await install(world, AUTO);
    await world.cli('hold prod');
    const revision = await world.commit(at('v2'));
    const incomplete = { exit: 5, stderr: expect.stringMatching(/did not arrive in wave 2.*1 behind/) };
    for (const command of [
      'sync --wait',
      'wait',
      'wait --wave 2',
      `wait --revision ${revision}`,
      `sync --revision ${revision} --wait`,
    ])
      expect({ command, ...(await world.cli(command)) }).toMatchObject({ command, ...incomplete });
    expect((await world.cli('wait --wave 1')).exit).toBe(0);
    expect(json(await world.cli('wait -o json'))).toMatchObject({ phase: 'Incomplete', outcome: 'incomplete' });
  });

  test('tells how to approve what was taken back, which a plain approve does not do', async () => {
    const since = await install(world, AUTO);
    await push(world, at('v2'));
    await since.ends('Succeeded');
    await world.cli('rollback --wait');
    await world.cli('resume');
    await world.commit(at('v3'));
    const running = world.cli('sync --wait');
    await untilReasonIs(world, 'TakenBack');
    expect((await world.cli('status')).stdout).toContain('approve argocd/fleet --rollout fleet-4 --accept fleet-2');
    expect((await world.cli('approve')).exit).toBe(4);
    expect((await world.cli('approve --accept fleet-2')).exit).toBe(0);
    expect((await running).exit).toBe(0);
  });

  test('gives up on a backend that stays down, and times out on one too', async () => {
    await installThen(world, GATED);
    await world.commit(at('v2'));
    const patient = world.cli('sync --wait -o json', { speed: 600 });
    await untilSaid(patient, 'approve');
    const hasty = world.cli('sync --timeout 40');
    await untilSaid(hasty, 'approve');
    await world.stopBackend();
    expect(json(await patient)).toMatchObject({ phase: 'Unavailable', code: 'backend-down' });
    expect(await hasty).toMatchObject({ exit: 3, stderr: expect.stringMatching(/after 40s.*does not answer/) });
  });

  test('ends at --wave, times out at an approval, and says how to go on', async () => {
    await installThen(world, GATED);
    await world.commit(at('v2'));
    const typo = await world.cli('sync --wave frist');
    expect(typo).toMatchObject({ exit: 2, stderr: expect.stringContaining('first (1), second (2)') });
    expect(world.front.actions).toBe(0);
    expect(await world.cli('sync --wave first')).toMatchObject({
      exit: 0,
      stdout: expect.stringMatching(/passed first\.\n$/),
    });
    await untilViewIs(world, 'Waiting');
    const late = await world.cli('wait --wave 2 --timeout 20s -o json');
    expect([late.exit, json(late)]).toMatchObject([3, { phase: 'Waiting', outcome: 'timed-out', rollout: 'fleet-2' }]);
    expect(late.stderr).toContain('To go on: argocd-waves approve argocd/fleet --rollout fleet-2');
  });

  test('follows a superseding rollout, unless an exact revision was given', async () => {
    await installThen(world, GATED);
    const revision = await world.commit(at('v2'));
    const following = world.cli('sync --wait -o json');
    await untilSaid(following, 'awaits approval');
    const pinned = world.cli(`sync --exact --revision ${revision} --wait`);
    await untilSaid(pinned, 'awaits approval');
    const newer = await push(world, at('v3'));
    await world.untilCandidate(newer);
    await world.cli('approve');
    expect(await pinned).toMatchObject({ exit: 1, stderr: expect.stringContaining('ended as Superseded') });
    expect(json(await following)).toMatchObject({ outcome: 'succeeded', pins: [{ revision: newer }] });
  });

  test.each([
    ['a rollback', () => 'rollback'],
    ['a start at an older revision', (older) => `sync --exact --revision ${older}`],
  ])('does not follow %s', async (_what, line) => {
    const since = await installThen(world, { ...GATED, ...MANUAL });
    await world.commit(at('v2'));
    const running = world.cli('sync --wait');
    await untilSaid(running, 'awaits approval');
    expect((await world.cli(`${line(since.r1)} --wait`)).exit).toBe(0);
    expect(await running).toMatchObject({ exit: 1, stderr: expect.stringContaining('ended as Superseded') });
  });
});

test('wait takes no success for a change that waits for a start, nor for another revision', async () => {
  await installThen(world, MANUAL);
  expect((await world.cli('wait')).exit).toBe(0);
  const revision = await world.commit(at('v2'));
  const pinned = world.cli(`wait --revision ${revision}`, { user: 'reader' });
  await untilSaid(pinned, `No rollout has taken up ${revision}`);
  await world.poll();
  await untilReasonIs(world, 'AwaitingStart');
  const latest = world.cli('wait', { user: 'reader' });
  await untilSaid(latest, 'To go on: argocd-waves sync');
  await world.cli('sync');
  for (const running of [pinned, latest]) expect((await running).stdout).toMatch(/Done.* 2 synced/);
  expect(await world.cli('wait --rollout fleet-9')).toMatchObject({
    exit: 4,
    stderr: expect.stringContaining('no rollout fleet-9'),
  });
});

test.each([
  ['all is as it was', true, true, 'fleet-1'],
  ['the head is unknown', false, true, 'fleet-2'],
  ['the set was not generated in time', true, false, 'fleet-2'],
])('a start takes the last success only on evidence: %s', async (_what, knowsHead, settled, rollout) => {
  const { r1 } = await install(world, AUTO);
  const [stream] = (await world.view()).streams;
  const heads = new Map(knowsHead ? [[streamOf(stream).key, r1]] : []);
  expect(await world.startAfter({ heads, settled }, { key: 'job' })).toMatchObject({ rollout });
});
