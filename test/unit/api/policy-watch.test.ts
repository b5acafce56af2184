import { setImmediate as delivery } from 'node:timers/promises';
import { watchPolicy } from '../../../server/api/access/policy-watch';
import { MemoryCluster } from '../../../server/demo/memory/cluster';
import { systemClock } from '../../../server/runtime/clock';
import { createLogger } from '../../../server/runtime/logger';

const named = (name: string) => ({ namespace: 'argocd', name });

test('the policy stays the same object, and so stays compiled, until an edit bears on it', async () => {
  const cluster = new MemoryCluster(systemClock);
  await cluster.create('ConfigMap', { metadata: named('argocd-rbac-cm') });
  await cluster.create('AppProject', { metadata: named('shop') });
  const policy = watchPolicy({ cluster, argocdNamespace: 'argocd', log: createLogger('silent') });
  await delivery();
  const first = policy.current();
  expect(first).toMatchObject({ argocdNamespace: 'argocd' });

  await cluster.create('ConfigMap', { metadata: named('other'), data: { 'policy.default': 'role:admin' } });
  await cluster.patch('ConfigMap', named('argocd-rbac-cm'), { metadata: { labels: { team: 'a' } } });
  await cluster.patch('AppProject', named('shop'), { spec: { description: 'The shop' } });
  await delivery();
  expect(policy.current()).toBe(first);

  await cluster.patch('AppProject', named('shop'), { spec: { roles: [{ name: 'ops' }] } });
  await delivery();
  expect(policy.current()).not.toBe(first);

  policy.stop();
  expect(policy.current()).toEqual({ unreadable: expect.stringContaining('not up') });
});

test('argocd-cm says whether a rollback takes an action of its own, and a slip does not turn that off', async () => {
  const cluster = new MemoryCluster(systemClock);
  for (const name of ['argocd-rbac-cm', 'argocd-cm']) await cluster.create('ConfigMap', { metadata: named(name) });
  const policy = watchPolicy({ cluster, argocdNamespace: 'argocd', log: createLogger('silent') });
  for (const [value, enforcesRollback] of [
    [null, false],
    ['true', true],
    ['false', false],
    ['ture', true],
  ]) {
    await cluster.patch('ConfigMap', named('argocd-cm'), { data: { 'server.rbac.rollback.enforce.enable': value } });
    await delivery();
    expect(policy.current()).toMatchObject({ enforcesRollback });
  }
  policy.stop();
});
