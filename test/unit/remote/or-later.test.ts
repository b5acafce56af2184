import { streamOf } from '../../../server/argocd/sources';
import { LookOvertaken } from '../../../server/engine/commands/start';
import {
  everywhere,
  install,
  installThen,
  push,
  pushAndHoldAt,
  TWO_WAVES,
  untilReasonIs,
  untilRuns,
  untilShown,
  versions,
} from '../../scenarios/steps';
import { WITHOUT_GIT } from './program';
import { serveFleet, type ServedFleet } from './served-fleet';

const AUTO = { waves: TWO_WAVES, policy: { mode: 'auto' } };
const MANUAL = { ...AUTO, policy: { mode: 'manual' } };
const GATED = { ...AUTO, settings: [{ name: 'first' }, { name: 'second', approval: true }] };
const MODES = Object.entries({ auto: AUTO, manual: MANUAL });
const MISTYPED = 'f'.repeat(40);
const at = (version: string) => everywhere(TWO_WAVES, { version });

let world: ServedFleet;
beforeEach(async () => void (world = await serveFleet()));
afterEach(() => world.close());

const untilSaid = (running, text: string) =>
  world.until(`the command says ${text}`, () => (running.soFar.stdout + running.soFar.stderr).includes(text));
const json = ({ stdout }) => JSON.parse(stdout);
const sync = (revision: string, options = {}) =>
  world.cli(`sync --revision ${revision} --wait -o json`, { user: 'pipeline', ...options });
const wait = (revision: string, options = {}, more = '') =>
  world.cli(`wait --revision ${revision} -o json${more}`, { user: 'reader', ...options });
const arrivedWith = (revision: string) => ({
  outcome: 'succeeded',
  pins: expect.arrayContaining([expect.objectContaining({ revision })]),
});

describe('sync --revision', () => {
  test('of a commit that another has overtaken rolls out the head, without override', async () => {
    const since = await install(world, AUTO);
    const own = await world.commit(at('v2'));
    const head = await world.commit({ prod: { version: 'v3' } });
    expect(json(await sync(own))).toMatchObject(arrivedWith(head));
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v3']);
    expect(await since.phases()).toEqual(['Succeeded']);
  });

  test.each(MODES)('in %s mode takes nothing back when it comes late, even with override', async (_mode, fleet) => {
    const since = await installThen(world, fleet);
    const pinned = await world.commit(at('v2'));
    await sync(pinned);
    const neverPinned = await world.commit(at('v2.1'));
    const head = await world.commit(at('v3'));
    await sync(head);
    expect(json(await sync(pinned, { user: 'admin', askGit: WITHOUT_GIT }))).toMatchObject(arrivedWith(head));
    expect(json(await sync(neverPinned, { user: 'admin' }))).toMatchObject(arrivedWith(head));
    expect(await versions(world, TWO_WAVES)).toEqual(['v3', 'v3']);
    expect(await since.phases()).toEqual(['Succeeded', 'Succeeded']);
  });

  test('with --exact goes back, and the later commit then counts as not arrived', async () => {
    await installThen(world, MANUAL);
    const older = await world.commit(at('v2'));
    const head = await world.commit(at('v3'));
    await sync(head);
    expect((await world.cli(`sync --exact --revision ${older} --wait`)).exit).toBe(0);
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v2']);
    for (const options of [{}, { askGit: WITHOUT_GIT }]) {
      expect((await wait(head, options, ' --timeout 5')).exit).toBe(3);
    }
    expect((await sync(head)).exit).toBe(0);
    expect(await versions(world, TWO_WAVES)).toEqual(['v3', 'v3']);
  });

  test('on a manual set ships no commit that nobody started, and ends when someone does', async () => {
    const since = await installThen(world, MANUAL);
    const own = await world.commit(at('v2'));
    const head = await world.commit(at('v3'));
    expect(await world.cli(`sync --revision ${own}`)).toMatchObject({
      exit: 4,
      stderr: expect.stringContaining('Nothing was started'),
    });
    const running = sync(own, { user: 'admin' });
    await untilSaid(running, 'No rollout has taken up');
    expect(await since.phases()).toEqual([]);
    await sync(head);
    expect(json(await running)).toMatchObject(arrivedWith(head));
  });

  test.each(MODES)('in %s mode starts nothing for a commit that is not on the branch', async (_mode, fleet) => {
    const since = await installThen(world, fleet);
    await world.commit(at('v2'));
    const [known, unknown] = [await sync(MISTYPED, { user: 'admin' }), await sync(MISTYPED, { askGit: WITHOUT_GIT })];
    expect([known.exit, json(known).code]).toEqual([4, 'revision-not-on-branch']);
    expect([unknown.exit, json(unknown).code]).toEqual([4, 'revision-unknown']);
    expect(unknown.stderr).toContain('git is not installed');
    expect((await world.history()).deeds).toEqual([]);
    if (fleet === MANUAL) expect(await since.phases()).toEqual([]);
  });

  test('does not believe the history of a commit that a forced push has removed', async () => {
    await install(world, AUTO);
    const removed = await world.commit(at('v2'));
    await sync(removed);
    world.branch.pop();
    await sync(await world.commit(at('v3')));
    expect(await sync(removed)).toMatchObject({ exit: 1, stderr: expect.stringContaining(`which lacks ${removed}`) });
  });

  test('does not take a revision that someone pinned by override for one of the branch', async () => {
    await installThen(world, MANUAL);
    const aside = await world.commit(at('v2'));
    const head = await world.commit(at('v3'));
    await world.cli(`sync --exact --revision ${aside} --wait`);
    await sync(head);
    expect(json(await sync(aside, { askGit: WITHOUT_GIT })).code).toBe('revision-unknown');
  });

  test.each(MODES)('in %s mode follows the rollout of a later job that supersedes its own', async (_mode, fleet) => {
    await installThen(world, { ...GATED, ...fleet });
    const first = sync(await world.commit(at('v2')), { askGit: WITHOUT_GIT });
    await untilSaid(first, 'awaits approval');
    const head = await world.commit(at('v3'));
    await untilSaid(sync(head), 'awaits approval');
    await world.untilCandidate(head);
    await world.cli('approve');
    expect(json(await first)).toMatchObject(arrivedWith(head));
  });

  test('joins an open rollout that holds it, though the head has moved on', async () => {
    const since = await install(world, AUTO);
    const own = await world.commit({ prod: { version: 'v2' } });
    const pinned = await pushAndHoldAt(world, 'dev', { dev: { version: 'v2' } });
    await world.commit({});
    const running = sync(own);
    await untilSaid(running, 'Waiting for dev');
    await world.release('dev');
    expect(json(await running)).toMatchObject(arrivedWith(pinned));
    expect(await since.phases()).toEqual(['Succeeded']);
  });

  test('has arrived even if a later commit has failed since, which has not', async () => {
    const since = await install(world, AUTO);
    const own = await world.commit(at('v2'));
    const good = await push(world, at('v3'));
    await since.ends('Succeeded');
    const bad = await push(world, { dev: { version: 'v4', hook: 'fails' } });
    await since.ends('Failed', 2);
    for (const run of [sync, wait]) {
      expect(json(await run(own))).toMatchObject(arrivedWith(good));
      expect((await run(bad)).exit).toBe(1);
    }
  });

  test('takes no older success for a member that someone has synced away', async () => {
    const since = await installThen(world, MANUAL);
    const own = await world.commit(at('v2'));
    await sync(own);
    await world.commit(at('v3'));
    await world.syncByHand('prod', since.r1);
    await untilRuns(world, 'prod', { version: 'v1' });
    await untilShown(world, 'prod', { unproved: true });
    expect((await world.cli(`sync --revision ${own} --timeout 10`)).exit).toBe(3);
  });

  test('takes the place of a queued start at an earlier head, whose job follows it', async () => {
    await installThen(world, MANUAL);
    await world.cli(`sync --revision ${await world.commit({ dev: { version: 'v2', hook: 'hangs' } })}`);
    await untilReasonIs(world, 'Syncing');
    const first = sync(await world.commit(at('v3')));
    await untilSaid(first, 'yet to open');
    const head = await world.commit(at('v4'));
    const second = sync(head);
    await untilSaid(second, 'yet to open');
    const terminating = { status: { operationState: { phase: 'Terminating' } } };
    await world.cluster.patch('Application', { namespace: 'argocd', name: 'dev' }, terminating);
    for (const running of [first, second]) expect(json(await running)).toMatchObject(arrivedWith(head));
  });

  test('pins no head that it found before another start came', async () => {
    await installThen(world, MANUAL);
    const revision = await world.commit(at('v2'));
    await sync(await world.commit(at('v3')));
    const heads = new Map([[streamOf((await world.view()).streams[0]).key, revision]]);
    const late = world.startAfter({ heads, settled: true, isOvertaken: true }, { revision });
    await expect(late).rejects.toBeInstanceOf(LookOvertaken);
  });

  test('goes on when Argo CD is too slow to tell the head, and the rollout finds another', async () => {
    const since = await install(world, AUTO);
    const own = await world.commit(at('v2'));
    const head = await world.commit(at('v3'));
    await world.startAfter({ heads: new Map(), settled: false }, { revision: own, key: 'job' });
    expect(await since.ends('Failed')).toMatchObject({ reason: 'NotTheHead' });
    const result = await world.cli(`sync --revision ${own} --key job --wait -o json`, { user: 'pipeline' });
    expect(json(result)).toMatchObject(arrivedWith(head));
  });

  test('orders chart versions without Git', async () => {
    await world.publishChart('1.0.0', { version: 'v1' });
    await world.commitValue('blue');
    await installThen(world, { ...MANUAL, sources: 'chartRange' });
    await world.publishChart('1.9.0', { version: 'v2' });
    await world.publishChart('1.10.0', { version: 'v3' });
    const options = { askGit: WITHOUT_GIT, user: 'admin' };
    expect(json(await sync('1.10.0', options))).toMatchObject(arrivedWith('1.10.0'));
    for (const run of [sync, wait]) expect(json(await run('1.9.0', options))).toMatchObject(arrivedWith('1.10.0'));
    expect(await sync('1.11.0', options)).toMatchObject({ exit: 4, stderr: expect.stringContaining('is 1.10.0') });
    expect((await wait('1.11.0', options, ' --timeout 5')).exit).toBe(3);
  });
});

describe('wait --revision', () => {
  test('ends with the rollout of a later commit, unless it is --exact', async () => {
    await install(world, AUTO);
    const own = await world.commit(at('v2'));
    const running = wait(own);
    await untilSaid(running, 'No rollout has taken up');
    const head = await push(world, at('v3'));
    expect(json(await running)).toMatchObject(arrivedWith(head));
    expect((await wait(own, {}, ' --exact --timeout 5')).exit).toBe(3);
    expect((await wait(head, {}, ' --exact')).exit).toBe(0);
  });

  test('follows a rollout that supersedes the one of its commit', async () => {
    const since = await installThen(world, GATED);
    const running = wait(await push(world, at('v2')), { askGit: WITHOUT_GIT });
    await untilSaid(running, 'awaits approval');
    const head = await push(world, at('v3'));
    await world.untilCandidate(head);
    await world.cli('approve');
    await since.ends('Superseded');
    expect(json(await running)).toMatchObject(arrivedWith(head));
  });

  test.each(MODES)('in %s mode ends for a commit that changes nothing, and starts nothing', async (_mode, fleet) => {
    const since = await installThen(world, fleet);
    const own = await world.commit({});
    const running = wait(own);
    await untilSaid(running, 'No rollout has taken up');
    await push(world, {});
    expect(await running).toMatchObject({ exit: 0, stdout: expect.stringContaining('nothing to roll out') });
    expect(await since.phases()).toEqual([]);
  });

  test('does not call a commit unchanged while the set has yet to be generated from it', async () => {
    await install(world, AUTO);
    const own = await push(world, {});
    world.stage.argocd.pace.setPass = 400;
    await world.apply({ ...AUTO, parameter: 'new' });
    expect((await wait(own)).exit).toBe(0);
    expect((await world.live('prod')).parameter).toBe('new');
  });

  test('never succeeds for a commit that is not on the branch, or of which Git cannot tell', async () => {
    const since = await install(world, AUTO);
    const own = await world.commit(at('v2'));
    await push(world, at('v3'));
    await since.ends('Succeeded');
    expect((await wait(MISTYPED, {}, ' --timeout 5')).exit).toBe(3);
    expect(await wait(own, { askGit: WITHOUT_GIT }, ' --timeout 10')).toMatchObject({
      exit: 3,
      stderr: expect.stringContaining('git is not installed'),
    });
  });

  test('fails for a commit that was rolled back, and not for the one before it', async () => {
    await install(world, AUTO);
    const kept = await world.commit(at('v2'));
    await sync(kept);
    const undone = await world.commit(at('v3'));
    await sync(undone);
    await world.cli('rollback --wait');
    expect([(await wait(undone)).exit, (await wait(kept)).exit]).toEqual([1, 0]);
  });
});

test('wait --revision ends for a commit that changes nothing, beside a leftover and an edit of a live resource', async () => {
  const since = await install(world, AUTO, { ...at('v1'), dev: { version: 'v1', extra: true } });
  await push(world, at('v1'));
  await since.ends('Succeeded');
  const revision = await push(world, {});
  await world.drift('prod', 'edited');
  for (const name of ['dev', 'prod']) await untilShown(world, name, { sync: 'OutOfSync' });
  const result = await wait(revision, {}, ' --timeout 60');
  expect(result).toMatchObject({ exit: 0, stdout: expect.stringContaining('nothing to roll out') });
});

describe('with the source hydrator', () => {
  const hydrated = (fleet: object) => installThen(world, { ...AUTO, ...fleet, sources: 'hydrated' });

  test('sync --wait rolls out a dry commit that Argo CD has not noticed, and then finds nothing new', async () => {
    const since = await hydrated(AUTO);
    const dry = await world.commit({ prod: { version: 'v2' } });
    expect(json(await world.cli('sync --wait -o json'))).toMatchObject(arrivedWith(dry));
    expect(await versions(world, TWO_WAVES)).toEqual(['v1', 'v2']);
    expect((await world.cli('sync --wait')).stdout).toMatch(/^Nothing new/);
    expect(await since.phases()).toEqual(['Succeeded']);
  });

  test('sync --wait does not join the open rollout of an older dry commit', async () => {
    await hydrated(GATED);
    await world.commit(at('v2'));
    await world.cli('sync --wave first');
    const dry = await world.commit({ prod: { version: 'v3' } });
    expect(json(await world.cli('sync --wave first -o json'))).toMatchObject(arrivedWith(dry));
  });

  test.each(MODES)('in %s mode --revision is the dry commit or a later one', async (_mode, fleet) => {
    const since = await hydrated(fleet);
    const own = await world.commit(at('v2'));
    const head = await world.commit(at('v3'));
    const waiting = wait(own);
    expect(json(await sync(head))).toMatchObject(arrivedWith(head));
    for (const result of [await waiting, await sync(own, { user: 'admin' }), await sync(head)]) {
      expect(json(result)).toMatchObject(arrivedWith(head));
    }
    expect((await sync(MISTYPED)).exit).toBe(4);
    expect(await world.cli(`sync --exact --revision ${own}`)).toMatchObject({
      exit: 4,
      stderr: expect.stringContaining('only the newest dry commit'),
    });
    expect(await versions(world, TWO_WAVES)).toEqual(['v3', 'v3']);
    expect(await since.phases()).toEqual(['Succeeded']);
  });

  test('a dry commit that does not hydrate exits 1', async () => {
    await hydrated(AUTO);
    const result = await sync(await world.commit({ dev: { version: 'v2', flaw: 'unrenderable' } }));
    expect(result).toMatchObject({ exit: 1, stderr: expect.stringMatching(/hydrat/) });
  });

  test('wait --revision ends for a dry commit that changes nothing', async () => {
    const since = await hydrated(AUTO);
    const running = wait(await world.commit({}));
    await untilSaid(running, 'No rollout has taken up');
    await world.hydrate('dev', 'prod');
    await world.poll();
    expect((await running).exit).toBe(0);
    expect(since.synced()).toEqual([]);
  });
});
