import { whereUnhealthy } from '../../../server/argocd/application/health';
import type { Application, Health, ResourceStatus } from '../../../server/argocd/objects';

const web = { group: 'apps', kind: 'Deployment', name: 'web' };
const certificate = { group: 'cert-manager.io', kind: 'Certificate', name: 'tls' };
const service = { kind: 'Service', name: 'web' };
const unjudged = [
  { kind: 'ConfigMap', name: 'settings' },
  { group: 'rbac.authorization.k8s.io', kind: 'Role', name: 'web' },
  { group: 'batch', kind: 'Job', name: 'migrate', hook: true },
];
const is = (resource: ResourceStatus, status: Health, message?: string) => ({
  ...resource,
  health: { status, message },
});

test.each<[Health, ResourceStatus[], string | undefined]>([
  ['Degraded', [is(service, 'Healthy'), is(web, 'Degraded', 'too slow')], ' (Deployment/web: too slow)'],
  [
    'Degraded',
    [is(web, 'Degraded'), is(certificate, 'Degraded', 'expired')],
    ' (Deployment/web; also Certificate/tls)',
  ],
  ['Degraded', [is(web, 'Progressing', 'soon'), is(certificate, 'Degraded', 'expired')], ' (Certificate/tls: expired)'],
  ['Degraded', [...unjudged, service, web], ' (probably Deployment/web)'],
  ['Degraded', [web, certificate], ' (probably one of Deployment/web, Certificate/tls)'],
  ['Progressing', [...unjudged, service, web], ' (probably one of Service/web, Deployment/web)'],
  ['Degraded', unjudged, undefined],
  ['Healthy', [web], undefined],
  ['Missing', [web], undefined],
])('%s with %j', (health, resources, where) => {
  expect(whereUnhealthy({ status: { resources } } as Application, health)).toBe(where);
});

test.each([
  ['only a Job is gone', ['OutOfSync', 'Synced'], expect.stringMatching(/^ \(Job\/migrate: before 3\.4, /)],
  ['nothing has been synced', ['OutOfSync', 'OutOfSync'], undefined],
  ['something else is gone', ['Synced', 'OutOfSync'], undefined],
])('Missing, where %s', (_, [job, deployment], where) => {
  const resources = [
    { group: 'batch', kind: 'Job', name: 'migrate', status: job },
    { group: 'apps', kind: 'Deployment', name: 'web', status: deployment },
  ];
  expect(whereUnhealthy({ status: { resources } } as Application, 'Missing')).toEqual(where);
});
