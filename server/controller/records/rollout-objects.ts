import { reason } from '../../contract/reasons';
import { isOutdated, type Cluster } from '../../kube/cluster';
import { differenceOf, MINOR_IN_COPY } from '../../store/difference';
import type { LaneRef, WaveLane, WaveRollout } from '../../store/objects';
import { idOf, rolloutObjectOf } from '../../store/rollout-object';
import type { LaneStatus } from '../../store/schema';
import type { Stored } from '../../store/trim';
import type { NamespaceCache } from '../cache/namespace-cache';
import { ownershipOf, type StoredState } from './lane';
import { deletePlans } from './plans';

/** Each lane keeps its share of the scope's, within these bounds. */
const KEPT_ROLLOUTS = { inScope: 200, most: 20, least: 2 };
/** The counts and the reason of a moving rollout are copied no more often than this. */
const MINOR_EVERY = 2_000;

/** Keeps one lane's WaveRollouts: a copy of the latest record, and the history. No decision of a step rests on them. */
export class RolloutObjects {
  /** When a change that was put off has to be copied. */
  dueAt = Infinity;
  private copied = { at: -Infinity, resourceVersion: '' };
  /** The ids of the rollouts whose plans are to be deleted, once nothing has a use for them. */
  private readonly withPlans = new Set<string>();

  constructor(
    private readonly cluster: Cluster,
    private readonly caches: NamespaceCache,
    private readonly ref: LaneRef,
  ) {}

  /** The latest is as the lane has it, even before it is copied. */
  newestFirst({ status }: StoredState): WaveRollout[] {
    const objects = this.caches.rolloutsOf(this.ref).map(({ object }) => object);
    if (!status) return objects;
    const earlier = objects.filter(({ spec }) => spec.number < status.rollout.number);
    return [rolloutObjectOf(status.rollout, this.ref, {}), ...earlier];
  }

  /** False if the lane or the WaveRollout had changed meanwhile, in which case nothing was written. */
  async copy({ lane, status, unmigrated }: StoredState, now: number): Promise<boolean> {
    const { caches, ref } = this;
    this.dueAt = Infinity;
    if (!lane || !status || unmigrated.length > 0) return true;
    const { name, id } = status.rollout;
    const present = caches.rollouts.cache.get(name);
    const wanted = rolloutObjectOf(status.rollout, ref, ownershipOf(caches, ref));
    const own = present && idOf(present.object) === id ? present.object : undefined;
    const difference = own ? differenceOf(own.status, wanted.status, MINOR_IN_COPY) : 'major';
    if (difference === 'none' || own?.status.endedAt) return true;
    if (difference === 'minor' && now >= this.copied.at && now < this.copied.at + MINOR_EVERY) {
      this.dueAt = this.copied.at + MINOR_EVERY;
      return true;
    }
    if (present && present.object.spec.scope !== ref.scope)
      throw new Error(`the WaveRollout ${name} belongs to another scope`);
    // Someone else has written it, perhaps from a later version of the lane than our watch has brought.
    if (present && present.resourceVersion !== this.copied.resourceVersion && !(await this.isCurrent(lane)))
      return false;

    try {
      const { rollouts } = caches;
      const { resourceVersion } = await (present
        ? rollouts.replace({ ...wanted, metadata: present.object.metadata })
        : rollouts.create(wanted));
      this.copied = { at: now, resourceVersion };
      return true;
    } catch (error) {
      if (!isOutdated(error)) throw error;
      if ((await caches.rollouts.read(name))?.metadata.resourceVersion === present?.resourceVersion) throw error;
      return false;
    }
  }

  /** Keeps the newest rollouts, and those that are a memory however old they are. A plan goes with its WaveRollout. */
  async trim(state: StoredState, now: number, lanes: number): Promise<void> {
    const { caches, ref, withPlans } = this;
    const { status } = state;
    const { inScope, most, least } = KEPT_ROLLOUTS;
    const share = Math.max(least, Math.min(most, Math.floor(inScope / lanes)));
    const needed = new Set([status?.rollout.id, ...memoryIds(status), ...caches.inheritances().map(({ uid }) => uid)]);
    for (const [place, rollout] of caches.rolloutsOf(ref).entries()) {
      const id = idOf(rollout.object);
      if (rollout.object.status.plan) withPlans.add(id);
      if (needed.has(id)) continue;
      if (place >= share) await caches.rollouts.delete(rollout);
      else if (!rollout.object.status.endedAt) await this.endLost(rollout.object, state, now);
    }
    const kept = new Set(caches.rolloutsOf(ref).map(({ object }) => idOf(object)));
    for (const id of [...withPlans].filter((each) => !needed.has(each) && !kept.has(each))) {
      await deletePlans(this.cluster, caches.namespace, id);
      withPlans.delete(id);
    }
  }

  async deleteAll({ lane, status }: StoredState): Promise<void> {
    const { cluster, caches, ref } = this;
    if (lane) await caches.lanes.delete(lane);
    for (const id of memoryIds(status)) await deletePlans(cluster, caches.namespace, id);
    for (const rollout of caches.rolloutsOf(ref).reverse()) {
      await deletePlans(cluster, caches.namespace, idOf(rollout.object));
      await caches.rollouts.delete(rollout);
    }
  }

  /** Its lane was deleted, and `kubectl wait` must not wait for ever. */
  private async endLost(rollout: WaveRollout, { lane }: StoredState, now: number): Promise<void> {
    if (!(await this.isCurrent(lane))) return;
    const { code, message } = reason('RecordLost', this.ref.name);
    const endedAt = new Date(now).toISOString();
    await this.caches.rollouts.replace({
      ...rollout,
      status: { ...rollout.status, phase: 'Aborted', reason: code, message, about: undefined, endedAt },
    });
  }

  private async isCurrent(lane: Stored<WaveLane> | undefined): Promise<boolean> {
    return (await this.caches.lanes.read(this.ref.name))?.metadata.resourceVersion === lane?.resourceVersion;
  }
}

function memoryIds(status: LaneStatus | undefined): string[] {
  return [status?.memory ?? [], status?.former ?? []].flat().map(({ id }) => id);
}
