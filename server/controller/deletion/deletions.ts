import { hasFinalizer } from '../../argocd/application-set/deletion';
import type { AppSet } from '../../argocd/application-set/set';
import type { Member } from '../../argocd/application/member';
import { byName } from '../../common/text';
import type { Diagnostic } from '../../config/config';
import { scopeName } from '../../config/scope-config';
import type { DeletionStanding } from '../../engine/deletion/step';
import { isOursToOrder } from '../../plan/auto-sync';
import { asksForOrder, deletionWarning, finalizerChange, MAY_NOT_DELETE } from '../../plan/deletion';
import { messageOf } from '../../runtime/logger';
import { Loop } from '../../runtime/loop';
import type { NamespaceCache } from '../cache/namespace-cache';
import type { Services } from '../scope/scope-state';
import { termsIn } from '../scope/terms';
import { DeletionWorker } from './worker';

const REVIEW_INTERVAL = 30_000;

/** What a view shows of a set's deletion. */
export interface DeletionInspection {
  /** Present while it is being deleted with our finalizer on it. */
  standing?: DeletionStanding;
  diagnostics: Diagnostic[];
}

interface Host {
  isWatching: () => boolean;
  /** Asks the API server whether we may delete Applications here. Without it, we may. */
  reviewAccess?: () => Promise<boolean>;
  /** What `inspect` gives for this set may have changed. */
  onChange: (set: string) => void;
}

/** `deletion: reverse` in one namespace. A set has a worker only while something is to be done for it. */
export class Deletions {
  private readonly workers = new Map<string, { worker: DeletionWorker; sets: Set<string> }>();
  /** By set: the scope whose worker has it. */
  private readonly homes = new Map<string, string>();
  private readonly asking = new Set<string>();
  private readonly review: Loop;
  private mayDelete = true;
  private isStopped = false;

  constructor(
    private readonly services: Services,
    private readonly caches: NamespaceCache,
    private readonly host: Host,
  ) {
    this.review = new Loop(
      services.clock,
      () => this.reviewAccess(),
      (error) => services.log.warn({ namespace: caches.namespace }, messageOf(error)),
    );
  }

  /** The set has changed. Whether the others of its group are only observed may have changed with it. */
  onSet(name: string, scopes: readonly string[]): void {
    const { scopeIndex } = this.caches;
    if (!asksForOrder(scopeIndex.parsedOf(name).config)) this.asking.delete(name);
    else if (!this.asking.has(name)) {
      this.asking.add(name);
      if (this.host.reviewAccess && this.asking.size === 1) this.review.wake();
    }
    this.sort(name);
    if (this.asking.size === 0) return;
    for (const mate of scopes.flatMap((scope) => scopeIndex.membershipOf(scope).sets))
      if (mate !== name) this.sort(mate);
  }

  /** An Application of the set has changed. */
  onMember(set: string): void {
    this.workerOf(set)?.loop.wake();
  }

  wake(): void {
    for (const { worker } of this.workers.values()) worker.loop.wake();
  }

  inspect(name: string): DeletionInspection {
    const worker = this.workerOf(name);
    if (this.caches.sets.cache.get(name)?.deleting) return { standing: worker?.standingOf(name), diagnostics: [] };
    const denial = this.mayDelete ? undefined : MAY_NOT_DELETE;
    const cause = worker?.trouble === undefined ? denial : `Its finalizer cannot be written: ${worker.trouble}`;
    return { diagnostics: cause !== undefined && this.asking.has(name) ? [deletionWarning(cause)] : [] };
  }

  terminatingIn(set: string): Member[] {
    return this.workerOf(set)?.terminatingIn(set) ?? [];
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await Promise.all([this.review.stop(), ...[...this.workers.values()].map(({ worker }) => worker.loop.stop())]);
  }

  private workerOf(set: string): DeletionWorker | undefined {
    return this.workers.get(this.homes.get(set) ?? '')?.worker;
  }

  private taskOf(name: string): { set: AppSet; change?: 'add' | 'remove' } | undefined {
    const { sets, scopeIndex } = this.caches;
    const set = sets.cache.get(name);
    if (!set || !(hasFinalizer(set) || this.asking.has(name))) return undefined;
    if (set.deleting) return hasFinalizer(set) ? { set } : undefined;
    const scope = scopeIndex.scopeOf(name);
    const isOurs = isOursToOrder({
      sets: termsIn(this.caches, scope).sets,
      parsed: scopeIndex.membershipOf(scope).parsed,
    });
    const change = finalizerChange(set, scopeIndex.parsedOf(name).config, isOurs);
    return change && { set, change };
  }

  /** Gives the set to the worker that it needs, if it needs one. */
  private sort(name: string): void {
    const before = this.workers.get(this.homes.get(name) ?? '');
    before?.sets.delete(name);
    before?.worker.loop.wake();
    this.homes.delete(name);
    const task = this.isStopped ? undefined : this.taskOf(name);
    if (!task) return;
    const group = task.set.deleting ? this.caches.scopeIndex.parsedOf(name).grouping?.name : undefined;
    const scope = scopeName(name, group);
    const { worker, sets } = this.workers.get(scope) ?? this.start(scope, group);
    sets.add(name);
    this.homes.set(name, scope);
    worker.loop.wake();
  }

  private start(scope: string, group: string | undefined): { worker: DeletionWorker; sets: Set<string> } {
    const sets = new Set<string>();
    const worker = new DeletionWorker(this.services, this.caches, group, {
      isWatching: this.host.isWatching,
      mayDelete: () => this.mayDelete,
      sets: () => [...sets].flatMap((name) => this.taskOf(name) ?? []).sort((a, b) => byName(a.set, b.set)),
      onChange: (names) => names.forEach(this.host.onChange),
      onIdle: () => {
        void worker.loop.stop();
        this.workers.delete(scope);
      },
    });
    this.workers.set(scope, { worker, sets });
    return { worker, sets };
  }

  /** The right is optional, and may be granted or withdrawn at any time. */
  private async reviewAccess(): Promise<number> {
    const { clock, log } = this.services;
    if (this.asking.size === 0) return Infinity;
    const mayDelete = (await this.host.reviewAccess?.()) ?? true;
    if (mayDelete !== this.mayDelete) {
      this.mayDelete = mayDelete;
      if (!mayDelete) log.warn({ namespace: this.caches.namespace, code: 'deletion-order' }, MAY_NOT_DELETE);
      this.asking.forEach((set) => this.host.onChange(set));
      this.wake();
    }
    return clock.now() + REVIEW_INTERVAL;
  }
}
