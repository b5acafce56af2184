import { AUTO_SYNC_ANNOTATION } from '../../server/argocd/application-set/auto-sync';
import { startBackendProcess, type BackendProcess } from '../support/backend-process';
import { startControlPlane, type ControlPlane } from '../support/control-plane';
import { eventually } from '../support/eventually';
import { checkout, installPolicies } from '../support/install';
import { ledgerSet, TAKEOVERS, type LedgerOptions } from '../support/ledger-set';

const setsIn = (namespace: string) => `/apis/argoproj.io/v1alpha1/namespaces/${namespace}/applicationsets`;
const SETS = setsIn('argocd');
const THE_LINE = 'Add the line "enabled: false" under spec.template.spec.syncPolicy.automated';
const AS_WRITTEN = { prune: true, selfHeal: true };
const HELD = { mark: 'held', automated: { ...AS_WRITTEN, enabled: false } };

let plane: ControlPlane;
let user: ReturnType<typeof checkout>;
let kubeconfig: string;
let backend: BackendProcess | undefined;

beforeAll(async () => {
  plane = await startControlPlane();
  kubeconfig = await plane.prepareNamespace('argocd');
  await plane.createNamespace('unserved');
  user = checkout(plane.folder, plane.adminKubeconfig(), {});
});
afterEach(() => plane.must('DELETE', SETS));
afterAll(() => plane?.stop());

const stateOf = ({ metadata, spec }) => ({
  mark: metadata.annotations?.[AUTO_SYNC_ANNOTATION],
  automated: spec.template.spec.syncPolicy?.automated,
});
const live = async () => stateOf(await plane.must('GET', `${SETS}/ledger`));
const tryOut = (set) => plane.request('POST', `${setsIn(set.metadata.namespace)}?dryRun=All`, set);

async function kubectl(command: string, options?: LedgerOptions) {
  user.write('set.yaml', ledgerSet(options));
  return (await user.shell(`kubectl ${command} -f set.yaml`)).stdout;
}

function untilLive(wanted: object) {
  return eventually(JSON.stringify(wanted), async () => {
    expect(await live()).toEqual(wanted);
    return true;
  });
}

function withBackend() {
  beforeAll(async () => {
    backend = await startBackendProcess({ kubeconfig });
  });
  afterAll(() => backend?.kill());
}

describe('the validating policy alone', () => {
  beforeAll(() => installPolicies(plane, 'validating'));

  test.each(TAKEOVERS.map(([what, options, mark]) => ({ what, options, isRefused: /^held/.test(mark) })))(
    'a new set with $what is refused: $isRefused',
    async ({ options, isRefused }) => {
      const { status, body } = await tryOut(ledgerSet(options));
      expect([status, body.message]).toEqual(isRefused ? [422, expect.stringContaining(THE_LINE)] : [201, undefined]);
    },
  );

  test('a namespace that the backend does not serve is left alone', async () => {
    expect((await tryOut(ledgerSet({ namespace: 'unserved' }))).status).toBe(201);
  });

  test.each<[string, LedgerOptions]>([
    ['adding automated', { automated: null }],
    ['removing RollingSync', { spec: { strategy: { type: 'RollingSync' } } }],
    ['removing enabled: false', { automated: HELD.automated }],
  ])('%s is refused', async (_, before) => {
    await kubectl('apply', before);
    await expect(kubectl('apply')).rejects.toThrow(THE_LINE);
  });

  describe('with the backend', () => {
    withBackend();

    test.each<[string, LedgerOptions]>([
      ['annotated', { annotations: {} }],
      ['no longer observed', { policy: 'mode: observe' }],
    ])('a set that syncs itself is taken over once it is %s, and cannot be replaced', async (_, before) => {
      await kubectl('apply', before);
      await kubectl('apply');
      await untilLive(HELD);
      await kubectl('apply', { policy: 'bake: 1m' });
      await expect(kubectl('replace', { policy: 'mode: observe' })).rejects.toThrow(THE_LINE);
      expect(await live()).toEqual(HELD);
    });
  });
});

describe('both policies', () => {
  beforeAll(() => installPolicies(plane, 'both'));

  test.each(TAKEOVERS.map(([what, options, mark]) => ({ what, options, mark })))(
    'a new set with $what gets the mark $mark',
    async ({ options, mark }) => {
      const set = ledgerSet(options);
      const { automated } = stateOf(set);
      const { status, body } = await tryOut(set);
      expect([status, body.message]).toEqual([201, undefined]);
      expect(stateOf(body)).toEqual({
        mark,
        automated: /^held/.test(mark) ? { ...automated, enabled: false } : automated,
      });
    },
  );

  test('a template without a syncPolicy gets one', async () => {
    const set = ledgerSet({ spec: { templatePatch: 'spec: {syncPolicy: {automated: {}}}' } });
    delete set.spec.template.spec.syncPolicy;
    expect(stateOf((await tryOut(set)).body)).toEqual({ mark: 'held-whole', automated: { enabled: false } });
  });

  test('a namespace that the backend does not serve is left alone', async () => {
    expect(stateOf((await tryOut(ledgerSet({ namespace: 'unserved' }))).body)).toEqual({ automated: AS_WRITTEN });
  });

  test.each<LedgerOptions>([
    {},
    { policy: 'mode: observe' },
    { annotations: { 'argocd-waves.io/syncste': 'weight: 1' } },
  ])('a held set stays held when it is replaced with %j', async (options) => {
    await kubectl('create');
    await kubectl('replace', options);
    expect(await live()).toEqual(HELD);
  });

  describe.each(['apply', 'apply --server-side'])('with the backend, under kubectl %s', (apply) => {
    withBackend();

    test('there is no drift, and taking the annotations off gives auto-sync back', async () => {
      await kubectl(apply);
      expect(await kubectl(apply.replace('apply', 'diff'))).toBe('');
      await kubectl(apply, { annotations: {} });
      await untilLive({ automated: AS_WRITTEN });
    });

    test('an empty automated is given back', async () => {
      await kubectl(apply, { automated: {} });
      await kubectl(apply, { automated: {}, annotations: {} });
      await untilLive({ automated: {} });
    });

    test('an enabled: false that the owner adds later stays', async () => {
      await kubectl(apply);
      await kubectl(apply, { automated: HELD.automated, annotations: {} });
      await untilLive({ automated: HELD.automated });
    });

    test('a set that has dropped automated meanwhile does not get auto-sync', async () => {
      await kubectl(apply, { annotations: {} });
      await kubectl(apply);
      await kubectl(apply, { automated: null, annotations: {} });
      await untilLive({});
    });
  });
});
