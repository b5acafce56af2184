import type { Source } from '../argocd/objects';
import type { Content } from './content';
import type { SimulatedGit } from './git';

export interface Resource {
  kind: 'Deployment' | 'ConfigMap' | 'Job' | 'CustomResourceDefinition' | 'Widget';
  name: string;
  /** Everything that a diff looks at. */
  fields: {
    version?: string;
    parameter?: string;
    value?: string;
    fate?: Content['fate'];
    flaw?: 'unappliable' | 'mutated';
    job?: Content['job'];
    /** The value of its `Prune` sync option. */
    prune?: 'false' | 'confirm';
  };
}

export interface Manifests {
  resources: Resource[];
  hook?: Content['hook'];
  preSync?: Content['preSync'];
}

export type Rendering = Manifests | { error: string };

interface Helm {
  parameters?: { value?: string }[];
  valueFiles?: string[];
}

/**
 * What an Application's sources give at one commit each. The first source with a path or a chart is the chart; it takes a
 * Helm parameter, and a values file from a `ref` source.
 */
export function render(
  git: SimulatedGit,
  name: string,
  sources: readonly Source[],
  commits: readonly string[],
): Rendering {
  const trees = sources.map(({ repoURL = '' }, index) => git.tree(repoURL, commits[index] ?? ''));
  const lost = trees.indexOf(undefined);
  if (lost >= 0) return { error: `unable to resolve '${commits[lost] ?? ''}' to a commit SHA` };

  const chart = sources.findIndex((source) => source.path ?? source.chart);
  const path = sources[chart]?.path ?? sources[chart]?.chart ?? '';
  const content = trees[chart]?.directories.get(path);
  if (!content) return { error: `${path}: app path does not exist` };
  const { version, fate, flaw, extra, kept, guarded, custom, job, hook, preSync } = content;
  if (flaw === 'unrenderable') return { error: `failed to execute helm template command: ${path} does not render` };
  if (flaw === 'empty') return { resources: [] };

  const helm = (sources[chart]?.helm ?? {}) as Helm;
  const [, ref, file = ''] = /^\$([^/]+)\/(.+)$/.exec(helm.valueFiles?.[0] ?? '') ?? [];
  const value = ref && trees[sources.findIndex((source) => source.ref === ref)]?.values.get(file);
  if (ref && value === undefined) return { error: `open ${file}: no such file or directory` };

  const parameter = helm.parameters?.[0]?.value;
  const resources: Resource[] = [];
  if (!content.withoutDeployment)
    resources.push({ kind: 'Deployment', name, fields: { version, parameter, value, fate } });
  if (job) resources.push({ kind: 'Job', name: `${name}-job`, fields: { job } });
  if (kept) resources.unshift({ kind: 'ConfigMap', name: `${name}-kept`, fields: { prune: 'false' } });
  if (guarded) resources.unshift({ kind: 'ConfigMap', name: `${name}-guarded`, fields: { prune: 'confirm' } });
  if (custom) {
    resources.unshift(
      { kind: 'CustomResourceDefinition', name: `widgets.${name}.example.com`, fields: {} },
      { kind: 'Widget', name: `${name}-early`, fields: {} },
      { kind: 'Widget', name: `${name}-custom`, fields: {} },
    );
  }
  if (flaw) resources.unshift({ kind: 'ConfigMap', name: `${name}-${flaw}`, fields: { flaw } });
  if (extra) resources.unshift({ kind: 'ConfigMap', name: `${name}-extra`, fields: {} });
  return { resources, hook, preSync };
}

export function findResource(among: readonly Resource[], { kind, name }: Resource): Resource | undefined {
  return among.find((resource) => resource.kind === kind && resource.name === name);
}

/** Whether a rendered resource is missing from the live ones or unlike its live self. */
export function differs(rendered: Resource, live: readonly Resource[]): boolean {
  const [a, b] = [rendered.fields, findResource(live, rendered)?.fields];
  if (!b || a.flaw === 'mutated') return true;
  if (a.job?.outcome !== b.job?.outcome || a.job?.ttl !== b.job?.ttl) return true;
  return a.version !== b.version || a.parameter !== b.parameter || a.value !== b.value || a.fate !== b.fate;
}

/** The live resources that are no longer rendered. */
export function leftovers(rendered: readonly Resource[], live: readonly Resource[]): Resource[] {
  return live.filter((resource) => !findResource(rendered, resource));
}
