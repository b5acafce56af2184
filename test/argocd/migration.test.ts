import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { register } from '../scenarios/scenario';
import { everywhere, expectInOrder, follow, linger, push, untilRuns, versions, wavesShown } from '../scenarios/steps';
import { installPolicies } from '../support/install';
import { type Argocd, startArgocd } from '../support/real/argocd';
import { type ArgocdWorld, createArgocdWorld } from '../support/real/world';

const PROGRAM = join(__dirname, '../../dist/argocd-waves.cjs');

/** Not in the order of their names. No step selects `lab`. */
const STEPS = [['test'], ['stage'], ['prod']];
const FLEET = { waves: [...STEPS, ['lab']], managed: false };

let argocd: Argocd;
beforeAll(async () => {
  argocd = await startArgocd({ progressiveSyncs: true });
  await installPolicies(argocd.controlPlane, 'both');
});
afterAll(() => argocd?.stop());

function converted(file: string, ...flags: string[]): string {
  return execFileSync(process.execPath, [PROGRAM, 'convert', ...flags, '-'], {
    input: file,
    encoding: 'utf8',
    stdio: 'pipe',
  });
}

/** Returns the set's file. */
async function installWithRollingSync(world: ArgocdWorld): Promise<string> {
  let file: string;
  await world.commit(everywhere(FLEET.waves, { version: 'v1' }));
  await world.apply(FLEET, (set) => {
    const steps = STEPS.map((values) => ({ matchExpressions: [{ key: 'env', operator: 'In', values }] }));
    set.spec.strategy = { type: 'RollingSync', rollingSync: { steps } };
    set.spec.template.metadata.labels = { env: '{{ .name }}' };
    set.spec.template.spec.syncPolicy.automated = {};
    // The takeover counts on a patch being merged with the template's `enabled: false`.
    set.spec.templatePatch = 'spec: {syncPolicy: {automated: {prune: {{ ne .name "lab" }} }}}';
    file = stringify(set);
  });
  await world.until('RollingSync has been through its steps', async () => {
    // It compares times in whole seconds, and may need another comparison to notice that a sync has ended.
    if (await world.application('prod')) await world.poll();
    const { applicationStatus = [] } = (await world.applicationSet()).status ?? {};
    return applicationStatus.filter(({ status }) => status === 'Healthy').length === STEPS.length;
  });
  return file;
}

/** Leaves RollingSync waiting for its first step, with the change due everywhere else. */
async function leaveChangePending(world: ArgocdWorld): Promise<void> {
  await world.hold('test');
  await world.commit(everywhere(FLEET.waves, { version: 'v2' }));
  // RollingSync itself breaks the order if a later step hears of a commit first.
  await world.poll('test');
  await untilRuns(world, 'test', { version: 'v2' });
  await world.poll();
}

/** Gives Argo CD every chance to sync what it must not. */
async function applyAndExpectHeld(world: ArgocdWorld, file: string): Promise<void> {
  await world.apply(FLEET, (set) => Object.assign(set, parse(file)));
  await linger(world);
  await world.poll();
  await linger(world);
  expect(await versions(world, FLEET.waves)).toEqual(['v2', 'v1', 'v1', undefined]);
}

const changeOver = [
  {
    title: 'a RollingSync set with auto-sync is converted amid a change, and keeps its order',
    async run(world: ArgocdWorld) {
      const original = await installWithRollingSync(world);
      await leaveChangePending(world);
      const since = await follow(world);
      expect(await wavesShown(world)).toEqual(STEPS);
      expect(await world.writes()).toBe(0);

      const prepared = converted(original, '--prepare');
      await applyAndExpectHeld(world, prepared);
      expect(await world.rollouts()).toEqual([]);
      await applyAndExpectHeld(world, converted(prepared));

      await since.reaches('Running');
      await world.release('test');
      await since.ends('Succeeded');
      expect(since.synced()).toEqual(['stage', 'prod']);
      expectInOrder(since.syncs(), STEPS, { version: 'v2' });
      expect(since.operations().filter(({ ours, application }) => !ours && application !== 'test')).toEqual([]);

      const next = await follow(world);
      await push(world, everywhere(FLEET.waves, { version: 'v3' }));
      await next.ends('Succeeded');
      expect(next.synced()).toEqual(STEPS.flat());
      expectInOrder(next.syncs(), STEPS, { version: 'v3' });
      expect(next.syncs().map(({ request }) => request.sync.prune)).toEqual([true, true, true]);
      expect(await versions(world, FLEET.waves)).toEqual(['v3', 'v3', 'v3', undefined]);
    },
  },
];

register({ changeOver }, () => createArgocdWorld(argocd));
