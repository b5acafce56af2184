import { everywhere, install, installThen, push, TWO_WAVES, untilReasonIs, versions } from '../../scenarios/steps';
import { runCommand } from './program';
import { serveFleet, type ServedFleet } from './served-fleet';

const GATED = { waves: TWO_WAVES, settings: [{ name: 'first' }, { name: 'second', approval: true }] };
const V2 = everywhere(TWO_WAVES, { version: 'v2' });
const ESC = '\x1b';

let world: ServedFleet;
beforeEach(async () => void (world = await serveFleet()));
afterEach(() => world.close());

const said = (stdout: string) => ({ exit: 0, stdout: `${stdout}\n`, stderr: '' });
const refused = (cause: string) => ({ exit: 4, stdout: '', stderr: expect.stringContaining(cause) });

async function untilApprovalIsAwaited(fleet: object = GATED) {
  const since = await installThen(world, fleet);
  const commit = await push(world, V2);
  await untilReasonIs(world, 'AwaitingApproval');
  return { ...since, commit };
}

test('status says what is waited for, and approve means that rollout and wave', async () => {
  const { commit, ends, r1 } = await untilApprovalIsAwaited();
  expect(await world.cli('status', { user: 'reader' })).toEqual(
    said(`argocd/fleet: Waiting (fleet-2 at ${commit.slice(0, 8)})
  Waiting for a person to approve second.
  To go on: argocd-waves approve argocd/fleet --rollout fleet-2

Wave first: passed, 1/1 passed
  dev  passed  Synced  Healthy  ${commit.slice(0, 8)}

Wave second: waiting, 0/1 passed, awaits approval; released ${r1.slice(0, 8)}
  prod  waiting  OutOfSync  Healthy  ${r1.slice(0, 8)}`),
  );
  expect(await world.cli('approve', { user: 'reader' })).toEqual(refused('You need the sync permission'));
  expect(await world.cli('approve --rollout fleet-1')).toEqual(refused('fleet-1 is not the latest rollout'));
  expect(await world.cli('approve --wave first')).toEqual(refused('first needs no approval'));
  expect(await world.cli('approve')).toEqual(said('Approved the wave in fleet-2.'));
  await ends('Succeeded');
  expect(await world.cli('approve')).toEqual(refused('No wave is waiting for approval'));
});

test('pause, hold and their opposites are safe to repeat, and the history has them', async () => {
  await installThen(world, GATED);
  expect(await world.cli('pause -m incident')).toEqual(said('Paused fleet. Syncs under way run on.'));
  expect(JSON.parse((await world.cli('pause -o json')).stdout)).toMatchObject({ phase: 'Paused', changed: false });
  expect(await world.cli('resume')).toEqual(said('Resumed fleet.'));
  expect(await world.cli('hold prod')).toEqual(said('prod is held until it is released.'));
  expect(await world.cli('hold prdo')).toEqual(refused('no Application prdo'));
  expect(await world.cli('release argocd/prod')).toEqual(said('Released prod.'));
  expect(await world.cli('release prod')).toEqual(said('prod was not held.'));
  const { stdout } = await world.cli('history');
  expect(stdout).toMatch(/^ROLLOUT .*\nfleet-1 +Succeeded +\d{4}-\S+Z +\d+s +[0-9a-f]{8} +Every wave/);
  expect(stdout).toMatch(/release prod .*\n.*hold prod .*\n.*resume .*\n.*admin +pause +fleet-1 +incident\n$/);
  expect(JSON.parse((await world.cli('history -o json')).stdout)).toMatchObject({ phase: 'Succeeded', rollouts: [{}] });
});

test('abort, retry and skip', async () => {
  const since = await untilApprovalIsAwaited();
  expect((await world.cli('abort')).stdout).toMatch(/^Aborted fleet-2/);
  expect(await world.cli('wait')).toMatchObject({ exit: 1, stderr: expect.stringContaining('admin aborted') });
  await world.cli('resume');
  expect(await world.cli('retry')).toEqual(said('Trying again as fleet-3.'));
  await untilReasonIs(world, 'TakenBack');
  expect(await world.cli('skip prod')).toEqual(said('Skipped prod in fleet-3.'));
  expect(await world.cli('wait')).toMatchObject({ exit: 5, stderr: expect.stringContaining('1 skipped') });
  expect(await since.phases()).toEqual(['Aborted', 'Incomplete']);
});

test('a rollback names the success before a rollout that was never frozen', async () => {
  const since = await install(world, { waves: TWO_WAVES });
  await push(world, V2);
  await since.ends('Succeeded');
  await push(world, { dev: { version: 'v3', flaw: 'unrenderable' } });
  await since.ends('Failed', 2);
  expect(await world.view()).toMatchObject({ rollout: { name: 'fleet-3' }, rollbackOf: 'fleet-2' });
  const rollback = await world.cli('rollback --wait -o json');
  expect([rollback.exit, JSON.parse(rollback.stdout).phase]).toEqual([0, 'RolledBack']);
  expect(await versions(world, TWO_WAVES)).toEqual(['v1', 'v1']);
  expect((await world.cli('wait')).exit).toBe(1);
});

test("a group's rollout is waited for under its own name, and status shows its sets and dependencies", async () => {
  const policy = { group: { name: 'shop', sets: 2 }, dependsOn: ['base'] };
  await world.commit(everywhere([['dev', 'prod', 'db']], { version: 'v1' }));
  await world.apply({ waves: [['dev']], policy });
  await world.set('late').apply({ waves: [['prod']], weights: [2], policy: { group: 'shop' } });
  await world.until('it waits for base', async () => (await world.view())?.reason.message.includes('base'));
  const running = world.cli('sync --wait -o json');
  const { stdout } = await world.cli('status');
  expect(stdout).toMatch(/^argocd\/fleet, in the group shop: Waiting \(shop\.group-1\)/);
  expect(stdout).toContain(
    'Group shop: 2 of 2 sets\n  fleet  generated  1 Application\n  late   generated  1 Application\n',
  );
  expect(stdout).toMatch(/Depends on\n {2}base {2}missing {2}\S/);
  expect(stdout).toMatch(/\n {2}prod {2}late {2}pending/);
  await world.until('it has asked', () => running.soFar.stderr !== '');
  await world.set('base').apply({ waves: [['db']] });
  expect(JSON.parse((await running).stdout)).toMatchObject({ outcome: 'succeeded', rollout: 'shop.group-1' });
  expect((await world.cli('sync --wait')).stdout).toMatch(/^Nothing new was started: shop\.group-1/);
});

describe('on a terminal', () => {
  const terminal = { isTTY: true, columns: 60, rows: 24 };
  const colours = new RegExp(`${ESC}\\[\\d+m`);

  test('bars are drawn over each other, in colour unless NO_COLOR is set, and not in CI', async () => {
    await untilApprovalIsAwaited();
    const [usual, colourless, inCi, piped] = await Promise.all(
      [{ terminal }, { terminal, env: { NO_COLOR: '1' } }, { terminal, env: { CI: 'true' } }, {}].map(
        async (options) => (await world.cli('wait --timeout 20', options)).stdout,
      ),
    );
    expect(usual).toMatch(colours);
    expect(colourless).not.toMatch(colours);
    const [first, ...later] = colourless.split(/\r.\[\dA.\[J/);
    expect(colourless).toContain(`\r${ESC}[${first.split('\n').length - 1}A`);
    expect(first).toContain('\n  second  ····················  waiting, 0/1 passed, awaits…\n');
    expect(later.at(-1).split('\n').slice(1)).toEqual([
      '  first   ████████████████████  passed, 1/1 passed',
      '  second  ····················  waiting, 0/1 passed, awaits approval',
      '',
    ]);
    expect(inCi).not.toContain('\r');
    expect(piped).not.toContain(ESC);
    expect(piped.match(/Waiting for a person/g)).toHaveLength(1);
  });

  test("people's text is shown, and not obeyed", async () => {
    const nasty = `${ESC}]0;owned\x07\x9b2J\u202e\n::error::x`;
    await untilApprovalIsAwaited();
    await world.cli(['pause', '-m', nasty]);
    const options = { terminal, env: { NO_COLOR: '1' } };
    const text = await world.cli('history', options);
    expect(text.stdout).toContain('\\u001b]0;owned\\u0007\\u009b2J\\u202e');
    const json = await world.cli('history -o json', options);
    expect(JSON.parse(json.stdout).deeds[0].comment).toBe(nasty);
    const error = await world.cli(['approve', '--wave', nasty], options);
    expect(error.stderr).toContain('owned');
    for (const output of [text.stdout, json.stdout, error.stderr]) {
      expect(output.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
      expect(output).not.toMatch(/^::/m);
    }
  });
});

test('every example in --help is a valid command', async () => {
  const verbs =
    'status sync wait approve reject promote pause resume abort retry skip hold release rollback history'.split(' ');
  for (const verb of verbs) {
    const { exit, stdout } = await runCommand([verb, '--help']);
    const examples = [...stdout.matchAll(/^ {2}argocd-waves (.*)$/gm)].map(([, line]) => line);
    expect([exit, examples.length > 0]).toEqual([0, true]);
    for (const example of examples) {
      const words = example.replace(/"\$\(.*\)"/, 'a'.repeat(40)).match(/"[^"]*"|\S+/g);
      expect((await runCommand(words)).stderr).toMatch(/^No Argo CD server is named/);
    }
  }
});

test.each([
  ['sync --revision main', 'full commit SHA'],
  ['sync --revision abc1234', 'full commit SHA'],
  ['sync --timeout soon', 'a duration'],
  ['sync --key a|b', 'key: '],
  ['sync --chart shop', 'need --revision'],
  ['hold other/dev', 'is in the namespace argocd'],
  ['status --via A/b/c', '[namespace/]name'],
  ['skip', "argument 'app'"],
  ['status --lane api', 'fleet has no lanes'],
  ['sync --lane api --lane web', 'It can be given once'],
  ['approve --lane api --lane web --rollout fleet-1', 'give --lane once'],
  ['release', "either the argument 'app' or --wave"],
  ['release dev --wave second', "either the argument 'app' or --wave"],
  ['pause --all --wave second', 'either a set or --all'],
  ['pause --wave third', 'no wave third'],
  ['promote --wave second', '--comment'],
  ['promote -m why', '--wave'],
  ['approve --revision abc', 'four or more digits'],
  ['approve --revision abcd --rollout fleet-1', 'cannot be used with'],
  ['reject -m why', 'give --rollout or --revision'],
  ['reject --rollout fleet-1', '--comment'],
  ['reject --rollout fleet-1 -m \t', 'it must say why'],
  ['promote --wave second -m \t', 'it must say why'],
])('%s is a usage error', async (line, cause) => {
  await installThen(world, GATED);
  expect(await world.cli(line)).toMatchObject({ exit: 2, stderr: expect.stringContaining(cause) });
});
