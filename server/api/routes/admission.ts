import type { IncomingMessage } from 'node:http';
import type { Application } from '../../argocd/objects';
import type { SetRef } from '../../controller/controller';
import { ClusterError, type Cluster, type Ref } from '../../kube/cluster';
import type { Caller } from '../access/caller';
import { withRemarkOnGroups } from '../access/denial';
import type { PolicyWatch } from '../access/policy-watch';
import { rightsOf, type Rights } from '../access/rights';
import { Standing } from '../access/standing';
import { laneNotFound } from '../addressing';
import type { Backend } from '../backend';
import { callerOf, checkedApplication } from './caller';
import { Refusal } from './refusal';

export interface Sources {
  controller: Pick<
    Backend,
    | 'isReady'
    | 'managedScopes'
    | 'view'
    | 'edition'
    | 'members'
    | 'related'
    | 'neighbours'
    | 'look'
    | 'history'
    | 'setting'
    | 'command'
    | 'inspect'
  >;
  cluster: Pick<Cluster, 'get'>;
  policy: Pick<PolicyWatch, 'current'>;
  argocdNamespace: string;
}

/** Who is asking, and what the policy of this moment allows them. */
export function authenticate(sources: Sources, request: IncomingMessage): { caller: Caller; rights: Rights } {
  const { argocdNamespace } = sources;
  const policy = sources.policy.current();
  if ('unreadable' in policy) {
    throw new Refusal('policy-unreadable', `Argo CD's RBAC policy cannot be read. ${policy.unreadable}`);
  }
  if ((request.headers['argocd-namespace'] ?? argocdNamespace) !== argocdNamespace) {
    throw new Refusal(
      'policy-unreadable',
      `The backend reads the RBAC policy in the namespace ${argocdNamespace}, and this Argo CD is in another. Correct --argocd-namespace.`,
    );
  }
  const caller = callerOf(request, policy);
  return { caller, rights: rightsOf(policy, caller) };
}

export interface Received {
  named: Ref;
  rights: Rights;
}

/** What is asked of any request, whichever set it is about. */
export function receive(sources: Sources, request: IncomingMessage): Received {
  const named = checkedApplication(request);
  if (!sources.controller.isReady()) {
    throw new Refusal('not-ready', 'The backend is starting, or has lost its connection to the Kubernetes API.');
  }
  return { named, rights: authenticate(sources, request).rights };
}

/**
 * Admits a caller by their standing, or for a parent that the request names, which may be in another namespace. Anyone
 * else is refused in words that do not depend on the set, or on whether there is one.
 */
export async function admit(
  { controller, cluster }: Sources,
  { named, rights }: Received,
  set: SetRef,
): Promise<Standing> {
  const view = controller.view(set) ?? controller.view({ ...set, lane: undefined });
  const standing = view && new Standing(rights, view, controller.members(set), controller.related(set));
  if (!standing?.isAdmitted) requireParent(rights, named, await readApplication(cluster, named), set);
  if (!standing) throw new Refusal('set-not-found', `The backend sees no ApplicationSet ${set.namespace}/${set.name}.`);
  if (standing.view.lane !== set.lane || !standing.seesLane(set.lane))
    throw new Refusal('lane-not-found', laneNotFound().message);
  return standing;
}

function requireParent(rights: Rights, named: Ref, application: Application | undefined, set: Ref): void {
  const name = `${named.namespace}/${named.name}`;
  // Argo CD's proxy has checked this too, but as if the Application were in Argo CD's own namespace.
  if (application && !rights.may('get', { ...named, project: application.spec?.project || 'default' })) {
    const denial = `You need the get permission on an Application of the set or on its parent, and lack it on ${name}.`;
    throw new Refusal('permission-denied', withRemarkOnGroups(denial, rights));
  }
  if (!listsSet(application, set)) {
    throw new Refusal(
      'application-refused',
      `The Application ${name} neither belongs to that ApplicationSet nor is its parent, in the namespaces that the backend serves.`,
    );
  }
}

async function readApplication(cluster: Sources['cluster'], application: Ref): Promise<Application | undefined> {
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
