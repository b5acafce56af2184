import { fingerprint } from '../../argocd/fingerprint';
import { hasEnded, isFrozen, type Basis, type FrozenPlan, type Rollout } from '../../engine/model/rollout';
import { isOutdated, type Cluster } from '../../kube/cluster';
import { differenceOf, MINOR_IN_RECORD } from '../../store/difference';
import { closedToFormat1 } from '../../store/format-1';
import { refuseNewerFormat } from '../../store/objects';
import { decodeMemory, decodeRollout, encodeMemory, encodeRollout } from '../../store/record';
import type { LaneStatus, MemoryRecord, PlanPointer } from '../../store/schema';
import type { NamespaceCache } from '../cache/namespace-cache';
import { ownershipOf, storedStateOf, versionOfState, writeLane, type StoredState } from './lane';
import { opening, readPlan, writePlan } from './plans';

/** How long a minor change may wait for more. */
const LONGEST_DELAY = 2_000;

interface Opened extends StoredState {
  latest?: Rollout;
  basis?: Basis;
  /** Present if `latest` is ahead of what is stored. */
  dueAt?: number;
}

/** Reads and writes one scope's WaveLane: its latest rollout, and its memory. */
export class RolloutStore {
  private opened: Opened = { version: '', unmigrated: [] };

  constructor(
    private readonly cluster: Cluster,
    private readonly caches: NamespaceCache,
    private readonly scope: string,
  ) {}

  /** As of the last `load`, `save` or `putOff`. */
  get latest(): Rollout | undefined {
    return this.opened.latest;
  }

  get basis(): Basis | undefined {
    return this.opened.basis;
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
    return basis && pointer ? encodeMemory(basis, this.scope, pointer) : status?.memory;
  }

  /**
   * True if the state is not as we last left it: someone else wrote it, or a reply was lost. `toDecide` is false for a
   * replica that only shows it.
   */
  async load(toDecide: boolean): Promise<boolean> {
    const { caches, scope, opened: before } = this;
    const [newest] = caches.rolloutsOf(scope);
    const lane = caches.lanes.cache.get(scope);
    for (const stored of [lane, newest]) if (stored) refuseNewerFormat(stored.object);
    const version = versionOfState(caches, scope);
    if (version === before.version) return false;

    const what = lane ? `the WaveLane ${scope}` : `the WaveRollout ${newest?.name ?? ''}`;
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
    const { cluster, caches, scope } = this;
    const { unmigrated, status, latest, basis } = this.opened;
    if (unmigrated.length === 0 || !status || !latest || !caches.scopes.cache.get(scope)) return true;
    return this.guarded(async () => {
      for (const rollout of unmigrated) await caches.rollouts.replace(closedToFormat1(rollout));
      // The old chunks belong to their WaveRollout, and go when someone deletes that.
      const plan = basis && (await writePlan(cluster, basis, ownershipOf(caches, scope)));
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
    const { cluster, caches, scope } = this;
    const { latest, status: stored } = this.opened;
    return this.guarded(async () => {
      const ownership = ownershipOf(caches, scope);
      const before = latest?.uid === wanted.uid ? stored?.rollout : undefined;
      const rollout = before ? wanted : { ...wanted, uid: fingerprint([ownership, wanted.name, wanted.startedAt]) };
      const plan =
        before?.status.plan ?? (isFrozen(rollout) ? await writePlan(cluster, rollout, ownership) : undefined);
      const record = encodeRollout(rollout, plan);
      if (before && differenceOf(before.status, record.status, MINOR_IN_RECORD) === 'none')
        this.opened = this.withLatest(rollout);
      else await this.write(rollout, { rollout: record, memory: plan ? undefined : this.memoryRecord() });
    });
  }

  private withLatest(latest: Rollout): Opened {
    return { ...this.opened, latest, basis: isFrozen(latest) ? latest : this.opened.basis, dueAt: undefined };
  }

  private async write(latest: Rollout, status: LaneStatus): Promise<void> {
    const { caches, scope } = this;
    const lane = await writeLane(caches, scope, this.opened.lane, status, ownershipOf(caches, scope));
    // Unless the watch has already brought a newer version, which the next `load` must open.
    const version =
      caches.lanes.cache.get(scope)?.resourceVersion === lane.resourceVersion ? versionOfState(caches, scope) : '';
    this.opened = { ...this.withLatest(latest), lane, status, unmigrated: [], version };
  }

  private async guarded(write: () => Promise<void>): Promise<boolean> {
    const { caches, scope } = this;
    const { version, unmigrated } = this.opened;
    try {
      await write();
      return true;
    } catch (error) {
      if (!isOutdated(error)) throw error;
      await Promise.all([
        caches.lanes.read(scope),
        ...unmigrated.map(({ metadata }) => caches.rollouts.read(metadata.name)),
      ]);
      // Unless reading again has taught us something, trying again would only spin.
      if (versionOfState(caches, scope) === version) throw error;
      return false;
    }
  }

  private async open(): Promise<Opened> {
    const state = storedStateOf(this.caches, this.scope);
    if (!state.status) return state;
    const { rollout, memory } = state.status;
    const { plan } = rollout.status;
    const latest = decodeRollout(rollout, plan && (await this.planAt(rollout.name, plan)));
    const earlier = memory && decodeMemory(memory, await this.planAt(memory.name, memory.plan));
    return { ...state, latest, basis: isFrozen(latest) ? latest : earlier };
  }

  /** A plan never changes, so the one that is open is not read again. */
  private async planAt(name: string, pointer: PlanPointer): Promise<FrozenPlan> {
    const { status, basis } = this.opened;
    const known = status?.rollout.status.plan ?? status?.memory?.plan;
    if (basis && known?.digest === pointer.digest) return basis.plan;
    return readPlan(this.cluster, { namespace: this.caches.namespace, name }, pointer);
  }
}
