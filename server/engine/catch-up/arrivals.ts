import type { Member } from '../../argocd/application/member';
import { areSameRevisions } from '../../argocd/sources';
import { append } from '../../common/lists';
import { reason, type Reason } from '../../contract/reasons';
import type { Placement, Plan, Wave } from '../../plan/placement/plan';
import { planScope } from '../../plan/plan-waves';
import { basisOf, memoryIn, newestOf } from '../memory/inheritance';
import { isStillBehind, takenBackBy } from '../memory/marks';
import type { Memory } from '../memory/memory';
import { managementOf } from '../model/management';
import { entryIn } from '../model/plan-index';
import { runningIn } from '../model/records';
import { isCatchUp, isRelease, type Released } from '../model/rollout';
import { deferralOf, placeable, type Snapshot } from '../model/snapshot';
import { isDue } from '../queue/order';

/**
 * An Application that is new, or back from being set aside, must not wait for an unrelated change, nor be the first to get
 * one. So it is given the revisions that its wave has released, by a rollout of its own: a catch-up.
 */

const MOST_CATCH_UPS = 20;

/** The revisions that it is to be given, and the generation of the plan that released them, or why it waits for a whole rollout. */
type Target = { revisions: string[]; releasedIn: number } | { wait: Reason };

export type Arrival = { placement: Placement; wave: Wave } & Target;
export type Ready = Extract<Arrival, { revisions: string[] }>;

/** In wave order. */
export function arrivalsIn(snapshot: Snapshot): Arrival[] {
  const arrivals: Arrival[] = [];
  const management = managementOf(snapshot);
  if (management.is !== 'managed' || management.policy.mode !== 'auto' || !hasSoundReleases(snapshot)) return arrivals;
  const { plan } = management;
  const memoryOf = memoryIn(snapshot);
  const isDeferred = deferralOf(snapshot);
  const suspects = new Set([...snapshot.members.values()].filter((member) => mayLag(snapshot, member)));
  if (suspects.size === 0) return arrivals;
  const present = placeable(plan, snapshot.members)
    .flat()
    .filter((member) => !snapshot.held.has(member.name) && !isDeferred(member));
  const lagging = new Set(
    present.filter((member) => suspects.has(member) && lags(snapshot, member, memoryOf(member))).map(({ uid }) => uid),
  );
  if (lagging.size === 0 || isAllThatIsNew(snapshot, present, lagging)) return arrivals;

  const peers = peersIn(snapshot, plan);
  const unreleased = new Set(present.filter((member) => !memoryOf(member).released).map(({ uid }) => uid));
  const setsWithEarlier = new Set<string | undefined>();
  for (const wave of wavesFor(snapshot, plan, lagging)) {
    for (const placement of wave.placements) {
      const member = lagging.has(placement.member.uid) ? snapshot.members.get(placement.member.uid) : undefined;
      if (!member) continue;
      const memory = memoryOf(member);
      const isFirst = !memory.released && setsWithEarlier.has(member.set);
      const own = targetOf(member, memory, peers.get(groupOf(member, wave.weight)) ?? []);
      const target = isFirst && own && 'revisions' in own ? { wait: reason('NextRollout', member.name) } : own;
      if (target) arrivals.push({ placement, wave, ...target });
    }
    // It may be a new service, which a later wave must not be the first to run.
    for (const { member } of wave.placements) if (unreleased.has(member.uid)) setsWithEarlier.add(member.set);
  }
  return arrivals;
}

/** Until the next release, what a wave has released may be the very change that was taken back. */
function hasSoundReleases({ basis, others, inherited, laneChanges }: Snapshot): boolean {
  if (!basis || inherited.size + laneChanges.arrived.size > 0) return false;
  const takenBack = isRelease(basis) ? undefined : takenBackBy(basis);
  return (!takenBack || takenBack.wave !== undefined) && others.filter(isCatchUp).length < MOST_CATCH_UPS;
}

/** It is new, was left behind, or has had a catch-up. Each step asks this of every member, so no memory is recalled for it. */
function mayLag(snapshot: Snapshot, member: Member): boolean {
  const basis = basisOf(snapshot, member);
  const newest = newestOf(snapshot, member);
  if (!basis || !newest || isCatchUp(basis)) return true;
  const own = entryIn(basis, member.name);
  const offered = newest === basis ? own : entryIn(newest, member.name);
  return offered?.frozen.uid !== member.uid || (own?.frozen.uid === member.uid && isStillBehind(own, basis));
}

function lags(snapshot: Snapshot, member: Member, memory: Memory): boolean {
  const { offered, unproved, byHand, takenBack } = memory;
  const basis = basisOf(snapshot, member);
  const hasHadOne = isCatchUp(basis);
  const state = basis && entryIn(basis, member.name)?.progress.state;
  if ((unproved ?? byHand ?? takenBack) !== undefined || member.autoSync || state === 'skipped' || state === 'failed')
    return false;
  // Someone has synced it before we met it, and that is not undone.
  if (!offered && !hasHadOne && (member.operation ?? member.deployed)) return false;
  return !runningIn(snapshot).some((rollout) => isDue(rollout, member.name));
}

/** Then a whole rollout brings them as soon, and at the head, where a new directory is too. */
function isAllThatIsNew(snapshot: Snapshot, present: readonly Member[], lagging: ReadonlySet<string>): boolean {
  if (!isRelease(snapshot.basis) || runningIn(snapshot).length > 0) return false;
  return present.every((member) =>
    lagging.has(member.uid) ? !isCatchUp(basisOf(snapshot, member)) : member.comparison.status === 'Synced',
  );
}

/** No cap takes one of them ahead of its last rule, or it would get what only a canary has. */
function wavesFor({ parsed, members, setting, lane }: Snapshot, plan: Plan, lagging: ReadonlySet<string>): Wave[] {
  if (![...lagging].some((uid) => plan.candidates.has(uid))) return plan.waves;
  const prospectOf = ({ uid }: Member) =>
    ({ is: 'changing', floor: lagging.has(uid) ? Number.MAX_SAFE_INTEGER : undefined }) as const;
  const whole = planScope(parsed, [...members.values()], { ...setting, prospectOf });
  return (whole?.lanes?.get(lane) ?? whole)?.waves ?? [];
}

interface Peer {
  member: Member;
  released: Released;
}

/** By `groupOf`: the Applications that speak for what a wave has released. */
function peersIn(snapshot: Snapshot, plan: Plan): Map<string, Peer[]> {
  const memoryOf = memoryIn(snapshot);
  const peers = new Map<string, Peer[]>();
  for (const member of snapshot.members.values()) {
    const { released, behind } = memoryOf(member);
    if (!released?.passed || behind) continue;
    const { wave: last, only } = released.passed;
    const weights =
      plan.candidates.has(member.uid) && !only
        ? plan.waves.map(({ weight }) => weight).filter((weight) => weight <= last)
        : [last];
    for (const weight of weights) append(peers, groupOf(member, weight), { member, released });
  }
  return peers;
}

function groupOf({ set = '', streams }: Member, wave: number): string {
  return JSON.stringify([set, wave, streams.map(({ key }) => key)]);
}

/** Undefined if it is there already, or may be further. */
function targetOf(member: Member, { released }: Memory, peers: readonly Peer[]): Target | undefined {
  const generationOf = (release: Released): number => release.passed?.generation ?? Infinity;
  const [newest] = peers.map((peer) => peer.released).sort((a, b) => generationOf(b) - generationOf(a));
  if (!newest) return { wait: reason('NoRelease', member.name) };
  if (
    released &&
    (areSameRevisions(released.revisions, newest.revisions) || generationOf(released) >= generationOf(newest))
  )
    return undefined;
  const isProved = [...peers, ...(released ? [{ member, released }] : [])].every(
    (each) => each.released.spec === each.member.spec,
  );
  return isProved
    ? { revisions: newest.revisions, releasedIn: generationOf(newest) }
    : { wait: reason('UnprovedTemplate', member.name) };
}
