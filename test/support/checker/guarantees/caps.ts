import { countOf, type DeclaredWave } from '../declared';
import { underEveryFleet, type Guarantee, type Sent } from '../guarantee';
import type { History, RolloutHistory } from '../history';
import { LEFT_OUT, UNLISTED, type Layout } from '../layout';
import { isAwaited, isMember, mayChange, surelyChanges } from '../proof';
import { advances, advancesOf, isCatchUp, mayBeUnproved, seatOf } from '../records';
import { mayBePinned } from '../wave-stops';

/**
 * The plan puts each member where `rules` allow. No cap is exceeded by members that really change, a canary really
 * changes if any of its candidates does, and one that is left out is not synced.
 */
export const caps: Guarantee = {
  *onRecord(rollout, before, history) {
    if (!rollout.plan || before?.plan || rollout.undone || isCatchUp(rollout)) return;
    yield* underEveryFleet(rollout, (layout) => {
      const ruled = layout.shares.flatMap(({ fleet }) => (fleet.rules ? fleet.waves.flat() : []));
      const members = ruled.filter((name) => isMember(history.member(name), rollout, layout));
      const misplaced = members.find((name) => !isWellPlaced(name, rollout, layout, history));
      return misplaced && `${rollout.object.metadata.name} puts ${misplaced} where the rules do not allow.`;
    });
  },

  *onSync(sent, history) {
    yield* underEveryFleet(sent.rollout, (layout) => {
      const { name } = sent.member;
      if (!layout.shareOf(name).fleet.rules || isCatchUp(sent.rollout)) return undefined;
      if (layout.waveOf(name).index === LEFT_OUT) return `${name} was synced, though it is left out.`;
      if (!surelyChanges(sent.member, sent.rollout, history)) return undefined;
      return excess(sent, layout, history) ?? idleCanary(sent, layout, history);
    });
  },
};

function verdicts(name: string, index: number, rollout: RolloutHistory, layout: Layout, history: History) {
  const { fleet } = layout.shareOf(name);
  const since = Math.max(rollout.created.horizon.watched, history.member(name).createdAt + 1);
  return history.selections.matches(fleet, fleet.rules[index], name, since, Math.max(since, rollout.frozenAt));
}

function isWellPlaced(name: string, rollout: RolloutHistory, layout: Layout, history: History): boolean {
  const share = layout.shareOf(name);
  const { rules, policy } = share.fleet;
  const own = share.indexOf(name);
  const may = (wanted: boolean) => (index: number) => verdicts(name, index, rollout, layout, history).includes(wanted);
  const indexes = [...rules.keys()];
  if (!rollout.places.has(name)) return false;
  if (own === UNLISTED) return indexes.every(may(false));
  const isLetBy = indexes.filter((index) => index < own && rules[index].maxTargets === undefined).every(may(false));
  if (own === LEFT_OUT) return isLetBy && ((policy?.unmatched ?? 'never') === 'never' || indexes.some(may(true)));
  return isLetBy && may(true)(own);
}

function excess({ member, rollout }: Sent, layout: Layout, history: History): string | undefined {
  const share = layout.shareOf(member.name);
  const index = share.indexOf(member.name);
  const { maxTargets } = share.fleet.rules[index] ?? {};
  if (maxTargets === undefined) return undefined;
  const candidates = [...rollout.places.keys()].filter(
    (name) =>
      share.indexOf(name) >= index &&
      verdicts(name, index, rollout, layout, history).includes(true) &&
      mayChange(history.member(name), rollout, history),
  );
  const places = Math.max(1, countOf(maxTargets, candidates.length));
  const changed = share.waves[index].names.filter(
    (name) =>
      name === member.name || (rollout.syncs.has(name) && surelyChanges(history.member(name), rollout, history)),
  );
  return changed.length > places ? `${changed} were all changed by a rule that may take ${places}.` : undefined;
}

/** A capped rule before the member's, which could have taken it and took nobody that changes. */
function idleCanary({ member, rollout }: Sent, layout: Layout, history: History): string | undefined {
  if (!isAwaited(member, rollout, layout, history)) return undefined;
  const share = layout.shareOf(member.name);
  const idle = share.waves
    .slice(0, Math.max(0, share.indexOf(member.name)))
    .find(
      ({ index, names }) =>
        verdicts(member.name, index, rollout, layout, history).every(Boolean) &&
        !names.some((name) => mayChange(history.member(name), rollout, history)) &&
        !mayBeKeptFrom(index, member.name, rollout, layout, history),
    );
  return idle && `${member.name} was changed after the canaries [${idle.names}], of which none changes.`;
}

/**
 * Memory keeps a member behind a gate that the last rollout did not pass, behind any gate if it is new or behind, and
 * while any from the first cap on is unproved.
 */
function mayBeKeptFrom(index: number, name: string, rollout: RolloutHistory, layout: Layout, history: History) {
  const share = layout.shareOf(name);
  const last = advancesOf(history, share.set, rollout).at(-1);
  const [from, to] = [share.waves[index].weight, (last && seatOf(last, name)?.weight) ?? LEFT_OUT];
  if (!last) return false;
  if (mayBePinned(history, rollout.created.horizon.watched)) return true;
  const hadCatchUp = advances(history, rollout).some(
    (other) => isCatchUp(other) && other.turn > last.turn && other.places.has(name),
  );
  const behind = seatOf(rollout, name).behind || !seatOf(rollout, name).released || hadCatchUp;
  const isGated = ({ weight, approval, before }: DeclaredWave) => weight > from && (approval || before.length > 0);
  if ((behind || seatOf(last, name)?.uid !== seatOf(rollout, name).uid) && layout.waves.some(isGated)) return true;
  if (to <= from) return false;
  const unpassed = last.plan.waves
    .slice(last.waveEnds.filter((end) => end <= rollout.frozenAt).length)
    .flatMap(({ weight }) => [layout, ...last.layouts].map((each) => each.waveAt(weight)));
  const between = unpassed.filter((wave) => wave?.weight > from && wave.weight <= to);
  if (between.some(({ approval, before }) => approval || before.length > 0)) return true;
  const firstCap = share.waves[share.fleet.rules.findIndex(({ maxTargets }) => maxTargets !== undefined)]?.weight;
  return [...rollout.places.keys()].some(
    (other) =>
      layout.waveOf(other).weight >= (firstCap ?? UNLISTED) && mayBeUnproved(history.member(other), rollout, history),
  );
}
