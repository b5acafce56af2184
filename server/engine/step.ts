import type { Action, ActionResult } from './model/actions';
import type { CheckRequest } from './model/check-request';
import { managementOf } from './model/management';
import { opened, requested } from './model/open';
import { isStopped, obeyingPause, type ScopeChange } from './model/pause';
import { ended, hasEnded, isFrozen, isIntervention, isManual, isRollback, type Rollout } from './model/rollout';
import type { Snapshot } from './model/snapshot';
import { StepOutput } from './model/step-output';
import { carryOver, type Transient } from './model/transient';
import { askable } from './prepare/await-dependencies';
import { notice } from './prepare/notice';
import { prepare } from './prepare/prepare';
import { unsettle } from './prepare/settle';
import { findLostSet, findMoving } from './relations/groups';
import { freezeRollback } from './rollback/plan';
import { withPauseAtEnd, withRollbackOnFailure } from './rollback/request';
import { stepRollout, type Report } from './run/run';
import { confirmRefreshes } from './sync/refresh';
import { tendOperations } from './upkeep/own-operations';
import { heal } from './upkeep/self-heal';

export interface Step {
  /** The record to store before any action is carried out. Absent if no rollout is open, or to be opened. */
  rollout?: Rollout;
  actions: Action[];
  /** Questions to checks, by key. Their answers come back in a later snapshot. */
  checkRequests?: ReadonlyMap<string, CheckRequest>;
  /** To be written once the record is stored. */
  scope?: ScopeChange;
  /** When to step again even if nothing happens; Infinity for never. */
  wakeAt: number;
  transient: Transient;
  report?: Report;
  /** Something was put off for the rate limit. */
  isThrottled?: boolean;
}

/** Decides what to do next for one lane. `results` say what came of the last step's actions. */
export function step(snapshot: Snapshot, transient: Transient, results: readonly ActionResult[]): Step {
  const { latest, now } = snapshot;
  const open = latest && !hasEnded(latest) ? latest : undefined;
  const output = new StepOutput(carryOver(transient, results, open?.uid ?? '', now), now, snapshot.allowance);
  confirmRefreshes(output, askable(snapshot));

  const { rollout, report } = open ? carryOn(output, snapshot, open) : maybeOpen(output, snapshot);
  if (rollout && (!open || hasEnded(rollout))) {
    // A rollout opens or ends. That is stored before anything else is decided.
    const stored = isRollback(rollout)
      ? withPauseAtEnd(snapshot, rollout)
      : { rollout: withRollbackOnFailure(snapshot, rollout) };
    return { ...stored, actions: [], wakeAt: now, transient: output.transient };
  }
  if (!rollout?.failure) heal(output, snapshot);
  tendOperations(output, snapshot);
  const { actions, checkRequests, wakeAt, isThrottled } = output;
  return { rollout, report, actions, checkRequests, wakeAt, isThrottled, transient: output.transient };
}

function carryOn(output: StepOutput, snapshot: Snapshot, open: Rollout): Pick<Step, 'rollout' | 'report'> {
  // Once frozen, the rollout no longer needs this copy of every member.
  if (isFrozen(open)) output.transient.settled = undefined;
  // Once the pause from before a rollback or a promotion is lifted, any other is a later one.
  const present = snapshot.paused ? open : obeyingPause(open, 'request');
  const terms = isIntervention(open) ? forIntervention(snapshot, open) : snapshot;
  const rollout = freezeOrEnd(output, terms, present);
  if (hasEnded(rollout) || !isFrozen(rollout)) return { rollout };
  const lost = isRollback(rollout) ? undefined : findLostSet(snapshot, rollout);
  if (lost) return { rollout: ended(rollout, 'Superseded', lost, snapshot.now) };
  const { rollout: next, ...report } = stepRollout(output, terms, rollout);
  return { rollout: next, report };
}

function forIntervention(snapshot: Snapshot, rollout: Rollout): Snapshot {
  const closedWindow: Snapshot['closedWindow'] = (member) => snapshot.closedWindow(member, isManual(rollout));
  return { ...snapshot, paused: isStopped(snapshot), closedWindow };
}

/** Brings the rollout as near to a frozen plan as the annotations allow. */
function freezeOrEnd(output: StepOutput, snapshot: Snapshot, open: Rollout): Rollout {
  const management = managementOf(snapshot);
  if (management.is === 'unmanaged') return ended(open, 'Aborted', management.reason, snapshot.now);
  if (isFrozen(open)) return open;
  if (isRollback(open)) return freezeRollback(snapshot, open);
  if (management.is === 'managed') return prepare(output, snapshot, management, open);
  // Once the configuration is mended, a rollout opens again by itself. One that a person asked for would not.
  if (!open.request || open.next) return ended(open, 'Aborted', management.reason, snapshot.now);
  unsettle(output);
  return { ...open, phase: 'Preparing', reason: management.reason };
}

function maybeOpen(output: StepOutput, snapshot: Snapshot): Pick<Step, 'rollout' | 'report'> {
  const management = managementOf(snapshot);
  const { latest, paused } = snapshot;
  if (management.is === 'invalid' && latest?.next?.undo) return { rollout: requested(snapshot, latest.next) };
  if (management.is !== 'managed') return {};
  // Even during a pause, so that what was asked for can be seen and aborted.
  if (latest?.next) return { rollout: requested(snapshot, latest.next) };
  if (paused || findMoving(snapshot)) return {};
  const trigger = notice(output, snapshot, management.plan, management.policy);
  if (!trigger) return {};
  if (management.policy.mode === 'manual') return { report: { notes: new Map(), newerChange: true } };
  return { rollout: opened(snapshot, trigger) };
}
