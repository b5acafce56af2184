import { Router, type Request, type RequestHandler } from 'express';
import type { ApplicationSpec } from '../../argocd/objects';
import type { Cluster } from '../../kube/cluster';
import type { SimulatedArgoCd } from '../argocd/argocd';
import { revisionsOf, sourcesOf } from '../argocd/requests';
import type { LogEntry, SimulatedGit } from '../git';
import { manifestOf, manifestsOf } from './manifests';
import { findResource, leftovers, type Manifests, type Resource } from '../render';

const AUTHORS = [
  'shop-team <shop@example.com>',
  'platform-team <platform@example.com>',
  'release-bot <bot@example.com>',
];

export interface Simulation {
  cluster: Cluster;
  git: SimulatedGit;
  argocd: SimulatedArgoCd;
}

interface Asked {
  name: string;
  spec: ApplicationSpec;
  /** The revisions of its last comparison. */
  compared: string[];
  request: Request;
}

class Unanswerable extends Error {}

/** The routes of Argo CD's API that tell what a revision holds, and how it differs from what is live. */
export function manifestApi({ cluster, git, argocd }: Simulation, namespace: string): Router {
  const route =
    (answer: (asked: Asked) => object): RequestHandler<{ name: string }> =>
    async (request, response) => {
      const { name } = request.params;
      const application = await cluster.get('Application', { namespace, name });
      if (!application?.spec)
        return response.status(404).json({ message: `applications.argoproj.io "${name}" not found` });
      const { spec, status } = application;
      try {
        return response.json(answer({ name, spec, compared: revisionsOf(spec, status?.sync), request }));
      } catch (error) {
        if (!(error instanceof Unanswerable)) throw error;
        return response.status(500).json({ message: error.message });
      }
    };
  const render = (...what: Parameters<typeof argocd.repoServer.target>): Manifests => {
    const target = argocd.repoServer.target(...what);
    if ('error' in target) throw new Unanswerable(target.error.replace(/^.* of \d+:/, 'error generating manifests:'));
    return target;
  };

  const manifests = ({ name, spec, request: { query } }: Asked): object => {
    const sources = spec.sourceHydrator ? [spec.sourceHydrator.drySource ?? {}] : sourcesOf(spec);
    const revisions = [query.revisions ?? query.revision].flat().filter((each) => typeof each === 'string');
    return {
      manifests: manifestsOf(name, render(name, sources, revisions, 'use'), spec).map((each) => JSON.stringify(each)),
    };
  };
  const managedResources = ({ name, spec, compared }: Asked): object => {
    const rendered = argocd.repoServer.target(name, sourcesOf(spec), compared, 'use');
    const resources = 'error' in rendered ? [] : rendered.resources;
    const live = argocd.workloads.cached(name).resources;
    const state = (among: readonly Resource[], resource: Resource): string => {
      const found = findResource(among, resource);
      return JSON.stringify(found ? manifestOf(found, spec) : null);
    };
    const items = [...resources, ...leftovers(resources, live)].map((resource) => ({
      liveState: state(live, resource),
      normalizedLiveState: state(live, resource),
      predictedLiveState: state(resources, resource),
    }));
    return { items };
  };
  const metadata = ({ spec, request: { params, query } }: Asked): object => {
    const revision = String(params.revision);
    const entry = git.logEntry(sourcesOf(spec)[Number(query.sourceIndex ?? 0)]?.repoURL ?? '', revision);
    if (!entry) throw new Unanswerable(`unable to resolve '${revision}' to a commit SHA`);
    const author = AUTHORS[parseInt(revision.slice(0, 4), 16) % AUTHORS.length];
    return { author, date: new Date(entry.at).toISOString().replace(/\.\d+/, ''), message: messageOf(entry) };
  };

  return Router()
    .get('/applications/:name/manifests', route(manifests))
    .get('/applications/:name/managed-resources', route(managedResources))
    .get('/applications/:name/revisions/:revision/metadata', route(metadata));
}

export function messageOf({ directories = {}, values }: LogEntry): string {
  const [content] = Object.values(directories);
  return content ? `Release ${content.version}` : values ? 'Change the values' : 'Reword the README';
}
