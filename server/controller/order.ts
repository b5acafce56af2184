import { hasEnded } from '../rollout/record';
import { CommandRefused } from '../rollout/refusal';
import { decide, type Actor } from '../steering/decide';
import type { Command, CommandResult } from '../view/commands';
import { milestoneOf } from '../view/milestones';
import { viewOf } from '../view/set-view';
import type { SetView } from '../view/view';
import { carryOut } from './effects';
import { amendScope, ensureScope, missingScopes } from './scope-object';
import type { ScopeState } from './scope-state';

export interface Order {
  command: Command;
  by: string;
  /** Asked just before the decision, with the whole view of that moment. It throws to refuse. */
  authorize: (view: SetView) => Omit<Actor, 'by'>;
}

/** Decides a command on fresh objects and stores the outcome. Undefined if it must be decided again. */
export async function tryOrder(
  state: ScopeState,
  set: string,
  { command, by, authorize }: Order,
): Promise<CommandResult | undefined> {
  const { inventory, name } = state;
  const [latest] = state.ledger.newestFirst();
  await Promise.all([state.readTerms([set]), latest && inventory.rollouts.read(latest.name)]);
  const meant = await state.load().then(
    () => command,
    (error: unknown) => {
      // The emergency stop must work even if the rollout that it names cannot be opened.
      if (command.action !== 'pause') throw error;
      return { ...command, rollout: undefined };
    },
  );
  if (!state.mayDecide()) throw new Error('a watch of the cluster is down, or this replica no longer leads');

  if (inventory.roster.scopeOf(set) !== name) return undefined;

  const situation = state.survey();
  const view = viewOf(situation, set, state.report);
  if (!view) throw new CommandRefused('not-applicable', 'The ApplicationSet was deleted.');
  const {
    result,
    scope,
    rollout,
    actions = [],
    pinAfresh,
  } = decide(situation, state.scratch, meant, { by, ...authorize(view) });
  if (result.changed && missingScopes(inventory, name).length > 0) {
    await ensureScope(inventory, name);
    return undefined;
  }
  if (!(await amendScope(inventory, name, scope))) return undefined;
  if (rollout && !(await state.save(rollout))) return undefined;
  const deed = scope?.deed ?? rollout?.deeds.at(-1);
  if (deed) state.tell(milestoneOf(deed));
  state.journal.receipts(await carryOut(inventory, actions, () => state.mayDecide()));
  if (pinAfresh) {
    // A group's quiet time owes nothing to the pins.
    const { rollout: open, gathered } = state.scratch;
    state.forget();
    state.scratch = { ...state.scratch, rollout: open, gathered };
  }
  // What the last step reported is about another rollout, or about one that was still open.
  if (rollout && (rollout.uid === '' || hasEnded(rollout))) state.report = undefined;
  return result;
}
