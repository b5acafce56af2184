import type { Notification } from '../../../server/endpoints/notification';
import type { CheckRequest } from '../../../server/engine/model/check-request';

export const application = (name: string, cluster = name, namespace = 'shop') => ({
  name,
  cluster,
  namespace,
  revisions: ['4f2a9c1'],
});

export const inquiry = (check: object = {}, fields: Partial<CheckRequest> = {}): CheckRequest => ({
  check: { kind: 'webhook', endpoint: 'qa', interval: 1000, timeout: 60_000, failureLimit: 0, ...check },
  idempotencyKey: 'key-1',
  when: 'after',
  namespace: 'argocd',
  set: 'shop',
  rollout: 'shop-7',
  wave: { name: 'canary', weight: 2 },
  applications: [application('shop-eu', 'eu'), application('shop-us', 'us')],
  ...fields,
});

export const notification = (text: string): Notification => ({
  idempotencyKey: 'key-1',
  at: '2030-01-01T00:00:00.000Z',
  event: 'started',
  text,
  namespace: 'argocd',
  set: 'shop',
  rollout: 'shop-7',
});

/** Prometheus's reply, with a series for each value. They are labelled `n="0"` and so on. */
export const vector = (...values: (string | number)[]) => ({
  status: 'success',
  data: {
    resultType: 'vector',
    result: values.map((value, n) => ({ metric: { n: String(n) }, value: [1.5, String(value)] })),
  },
});
