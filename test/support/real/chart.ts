import { stringify } from 'yaml';
import type { Content } from '../../../server/demo/content';

export const FATE = 'argocd-waves.test/fate';
export const IMAGE = 'example.invalid/app';

/** The API server drops whatever `spec` holds, so such a resource differs after every sync, as if a webhook changed it. */
export const FORGETFUL_CRD = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'forgetfuls.argocd-waves.test' },
  spec: {
    group: 'argocd-waves.test',
    scope: 'Namespaced',
    names: { kind: 'Forgetful', plural: 'forgetfuls' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object' } } } },
      },
    ],
  },
};

const NAME = '{{ .Release.Name }}';

/** The files of a Helm chart that renders this content, by path. */
export function chartFiles(content: Content, chartVersion = '0.1.0'): Record<string, string> {
  const { flaw, hook, extra } = content;
  const resources = {
    deployment: deployment(content),
    hook: hook && hookJob(content),
    extra: extra && configMap(`${NAME}-extra`, { key: 'value' }),
    unappliable: flaw === 'unappliable' && configMap(`${NAME}-unappliable`, { 'not a key': 'value' }),
    mutated: flaw === 'mutated' && {
      apiVersion: 'argocd-waves.test/v1',
      kind: 'Forgetful',
      metadata: { name: `${NAME}-mutated` },
      spec: { field: 'value' },
    },
  };
  const files = {
    'Chart.yaml': stringify({ apiVersion: 'v2', name: 'app', version: chartVersion }),
    'values.yaml': stringify({ parameter: '', value: '' }),
  };
  if (flaw === 'empty') return files;
  if (flaw === 'unrenderable') files['templates/broken.yaml'] = '{{ fail "this chart does not render" }}\n';
  for (const [name, resource] of Object.entries(resources)) {
    if (resource) files[`templates/${name}.yaml`] = stringify(resource, { lineWidth: 0 });
  }
  return files;
}

export function configMap(name: string, data: object, annotations?: object) {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, annotations }, data };
}

export function deployment({ version, fate }: Content, name = NAME) {
  const labels = { app: name };
  const annotations = { [FATE]: fate ?? 'thrives', parameter: '{{ .Values.parameter }}', value: '{{ .Values.value }}' };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name },
    spec: {
      replicas: 1,
      selector: { matchLabels: labels },
      template: {
        metadata: { labels, annotations },
        spec: { containers: [{ name: 'app', image: `${IMAGE}:${version}` }] },
      },
    },
  };
}

function hookJob({ version, hook }: Content) {
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name: `${NAME}-hook`, annotations: { 'argocd.argoproj.io/hook': 'PostSync', [FATE]: hook } },
    spec: {
      template: { spec: { restartPolicy: 'Never', containers: [{ name: 'test', image: `${IMAGE}:${version}` }] } },
    },
  };
}
