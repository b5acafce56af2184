import pLimit from 'p-limit';
import { namespaceOfJob, outcomeOfJobs, type JobOutcome } from '../../argocd/application/jobs';
import type { Member } from '../../argocd/application/member';
import { operationRequest } from '../../argocd/application/operation-request';
import type { Identity } from '../../argocd/identity';
import { HYDRATE, REFRESH, SET_REFRESH, type KubeEvent } from '../../argocd/objects';
import { subjectOf, type Action, type ActionResult, type OperateAction } from '../../engine/model/actions';
import { ClusterError, isOutdated, type Listing, type Patch } from '../../kube/cluster';
import { messageOf } from '../../runtime/logger';
import type { NamespaceCache } from '../cache/namespace-cache';

const REQUESTS_AT_ONCE = 10;

type Write = Exclude<Action, { type: 'readJobs' }>;

/** Carries out a step's actions. `stillWanted` is asked just before each write, and may take it back. */
export function carryOut(
  caches: NamespaceCache,
  actions: readonly Action[],
  stillWanted: () => boolean,
): Promise<ActionResult[]> {
  return pLimit(REQUESTS_AT_ONCE).map(actions, async (action): Promise<ActionResult> => {
    try {
      if (action.type === 'readJobs') return { action, result: 'done', jobs: await readJobs(caches, action.member) };
      const done = stillWanted() && (await attempt(caches, action, stillWanted));
      return { action, result: done ? 'done' : 'outdated' };
    } catch (error) {
      return { action, result: 'failed', cause: messageOf(error) };
    }
  });
}

async function attempt(caches: NamespaceCache, action: Write, stillWanted: () => boolean): Promise<boolean> {
  try {
    return await perform(caches, action, stillWanted);
  } catch (error) {
    if (!isOutdated(error)) throw error;
    // Without waiting for the watch, so that the next step decides on what is there now.
    const subject = subjectOf(action);
    const present = await ('member' in action ? caches.applications : caches.sets).read(subject.name);
    if (present?.metadata.resourceVersion === subject.resourceVersion) throw error;
    return false;
  }
}

async function perform(caches: NamespaceCache, action: Write, stillWanted: () => boolean): Promise<boolean> {
  const { applications, sets } = caches;
  switch (action.type) {
    case 'operate':
      return operate(caches, action, stillWanted);
    case 'refresh':
      await applications.patch(action.member.name, annotate(action.member, REFRESH, action.value));
      return true;
    case 'refreshSet':
      return refreshSet(caches, action.set, action.value);
    case 'hydrate':
      await applications.patch(
        action.member.name,
        annotate(action.member, HYDRATE, action.member.hydration?.request ?? 'hard'),
      );
      return true;
    case 'updateCache':
      await caches.watchProof.catchUp(() => (stillWanted() ? caches.membersOf(action.sets) : []));
      await pLimit(REQUESTS_AT_ONCE).map(action.sets, (name) => sets.read(name));
      await caches.clusters?.listIfUnknown(caches.membersOf(action.sets));
      return true;
    case 'terminate':
      await applications.patch(action.member.name, {
        metadata: { resourceVersion: action.member.resourceVersion },
        status: { operationState: { phase: 'Terminating' } },
      });
      return true;
    case 'withdraw':
      await applications.patch(action.member.name, {
        metadata: { resourceVersion: action.member.resourceVersion },
        operation: null,
      });
      return true;
    case 'tidy':
      // Argo CD merges this record into an operation that someone writes with kubectl, which would then sync only these.
      await applications.patch(action.member.name, {
        metadata: { resourceVersion: action.member.resourceVersion },
        status: { operationState: { operation: { sync: { resources: null, syncOptions: null } } } },
      });
      return true;
  }
}

/** One commit can make every lane ask at the same moment, and all but one would meet a conflict. */
async function refreshSet({ sets, setRefreshes }: NamespaceCache, set: Identity, value = 'true'): Promise<boolean> {
  const underWay = setRefreshes.get(set.uid);
  if (underWay) return underWay.then(() => false);
  const write = sets.patch(set.name, annotate(set, SET_REFRESH, value)).finally(() => setRefreshes.delete(set.uid));
  setRefreshes.set(
    set.uid,
    write.catch(() => undefined),
  );
  await write;
  return true;
}

/** The right to list Events is optional. */
async function readJobs({ applications, cluster }: NamespaceCache, { name, drift }: Member): Promise<JobOutcome> {
  const { unwatched } = drift.jobs;
  const list = (namespace: string): Promise<Listing<KubeEvent>> => cluster.list('Event', namespace, (event) => event);
  try {
    const listings = await Promise.all([...new Set(unwatched.map(namespaceOfJob))].map(list));
    const application = await applications.read(name);
    return application
      ? outcomeOfJobs(
          application,
          unwatched,
          listings.flatMap(({ items }) => items),
        )
      : 'unknown';
  } catch (error) {
    if (error instanceof ClusterError && error.status === 403) return 'unknown';
    throw error;
  }
}

function annotate({ resourceVersion }: Identity, key: string, value: string): Patch {
  return { metadata: { resourceVersion, annotations: { [key]: value } } };
}

/**
 * The step decided on one version of the Application, whose spec is the frozen one and which has no operation. The
 * write lands on that version or not at all. It is a JSON patch because a merge patch would drop the nulls in Helm
 * values, and it clears the last result because Argo CD would merge that result's fields into our operation.
 */
async function operate(
  { applications }: NamespaceCache,
  action: OperateAction,
  stillWanted: () => boolean,
): Promise<boolean> {
  const { name, resourceVersion } = action.member;
  const application = await applications.read(name);
  if (application?.metadata.resourceVersion !== resourceVersion || !stillWanted()) return false;
  await applications.patch(name, [
    { op: 'replace', path: '/metadata/resourceVersion', value: resourceVersion },
    { op: 'add', path: '/operation', value: operationRequest(application.spec ?? {}, action, application.status) },
    { op: 'add', path: '/status/operationState', value: null },
  ]);
  return true;
}
