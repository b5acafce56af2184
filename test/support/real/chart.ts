import { stringify } from 'yaml';
import { SYNC_WAVE } from '../../../server/argocd/objects';
import type { Content } from '../../../server/demo/content';

export const FATE = 'argocd-waves.test/fate';
export const IMAGE = 'example.invalid/app';

/** The API server drops whatever `spec` holds, so such a resource differs after every sync, as if a webhook changed it. */
export const FORGETFUL_CRD = crd('argocd-waves.test', 'Forgetful');

const NAME = '{{ .Release.Name }}';
const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';
const EARLY = { [SYNC_WAVE]: '-1' };

/** All Applications deploy to one API server, so each needs a group of its own for its CRD to be new. */
export const widgetGroupOf = (application: string) => `${application}.argocd-waves.test`;

function crd(group: string, kind: string, annotations?: object) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object' } } } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}`, annotations },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  };
}

/** The files of a Helm chart that renders this content, by path. */
export function chartFiles(content: Content, chartVersion = '0.1.0'): Record<string, string> {
  const { version, flaw, hook, preSync, extra, kept, guarded, custom } = content;
  const hookJob = (suffix: string, phase: string, fate: string) =>
    job(`${NAME}-${suffix}`, version, { 'argocd.argoproj.io/hook': phase, [FATE]: fate });
  const resources = {
    deployment: !content.withoutDeployment && deployment(content),
    hook: hook && hookJob('hook', 'PostSync', hook),
    presync: preSync && hookJob('presync', 'PreSync', preSync),
    // A Job's template cannot be changed, so it does not follow the version.
    job: content.job && job(`${NAME}-job`, 'fixed', { [FATE]: content.job.outcome }, content.job.ttl),
    kept: kept && configMap(`${NAME}-kept`, { key: 'value' }, { [SYNC_OPTIONS]: 'Prune=false' }),
    guarded: guarded && configMap(`${NAME}-guarded`, { key: 'value' }, { [SYNC_OPTIONS]: 'Prune=confirm' }),
    crd: custom && crd(widgetGroupOf(NAME), 'Widget', EARLY),
    early: custom && widget('early', EARLY),
    custom: custom && widget('custom'),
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

function widget(suffix: string, annotations?: object) {
  return {
    apiVersion: `${widgetGroupOf(NAME)}/v1`,
    kind: 'Widget',
    metadata: { name: `${NAME}-${suffix}`, annotations },
  };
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

export function job(name: string, version: string, annotations: object, ttlSecondsAfterFinished?: number) {
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name, annotations },
    spec: {
      ttlSecondsAfterFinished,
      template: { spec: { restartPolicy: 'Never', containers: [{ name: 'test', image: `${IMAGE}:${version}` }] } },
    },
  };
}
