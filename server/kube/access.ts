import type { Transport } from './transport';

/** Asks the API server. Every account may. */
export async function mayDeleteApplications(transport: Transport, namespace: string): Promise<boolean> {
  const resourceAttributes = { namespace, group: 'argoproj.io', resource: 'applications', verb: 'delete' };
  const review = await transport.json<{ status?: { allowed?: boolean } }>({
    what: 'review our own permissions',
    method: 'POST',
    path: '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews',
    body: { spec: { resourceAttributes } },
  });
  return review.status?.allowed === true;
}
