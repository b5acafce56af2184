import type { Application, ApplicationSpec, OperationRequest, Revised, Source, Sourced } from '../../argocd/objects';
import { ClusterError, isOutdated, refOf, type Cluster, type Kind, type Objects } from '../../kube/cluster';
import { sleep } from '../../runtime/clock';
import { messageOf } from '../../runtime/logger';
import type { Context } from './context';

const RETRY_DELAY = 500;

/** Repeats a request through an outage. Gives undefined if the object has changed or gone, or the request is refused. */
export async function insist<T>({ clock, log }: Context, request: () => Promise<T>): Promise<T | undefined> {
  for (;;) {
    try {
      return await request();
    } catch (error) {
      if (isOutdated(error)) return undefined;
      const status = error instanceof ClusterError ? (error.status ?? 503) : 400;
      // An API server that is starting answers 401 and 403 until it has loaded its roles.
      if (status === 400 || status === 422) {
        log.error({ error: messageOf(error) }, 'The simulated Argo CD made an invalid request');
        return undefined;
      }
      await sleep(clock, RETRY_DELAY);
    }
  }
}

/** Reports each version of each object of a kind beside the one before, as an informer does. */
export function follow<K extends Kind>(
  cluster: Cluster,
  kind: K,
  namespace: string,
  onChange: (name: string, previous: Objects[K] | undefined, next: Objects[K] | undefined) => void,
): { objects: ReadonlyMap<string, Objects[K]>; stop(): void } {
  const objects = new Map<string, Objects[K]>();
  const update = (name: string, next?: Objects[K]): void => {
    if (next && objects.has(name) && objects.get(name)?.metadata.uid !== next.metadata.uid) update(name);
    const previous = objects.get(name);
    if (previous?.metadata.resourceVersion === next?.metadata.resourceVersion) return;
    if (next) objects.set(name, next);
    else objects.delete(name);
    onChange(name, previous, next);
  };
  const stop = cluster.watch(kind, namespace, (object) => object, {
    listed({ items }) {
      const names = new Set(items.map(({ metadata }) => metadata.name));
      for (const name of [...objects.keys()]) if (!names.has(name)) update(name);
      for (const item of items) update(item.metadata.name, item);
    },
    changed: (object) => update(object.metadata.name, object),
    deleted: (object) => update(object.metadata.name),
    interrupted: () => undefined,
    resumed: () => undefined,
  });
  return { objects, stop };
}

/** Starts an operation as Argo CD's API and its auto-sync do. Fails with 409 if the Application has changed. */
export function requestOperation(
  cluster: Cluster,
  application: Application,
  operation: OperationRequest,
): Promise<Application> {
  const metadata = { resourceVersion: application.metadata.resourceVersion };
  return cluster.patch('Application', refOf(application), { metadata, operation, status: { operationState: null } });
}

export function sourcesOf({ source, sources, sourceHydrator }: ApplicationSpec = {}): Source[] {
  if (sourceHydrator) {
    const { drySource, syncSource } = sourceHydrator;
    const repoURL = syncSource?.repoURL || drySource?.repoURL;
    return [{ repoURL, path: syncSource?.path, targetRevision: syncSource?.targetBranch }];
  }
  if (sources?.length) return sources;
  return source?.repoURL ? [source] : [];
}

/** Argo CD reads `revisions` beside a list of sources, even of one, and `revision` otherwise. */
export function revisionsOf(sourced: Sourced = {}, { revision = '', revisions = [] }: Revised = {}): string[] {
  return sourced.sources?.length ? revisions : [revision];
}

/** The sources and their revisions, in the fields that suit them. */
export function pinned(sourced: ApplicationSpec = {}, revisions: string[]): Sourced & Revised {
  const { sources } = sourced;
  const source = sourced.sourceHydrator ? sourcesOf(sourced)[0] : sourced.source;
  return sources?.length ? { sources, revisions } : { source, revision: revisions[0] ?? '' };
}
