import type { V1Pod } from '@kubernetes/client-node';
import { excerpt, listed } from '../../../common/text';
import { fault, warning, type Check, type Remark } from './check';
import { ifKnown, known, NAME, type Facts } from './facts';
import { reinstall } from './fixes';
import { backendOf, backendSettings, findBackend } from './workloads';

export const BACKEND: Check = {
  name: 'backend',
  rules: [replicas, settings],
  passed: (facts) => `${readiness(facts).text}, and the settings are valid.`,
};

export const PERMISSIONS: Check = {
  name: 'permissions',
  rules: [needed, jobEvents, deletion],
  passed: (facts) =>
    `The backend may do all that it needs in ${backendSettings(facts).reach?.namespaces.join(', ') ?? ''}.`,
};

export const LEADER: Check = {
  name: 'leader',
  rules: [leader],
  passed: (facts) => `${known(facts.leader).holder ?? ''} leads.`,
};

function readiness(facts: Facts): { ready: number; wanted: number; text: string } {
  const { spec, status } = backendOf(facts).deployment;
  const [ready, wanted] = [status?.readyReplicas ?? 0, spec?.replicas ?? 1];
  return { ready, wanted, text: `${ready} of ${wanted} replicas ${ready === 1 ? 'is' : 'are'} ready` };
}

function* replicas(facts: Facts): Iterable<Remark> {
  const { namespace } = facts;
  const backend = findBackend(facts);
  if (!backend) {
    yield fault(
      `There is no Deployment ${NAME} in the namespace ${namespace}.`,
      "Install the backend as docs/install.md says, or give Argo CD's namespace with --namespace.",
    );
    return;
  }
  const { ready, wanted, text } = readiness(facts);
  if (wanted === 0) {
    yield fault(
      'The backend is scaled to zero.',
      `Scale it up:\nkubectl -n ${namespace} scale deployment/${NAME} --replicas 2`,
    );
    return;
  }
  // Old pods stay ready while those of an upgrade cannot start.
  const stuck = backend.deployment.status?.conditions?.find(
    ({ type, status }) =>
      (type === 'ReplicaFailure' && status === 'True') || (type === 'Progressing' && status === 'False'),
  );
  if (ready >= wanted && !stuck) return;
  const cause = ifKnown(facts.pods)?.map(troubleOf).find(Boolean) ?? stuck?.message;
  yield (ready === 0 ? fault : warning)(
    `${text}${stuck ? ', and the Deployment is stuck' : ''}.${cause ? ` ${excerpt(cause.replace(/\s+/g, ' ').trim())}` : ''}`,
    `If that lasts, the pods' Events have the cause:\nkubectl -n ${namespace} describe pods -l app.kubernetes.io/name=${NAME}`,
  );
}

/** A backend that refuses to start leaves its causes as the message of its termination. */
function troubleOf({ metadata, status }: V1Pod): string | undefined {
  const { state, lastState } = status?.containerStatuses?.find(({ ready }) => !ready) ?? {};
  const unscheduled = status?.conditions?.find(({ type, status }) => type === 'PodScheduled' && status === 'False');
  const cause = [state?.terminated, lastState?.terminated, state?.waiting, unscheduled].find(Boolean);
  return cause?.reason && [metadata?.name, cause.reason, cause.message].filter(Boolean).join(': ');
}

function* settings(facts: Facts): Iterable<Remark> {
  if (!findBackend(facts)) return;
  const fix = `Correct that in the Deployment ${NAME}, or in what it is made from.`;
  const { problems, reach } = backendSettings(facts);
  for (const problem of problems) yield fault(problem, fix);
  if (reach && reach.argocdNamespace !== facts.namespace) {
    yield fault(`WAVES_ARGOCD_NAMESPACE is ${reach.argocdNamespace}, and Argo CD is in ${facts.namespace}.`, fix);
  }
}

function* needed(facts: Facts): Iterable<Remark> {
  for (const { cause, fix } of known(facts.unmetPermissions)) yield fault(cause, reinstall(facts, fix));
}

function* jobEvents(facts: Facts): Iterable<Remark> {
  if (known(facts.mayListEvents)) return;
  yield warning(
    'The backend may not list Events, so it cannot learn how a Job has ended that its TTL removed.',
    'If your sets have such Jobs, install the component job-events.',
  );
}

function* deletion(facts: Facts): Iterable<Remark> {
  const sets = known(facts.undeletable);
  if (sets.length === 0) return;
  yield fault(
    `The backend may not delete the Applications of these sets with "deletion: reverse", so their deletion would wait: ${listed(sets)}.`,
    'Install the component reverse-deletion, and bind it in each of their namespaces: see docs/deletion.md.',
  );
}

function* leader(facts: Facts): Iterable<Remark> {
  const { holder, renewedAt = 'it took it', isRenewing } = known(facts.leader);
  if (holder && isRenewing) return;
  const cause = holder ? `${holder} has not renewed the Lease since ${renewedAt}` : 'No replica holds the Lease';
  yield fault(
    `${cause}, so no wave advances.`,
    `A replica leads only while it is ready. Its log has the cause:\nkubectl -n ${facts.namespace} logs deployment/${NAME}`,
  );
}
