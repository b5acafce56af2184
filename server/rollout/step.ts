import type { Action, Receipt } from './actions';
import { Agenda } from './agenda';
import { reviewBarriers } from './barrier';
import { notice } from './notice';
import { opened, requested } from './open';
import { prepare } from './prepare';
import { ended, hasEnded, isFrozen, type Rollout } from './record';
import { run, type Report } from './run';
import { carryOver, type Scratch } from './scratch';
import { unsettle } from './settle';
import { mandateOf, type Situation } from './situation';

export interface Step {
  /** The record to store before any action is carried out. Absent if no rollout is open, or to be opened. */
  rollout?: Rollout;
  actions: Action[];
  /** When to step again even if nothing happens; Infinity for never. */
  wakeAt: number;
  scratch: Scratch;
  report?: Report;
}

/** Decides what to do next for one scope. `receipts` say what came of the last step's actions. */
export function step(situation: Situation, scratch: Scratch, receipts: readonly Receipt[]): Step {
  const { latest, now, members } = situation;
  const open = latest && !hasEnded(latest) ? latest : undefined;
  const agenda = new Agenda(carryOver(scratch, receipts, open?.uid ?? '', now), now);
  reviewBarriers(agenda, members);

  const { rollout, report } = open ? carryOn(agenda, situation, open) : maybeOpen(agenda, situation);
  const isTurningPoint = rollout !== undefined && (!open || hasEnded(rollout));
  if (isTurningPoint) return { rollout, actions: [], wakeAt: now, scratch: agenda.scratch };
  return { rollout, report, actions: agenda.actions, wakeAt: agenda.wakeAt, scratch: agenda.scratch };
}

function carryOn(agenda: Agenda, situation: Situation, open: Rollout): Pick<Step, 'rollout' | 'report'> {
  const mandate = mandateOf(situation);
  let rollout = open;
  if (mandate.is === 'invalid' && !isFrozen(open) && open.request && !open.next) {
    // Any other rollout would open again by itself once the configuration is mended.
    unsettle(agenda);
    rollout = { ...open, phase: 'Preparing', reason: mandate.reason };
  } else if (mandate.is === 'withdrawn' || (mandate.is === 'invalid' && !isFrozen(open))) {
    rollout = ended(open, 'Aborted', mandate.reason, situation.now);
  } else if (mandate.is === 'given' && !isFrozen(open)) {
    rollout = prepare(agenda, situation, mandate, open);
  }
  if (hasEnded(rollout) || !isFrozen(rollout)) return { rollout };
  const { rollout: next, ...report } = run(agenda, situation, rollout);
  return { rollout: next, report };
}

function maybeOpen(agenda: Agenda, situation: Situation): Pick<Step, 'rollout' | 'report'> {
  const mandate = mandateOf(situation);
  if (mandate.is !== 'given') return {};
  const { latest, paused } = situation;
  // Even during a pause, so that what was asked for can be seen and aborted.
  if (latest?.next) return { rollout: requested(situation, latest.next) };
  if (paused) return {};
  const trigger = notice(agenda, situation, mandate.plan, mandate.policy);
  if (!trigger) return {};
  if (mandate.policy.mode === 'manual') return { report: { notes: new Map(), newerChange: true } };
  return { rollout: opened(situation, trigger) };
}
