import type { Command } from '../contract/commands';
import type { ScopeInspection } from '../controller/scope/command';
import { applicationIn } from '../engine/commands/decision';
import { CommandRefused } from '../engine/commands/refusal';
import { nextName } from '../engine/commands/rollout-commands';
import type { Snapshot } from '../engine/model/snapshot';

/** The command with the lane that it is for. It has none if it is for all, or if the set has no lanes. */
export function addressed<Given extends Command>(command: Given, inspection: ScopeInspection | undefined): Given {
  const lanes = inspection?.lanes?.map(({ snapshot }) => snapshot);
  const { lane, rollout, action } = command;
  if (lane !== undefined && !lanes?.some((each) => each.lane === lane)) throw laneNotFound();
  if (!lanes) return command;
  const forAll = { ...command, lane: undefined, rollout: undefined };

  const application = applicationIn(command);
  if (application !== undefined) {
    const homes = lanes.filter(({ members }) => [...members.values()].some(({ name }) => name === application));
    // It is in two while it changes its lane. A hold outlasts its Application, and is then in none.
    const home = homes.find((each) => each.lane === lane || isNamedBy(rollout, each)) ?? homes[0];
    return home ? { ...command, lane: home.lane } : forAll;
  }
  if (lane !== undefined) return command;
  if (action === 'pause' || (action === 'resume' && rollout === undefined)) return forAll;
  if (action === 'resume') throw new CommandRefused('lane-needed', 'Name a lane, or no rollout to resume them all.');
  if (action === 'release') {
    // A pin may be of a lane that is gone, which nobody can name.
    const isPinned = ({ stops, lane: own }: Snapshot): boolean =>
      stops.pinnedWaves.some((pin) => pin.lane === own && pin.weight === command.wave);
    if (lanes.filter(isPinned).length > 1)
      throw new CommandRefused('lane-needed', 'That wave is pinned in several lanes. Name one.');
    return forAll;
  }
  const [meant, other] = rollout === undefined ? lanes : lanes.filter((each) => isNamedBy(rollout, each));
  if (meant && !other) return { ...command, lane: meant.lane };
  if (rollout === undefined) throw new CommandRefused('lane-needed', 'The set has several lanes. Name one.');
  throw laneNotFound();
}

/** One sentence for a lane that does not exist and for one that is hidden. */
export function laneNotFound(): CommandRefused {
  return new CommandRefused('lane-not-found', 'The set has no such lane.');
}

function isNamedBy(rollout: string | undefined, snapshot: Snapshot): boolean {
  return rollout?.replace(/\d+$/, '') === nextName(snapshot).replace(/\d+$/, '');
}
