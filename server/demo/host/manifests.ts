/** The simulated resources as the Kubernetes objects that they stand for. */
import type { ApplicationSpec } from '../../argocd/objects';
import { hookNameOf, nameOf } from '../argocd/comparison';
import type { HookType } from '../argocd/workloads';
import type { Manifests, Resource } from '../render';

export function manifestOf(resource: Resource, spec: ApplicationSpec): object {
  const { group, kind, name } = nameOf(resource, spec);
  const { version, ...settings } = resource.fields;
  const common = { apiVersion: group ? `${group}/v1` : 'v1', kind, metadata: { name } };
  if (kind !== 'Deployment') return { ...common, [kind === 'ConfigMap' ? 'data' : 'spec']: settings };
  const env = Object.entries<unknown>(settings).flatMap(([setting, value]) =>
    value === undefined ? [] : { name: setting.toUpperCase(), value },
  );
  const container = {
    name: 'app',
    image: `registry.example.com/app:${version ?? ''}`,
    env: env.length > 0 ? env : undefined,
    ports: [{ name: 'http', containerPort: 8080 }],
  };
  const labels = { app: name };
  return {
    ...common,
    spec: {
      replicas: 2,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [container] } },
    },
  };
}

export function manifestsOf(
  application: string,
  { resources, hook, preSync }: Manifests,
  spec: ApplicationSpec,
): object[] {
  const hookJob = (type: HookType, outcome: string): object => ({
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name: hookNameOf(application, type, spec).name, annotations: { 'argocd.argoproj.io/hook': type } },
    spec: {
      template: {
        spec: {
          restartPolicy: 'Never',
          containers: [{ name: 'test', image: 'registry.example.com/smoke-test:1', args: [outcome] }],
        },
      },
    },
  });
  return [
    ...resources.map((resource) => manifestOf(resource, spec)),
    ...(preSync ? [hookJob('PreSync', preSync)] : []),
    ...(hook ? [hookJob('PostSync', hook)] : []),
  ];
}
