import { excerpt } from '../../common/text';
import { SKIP_RECONCILE, type Application } from '../objects';

const APPROVED = 'argocd.argoproj.io/deletion-approved';

/** Of an Application that is being deleted. */
export interface Teardown {
  /** In milliseconds since the epoch. */
  since: number;
  /** What keeps it, for people, if that is more than Argo CD deleting its resources. No decision rests on it. */
  obstacle?: string;
}

export function teardownOf(application: Application, skipsReconcile: boolean): Teardown | undefined {
  const { deletionTimestamp } = application.metadata;
  if (!deletionTimestamp) return undefined;
  const since = Date.parse(deletionTimestamp);
  return { since, obstacle: obstacleOf(application, since, skipsReconcile) };
}

/** In the order in which Argo CD meets them. */
function obstacleOf(
  { metadata, operation, status }: Application,
  since: number,
  isSkipped: boolean,
): string | undefined {
  const { finalizers = [], annotations = {} } = metadata;
  const ofArgocd = finalizers.filter((finalizer) => finalizer.includes('.argocd.argoproj.io'));
  if (ofArgocd.length === 0) return `It has the finalizer ${excerpt(finalizers.join(', '))}.`;
  if (isSkipped) return `Argo CD ignores it, because of the annotation ${SKIP_RECONCILE}.`;
  if (operation) return 'Argo CD first finishes its sync. Terminate that if it cannot end.';
  const error = status?.conditions?.find(({ type }) => type === 'DeletionError');
  if (error) return `Argo CD reports: ${excerpt(error.message ?? error.type)}`;
  if (ofArgocd.some((finalizer) => /^pre-delete-[^/]*$/.test(finalizer))) return 'Its PreDelete hooks are running.';
  if (!ofArgocd.some((finalizer) => finalizer.startsWith('resources-'))) return 'Its delete hooks are finishing.';
  const isApproved = Date.parse(annotations[APPROVED] ?? '') >= since;
  const needsApproval = status?.resources?.some((resource) => resource.requiresDeletionConfirmation);
  return needsApproval && !isApproved ? 'Someone has to confirm the deletion of its resources in Argo CD.' : undefined;
}
