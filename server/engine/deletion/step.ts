import { ARGOCD_FINALIZER } from '../../argocd/application-set/deletion';
import type { AppSet } from '../../argocd/application-set/set';
import type { Member } from '../../argocd/application/member';
import type { ParsedConfig, Policy } from '../../config/config';
import { joinConfigs } from '../../config/scope-config';
import { reason, type Reason } from '../../contract/reasons';
import { isWithdrawn, MAY_NOT_DELETE } from '../../plan/deletion';
import { DEFAULT_LANE } from '../../plan/lanes';
import type { Plan, Setting } from '../../plan/placement/plan';
import { planScope } from '../../plan/plan-waves';
import type { Milestone } from '../history/milestones';
import { nextInLane, type Batch } from './order';

/**
 * Under a `--policy` that forbids deleting, the ApplicationSet controller lets go of a deleted set's Applications, and
 * unless the set has its finalizer nothing shows when it has. The other sets of a group that goes get this long too.
 */
const GRACE = 5000;
const OVERDUE = 5 * 60_000;

/** A set that is being deleted, and has our finalizer. */
export interface DeletedSet {
  set: AppSet;
  parsed: ParsedConfig;
  /** All the Applications that it still owns, those that are being deleted too. */
  members: readonly Member[];
  /** When this backend first saw it deleted. */
  seenAt: number;
}

/** One set, or those of one group that are being deleted. */
export interface DeletionSnapshot {
  now: number;
  sets: readonly DeletedSet[];
  group?: { name: string; lanes: Policy['lanes'] };
  clusters: Setting['clusters'];
  mayDelete: boolean;
}

export interface DeletionStanding {
  reason: Reason;
  /** Those of the lanes that have a reason of their own. */
  lanes?: ReadonlyMap<string, Reason>;
}

export interface DeletionStep {
  due: Member[];
  /** The sets whose finalizer is to be taken off, and what to tell then. */
  released: { set: AppSet; milestone: Milestone }[];
  /** By set. */
  standings: Map<string, DeletionStanding>;
  milestones: { set: AppSet; milestone: Milestone }[];
  wakeAt: number;
}

/** Decides from the objects alone, so any replica can take a deletion over at any point. */
export function stepDeletion(snapshot: DeletionSnapshot): DeletionStep {
  const { now } = snapshot;
  const step: DeletionStep = { due: [], released: [], standings: new Map(), milestones: [], wakeAt: Infinity };
  const ordered: DeletedSet[] = [];
  for (const deleted of snapshot.sets) {
    const { set, seenAt } = deleted;
    if (now < seenAt + GRACE) step.wakeAt = Math.min(step.wakeAt, seenAt + GRACE);
    const milestone = findEnd(deleted, now);
    if (milestone) step.released.push({ set, milestone });
    else if (set.deletion.finalizers.includes('foregroundDeletion'))
      stand(step, [deleted], reason('DeletionUnordered'));
    else ordered.push(deleted);
  }
  if (ordered.length === 0) return step;

  const plan = planOf(snapshot, ordered);
  const wait = findWait(snapshot, ordered, plan);
  if (wait) stand(step, ordered, wait);
  else if (plan) deleteInOrder(step, now, ordered, plan);
  return step;
}

function milestoneOf(code: string, message: string, warning?: boolean): Milestone {
  return { key: `${code} ${message}`, reason: code, message, warning };
}

function stand(step: DeletionStep, sets: readonly DeletedSet[], why: Reason): void {
  for (const { set } of sets) {
    step.standings.set(set.name, { reason: why });
    step.milestones.push({ set, milestone: milestoneOf(why.code, why.message, why.code !== 'DeletionStarting') });
  }
}

/** Why the finalizer has nothing more to do. */
function findEnd({ set, parsed, members, seenAt }: DeletedSet, now: number): Milestone | undefined {
  if (set.deletion.finalizers.includes('orphan'))
    return milestoneOf('DeletionOrphans', 'The set was deleted with its Applications orphaned, so none is deleted.');
  if (members.length === 0 && now >= seenAt + GRACE)
    return milestoneOf('DeletionFinished', 'The set owns no Application any more.');
  if (members.length === 0 || !isWithdrawn(set, parsed.config)) return undefined;
  const message = 'The set no longer asks for "deletion: reverse", so the Applications that are left go at once.';
  return milestoneOf('DeletionUnordered', message, true);
}

/** Undefined if the rules cannot say where each Application goes. Errors in checks or dependencies have no bearing. */
function planOf({ group, clusters }: DeletionSnapshot, sets: readonly DeletedSet[]): Plan | undefined {
  const joined = joinConfigs(
    sets.map(({ set, parsed }) => ({ name: set.name, parsed })),
    group?.name,
  );
  if (!joined.config) return undefined;
  const policy = { ...joined.config.policy, lanes: joined.config.policy.lanes ?? group?.lanes };
  const members = sets.flatMap((deleted) => deleted.members);
  const plan = planScope({ ...joined, config: { ...joined.config, policy } }, members, { clusters });
  if (!plan || plan.diagnostics.some(({ code }) => code === 'invalid-sync-wave')) return undefined;
  const placed = plan.waves.reduce((sum, { placements }) => sum + placements.length, plan.leftOut.length);
  return placed === members.length ? plan : undefined;
}

function findWait({ now, mayDelete }: DeletionSnapshot, sets: readonly DeletedSet[], plan?: Plan): Reason | undefined {
  for (const { set, parsed, seenAt } of sets) {
    const blocked = (cause: string): Reason => reason('DeletionBlocked', set.name, cause);
    if (now < seenAt + GRACE) return reason('DeletionStarting', set.name);
    if (set.rollingSync) return blocked('It has strategy.type: RollingSync, so waves delete nothing. Remove that.');
    if (set.deletion.finalizers.includes(ARGOCD_FINALIZER)) return reason('DeletionStarting', set.name);
    if (!parsed.config) return blocked('Its annotations cannot be read, so the order is not known. Mend them.');
    if (parsed.config.policy.mode === 'observe') return blocked('Its policy says mode: observe. Remove that.');
  }
  const names = sets.map(({ set }) => set.name).join(', ');
  if (!plan) return reason('DeletionBlocked', names, 'The rules have an error, so the order is not known. Mend it.');
  return mayDelete ? undefined : reason('DeletionBlocked', names, MAY_NOT_DELETE);
}

function deleteInOrder(step: DeletionStep, now: number, sets: readonly DeletedSet[], plan: Plan): void {
  const waits = [...(plan.lanes ?? [[DEFAULT_LANE, plan] as const])].flatMap(([lane, own]) => {
    const next = nextInLane(own);
    return next ? [{ lane, ...next }] : [];
  });
  step.due = waits.flatMap(({ due }) => due);
  // What needs a person speaks for the set.
  waits.sort((a, b) => Number(isHeldUp(b.awaited)) - Number(isHeldUp(a.awaited)));
  for (const { set } of sets) {
    const lanes = new Map(waits.map(({ lane, awaited }) => [lane, reasonOf(set.name, awaited)]));
    const [first] = lanes.values();
    const own = [...lanes.values()].find(({ code }) => code === 'Deleting') ?? first;
    if (own) step.standings.set(set.name, { reason: own, lanes });
    for (const { awaited } of waits) tell(step, now, set, awaited);
  }
}

function isHeldUp({ members }: Batch): boolean {
  return members.some(({ teardown }) => teardown?.obstacle);
}

/** It names no Application of another set, which whoever reads this one may not be allowed to get. */
function reasonOf(set: string, { name, members }: Batch): Reason {
  const own = members.filter((member) => member.set === set);
  const named = own.find(({ teardown }) => teardown?.obstacle) ?? own[0];
  if (!named) return reason('DeletionQueued', members[0]?.set ?? '', name);
  return reason('Deleting', named.name, own.length - 1, name, named.teardown?.obstacle);
}

function tell(step: DeletionStep, now: number, set: AppSet, { name, members }: Batch): void {
  const waiting = `Deleting ${name}. Whatever is left of the set waits until those Applications are gone.`;
  step.milestones.push({ set, milestone: milestoneOf('DeletingWave', waiting) });
  const overdueAt =
    members.reduce((first, { teardown }) => Math.min(first, teardown?.since ?? Infinity), Infinity) + OVERDUE;
  if (now < overdueAt) {
    step.wakeAt = Math.min(step.wakeAt, overdueAt);
    return;
  }
  const overdue = `Deleting ${name} has taken over five minutes. "argocd-waves status" says what it waits for.`;
  step.milestones.push({ set, milestone: milestoneOf('DeletionOverdue', overdue, true) });
}
