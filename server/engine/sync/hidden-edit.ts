import { markOf, type Operation } from '../../argocd/application/operation';
import { reason, type Reason } from '../../contract/reasons';
import { after, isPast, timerOf, type Moment } from '../model/deadline';
import type { Assessment } from './assess';
import { isComparedAtPins } from './evidence';
import type { MemberRun } from './member-run';
import { pauseAfterOutage } from './refresh';
import { isOurs } from './track';

/**
 * An edit does not show in a resource that differs from a newer commit anyway, nor if that does not render. So
 * the health may be that of a version that someone has put back. Only a probe tells.
 */

export function ourProbe(run: MemberRun): Operation | undefined {
  const { operation } = run.member;
  return operation?.id?.purpose === 'probe' && isOurs(run, operation) ? operation : undefined;
}

export function whyProbeFailed(name: string, { isOutage, message }: Operation): Reason {
  return reason(isOutage ? 'SourceUnavailable' : 'ProbeFailed', name, message);
}

/** For a Healthy member. A bake ends with a probe of its own, and the last wave proves nothing to another. */
export function assessHiddenEdit(moment: Moment, run: MemberRun): Assessment | undefined {
  const { member, progress, wave } = run;
  const { uid, name, comparison } = member;
  if (!progress.applied || progress.runsHooks || run.undoing || run.isInLastWave || wave.bake > 0) return undefined;
  const probe = ourProbe(run);
  if (probe?.phase === 'Succeeded') {
    const { count, names } = probe.applied;
    return count > 0 ? { is: 'failed', reason: reason('EditedInBake', name, names) } : undefined;
  }
  const mayHide = !isComparedAtPins(run) && (comparison.differing.count > 0 || comparison.error !== undefined);
  if (!mayHide || !comparison.isProbeable) return undefined;
  if (!probe) return { is: 'working', reason: reason('Probing', name), move: 'probe' };
  const wake = after(timerOf(moment, `probe again ${uid}`, markOf(probe)), pauseAfterOutage(probe.id?.attempt));
  const move = isPast(moment, wake) ? 'probe' : undefined;
  return { is: probe.isOutage ? 'held' : 'working', reason: whyProbeFailed(name, probe), wake, move };
}
