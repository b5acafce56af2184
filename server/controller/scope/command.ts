import type { Command, CommandResult } from '../../contract/commands';
import type { DeedView } from '../../contract/history';
import type { Reason } from '../../contract/reasons';
import { decide, type Actor } from '../../engine/commands/decide';
import { milestoneOf } from '../../engine/history/milestones';
import { withRollout, type Records } from '../../engine/model/records';
import { hasEnded } from '../../engine/model/rollout';
import type { Snapshot } from '../../engine/model/snapshot';
import { emptyTransient } from '../../engine/model/transient';
import type { Report } from '../../engine/run/run';
import { carryOut } from './effects';
import type { LaneState } from './lane-state';
import { amendScope, ensureScope, missingScopes } from './scope-object';
import type { WholeScope } from './scope-state';

/** All that a view of a lane is made from. */
export interface Inspection {
  snapshot: Snapshot;
  report?: Report;
  /** Why the last pass failed. */
  trouble?: string;
}

/** Of one lane, or else of the default lane. */
export interface ScopeInspection extends Inspection {
  whole: WholeScope;
  /** Present if one of several lanes was asked for. */
  lane?: string;
  /** Present if there are lanes and none was asked for. */
  lanes?: Inspection[];
  /** What people have done in that lane, or in all, newest first. */
  deeds: () => DeedView[];
  ownStops?: ReadonlySet<string>;
  /** The sets that name one of the scope's in `dependsOn`, with what their open rollouts wait for. */
  dependants: { name: string; on: string; waits: Reason[] }[];
}

export interface CommandRequest {
  command: Command;
  by: string;
  /** Asked just before the decision. It throws to refuse. */
  authorize: () => Omit<Actor, 'by'>;
}

/** Decides a command on fresh objects and stores the outcome. Undefined if it must be decided again. */
export async function tryCommand(
  state: LaneState,
  set: string,
  { command, by, authorize }: CommandRequest,
): Promise<CommandResult | undefined> {
  const { caches, ref } = state;
  const { scope: name } = ref;
  await Promise.all([state.readTerms([set]), caches.lanes.read(ref.name)]);
  let meant = command;
  try {
    await state.load();
    if (state.mayDecide() && !(await state.catchUp())) return undefined;
  } catch (error) {
    // The emergency stop must work even if the rollout that it names cannot be opened.
    if (command.action !== 'pause') throw error;
    meant = { ...command, rollout: undefined };
  }
  if (!state.mayDecide()) throw new Error('a watch of the cluster is down, or this replica no longer leads');
  if (caches.scopeIndex.scopeOf(set) !== name) return undefined;
  if (command.action !== 'pause' && !state.scope.isLoaded()) return undefined;

  const snapshot = state.snapshot();
  const actor = { by, ...authorize() };
  const {
    result,
    scope,
    rollout,
    others = [],
    actions = [],
    pinAfresh,
  } = decide(snapshot, state.transient, meant, actor);
  if (result.changed && missingScopes(caches, name).length > 0) {
    await ensureScope(caches, name);
    return undefined;
  }
  if (!(await amendScope(caches, name, scope))) return undefined;
  if (rollout && !(await state.save([...others, rollout].reduce<Records>(withRollout, snapshot)))) return undefined;
  const entry = scope?.entry ?? rollout?.audit.at(-1);
  if (entry) state.tell(milestoneOf(entry));
  state.log.results(await carryOut(caches, actions, () => state.mayDecide()));
  if (pinAfresh) {
    // A group's quiet time owes nothing to the pins.
    const { rollout: open, gathered, others: ofOthers } = state.transient;
    state.transient = { ...emptyTransient(open), gathered, others: ofOthers };
    state.results = state.results.filter(({ action }) => ofOthers.some(({ actions: own }) => own.includes(action)));
  }
  // What the last step reported is about another rollout, or about one that was still open.
  if (rollout && (rollout.uid === '' || hasEnded(rollout))) state.report = undefined;
  // So that kubectl shows what the answer tells of. The command is stored, and the loop tries this again if it fails.
  if (rollout) await state.catchUp().catch((error: unknown) => state.log.error(error));
  return result;
}
