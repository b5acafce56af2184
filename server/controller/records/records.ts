import { rolloutsIn, type Records } from '../../engine/model/records';
import type { Snapshot } from '../../engine/model/snapshot';
import type { Cluster } from '../../kube/cluster';
import type { Inheritance, LaneRef, WaveRollout } from '../../store/objects';
import { lastNumberIn } from '../../store/record';
import type { Kept } from '../../store/retention';
import { idOf } from '../../store/rollout-object';
import type { NamespaceCache } from '../cache/namespace-cache';
import { Inherited } from './inherited';
import { RolloutObjects } from './rollout-objects';
import { RolloutStore } from './rollout-store';

export interface Current extends Records, Pick<Snapshot, 'lastNumber' | 'inherited'> {
  /** The sets whose inherited memory has yet to be loaded. */
  unread: string[];
}

/** All that is stored for one lane: its WaveLane, what the scope's sets have brought, and its WaveRollouts. */
export class LaneStore {
  readonly store: RolloutStore;
  private readonly inherited: Inherited;
  private readonly objects: RolloutObjects;

  constructor(
    cluster: Cluster,
    private readonly caches: NamespaceCache,
    readonly ref: LaneRef,
    isNeeded: (id: string) => boolean,
  ) {
    this.store = new RolloutStore(cluster, caches, ref, isNeeded);
    this.inherited = new Inherited(cluster, caches, ref.scope);
    this.objects = new RolloutObjects(cluster, caches, ref);
  }

  get current(): Current {
    const { latest, others, basis, stored } = this.store;
    const lastNumber = stored.status
      ? lastNumberIn(stored.status)
      : (this.caches.rolloutsOf(this.ref)[0]?.object.spec.number ?? 0);
    return { latest, others, lastNumber, basis, ...this.inherited.bySet(basis) };
  }

  /** Changes whenever what is stored does. */
  get version(): string {
    return `${this.store.stored.version} ${this.inherited.version}`;
  }

  /** When a write that was put off is due. */
  get dueAt(): number {
    return Math.min(this.store.dueAt, this.objects.dueAt);
  }

  inheritances(): Map<string, Inheritance> {
    return this.inherited.pending(this.store.basis);
  }

  /** Whether a set that has left still needs a plan of this scope. */
  isInherited(): boolean {
    const ids = new Set(this.newestFirst().map(idOf));
    return this.caches.inheritances().some(({ uid, memory }) => ids.has(uid) || memory?.scope === this.ref.scope);
  }

  newestFirst(): WaveRollout[] {
    return this.objects.newestFirst(this.store.stored);
  }

  history(lanes: number): Kept[] {
    return this.objects.history(this.store.stored, lanes);
  }

  /** As `RolloutStore.load`. */
  async load(toDecide: boolean): Promise<boolean> {
    const isNews = await this.store.load(toDecide);
    await this.inherited.load(this.store.basis);
    return isNews;
  }

  /**
   * Must precede every decision: it migrates what is in format 1, and copies each record to its WaveRollout before
   * the lane can drop it. False if something had changed meanwhile, and has to be loaded again.
   */
  async catchUp(now: number): Promise<boolean> {
    const { store, inherited } = this;
    return (await store.migrate()) && (await inherited.migrate(store.basis)) && (await this.copy(now));
  }

  copy(now: number): Promise<boolean> {
    return this.objects.copy(this.store.stored, rolloutsIn(this.store), now);
  }

  trim(now: number, lanes: number): Promise<void> {
    return this.objects.trim(this.store.stored, now, lanes);
  }

  deleteAll(): Promise<void> {
    return this.objects.deleteAll(this.store.stored);
  }
}
