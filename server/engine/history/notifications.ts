import type { ReasonCode } from '../../contract/reasons';
import { askedOf } from '../gates/objections';
import { revisionsOf } from '../model/pins';
import { hasEnded, isFrozen, type FrozenRollout, type Phase, type Rollout } from '../model/rollout';

/** The body of a POST to each endpoint in `notify`. A Slack-style incoming webhook shows `text`. */
export interface Notification {
  event:
    'started' | 'waitingForApproval' | 'waiting' | 'failed' | 'rolledBack' | 'succeeded' | 'incomplete' | 'promoted';
  text: string;
  namespace: string;
  set: string;
  /** Absent unless the rollout is of a named lane. */
  lane?: string;
  rollout: string;
}

const ENDINGS: Partial<Record<Phase, [Notification['event'], string]>> = {
  Succeeded: ['succeeded', 'has ended'],
  Incomplete: ['incomplete', 'has ended'],
  Failed: ['failed', 'has failed'],
  Promoted: ['promoted', 'has ended'],
  RolledBack: ['rolledBack', 'has ended'],
};

/** The waits that tell of no failure, and that only a person ends, but not by an approval. */
const NEEDS_PERSON: readonly ReasonCode[] = ['NothingProved', 'SyncedByOthers', 'Unmatched', 'WavePaused'];

/** A rollout counts as started once it is frozen: before that it may yet turn out to have nothing new. */
export function notificationsBetween(
  previous: Rollout | undefined,
  after: Rollout,
  { namespace, name: set, lane }: { namespace: string; name: string; lane?: string },
): Notification[] {
  const before = previous?.name === after.name ? previous : undefined;
  const notifications: Notification[] = [];
  const add = (event: Notification['event'], news: string): void => {
    notifications.push({
      event,
      text: `${namespace}/${set}: ${after.name} ${news}`,
      namespace,
      set,
      ...(lane && { lane }),
      rollout: after.name,
    });
  };
  if (isFrozen(after) && !before?.plan) add('started', `has started ${changeOf(after)}. ${after.trigger.message}`);
  const { code, message } = after.reason;
  const isNewWait = after.phase === 'Waiting' && (before?.phase !== 'Waiting' || before.reason.code !== code);
  if (after.askedApproval !== before?.askedApproval || (isNewWait && isFrozen(after) && askedOf(after))) {
    add('waitingForApproval', `needs an approval. ${message}`);
  } else if (isNewWait && NEEDS_PERSON.includes(code)) {
    add('waiting', `needs a person. ${message}`);
  }
  const ending = ENDINGS[after.phase];
  if (ending && !(before && hasEnded(before))) add(ending[0], `${ending[1]}. ${after.reason.message}`);
  return notifications;
}

function changeOf({ plan }: FrozenRollout): string {
  if (plan.undoes !== undefined) return `to roll back ${plan.undoes}`;
  if (plan.catchesUpAfter !== undefined) return `to bring some of its wave up to ${revisionsOf(plan)}`;
  const promoted = plan.waves.find(({ weight }) => weight === plan.promotes?.weight);
  if (promoted) return `to promote ${revisionsOf(plan)} to ${promoted.name}, past its gates`;
  return plan.pins.length > 0 ? `at ${revisionsOf(plan)}` : 'with every Application set aside';
}
