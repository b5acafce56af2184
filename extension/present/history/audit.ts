import type { ActionName } from '../../../server/contract/commands';
import type { DeedView, PastRolloutView } from '../../../server/contract/history';
import type { SetView } from '../../../server/contract/set-view';
import { shortRevision } from '../format';
import { lanePhrase } from '../lane-names';

/** What a history is of. */
export type HistoryScope = Pick<SetView, 'waves' | 'lane' | 'lanes'>;

const DONE: Partial<Record<ActionName, string>> = {
  start: 'started a rollout',
  approve: 'approved',
  pause: 'paused',
  resume: 'resumed',
  abort: 'aborted the rollout',
  retry: 'retried the rollout',
  skip: 'skipped',
  hold: 'held',
  release: 'released',
  rollback: 'asked for a rollback',
  promote: 'promoted',
  reject: 'rejected the rollout',
};

const DONE_TO_A_ROLLBACK: typeof DONE = {
  abort: 'aborted the rollback',
  retry: 'continued the rollback',
  rollback: 'continued the rollback',
};

const DONE_TO_A_PROMOTION: typeof DONE = { abort: 'aborted the promotion', retry: 'retried the promotion' };

const DONE_TO_A_CATCH_UP: typeof DONE = {
  approve: 'approved the catch-up in',
  abort: 'aborted the catch-up',
  reject: 'rejected the catch-up',
};

/** What follows the name of who did it. `rollout` is the one that it bore on, if that is still kept. */
export function auditPhrase(deed: DeedView, rollout: PastRolloutView | undefined, scope: HistoryScope): string {
  const { action, application, lane, wave: weight, revision, accept } = deed;
  const done = verbOf(action, rollout);
  const all = scope.lanes || scope.lane !== undefined ? 'all lanes' : undefined;
  const where = lane !== undefined && scope.lane === undefined ? ` in ${lanePhrase(lane)}` : '';
  const wave =
    deed.waveName ?? [...(rollout?.waves ?? []), ...scope.waves].find((each) => each.weight === weight)?.name;

  if (action === 'approve') return `${done} ${wave ?? 'a wave'}${where}${accept ? `, accepting ${accept}` : ''}`;
  if (action === 'reject') return `${done} before ${wave ?? 'a wave'}${where}`;
  if (action === 'promote') {
    const what = revision ? shortRevision(revision) : 'a change';
    return `${done} ${what} to ${wave ?? 'a wave'}${where}${revision ? ', pinning it there' : ''}`;
  }
  if (weight !== undefined)
    return `${done} ${wave ? `the wave ${wave}` : 'a wave'}${lane === undefined && all ? ` in ${all}` : where}`;
  if (action === 'pause' || action === 'resume')
    return `${done} ${lane === undefined ? (all ?? 'the set') : lanePhrase(lane)}`;
  if (['skip', 'hold', 'release'].includes(action)) return `${done} ${application ?? 'an Application'}${where}`;
  return done + where;
}

function verbOf(action: ActionName, rollout: PastRolloutView | undefined): string {
  if (rollout?.catchesUp) return DONE_TO_A_CATCH_UP[action] ?? DONE[action] ?? action;
  if (rollout?.undoes !== undefined) return DONE_TO_A_ROLLBACK[action] ?? DONE[action] ?? action;
  return (rollout?.promotes !== undefined && DONE_TO_A_PROMOTION[action]) || (DONE[action] ?? action);
}
