import type { Source } from '../../../server/argocd/objects';
import { sourcesFingerprint } from '../../../server/argocd/sources';
import { render, type Rendering } from '../../../server/demo/render';
import type { History, RolloutHistory } from './history';
import type { MemberHistory } from './member-history';
import { isSame } from '../../../server/demo/memory/json';

/** What the records claim of a member. Other guarantees hold each of these claims against the truth. */

export function seatOf({ plan, progress, places }: RolloutHistory, name: string) {
  const place = places.get(name);
  if (place === undefined) return undefined;
  const frozen = plan.members[place];
  const pins = frozen.pins.map((pin) => plan.pins[pin]?.revision ?? '');
  return { ...frozen, ...progress[place], pins, weight: plan.waves[frozen.wave]?.weight };
}

export function pinOf({ plan }: RolloutHistory, { repoURL, targetRevision }: Source): string | undefined {
  return plan.pins.find((pin) => pin.repoURL === repoURL && pin.targetRevision === targetRevision)?.revision;
}

export function isGivenUp(rollout: RolloutHistory, name: string): boolean {
  return seatOf(rollout, name)?.state === 'failed';
}

/** Undefined if the member never had the sources that were frozen for it. */
export function frozenSources(member: MemberHistory, rollout: RolloutHistory): Source[] | undefined {
  const { sources } = seatOf(rollout, member.name) ?? {};
  return member.sources.during(rollout.created.horizon.watched).find((had) => sourcesFingerprint(had) === sources);
}

/** What a rollout's pins render for a member. */
export function offeredTo(member: MemberHistory, rollout: RolloutHistory, { git }: History): Rendering | undefined {
  const sources = frozenSources(member, rollout);
  return sources && render(git, member.name, sources, seatOf(rollout, member.name).pins);
}

export const isCatchUp = ({ plan }: RolloutHistory) => plan?.catchesUpAfter !== undefined;

/** Whether, at that time, it was open and had yet to pass the member's wave. */
export function wasDue(rollout: RolloutHistory, name: string, time = Infinity): boolean {
  const { wave } = seatOf(rollout, name) ?? {};
  const isPast = (end: number | undefined) => end !== undefined && end <= time;
  return wave !== undefined && !isPast(rollout.endedAt) && !isPast(rollout.waveEnds[wave]);
}

/** Whether a newer rollout has claimed the member for a sync. */
export function isReplaced(name: string, rollout: RolloutHistory, { rollouts }: History): boolean {
  return [...rollouts.values()].some((other) => other.turn > rollout.turn && other.plan && seatOf(other, name)?.synced);
}

/** Oldest first: all, or those before one. */
export function frozenRollouts({ rollouts }: History, before?: RolloutHistory): RolloutHistory[] {
  const limit = before?.turn ?? Infinity;
  return [...rollouts.values()].filter(({ turn }) => turn < limit).sort((a, b) => a.turn - b.turn);
}

/** The frozen rollouts that went forward. */
export function advances(history: History, before?: RolloutHistory): RolloutHistory[] {
  return frozenRollouts(history, before).filter(({ undone }) => !undone);
}

export function advancesIn(history: History, scope: string, before?: RolloutHistory): RolloutHistory[] {
  return advances(history, before).filter((rollout) => rollout.scope === scope && !isCatchUp(rollout));
}

/** Those that had this set, in whichever scope. */
export function advancesOf(history: History, set: string, before?: RolloutHistory): RolloutHistory[] {
  return advances(history, before).filter((rollout) => rollout.sets.includes(set) && !isCatchUp(rollout));
}

/** Whether the scope's last plan had a wave to pass for a set that has been gone ever since `since`. */
export function missesDeletedSet(history: History, scope: string, since: number): boolean {
  const last = frozenRollouts(history).findLast((rollout) => rollout.scope === scope && !isCatchUp(rollout));
  const isGone = (set: string) => history.sets.versions(set, since).length === 0;
  return (
    !!last && !last.undone && last.plan.members.some(({ set, wave }) => wave >= last.waveEnds.length && isGone(set))
  );
}

/** When the member's wave succeeded with it passing, if it did. */
export function provedAt(rollout: RolloutHistory, name: string): number | undefined {
  const seat = seatOf(rollout, name);
  return seat?.state === 'passed' ? rollout.waveEnds[seat.wave] : undefined;
}

/** The newest rollout that released the present Application, and was not undone there: of all, or of those before one. */
export function lastRelease(member: MemberHistory, history: History, before?: RolloutHistory) {
  const { name, application } = member;
  let releases: RolloutHistory[] = [];
  for (const rollout of frozenRollouts(history, before)) {
    const seat = seatOf(rollout, name);
    if (!seat || seat.uid !== application?.metadata.uid) continue;
    if (!rollout.undone && provedAt(rollout, name) !== undefined) releases.push(rollout);
    if (!isToGoBack(rollout, name)) continue;
    // Whatever came of the rollback, the releases after the one that it set out for no longer count.
    const isTarget = (release: RolloutHistory) => {
      const { pins, sources, presumed, deployed } = seatOf(release, name);
      const { revisions, sources: wanted } = seat.released;
      return isSame(
        [revisions, wanted],
        presumed && deployed ? [deployed.revisions, deployed.sources] : [pins, sources],
      );
    };
    releases = releases.filter(({ created }) => created !== rollout.undone.created);
    releases = releases.slice(0, releases.findLastIndex(isTarget) + 1);
  }
  return releases.at(-1);
}

export const isRelease = ({ object: { status } }: RolloutHistory) => ['Succeeded', 'Incomplete'].includes(status.phase);

/**
 * A rollout, and those before it since the last one that went through all its waves, was rolled back, or was still on
 * its way at `time`. Oldest first.
 */
export function attemptsAt(rollout: RolloutHistory, set: string, history: History, time: number): RolloutHistory[] {
  const earlier = frozenRollouts(history, rollout).filter((other) => other.sets.includes(set) && !isCatchUp(other));
  const stands = (other: RolloutHistory) => other.undone || isRelease(other) || !(other.endedAt <= time);
  return [...earlier.slice(earlier.findLastIndex(stands) + 1), rollout];
}

/** A rollback has pins only for the members that it takes back. */
function isToGoBack(rollout: RolloutHistory, name: string): boolean {
  return rollout.undone !== undefined && seatOf(rollout, name)?.pins.some(Boolean) === true;
}

/** Whether, before this rollout, an Application of this name was synced, claimed or due to go back since its wave last succeeded with it. */
export function mayBeUnproved(member: MemberHistory, rollout: RolloutHistory, history: History): boolean {
  const { rollouts } = history;
  let since = -Infinity;
  let isClaimed = false;
  for (const other of frozenRollouts(history, rollout)) {
    const seat = seatOf(other, member.name);
    if (!seat) continue;
    const hasSucceeded = !other.undone && provedAt(other, member.name) !== undefined;
    isClaimed = !hasSucceeded && (isClaimed || seat.synced || seat.touched || isToGoBack(other, member.name));
    if (hasSucceeded) since = other.created.horizon.watched;
  }
  const isProvedOrOwn = ({ id }) =>
    id && (id.rollout === rollout.object.metadata.uid || rollouts.get(id.rollout).created.horizon.watched <= since);
  return isClaimed || member.syncs.some((sync) => (sync.endedAt ?? Infinity) >= since && !isProvedOrOwn(sync));
}

/** The last that an earlier rollout gave the member, unless that was undone or its wave has succeeded with it since. */
export function unprovedSync(member: MemberHistory, rollout: RolloutHistory, history: History) {
  const turnOf = (other: RolloutHistory | undefined) => other?.turn ?? -1;
  const senderOf = ({ id }: MemberHistory['syncs'][number]) => history.rollouts.get(id.rollout);
  const sync = member.syncs.findLast((each) => each.id && turnOf(senderOf(each)) < turnOf(rollout));
  if (!sync || senderOf(sync).undone) return undefined;
  // A rollback needs no sync where nothing differs from the release.
  const isBack = (other: RolloutHistory) =>
    other.undone && turnOf(other) < turnOf(rollout) && provedAt(other, member.name) >= sync.requestedAt;
  if ([...history.rollouts.values()].some(isBack)) return undefined;
  return turnOf(senderOf(sync)) > turnOf(lastRelease(member, history, rollout)) ? sync : undefined;
}
