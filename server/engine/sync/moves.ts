import { markOf } from '../../argocd/application/operation';
import type { Order } from '../../argocd/application/operation-request';
import type { StepOutput } from '../model/step-output';
import { recheckOf, type Move } from './assess';
import { isUnderWay, update, type MemberRun } from './member-run';
import { followHealth, nudgeIfStuck, recheckOutage, requestRefresh } from './refresh';
import { isOurs } from './track';

/** Argo CD compares by itself straight after a sync. Only if that leaves a difference do we ask again. */
const RECHECK_AFTER = 2_000;
const WINDOW_NUDGE_AFTER = 1_000;

/** Turns a move into actions. False if the member has to queue behind other examinations. */
export function make(output: StepOutput, run: MemberRun, move: Move, rolloutName: string): boolean {
  const { member } = run;
  switch (move) {
    case 'refresh':
      return requestRefresh(output, member, isUnderWay(run) ? 'now' : 'queued');
    case 'probe':
      if (!output.takeExamination()) return false;
      operate(output, run, move, false, rolloutName);
      return true;
    case 'prune':
      operate(output, run, move, true, rolloutName);
      return true;
    case 'recheck':
      return !output.takeRetry(recheckOf(member), '', RECHECK_AFTER) || requestRefresh(output, member, 'now');
    case 'outage':
      recheckOutage(output, member);
      return true;
    case 'health':
      followHealth(output, member);
      return true;
    case 'nudge': {
      const blocked = member.operation?.heldBy === 'window';
      nudgeIfStuck(output, member, markOf(member.operation), blocked ? WINDOW_NUDGE_AFTER : undefined);
      return true;
    }
    case 'terminate':
    case 'readJobs':
      output.add({ type: move, member });
      return true;
  }
}

/** Takes a slot, or keeps the one it has, and sends the sync. The controller stores the claim before it sends. */
export function claim(output: StepOutput, run: MemberRun, prune: Order['prune'], rolloutName: string): void {
  const { member } = run;
  run.claim = { member: run.index, resourceVersion: member.resourceVersion, replaces: markOf(member.operation) };
  update(run, { state: 'syncing', synced: true });
  const { wereOutOfSync } = output.transient;
  const { current, status, revisions } = member.comparison;
  if (current && status === 'OutOfSync') wereOutOfSync.set(member.uid, revisions);
  else wereOutOfSync.delete(member.uid);
  operate(output, run, 'sync', prune, rolloutName);
}

const TITLES = { sync: 'Sync', prune: 'Pruning', probe: 'Check for edits' } as const;

function operate(
  output: StepOutput,
  run: MemberRun,
  purpose: keyof typeof TITLES,
  prune: Order['prune'],
  rolloutName: string,
): void {
  const { member, pins, rollout, wave, isManual } = run;
  // Repeats are numbered so that each has a mark of its own, even within one second.
  const last = isOurs(run, member.operation) ? member.operation?.id : undefined;
  const id = { rollout, member: member.uid, purpose, attempt: last?.purpose === purpose ? last.attempt + 1 : 1 };
  const description = `${TITLES[purpose]} for ${wave.name} of the ${run.undoing ? 'rollback' : 'rollout'} ${rolloutName}`;
  const pastSources = run.undoing ? run.frozen.sources : undefined;
  const onlyOutOfSync = run.progress.runsHooks;
  output.add({ type: 'operate', member, id, pins, pastSources, prune, onlyOutOfSync, isManual, description });
}
