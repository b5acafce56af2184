import type { AppSet } from '../../argocd/application-set/set';
import type { Member } from '../../argocd/application/member';
import { excerpt } from '../../common/text';
import { reason } from '../../contract/reasons';
import { stepDeletion, type DeletedSet, type DeletionStanding, type DeletionStep } from '../../engine/deletion/step';
import type { Milestone } from '../../engine/history/milestones';
import { messageOf } from '../../runtime/logger';
import { Loop } from '../../runtime/loop';
import type { NamespaceCache } from '../cache/namespace-cache';
import type { Services } from '../scope/scope-state';
import { deleteApplications, writeFinalizer } from './effects';

/** After a step the worker rests a millisecond for this many Applications, since each step plans them all anew. */
const MEMBERS_PER_MILLISECOND = 5;

/** What the worker needs of its namespace's `Deletions`. */
export interface Host {
  isWatching: () => boolean;
  mayDelete: () => boolean;
  /** Its sets that need their finalizer changed, or are being deleted and have it. */
  sets: () => { set: AppSet; change?: 'add' | 'remove' }[];
  /** What it shows of these sets may have changed. */
  onChange: (sets: readonly string[]) => void;
  onIdle: () => void;
}

/** Keeps the finalizers of one set or one group right, and carries out their deletion. Only the leader writes. */
export class DeletionWorker {
  readonly loop: Loop;
  /** Why its last pass failed. */
  trouble?: string;
  private deleted: DeletedSet[] = [];
  private standings: DeletionStep['standings'] = new Map();
  private readonly told = new Set<string>();
  /** The UIDs of the sets whose Applications have been listed since they were deleted. */
  private readonly listed = new Set<string>();
  private rest = { from: 0, to: 0 };

  constructor(
    private readonly services: Services,
    private readonly caches: NamespaceCache,
    private readonly group: string | undefined,
    private readonly host: Host,
  ) {
    const pass = async (): Promise<number> => {
      const next = await this.pass();
      this.show(undefined);
      return next;
    };
    this.loop = new Loop(services.clock, pass, (error) => {
      this.show(excerpt(messageOf(error)));
      const message = 'A request for the deletion fails, and is tried again. "argocd-waves status" has the cause.';
      for (const { set } of host.sets()) {
        services.log.error({ namespace: set.namespace, set: set.name }, messageOf(error));
        if (set.deleting) this.tell(set, { key: 'DeletionFailing', reason: 'DeletionFailing', message, warning: true });
      }
    });
  }

  standingOf(set: string): DeletionStanding {
    if (this.trouble !== undefined) return { reason: reason('BackendError', this.trouble) };
    return this.standings.get(set) ?? { reason: reason('DeletionStarting', set) };
  }

  /** The set's Applications that are being deleted. */
  terminatingIn(name: string): Member[] {
    return this.deleted.find(({ set }) => set.name === name)?.members.filter(({ deleting }) => deleting) ?? [];
  }

  private show(trouble: string | undefined): void {
    this.trouble = trouble;
    this.host.onChange(this.host.sets().map(({ set }) => set.name));
  }

  private async pass(): Promise<number> {
    const { services, caches, host } = this;
    const now = services.clock.now();
    const sets = host.sets();
    if (sets.length === 0) host.onIdle();
    if (sets.length === 0 || !host.isWatching()) return Infinity;
    if (now >= this.rest.from && now < this.rest.to) return this.rest.to;
    const step = this.decide(
      sets.flatMap(({ set }) => (set.deleting ? set : [])),
      now,
    );
    if (!services.authority()) return step.wakeAt;

    for (const { set, change } of sets) {
      if (!change || !(await writeFinalizer(caches, set, change === 'add'))) continue;
      const done = change === 'add' ? 'Added the finalizer for deletion in order' : 'Took the finalizer off';
      services.log.info({ namespace: set.namespace, set: set.name }, done);
    }
    if (step.due.length + step.released.length > 0 && !(await this.confirm(step))) return now;
    for (const { set, milestone } of step.milestones) this.tell(set, milestone);
    await deleteApplications(caches, step.due, () => this.isCurrent());
    for (const { set, milestone } of step.released) {
      if (services.authority() && (await writeFinalizer(caches, set, false))) this.tell(set, milestone);
    }
    return step.due.length > 0 ? now : step.wakeAt;
  }

  private decide(sets: readonly AppSet[], now: number): DeletionStep {
    const { services, caches, group: name, host } = this;
    const { applications, scopeIndex } = caches;
    this.deleted = sets.map((set) => ({
      set,
      parsed: scopeIndex.parsedOf(set.name),
      members: applications.cache.all().filter((member) => member.set === set.name),
      seenAt: Math.min(now, this.deleted.find((known) => known.set.uid === set.uid)?.seenAt ?? now),
    }));
    // A deleted set has left its group, whose lanes any of the others may state.
    const mates =
      name === undefined ? [] : scopeIndex.asWanted().filter(({ parsed }) => parsed.grouping?.name === name);
    const [lanes] = mates.flatMap(({ parsed }) => parsed.config?.policy.lanes ?? []);
    const step = stepDeletion({
      now,
      sets: this.deleted,
      group: name === undefined ? undefined : { name, lanes },
      clusters: services.setting().clusters,
      mayDelete: host.mayDelete(),
    });
    this.standings = step.standings;
    const size = this.deleted.reduce((sum, { members }) => sum + members.length, 0);
    this.rest = { from: now, to: now + Math.floor(size / MEMBERS_PER_MILLISECOND) };
    return step;
  }

  /**
   * Whether the step holds however far the watches lag. Someone may have orphaned the Applications, or a last pass of
   * the ApplicationSet controller may have made one.
   */
  private async confirm({ released }: DeletionStep): Promise<boolean> {
    const { caches, deleted, listed } = this;
    await Promise.all(deleted.map(({ set }) => caches.sets.catchUp(set.name)));
    if (released.length === 0 && deleted.every(({ set }) => listed.has(set.uid))) return this.isCurrent();
    await caches.applications.list();
    for (const { set } of deleted) listed.add(set.uid);
    const known = new Set(deleted.flatMap(({ members }) => members.map(({ uid }) => uid)));
    const names = new Set(deleted.map(({ set }) => set.name));
    const isNew = ({ uid, set = '' }: Member): boolean => names.has(set) && !known.has(uid);
    return !caches.applications.cache.all().some(isNew) && this.isCurrent();
  }

  /** Whether we lead, and the deleted sets are those that the last step was decided on. */
  private isCurrent(): boolean {
    const present = this.host.sets().filter(({ set }) => set.deleting);
    const isSame =
      present.length === this.deleted.length && present.every(({ set }, index) => set === this.deleted[index]?.set);
    return isSame && this.services.authority() !== undefined;
  }

  private tell(set: AppSet, milestone: Milestone): void {
    const { log, onMilestone } = this.services;
    const key = `${set.uid} ${milestone.key}`;
    if (this.told.has(key)) return;
    this.told.add(key);
    const fields = { namespace: set.namespace, set: set.name, code: milestone.reason };
    log[milestone.warning ? 'warn' : 'info'](fields, milestone.message);
    onMilestone(set, milestone);
  }
}
