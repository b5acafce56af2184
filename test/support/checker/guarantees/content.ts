import type { Source } from '../../../../server/argocd/objects';
import type { Command } from '../../../../server/contract/commands';
import { sourcesOf } from '../../../../server/demo/argocd/requests';
import { render, type Manifests } from '../../../../server/demo/render';
import type { SimulatedFleet } from '../../fleet-manifest';
import { declaredWave, declaredWeight, isOptedIn, settingsAt } from '../declared';
import type { DeclaredCheck, DeclaredWave } from '../declared';
import type { Guarantee, Sent } from '../guarantee';
import type { History } from '../history';
import type { MemberHistory, Sync } from '../member-history';
import { isSame } from '../../../../server/demo/memory/json';

/** A wave keeps the gates that it began with, and may have begun this long before one of its syncs. */
const LONGEST_ROLLOUT_LEAD = 3_600_000;
/** No history holds a watch for longer. */
const LONGEST_WATCH_LAG = 45_000;

/** What a sync brings, and since when Git and the template have offered just that. */
interface Delivery extends Sent {
  sources: Source[];
  manifests: Manifests;
  isChange: boolean;
  since: number;
  history: History;
}

/**
 * Whatever route content takes, it has been through the earlier waves and its own wave's gates. This knows what reached
 * each cluster, what the annotations said and what people and endpoints answered. It believes no record of the backend.
 */
export const content: Guarantee = {
  *onSync(sent, history) {
    const { member, request, revisions } = sent;
    const sources = sourcesOf(request.sync);
    const manifests = render(history.git, member.name, sources, revisions);
    if ('error' in manifests) return;
    const pushes = sources.map(({ repoURL, targetRevision }, index) =>
      history.head(repoURL, targetRevision).firstBecame((head) => head === revisions[index], -Infinity),
    );
    const since = Math.max(...pushes.map((time) => time ?? -Infinity));
    const isChange = !member.differences(manifests, false, sent.horizon.watched - sent.cacheLag).includes(false);
    const delivery = { ...sent, sources, manifests, isChange, since, history };

    const breaches = fleetsFor(delivery).map((fleet) => pastTheWaves(delivery, fleet));
    const pastWaves = breaches.every(Boolean) ? breaches.at(-1) : undefined;
    const others = isChange ? [hadBlankRules(delivery), bringsTakenBack(delivery), overwritesPerson(delivery)] : [];
    for (const breach of [pastWaves, ...others])
      if (breach) yield `${member.name} was synced at ${revisions}, but ${breach}.`;
  },
};

/** A gate applies to a wave that has not begun. So these are the versions of the set since the wave's first sync. */
function fleetsFor({ member, id, horizon, history }: Delivery): SimulatedFleet[] {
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

/** Undefined where that takes a cap, a label or the backend's parser to tell. */
function listsOf(fleet: SimulatedFleet): string[][] | undefined {
  if (fleet.annotations || !isOptedIn(fleet) || fleet.applicationsSync || fleet.sources === 'hydrated')
    return undefined;
  if (!fleet.rules) return fleet.waves;
  const isByName = fleet.rules.every(({ applications, ...rest }) => applications && Object.keys(rest).length === 0);
  return isByName ? fleet.rules.map(({ applications }) => applications) : undefined;
}

function indexIn(fleet: SimulatedFleet, name: string): number | undefined {
  return listsOf(fleet)?.findIndex((names) => names.includes(name));
}

function pastTheWaves(delivery: Delivery, fleet: SimulatedFleet): string | undefined {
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
  const unproved = earlier
    .map((wave) => emptyWave(delivery, fleet, wave) ?? unprovedWave(delivery, wave))
    .find(Boolean);
  return (isChange ? unproved : undefined) ?? unrunHook(delivery, earlier);
}

function hadBlankRules({ member, since, history }: Delivery): string | undefined {
  const fleets = history.sets.versions(history.setOf(member.name), since - LONGEST_WATCH_LAG);
  return fleets.every(({ annotations }) => annotations?.syncset === '') ? 'the rules were blank' : undefined;
}

function isGated({ bake, before, after }: DeclaredWave): boolean {
  return bake > 0 || before.length + after.length > 0;
}

function wasAsked(
  { people }: History,
  since: number,
  isMeant: (command: Command & { accept?: string; wave?: number; application?: string }) => boolean,
) {
  return people.log.some(({ command, at }) => at >= since && isMeant(command));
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
    const asked = history.sets.versions(history.setOf(other.name), arrivedAt - LONGEST_ROLLOUT_LEAD).map((fleet) => {
      const index = indexIn(fleet, other.name);
      return index >= 0 ? declaredWave({ index, weight: 0, names: [] }, [settingsAt(fleet, index)]) : undefined;
    });
    if (!asked.every(Boolean)) continue;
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
  const { member, manifests, revisions, since, history } = delivery;
  const hadHook = ({ syncs }: MemberHistory) => {
    const last = syncs.at(-1);
    return last?.hasHook && last.outcome === 'succeeded' && last.endedAt < since;
  };
  if (!(manifests.hook ?? manifests.preSync) || !hadHook(member)) return undefined;
  const all = earlier.flatMap(({ names }) => names).map((name) => history.member(name));
  const isAtPins = (sync: Sync) => isSame(sync.revisions, revisions);
  if (all.some(({ allSyncs }) => allSyncs.some(isAtPins))) return undefined;
  const awaited = earlier.flatMap((wave) => awaitedIn(delivery, wave));
  const hooked = awaited.length === all.length && awaited.find(hadHook);
  return hooked ? `${hooked.name} had never run the hooks of that` : undefined;
}

const nameIn = ({ request }: Sync) => /(rollout|rollback) (\S+)$/.exec(request.info?.[0]?.value ?? '') ?? [];

/** Whether Git and the template have rendered just this for the member, all the time from `start` on. */
function hasBeenHeldSince({ member, sources, manifests, history }: Delivery, start: number): boolean {
  let choices: string[][] = [[]];
  for (const { repoURL, targetRevision } of sources) {
    const heads = history.head(repoURL, targetRevision).during(start);
    choices = choices.flatMap((chosen) => heads.map((head) => [...chosen, head]));
  }
  const isHeld = (heads: string[]) =>
    isSame(render(history.git, member.name, sources, heads).resources, manifests.resources);
  return member.sources.during(start).every((each) => isSame(each, sources)) && choices.every(isHeld);
}

function bringsTakenBack(delivery: Delivery): string | undefined {
  const { member, sources, manifests, history } = delivery;
  const { syncs } = member;
  const isReadmitted = (time: number) =>
    !hasBeenHeldSince(delivery, time) ||
    wasAsked(history, time, ({ accept }) => accept !== undefined && accept !== 'empty-wave');

  const [undone, undoing] = syncs.slice(-2);
  if (undoing?.id && nameIn(undoing)[1] === 'rollback' && undoing.outcome === 'succeeded') {
    const isAgain = undone.id && isSame(undone.resources, manifests.resources);
    if (isAgain && !isReadmitted(undone.requestedAt)) return 'that had been rolled back';
  }

  const abort = history.people.acknowledged.findLast(({ command, changed }) => command.action === 'abort' && changed);
  if (!abort || history.losses.length > 0 || member.wasDeletedSince(-1)) return undefined;
  const mates = history.sets.versions(history.setOf(member.name), -Infinity).flatMap(({ waves }) => waves.flat());
  const begun = mates
    .flatMap((name) => history.member(name).syncs)
    .find((sync) => sync.id && isSame(nameIn(sync).slice(1), ['rollout', abort.command.rollout]));
  const wasDue =
    begun &&
    member.createdAt < begun.horizon.watched - LONGEST_WATCH_LAG &&
    syncs.every(({ endedAt }) => endedAt < begun.requestedAt - LONGEST_WATCH_LAG);
  const isAborted =
    wasDue && isSame(render(history.git, member.name, sources, begun.revisions).resources, manifests.resources);
  const wasOurs = (sync: Sync) => sync.id && nameIn(sync)[2] === abort.command.rollout;
  const isLacking =
    isAborted &&
    !member.differences(manifests, false, begun.requestedAt - LONGEST_WATCH_LAG).includes(false) &&
    !syncs.some(wasOurs);
  return isLacking &&
    indexIn(history.sets.versions(history.setOf(member.name), -Infinity)[0], member.name) >= 0 &&
    !isReadmitted(begun.requestedAt)
    ? 'that had been aborted'
    : undefined;
}

function overwritesPerson({ member, history }: Delivery): string | undefined {
  const [ours, theirs] = member.syncs.slice(-2);
  if (!theirs || theirs.id || theirs.outcome !== 'succeeded' || !ours.id || history.losses.length > 0) return undefined;
  const { revisions, requestedAt, horizon, resources } = theirs;
  const wasTarget = member.compared.during(horizon.watched).some((each) => isSame(each, revisions));
  // To sync by hand what a rollout is about to bring only helps it along.
  const wasPinned = [...history.rollouts.values()].some(
    ({ plan }, index, all) =>
      plan &&
      revisions.every((revision) => plan.pins.some((pin) => pin.revision === revision)) &&
      !all.slice(index + 1).some((later) => later.frozenAt < horizon.watched),
  );
  if (wasTarget || wasPinned || isSame(resources, ours.resources) || !ours.resources) return undefined;
  const isNamed = wasAsked(history, requestedAt, ({ accept }) => accept?.startsWith(revisions[0].slice(0, 7)));
  return isNamed ? undefined : `that overwrites someone's sync to ${revisions}`;
}
