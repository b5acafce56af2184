import { at as inLanes, installLanes, SERVICES } from '../../scenarios/lanes';
import { everywhere, installThen, push, TWO_WAVES, untilRuns, versions } from '../../scenarios/steps';
import { byService } from '../../support/fleet-sets';
import { serveFleet, type ServedFleet } from './served-fleet';

const GATED = { waves: TWO_WAVES, settings: [{ name: 'first' }, { name: 'second', approval: true }] };
const GROWN = [['dev'], ['prod', 'prod-new']];
const at = (version: string) => everywhere(GROWN, { version });
const BAD = { dev: { version: 'bad', hook: 'fails' } } as const;

let world: ServedFleet;
beforeEach(async () => void (world = await serveFleet()));
afterEach(() => world.close());

const short = (commit: string) => commit.slice(0, 8);
const json = ({ stdout }) => JSON.parse(stdout);
const said = (...lines: string[]) => ({ exit: 0, stdout: `${lines.join('\n')}\n`, stderr: '' });
const ended = (exit: number, cause: string) => ({ exit, stderr: expect.stringContaining(cause) });

async function candidates(...names: string[]) {
  const commits = [];
  for (const version of names) {
    commits.push(await push(world, at(version)));
    await world.untilCandidate(commits.at(-1));
  }
  return commits;
}

/** Starts the commands, and returns once each has shown its wait. */
async function waiting(...lines: string[]) {
  const running = lines.map((line) => world.cli(`${line} -o json`));
  await world.until('they wait', () => running.every(({ soFar }) => /^\d\d:/m.test(soFar.stderr)));
  return running;
}

const untilCatchUpAsks = () =>
  world.until('a catch-up asks', async () =>
    (await world.view()).inFlight.some(({ catchesUp, resolution }) => catchesUp && resolution),
  );

test('one candidate is rejected and another approved, and each wait gets its own verdict', async () => {
  const since = await installThen(world, GATED);
  const [r2, r3, r4, r5] = await candidates('v2', 'v3', 'v4', 'v5');
  const [first, exact, second, last] = await waiting(
    `sync --revision ${r2} --wait`,
    `wait --revision ${r2} --exact`,
    'wait --rollout fleet-3',
    `wait --revision ${r5} --wave second`,
  );
  expect(await world.cli(`reject --revision ${short(r5)} -m slow`)).toEqual(
    said(
      `Rejected fleet-5 at ${short(r5)}. Nothing is paused. Newer rollouts need an approval that names it before second.`,
    ),
  );
  expect(await last).toMatchObject(ended(1, 'fleet-5 has ended as Aborted. admin rejected it before second.'));
  expect(await world.cli('reject --rollout fleet-5 -m slow')).toEqual(said('fleet-5 was rejected already.'));
  expect(await world.cli('approve')).toMatchObject(
    ended(
      2,
      `--rollout: fleet-4 (${short(r4)}, second), fleet-3 (${short(r3)}, second), fleet-2 (${short(r2)}, second).`,
    ),
  );
  expect(await world.cli(`approve --revision ${r5}`)).toMatchObject(ended(4, 'No open rollout is at'));
  expect(await world.cli(`approve --revision ${r4.slice(0, 7).toUpperCase()}`)).toEqual(
    said(`Approved second in fleet-4 at ${short(r4)}.`, 'It supersedes fleet-2, fleet-3.'),
  );
  expect(json(await first)).toMatchObject({ outcome: 'succeeded', rollout: 'fleet-4' });
  for (const running of [exact, second]) expect(await running).toMatchObject(ended(1, 'ended as Superseded'));
  expect(await versions(world, TWO_WAVES)).toEqual(['v5', 'v4']);
  expect(await since.phases()).toEqual(['Superseded', 'Superseded', 'Succeeded', 'Aborted']);
  expect((await world.cli('history')).stdout).toMatch(/admin +reject second +fleet-5 +slow\n/);
  expect((await world.cli(`wait --revision ${r5}`)).exit).toBe(1);
});

test('a newer failure in dev is told to the approver, and ends no wait for the older', async () => {
  const since = await installThen(world, GATED);
  const [r2] = await candidates('v2');
  const early = await waiting('wait', 'sync --wait');
  const bad = await push(world, BAD);
  await since.ends('Failed', 2);
  await world.until('it is known', async () => (await world.view()).inFlight[0].newerFailure);
  const late = await waiting(`wait --revision ${r2}`, `sync --revision ${r2} --wave second`);
  for (const line of ['wait', `wait --revision ${bad}`]) expect((await world.cli(line)).exit).toBe(1);

  const timedOut = await world.cli('wait --rollout fleet-2 --timeout 3');
  expect(timedOut).toMatchObject(
    ended(3, 'approve second.\nTo go on: argocd-waves approve argocd/fleet --rollout fleet-2'),
  );
  expect(timedOut.stdout).toMatch(/Waiting \(fleet-2 at .*\n.* first: failed, .* as of fleet-3\n/);
  const { stdout } = await world.cli('status');
  expect(stdout).toContain('To go on: argocd-waves approve argocd/fleet --rollout fleet-2');
  expect(stdout).toContain(`In flight\n  fleet-2  ${short(r2)}  second  Waiting`);

  const approval = await world.cli('approve -o json');
  expect(json(approval)).toMatchObject({ changed: true, rollout: 'fleet-2' });
  expect(approval.stderr).toContain('The newer fleet-3 has since failed');
  for (const running of [...early, ...late])
    expect(json(await running)).toMatchObject({ outcome: 'succeeded', rollout: 'fleet-2' });
});

test('status shows what each wave has released and what is on its way, and cuts a long list', async () => {
  const { r1 } = await installThen(world, GATED);
  const [r2, r3] = (await candidates('v2', 'v3')).map(short);
  expect(await world.cli('status')).toEqual(
    said(`argocd/fleet: Waiting (fleet-3 at ${r3})
  Waiting for a person to approve second.
  To go on: argocd-waves approve argocd/fleet --rollout fleet-3

In flight
  fleet-3  ${r3}  second  Waiting  Waiting for a person to approve second.
  fleet-2  ${r2}  second  Waiting  Waiting for a person to approve second.

Wave first: passed, 1/1 passed; released ${r3}
  dev  passed  Synced  Healthy  ${r3}

Wave second: waiting, 0/1 passed, awaits approval, as of fleet-2; released ${short(r1)}
  prod  waiting  OutOfSync  Healthy  ${short(r1)}`),
  );
  await candidates('v4', 'v5', 'v6', 'v7', 'v8');
  expect((await world.cli('status')).stdout).toMatch(/In flight\n( {2}fleet-[4-8] .*\n){5} {2}and 2 older/);
  expect((await world.cli('status --all')).stdout).toMatch(/In flight\n( {2}fleet-.*\n){7}\n/);
});

test.each([
  ['skip prod', 'Skipped prod in fleet-2.', 'Incomplete'],
  ['abort --rollout fleet-2', 'Aborted fleet-2', 'Aborted'],
  ['rollback --rollout fleet-2', 'Rolling back as fleet-4', 'Superseded'],
])('%s is for the older rollout that has the wave', async (line, text, phase) => {
  const since = await installThen(world, GATED);
  await candidates('v2', 'v3');
  await world.hold('prod');
  await world.cli('approve --rollout fleet-2');
  await untilRuns(world, 'prod', { version: 'v2' });
  expect(await world.cli(line)).toMatchObject({ exit: 0, stdout: expect.stringContaining(text) });
  await since.ends(phase);
  expect((await world.cli('wait --rollout fleet-2')).exit).toBe(phase === 'Incomplete' ? 5 : 1);
});

test('the success of a catch-up ends no wait for a change', async () => {
  const since = await installThen(world, GATED, at('v1'));
  const [r2] = await candidates('v2');
  const running = await waiting('wait', `wait --revision ${r2}`, 'sync --wave second');
  await world.apply({ ...GATED, waves: GROWN });
  await untilCatchUpAsks();
  expect((await world.cli('status')).stdout).toMatch(/--rollout fleet-3\n[^]* fleet-3 .* A catch-up\./);
  expect(await world.cli(`approve --revision ${since.r1}`)).toEqual(
    said(`Approved second in fleet-3 at ${short(since.r1)}.`),
  );
  await since.ends('Succeeded', 2);
  for (const line of ['wait', `wait --revision ${r2}`]) expect((await world.cli(`${line} --timeout 3`)).exit).toBe(3);
  expect((await world.cli('history')).stdout).toMatch(/\nfleet-3 +Succeeded .* A catch-up in second\. /);
  expect(running.map(({ soFar }) => soFar.exit)).toEqual([undefined, undefined, undefined]);
  await world.cli('approve');
  for (const each of running) expect(json(await each)).toMatchObject({ outcome: 'succeeded', rollout: 'fleet-2' });
});

test('a plain wait does not take the last success for a new Application that has not come up', async () => {
  const since = await installThen(world, GATED);
  await world.untilCandidate(await push(world, { ...at('v2'), 'dev-new': { version: 'v2', hook: 'fails' } }));
  await world.apply({ ...GATED, waves: [['dev', 'dev-new'], ['prod']] });
  expect((await since.ends('Failed', 2)).catchesUp).toBe(true);
  await world.cli('approve');
  await since.ends('Succeeded');
  expect(await world.cli('wait --timeout 20')).toMatchObject(ended(1, 'The sync of dev-new failed'));
  expect((await world.cli('wait --rollout fleet-2')).exit).toBe(0);
  expect((await world.cli('wait --rollout fleet-3 --wave second')).exit).toBe(5);
});

test('several lanes are approved at one revision, though newer ones wait', async () => {
  await installLanes(world, byService(SERVICES, { settings: GATED.settings }));
  const commits = [];
  for (const version of ['v2', 'v3']) {
    commits.push(await push(world, inLanes(version)));
    await world.until('both ask', async () =>
      (await world.view()).lanes.every(({ inFlight }) => inFlight[commits.length - 1]?.resolution),
    );
  }
  expect((await world.cli('status')).stdout).toMatch(/\napi +Waiting +fleet\.api\.lane-3, 1 more open /);
  const { lanes } = json(await world.cli(`approve --lane api --lane web --revision ${short(commits[0])} -o json`));
  expect(lanes).toMatchObject(
    ['api', 'web'].map((lane) => ({ lane, rollout: `fleet.${lane}.lane-2`, pins: [{ revision: commits[0] }] })),
  );
  expect((await world.cli('wait --rollout fleet.web.lane-2')).exit).toBe(0);
  expect(await versions(world, [['web-dev'], ['web-prod']])).toEqual(['v3', 'v2']);
});
