import { stringify } from 'yaml';
import { IN_CLUSTER } from '../../support/fleet-clusters';
import type { ArgocdOptions } from '../../support/real/argocd';
import { deployment } from '../../support/real/chart';

export const SET = 'fleet';
export const WORKLOADS = 'workloads';

export interface Fleet {
  /** The Applications' names, which are also their directories' and their Deployments'. */
  waves: string[][];
  /** In each wave. The whole wave at once if absent. */
  maxParallel?: number;
  /** If absent, a webhook announces the commit. */
  polling?: ArgocdOptions['polling'];
}

export function wavesOf(sizes: number[]): string[][] {
  let count = 0;
  return sizes.map((size) => Array.from({ length: size }, () => `app-${String(++count).padStart(3, '0')}`));
}

export function filesOf({ waves }: Fleet, version: string): Record<string, string> {
  return Object.fromEntries(
    waves.flat().map((name) => [`${name}/deployment.yaml`, stringify(deployment({ version }, name))]),
  );
}

/** It syncs nothing by itself. The label `wave` counts from 0. */
export function setOf({ waves }: Fleet, repoURL: string) {
  const elements = waves.flatMap((names, wave) => names.map((name) => ({ name, wave: String(wave) })));
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'ApplicationSet',
    metadata: { name: SET },
    spec: {
      goTemplate: true,
      generators: [{ list: { elements } }],
      template: {
        metadata: { name: '{{ .name }}', labels: { wave: '{{ .wave }}' } },
        spec: {
          project: 'default',
          source: { repoURL, path: '{{ .name }}', targetRevision: 'main' },
          destination: { server: IN_CLUSTER, namespace: WORKLOADS },
        },
      },
    },
  };
}
