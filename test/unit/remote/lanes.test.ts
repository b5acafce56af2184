import { API, at, BROKEN, installLanes, SERVICES, WEB } from '../../scenarios/lanes';
import { installThen, push, untilReasonIs, versions } from '../../scenarios/steps';
import { serveFleet, type ServedFleet } from './served-fleet';
import { byService } from '../../support/fleet-sets';

const GATED = { settings: [{ name: 'dev' }, { name: 'prod', approval: true }] };
const NAMED = { settings: [{ name: 'dev' }, { name: 'prod' }] };

let world: ServedFleet;
beforeEach(async () => void (world = await serveFleet()));
afterEach(() => world.close());

const said = (stdout: string) => ({ exit: 0, stdout: `${stdout}\n`, stderr: '' });
const misused = (cause: string) => ({ exit: 2, stdout: '', stderr: expect.stringContaining(cause) });

async function untilBothAwaitApproval() {
  const lanes = await installLanes(world, byService(SERVICES, GATED));
  const commit = await push(world, at('v2'));
  await untilReasonIs(lanes.api, 'AwaitingApproval');
  await untilReasonIs(lanes.web, 'AwaitingApproval');
  return { ...lanes, short: commit.slice(0, 8) };
}

test('status is a table of lanes by waves, and one approve covers several lanes', async () => {
  const { short, ofApi, ofWeb } = await untilBothAwaitApproval();
  expect(await world.cli('status')).toEqual(
    said(`argocd/fleet: Waiting
  The set has 2 lanes; 2 waiting.

LANE  PHASE    ROLLOUT           REVISIONS  dev     prod
api   Waiting  fleet.api.lane-2  ${short}   passed  waiting, awaits approval
web   Waiting  fleet.web.lane-2  ${short}   passed  waiting, awaits approval

api: Waiting for a person to approve prod.
  To go on: argocd-waves approve argocd/fleet --lane api --rollout fleet.api.lane-2
web: Waiting for a person to approve prod.
  To go on: argocd-waves approve argocd/fleet --lane web --rollout fleet.web.lane-2`),
  );
  expect((await world.cli('status --all')).stdout).toMatch(/\n {2}web-prod {2}web {2}waiting/);
  const { stdout } = await world.cli('status --lane web');
  expect(stdout).toMatch(/^argocd\/fleet, lane web: Waiting \(fleet\.web\.lane-2 /);
  expect(stdout).not.toContain('api');

  expect(await world.cli('approve --lane api --lane wbe')).toEqual(misused('no lane wbe. It has: api, web.'));
  expect(world.front.actions).toBe(0);
  expect(await world.cli('approve --lane api --lane web')).toEqual(
    said(`api  Approved the wave in fleet.api.lane-2 at ${short}.
web  Approved the wave in fleet.web.lane-2 at ${short}.`),
  );
  await ofApi.ends('Succeeded');
  await ofWeb.ends('Succeeded');
});

test('a lane that cannot be approved is reported, and the others are approved', async () => {
  const { short, ofApi, ofWeb } = await untilBothAwaitApproval();
  expect(await world.cli('approve --rollout fleet.api.lane-2')).toEqual(
    said(`Approved the wave in fleet.api.lane-2 at ${short}.`),
  );
  await ofApi.ends('Succeeded');
  const { exit, stdout, stderr } = await world.cli('approve --lane api --lane web -o json');
  expect([exit, stderr]).toEqual([4, '1 of 2 lanes are approved. Not approved: api.\n']);
  expect(JSON.parse(stdout)).toMatchObject({
    phase: 'Refused',
    lanes: [
      { lane: 'api', code: 'not-applicable' },
      { lane: 'web', changed: true, rollout: 'fleet.web.lane-2', pins: [{ revision: expect.stringMatching(short) }] },
    ],
  });
  await ofWeb.ends('Succeeded');
});

test("a wait has its own lane's outcome, and without a lane nothing is done", async () => {
  await installLanes(world, byService(SERVICES));
  const commit = await world.commit({ ...at('v2', API, BROKEN), ...at('v2', WEB) });
  for (const line of ['sync --wait', 'wait', `wait --revision ${commit}`, 'approve', 'abort', 'retry', 'rollback']) {
    expect(await world.cli(line)).toEqual(misused('Name one with --lane: api, web.'));
  }
  expect(world.front.actions).toBe(0);
  expect((await world.cli(`sync --lane web --revision ${commit} --wait`)).exit).toBe(0);
  expect(await world.cli(`sync --lane api --revision ${commit} --wait`)).toMatchObject({
    exit: 1,
    stderr: expect.stringContaining('retry argocd/fleet --lane api --rollout fleet.api.lane-2'),
  });
  expect((await world.cli(`wait --lane web --revision ${commit}`)).exit).toBe(0);

  expect((await world.cli('history')).stdout).toMatch(/^ROLLOUT +LANE +PHASE.*\nfleet\.api\.lane-2 +api +Failed/);
  expect((await world.cli('history --lane web')).stdout).not.toContain('api');
});

test('a commit that changes nothing has arrived in a lane', async () => {
  await installLanes(world, byService(SERVICES));
  const commit = await world.commit(at('v2', API));
  const { exit, stdout } = await world.cli(`wait --lane web --revision ${commit} --timeout 3`);
  expect([exit, stdout]).toEqual([3, expect.stringContaining('No rollout has taken up')]);
  await world.poll();
  expect(await world.cli(`wait --lane web --revision ${commit}`)).toMatchObject({
    exit: 0,
    stdout: expect.stringContaining('changes no Application'),
  });
});

test('the hint lifts the pause that is in force, of one lane or of all', async () => {
  const { api } = await installLanes(world, byService(SERVICES, NAMED));
  const hint = async () => /To go on: (.*)/.exec((await world.cli('status --lane api')).stdout)?.[1];
  expect(await world.cli('pause --lane api')).toEqual(said('Paused fleet (lane api). Syncs under way run on.'));
  expect(await hint()).toBe('argocd-waves resume argocd/fleet --lane api');
  expect(await world.cli('pause')).toEqual(said('Paused fleet in all lanes. Syncs under way run on.'));
  expect(await hint()).toBe('argocd-waves resume argocd/fleet');
  await world.cli('resume');

  await world.cli('pause --wave prod');
  const waiting = world.cli(`sync --lane api --wait --revision ${await world.commit(at('v2'))}`);
  await untilReasonIs(api, 'WavePaused');
  await world.until('it hints', () => waiting.soFar.stdout.includes('To go on'));
  expect(waiting.soFar.stdout).toContain('To go on: argocd-waves resume argocd/fleet --wave prod\n');
  expect((await world.cli('status')).stdout).toMatch(/\napi .* waiting, paused\n/);
  expect(await world.cli('resume --wave prod')).toEqual(said('Resumed prod of fleet in all lanes.'));
  expect((await waiting).exit).toBe(0);
});

test("the unlabelled lane is named by '', and an Application tells its lane", async () => {
  const waves = [['api-dev', 'odd'], ['api-prod']];
  await installLanes(world, byService(waves, { labels: { odd: { team: 'x' } } }));
  expect(await world.cli('wait')).toEqual(misused("--lane: '', api."));
  expect((await world.cli(['status', '--lane', ''])).stdout).toMatch(/^argocd\/fleet, lane \(unlabelled\): Succeeded/);
  expect(await world.cli('hold odd --lane api')).toEqual(misused("odd is in the lane '', not in api."));
  expect(await world.cli('hold odd')).toEqual(said('odd is held until it is released.'));
  expect(await world.cli('release odd')).toEqual(said('Released odd.'));
});

test('the only lane needs no name, unless another appears during the wait', async () => {
  const { api } = await installLanes(world, byService(API, GATED));
  expect((await world.cli('wait')).exit).toBe(0);
  await world.commit(at('v2'));
  const waiting = world.cli('sync --wait');
  await untilReasonIs(api, 'AwaitingApproval');
  await world.apply(byService(SERVICES, GATED));
  await world.until('web is a lane', async () => (await world.view()).lanes.length === 2);
  await world.cli('approve --lane api');
  expect(await waiting).toMatchObject({ exit: 2, stderr: expect.stringContaining('--lane: api, web.') });
  expect(await versions(world, API)).toEqual(['v2', 'v2']);
});

test('a wait fails when its set is split into lanes', async () => {
  const fleet = byService(SERVICES, GATED);
  await installThen(world, { ...fleet, policy: undefined });
  await world.commit(at('v2'));
  const waiting = world.cli('sync --wait');
  await world.until('it waits', () => waiting.soFar.stdout.includes('approve'));
  await world.apply(fleet);
  expect(await waiting).toMatchObject({ exit: 1, stderr: expect.stringContaining('split into lanes') });
});
