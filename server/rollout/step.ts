import { shortName } from '../argocd/identity';
import type { Action, Receipt } from './actions';
import { Agenda } from './agenda';
import { reviewBarriers } from './barrier';
import { notice } from './notice';
import { prepare } from './prepare';
import { reason, type Reason } from './reasons';
import { ended, hasEnded, isFrozen, type Rollout } from './record';
import { run, type Report } from './run';
import { carryOver, type Scratch } from './scratch';
import { mandateOf, type Situation } from './situation';

/** Leaves room in an object's name for the rollout's number and a chunk's suffix. */
const LONGEST_PREFIX = 200;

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

  const { rollout, report } = open ? carryOn(agenda, situation, open) : { rollout: maybeOpen(agenda, situation) };
  const isTurningPoint = rollout !== undefined && (!open || hasEnded(rollout));
  if (isTurningPoint) return { rollout, actions: [], wakeAt: now, scratch: agenda.scratch };
  return { rollout, report, actions: agenda.actions, wakeAt: agenda.wakeAt, scratch: agenda.scratch };
}

function carryOn(agenda: Agenda, situation: Situation, open: Rollout): Pick<Step, 'rollout' | 'report'> {
  const mandate = mandateOf(situation);
  let rollout = open;
  if (mandate.is === 'withdrawn' || (mandate.is === 'invalid' && !isFrozen(open))) {
    rollout = ended(open, 'Aborted', mandate.reason, situation.now);
  } else if (mandate.is === 'given' && !isFrozen(open)) {
    rollout = prepare(agenda, situation, mandate, open);
  }
  if (hasEnded(rollout) || !isFrozen(rollout)) return { rollout };
  const { rollout: next, ...report } = run(agenda, situation, rollout);
  return { rollout: next, report };
}

function maybeOpen(agenda: Agenda, situation: Situation): Rollout | undefined {
  const mandate = mandateOf(situation);
  if (mandate.is !== 'given' || situation.paused) return undefined;
  const trigger = notice(agenda, situation, mandate.plan, mandate.policy);
  return trigger && opened(situation, trigger, reason('Settling', mandate.set.name));
}

/** The name follows from the number, so two backends that open the same rollout create one object. */
function opened({ scope, latest, now }: Situation, trigger: Reason, wait: Reason): Rollout {
  const number = (latest?.number ?? 0) + 1;
  return {
    name: `${shortName(scope, LONGEST_PREFIX)}-${number}`,
    uid: '',
    number,
    trigger,
    phase: 'Preparing',
    reason: wait,
    startedAt: now,
    wave: 0,
    waveEnds: [],
    progress: [],
    claims: [],
    messages: [],
  };
}
