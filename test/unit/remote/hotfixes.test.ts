import { installLanes, SERVICES } from '../../scenarios/lanes';
import { everywhere, installThen, push, THREE_WAVES, TWO_WAVES, untilReasonIs, versions } from '../../scenarios/steps';
import { serveFleet, type ServedFleet } from './served-fleet';
import { byService } from '../../support/fleet-sets';

const NAMED = { waves: TWO_WAVES, settings: [{ name: 'dev' }, { name: 'prod' }] };
const GATED = {
  waves: THREE_WAVES,
  settings: [{ name: 'dev' }, { name: 'staging', approval: true, bake: '1h' }, { name: 'prod', approval: true }],
};

let world: ServedFleet;
beforeEach(async () => void (world = await serveFleet()));
afterEach(() => world.close());

const said = (stdout: string) => ({ exit: 0, stdout: `${stdout}\n`, stderr: '' });

test('promote says what it passes over, and is a success for no other wait', async () => {
  await installThen(world, GATED);
  const commit = await push(world, everywhere(THREE_WAVES, { version: 'v2' }));
  await untilReasonIs(world, 'AwaitingApproval');
  const syncing = world.cli(`sync --revision ${commit} --wait`);
  await world.until('it waits', () => syncing.soFar.stdout.includes('approve'));
  await world.cli('pause');
  await world.cli('pause --wave prod');
  expect(await world.cli('promote --wave prod -m fix', { user: 'pipeline' })).toMatchObject({
    exit: 4,
    stdout: '',
    stderr: expect.stringContaining('override permission'),
  });

  const { exit, stdout } = await world.cli('promote --wave prod -m fix --wait');
  expect(stdout).toContain(`Promoting ${commit.slice(0, 8)} to prod of fleet as fleet-3.
It passes over:
  - the pause, which stays
  - all of staging: approval, bake 1h
  - in prod: its pause (which stays), approval
It supersedes fleet-2.
`);
  expect([exit, stdout]).toEqual([0, expect.stringContaining('Done. The promotion has arrived in prod')]);
  expect(await versions(world, THREE_WAVES)).toEqual(['v2', 'v1', 'v2']);

  expect((await syncing).exit).toBe(1);
  for (const line of ['wait', 'wait --wave staging', 'wait --wave prod', 'wait --rollout fleet-3']) {
    expect([line, (await world.cli(line)).exit]).toEqual([line, 5]);
  }
  for (const more of ['', ' --exact', ' --wave staging']) {
    expect((await world.cli(`wait --revision ${commit} --timeout 3${more}`)).exit).toBe(3);
  }
  expect((await world.cli('history')).stdout).toMatch(/\nfleet-3 +Promoted .*admin +promote prod +fleet-2 +fix\n/s);
});

test('a promoted revision has arrived once a rollout has brought up the other waves', async () => {
  await installThen(world, { ...NAMED, settings: [{ name: 'dev', approval: true }, { name: 'prod' }] });
  const commit = await push(world, everywhere(TWO_WAVES, { version: 'v2' }));
  await untilReasonIs(world, 'AwaitingApproval');
  expect((await world.cli('promote --wave prod -m fix --wait')).exit).toBe(0);
  const waiting = world.cli(`wait --revision ${commit} -o json`);
  await world.until('it waits', () => waiting.soFar.stderr.includes('approve argocd/fleet --rollout fleet-4'));
  await world.cli('approve');
  expect(JSON.parse((await waiting).stdout)).toMatchObject({ outcome: 'succeeded', rollout: 'fleet-4' });
});

test('a wave stays at a promoted revision until it is released', async () => {
  const { r1, ends } = await installThen(world, NAMED);
  const commit = await push(world, everywhere(TWO_WAVES, { version: 'v2' }));
  await ends('Succeeded');
  const { exit, stdout, stderr } = await world.cli(`promote --wave prod -m back --revision ${r1} --wait -o json`);
  expect([exit, JSON.parse(stdout)]).toMatchObject([0, { phase: 'Promoted', outcome: 'succeeded' }]);
  expect(stderr).toContain('stays at that revision until: argocd-waves release argocd/fleet --wave prod\n');
  expect((await world.cli('status')).stdout).toMatch(new RegExp(`Wave prod: .*, pinned at ${r1.slice(0, 8)}\n`));
  expect((await world.cli('history')).stdout).toContain(`promote ${r1.slice(0, 8)} to prod`);
  expect([3, 5]).toContain((await world.cli(`wait --revision ${commit} --timeout 3`)).exit);
  expect((await world.cli(`sync --revision ${commit} --wait`)).exit).toBe(5);
  expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v1']);

  expect(await world.cli('release --wave prod')).toEqual(said('Released prod of fleet.'));
  expect(await world.cli('release --wave prod')).toEqual(said('prod of fleet was not pinned.'));
  expect((await world.cli('sync --wait')).exit).toBe(0);
  expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v2']);
});

test('sync does not take a promotion of its revision for an arrival', async () => {
  await installThen(world, { ...NAMED, policy: { mode: 'manual' } });
  const commit = await push(world, everywhere(TWO_WAVES, { version: 'v2' }));
  expect((await world.cli(`promote --wave prod -m fix --revision ${commit} --wait`)).exit).toBe(0);
  await push(world, everywhere(TWO_WAVES, { version: 'v3' }));
  const sync = async (more = '') => (await world.cli(`sync --revision ${commit}${more}`)).exit;
  expect([await sync(), await sync(' --timeout 3'), await sync(' --wave dev --timeout 3')]).toEqual([4, 3, 3]);
  expect(await versions(world, TWO_WAVES)).toEqual(['v1', 'v2']);
});

test('release means the one lane in which the wave is pinned', async () => {
  await installLanes(world, byService(SERVICES, { settings: NAMED.settings }));
  const commit = await world.commit(everywhere(SERVICES, { version: 'v2' }));
  for (const lane of ['api', 'web']) {
    expect((await world.cli(`promote --lane ${lane} --wave prod -m fix --revision ${commit} --wait`)).exit).toBe(0);
  }
  expect(await world.cli('release --wave prod')).toMatchObject({
    exit: 2,
    stderr: 'prod is pinned in several lanes. Name one with --lane: api, web.\n',
  });
  expect(await world.cli('release --wave prod --lane web')).toEqual(said('Released prod of fleet (lane web).'));
  expect(await world.cli('release --wave prod')).toEqual(said('Released prod of fleet (lane api).'));
});

test('--all takes the wave of that name in every set, and says which it left out', async () => {
  await installThen(world, NAMED);
  await world.commit(everywhere([['db', 'tool', 'plain']], { version: 'v1' }));
  const others = {
    base: { waves: [['db']], weights: [7], settings: [{ name: 'prod' }] },
    tools: { waves: [['tool']], weights: [2] },
    unmanaged: { waves: [['plain']], managed: false },
  };
  for (const [name, fleet] of Object.entries(others)) {
    const set = world.set(name);
    await set.apply(fleet);
    await set.until('it is seen', async () => ['Succeeded', 'Unmanaged'].includes((await set.view())?.phase));
  }
  const all = (line: string, user = 'admin') => world.cli(`${line} --all`, { set: [], user });
  const pausedIn = async (name: string) => (await world.set(name).view()).waves.filter(({ paused }) => paused);

  expect(await all('pause --wave prod', 'reader')).toMatchObject({
    exit: 4,
    stdout: expect.stringMatching(/argocd\/fleet +left-out .*You need the sync permission/),
  });
  expect(await all('pause --wave 2')).toMatchObject({ exit: 4, stderr: 'No set that you may pause has a wave 2.\n' });
  expect(await all('pause --wave prod')).toEqual(
    said(`argocd/base       changed   Paused prod.
argocd/fleet      changed   Paused prod.
argocd/tools      left-out  It has no wave prod.
argocd/unmanaged  left-out  The set has neither a syncset nor a policy annotation, so it is not managed.
prod is paused in 2 sets; 2 left out.`),
  );
  expect([await pausedIn('base'), await pausedIn('tools')]).toMatchObject([[{ weight: 7 }], []]);

  await world.cli('resume --wave prod');
  expect(JSON.parse((await all('resume --wave prod -o json')).stdout)).toMatchObject({
    phase: 'Succeeded',
    sets: [{ set: 'argocd/base', outcome: 'changed' }, { outcome: 'unchanged' }, { code: 'wave-not-found' }, {}],
  });
  expect(await pausedIn('base')).toEqual([]);

  await world.stopBackend();
  expect(await all('pause --wave prod')).toMatchObject({ exit: 4, stderr: 'prod is paused in 0 sets; 4 failed.\n' });
  await world.startBackend();
  expect(await all('pause')).toMatchObject({ exit: 2, stderr: expect.stringContaining('--all needs --wave') });
});
