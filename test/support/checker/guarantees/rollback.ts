import { sourcesOf } from '../../../../server/demo/argocd/requests';
import { isSame } from '../../../../server/demo/memory/json';
import type { DeclaredWave } from '../declared';
import { underEveryFleet, type Guarantee, type Sent } from '../guarantee';
import type { History, RolloutHistory } from '../history';
import type { Layout } from '../layout';
import type { MemberHistory, Sync } from '../member-history';
import { offerOf } from '../people';
import { mayBeSetAside, startOf } from '../proof';
import {
  advances,
  advancesOf,
  attemptsAt,
  frozenSources,
  isGivenUp,
  lastRelease,
  offeredTo,
  seatOf,
  unprovedSync,
  wasDue,
} from '../records';
import { render } from '../../../../server/demo/render';

/** How many entries Argo CD keeps in `status.history`. */
const HISTORY_LIMIT = 10;

type Target = Pick<Sync, 'revisions' | 'sources' | 'destination' | 'resources'>;

/**
 * A rollback has a cause. It takes the members that we synced back to what they really had, in reverse order, and
 * leaves other people's syncs alone. It pauses the scope, and the same change does not come back by itself.
 */
export const rollback: Guarantee = {
  *onUndo(sent, history) {
    const { member, rollout, request, revisions } = sent;
    const { undone } = rollout;
    const rolledBack = `${member.name} was rolled back`;
    const reach = mayReach(member, undone, history);
    if (!reach.some((first) => mayBeOurs(member, first, history))) yield `${rolledBack}, though we had not synced it.`;
    if (request.sync.resources?.length || request.retry?.refresh)
      yield `${rolledBack} with less than a whole, pinned sync.`;
    const sources = sourcesOf(request.sync);
    // It passed the undone rollout without a sync, so those revisions are a release of the same content.
    const wasUnchanged = (target: Target) =>
      !undone.syncs.has(member.name) &&
      isSame(seatOf(undone, member.name)?.pins, revisions) &&
      isSame(
        render(history.git, member.name, sources, revisions),
        render(history.git, member.name, sources, target.revisions),
      );
    const isTarget = (target: Target) =>
      isSame(target.sources, sources) && (isSame(target.revisions, revisions) || wasUnchanged(target));
    const targets = reach.flatMap((first) => waysBack(member, first, history)).filter(isTarget);
    if (targets.length === 0) yield `${rolledBack} to ${revisions}, which is not what was released there.`;
    else if (!targets.some(({ destination }) => isSame(destination, sent.replaced.spec.destination))) {
      yield `${rolledBack} at another destination.`;
    }
    const foreign = undoesOthers(sent, history);
    if (foreign) yield `${rolledBack} over someone else's sync to ${foreign.revisions}.`;
    yield* underEveryFleet(rollout, (layout) => {
      const later = layout.waves.slice(layout.waveOf(member.name).index + 1);
      const owed = firstOwed(later, rollout, layout, history);
      return owed && `${rolledBack} before ${owed}, of a later wave, was back.`;
    });
  },

  *onRecord(rollout, before, history) {
    const { name } = rollout.object.metadata;
    const { request, phase } = rollout.object.status;
    if (!before && request?.undo && !(rollout.undone && hasCause(rollout, history))) {
      yield `${name} rolls back, though neither a person nor onFailure called for it.`;
    }
    if (phase === 'RolledBack' && !before?.endedAt) {
      yield* underEveryFleet(rollout, (layout) => {
        const owed = firstOwed(layout.waves, rollout, layout, history);
        return owed && `${name} ended as RolledBack, but ${owed} was not back.`;
      });
    }
    if (rollout.plan && !before?.plan && !request && repeatsUndone(rollout, history)) {
      yield `${name} offers again what was rolled back, and nobody had asked for it.`;
    }
  },

  /** Not at the record itself: a real API server may tell of the rollback's end before it tells of the pause. */
  *onFact(fact, { rollouts, pauses }) {
    if (fact.type !== 'view') return;
    for (const { scope, undone, created, endedAt, object } of rollouts.values()) {
      // One that gives way to another rollback leaves the pause to that.
      if (
        undone &&
        !object.status.next?.undo &&
        endedAt < fact.horizon.read &&
        !pauses.storedFor(scope).during(created.horizon.watched).includes(true)
      ) {
        yield `${object.metadata.name} ended, and the scope was not paused.`;
      }
    }
  },
};

function hasCause({ scope, created, undone, object }: RolloutHistory, { people, sets, rollouts }: History): boolean {
  const earlier = [...rollouts.values()].filter(
    (other) => other.scope === scope && other.object.spec.number >= undone.object.spec.number,
  );
  const names = earlier.map((other) => other.object.metadata.name);
  const { action } = object.status.request;
  if (people.asked.some((command) => command.action === action && names.includes(command.rollout))) return true;
  const declared = sets.during(undone.created.horizon.watched, created.at);
  const failed = object.status.request.of ? undone : earlier.findLast(({ plan }) => !plan?.catchesUpAfter);
  const isWanted = declared.some((each) => each.policyOf(scope).onFailure === 'rollback');
  return isWanted && failed.object.status.phase === 'Failed' && !failed.undone;
}

/** The rollouts from whose start a rollback may restore the member. One that catches up takes in the release before it. */
function mayReach({ name, owner }: MemberHistory, undone: RolloutHistory, history: History): RolloutHistory[] {
  const all = [...advancesOf(history, owner, undone), undone];
  const isEverywhere = (rollout: RolloutHistory) =>
    rollout.object.status.phase === 'Succeeded' && !rollout.object.status.counts.behind;
  const hasIt = (rollout: RolloutHistory) => rollout.places.has(name);
  // One that came later has got the change from a catch-up.
  const later = hasIt(undone) ? [] : advances(history).filter((other) => other.turn > undone.turn && hasIt(other));
  return [...all.slice(all.slice(0, -1).findLastIndex(isEverywhere) + 1).filter(hasIt), ...later];
}

/** Whether we have claimed it for a sync since it was last released. A claim may have been sent unseen. */
function mayBeOurs(member: MemberHistory, undone: RolloutHistory, history: History): boolean {
  const since = lastRelease(member, history, undone)?.turn ?? -1;
  return advances(history).some((other) => other.turn > since && seatOf(other, member.name)?.synced);
}

/**
 * What was last released there before `undone`: the successful syncs that brought it, and then its pins.
 * Before any release, the syncs that we found when we met it.
 */
function waysBack(member: MemberHistory, undone: RolloutHistory, history: History): Target[] {
  const { name, application, syncs } = member;
  const release = lastRelease(member, history, undone);
  const whole = syncs.filter(({ outcome, request }) => outcome === 'succeeded' && !request.sync?.resources?.length);
  if (!release) {
    const first = advances(history).find((other) => seatOf(other, name)?.uid === application?.metadata.uid);
    return whole.filter(({ id, endedAt }) => !id && endedAt <= first?.frozenAt);
  }
  const offered = offeredTo(member, release, history);
  if ('error' in offered) return [];
  const { resources } = offered;
  const brought = (sync: Sync) => resources.every((wanted) => sync.resources.some((had) => isSame(had, wanted)));
  const pinned = {
    revisions: seatOf(release, name).pins,
    sources: frozenSources(member, release),
    destination: member.destinations.during(release.frozenAt)[0],
    resources,
  };
  const past = whole.filter((sync) => sync.endedAt <= undone.frozenAt && brought(sync));
  return [...past, pinned];
}

/** Someone else's sync since ours, to revisions that are not ours, with content that the member does not go back to. */
function undoesOthers({ member, rollout, request, revisions }: Sent, history: History): Sync | undefined {
  const last = member.syncs.findLast(({ resources }) => resources);
  const restored = render(history.git, member.name, sourcesOf(request.sync), revisions);
  if (last && 'resources' in restored && isSame(last.resources, restored.resources)) return undefined;
  const ours = member.syncs.findLast(({ id }) => id && !history.rollouts.get(id.rollout).undone);
  // The attempt that was on offer then is part of what is taken back.
  const offered = attemptsAt(rollout.undone, member.owner, history, rollout.created.at).findLast(
    ({ frozenAt }) => frozenAt <= last?.requestedAt,
  );
  const pins = [rollout.undone, offered ?? []].flat().map((each) => seatOf(each, member.name)?.pins);
  const harmless = [revisions, ours?.revisions, ...pins];
  const isTheirs = last && !last.id && last.requestedAt > (ours?.requestedAt ?? rollout.undone.frozenAt);
  return isTheirs && !harmless.some((each) => isSame(each, last.revisions)) ? last : undefined;
}

/** A member of these waves that a rollback has no excuse to leave, and that does not run what was released. */
function firstOwed(waves: DeclaredWave[], rollout: RolloutHistory, layout: Layout, history: History) {
  const { undone } = rollout;
  const rollbacks = [rollout, ...history.rollouts.values()].filter((other) => other.undone?.created === undone.created);
  const since = Math.min(...rollbacks.map(startOf));
  const known = Math.min(...rollbacks.map(({ created }) => created.horizon.watched));
  const frozenAt = Math.min(...rollbacks.map((each) => each.frozenAt ?? Infinity));
  const from = Math.max(...rollbacks.map(({ object }) => object.status.request.of?.wave ?? -Infinity));
  const older = advances(history, undone);
  for (const { names, weight, waitFor, maxFailures } of waves) {
    // It touches neither what a newer rollout has taken over, nor what an older one has yet to leave.
    if (weight < from && names.some((name) => wasClaimedByNewer(name, undone, history))) continue;
    const owed = names.filter((name) => {
      const member = history.member(name);
      if (older.some((other) => wasDue(other, name, frozenAt))) return false;
      const attempts = attemptsAt(undone, member.owner, history, frozenAt).filter(({ syncs }) => syncs.has(name));
      const given = attempts.at(-1)?.syncs.get(name) ?? unprovedSync(member, undone, history);
      if (!given || member.wasDeletedSince(given.requestedAt) || mayBeSetAside(member, rollout, layout, history))
        return false;
      if (history.pauses.seatOf(member.owner).since > undone.frozenAt) return false;
      const [first = undone] = attempts;
      if (
        member.wasDeletedSince(first.created.at) ||
        isOvertaken(member, first.syncs.get(name) ?? given, undone, known)
      )
        return false;
      const targets = mayReach(member, undone, history)
        .filter(({ turn }) => turn <= first.turn)
        .map((each) => waysBack(member, each, history).at(-1));
      if (!targets.at(-1) || targets.some((target) => target && mayBeLeft(member, target))) return false;
      const isBack = (target: Target) =>
        member.hasProved(target, { waitFor, prune: false }, since) || wasEditedOnceBack(member, target, since);
      return !targets.some((target) => target && isBack(target));
    });
    const unexcused = owed.find((name) => !isGivenUp(rollout, name)) ?? owed[maxFailures];
    if (unexcused) return unexcused;
  }
  return undefined;
}

/** Whoever asks for the rollback cannot know whether a sync that has been claimed will land. */
function wasClaimedByNewer(name: string, undone: RolloutHistory, history: History): boolean {
  return advances(history).some(({ turn, claimed }) => turn > undone.turn && claimed.has(name));
}

/** What a person edits after the rollback's sync is theirs. Behind the head, status may not even show it. */
function wasEditedOnceBack(member: MemberHistory, target: Target, since: number): boolean {
  const { outcome, endedAt, resources } = member.syncs.at(-1);
  const wasBack = outcome === 'succeeded' && endedAt >= since && isSame(resources, target.resources);
  return wasBack && member.differences(target, false, endedAt).at(-1);
}

/** Whether someone else has synced it since we did: to something else, or after the first rollback's last look, `known`. */
function isOvertaken({ name, syncs }: MemberHistory, given: Sync, undone: RolloutHistory, known: number): boolean {
  const ours = [given.revisions, seatOf(undone, name)?.pins];
  const isContrary = ({ revisions, requestedAt }: Sync) =>
    requestedAt >= known || ours.some((each) => !isSame(each, revisions));
  return syncs.slice(syncs.indexOf(given)).some((sync) => !sync.id && isContrary(sync));
}

function mayBeLeft({ syncs, application }: MemberHistory, target: Target): boolean {
  const { destination, syncPolicy } = application.spec;
  const isAutoSynced = syncPolicy?.automated && syncPolicy.automated.enabled !== false;
  const listed = syncs.filter(({ outcome }) => outcome === 'succeeded').slice(-HISTORY_LIMIT);
  const known = [sourcesOf(application.spec), ...listed.map(({ sources }) => sources)];
  const isForgotten = !known.some((sources) => isSame(sources, target.sources));
  return isAutoSynced || isForgotten || !isSame(destination, target.destination);
}

function repeatsUndone(rollout: RolloutHistory, { rollouts }: History): boolean {
  const { undone, object } =
    [...rollouts.values()].findLast(({ plan, scope }) => plan && scope === rollout.scope) ?? {};
  if (!undone || object.status.phase !== 'RolledBack') return false;
  const isRepeat = (name: string) => isSame(offerOf(rollout, name), offerOf(undone, name));
  const wasAside =
    undone.progress.some(({ state }) => state === 'held' || state === 'deferred') ||
    undone.plan.members.some(({ pinnedIn }) => pinnedIn !== undefined);
  return !wasAside && [...rollout.places.keys()].every(isRepeat);
}
