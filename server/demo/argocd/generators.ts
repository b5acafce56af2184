import type { Application, ApplicationSet } from '../../argocd/objects';
import { RESOURCES } from '../../kube/cluster';
import { applyPatch } from '../memory/json';
import type { RepoServer } from './repo-server';
import { globs } from './sync-windows';

interface Generator {
  list?: { elements?: Record<string, string>[]; template?: Record<string, unknown> };
  git?: { repoURL: string; revision: string; directories?: { path: string }[] };
}

export interface SetPolicy {
  applicationsSync?: string;
  preserveResourcesOnDeletion?: boolean;
}

export function policyOf({ spec }: ApplicationSet): SetPolicy {
  return spec?.syncPolicy ?? {};
}

/** The Applications that a set's list and directory generators call for. Throws if a generator fails. */
export function generate(set: ApplicationSet, repoServer: RepoServer, cache: 'use' | 'bypass'): Application[] {
  const { name, namespace, uid = '' } = set.metadata;
  const ownerReferences = [{ apiVersion: set.apiVersion, kind: set.kind, name, uid, controller: true }];
  const finalizers = policyOf(set).preserveResourcesOnDeletion ? undefined : ['resources-finalizer.argocd.argoproj.io'];
  return ((set.spec?.generators ?? []) as Generator[]).flatMap((generator) => {
    // What a generator's own template says wins over the set's.
    const template = JSON.stringify(applyPatch(set.spec?.template ?? {}, generator.list?.template ?? {}));
    return parametersOf(generator, repoServer, cache).map((parameters) => {
      const { metadata, spec } = JSON.parse(fill(template, parameters)) as Application;
      const own = { namespace, ownerReferences, finalizers: metadata.finalizers ?? finalizers };
      return {
        apiVersion: RESOURCES.Application.apiVersion,
        kind: 'Application',
        metadata: { ...metadata, ...own },
        spec,
      };
    });
  });
}

function parametersOf(
  { list, git }: Generator,
  repoServer: RepoServer,
  cache: 'use' | 'bypass',
): Record<string, string>[] {
  if (list) return list.elements ?? [];
  if (!git) throw new Error('only the list and git directory generators are simulated');
  return repoServer
    .directories(git.repoURL, git.revision, cache)
    .filter((path) => git.directories?.some((directory) => globs(directory.path, path)))
    .map((path) => ({ path, 'path.basename': path.slice(path.lastIndexOf('/') + 1) }));
}

function fill(json: string, parameters: Record<string, string>): string {
  return json.replace(/\{\{\s*([\w.]+)\s*\}\}/g, (placeholder, key: string) =>
    JSON.stringify(parameters[key] ?? placeholder).slice(1, -1),
  );
}
