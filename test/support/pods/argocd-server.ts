import { type Argocd, NAMESPACE } from '../real/argocd';
import { imageWith } from './image';
import type { Node } from './node';

export const SERVER_IMAGE = 'example.com/argocd:1';

export const serverImage = ({ programs }: Argocd) => imageWith({ 'argocd-server': programs.argocd }, '999:999');

/** The real argocd-server as a Deployment, with a Service on port 80, so that wiring it up changes what runs. */
export async function serverObjects({ ports }: Argocd, node: Node) {
  const name = 'argocd-server';
  const metadata = { name, namespace: NAMESPACE };
  const labels = { 'app.kubernetes.io/name': name };
  const [redis, repoServer] = [await node.expose(ports.redis), await node.expose(ports.repoServer)];
  const configMapKeyRef = { name: 'argocd-cmd-params-cm', key: 'server.enable.proxy.extension', optional: true };
  const container = {
    name,
    image: SERVER_IMAGE,
    command: [name, '--insecure', `--redis=${redis}`, `--repo-server=${repoServer}`],
    env: [
      { name: 'ARGOCD_SERVER_ENABLE_PROXY_EXTENSION', valueFrom: { configMapKeyRef } },
      { name: 'GRPC_ENABLE_TXT_SERVICE_CONFIG', value: 'false' },
    ],
    readinessProbe: { httpGet: { path: '/healthz', port: 8080 }, periodSeconds: 1 },
    securityContext: { readOnlyRootFilesystem: true },
    volumeMounts: [{ name: 'tmp', mountPath: '/tmp' }],
  };
  const spec = { serviceAccountName: name, containers: [container], volumes: [{ name: 'tmp', emptyDir: {} }] };
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRoleBinding',
      metadata: { name },
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
      subjects: [{ kind: 'ServiceAccount', ...metadata }],
    },
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata,
      spec: { selector: labels, ports: [{ port: 80, targetPort: 8080 }] },
    },
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
    },
  ];
}
