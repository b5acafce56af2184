import type { Action, Receipt } from './actions';
import { Agenda } from './agenda';
import { askable } from './await-others';
import { reviewBarriers } from './barrier';
import { heal } from './heal';
import type { Inquiry } from './inquiry';
import { notice } from './notice';
import { opened, requested } from './open';
import { isStopped, obeyingPause, type ScopeChange } from './pause';
import { prepare } from './prepare';
import { ended, hasEnded, isFrozen, isRollback, type Rollout } from './record';
import { findLostSet, movingSet } from './regroup';
import { freezeRollback } from './rollback';
import { withPauseAtEnd, withRollbackOnFailure } from './rollback-request';
import { run, type Report } from './run';
import { carryOver, type Scratch } from './scratch';
import { unsettle } from './settle';
import { mandateOf, type Situation } from './situation';
import { tendOperations } from './upkeep';

export interface Step {
  /** The record to store before any action is carried out. Absent if no rollout is open, or to be opened. */
  rollout?: Rollout;
  actions: Action[];
  /** Questions to checks, by key. Their answers come back in a later situation. */
  inquiries?: ReadonlyMap<string, Inquiry>;
  /** To be written once the record is stored. */
  scope?: ScopeChange;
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
    // A rollout opens or ends. That is stored before anything else is decided.
    const stored = isRollback(rollout)
      ? withPauseAtEnd(situation, rollout)
      : { rollout: withRollbackOnFailure(situation, rollout) };
    return { ...stored, actions: [], wakeAt: now, scratch: agenda.scratch };
  }
  if (!rollout?.failure) heal(agenda, situation);
  tendOperations(agenda, situation);
  const { actions, inquiries, wakeAt, isThrottled } = agenda;
  return { rollout, report, actions, inquiries, wakeAt, isThrottled, scratch: agenda.scratch };
}

function carryOn(agenda: Agenda, situation: Situation, open: Rollout): Pick<Step, 'rollout' | 'report'> {
  // Once frozen, the rollout no longer needs this copy of every member.
  if (isFrozen(open)) agenda.scratch.settled = undefined;
  // Once the pause from before a rollback is lifted, any other is a later one.
  const rollout = freezeOrEnd(agenda, situation, situation.paused ? open : obeyingPause(open, 'request'));
  if (hasEnded(rollout) || !isFrozen(rollout)) return { rollout };
  const lost = isRollback(rollout) ? undefined : findLostSet(situation, rollout);
  if (lost) return { rollout: ended(rollout, 'Superseded', lost, situation.now) };
  const paused = isRollback(rollout) ? isStopped(situation) : situation.paused;
  const { rollout: next, ...report } = run(agenda, { ...situation, paused }, rollout);
  return { rollout: next, report };
}

/** Brings the rollout as near to a frozen plan as the annotations allow. */
function freezeOrEnd(agenda: Agenda, situation: Situation, open: Rollout): Rollout {
  const mandate = mandateOf(situation);
  if (mandate.is === 'withdrawn') return ended(open, 'Aborted', mandate.reason, situation.now);
  if (isFrozen(open)) return open;
  if (isRollback(open)) return freezeRollback(situation, open);
  if (mandate.is === 'given') return prepare(agenda, situation, mandate, open);
  // Once the configuration is mended, a rollout opens again by itself. One that a person asked for would not.
  if (!open.request || open.next) return ended(open, 'Aborted', mandate.reason, situation.now);
  unsettle(agenda);
  return { ...open, phase: 'Preparing', reason: mandate.reason };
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
