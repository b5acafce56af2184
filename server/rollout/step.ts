import type { Action, Receipt } from './actions';
import { Agenda } from './agenda';
import { askable } from './await-others';
import { reviewBarriers } from './barrier';
import { heal } from './heal';
import type { Inquiry } from './inquiry';
import { notice } from './notice';
import { opened, requested } from './open';
import { prepare } from './prepare';
import { reason } from './reasons';
import { ended, hasEnded, isFrozen, isRollback, type Rollout } from './record';
import { findLostSet, movingSet } from './regroup';
import { freezeRollback, withRollbackOnFailure } from './rollback';
import { run, type Report } from './run';
import { carryOver, type Scratch } from './scratch';
import { unsettle } from './settle';
import { isPausedItself, isStopped, mandateOf, type Situation } from './situation';
import { tendOperations } from './upkeep';

export interface Step {
  /** The record to store before any action is carried out. Absent if no rollout is open, or to be opened. */
  rollout?: Rollout;
  actions: Action[];
  /** Questions to checks, by key. Their answers come back in a later situation. */
  inquiries?: ReadonlyMap<string, Inquiry>;
  /** The scope is to be paused. */
  pause?: boolean;
  /** When to step again even if nothing happens; Infinity for never. */
  wakeAt: number;
  scratch: Scratch;
  report?: Report;
  /** Something was put off for the rate limit. */
  isThrottled?: boolean;
}

/** Decides what to do next for one scope. `receipts` say what came of the last step's actions. */
export function step(situation: Situation, scratch: Scratch, receipts: readonly Receipt[]): Step {
  const { latest, now } = situation;
  const open = latest && !hasEnded(latest) ? latest : undefined;
  const agenda = new Agenda(carryOver(scratch, receipts, open?.uid ?? '', now), now, situation.allowance);
  reviewBarriers(agenda, askable(situation));

  const { rollout, report } = open ? carryOn(agenda, situation, open) : maybeOpen(agenda, situation);
  if (rollout && (!open || hasEnded(rollout))) {
    return { ...turn(situation, rollout), actions: [], wakeAt: now, scratch: agenda.scratch };
  }
  if (!rollout?.failure) heal(agenda, situation);
  tendOperations(agenda, situation);
  const { actions, inquiries, wakeAt, isThrottled } = agenda;
  return { rollout, report, actions, inquiries, wakeAt, isThrottled, scratch: agenda.scratch };
}

/**
 * A rollout opens or ends. A rollback ends only once the scope is paused, since the next commit would bring the change
 * back. It is not paused any sooner, so that the emergency stop works on a rollback too.
 */
function turn(situation: Situation, rollout: Rollout): Pick<Step, 'rollout' | 'pause'> {
  const { latest, scope } = situation;
  if (!isRollback(rollout)) return { rollout: withRollbackOnFailure(situation, rollout) };
  if (!latest || !hasEnded(rollout) || rollout.next || isPausedItself(situation)) return { rollout };
  const wait = reason('Pausing', scope);
  return { rollout: { ...rollout, phase: 'RollingBack', reason: wait, endedAt: undefined }, pause: true };
}

function carryOn(agenda: Agenda, situation: Situation, open: Rollout): Pick<Step, 'rollout' | 'report'> {
  const mandate = mandateOf(situation);
  let rollout = open;
  // It holds an old version of every member.
  if (isFrozen(open)) agenda.scratch.settled = undefined;
  // Once the earlier pause is lifted, any other is a later one.
  if (open.request?.despitePause && !situation.paused) {
    rollout = { ...open, request: { ...open.request, despitePause: undefined } };
  }
  if (isRollback(open) && mandate.is !== 'withdrawn') {
    if (!isFrozen(open)) rollout = freezeRollback(situation, rollout);
  } else if (mandate.is === 'invalid' && !isFrozen(open) && open.request && !open.next) {
    // Any other rollout would open again by itself once the configuration is mended.
    unsettle(agenda);
    rollout = { ...open, phase: 'Preparing', reason: mandate.reason };
  } else if (mandate.is === 'withdrawn' || (mandate.is === 'invalid' && !isFrozen(open))) {
    rollout = ended(open, 'Aborted', mandate.reason, situation.now);
  } else if (mandate.is === 'given' && !isFrozen(open)) {
    rollout = prepare(agenda, situation, mandate, open);
  }
  if (hasEnded(rollout) || !isFrozen(rollout)) return { rollout };
  const lost = isRollback(rollout) ? undefined : findLostSet(situation, rollout);
  if (lost) return { rollout: ended(rollout, 'Superseded', lost, situation.now) };
  const paused = isRollback(rollout) ? isStopped(situation) : situation.paused;
  const { rollout: next, ...report } = run(agenda, { ...situation, paused }, rollout);
  return { rollout: next, report };
}

function maybeOpen(agenda: Agenda, situation: Situation): Pick<Step, 'rollout' | 'report'> {
  const mandate = mandateOf(situation);
  const { latest, paused } = situation;
  if (mandate.is === 'invalid' && latest?.next?.undo) return { rollout: requested(situation, latest.next) };
  if (mandate.is !== 'given') return {};
  // Even during a pause, so that what was asked for can be seen and aborted.
  if (latest?.next) return { rollout: requested(situation, latest.next) };
  if (paused || movingSet(situation) !== undefined) return {};
  const trigger = notice(agenda, situation, mandate.plan, mandate.policy);
  if (!trigger) return {};
  if (mandate.policy.mode === 'manual') return { report: { notes: new Map(), newerChange: true } };
  return { rollout: opened(situation, trigger) };
}
