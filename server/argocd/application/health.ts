import { excerpt } from '../../common/text';
import type { Application, Health, ResourceStatus } from '../objects';
import { summarise } from '../resources';
import { isJob } from './comparison';

const LONGEST_MESSAGE = 300;

/** Argo CD judges none of these kinds, unless it is given a check of its own for one. */
const UNJUDGED_GROUPS = /^(|rbac\.authorization\.k8s\.io|policy|networking\.k8s\.io)$/;
const JUDGED_KINDS = ['Pod', 'PersistentVolumeClaim'];
/** These are Progressing until they have an address, and are never Degraded. */
const ADDRESSED_KINDS = ['Service', 'Ingress'];

/**
 * Where the Application's health comes from, to follow that word in a sentence. Since 3.0, Argo CD writes each
 * resource's health into the Application only under `controller.resource.health.persist`. Without that, all that can be
 * known is which resources have a health at all.
 */
export function whereUnhealthy({ status }: Application, health: Health): string | undefined {
  if (health === 'Healthy' || health === 'Unknown') return undefined;
  const resources = (status?.resources ?? []).filter(({ hook }) => !hook);
  if (health === 'Missing') return whereMissing(resources);
  const [first, ...others] = resources.filter((resource) => resource.health?.status === health);
  if (first) {
    const message = excerpt(first.health?.message ?? '', LONGEST_MESSAGE);
    const more = others.length > 0 ? `; also ${summarise(others).names}` : '';
    return ` (${summarise([first]).names}${message && `: ${message}`}${more})`;
  }
  const suspects = resources.filter((resource) => !resource.health && mayBe(resource, health));
  if (suspects.length === 0) return undefined;
  return ` (probably ${suspects.length > 1 ? 'one of ' : ''}${summarise(suspects).names})`;
}

/** Missing also hides what is still Progressing, so it cannot be taken for Healthy. */
function whereMissing(resources: readonly ResourceStatus[]): string | undefined {
  const absent = resources.filter(({ status, requiresPruning }) => status === 'OutOfSync' && !requiresPruning);
  if (absent.length === 0 || absent.length === resources.length || !absent.every(isJob)) return undefined;
  return ` (${summarise(absent).names}: before 3.4, Argo CD counts a Job that its TTL has removed. Make it a hook, or take the TTL off)`;
}

function mayBe({ group = '', kind = '' }: ResourceStatus, health: Health): boolean {
  if (ADDRESSED_KINDS.includes(kind) && UNJUDGED_GROUPS.test(group)) return health === 'Progressing';
  return !UNJUDGED_GROUPS.test(group) || JUDGED_KINDS.includes(kind);
}
