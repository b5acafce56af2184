import type { ActionName } from '../../../server/contract/commands';
import type { DeedView, PastRolloutView } from '../../../server/contract/history';

const DONE: Partial<Record<ActionName, string>> = {
  start: 'started a rollout',
  approve: 'approved',
  pause: 'paused the set',
  resume: 'resumed the set',
  abort: 'aborted the rollout',
  retry: 'retried the rollout',
  skip: 'skipped',
  hold: 'held',
  release: 'released',
  rollback: 'asked for a rollback',
};

const DONE_TO_A_ROLLBACK: typeof DONE = {
  abort: 'aborted the rollback',
  retry: 'continued the rollback',
  rollback: 'continued the rollback',
};

/** What follows the name of who did it. `rollout` is the one that it bore on, if that is still kept. */
export function auditPhrase({ action, application, wave, accept }: DeedView, rollout?: PastRolloutView): string {
  const done = (rollout?.undoes !== undefined && DONE_TO_A_ROLLBACK[action]) || (DONE[action] ?? action);
  if (action === 'approve')
    return `${done} ${rollout?.waves.find(({ weight }) => weight === wave)?.name ?? 'a wave'}${accept ? `, accepting ${accept}` : ''}`;
  if (['skip', 'hold', 'release'].includes(action)) return `${done} ${application ?? 'an Application'}`;
  return done;
}
