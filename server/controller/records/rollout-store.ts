import { fingerprint } from '../../argocd/fingerprint';
import { rolloutsIn, runningIn, type Records } from '../../engine/model/records';
import {
  isCatchUp,
  isFrozen,
  type Basis,
  type FrozenPlan,
  type FrozenRollout,
  type Rollout,
} from '../../engine/model/rollout';
import { isOutdated, type Cluster } from '../../kube/cluster';
import { differenceOf, MINOR_IN_RECORD } from '../../store/difference';
import { closedToFormat1 } from '../../store/format-1';
import { refuseNewerFormat, type LaneRef } from '../../store/objects';
import { decodeMemory, decodeRollout, encodeMemory, encodeRollout, lastNumberIn, recordsIn } from '../../store/record';
import type { LaneStatus, MemoryRecord, PlanPointer, RolloutRecord } from '../../store/schema';
import type { NamespaceCache } from '../cache/namespace-cache';
import { ownershipOf, storedStateOf, versionOfState, writeLane, type StoredState } from './lane';
import { opening, readPlan, writePlan } from './plans';

/** How long a minor change may wait for more. */
const LONGEST_DELAY = 2_000;

const NONE: readonly Basis[] = [];

interface Opened extends StoredState, Records {
  former: readonly Basis[];
  /** Present if the rollouts are ahead of what is stored. */
  dueAt?: number;
}

/** Reads and writes one WaveLane: its rollouts, and its memory. */
export class RolloutStore {
  private opened: Opened = { version: '', unmigrated: [], others: [], former: NONE };
  /** Where each plan that is in use is stored. */
  private readonly pointers = new WeakMap<FrozenPlan, PlanPointer>();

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

  get others(): readonly FrozenRollout[] {
    return this.opened.others;
  }

  get former(): readonly Basis[] {
    return this.opened.former;
  }

  /** Without what was put off. */
  get stored(): StoredState {
    return this.opened;
  }

  /** The same object for as long as `latest`, `others`, `basis` and `former` are the same. */
  get edition(): object {
    return this.opened;
  }

  /** When what was put off has to be stored. */
  get dueAt(): number {
    return this.opened.dueAt ?? Infinity;
  }

  /** The basis as it is handed to another scope. */
  memoryRecord(): MemoryRecord | undefined {
    const { basis } = this.opened;
    const pointer = basis && this.pointers.get(basis.plan);
    return pointer && encodeMemory(basis, this.ref.scope, pointer);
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
    if (!isSame && toDecide && runningIn(opened).length > 0) await caches.applications.list();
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
      if (basis) this.pointers.set(basis.plan, await writePlan(cluster, basis, ownershipOf(caches, ref)));
      await this.write({ latest, others: [], basis });
    });
  }

  /**
   * Takes the records without storing them, if that can wait. To lose them is then the same as to have crashed a moment
   * sooner, provided that no operation is sent or ended before the next `save`.
   */
  putOff(records: Records, now: number): boolean {
    const difference = now < this.dueAt ? this.differenceTo(records) : 'major';
    if (difference === 'major') return false;
    const dueAt = difference === 'none' ? undefined : (this.opened.dueAt ?? now + LONGEST_DELAY);
    this.opened = { ...this.opened, ...records, dueAt };
    return true;
  }

  /** False if the stored state had changed meanwhile, in which case nothing was written. */
  save(wanted: Records): Promise<boolean> {
    const { cluster, caches, ref, pointers } = this;
    return this.guarded(async () => {
      const ownership = ownershipOf(caches, ref);
      const identified = <Own extends Rollout>(rollout: Own): Own =>
        rollout.uid === '' ? { ...rollout, uid: fingerprint([ownership, rollout.name, rollout.startedAt]) } : rollout;
      const records = {
        ...wanted,
        latest: wanted.latest && identified(wanted.latest),
        others: wanted.others.map(identified),
      };
      if (this.differenceTo(records) === 'none') {
        this.opened = { ...this.opened, ...records, dueAt: undefined };
        return;
      }
      for (const frozen of [...rolloutsIn(records).filter(isFrozen), records.basis ?? []].flat())
        if (!pointers.has(frozen.plan)) pointers.set(frozen.plan, await writePlan(cluster, frozen, ownership));
      await this.write(records);
    });
  }

  private encode(rollout: Rollout): RolloutRecord {
    return encodeRollout(rollout, rollout.plan && this.pointers.get(rollout.plan));
  }

  private differenceTo(records: Records): ReturnType<typeof differenceOf> {
    const { status, basis } = this.opened;
    const [stored, wanted] = [status ? recordsIn(status) : [], rolloutsIn(records)];
    if (stored.length !== wanted.length || records.basis?.plan !== basis?.plan) return 'major';
    const differences = wanted.map((rollout, index) => {
      const { id, status: before } = stored[index] ?? {};
      return before && id === rollout.uid
        ? differenceOf(before, this.encode(rollout).status, MINOR_IN_RECORD)
        : 'major';
    });
    return (['major', 'minor'] as const).find((worst) => differences.includes(worst)) ?? 'none';
  }

  /** What is kept when a new plan takes the place of the basis. */
  private stillNeeded(): MemoryRecord[] | undefined {
    const all = [this.opened.status?.former ?? [], this.memoryRecord() ?? []].flat();
    const needed = all.filter(({ id }) => this.isNeeded(id));
    return needed.length > 0 ? needed : undefined;
  }

  private async write(records: Records): Promise<void> {
    const { caches, ref, opened: before } = this;
    const { latest, others, basis } = records;
    if (!latest) return;
    const pointer =
      basis && !rolloutsIn(records).some(({ uid }) => uid === basis.uid) ? this.pointers.get(basis.plan) : undefined;
    const lastNumber = Math.max(
      before.status ? lastNumberIn(before.status) : 0,
      ...rolloutsIn(records).map(({ number }) => number),
    );
    const isSameBasis = basis?.uid === before.basis?.uid;
    const status: LaneStatus = {
      rollout: this.encode(latest),
      others: others.length > 0 ? others.map((other) => this.encode(other)) : undefined,
      lastNumber: lastNumber > latest.number ? lastNumber : undefined,
      memory: basis && pointer && encodeMemory(basis, ref.scope, pointer),
      former: isSameBasis ? before.status?.former : this.stillNeeded(),
      generation: basis?.plan.generation,
    };
    const known = [...this.former, this.basis ?? []].flat();
    const former = isSameBasis ? this.former : known.filter(({ uid }) => status.former?.some(({ id }) => id === uid));
    const lane = await writeLane(caches, ref, this.opened.lane, status, ownershipOf(caches, ref));
    // Unless the watch has already brought a newer version, which the next `load` must open.
    const version =
      caches.lanes.cache.get(ref.name)?.resourceVersion === lane.resourceVersion ? versionOfState(caches, ref) : '';
    this.opened = { latest, others, basis, former, lane, status, unmigrated: [], version };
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
    if (!state.status) return { ...state, others: [], former: NONE };
    const { rollout, others: older = [], memory, former = [] } = state.status;
    const openRollout = async (record: RolloutRecord): Promise<Rollout> =>
      decodeRollout(record, record.status.plan && (await this.planAt(record.name, record.status.plan)));
    const latest = await openRollout(rollout);
    const others = (await Promise.all(older.map(openRollout))).filter(isFrozen);
    const openMemory = async (record: MemoryRecord): Promise<Basis> =>
      this.former.find(({ uid }) => uid === record.id) ??
      decodeMemory(record, await this.planAt(record.name, record.plan));
    const basis = isFrozen(latest)
      ? latest
      : ((memory && (await openMemory(memory))) ?? others.findLast((other) => !isCatchUp(other)));
    return {
      ...state,
      latest,
      others,
      basis,
      former: former.length > 0 ? await Promise.all(former.map(openMemory)) : NONE,
    };
  }

  /** A stored plan never changes, so one that is open is not read again. */
  private async planAt(name: string, pointer: PlanPointer): Promise<FrozenPlan> {
    const open = [this.basis, ...this.others].flatMap((each) => each?.plan ?? []);
    const known = open.find((plan) => this.pointers.get(plan)?.digest === pointer.digest);
    const plan = known ?? (await readPlan(this.cluster, { namespace: this.caches.namespace, name }, pointer));
    this.pointers.set(plan, pointer);
    return plan;
  }
}
