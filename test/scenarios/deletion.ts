import { ARGOCD_FINALIZER, FINALIZER } from '../../server/argocd/application-set/deletion';
import { SKIP_RECONCILE } from '../../server/argocd/objects';
import { statusText } from '../../server/cli/remote/status-text';
import { restoreAutoSync } from '../../server/cli/restore-auto-sync';
import { POLICY_ANNOTATION, SYNCSET_ANNOTATION } from '../../server/config/config';
import { follow } from '../../server/demo/argocd/requests';
import { SET_NAME, type SimulatedFleet } from '../support/fleet-manifest';
import type { SimulatedWorld } from '../support/simulated/world';
import type { World } from '../support/world';
import { faultScenario, scenario } from './scenario';
import { DB, inGroup, installAll, WEB } from './sets';
import { everywhere, install, linger, push, restartBackend, THREE_WAVES, untilReasonIs, untilRuns } from './steps';

// The real tier's own deletions, with a garbage collector, are in test/argocd/deletion.test.ts.

const REVERSE = { deletion: 'reverse' };
const FLEET: SimulatedFleet = { waves: [['dev'], ['stage'], ['eu', 'us']], policy: REVERSE, finalizers: true };
const IN_ORDER = [['eu', 'us'], ['stage'], ['dev']];
const OTHER = 'example.com/cleanup';

const finalizersOf = async (world: World) => (await world.applicationSet())?.metadata.finalizers ?? [];
const untilFinalized = (world: World, isThere = true) =>
  world.until(
    `the finalizer is ${isThere ? 'on' : 'off'}`,
    async () => (await finalizersOf(world)).includes(FINALIZER) === isThere,
  );
const untilGone = (world: World) => world.until('the set is gone', async () => !(await world.applicationSet()));
const ref = ({ stage }: SimulatedWorld, name = SET_NAME) => ({ namespace: stage.namespace, name });
const patchSet = (world: SimulatedWorld, metadata: object) =>
  world.stage.cluster.patch('ApplicationSet', ref(world), { metadata });
const patchApplication = (world: SimulatedWorld, name: string, metadata: object) =>
  world.stage.cluster.patch('Application', ref(world, name), { metadata });
const sentence = async (world: World, lane?: string) => (await world.view(lane)).reason.message;

/** Deletes sets, and gives their Applications in batches. One begins only when none is left of those before it. */
async function deleteSets(world: SimulatedWorld, ...names: string[]) {
  const { cluster, namespace } = world.stage;
  const batches: string[][] = [];
  const going = new Set<string>();
  const alongside = new Map<string, string[]>();
  follow(cluster, 'Application', namespace, (name, previous, next) => {
    if (previous && !previous.metadata.deletionTimestamp && (!next || next.metadata.deletionTimestamp)) {
      if (going.size === 0) batches.push([]);
      batches.at(-1).push(name);
      alongside.set(name, [...going]);
      going.add(name);
    }
    if (!next) going.delete(name);
  });
  await world.wait(0.1);
  for (const name of names.length > 0 ? names : [SET_NAME]) await cluster.delete('ApplicationSet', ref(world, name));
  return Object.assign(() => batches.map((batch) => batch.toSorted()), { alongside });
}

async function installed(world: SimulatedWorld, fleet = FLEET) {
  const since = await install(world, fleet);
  await untilFinalized(world);
  return since;
}

/** Argo CD does not let this Application go until the returned function is called. */
async function obstruct(world: SimulatedWorld, name: string) {
  await patchApplication(world, name, { annotations: { [SKIP_RECONCILE]: 'true' } });
  return () => patchApplication(world, name, { annotations: { [SKIP_RECONCILE]: null } });
}

export const deletion = [
  scenario(
    'the finalizer comes with the setting, stays through a slip and observe, and goes with the setting',
    async (world) => {
      const fleet = { waves: [['dev'], ['prod']] };
      await install(world, fleet);
      expect(await finalizersOf(world)).toEqual([]);
      await world.apply({ ...fleet, policy: REVERSE });
      await untilFinalized(world);
      for (const policy of [{ deletion: 'revrese' }, { ...REVERSE, mode: 'observe' }]) {
        await world.apply({ ...fleet, policy });
        await linger(world);
        expect(await finalizersOf(world)).toEqual([FINALIZER]);
      }
      await world.apply({ ...fleet, policy: REVERSE });
      await linger(world);
      await world.apply(fleet);
      await untilFinalized(world, false);
    },
  ),

  faultScenario('taking the annotations off gives our finalizer back, and no other', async (world) => {
    await installed(world);
    await patchSet(world, { finalizers: [FINALIZER, OTHER] });
    await world.apply({ ...FLEET, managed: false });
    await untilFinalized(world, false);
    expect(await finalizersOf(world)).toEqual([OTHER]);
  }),

  faultScenario('a set that is only observed gets no finalizer', async (world) => {
    await world.commit(everywhere(FLEET.waves, { version: 'v1' }));
    await world.apply({ ...FLEET, policy: { ...REVERSE, mode: 'observe' } });
    await linger(world);
    expect(await finalizersOf(world)).toEqual([]);
  }),

  faultScenario('the last wave goes first, each is gone before the next, and then the set goes', async (world) => {
    await installed(world);
    const batches = await deleteSets(world);
    await untilGone(world);
    expect(batches()).toEqual(IN_ORDER);
    expect(await world.application('dev')).toBeUndefined();
  }),

  faultScenario(
    'an Application that does not go is named with its cause, and holds the earlier waves',
    async (world) => {
      await installed(world);
      const batches = await deleteSets(world);
      const free = await obstruct(world, 'us');
      await linger(world);
      expect(batches()).toEqual([['eu', 'us']]);
      expect(await world.view()).toMatchObject({ phase: 'Deleting', reason: { code: 'Deleting', about: 'us' } });
      expect(await sentence(world)).toMatch(/^Deleting wave 3: waiting for us to be gone.*skip-reconcile/);
      expect(JSON.stringify(statusText(await world.view(), false))).toMatch(/"Deleting".*waiting for us to be gone/);
      // It would stop nothing, so it must not seem to.
      await expect(world.act({ action: 'pause' })).rejects.toThrow(/deleted/);
      await free();
      await untilGone(world);
      expect(batches()).toEqual(IN_ORDER);
    },
  ),

  faultScenario('no sync starts once the set is deleted, in the middle of a rollout too', async (world) => {
    const since = await installed(world);
    await world.hold('dev');
    await push(world, everywhere(FLEET.waves, { version: 'v2' }));
    await untilRuns(world, 'dev', { version: 'v2' });
    const batches = await deleteSets(world);
    const free = await obstruct(world, 'us');
    await world.release('dev');
    await world.commit(everywhere(FLEET.waves, { version: 'v3' }));
    await world.poll('dev', 'stage');
    await linger(world);
    await expect(world.act({ action: 'start' })).rejects.toThrow(/deleted/);
    await free();
    await untilGone(world);
    expect([since.synced(), await since.phases(), batches()]).toEqual([['dev'], ['Aborted'], IN_ORDER]);
  }),

  faultScenario('a crash after each request, lost replies and a second leader change nothing', async (world) => {
    await installed(world);
    const batches = await deleteSets(world);
    const isDeletion = ({ verb, kind }) => verb === 'delete' && kind === 'Application';
    world.faults.pace({ finalize: 20_000 });
    for (let crashes = 0; crashes < 2; crashes++) {
      world.faults.crashAfter(isDeletion);
      await world.until('the backend has crashed', () => !world.faults.isBackendUp());
      await restartBackend(world);
    }
    world.faults.loseReplies(2, isDeletion);
    const killRival = world.startRival();
    await untilGone(world);
    killRival();
    expect(batches()).toEqual(IN_ORDER);
  }),

  faultScenario('a request that fails is shown, and tried again', async (world) => {
    await installed(world);
    world.faults.failRequests(1000, ({ verb }) => verb === 'delete');
    const batches = await deleteSets(world);
    await untilReasonIs(world, 'BackendError');
    expect(await sentence(world)).toMatch(/overloaded/);
    world.faults.disarm();
    await untilGone(world);
    expect(batches()).toEqual(IN_ORDER);
  }),

  faultScenario('those in no wave go last', async (world) => {
    const rules = [{ applications: ['dev'] }, { applications: ['prod'] }];
    const fleet = { ...FLEET, waves: [['dev', 'odd', 'prod']], rules, policy: { ...REVERSE, unmatched: 'never' } };
    await world.commit(everywhere(fleet.waves, { version: 'v1' }));
    await world.apply(fleet);
    await untilRuns(world, 'prod', { health: 'Healthy' });
    const batches = await deleteSets(world);
    await untilGone(world);
    expect(batches()).toEqual([['prod'], ['dev'], ['odd']]);
  }),

  faultScenario('a canary of a percentage stays until the wave after it is gone', async (world) => {
    const names = ['a', 'b', 'c', 'd'];
    await installed(world, { ...FLEET, waves: [names], rules: [{ maxTargets: '50%' }, {}] });
    const batches = await deleteSets(world);
    const free = await obstruct(world, 'd');
    await linger(world);
    expect(batches()).toEqual([['c', 'd']]);
    await free();
    await untilGone(world);
    expect(batches()).toEqual([['c', 'd'], ['b'], ['a']]);
  }),

  faultScenario('one lane that is held up holds up no other', async (world) => {
    const waves = [
      ['api-dev', 'web-dev'],
      ['api-prod', 'web-prod'],
    ];
    const labels = Object.fromEntries(waves.flat().map((name) => [name, { service: name.split('-')[0] }]));
    await world.commit(everywhere(waves, { version: 'v1' }));
    await world.apply({ ...FLEET, waves, labels, policy: { ...REVERSE, lanes: { by: 'service' } } });
    await linger(world);
    const { alongside } = await deleteSets(world);
    const free = await obstruct(world, 'api-prod');
    await linger(world);
    expect([...alongside.keys()].sort()).toEqual(['api-prod', 'web-dev', 'web-prod']);
    expect(alongside.get('web-dev')).toEqual(['api-prod']);
    expect(await sentence(world, 'api')).toMatch(/waiting for api-prod/);
    await free();
    await untilGone(world);
    expect(alongside.get('api-dev')).toEqual([]);
  }),

  faultScenario('the sets of a group that are deleted together go in the order of the group', async (world) => {
    const own = { policy: REVERSE, finalizers: true };
    await installAll(world, inGroup('shop', { db: { ...DB, ...own }, web: { ...WEB, ...own } }), 'shop.group');
    const batches = await deleteSets(world, 'db', 'web');
    const free = await obstruct(world, 'web-prod');
    await linger(world);
    expect(await sentence(world.set('db'))).toBe('Deleting wave 4: waiting for the Applications of web to be gone.');
    await free();
    await untilGone(world.set('db'));
    expect(batches()).toEqual([['web-prod'], ['db-prod'], ['web-dev'], ['db-dev']]);
  }),

  faultScenario('one set of a group goes without the others, which are left alone', async (world) => {
    const own = { policy: REVERSE, finalizers: true };
    await installAll(world, inGroup('shop', { db: { ...DB, ...own }, web: { ...WEB, ...own } }), 'shop.group');
    const batches = await deleteSets(world, 'db');
    await untilGone(world.set('db'));
    await linger(world);
    expect(batches()).toEqual([['db-prod'], ['db-dev']]);
  }),

  faultScenario('annotations that cannot be read hold the deletion until they are mended', async (world) => {
    await installed(world);
    const rules = (await world.applicationSet()).metadata.annotations[SYNCSET_ANNOTATION];
    await world.apply({ ...FLEET, annotations: { syncset: '- {matchs: a', policy: 'deletion: reverse' } });
    const batches = await deleteSets(world);
    await linger(world);
    expect([batches(), (await world.view()).reason.code]).toEqual([[], 'DeletionBlocked']);
    await patchSet(world, { annotations: { [SYNCSET_ANNOTATION]: rules } });
    await untilGone(world);
    expect(batches()).toEqual(IN_ORDER);
  }),

  faultScenario('taking the setting off lets a set go that is held up', async (world) => {
    await installed(world);
    const batches = await deleteSets(world);
    await obstruct(world, 'us');
    await linger(world);
    await patchSet(world, { annotations: { [POLICY_ANNOTATION]: null } });
    await untilGone(world);
    expect(batches()).toEqual([['eu', 'us']]);
  }),

  faultScenario('orphaning stops a deletion, though the watch of the sets lags', async (world) => {
    await installed(world);
    const batches = await deleteSets(world);
    const free = await obstruct(world, 'us');
    await linger(world);
    const resume = world.faults.holdWatch('ApplicationSet');
    await patchSet(world, { finalizers: [FINALIZER, 'orphan'] });
    await free();
    await untilFinalized(world, false);
    resume();
    await linger(world);
    expect(batches()).toEqual([['eu', 'us']]);
  }),

  faultScenario(
    'what the ApplicationSet controller lets go of is not deleted, though it is slow and the watch lags',
    async (world) => {
      await installed(world);
      await patchSet(world, { finalizers: [ARGOCD_FINALIZER, FINALIZER] });
      const batches = await deleteSets(world);
      await linger(world);
      expect((await world.view()).reason.code).toBe('DeletionStarting');
      const resume = world.faults.holdWatch('Application');
      for (const name of FLEET.waves.flat()) await patchApplication(world, name, { ownerReferences: null });
      await patchSet(world, { finalizers: [FINALIZER] });
      await untilGone(world);
      resume();
      expect(batches()).toEqual([]);
    },
  ),

  faultScenario('restore-auto-sync takes the finalizer off for good', async (world) => {
    await installed(world, { ...FLEET, waves: THREE_WAVES });
    const lines: string[] = [];
    await restoreAutoSync(world.stage.cluster, { namespace: [world.stage.namespace] }, (line) => lines.push(line));
    await linger(world);
    expect(lines).toContain('argocd/fleet: the finalizer is taken off.');
    expect(await finalizersOf(world)).toEqual([]);
    const message = expect.stringContaining('restore-auto-sync');
    expect((await world.view()).diagnostics).toContainEqual({ severity: 'warning', code: 'deletion-order', message });
  }),

  faultScenario('restore-auto-sync ends the order of a deletion only with --force', async (world) => {
    await installed(world);
    await world.stopBackend();
    await deleteSets(world);
    const restore = (force: boolean) =>
      restoreAutoSync(world.stage.cluster, { namespace: [world.stage.namespace], force }, () => undefined);
    await expect(restore(false)).rejects.toThrow(/end the order of a deletion/);
    expect(await finalizersOf(world)).toEqual([FINALIZER]);
    await restore(true);
    expect(await world.applicationSet()).toBeUndefined();
  }),
];
