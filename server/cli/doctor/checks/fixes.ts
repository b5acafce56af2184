import { stringify } from 'yaml';
import type { KubeObject } from '../../../argocd/objects';
import { ifKnown, NAME, type Facts } from './facts';
import { findServer } from './workloads';

type Owned = Partial<Pick<KubeObject['metadata'], 'labels'>> & { ownerReferences?: { kind: string }[] };

/** Whoever has installed an object would undo a change by hand, so the fix must be given to them. */
export function installerOf({ labels, ownerReferences }: Owned = {}): 'helm' | 'operator' | 'kubectl' {
  if (ownerReferences?.some(({ kind }) => kind === 'ArgoCD')) return 'operator';
  return labels?.['app.kubernetes.io/managed-by'] === 'Helm' ? 'helm' : 'kubectl';
}

/** For one of our own objects. `otherwise` is the fix without Helm. */
export function reinstall({ deployments }: Facts, otherwise = 'Apply your kustomization again.'): string {
  const backend = ifKnown(deployments)?.find(({ metadata }) => metadata?.name === NAME);
  return installerOf(backend?.metadata) === 'helm' ? 'Run "helm upgrade" for argocd-waves again.' : otherwise;
}

const CHART_KEYS = { 'argocd-cm': 'cm', 'argocd-rbac-cm': 'rbac', 'argocd-cmd-params-cm': 'params' };

/** `forOperator` is the same setting in the spec of an ArgoCD resource. */
export function setInArgocd(
  facts: Facts,
  configMap: keyof typeof CHART_KEYS,
  data: Record<string, string>,
  forOperator: object,
): string {
  const owned = ifKnown(facts.configMaps.get(configMap)) ?? ifKnown(facts.configMaps.get('argocd-cm'));
  const yaml = (value: object): string => stringify(value).trimEnd();
  switch (installerOf(owned?.metadata)) {
    case 'helm':
      return `Add this to the argo-cd chart's values:\n${yaml({ configs: { [CHART_KEYS[configMap]]: data } })}`;
    case 'operator':
      return `Add this to what your ArgoCD resource has:\n${yaml({ spec: forOperator })}`;
    case 'kubectl':
      return `Set this in the ConfigMap ${configMap}:\n${yaml({ data })}`;
  }
}

export function restartServer(facts: Facts): string {
  const server = ifKnown(facts.deployments) && findServer(facts);
  return `kubectl -n ${facts.namespace} rollout restart deployment/${server?.deployment.metadata?.name ?? 'argocd-server'}`;
}
