import { everywhere, installThen, TWO_WAVES, untilReasonIs, untilRuns } from '../../scenarios/steps';
import { at, withPolicy } from '../../scenarios/sets';
import { runCommand } from './program';
import { serveFleet, TOKENS, type ServedFleet } from './served-fleet';

const GATED = { waves: TWO_WAVES, settings: [{}, { approval: true }] };
const V2 = everywhere(TWO_WAVES, { version: 'v2' });

let world: ServedFleet;
beforeEach(async () => void (world = await serveFleet()));
afterEach(() => world.close());

test('a wait ends when its set joins a group that has had no rollout', async () => {
  const policy = { mode: 'manual' };
  await installThen(world, { ...GATED, policy });
  await world.commit(V2);
  const running = world.cli('sync --timeout 100 -o json');
  await untilReasonIs(world, 'AwaitingApproval');
  await world.until('it waits', () => running.soFar.stderr.includes('approve'));
  await world.apply({ ...GATED, policy: { ...policy, group: { name: 'shop', sets: 1 } } });
  const { exit, stdout } = await running;
  expect([exit, JSON.parse(stdout)]).toMatchObject([
    1,
    { outcome: 'failed', message: expect.stringContaining('joined or left a group') },
  ]);
});

test.each([[[]], [['--revision']]])('wait %j takes no rollout from before its set joined the group', async (flag) => {
  const policy = { group: { name: 'shop', sets: 1 }, mode: 'manual' };
  await installThen(world, withPolicy(GATED, policy));
  const revision = await world.commit({ ...V2, ...at('v2', ['late']) });
  await world.cli('sync');
  await untilReasonIs(world, 'AwaitingApproval');
  const late = world.set('late');
  await late.apply({ waves: [['late']], policy });
  await late.until('it shows the rollout', async () => (await late.view())?.reason.code === 'AwaitingApproval');

  const env = { ARGOCD_SERVER: world.url, ARGOCD_AUTH_TOKEN: TOKENS.admin };
  const running = runCommand(['wait', 'late', '--timeout', '30', ...flag.flatMap((name) => [name, revision])], { env });
  await world.until('it waits', () => running.soFar.stdout.includes('approve'));
  await world.cli('approve');
  await untilRuns(world, 'prod', { version: 'v2' });
  expect(await running).toMatchObject({ exit: 3, stderr: expect.stringContaining('mode: manual') });
});
