import { whereabouts } from '../../../server/client/whereabouts/whereabouts';
import { installLanes, SERVICES } from '../../scenarios/lanes';
import {
  actOnLatest,
  approve,
  everywhere,
  install,
  installThen,
  linger,
  push,
  pushAndHoldAt,
  pushUnrelated,
  THREE_WAVES,
  untilGenerated,
  untilOperationEnds,
  untilReasonIs,
  untilViewIs,
} from '../../scenarios/steps';
import { byService } from '../../support/fleet-sets';
import { createSeenWorld, type SeenWorld } from './seen-world';

const GATED = { waves: THREE_WAVES, settings: [{ name: 'dev' }, { name: 'stage' }, { name: 'prod', approval: true }] };
const APPROVAL = 'Waiting for a person to approve prod.';
const at = (version: string, more = {}) => everywhere(THREE_WAVES, { version, ...more });

let world: SeenWorld;
beforeEach(async () => void (world = await createSeenWorld()));
afterEach(() => world.close());

const states = async (revision: string) => (await world.where(revision)).waves.map(({ state }) => state);
const obstacleInProd = async (revision: string) => (await world.where(revision)).waves.at(-1).waitsFor;

async function pushToGate(version: string) {
  const commit = await push(world, at(version));
  await linger(world);
  await untilReasonIs(world, 'AwaitingApproval');
  return commit;
}

test('a commit is followed from wave to wave, by its first four digits too', async () => {
  await installThen(world, GATED);
  const commit = await pushAndHoldAt(world, 'dev', at('v2'));
  expect(await obstacleInProd(commit)).toMatchObject({
    message: expect.stringMatching(/^fleet-2 brings it, after dev\. /),
  });
  await world.release('dev');
  await untilReasonIs(world, 'AwaitingApproval');
  expect(await world.where(commit.slice(0, 4))).toMatchObject({
    revision: commit,
    state: 'partly',
    message: 'It has arrived in dev, stage. It is not in prod.',
    isPresumed: false,
  });
  expect(await obstacleInProd(commit)).toEqual({
    message: `fleet-2 brings it. ${APPROVAL}`,
    rollout: 'fleet-2',
    resolution: { action: 'approve', wave: 3 },
  });
  await approve(world);
  await untilViewIs(world, 'Succeeded');
  expect(await world.where(commit)).toMatchObject({ state: 'everywhere', message: 'It has arrived in every wave.' });
});

test('a later commit brings an earlier one, and the answer says that it presumes so', async () => {
  await installThen(world, GATED);
  const earlier = await pushToGate('v2');
  const later = await pushToGate('v3');
  expect([(await obstacleInProd(earlier)).rollout, (await obstacleInProd(later)).rollout]).toEqual([
    'fleet-2',
    'fleet-3',
  ]);
  await actOnLatest(world, { action: 'approve', wave: 3 });
  await untilViewIs(world, 'Succeeded');
  expect(await world.where(earlier)).toMatchObject({ state: 'everywhere', isPresumed: true });
  expect(await whereabouts({ revision: earlier }, await world.facts(), new Map([[later, true]]))).toMatchObject({
    state: 'everywhere',
    isPresumed: false,
  });
});

test('a commit that changes no manifest has nothing to sync, and may stand behind one that does', async () => {
  await installThen(world, GATED);
  const alone = await pushUnrelated(world);
  await linger(world);
  expect(await world.where(alone)).toMatchObject({
    state: 'everywhere',
    message: 'There is nothing to sync for it in any wave.',
  });
  await pushToGate('v2');
  const behind = await pushUnrelated(world);
  await linger(world);
  expect((await world.where(behind)).message).toBe('There is nothing to sync for it in dev, stage. It is not in prod.');
  expect(await obstacleInProd(behind)).toEqual({
    message: `No rollout has taken it up yet. fleet-2 comes first. ${APPROVAL}`,
  });
  // No rollout pinned it, and it is the head no more.
  expect(await world.where(alone)).toMatchObject({ state: 'unknown', waves: [] });
});

test('an Application that was last synced before the set was managed is known to lack a new commit', async () => {
  await world.commit(at('v1'));
  await world.apply({ waves: THREE_WAVES, managed: false });
  await untilGenerated(world, THREE_WAVES);
  for (const name of THREE_WAVES.flat()) {
    await world.syncByHand(name);
    await untilOperationEnds(world, name);
  }
  await pushUnrelated(world);
  await world.apply(GATED);
  await untilViewIs(world, 'Succeeded');
  const [first, second] = [await pushToGate('v2'), await pushToGate('v3')];
  expect(await states(first)).toEqual(['arrived', 'arrived', 'absent']);
  expect(await states(second)).toEqual(['arrived', 'arrived', 'absent']);
});

test('a failure, its rollback and the pause after it are each named', async () => {
  const { r1 } = await installThen(world, GATED);
  const bad = await push(world, at('v2', { hook: 'fails' }));
  await untilViewIs(world, 'Failed');
  expect(await states(bad)).toEqual(['failed', 'absent', 'absent']);
  expect(await states(r1)).toEqual(['arrived', 'arrived', 'arrived']);
  expect(await obstacleInProd(bad)).toEqual({
    message: expect.stringMatching(/^fleet-2 had it, and ended as Failed\. The sync of dev failed/),
    resolution: { action: 'retry' },
  });
  await actOnLatest(world, { action: 'rollback' });
  await untilViewIs(world, 'RolledBack');
  expect(await states(bad)).toEqual(['absent', 'absent', 'absent']);
  expect(await obstacleInProd(bad)).toEqual({
    message: 'fleet-3 was a rollback of fleet-2, which had it. Nothing starts until the pause is lifted.',
    resolution: { action: 'resume' },
  });
});

test('a rejected commit is not said to wait for the approval of an older one', async () => {
  await installThen(world, GATED);
  await pushToGate('v2');
  const rejected = await pushToGate('v3');
  await actOnLatest(world, { action: 'reject', comment: 'No' });
  await linger(world);
  expect(await obstacleInProd(rejected)).toEqual({
    message: 'fleet-3 had it, and ended as Aborted. admin rejected it before prod.',
  });
});

test('a hold keeps it from a part of a wave', async () => {
  const waves = [['dev'], ['eu', 'us']];
  await install(world, { waves });
  await world.act({ action: 'hold', application: 'us' });
  const commit = await push(world, everywhere(waves, { version: 'v2' }));
  await linger(world);
  expect((await world.where(commit)).waves[1]).toMatchObject({
    state: 'partly',
    summary: '1 has it, 1 lacks it',
    waitsFor: { message: 'us is held, and is not synced until it is released.' },
  });
});

test('under mode: manual it waits for a start, and a promotion brings it to one wave', async () => {
  await installThen(world, { ...GATED, policy: { mode: 'manual' } });
  const commit = await push(world, at('v2'));
  await untilReasonIs(world, 'AwaitingStart');
  expect((await obstacleInProd(commit)).resolution).toEqual({ action: 'start' });
  await world.act({ action: 'promote', wave: 3, revision: commit, comment: 'Hotfix' });
  await linger(world);
  expect(await states(commit)).toEqual(['absent', 'absent', 'arrived']);
});

test('a hydrated Application is asked about by its dry commit', async () => {
  await installThen(world, { ...GATED, sources: 'hydrated' });
  const dry = await world.commit(at('v2'));
  await world.hydrate();
  await world.poll();
  await untilReasonIs(world, 'AwaitingApproval');
  expect(await states(dry)).toEqual(['arrived', 'arrived', 'absent']);
});

test('chart versions are in their own order, beside the commits of a second source', async () => {
  await world.publishChart('1.0.0', { version: 'v1' });
  await installThen(world, { ...GATED, sources: 'chartRange' });
  await world.publishChart('1.10.0', { version: 'v2' });
  await world.poll();
  await untilReasonIs(world, 'AwaitingApproval');
  expect(await states('1.0.0')).toEqual(['arrived', 'arrived', 'arrived']);
  expect(await states('1.9.0')).toEqual(['arrived', 'arrived', 'absent']);
  expect(await obstacleInProd('1.11.0')).toEqual({
    message: 'Argo CD compares no Application with it, or with a later revision.',
  });
  const values = await world.commitValue('blue');
  await world.poll();
  await linger(world);
  expect(await states(values)).toEqual(['arrived', 'arrived', 'absent']);
});

test('each lane answers for itself', async () => {
  await installLanes(world, byService(SERVICES, { settings: [{ name: 'dev' }, { name: 'prod', approval: true }] }));
  const commit = await push(world, { 'api-dev': { version: 'v2' }, 'api-prod': { version: 'v2' } });
  await linger(world);
  const { message, waves } = await world.where(commit);
  expect(message).toBe('It has arrived in dev (api). It is not in prod (api).');
  expect(waves.map(({ lane, state, waitsFor }) => [lane, state, waitsFor?.rollout])).toEqual([
    ['api', 'arrived', undefined],
    ['api', 'absent', 'fleet.api.lane-2'],
    ['web', 'unchanged', undefined],
    ['web', 'unchanged', undefined],
  ]);
  expect((await world.where(commit, 'api')).message).toBe('It has arrived in dev. It is not in prod.');
});

test('what cannot be placed gets an answer that says why', async () => {
  const { r1 } = await installThen(world, GATED);
  expect(await world.where('0123abc')).toMatchObject({
    state: 'unknown',
    message: expect.stringContaining('mistyped'),
  });
  expect(await world.where('v1.2.3')).toMatchObject({
    state: 'unrelated',
    message: expect.stringContaining('Git tag'),
  });

  const facts = await world.facts();
  const twin = `${r1.slice(0, 4)}${r1[4] === '0' ? '1' : '0'}${r1.slice(5)}`;
  facts.compared[0].compared.push(twin);
  expect(whereabouts({ revision: r1.slice(0, 4) }, facts)).toMatchObject({
    state: 'ambiguous',
    choices: [{ revision: r1 }, { revision: twin }],
  });
  expect(whereabouts({ revision: r1.slice(0, 5) }, facts).state).toBe('everywhere');

  await world.apply({ ...GATED, policy: { misspelt: true } });
  await untilViewIs(world, 'Invalid');
  expect(await world.where(r1)).toMatchObject({ state: 'no-waves', message: expect.stringContaining('misspelt') });
});

test('the work grows with the history of all lanes, and not with its square', async () => {
  await installThen(world, GATED);
  const commit = await pushToGate('v2');
  const facts = await world.facts();
  const [latest] = facts.history.rollouts;
  const readsWith = (lanes: number) => {
    let reads = 0;
    const rollouts = Array.from({ length: lanes * 10 }, (_, index) => ({
      ...latest,
      lane: `lane-${index % lanes}`,
      get pins() {
        reads++;
        return [{ ...latest.pins[0], revision: index < lanes ? commit : String(index).padStart(40, 'e') }];
      },
    }));
    whereabouts({ revision: commit }, { ...facts, history: { deeds: [], rollouts } });
    return reads;
  };
  expect(readsWith(40)).toBeLessThan(readsWith(10) * 5);
});
