import { reason } from '../../contract/reasons';
import { isPast, type Moment } from '../model/deadline';
import type { Snapshot } from '../model/snapshot';
import type { Assessment } from './assess';
import { showsPins } from './evidence';
import type { MemberRun } from './member-run';
import { probeOutcome } from './probe';
import { heldByWindow } from './window';

/**
 * Unless status shows that a member runs the pins, its health may be that of another version: one that someone has put
 * back, or that Argo CD's cache still holds. Only a probe tells.
 */

/**
 * For a Healthy member. The last wave proves nothing to another, and an edit there may be an emergency's. So it is spared,
 * unless it bakes, which ends with a probe anyway.
 */
export function assessHiddenEdit(moment: Moment, snapshot: Snapshot, run: MemberRun): Assessment | undefined {
  const { member, progress } = run;
  const isSpared = run.isInLastWave && run.wave.bake === 0;
  if (!progress.applied || progress.runsHooks || run.undoing || isSpared) return undefined;
  const probe = probeOutcome(moment, run);
  if (probe?.is === 'edited') return { is: 'failed', reason: probe.reason };
  if (probe?.is === 'clean' || showsPins(moment, run) || !member.comparison.isProbeable) return undefined;
  if (!probe)
    return heldByWindow(snapshot, run) ?? { is: 'working', reason: reason('Probing', member.name), move: 'probe' };
  const wait = { is: probe.isOutage ? 'held' : 'working', reason: probe.reason, wake: probe.againAt } as const;
  return isPast(moment, probe.againAt) ? (heldByWindow(snapshot, run) ?? { ...wait, move: 'probe' }) : wait;
}
