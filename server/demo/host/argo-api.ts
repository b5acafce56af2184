import { Router } from 'express';
import type { Application, ApplicationSet } from '../../argocd/objects';
import type { Cluster, Ref } from '../../kube/cluster';

/** The routes of Argo CD's own API that the tab and the command line call, for one namespace and a user who may read everything. */
export function argoApi(cluster: Cluster, namespace: string): Router {
  return Router()
    .get('/session/userinfo', (_request, response) => response.json({ loggedIn: true }))
    .get('/settings', (_request, response) => response.json({ controllerNamespace: namespace }))
    .get('/applications', async ({ query }, response) => {
      const items = (await listApplications(cluster, namespace))
        .filter(({ metadata }) => query.name === undefined || query.name === metadata.name)
        .map(({ metadata, spec }) => ({ metadata: { namespace, name: metadata.name }, spec }));
      response.json({ items });
    })
    .get('/applications/:name', async ({ params }, response, next) => {
      const application = await cluster.get('Application', { namespace, name: params.name });
      if (application) response.json(application);
      else next();
    })
    .get('/applicationsets', async (_request, response) => {
      response.json(await cluster.list('ApplicationSet', namespace, ({ metadata }) => ({ metadata })));
    })
    .get('/applicationsets/:name', async ({ params }, response, next) => {
      const set = await readSet(cluster, { namespace, name: params.name });
      if (set) response.json(set);
      else next();
    });
}

/** The set as Argo CD serves it, with its Applications in `status.resources`. */
async function readSet(cluster: Cluster, ref: Ref): Promise<ApplicationSet | undefined> {
  const set = await cluster.get('ApplicationSet', ref);
  if (!set) return undefined;
  const resources = (await listApplications(cluster, ref.namespace))
    .filter(({ metadata }) => metadata.ownerReferences?.some(({ uid }) => uid === set.metadata.uid))
    .map(({ metadata }) => ({
      group: 'argoproj.io',
      kind: 'Application',
      namespace: ref.namespace,
      name: metadata.name,
    }));
  return { ...set, status: { ...set.status, resources } };
}

async function listApplications(cluster: Cluster, namespace: string): Promise<Application[]> {
  return (await cluster.list('Application', namespace, (application) => application)).items;
}
