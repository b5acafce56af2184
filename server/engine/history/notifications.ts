import { listed } from '../../common/text';
import { shownPins } from '../model/pins';
import { hasEnded, isFrozen, type FrozenRollout, type Phase, type Rollout } from '../model/rollout';

/** The body of a POST to each endpoint in `notify`. A Slack-style incoming webhook shows `text`. */
export interface Notification {
  event: 'started' | 'waitingForApproval' | 'failed' | 'rolledBack' | 'succeeded';
  text: string;
  namespace: string;
  set: string;
  rollout: string;
}

const ENDINGS: Partial<Record<Phase, [Notification['event'], string]>> = {
  Succeeded: ['succeeded', 'has ended'],
  Failed: ['failed', 'has failed'],
  RolledBack: ['rolledBack', 'has ended'],
};

/** A rollout counts as started once it is frozen: before that it may yet turn out to have nothing new. */
export function notificationsBetween(
  previous: Rollout | undefined,
  after: Rollout,
  { namespace, name: set }: { namespace: string; name: string },
): Notification[] {
  const before = previous?.name === after.name ? previous : undefined;
  const notifications: Notification[] = [];
  const add = (event: Notification['event'], news: string): void => {
    notifications.push({
      event,
      text: `${namespace}/${set}: ${after.name} ${news}`,
      namespace,
      set,
      rollout: after.name,
    });
  };
  if (isFrozen(after) && !before?.plan) add('started', `has started ${changeOf(after)}. ${after.trigger.message}`);
  if (after.askedApproval !== before?.askedApproval) {
    add('waitingForApproval', `needs an approval. ${after.reason.message}`);
  }
  const ending = ENDINGS[after.phase];
  if (ending && !(before && hasEnded(before))) add(ending[0], `${ending[1]}. ${after.reason.message}`);
  return notifications;
}

function changeOf({ plan }: FrozenRollout): string {
  if (plan.undoes !== undefined) return `to roll back ${plan.undoes}`;
  const revisions = shownPins(plan.pins).map(({ revision }) => revision.replace(/^([0-9a-f]{7})[0-9a-f]{33,}$/, '$1'));
  return revisions.length > 0 ? `at ${listed([...new Set(revisions)])}` : 'with every Application set aside';
}
