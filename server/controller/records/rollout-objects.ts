import { reason } from '../../contract/reasons';
import { isFrozen, type Rollout } from '../../engine/model/rollout';
import { isOutdated, type Cluster } from '../../kube/cluster';
import { differenceOf, MINOR_IN_COPY } from '../../store/difference';
import type { LaneRef, WaveLane, WaveRollout } from '../../store/objects';
import { lastNumberIn, recordsIn } from '../../store/record';
import { keptOf, type Kept } from '../../store/retention';
import { idOf, rolloutObjectOf } from '../../store/rollout-object';
import type { LaneStatus, RolloutRecord } from '../../store/schema';
import { summaryOf } from '../../store/summary';
import type { Stored } from '../../store/trim';
import type { NamespaceCache } from '../cache/namespace-cache';
import { ownershipOf, type StoredState } from './lane';
import { deletePlans } from './plans';

/** The counts and the reason of a moving rollout are copied no more often than this. */
const MINOR_EVERY = 2_000;

/** Keeps one lane's WaveRollouts: a copy of each record, and the history. No decision of a step rests on them. */
export class RolloutObjects {
  /** When a change that was put off has to be copied. */
  dueAt = Infinity;
  /** By the rollout's name. */
  private copied = new Map<string, { at: number; resourceVersion: string }>();
  /** The ids of the rollouts whose plans are to be deleted, once nothing has a use for them. */
  private readonly withPlans = new Set<string>();

  constructor(
    private readonly cluster: Cluster,
    private readonly caches: NamespaceCache,
    private readonly ref: LaneRef,
  ) {}

  /** Those that the lane has are as it has them, even before they are copied. */
  newestFirst({ status }: StoredState): WaveRollout[] {
    const objects = this.objects();
    if (!status) return objects;
    const own = recordsIn(status).map((record) => {
      const copy = objects.find((object) => idOf(object) === record.id);
      return rolloutObjectOf(record, this.ref, {}, copy?.status.summary);
    });
    const isEarlier = ({ spec: { number } }: WaveRollout): boolean =>
      number <= lastNumberIn(status) && !own.some(({ spec }) => spec.number === number);
    return [...own, ...objects.filter(isEarlier)].sort((a, b) => b.spec.number - a.spec.number);
  }

  /** As `newestFirst`, and says of those that are kept only for a wave that they are. */
  history(state: StoredState, lanes: number): Kept[] {
    const kept = keptOf(this.objects(), this.needed(state), lanes).filter(({ keptFor }) => keptFor);
    return this.newestFirst(state).map((rollout) => kept.find((each) => idOf(each) === idOf(rollout)) ?? rollout);
  }

  /**
   * `opened` are the lane's records with their plans. False if the lane or a WaveRollout had changed meanwhile, in which
   * case no more was written.
   */
  async copy({ lane, status, unmigrated }: StoredState, opened: readonly Rollout[], now: number): Promise<boolean> {
    this.dueAt = Infinity;
    if (!lane || !status || unmigrated.length > 0) return true;
    const records = recordsIn(status);
    this.copied = new Map([...this.copied].filter(([copied]) => records.some(({ name }) => name === copied)));
    for (const record of records) {
      const rollout = opened.find(({ uid }) => uid === record.id);
      if (!(await this.copyOne(lane, record, rollout, now))) return false;
    }
    return true;
  }

  private async copyOne(
    lane: Stored<WaveLane>,
    record: RolloutRecord,
    rollout: Rollout | undefined,
    now: number,
  ): Promise<boolean> {
    const { caches, ref } = this;
    const { name, id } = record;
    const copied = this.copied.get(name) ?? { at: -Infinity, resourceVersion: '' };
    const present = caches.rollouts.cache.get(name);
    const ownership = ownershipOf(caches, ref);
    const own = present && idOf(present.object) === id ? present.object : undefined;
    // The summary changes only with the rest, and takes a pass over every Application to make.
    const { status } = rolloutObjectOf(record, ref, ownership, own?.status.summary);
    const difference = own ? differenceOf(own.status, status, MINOR_IN_COPY) : 'major';
    if (difference === 'none' || own?.status.endedAt) return true;
    if (difference === 'minor' && now >= copied.at && now < copied.at + MINOR_EVERY) {
      this.dueAt = Math.min(this.dueAt, copied.at + MINOR_EVERY);
      return true;
    }
    if (present && present.object.spec.scope !== ref.scope)
      throw new Error(`the WaveRollout ${name} belongs to another scope`);
    // Someone else has written it, perhaps from a later version of the lane than our watch has brought.
    if (present && present.resourceVersion !== copied.resourceVersion && !(await this.isCurrent(lane))) return false;

    const earlier = this.objects().filter((object) => object === own || object.spec.number < record.number);
    const wanted = rolloutObjectOf(record, ref, ownership, isFrozen(rollout) ? summaryOf(rollout, earlier) : undefined);
    try {
      const { rollouts } = caches;
      const { resourceVersion } = await (present
        ? rollouts.replace({ ...wanted, metadata: present.object.metadata })
        : rollouts.create(wanted));
      this.copied.set(name, { at: now, resourceVersion });
      return true;
    } catch (error) {
      if (!isOutdated(error)) throw error;
      if ((await caches.rollouts.read(name))?.metadata.resourceVersion === present?.resourceVersion) throw error;
      return false;
    }
  }

  /** Deletes those that are not to be kept. A plan goes with its WaveRollout. */
  async trim(state: StoredState, now: number, lanes: number): Promise<void> {
    const { caches, ref, withPlans } = this;
    const needed = this.needed(state);
    const toKeep = new Set(keptOf(this.objects(), needed, lanes).map(idOf));
    for (const rollout of caches.rolloutsOf(ref)) {
      const id = idOf(rollout.object);
      if (rollout.object.status.plan) withPlans.add(id);
      if (needed.has(id)) continue;
      if (!toKeep.has(id)) await caches.rollouts.delete(rollout);
      else if (!rollout.object.status.endedAt) await this.endLost(rollout.object, state, now);
    }
    const kept = new Set(this.objects().map(idOf));
    for (const id of [...withPlans].filter((each) => !needed.has(each) && !kept.has(each))) {
      await deletePlans(this.cluster, caches.namespace, id);
      withPlans.delete(id);
    }
  }

  async deleteAll({ lane, status }: StoredState): Promise<void> {
    const { cluster, caches, ref } = this;
    if (lane) await caches.lanes.delete(lane);
    for (const id of idsIn(status)) await deletePlans(cluster, caches.namespace, id);
    for (const rollout of caches.rolloutsOf(ref).reverse()) {
      await deletePlans(cluster, caches.namespace, idOf(rollout.object));
      await caches.rollouts.delete(rollout);
    }
  }

  private objects(): WaveRollout[] {
    return this.caches.rolloutsOf(this.ref).map(({ object }) => object);
  }

  /** The ids of those that are open, or are a memory. */
  private needed({ status }: StoredState): Set<string> {
    return new Set([...idsIn(status), ...this.caches.inheritances().map(({ uid }) => uid)]);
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

function idsIn(status: LaneStatus | undefined): string[] {
  return status ? [recordsIn(status), status.memory ?? [], status.former ?? []].flat().map(({ id }) => id) : [];
}
