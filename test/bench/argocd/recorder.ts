import { REFRESH, SET_REFRESH } from '../../../server/argocd/objects';
import { ARGO, NAMESPACE } from '../../support/real/argocd';
import { readDeployment } from '../../support/real/kubelet';
import { WAVES } from '../../support/real/sets';
import type { Watches } from '../../support/real/watch';
import { WORKLOADS } from './fleet';
import type { Moment, Timeline } from './timeline';

/** The field manager of the refreshes that stand for a webhook's, which are no contender's doing. */
export const WEBHOOK = 'webhook';

export const DEPLOYMENTS = `/apis/apps/v1/namespaces/${WORKLOADS}/deployments`;
const PLAN_CHUNKS = `/apis/apps/v1/namespaces/${NAMESPACE}/controllerrevisions`;

/** Fills the timeline from watches, and returns the newest version of each object, by name. */
export async function record(watches: Watches, timeline: Timeline) {
  async function follow(path: string, read: (object, before) => Omit<Moment, 'at' | 'name'>[]) {
    const objects = new Map();
    await watches.watch(path, (object, deleted) => {
      const { name } = object.metadata;
      if (deleted) return void objects.delete(name);
      const facts = read(object, objects.get(name));
      objects.set(name, object);
      for (const fact of facts.filter(Boolean)) timeline.add({ name, ...fact });
    });
    return objects;
  }

  await follow(DEPLOYMENTS, deploymentFacts);
  await follow(`${WAVES}/wavescopes`, ownWrite);
  await follow(PLAN_CHUNKS, ownWrite);
  return {
    applications: await follow(`${ARGO}/applications`, applicationFacts),
    sets: await follow(`${ARGO}/applicationsets`, setWrite),
    lanes: await follow(`${WAVES}/wavelanes`, ownWrite),
    rollouts: await follow(`${WAVES}/waverollouts`, ownWrite),
  };
}

function applicationFacts(application, before) {
  const { operation, metadata } = application;
  const isRequested = operation && JSON.stringify(operation) !== JSON.stringify(before?.operation);
  const isRefreshed = refreshOf(application) && refreshOf(application) !== refreshOf(before);
  const isWebhook = metadata.managedFields.some(({ manager }) => manager === WEBHOOK);
  return [
    isRequested && { what: 'sync' },
    isRefreshed && !isWebhook && { what: 'refresh' },
    statusOf(application) !== statusOf(before) && { what: 'status', detail: statusOf(application) },
  ];
}

const refreshOf = (application) => application?.metadata.annotations?.[REFRESH];

function statusOf(application): string {
  const { sync, health, operationState } = application?.status ?? {};
  const words = [sync?.status, sync?.revision?.slice(0, 7), health?.status, operationState?.phase];
  return [...words, refreshOf(application) && 'refreshing'].filter(Boolean).join(' ');
}

function deploymentFacts(deployment, before) {
  const { version, health } = readDeployment(deployment);
  return [
    deployment.metadata.generation !== before?.metadata.generation && { what: 'applied', detail: version },
    health === 'Healthy' && { what: 'ready', detail: version },
  ];
}

const sizeOf = (object) => Buffer.byteLength(JSON.stringify(object));

function setWrite(set) {
  return [{ what: 'set write', bytes: sizeOf(set), detail: set.metadata.annotations?.[SET_REFRESH] && 'refreshing' }];
}

function ownWrite(object) {
  const { phase, message } = object.status ?? {};
  return [
    { what: 'own write', bytes: sizeOf(object), detail: [object.kind, phase, message].filter(Boolean).join(' ') },
  ];
}
