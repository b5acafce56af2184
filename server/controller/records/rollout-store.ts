import { fingerprint } from '../../argocd/fingerprint';
import { hasEnded, isFrozen, type Basis, type FrozenPlan, type Rollout } from '../../engine/model/rollout';
import { isOutdated, type Cluster } from '../../kube/cluster';
import { differenceOf, MINOR_IN_RECORD } from '../../store/difference';
import { closedToFormat1 } from '../../store/format-1';
import { refuseNewerFormat, type LaneRef } from '../../store/objects';
import { decodeMemory, decodeRollout, encodeMemory, encodeRollout } from '../../store/record';
import type { LaneStatus, MemoryRecord, PlanPointer } from '../../store/schema';
import type { NamespaceCache } from '../cache/namespace-cache';
import { ownershipOf, storedStateOf, versionOfState, writeLane, type StoredState } from './lane';
import { opening, readPlan, writePlan } from './plans';

/** How long a minor change may wait for more. */
const LONGEST_DELAY = 2_000;

const NONE: readonly Basis[] = [];

interface Opened extends StoredState {
  latest?: Rollout;
  basis?: Basis;
  former: readonly Basis[];
  /** Present if `latest` is ahead of what is stored. */
  dueAt?: number;
}

/** Reads and writes one WaveLane: its latest rollout, and its memory. */
export class RolloutStore {
  private opened: Opened = { version: '', unmigrated: [], former: NONE };

  constructor(
    private readonly cluster: Cluster,
    private readonly caches: NamespaceCache,
    private readonly ref: LaneRef,
    /** Whether a plan is the memory of an Application that has changed its lane. */
    private readonly isNeeded: (id: string) => boolean,
  ) {}

  /** As of the last `load`, `save` or `putOff`. */
  get latest(): Rollout | undefined {
    return this.opened.latest;
  }

  get basis(): Basis | undefined {
    return this.opened.basis;
  }

  get former(): readonly Basis[] {
    return this.opened.former;
  }

  /** Without what was put off. */
  get stored(): StoredState {
    return this.opened;
  }

  /** When what was put off has to be stored. */
  get dueAt(): number {
    return this.opened.dueAt ?? Infinity;
  }

  /** The basis as it is handed to another scope. */
  memoryRecord(): MemoryRecord | undefined {
    const { basis, status } = this.opened;
    const pointer = status?.rollout.status.plan;
    return basis && pointer ? encodeMemory(basis, this.ref.scope, pointer) : status?.memory;
  }

  /**
   * True if the state is not as we last left it: someone else wrote it, or a reply was lost. `toDecide` is false for a
   * replica that only shows it.
   */
  async load(toDecide: boolean): Promise<boolean> {
    const { caches, ref, opened: before } = this;
    const [newest] = caches.rolloutsOf(ref);
    const lane = caches.lanes.cache.get(ref.name);
    for (const stored of [lane, newest]) if (stored) refuseNewerFormat(stored.object);
    const version = versionOfState(caches, ref);
    if (version === before.version) return false;

    const what = lane ? `the WaveLane ${ref.name}` : `the WaveRollout ${newest?.name ?? ''}`;
    const opened = await opening(what, 'delete it', () => this.open());
    // The watch of the WaveRollouts may only have caught up with a migration.
    const isSame =
      lane !== undefined && opened.lane === before.lane && opened.unmigrated.length + before.unmigrated.length === 0;
    // Whoever wrote this version may have seen more of the Applications than our watch has delivered.
    if (!isSame && toDecide && opened.latest?.plan && !hasEnded(opened.latest)) await caches.applications.list();
    this.opened = isSame ? { ...before, version: opened.version } : opened;
    return !isSame && (opened.latest ?? before.latest) !== undefined;
  }

  /**
   * Moves the state from format 1 to a WaveLane. The WaveRollouts keep all of it until that exists, so after a crash at
   * any write this begins again. False if one of them had changed meanwhile.
   */
  async migrate(): Promise<boolean> {
    const { cluster, caches, ref } = this;
    const { unmigrated, status, latest, basis } = this.opened;
    if (unmigrated.length === 0 || !status || !latest || !caches.scopes.cache.get(ref.scope)) return true;
    return this.guarded(async () => {
      for (const rollout of unmigrated) await caches.rollouts.replace(closedToFormat1(rollout));
      // The old chunks belong to their WaveRollout, and go when someone deletes that.
      const plan = basis && (await writePlan(cluster, basis, ownershipOf(caches, ref)));
      const memory = status.memory && plan && { ...status.memory, plan };
      await this.write(latest, { rollout: encodeRollout(latest, latest.plan && plan), memory });
    });
  }

  /**
   * Takes the rollout as the latest without storing it, if that can wait. To lose it is then the same as to have crashed
   * a moment sooner, provided that no operation is sent or ended before the next `save`.
   */
  putOff(rollout: Rollout, now: number): boolean {
    const { latest, status: stored, dueAt } = this.opened;
    if (!stored || latest?.uid !== rollout.uid || latest.plan !== rollout.plan || now >= this.dueAt) return false;
    const { status } = stored.rollout;
    const difference = differenceOf(status, encodeRollout(rollout, status.plan).status, MINOR_IN_RECORD);
    if (difference === 'major') return false;
    this.opened = {
      ...this.withLatest(rollout),
      dueAt: difference === 'none' ? undefined : (dueAt ?? now + LONGEST_DELAY),
    };
    return true;
  }

  /** False if the stored state had changed meanwhile, in which case nothing was written. */
  save(wanted: Rollout): Promise<boolean> {
    const { cluster, caches, ref } = this;
    const { latest, status: stored } = this.opened;
    return this.guarded(async () => {
      const ownership = ownershipOf(caches, ref);
      const before = latest?.uid === wanted.uid ? stored?.rollout : undefined;
      const rollout = before ? wanted : { ...wanted, uid: fingerprint([ownership, wanted.name, wanted.startedAt]) };
      const plan =
        before?.status.plan ?? (isFrozen(rollout) ? await writePlan(cluster, rollout, ownership) : undefined);
      const record = encodeRollout(rollout, plan);
      const former = plan && !before?.status.plan ? this.stillNeeded() : this.opened.status?.former;
      if (before && differenceOf(before.status, record.status, MINOR_IN_RECORD) === 'none')
        this.opened = this.withLatest(rollout);
      else await this.write(rollout, { rollout: record, memory: plan ? undefined : this.memoryRecord(), former });
    });
  }

  /** What is kept when a new plan takes the place of the basis. */
  private stillNeeded(): MemoryRecord[] | undefined {
    const all = [this.opened.status?.former ?? [], this.memoryRecord() ?? []].flat();
    const needed = all.filter(({ id }) => this.isNeeded(id));
    return needed.length > 0 ? needed : undefined;
  }

  private withLatest(latest: Rollout): Opened {
    return { ...this.opened, latest, basis: isFrozen(latest) ? latest : this.opened.basis, dueAt: undefined };
  }

  private async write(latest: Rollout, records: Omit<LaneStatus, 'generation'>): Promise<void> {
    const { caches, ref } = this;
    const next = this.withLatest(latest);
    const status = { ...records, generation: next.basis?.plan.generation };
    const known = [...this.former, this.basis ?? []].flat();
    const isSame = records.former === this.opened.status?.former;
    const former = isSame ? this.former : known.filter(({ uid }) => records.former?.some(({ id }) => id === uid));
    const lane = await writeLane(caches, ref, this.opened.lane, status, ownershipOf(caches, ref));
    // Unless the watch has already brought a newer version, which the next `load` must open.
    const version =
      caches.lanes.cache.get(ref.name)?.resourceVersion === lane.resourceVersion ? versionOfState(caches, ref) : '';
    this.opened = { ...next, former, lane, status, unmigrated: [], version };
  }

  private async guarded(write: () => Promise<void>): Promise<boolean> {
    const { caches, ref } = this;
    const { version, unmigrated } = this.opened;
    try {
      await write();
      return true;
    } catch (error) {
      if (!isOutdated(error)) throw error;
      await Promise.all([
        caches.lanes.read(ref.name),
        ...unmigrated.map(({ metadata }) => caches.rollouts.read(metadata.name)),
      ]);
      // Unless reading again has taught us something, trying again would only spin.
      if (versionOfState(caches, ref) === version) throw error;
      return false;
    }
  }

  private async open(): Promise<Opened> {
    const state = storedStateOf(this.caches, this.ref);
    if (!state.status) return { ...state, former: NONE };
    const { rollout, memory, former = [] } = state.status;
    const { plan } = rollout.status;
    const latest = decodeRollout(rollout, plan && (await this.planAt(rollout.name, plan)));
    const openMemory = async (record: MemoryRecord): Promise<Basis> =>
      this.former.find(({ uid }) => uid === record.id) ??
      decodeMemory(record, await this.planAt(record.name, record.plan));
    const basis = isFrozen(latest) ? latest : memory && (await openMemory(memory));
    return { ...state, latest, basis, former: former.length > 0 ? await Promise.all(former.map(openMemory)) : NONE };
  }

  /** A plan never changes, so the one that is open is not read again. */
  private async planAt(name: string, pointer: PlanPointer): Promise<FrozenPlan> {
    const { status, basis } = this.opened;
    const known = status?.rollout.status.plan ?? status?.memory?.plan;
    if (basis && known?.digest === pointer.digest) return basis.plan;
    return readPlan(this.cluster, { namespace: this.caches.namespace, name }, pointer);
  }
}
