import { isDeepStrictEqual } from 'node:util';
import { stringify } from 'yaml';
import type { Content } from '../../server/demo/content';
import { hasEnded } from '../../server/engine/model/rollout';
import { register } from '../scenarios/scenario';
import { untilGenerated } from '../scenarios/steps';
import { eventually } from '../support/eventually';
import { startArgocd, type Argocd } from '../support/real/argocd';
import { isBefore } from '../support/real/version';
import { chartFiles, configMap, FATE, job } from '../support/real/chart';
import { createArgocdWorld, type ArgocdWorld } from '../support/real/world';
import type { Fleet } from '../support/world';

// Two sets get the same manifests and edits: one under plain auto-sync, one under the backend. After each step they
// must have deployed the same, and have run the same Jobs as often.

let argocd: Argocd;
beforeAll(async () => {
  argocd = await startArgocd();
});
afterAll(() => argocd?.stop());

const SIDES = ['auto', 'ours'] as const;
const STAGES = ['dev', 'prod'];
const QUIET_MS = 2000;
/** Argo CD can miss that a new CRD is established, and then goes on only at its next resync. */
const RESYNC_MS = 10_000;
const NAME = '{{ .Release.Name }}';

type Side = (typeof SIDES)[number];

interface Step {
  what: string;
  take(world: ArgocdWorld, setUp: SetUp): Promise<unknown>;
  /** Auto-sync does nothing. Any other step must have an effect, or the comparison would prove nothing. */
  isInert?: boolean;
  /** The Jobs that only one side runs, on purpose. */
  only?: Partial<Record<Side, string[]>>;
}

interface SetUp {
  automated?: { prune?: boolean; selfHeal?: boolean };
  syncOptions?: string[];
  parameter?: string;
}

const wavesOf = (side: Side) => STAGES.map((stage) => [`${side}-${stage}`]);

async function apply(world: ArgocdWorld, { automated, syncOptions, parameter }: SetUp): Promise<void> {
  for (const side of SIDES) {
    const syncPolicy = { automated: { ...automated, enabled: side === 'auto' }, syncOptions };
    const fleet: Fleet = { waves: wavesOf(side), managed: side === 'ours', syncPolicy, parameter };
    await world.set(side).apply(fleet);
  }
}

/** Replaces the charts of these stages. `more` are manifests that `Content` has no word for. */
function commit(what: string, content: Content, more: object[] = [], stages = STAGES): Step {
  const files = { ...chartFiles(content), 'templates/more.yaml': more.map((each) => stringify(each)).join('---\n') };
  const entries = SIDES.flatMap((side) => stages.map((stage) => `${side}-${stage}`)).flatMap((directory) => [
    [directory, null],
    ...Object.entries(files).map(([path, text]) => [`${directory}/${path}`, text]),
  ]);
  return { what, take: (world) => world.commitFiles(Object.fromEntries(entries)) };
}

const README: Step = { what: 'a README commit', take: (world) => world.commitUnrelated() };
const EDIT: Step = {
  what: 'an edit of prod',
  take: (world) => Promise.all(SIDES.map((side) => world.drift(`${side}-prod`, 'edited'))),
};
const DELETION: Step = {
  what: "the deletion of prod's ConfigMap",
  async take({ prefix }) {
    const configMaps = `/api/v1/namespaces/${prefix}workloads/configmaps`;
    for (const side of SIDES) await argocd.controlPlane.must('DELETE', `${configMaps}/${prefix}${side}-prod-extra`);
  },
};
const inert = (step: Step): Step => ({ ...step, isInert: true });

const HOOKS = { preSync: 'passes', hook: 'passes' } as const;
/** Argo CD cannot see whether a commit changes a hook, so dev runs them before prod does. */
const DEV_HOOKS = ['dev hook', 'dev preSync'];
const PRUNING = { automated: { prune: true } };
const settings = (name: string, wave = '0') =>
  configMap(`${NAME}-${name}`, { name }, { 'argocd.argoproj.io/sync-wave': wave });
const task = (version: string, annotations = {}, ttl?: number) =>
  job(`${NAME}-job`, version, { [FATE]: 'passes', ...annotations }, ttl);
const SYNC_HOOK = { 'argocd.argoproj.io/hook': 'Sync', 'argocd.argoproj.io/hook-delete-policy': 'HookSucceeded' };
const REPLACED = { 'argocd.argoproj.io/sync-options': 'Force=true,Replace=true' };

const CASES: Record<string, [SetUp, ...Step[]]> = {
  'hooks, with pruning': [
    PRUNING,
    commit('the first commit', { version: 'v1', ...HOOKS }, [settings('old'), task('v1', SYNC_HOOK)]),
    commit('a new version and a rename', { version: 'v2', ...HOOKS }, [settings('new'), task('v2', SYNC_HOOK)]),
    inert(commit('a change to a hook alone', { version: 'v2', ...HOOKS }, [settings('new'), task('v3', SYNC_HOOK)])),
    {
      ...commit('a removal from prod alone', { version: 'v2', ...HOOKS }, [], ['prod']),
      only: { ours: [...DEV_HOOKS, 'dev job'] },
    },
  ],
  'leftovers, without pruning': [
    {},
    commit('the first commit', { version: 'v1', extra: true, ...HOOKS }),
    inert(commit('a removal', { version: 'v1', ...HOOKS })),
    inert(README),
    commit('a new version', { version: 'v2', ...HOOKS }),
  ],
  'sync-waves, sync options and a change of the template': [
    { ...PRUNING, syncOptions: ['ServerSideApply=true', 'PruneLast=true', 'ApplyOutOfSyncOnly=true'], parameter: 'p1' },
    commit('the first commit', { version: 'v1', extra: true }, [settings('late', '2')]),
    commit('a removal', { version: 'v2', hook: 'passes' }, [settings('late', '2')]),
    { what: 'a new parameter', take: (world, setUp) => apply(world, { ...setUp, parameter: 'p2' }) },
  ],
  // Not under ServerSideApply, where Argo CD itself now and then fails the sync that brings a CRD.
  'custom resources with their CRD': [
    PRUNING,
    commit('the first commit', { version: 'v1' }),
    commit('a CRD', { version: 'v2', custom: true, hook: 'passes' }),
  ],
  'edits, with selfHeal': [
    { automated: { prune: true, selfHeal: true } },
    commit('the first commit', { version: 'v1', extra: true, ...HOOKS }),
    EDIT,
    DELETION,
  ],
  'edits, without selfHeal': [
    PRUNING,
    commit('the first commit', { version: 'v1', extra: true, ...HOOKS }),
    inert(EDIT),
    { ...README, only: { ours: DEV_HOOKS } },
    inert(DELETION),
    { ...README, only: { ours: DEV_HOOKS } },
  ],
  'a Job that is replaced': [
    PRUNING,
    commit('the first commit', { version: 'v1' }, [task('v1', REPLACED)]),
    commit('a change to the Job alone', { version: 'v1' }, [task('v2', REPLACED)]),
    inert(README),
  ],
  'a Job with a TTL': [
    PRUNING,
    commit('the first commit', { version: 'v1' }, [task('v1', {}, 1)]),
    commit('a new version', { version: 'v2' }, [task('v2', {}, 1)]),
    README,
    commit('a change to the Job alone', { version: 'v2' }, [task('v3', {}, 1)]),
  ],
  'a Prune=false leftover': [
    PRUNING,
    commit('the first commit', { version: 'v1', kept: true, hook: 'passes' }),
    commit('its removal', { version: 'v1', hook: 'passes' }),
    { ...README, only: { auto: ['dev hook', 'prod hook'] } },
  ],
};

/** What a side has in the cluster, by name without the side. Hooks are left out: they stay or go by their policy. */
async function deployed({ prefix }: ArgocdWorld, side: Side): Promise<Record<string, unknown>> {
  const collections = ['/apis/apps/v1 deployments', '/api/v1 configmaps', '/apis/batch/v1 jobs'].map((each) =>
    each.replace(' ', `/namespaces/${prefix}workloads/`),
  );
  const paths = [...collections, '/apis/apiextensions.k8s.io/v1/customresourcedefinitions'];
  const lists = await Promise.all(paths.map((path) => argocd.controlPlane.must('GET', path)));
  const own = `${prefix}${side}-`;
  return Object.fromEntries(
    lists
      .flatMap(({ items }) => items)
      .filter(({ metadata }) => metadata.name.includes(own) && !metadata.annotations?.['argocd.argoproj.io/hook'])
      .map(({ metadata, data, spec }) => [
        metadata.name.replace(own, ''),
        data ?? [spec.template?.spec.containers[0].image, spec.template?.metadata.annotations],
      ]),
  );
}

async function untilQuiet(world: ArgocdWorld): Promise<void> {
  let [activity, since, polledAt] = [-1, 0, Date.now()];
  await world.until('both sides are at rest', async () => {
    if (Date.now() - polledAt > RESYNC_MS) {
      await world.poll();
      polledAt = Date.now();
    }
    const applications = await Promise.all(SIDES.flatMap(wavesOf).map(([name]) => world.application(name)));
    const rollouts = await world.set('ours').rollouts();
    const isBusy = applications.some(({ operation }) => operation) || !rollouts.every(({ status }) => hasEnded(status));
    const now = world.operations().length + world.jobRuns().length + rollouts.length;
    if (isBusy || now !== activity) [activity, since] = [now, Date.now()];
    return Date.now() - since > QUIET_MS;
  });
}

async function compare(world: ArgocdWorld, setUp: SetUp, steps: Step[]): Promise<void> {
  for (const step of steps) {
    const { what, isInert = false, only = {} } = step;
    const [operationsBefore, runsBefore] = [world.operations().length, world.jobRuns().length];
    await step.take(world, setUp);
    if (step === steps[0]) await apply(world, setUp);
    await untilGenerated(world, SIDES.flatMap(wavesOf));
    await world.poll();

    const outcomeOf = async (side: Side, other: Side) => {
      const runs = world.jobRuns().slice(runsBefore);
      const jobs = runs
        .filter(({ application }) => application.startsWith(side))
        .map(({ application, job }) => `${application.replace(`${side}-`, '')} ${job}`);
      return { after: what, deployed: await deployed(world, side), jobs: [...jobs, ...(only[other] ?? [])].sort() };
    };
    const hasSynced = () => world.operations().some(({ ours }, index) => index >= operationsBefore && !ours);
    if (!isInert) await world.until(`auto-sync acts on ${what}`, hasSynced);
    await untilQuiet(world);
    // Repairs come after a delay. If the sides never agree, the assertion below says how they differ.
    const isSame = async () => isDeepStrictEqual(await deployed(world, 'ours'), await deployed(world, 'auto'));
    await eventually('the same deployment', isSame, 20).catch(() => undefined);

    expect({ after: what, hasSynced: hasSynced() }).toEqual({ after: what, hasSynced: !isInert });
    expect(await outcomeOf('ours', 'auto')).toEqual(await outcomeOf('auto', 'ours'));
    expect((await world.set('ours').view()).phase).toBe('Succeeded');
  }
}

const comparisons = Object.entries(CASES).map(([title, [setUp, ...steps]]) => ({
  title,
  // Before 3.5, Argo CD now and then fails a sync for a CRD that is still being installed, on either side.
  isSkipped: title.includes('CRD') && isBefore('3.5'),
  run: (world: ArgocdWorld) => compare(world, setUp, steps),
}));

register({ 'beside plain auto-sync': comparisons }, () => createArgocdWorld(argocd));
