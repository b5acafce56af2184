import { isSame } from '../../../../server/demo/memory/json';
import { render } from '../../../../server/demo/render';
import type { SimulatedFleet } from '../../fleet-manifest';
import { declaredWave, declaredWeight, settingsAt, type DeclaredCheck, type DeclaredWave } from '../declared';
import type { History } from '../history';
import type { MemberHistory, Sync } from '../member-history';
import { isCatchUp } from '../records';
import { indexIn, listsOf, LONGEST_WATCH_LAG, wasAsked, type Delivery } from './delivery';

/** Each function says how a sync got past a wave or a gate, if it did. */

/** A gate applies to a wave that has not begun. So these are the versions of the set since the wave's first sync. */
export function fleetsFor({ member, id, horizon, history }: Delivery): SimulatedFleet[] {
  const set = history.setOf(member.name);
  const isMate = (name: string) =>
    history.sets.versions(set, -Infinity).some((fleet) => indexIn(fleet, name) === indexIn(fleet, member.name));
  const names = new Set(history.sets.versions(set, -Infinity).flatMap(({ waves }) => waves.flat()));
  if (names.size > 100) return [];
  const begun = [...names]
    .filter(isMate)
    .flatMap((name) => history.member(name).allSyncs.filter((sync) => sync.id?.rollout === id.rollout));
  return history.sets.versions(set, Math.min(horizon.watched, ...begun.map((sync) => sync.horizon.watched)));
}

export function pastTheWaves(delivery: Delivery, fleet: SimulatedFleet): string | undefined {
  const { member, isChange, since, history } = delivery;
  const own = indexIn(fleet, member.name);
  if (own === undefined) return undefined;
  const waves = listsOf(fleet).map((names, index) =>
    declaredWave({ index, weight: declaredWeight(fleet, index), names }, [settingsAt(fleet, index)]),
  );
  if (own < 0) {
    const isGuarded =
      fleet.rules && fleet.policy?.unmatched === undefined && waves.some((wave) => wave.approval || isGated(wave));
    return isGuarded ? 'no rule matches it' : undefined;
  }

  const { weight, approval, before } = waves[own];
  if (approval && !wasAsked(history, since, (command) => command.action === 'approve' && command.wave === weight)) {
    return 'nobody had approved that for its wave';
  }
  if (!before.every((check) => hasPassedSince(check, since, history)))
    return 'its wave had not been checked before that';
  const earlier = waves.filter((wave) => wave.weight < weight).sort((a, b) => a.weight - b.weight);
  // What its own wave runs already was judged when it got there, be that by a promotion.
  const followsItsWave =
    isCatchUp(delivery.rollout) &&
    waves[own].names.some((name) => name !== member.name && hasRun(delivery, history.member(name)));
  const unproved = earlier
    .map((wave) => emptyWave(delivery, fleet, wave) ?? unprovedWave(delivery, wave))
    .find(Boolean);
  return (
    (isChange && !followsItsWave ? unproved : undefined) ??
    (isCatchUp(delivery.rollout) ? undefined : unrunHook(delivery, earlier))
  );
}

export function hadBlankRules({ member, since, history }: Delivery): string | undefined {
  const fleets = history.sets.versions(history.setOf(member.name), since - LONGEST_WATCH_LAG);
  return fleets.every(({ annotations }) => annotations?.syncset === '') ? 'the rules were blank' : undefined;
}

function isGated({ bake, before, after }: DeclaredWave): boolean {
  return bake > 0 || before.length + after.length > 0;
}

function hasPassedSince({ webhook, prometheus }: DeclaredCheck, since: number, { answers }: History): boolean {
  return answers.some(
    ({ endpoint, askedAt, outcome = 'pass' }) =>
      endpoint === (webhook ?? prometheus) && askedAt >= since && outcome === 'pass',
  );
}

/** Those that were there all along, and that nobody has ever set aside. */
function awaitedIn({ since, history }: Delivery, { names, maxFailures }: DeclaredWave): MemberHistory[] {
  const wasAside = (name: string) =>
    wasAsked(history, -Infinity, ({ application }) => application === name) ||
    history.selections.deferrals(name, -Infinity).includes(true);
  return maxFailures > 0
    ? []
    : names
        .map((name) => history.member(name))
        .filter((other) => other.createdAt < since && !other.wasDeletedSince(since) && !wasAside(other.name));
}

function shareOf({ sources, revisions, history }: Delivery, { name }: MemberHistory) {
  return render(
    history.git,
    name,
    sources.map((source) => ({ ...source, path: source.path && name })),
    revisions,
  );
}

function hasRun(delivery: Delivery, other: MemberHistory): boolean {
  const share = shareOf(delivery, other);
  return (
    other.differences(share, false, -Infinity).includes(false) ||
    other.allSyncs.some(({ resources }) => resources && isSame(resources, share.resources))
  );
}

function unprovedWave(delivery: Delivery, wave: DeclaredWave): string | undefined {
  const { at, since, history } = delivery;
  for (const other of awaitedIn(delivery, wave)) {
    if (!hasRun(delivery, other)) return `${other.name} had never run its share of that`;
    const { resources } = shareOf(delivery, other);
    const arrivedAt = other.allSyncs.find((sync) => isSame(sync.resources, resources))?.requestedAt;
    // Where the records were lost before the later waves had anything to get, there was nothing to guard.
    if (arrivedAt === undefined || history.losses.some((lostAt) => lostAt >= arrivedAt && lostAt <= since)) continue;
    const versionsSince = (time: number) => history.sets.versions(history.setOf(other.name), time);
    if (!versionsSince(arrivedAt - LONGEST_WATCH_LAG).every((fleet) => indexIn(fleet, other.name) >= 0)) continue;
    const asked = versionsSince(-Infinity).flatMap((fleet) => {
      const index = indexIn(fleet, other.name);
      return index >= 0 ? [declaredWave({ index, weight: 0, names: [] }, [settingsAt(fleet, index)])] : [];
    });
    if (at < arrivedAt + Math.min(...asked.map(({ bake }) => bake)))
      return `${other.name} had not baked its share of that`;
    const unmet = wave.after.find(
      (check) =>
        asked.every(({ after }) => after.some((each) => isSame(each, check))) &&
        !hasPassedSince(check, arrivedAt, history),
    );
    if (unmet) return `${other.name} had not been checked with its share of that`;
  }
  return undefined;
}

function emptyWave(delivery: Delivery, fleet: SimulatedFleet, wave: DeclaredWave): string | undefined {
  const { member, since, history } = delivery;
  if (wave.names.length > 0 || !fleet.rules || fleet.settings?.[wave.index]?.optional) return undefined;
  const namesSince = (time: number) =>
    history.sets.versions(history.setOf(member.name), time).flatMap((each) => listsOf(each)?.[wave.index] ?? []);
  const isDeleted = (other: MemberHistory) => other.wasDeletedSince(since);
  if (
    namesSince(since)
      .map((name) => history.member(name))
      .some((other) => isDeleted(other) && hasRun(delivery, other))
  )
    return undefined;
  const isAccepted = (time: number) => wasAsked(history, time, ({ accept }) => accept === 'empty-wave');
  if (isGated(wave)) return isAccepted(since) ? undefined : `the empty wave ${wave.weight} had proved nothing`;
  const hadSync = namesSince(-Infinity).some((name) =>
    history
      .member(name)
      .allSyncs.some(({ id, request }) => id && request.info[0].value.includes(`wave ${wave.weight} of`)),
  );
  return hadSync && history.losses.length === 0 && !isAccepted(-Infinity)
    ? `wave ${wave.weight} had lost its Applications`
    : undefined;
}

function unrunHook(delivery: Delivery, earlier: DeclaredWave[]): string | undefined {
  const { manifests, revisions, history } = delivery;
  if (!(manifests.hook ?? manifests.preSync)) return undefined;
  const all = earlier.flatMap(({ names }) => names).map((name) => history.member(name));
  const isAtPins = (sync: Sync) => isSame(sync.revisions, revisions);
  if (all.some(({ allSyncs }) => allSyncs.some(isAtPins))) return undefined;
  const awaited = earlier.flatMap((wave) => awaitedIn(delivery, wave));
  const [first] = awaited.length === all.length ? awaited : [];
  return first && `${first.name} had never run the hooks of that`;
}
