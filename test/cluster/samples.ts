/** The least that the real CRDs accept. */

export const applications = (namespace) => `/apis/argoproj.io/v1alpha1/namespaces/${namespace}/applications`;

export const application = (name) => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'Application',
  metadata: { name },
  spec: { project: 'default', destination: { name: 'in-cluster' } },
});

export const applicationSet = (name) => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'ApplicationSet',
  metadata: { name },
  spec: { generators: [], template: { metadata: {}, spec: application(name).spec } },
});

export const chunk = (namespace, name, labels = {}) => ({
  apiVersion: 'apps/v1',
  kind: 'ControllerRevision',
  metadata: { namespace, name, labels },
  revision: 1,
  data: { part: name },
});

export const rollout = (namespace, name) => ({
  apiVersion: 'argocd-waves.io/v1alpha1',
  kind: 'WaveRollout',
  metadata: { namespace, name },
  spec: { format: 1, scope: 'shop', number: 1, trigger: { code: 'Changed', message: 'A member has changed.' } },
  status: { phase: 'Preparing', reason: 'Settling', message: 'Waiting.', startedAt: '2030-01-01T00:00:00Z' },
});
