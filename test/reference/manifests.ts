import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { code, explained, page, table } from './markdown';

interface Grant {
  resources: string[];
  resourceNames?: string[];
  verbs: string[];
}

interface Alert {
  alert: string;
  for?: string;
  annotations: { summary: string };
}

const MANIFESTS = join(__dirname, '../../manifests');
const shipped = (path: string) => parse(readFileSync(join(MANIFESTS, path), 'utf8'));

const COMPONENTS = {
  argocd: '[The changes to Argo CD](../install.md#wire-up-argo-cd)',
  'argocd-generators': '[A setting for parent Applications](../install.md#parent-applications) with server-side apply',
  'argocd-scopes': "`iss` in Argo CD's `scopes`",
  'auto-sync': 'The [mutating admission policy](../install.md#auto-sync)',
  'auto-sync-beta': 'The same, as `v1beta1`',
  'cluster-secrets': 'List and watch on `secrets`, and `WAVES_CLUSTER_SECRETS`',
  endpoints: 'The ConfigMap and the Secret `argocd-waves-endpoints`, mounted in one folder',
  'job-events': 'List on `events` in all namespaces, for [Jobs with a TTL](rollouts.md#jobs-with-a-ttl)',
  monitoring: 'A ServiceMonitor and [the alerts](#alerts)',
  'named-cluster-secrets':
    'List and watch on [the `secrets` that you name](security.md#cluster-secrets), and `WAVES_CLUSTER_SECRET_NAMES`',
  'other-namespaces': 'A ClusterRole to bind in each namespace. The backend does not start while a binding is missing',
  'reverse-deletion':
    'Delete on `applications`, and an admission policy that refuses a foreground deletion, for `deletion: reverse`',
};

export function manifestsPage(): string {
  const grants: Grant[] = shipped('rbac/role.yaml').rules;
  const groups: { rules: Alert[] }[] = shipped('components/monitoring/prometheus-rule.yaml').spec.groups;
  const components = explained(readdirSync(join(MANIFESTS, 'components')), COMPONENTS, 'manifests.ts');

  return page('The manifests', 'manifests/ and test/reference/manifests.ts', [
    "What [Install](../install.md) puts in the cluster. The backend owns none of Argo CD's objects, and adds a finalizer only to a set with `deletion: reverse`.",
    '## Components',
    table(
      ['Component', 'Adds'],
      components.map(([name, text]) => [code(name), text]),
    ),
    '## Permissions',
    table(
      ['Resources', 'Named', 'Verbs'],
      grants.map(({ resources, resourceNames = [], verbs }) => [
        resources.map(code).join(', '),
        resourceNames.map(code).join(', '),
        verbs.join(', '),
      ]),
    ),
    "`appprojects`, `configmaps` and `leases` are needed only in Argo CD's namespace, and the rest in each of `--namespaces`.",
    '## Alerts',
    'These are examples over [the metrics](metrics.md). [The rule](../../manifests/components/monitoring/prometheus-rule.yaml) has their thresholds.',
    table(
      ['Alert', 'After', 'Says'],
      groups
        .flatMap(({ rules }) => rules)
        .map((rule) => [code(rule.alert), rule.for ?? '', withPlaceholders(rule.annotations.summary)]),
    ),
  ]);
}

function withPlaceholders(summary: string): string {
  return summary.replace(/\{\{ \$labels\.(\w+) \}\}/g, (_template, label: string) => code(label));
}
