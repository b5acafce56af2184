import { reason } from '../contract/reasons';
import { arrivalsIn } from './catch-up/arrivals';
import { openCatchUp } from './catch-up/open';
import { hasNewlyPinned } from './memory/pinned';
import type { Action, ActionResult } from './model/actions';
import type { CheckRequest } from './model/check-request';
import { managementOf } from './model/management';
import { opened, requested } from './model/open';
import { isStopped, obeyingPause, type ScopeChange } from './model/pause';
import { unsettledIn, withRollout, type Records } from './model/records';
import { ended, hasEnded, isFrozen, isIntervention, isManual, isRollback } from './model/rollout';
import type { FrozenRollout, Rollout } from './model/rollout';
import type { Snapshot } from './model/snapshot';
import type { StepOutput } from './model/step-output';
import type { Transient } from './model/transient';
import { notice } from './prepare/notice';
import { prepare } from './prepare/prepare';
import { unsettle } from './prepare/settle';
import { handOver, withReplaced } from './queue/hand-over';
import { findClearing, hasRoom, mayBeFollowed } from './queue/order';
import { findLostSet, findMoving } from './relations/groups';
import { freezeRollback } from './rollback/plan';
import { withPauseAtEnd, withRollbackOnFailure } from './rollback/request';
import { stepRollout, type Report } from './run/run';
import { StepOutputs } from './step-outputs';
import type { Note } from './sync/member-run';
import { tendOperations } from './upkeep/own-operations';
import { heal } from './upkeep/self-heal';

export interface Step {
  /** To be stored before any action is carried out. Absent if no rollout is open, or to be opened. */
  records?: Records;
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

/** In place of a rollout's UID, for what is known while a catch-up has yet to open. */
const CATCH_UP = 'catch-up';

type Decided = Pick<Step, 'records' | 'scope' | 'report'>;

/** Decides what to do next for one lane. `results` say what came of the last step's actions. */
export function step(snapshot: Snapshot, transient: Transient, results: readonly ActionResult[]): Step {
  const outputs = new StepOutputs(snapshot, transient, results);
  const handedOver = handOver(snapshot);
  if (handedOver) return { ...outputs.keepAll(), records: handedOver };
  const arrivals = arrivalsIn(snapshot).filter((arrival) => 'revisions' in arrival);
  const catchUp = arrivals.length > 0 ? openCatchUp(outputs.begin(CATCH_UP), snapshot, arrivals) : undefined;
  if (catchUp) return { ...outputs.keepAll(), records: withRollout(snapshot, catchUp) };
  const catchingUp = new Set(arrivals.map(({ placement }) => placement.member.uid));

  let present = snapshot;
  const notes = new Map<string, Note>();
  for (const older of snapshot.others.filter((other) => !hasEnded(other))) {
    const { records, report } = stepOlder(outputs.begin(older.uid), present, older);
    present = { ...present, ...records };
    for (const [uid, note] of report?.notes ?? []) notes.set(uid, note);
  }
  const {
    records = present === snapshot ? undefined : present,
    scope,
    report,
  } = stepLatest(outputs, present, catchingUp);
  return {
    ...outputs.join(),
    records: records && withReplaced({ latest: records.latest, others: records.others, basis: records.basis }),
    scope,
    report:
      notes.size > 0 ? { newerChange: false, ...report, notes: new Map([...notes, ...(report?.notes ?? [])]) } : report,
  };
}

function stepOlder(output: StepOutput, snapshot: Snapshot, open: FrozenRollout): Decided {
  const { rollout, report } = carryOn(output, snapshot, { ...open, next: open.next ?? findClearing(snapshot, open) });
  if (!hasEnded(rollout)) return { records: withRollout(snapshot, rollout), report };
  output.storeFirst();
  return { records: withRollbackOnFailure(snapshot, rollout) };
}

function stepLatest(outputs: StepOutputs, snapshot: Snapshot, catchingUp: ReadonlySet<string>): Decided {
  const { latest } = snapshot;
  const open = latest && !hasEnded(latest) ? latest : undefined;
  const output = outputs.begin(open?.uid ?? '');
  const { rollout, report } = open ? carryOn(output, snapshot, open) : maybeOpen(output, snapshot, catchingUp);
  if (rollout && (!open || hasEnded(rollout))) {
    output.storeFirst();
    if (!isRollback(rollout)) return { records: withRollbackOnFailure(snapshot, rollout) };
    const { rollout: stored, scope } = withPauseAtEnd(snapshot, rollout);
    return { records: withRollout(snapshot, stored), scope };
  }
  if (!rollout?.failure) heal(output, snapshot);
  tendOperations(output, snapshot);
  if (!rollout) return { report };

  const records = withRollout(snapshot, rollout);
  // What a wave's pass has made the memory is looked at in the step after.
  if (rollout.wave !== open?.wave && mayBeFollowed(rollout)) output.stepAgain();
  if (!mayBeFollowed(open) || !mayBeFollowed(rollout) || !hasRoom(snapshot)) return { records, report };
  const between = outputs.begin('');
  const { rollout: newer } = maybeOpen(between, snapshot, catchingUp);
  if (newer) between.storeFirst();
  return { records: newer ? withRollout(records, newer) : records, report };
}

function carryOn(output: StepOutput, snapshot: Snapshot, open: Rollout): { rollout: Rollout; report?: Report } {
  // Once frozen, the rollout no longer needs this copy of every member.
  if (isFrozen(open)) output.transient.settled = undefined;
  // Once the pause from before a rollback or a promotion is lifted, any other is a later one.
  const present = snapshot.paused ? open : obeyingPause(open, 'request');
  const terms = isIntervention(open) ? forIntervention(snapshot, open) : snapshot;
  const rollout = freezeOrEnd(output, terms, present);
  if (hasEnded(rollout) || !isFrozen(rollout)) return { rollout };
  // Only the next snapshot knows of those that the plan has put in a pinned wave.
  if (!isFrozen(open) && !isIntervention(rollout) && hasNewlyPinned(snapshot, rollout)) {
    output.stepAgain();
    return { rollout };
  }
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
  const [cleared] = unsettledIn(snapshot).filter((other) => hasEnded(other) || findClearing(snapshot, other));
  if (cleared) return { ...open, reason: reason('AwaitingRollout', cleared.name) };
  if (isRollback(open)) return freezeRollback(snapshot, open);
  if (management.is === 'managed') return prepare(output, snapshot, management, open);
  // Once the configuration is mended, a rollout opens again by itself. One that a person asked for would not.
  if (!open.request || open.next) return ended(open, 'Aborted', management.reason, snapshot.now);
  unsettle(output);
  return { ...open, phase: 'Preparing', reason: management.reason };
}

function maybeOpen(
  output: StepOutput,
  snapshot: Snapshot,
  catchingUp: ReadonlySet<string>,
): { rollout?: Rollout; report?: Report } {
  const management = managementOf(snapshot);
  const { latest, paused } = snapshot;
  if (management.is === 'invalid' && latest?.next?.undo) return { rollout: requested(snapshot, latest.next) };
  if (management.is !== 'managed') return {};
  // Even during a pause, so that what was asked for can be seen and aborted.
  if (latest?.next) return { rollout: requested(snapshot, latest.next) };
  if (paused || findMoving(snapshot)) return {};
  const trigger = notice(output, snapshot, management, catchingUp);
  if (!trigger) return {};
  if (management.policy.mode === 'manual') return { report: { notes: new Map(), newerChange: true } };
  return { rollout: opened(snapshot, trigger) };
}
