import { mayHideJobChange, type Member } from '../../argocd/application/member';
import { isDeployment, isRunning } from '../../argocd/application/operation';
import { areSameRevisions } from '../../argocd/sources';
import { reason, type Reason } from '../../contract/reasons';
import { basisOf, memoryIn, newestOf } from '../memory/inheritance';
import { takenBackBy } from '../memory/marks';
import { hasOnlyDrifted, remember, type Memory } from '../memory/memory';
import { managementOf } from '../model/management';
import { openIn } from '../model/records';
import { isAway, isFrozen, isRelease, type Rollout } from '../model/rollout';
import { deferralOf, placeable, prunes, type Dependency, type Snapshot } from '../model/snapshot';

/** How a set that is depended on stands, by what Argo CD last said of it. That may be outdated. */
export interface DependencyStanding {
  /** Absent if there is nothing to wait for. */
  wait?: Reason;
  /** The Applications that the wait is for. */
  culprits: Member[];
  /** The Applications that a fresh comparison could show to be a reason to wait. */
  watched: Member[];
  /** Its rollout that was taken back, if it has nothing else to do. Git may still hold that change. */
  takenBack?: string;
}

const FLAWS = ['pending', 'unproved', 'unknown', 'unhealthy'] as const;
/** `takenBack` is no reason to wait: it is healthy at its release, and what it lacks is not on its way. */
export type Flaw = (typeof FLAWS)[number] | 'takenBack';

/** With `per`, only what concerns the set as a whole. */
export function standingOfDependency(dependency: Dependency): DependencyStanding {
  const { name, namedBy, set, snapshot } = dependency;
  const waiting = (wait: Reason, culprits: Member[] = []): DependencyStanding => ({ wait, culprits, watched: [] });
  if (!set || set.deleting) return waiting(reason('DependencyMissing', name, namedBy));
  if (!snapshot) return waiting(reason('DependencyChecking', name));
  const { moves, parsed } = snapshot;
  const owing = dependency.per ? undefined : openIn(snapshot).find((rollout) => owesProof(snapshot, rollout, name));
  if (owing) return waiting(reason('DependencyRollingOut', name, owing.name, snapshot.paused));
  const isSteered = managementOf(snapshot).is !== 'unmanaged';
  if (isSteered && [...moves.joining, ...moves.leaving].includes(name)) return waiting(reason('Regrouping', name));
  if (parsed.managed && !parsed.config) return waiting(reason('DependencyInvalid', name));

  if (dependency.per) return { culprits: [], watched: [] };

  const { flaws, watched } = isSteered ? judgeSteered(dependency, snapshot) : judgeUnsteered(dependency);
  const worst = FLAWS.find((flaw) => flaws.some(([, own]) => own === flaw));
  const [resting] = flaws.find(([, flaw]) => flaw === 'takenBack') ?? [];
  if (!worst) return { culprits: [], watched, takenBack: resting && takenBackIn(snapshot, resting) };
  const culprits = flaws.flatMap(([member, flaw]) => (flaw === worst ? [member] : []));
  if (worst === 'unknown') return waiting(reason('DependencyUnknown', name), culprits);
  if (worst === 'unhealthy') return waiting(reason('DependencyUnhealthy', name), culprits);
  const code = worst === 'pending' ? 'DependencyPending' : 'DependencyUnproved';
  return waiting(reason(code, name, remarkOn(snapshot, culprits)), culprits);
}

/** In a group, the waves after the set's last one are none of the dependant's business. */
function owesProof({ parsed }: Snapshot, rollout: Rollout, set: string): boolean {
  if (rollout.reason.code === 'TakenBack') return false;
  if (!isFrozen(rollout) || rollout.next || parsed.group === undefined) return true;
  return rollout.plan.members.some((member) => member.set === set && (member.wave ?? -1) >= rollout.wave);
}

interface Judgement {
  flaws: (readonly [Member, Flaw | undefined])[];
  watched: Member[];
}

function judgeUnsteered({ members }: Dependency): Judgement {
  const watched = [...members.values()];
  return { watched, flaws: watched.map((member) => [member, flawOfUnsteered(member)]) };
}

/** Those of a set that we steer that are waited for. */
export function placedIn({ name, members }: Dependency, snapshot: Snapshot): Member[] {
  const { plan } = snapshot;
  const isPlanned = plan && managementOf(snapshot).is === 'managed';
  return isPlanned ? upTo(name, placeable(plan, snapshot.members)) : [...members.values()];
}

export function takenBackIn(snapshot: Snapshot, member: Member): string | undefined {
  const basis = newestOf(snapshot, member);
  return basis && takenBackBy(basis)?.rollout;
}

export function flawOfUnsteered(member: Member): Flaw | undefined {
  return flawOf(member, remember(undefined)(member), member.autoSync && member.prune);
}

export function flawOfSteered(snapshot: Snapshot, member: Member, memory: Memory): Flaw | undefined {
  const hasJobToRun = mayHideJobChange(member) && !isTarget(member, memory.released);
  const flaw = flawOf(member, memory, prunes(snapshot, member)) ?? (hasJobToRun ? 'pending' : undefined);
  if (flaw !== 'pending' || !memory.takenBack || isRunning(member.operation)) return flaw;
  const isAtRest = openIn(snapshot).every((rollout) => rollout.reason.code === 'TakenBack');
  return isAtRest && member.health === 'Healthy' && takenBackIn(snapshot, member) !== undefined ? 'takenBack' : flaw;
}

function judgeSteered(dependency: Dependency, snapshot: Snapshot): Judgement {
  const { held } = snapshot;
  const memoryOf = memoryIn(snapshot);
  const isDeferred = deferralOf(snapshot);
  const judgement: Judgement = { flaws: [], watched: [] };
  for (const member of placedIn(dependency, snapshot)) {
    const memory = memoryOf(member);
    const { offered, weight } = memory;
    const flaw = flawOfSteered(snapshot, member, memory);
    const isAbsent = isDeferred(member);
    if (isAbsent || held.has(member.name)) {
      // As in a wave, it gates nothing, unless nothing else has been through a rollout with its change.
      // A later commit may be for it alone. But a cluster that stays drained must not hold its dependants at each one.
      const isSameChange = isTarget(member, offered) || (isAbsent && memory.behind);
      const basis = basisOf(snapshot, member);
      const hasGoneOn = isAbsent ? isRelease(basis) : basis?.phase === 'Succeeded';
      const wentWithout = hasGoneOn && isAway(offered?.state) && isSameChange;
      if (!wentWithout && flaw !== 'unknown' && flaw !== 'unhealthy') judgement.flaws.push([member, flaw]);
    } else {
      const wasPassedOver = offered?.state === 'skipped' || weight === Infinity;
      const isAsOffered = member.comparison.error !== undefined || isTarget(member, offered);
      if (!wasPassedOver || !isAsOffered) judgement.flaws.push([member, flaw]);
    }
    // A drained cluster may never answer, and a member may have been set aside because it does not.
    const isMute = member.skipReconcile || member.comparison.error !== undefined;
    const isExcused = isMute && (offered?.state === 'skipped' || held.has(member.name));
    if (!isAbsent && !isExcused) judgement.watched.push(member);
  }
  return judgement;
}

/** A set's Applications, and in a group all others that go before the last of them. */
function upTo(set: string, waves: readonly Member[][]): Member[] {
  const last = waves.findLastIndex((wave) => wave.some((member) => member.set === set));
  return waves.flatMap((wave, index) => (index < last ? wave : wave.filter((member) => member.set === set)));
}

function flawOf(member: Member, { released, unproved }: Memory, prune: boolean): Flaw | undefined {
  const { comparison, operation, health } = member;
  const { current, error, status, differing, leftovers } = comparison;
  if (isRunning(operation) && isDeployment(operation)) return 'pending';
  if (unproved) return 'unproved';
  if (error) return 'unknown';
  if (!current) return 'pending';
  if (status === 'Unknown') return 'unknown';
  const isEdited = hasOnlyDrifted(member, released);
  const isNoChange = (isEdited || differing.count === 0) && (leftovers.count > 0 ? !prune : isEdited);
  if (status === 'OutOfSync' && !isNoChange && !isTarget(member, released)) return 'pending';
  // Just after a sync, the health may still be that of the old pods.
  const isOutdated = differing.count > 0 && operation?.phase === 'Succeeded' && !member.drift.hasCaughtUp;
  return health === 'Healthy' && !isOutdated ? undefined : 'unhealthy';
}

function isTarget(member: Member, past: { revisions: string[]; spec?: string } | undefined): boolean {
  return past?.spec === member.spec && areSameRevisions(member.comparison.revisions, past.revisions);
}

/** Why the change is not on its way, if that takes a person. */
function remarkOn(snapshot: Snapshot, culprits: readonly Member[]): string {
  const { latest, paused, held } = snapshot;
  const management = managementOf(snapshot);
  if (management.is === 'unmanaged') return ' Its syncs are not ours to start.';
  if (management.is === 'invalid') return ' Its configuration is invalid.';
  if (paused) return ' It is paused.';
  if (latest?.phase === 'Failed') return ` Its rollout ${latest.name} has failed.`;
  const isDeferred = deferralOf(snapshot);
  if (culprits.every((member) => held.has(member.name) || isDeferred(member))) {
    return ' Only held or deferred Applications have it: bring them back, or start that set without them.';
  }
  return management.policy.mode === 'manual' ? ' It waits for a start.' : '';
}
