import type { Report } from '../../server/cli/doctor/report';
import type { ControlPlane } from './control-plane';
import { checkout } from './install';

const IN_ARGOCD = 'namespaces/argocd';
const ADMISSION = '/apis/admissionregistration.k8s.io';

/** The objects that `doctor` reads. */
export const PATHS = {
  backend: `/apis/apps/v1/${IN_ARGOCD}/deployments/argocd-waves`,
  server: `/apis/apps/v1/${IN_ARGOCD}/deployments/argocd-server`,
  service: `/api/v1/${IN_ARGOCD}/services/argocd-waves`,
  secret: `/api/v1/${IN_ARGOCD}/secrets/argocd-waves`,
  settings: `/api/v1/${IN_ARGOCD}/configmaps/argocd-cm`,
  parameters: `/api/v1/${IN_ARGOCD}/configmaps/argocd-cmd-params-cm`,
  policy: `/api/v1/${IN_ARGOCD}/configmaps/argocd-rbac-cm`,
  lease: `/apis/coordination.k8s.io/v1/${IN_ARGOCD}/leases/argocd-waves`,
  role: `/apis/rbac.authorization.k8s.io/v1/${IN_ARGOCD}/roles/argocd-waves`,
  roleBinding: `/apis/rbac.authorization.k8s.io/v1/${IN_ARGOCD}/rolebindings/argocd-waves`,
  jobEvents: '/apis/rbac.authorization.k8s.io/v1/clusterroles/argocd-waves-job-events',
  validating: `${ADMISSION}/v1/validatingadmissionpolicies/argocd-waves`,
  validatingBinding: `${ADMISSION}/v1/validatingadmissionpolicybindings/argocd-waves`,
  mutating: `${ADMISSION}/v1beta1/mutatingadmissionpolicies/argocd-waves`,
  scopeCrd: '/apis/apiextensions.k8s.io/v1/customresourcedefinitions/wavescopes.argocd-waves.io',
};

/** Applies the Kustomize base beside these objects of Argo CD's, which it wires up, and reports the pods as ready. */
export async function installWithKustomize(plane: ControlPlane, secret: string, argocd: object[] = []) {
  const user = checkout(plane.folder, plane.adminKubeconfig(), {});
  const components = [
    'job-events',
    'auto-sync-beta',
    ...(argocd.length > 0 ? ['argocd', 'argocd-generators', 'argocd-scopes'] : []),
  ];
  if (argocd.length > 0) user.write('overlay/argocd.yaml', ...argocd);
  user.kustomization('overlay', {
    namespace: 'argocd',
    resources: ['../manifests', ...(argocd.length > 0 ? ['argocd.yaml'] : [])],
    components: components.map((name) => `../manifests/components/${name}`),
  });
  await user.shell('kubectl apply --server-side --force-conflicts -k overlay');
  await plane.must('POST', `/api/v1/${IN_ARGOCD}/secrets`, {
    metadata: { name: 'argocd-waves', labels: { 'app.kubernetes.io/part-of': 'argocd' } },
    stringData: { 'proxy-secret': `${secret}\n` },
  });
  await plane.must('PATCH', `${PATHS.backend}/status`, { status: { replicas: 2, readyReplicas: 2 } });
  return user;
}

/** Changes to a cluster that `mend` takes back. */
export function damageTo({ must, request }: ControlPlane) {
  const undo: (() => Promise<unknown>)[] = [];
  const collectionOf = (path: string) => path.replace(/\/[^/]+$/, '');

  async function remember(path: string) {
    const { metadata, ...rest } = await must('GET', path);
    const { name, labels, annotations } = metadata;
    undo.push(async () => {
      const { status, body } = await request('GET', path);
      const object = {
        ...rest,
        metadata: { name, labels, annotations, resourceVersion: body.metadata?.resourceVersion },
      };
      await (status === 404 ? must('POST', collectionOf(path), object) : must('PUT', path, object));
      if (rest.kind === 'Deployment')
        await must('PATCH', `${path}/status`, [{ op: 'add', path: '/status', value: rest.status }]);
    });
  }

  return {
    async patch(path: string, patch: object) {
      await remember(path.replace(/\/status$/, ''));
      await must('PATCH', path, patch);
    },
    async remove(path: string) {
      await remember(path);
      await must('DELETE', path);
    },
    async add(path: string, object: object) {
      await must('POST', collectionOf(path), object);
      undo.push(() => must('DELETE', path));
    },
    async mend() {
      for (const step of undo.splice(0).reverse()) await step();
    },
  };
}

/** A line for each finding that is not a pass: "STATUS CHECK: MESSAGE FIX". */
export function remarksIn({ findings }: Report): string[] {
  return findings
    .filter(({ status }) => status !== 'ok')
    .map(({ status, check, message, fix = '' }) => `${status} ${check}: ${message} ${fix}`.trim());
}
