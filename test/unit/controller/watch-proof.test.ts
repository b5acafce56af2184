import { trimApplication } from '../../../server/argocd/application/member';
import { REFRESH, SKIP_RECONCILE, type Application } from '../../../server/argocd/objects';
import { Informer } from '../../../server/controller/cache/informer';
import { WatchProof } from '../../../server/controller/cache/watch-proof';
import { MemoryCluster } from '../../../server/demo/memory/cluster';
import { Network } from '../../support/simulated/network';
import { VirtualClock } from '../../support/simulated/virtual-clock';

const namespace = 'argocd';

async function namespaceOf(size: number, own: Record<string, Partial<Application>> = {}) {
  const clock = new VirtualClock();
  const cluster = new MemoryCluster(clock);
  const create = (name: string, { metadata, ...rest }: Partial<Application> = {}) =>
    cluster.create('Application', { ...rest, metadata: { ...metadata, namespace, name } } as Application);
  for (let index = 0; index < size; index++) await create(`app${index}`, own[`app${index}`]);
  const written: string[] = [];
  const network = new Network(
    cluster,
    clock,
    () => 1,
    ({ name }) => written.push(name),
  );
  const link = network.connect(() => undefined).cluster;
  const list = jest.spyOn(link, 'list');
  const applications = new Informer(link, 'Application', namespace, trimApplication, () => undefined);
  const proof = new WatchProof(applications, clock);
  applications.watch(() => undefined);
  await clock.advance(100);

  /** Resolves with whether the cache had, when the call returned, an Application that was created before it. */
  async function catchUp(candidates = ['app0', 'app1'], fresh = 'new') {
    await create(fresh);
    await proof.catchUp(() => candidates.map((name) => applications.cache.get(name)));
    return applications.cache.get(fresh) !== undefined;
  }
  async function outcomeOf(...calls: Promise<boolean>[]) {
    await clock.advance(5000);
    return { isCaughtUp: (await Promise.all(calls)).every(Boolean), written, lists: list.mock.calls.length };
  }
  const annotate = (name: string, annotations: object) =>
    cluster.patch('Application', { namespace, name }, { metadata: { annotations } });
  network.configure({ watchLag: { Application: 500 } });
  return { clock, network, link, catchUp, outcomeOf, annotate, cluster };
}

const annotated = (annotations: Record<string, string>) => ({ metadata: { name: '', annotations } });

test('a namespace of one page is listed', async () => {
  const { catchUp, outcomeOf } = await namespaceOf(100);
  expect(await outcomeOf(catchUp())).toEqual({ isCaughtUp: true, written: [], lists: 1 });
});

test('in a larger one, one refresh is awaited on the watch', async () => {
  const { catchUp, outcomeOf } = await namespaceOf(101);
  expect(await outcomeOf(catchUp())).toEqual({ isCaughtUp: true, written: ['app1'], lists: 0 });
});

test('a watch that is stuck is made up for by a list', async () => {
  const { catchUp, outcomeOf, network } = await namespaceOf(101);
  network.hold('Application');
  expect(await outcomeOf(catchUp())).toEqual({ isCaughtUp: true, written: ['app1'], lists: 1 });
});

test('a write that was sent before a call proves nothing for it, and those that wait share the next', async () => {
  const { catchUp, outcomeOf, clock } = await namespaceOf(101);
  const first = catchUp();
  await clock.advance(100);
  const later = ['b', 'c', 'd'].map((fresh) => catchUp(['app0'], fresh));
  expect(await outcomeOf(first, ...later)).toEqual({ isCaughtUp: true, written: ['app1', 'app0'], lists: 0 });
});

test('a hard refresh that the watch has yet to deliver is not overwritten', async () => {
  const { catchUp, outcomeOf, annotate, cluster } = await namespaceOf(101);
  await annotate('app1', { [REFRESH]: 'hard' });
  expect(await outcomeOf(catchUp())).toEqual({ isCaughtUp: true, written: ['app1', 'app0'], lists: 0 });
  expect((await cluster.get('Application', { namespace, name: 'app1' })).metadata.annotations[REFRESH]).toBe('hard');
});

test('an Application that is to be compared anyway is preferred, and gets a new version', async () => {
  const { catchUp, outcomeOf } = await namespaceOf(101, { app0: annotated({ [REFRESH]: 'normal' }) });
  expect(await outcomeOf(catchUp())).toEqual({ isCaughtUp: true, written: ['app0'], lists: 0 });
});

test.each([
  ['is skipped by Argo CD', annotated({ [SKIP_RECONCILE]: 'true' })],
  ['has an operation', { operation: { sync: {} } }],
])('one that %s is left alone, and without another the namespace is listed', async (_what, app0) => {
  const { catchUp, outcomeOf } = await namespaceOf(101, { app0 });
  expect(await outcomeOf(catchUp(['app0']))).toEqual({ isCaughtUp: true, written: [], lists: 1 });
});

test('a write that fails is made up for by a list', async () => {
  const { catchUp, outcomeOf, network } = await namespaceOf(101);
  network.trap('fail', 1);
  expect(await outcomeOf(catchUp())).toEqual({ isCaughtUp: true, written: ['app1'], lists: 1 });
});

test('a write that admission undoes proves nothing', async () => {
  const { catchUp, outcomeOf, link } = await namespaceOf(101);
  jest.spyOn(link, 'patch').mockImplementation((kind, ref) => link.get(kind, ref));
  expect(await outcomeOf(catchUp())).toEqual({ isCaughtUp: true, written: [], lists: 1 });
});
