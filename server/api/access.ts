import type { Application } from '../argocd/objects';
import { ClusterError, type Cluster, type Ref } from '../cluster/cluster';
import type { Controller } from '../controller/controller';
import { Refusal } from './refusal';

export interface AccessSources {
  controller: Pick<Controller, 'ownerOf'>;
  cluster: Pick<Cluster, 'get'>;
}

/** Throws unless the Application is a member or a parent of the set. The refusal is the same if there is no such set. */
export async function requireTieToSet(sources: AccessSources, application: Ref, set: Ref): Promise<void> {
  if (application.namespace === set.namespace && sources.controller.ownerOf(application) === set.name) return;
  if (listsSet(await readApplication(sources.cluster, application), set)) return;
  throw new Refusal(
    'application-refused',
    `The Application ${application.namespace}/${application.name} is neither a member nor a parent of that ApplicationSet in the namespaces that the backend serves.`,
  );
}

async function readApplication(cluster: AccessSources['cluster'], application: Ref): Promise<Application | undefined> {
  try {
    return await cluster.get('Application', application);
  } catch (error) {
    if (!(error instanceof ClusterError)) throw error;
    // Our Role does not cover that namespace. The caller may know another Application that it does.
    if (error.status === 403) return undefined;
    throw new Refusal('cluster-unavailable', 'The backend could not read from the Kubernetes API.', { cause: error });
  }
}

function listsSet(application: Application | undefined, set: Ref): boolean {
  return (application?.status?.resources ?? []).some(
    ({ group, kind, namespace, name }) =>
      group === 'argoproj.io' && kind === 'ApplicationSet' && namespace === set.namespace && name === set.name,
  );
}
