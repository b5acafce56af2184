import { underEveryFleet, type Guarantee, type Sent } from '../guarantee';
import type { History, RolloutHistory } from '../history';
import { advancesIn, advancesOf, missesDeletedSet } from '../records';

const QUIET = 10_000;

/**
 * A rollout has all the sets of its scope and no others, and no set is in two at once. A group's is not frozen while
 * sets are still coming, or while they disagree. A set that has moved gets nothing more from the scope that it left.
 */
export const groups: Guarantee = {
  onSync: isStillSeated,
  onUndo: isStillSeated,

  *onRecord(rollout, before, history) {
    if (!rollout.plan || before?.plan) return;
    const { name } = rollout.object.metadata;
    for (const { object, sets, endedAt, scope } of history.rollouts.values()) {
      const shared = scope !== rollout.scope && endedAt === undefined && sets.find((set) => rollout.sets.includes(set));
      if (shared) yield `${name} took ${shared} while ${object.metadata.name} still had it.`;
    }
    if (rollout.undone) return yield* undoesOnlyItsOwn(rollout, history);
    if (rollout.plan.catchesUpAfter) return;
    yield* hasItsSets(rollout, history);
    yield* underEveryFleet(rollout, ({ waves }) => {
      const wave = waves.find(({ disputed }) => disputed);
      return wave && `${name} was frozen, though its sets disagree on ${wave.disputed} for ${wave.names}.`;
    });
    if (!rollout.scope.endsWith('.group')) return;
    yield* underEveryFleet(rollout, ({ shares }) => {
      const counts = shares.map(({ fleet }) => (fleet.policy?.group as { sets?: number })?.sets);
      const wait = waitOwed(rollout, counts.find(Boolean), history);
      return wait && `${name} was frozen ${wait}.`;
    });
  },
};

function* isStillSeated({ member, rollout, horizon }: Sent, history: History) {
  const set = history.setOf(member.name);
  if (!history.pauses.seatOf(set).during(horizon.read).includes(rollout.scope)) {
    yield `${member.name} was synced by ${rollout.object.metadata.name}, though ${set} is not in that scope.`;
  }
}

function* undoesOnlyItsOwn({ object: { metadata }, scope, sets }: RolloutHistory, history: History) {
  for (const set of sets) {
    const last = advancesOf(history, set).at(-1);
    if (last && last.scope !== scope)
      yield `${metadata.name} rolls ${set} back, though ${last.object.metadata.name} has had it since.`;
  }
}

function* hasItsSets({ object: { metadata }, scope, sets, frozen }: RolloutHistory, history: History) {
  const known = history.sets.during(frozen.horizon.watched);
  const stranger = sets.find((set) => known.every((each) => each.scopeOf(set) !== scope));
  if (stranger) yield `${metadata.name} took ${stranger}, which is not a set of its scope.`;
  const absent = known[0].setsOf(scope).filter((set) => !sets.includes(set));
  const missed = absent.find((set) => known.every((each) => each.scopeOf(set) === scope));
  if (missed) yield `${metadata.name} was frozen without ${missed}, which is in its group.`;
}

function waitOwed(rollout: RolloutHistory, count: number | undefined, history: History): string | undefined {
  const { scope, sets, plan, frozen } = rollout;
  const last = advancesIn(history, scope, rollout).at(-1);
  if (sets.length === count) return undefined;
  const uids = new Set(plan.members.map(({ uid }) => uid));
  const isInstall = !last?.plan.members.some(({ uid }) => uids.has(uid));
  if (sets.length < count && (isInstall || missesDeletedSet(history, scope, frozen.horizon.watched))) {
    return `with ${sets.length} of ${count} sets`;
  }
  const earlier = last?.sets ?? [];
  const movers = [...sets, ...earlier].filter((set) => sets.includes(set) !== earlier.includes(set));
  const [then] = history.sets.during(frozen.at - QUIET);
  const recent = movers.find((set) => (then.scopeOf(set) === scope) !== sets.includes(set));
  return recent && `less than ten seconds after ${recent} came or went`;
}
