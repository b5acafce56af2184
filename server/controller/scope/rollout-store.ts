import pLimit from 'p-limit';
import { setsIn } from '../../engine/model/inheritance';
import { hasEnded, isFrozen, type FrozenPlan, type FrozenRollout, type Rollout } from '../../engine/model/rollout';
import { ClusterError, isOutdated, type Cluster } from '../../kube/cluster';
import { messageOf } from '../../runtime/logger';
import { differenceOf } from '../../store/difference';
import { FORMAT, ROLLOUT_LABEL, type Inheritance, type PlanChunk } from '../../store/objects';
import { chunkNames, decodePlan, encodePlan, type PlanPointer } from '../../store/plan-chunks';
import { decodeRollout, encodeStatus, newRolloutObject } from '../../store/rollout-object';
import type { StoredRollout } from '../../store/trim';
import type { NamespaceCache } from '../cache/namespace-cache';

const KEPT_ROLLOUTS = 20;
const CHUNKS_AT_ONCE = 4;
const LONGEST_DELAY = 2_000;

export interface Records {
  latest?: Rollout;
  basis?: FrozenRollout;
  inherited: ReadonlyMap<string, FrozenRollout>;
  /** The sets whose inherited rollout has yet to be loaded. */
  unread: string[];
}

interface Opened {
  stored: StoredRollout;
  rollout: Rollout;
  /** Present if `rollout` is ahead of `stored`. */
  dueAt?: number;
}

/** Reads and writes one scope's rollouts. */
export class RolloutStore {
  private latest?: Opened;
  private basis?: Opened;
  /** By UID. Undefined for one that no longer exists. */
  private inherited = new Map<string, Opened | undefined>();

  constructor(
    private readonly cluster: Cluster,
    private readonly caches: NamespaceCache,
    private readonly scope: string,
  ) {}

  /** As of the last `load` or `save`. */
  get records(): Records {
    const basis = this.basis?.rollout;
    const inherited = new Map<string, FrozenRollout>();
    const unread: string[] = [];
    for (const [set, { uid }] of this.inheritances()) {
      const rollout = this.inherited.get(uid)?.rollout;
      if (isFrozen(rollout)) inherited.set(set, rollout);
      else if (!this.inherited.has(uid)) unread.push(set);
    }
    return { latest: this.latest?.rollout, basis: isFrozen(basis) ? basis : undefined, inherited, unread };
  }

  /** Changes whenever `records` does. */
  get version(): string {
    return [this.latest?.stored.resourceVersion, this.basis?.stored.uid, ...this.inherited.keys()].join();
  }

  /** By set: those that no plan of this scope has taken over yet. */
  inheritances(): Map<string, Inheritance> {
    const { scopeIndex, scopes } = this.caches;
    const { sets, moves } = scopeIndex.membershipOf(this.scope);
    const basis = this.basis?.rollout;
    const pending = [...sets, ...moves.leaving].flatMap((set) => {
      const { inherits } = scopes.cache.get(set) ?? {};
      const isTakenOver = isFrozen(basis) && basis.uid !== inherits?.over && setsIn(basis, this.scope).includes(set);
      return inherits && !isTakenOver ? [[set, inherits] as const] : [];
    });
    return new Map(pending);
  }

  /**
   * True if the latest rollout is not as we last left it: someone else wrote it, or a reply was lost. `toDecide` is
   * false for a replica that only shows the record.
   */
  async load(toDecide: boolean): Promise<boolean> {
    const all = this.newestFirst();
    const newestFrozen = all.find(({ object }) => object.status.plan);
    const latest = all[0] && (await this.open(all[0], toDecide));
    this.basis = newestFrozen === all[0] ? latest : newestFrozen && (await this.open(newestFrozen, toDecide));
    await this.loadInherited();
    const isNews = latest !== this.latest;
    this.latest = latest;
    return isNews;
  }

  /** Such a rollout has ended, and is read once. The watch may not have brought its last version. */
  private async loadInherited(): Promise<void> {
    const { rollouts } = this.caches;
    const loaded = new Map<string, Opened | undefined>();
    for (const { rollout, uid } of this.inheritances().values()) {
      if (loaded.has(uid)) continue;
      const isKnown = this.inherited.has(uid);
      if (!isKnown) await rollouts.read(rollout);
      const stored = rollouts.cache.get(rollout);
      if (stored?.uid !== uid) loaded.set(uid, undefined);
      else loaded.set(uid, this.inherited.get(uid) ?? (await this.open(stored, false)));
    }
    this.inherited = loaded;
  }

  /**
   * Takes the rollout as the latest without storing it, if that can wait. To lose it is then the same as to have crashed
   * a moment sooner, provided that no operation is sent or ended before the next `save`.
   */
  putOff(rollout: Rollout, now: number): boolean {
    const { latest } = this;
    if (latest?.rollout.uid !== rollout.uid || latest.rollout.plan !== rollout.plan || now >= this.dueAt) return false;
    const { status } = latest.stored.object;
    const difference = differenceOf(status, encodeStatus(rollout, status.plan));
    if (difference === 'major') return false;
    const dueAt = difference === 'none' ? undefined : (latest.dueAt ?? now + LONGEST_DELAY);
    this.latest = { ...latest, rollout, dueAt };
    if (isFrozen(rollout)) this.basis = this.latest;
    return true;
  }

  /** When what was put off has to be stored. */
  get dueAt(): number {
    return this.latest?.dueAt ?? Infinity;
  }

  /** False if the stored rollout had changed meanwhile, in which case nothing was written. */
  async save(rollout: Rollout): Promise<boolean> {
    const { rollouts } = this.caches;
    const before = this.latest?.rollout.uid === rollout.uid ? this.latest.stored : undefined;
    try {
      const stored = await (before ? this.update(before, rollout) : this.create(rollout));
      this.latest = { stored, rollout: { ...rollout, uid: stored.uid } };
      if (isFrozen(rollout)) this.basis = this.latest;
      return true;
    } catch (error) {
      if (!isOutdated(error)) throw error;
      const found = await rollouts.read(rollout.name);
      // Unless reading it again has taught us something, trying again would only spin.
      const isNews = found ? found.spec.scope === this.scope : before !== undefined;
      if (!isNews) throw error;
      return false;
    }
  }

  /** Keeps the newest rollouts, and those that are a set's memory however old they are. */
  async trim(): Promise<void> {
    const old = this.newestFirst().slice(KEPT_ROLLOUTS);
    for (const stored of old) {
      if (stored.uid !== this.basis?.stored.uid && !this.caches.isInherited(stored)) await this.erase(stored);
    }
  }

  async eraseAll(): Promise<void> {
    for (const stored of this.newestFirst().reverse()) await this.erase(stored);
  }

  newestFirst(): StoredRollout[] {
    return this.caches.rolloutsOf(this.scope);
  }

  private create(rollout: Rollout): Promise<StoredRollout> {
    const scope = this.caches.scopes.cache.get(this.scope);
    if (!scope) throw new Error(`the WaveScope ${this.scope} has just been deleted`);
    return this.caches.rollouts.create(newRolloutObject(rollout, scope));
  }

  private async update(before: StoredRollout, rollout: Rollout): Promise<StoredRollout> {
    const { object } = before;
    const plan = object.status.plan ?? (rollout.plan && (await this.writePlan(before, rollout.plan)));
    const status = encodeStatus(rollout, plan);
    if (differenceOf(object.status, status) === 'none') return before;
    return this.caches.rollouts.replace({ ...object, status });
  }

  /** The chunks come first. The plan exists from the moment that the rollout points to them. */
  private async writePlan({ object }: StoredRollout, plan: FrozenPlan): Promise<PlanPointer> {
    const { pointer, chunks } = encodePlan(plan, object);
    await pLimit(CHUNKS_AT_ONCE).map(chunks, (chunk) =>
      this.cluster.create('ControllerRevision', chunk).catch((error: unknown) => {
        if (!(error instanceof ClusterError && error.status === 409)) throw error;
      }),
    );
    return pointer;
  }

  private async open(stored: StoredRollout, toDecide: boolean): Promise<Opened> {
    const known = [this.latest, this.basis].find((opened) => opened?.stored.uid === stored.uid);
    if (known?.stored.resourceVersion === stored.resourceVersion) return known;

    const { spec, status } = stored.object;
    if (spec.format > FORMAT) {
      throw new Error(`the WaveRollout ${stored.name} has format ${spec.format}, which needs a newer argocd-waves`);
    }
    const knownPlan =
      known?.stored.object.status.plan?.digest === status.plan?.digest ? known?.rollout.plan : undefined;
    const chunks = status.plan && !knownPlan ? await this.readChunks(stored, status.plan) : undefined;
    // Whoever wrote this version may have seen more of the Applications than our watch has delivered.
    if (toDecide && status.plan && !hasEnded(status)) await this.caches.applications.list();
    try {
      return { stored, rollout: decodeRollout(stored.object, chunks ? decodePlan(chunks) : knownPlan) };
    } catch (error) {
      throw damaged(stored, messageOf(error));
    }
  }

  private readChunks(stored: StoredRollout, pointer: PlanPointer): Promise<PlanChunk[]> {
    return pLimit(CHUNKS_AT_ONCE).map(chunkNames(stored.name, pointer), async (name) => {
      const chunk = await this.cluster.get('ControllerRevision', { namespace: stored.namespace, name });
      if (!chunk) throw damaged(stored, `the ControllerRevision ${name} is missing`);
      return chunk;
    });
  }

  /** The garbage collector would take the chunks too, but not every control plane runs one. */
  private async erase(stored: StoredRollout): Promise<void> {
    await this.caches.rollouts.delete(stored);
    await this.cluster.deleteLabelled('ControllerRevision', stored.namespace, {
      key: ROLLOUT_LABEL,
      value: stored.uid,
    });
  }
}

function damaged({ name }: StoredRollout, cause: string): Error {
  return new Error(`the WaveRollout ${name} cannot be opened: ${cause}. Restore it, or delete it to go on without it.`);
}
