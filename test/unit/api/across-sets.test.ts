import { setView } from '../../../server/contract/set-view';
import { ClusterError } from '../../../server/kube/cluster';
import { serveSets } from './served-sets';

/** Whatever the user `shop` must not learn has the word `secret` in it, but for their own repository. */
const SHOP = { syncset: '- {matches: shop-dev, weight: 1}\n- {matches: shop-prod, weight: 3}', policy: 'group: g' };
const BANK = {
  syncset: '- {matches: bank-secret, weight: 2}\n- {matches: secret-typo, weight: 2}',
  policy: 'group: g',
};
const DATA_RULES = { syncset: '- {matches: data-secret, weight: 1}' };
const V2 = { version: '2' };

let world;

beforeEach(async () => {
  world = await serveSets();
});
afterEach(() => world.stop());

async function startGroup(bank = {}, shop = {}) {
  await world.addSet('shop', ['shop-dev', 'shop-prod'], { ...SHOP, ...shop });
  await world.addSet('bank', ['bank-secret'], { ...BANK, ...bank });
  await world.settle();
}

const preview = async (user, draft, set = 'shop') => (await world.ask(user, set, '/preview', draft)).body;
const act = (user, set, command) => world.ask(user, set, '/actions', command);

/** Everything that a user can read of these sets. */
async function readBy(user, ...sets) {
  const answers = sets.flatMap((set) => [
    world.ask(user, set),
    world.ask(user, set, '/history'),
    world.ask(user, set, '/preview', SHOP),
  ]);
  const all = await Promise.all(answers);
  expect(all.map(({ status }) => status)).toEqual(all.map(() => 200));
  return JSON.stringify(all).replaceAll('shop-secret.git', '');
}

describe('what a caller sees of a group', () => {
  test('is all of it, with each Application’s set, if they may get all', async () => {
    await startGroup({ policy: 'group: {name: g, sets: 2}' });
    const view = setView.parse(await world.view('shop+bank', 'shop'));
    expect(view).toMatchObject({
      phase: 'Succeeded',
      group: {
        name: 'g',
        expected: 2,
        sets: [
          { name: 'bank', state: 'generated', applications: 1 },
          { name: 'shop', state: 'generated', applications: 2 },
        ],
      },
      rollout: { sets: ['bank', 'shop'], pins: [{}, {}] },
      diagnostics: [{ set: 'bank', line: 2, message: expect.stringContaining('secret-typo') }],
      annotations: SHOP,
    });
    expect(view.waves.map(({ applications }) => applications.map(({ set }) => set))).toEqual([
      ['shop'],
      ['bank'],
      ['shop'],
    ]);
  });

  test('is counts of a set in another project, whichever set they ask about, and their own rules', async () => {
    await startGroup();
    const commit = await world.release('bank', { 'bank-secret': { ...V2, hook: 'fails' } });
    await act('shop+bank', 'bank', { action: 'hold', application: 'bank-secret', comment: 'A secret.' });
    await world.settle();
    expect(await readBy('shop+bank', 'shop')).toMatch(new RegExp(`A secret|${commit}`));
    expect(await readBy('shop', 'shop', 'bank')).not.toMatch(new RegExp(`secret|${commit}`));
    expect(await world.view('shop', 'shop')).toMatchObject({ hidden: 1, annotations: SHOP });
    expect(await world.view('shop', 'bank')).not.toHaveProperty('annotations');
  });

  test('has an ETag that stays when only something hidden changes', async () => {
    await startGroup();
    const etags = () => Promise.all(['shop', 'bank'].map(async (user) => (await world.ask(user, 'bank')).etag));
    const before = await etags();
    await world.annotate('bank', { ...BANK, syncset: BANK.syncset.replace('typo', 'slip') });
    const after = await etags();
    expect([after[0] === before[0], after[1] === before[1]]).toEqual([true, false]);
  });

  test('has their own set’s diagnostics, and no setting that a conflict quotes', async () => {
    const shop = { syncset: `${SHOP.syncset}\n- {matches: shop-typo, weight: 3}`, policy: 'group: g\nmode: auto' };
    await startGroup({ policy: 'group: g\nmode: manual' }, shop);
    expect(await readBy('shop+bank', 'shop')).toContain('manual');
    const view = await world.view('shop', 'shop');
    expect(view.phase).toBe('Invalid');
    expect(view.diagnostics).toContainEqual(expect.objectContaining({ set: 'shop', line: 3 }));
    expect(view.diagnostics).toContainEqual(expect.objectContaining({ code: 'conflicting-settings' }));
    expect(await readBy('shop', 'shop', 'bank')).not.toMatch(/manual|secret/);
  });

  test('has nothing of a set that has left, though they may get every member that is left', async () => {
    await startGroup();
    await world.release('bank', { 'bank-secret': { ...V2, hook: 'fails' } });
    await act('shop+bank', 'bank', { action: 'hold', application: 'bank-secret', comment: 'A secret.' });
    await act('shop+bank', 'bank', { action: 'pause', comment: 'Another secret.' });
    await world.annotate('bank', { ...BANK, policy: 'mode: auto' });
    expect(await world.view('shop', 'shop')).toMatchObject({ hidden: 0, group: { sets: [{ name: 'shop' }] } });
    expect(await readBy('shop', 'shop')).not.toContain('secret');
  });

  test('has no error or rule of an empty set in another project', async () => {
    await world.addSet('shop', ['shop-dev', 'shop-prod'], SHOP);
    await world.addSet('bank', [], BANK);
    world.argocd.sets.failGenerators('No token for the secret organisation', 'bank');
    await world.settle();
    expect(await world.view('shop+bank', 'shop')).toMatchObject({
      reason: { code: 'GeneratorError', message: expect.stringContaining('secret organisation') },
      group: { sets: [{ name: 'bank', state: 'failing' }, {}] },
    });
    expect(await readBy('shop', 'shop', 'bank')).not.toContain('secret');
  });
});

describe('a set without Applications', () => {
  const statuses = (set) =>
    Promise.all(['bank', 'shop', 'root', 'data'].map(async (user) => (await world.ask(user, set)).status));

  test('admits whoever may get all of its project, an Application of its group, or its parent', async () => {
    await world.addSet('bank', [], BANK);
    await world.settle();
    expect(await statuses('bank')).toEqual([200, 403, 403, 403]);
    await world.addSet('shop', ['shop-dev'], SHOP);
    await addParent('bank');
    await world.settle();
    expect(await statuses('bank')).toEqual([200, 200, 200, 403]);
    expect((await world.ask('data', 'bank')).body).toEqual((await world.ask('data', 'absent')).body);
  });

  test.each([
    ['is a template', { template: { spec: { project: 'bank-team{{suffix}}' } } }],
    [
      'is replaced by a generator',
      { generators: [{ list: { elements: [], template: { spec: { project: 'other' } } } }] },
    ],
  ])('admits nobody for a project that %s', async (_how, spec) => {
    await world.addSet('bank', [], BANK);
    await world.cluster.patch('ApplicationSet', { namespace: 'argocd', name: 'bank' }, { spec });
    await world.settle();
    expect((await world.ask('bank', 'bank')).status).toBe(403);
  });
});

/** One whose sync has yet to reach the set. The simulated Argo CD is stopped, so that it stays so. */
async function addParent(set) {
  await world.settle();
  world.argocd.stop();
  const resource = { group: 'argoproj.io', kind: 'ApplicationSet', namespace: 'argocd', name: set };
  await world.create('Application', 'secret-parent', {
    spec: { project: 'root-team', destination: {} },
    operation: { sync: {} },
    status: { resources: [{ ...resource, status: 'OutOfSync' }] },
  });
}

describe('a dependency', () => {
  const DATA = Array.from({ length: 7 }, (_, index) => `data-secret-${index}`);
  const dependent = { ...SHOP, policy: 'dependsOn: [data]' };

  test('is missing, then generating, and done only once its generators have run', async () => {
    await world.addSet('shop', ['shop-dev'], dependent);
    const now = async () => (await world.settle(), (await world.view('shop', 'shop')).dependencies);
    expect(await now()).toMatchObject([{ name: 'data', namedBy: 'shop', state: 'missing' }]);
    const release = world.argocd.sets.stall('data');
    await world.addSet('data', [], {});
    expect(await now()).toMatchObject([{ state: 'waiting', reason: { code: 'DependencyGenerating' } }]);
    release();
    expect(await now()).toEqual([{ name: 'data', namedBy: 'shop', state: 'ready', awaited: 0, applications: [] }]);
  });

  test('that once generated nothing is not done while the rollout waits for its next pass', async () => {
    await world.addSet('bank', [], {});
    await world.addSet('data', [], {});
    await world.settle();
    for (const set of ['bank', 'data']) world.argocd.sets.stall(set);
    await world.addSet('shop', ['shop-dev'], { ...SHOP, policy: 'dependsOn: [bank, data]' });
    await world.settle();
    expect((await world.view('shop', 'shop')).dependencies).toMatchObject(
      Array(2).fill({ state: 'waiting', reason: { code: 'DependencyGenerating' } }),
    );
  });

  test('has its first few Applications named only to those who may get them', async () => {
    await world.addSet('data', DATA, {});
    await world.addSet('shop', ['shop-dev'], dependent);
    await world.settle();
    const [mine] = (await world.view('shop', 'shop')).dependencies;
    expect(mine).toMatchObject({
      state: 'waiting',
      reason: { code: 'DependencyPending' },
      awaited: 7,
      applications: [],
    });
    expect(await readBy('shop', 'shop')).not.toContain('secret');
    const [all] = (await world.view('shop+data', 'shop')).dependencies;
    expect(all.applications.map(({ name }) => name)).toEqual(DATA.slice(0, 5));
    expect((await world.ask('data', 'shop')).status).toBe(403);
  });

  test('is not done while the rollout waits for Argo CD to look at it afresh', async () => {
    await world.addSet('data', ['data-secret'], { ...DATA_RULES, policy: 'mode: auto' });
    await world.settle();
    const patch = world.cluster.patch.bind(world.cluster);
    jest
      .spyOn(world.cluster, 'patch')
      .mockImplementation((kind, ref, change) =>
        ref.name === 'data-secret' ? Promise.reject(new ClusterError('secret', 500)) : patch(kind, ref, change),
      );
    await world.addSet('shop', ['shop-dev'], dependent);
    await world.settle();
    expect((await world.view('shop', 'shop')).dependencies).toMatchObject([
      { state: 'waiting', reason: { code: 'DependencyChecking' } },
    ]);
    expect(await readBy('shop', 'shop')).not.toContain('secret');
  });

  test('has its parent named only to those who may get that', async () => {
    await world.addSet('data', [], {});
    await world.addSet('shop', ['shop-dev'], dependent);
    await addParent('data');
    await world.settle();
    expect((await world.view('shop+root', 'shop')).dependencies[0].reason.message).toContain('secret-parent');
    expect((await world.view('shop', 'shop')).dependencies[0].reason.code).toBe('AwaitingParent');
    expect(await readBy('shop', 'shop')).not.toContain('secret');
  });
});

describe('an action on a group', () => {
  const statusOf = async (...asked) => (await act(...asked)).status;

  test('needs its right on every set, but a pause on any and an approval on that wave', async () => {
    await startGroup();
    await world.annotate('bank', { ...BANK, syncset: '- {matches: bank-secret, weight: 2, approval: true}' });
    await world.release('bank', { 'bank-secret': V2 });
    const rollout = (await world.view('shop', 'shop')).rollout.name;
    const application = 'shop-prod';
    const commands = [
      ...['start', 'resume', 'abort', 'retry', 'rollback'].map((action) => ({ action, rollout })),
      ...['skip', 'hold', 'release'].map((action) => ({ action, rollout, application })),
      { action: 'approve', rollout, wave: 2 },
    ];
    for (const command of commands) {
      const { status, body } = await act('shop', 'shop', command);
      expect([command.action, status, body.message]).toEqual([
        command.action,
        403,
        expect.stringMatching(/lack get on 1 of/),
      ]);
    }
    expect(await statusOf('bank', 'shop', { action: 'approve', rollout, wave: 2 })).toBe(200);
    expect(await statusOf('shop', 'bank', { action: 'pause' })).toBe(200);
    expect(await statusOf('shop+bank', 'shop', { action: 'resume' })).toBe(200);
  });

  /** A sync that never ends keeps the rollout open, and so the set on its way. */
  const hang = () => world.release('bank', { 'bank-secret': { ...V2, hook: 'hangs' } });

  test('needs it on a set that is joining, which the next rollout takes', async () => {
    await startGroup({ policy: 'mode: auto' });
    await hang();
    expect(await world.view('shop', 'shop')).toHaveProperty('denied', {});
    await world.annotate('bank', BANK);
    expect((await world.view('shop', 'shop')).group.sets[0]).toMatchObject({ name: 'bank', state: 'joining' });
    expect(await statusOf('shop', 'shop', { action: 'start', all: true })).toBe(403);
    expect(await statusOf('shop+bank', 'shop', { action: 'start', all: true })).toBe(200);
  });

  test('is what an action on a set is until the group has let it go', async () => {
    await startGroup();
    await hang();
    await world.annotate('bank', { ...BANK, policy: 'mode: auto' });
    expect((await world.view('bank', 'bank')).group.sets[0]).toMatchObject({ name: 'bank', state: 'leaving' });
    expect(await statusOf('bank', 'bank', { action: 'hold', application: 'bank-secret' })).toBe(403);
  });

  test('is what a resumption is while an unmanaged set’s pause still stops the group', async () => {
    await startGroup();
    await world.cluster.patch('WaveScope', { namespace: 'argocd', name: 'bank' }, { spec: { paused: true } });
    await world.settle();
    // The hand-over, which would pause the group for good, cannot be written.
    const patch = world.cluster.patch.bind(world.cluster);
    jest
      .spyOn(world.cluster, 'patch')
      .mockImplementation((kind, ref, change) =>
        ref.name === 'g.group' ? Promise.reject(new Error('refused')) : patch(kind, ref, change),
      );
    await world.annotate('bank', {});
    expect(await statusOf('bank', 'bank', { action: 'resume' })).toBe(403);
    expect(await statusOf('shop', 'shop', { action: 'resume' })).toBe(403);
    expect((await world.view('shop', 'shop')).paused).toBe(true);
  });
});

describe('a draft', () => {
  const namesIn = ({ waves }) => waves.map(({ applications }) => applications.map(({ name }) => name).join());

  test('is planned with the group that it names, or alone if it names none', async () => {
    await startGroup({}, { policy: 'mode: auto' });
    const joined = await preview('shop+bank', SHOP);
    expect(namesIn(joined)).toEqual(['shop-dev', 'bank-secret', 'shop-prod']);
    expect(joined).toMatchObject({ group: { name: 'g', sets: ['bank', 'shop'] }, diagnostics: [{ set: 'bank' }] });
    await world.annotate('shop', SHOP);
    expect(namesIn(await preview('shop+bank', { syncset: SHOP.syncset }))).toEqual(['shop-dev', 'shop-prod']);
  });

  test('shows a conflict, and cannot be used to guess at a hidden set’s settings', async () => {
    await startGroup({ policy: 'group: g\nonFailure: rollback' });
    const drafts = ['stop', 'rollback'].map((value) => ({ ...SHOP, policy: `group: g\nonFailure: ${value}` }));
    expect((await preview('shop+bank', drafts[0])).diagnostics[0].message).toMatch(/^bank and shop .* onFailure/);
    const [wrong, right] = await Promise.all(drafts.map((draft) => preview('shop', draft)));
    expect(wrong).toEqual(right);
    expect(wrong).toMatchObject({ hidden: 1, diagnostics: [{ severity: 'warning', code: 'sets-hidden' }] });
  });

  test('shows a cycle, as the view does, to anyone', async () => {
    await startGroup();
    await world.addSet('data', ['data-secret'], { ...DATA_RULES, policy: 'dependsOn: [bank]' });
    await world.settle();
    const draft = { ...SHOP, policy: 'group: g\ndependsOn: [data]' };
    const cycle = expect.objectContaining({ message: expect.stringContaining('shop → data → bank') });
    expect((await preview('shop', draft)).diagnostics).toContainEqual(cycle);
    await world.annotate('shop', draft);
    expect((await world.view('shop', 'shop')).diagnostics).toContainEqual(cycle);
  });
});
