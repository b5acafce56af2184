import { setsIn } from '../../engine/memory/inheritance';
import { generationOf } from '../../engine/memory/lanes';
import type { Basis } from '../../engine/model/rollout';
import type { Cluster } from '../../kube/cluster';
import { memoryFrom } from '../../store/format-1';
import { ownedBy, type Inheritance } from '../../store/objects';
import { decodeMemory, encodeMemory } from '../../store/record';
import { memoryRecord, parseStored, type MemoryRecord } from '../../store/schema';
import type { NamespaceCache } from '../cache/namespace-cache';
import { patchScope } from './patch-scope';
import { opening, readPlan, writePlan } from './plans';

/** The memory that a scope's sets have brought from other scopes. It counts until a plan of this lane has the set. */
export class Inherited {
  /** By the id of the rollout. Undefined for one whose scope has been deleted, and its plan with it. */
  private opened = new Map<string, Basis | undefined>();

  constructor(
    private readonly cluster: Cluster,
    private readonly caches: NamespaceCache,
    private readonly scope: string,
  ) {}

  /** Changes whenever `load` has found something else. */
  get version(): string {
    return [...this.opened.keys()].join();
  }

  /** By set. `basis` is this lane's own. */
  pending(basis: Basis | undefined): Map<string, Inheritance> {
    const { scopeIndex, scopes } = this.caches;
    const { sets, moves } = scopeIndex.membershipOf(this.scope);
    const pending = [...sets, ...moves.leaving].flatMap((set) => {
      const { inherits } = scopes.cache.get(set) ?? {};
      const isNewer = basis && basis.uid !== inherits?.over && generationOf(basis) > (inherits?.after ?? -1);
      const isTakenOver = isNewer && setsIn(basis, this.scope).includes(set);
      return inherits && !isTakenOver ? [[set, inherits] as const] : [];
    });
    return new Map(pending);
  }

  /** `unread` are the sets whose memory has yet to be loaded. */
  bySet(basis: Basis | undefined): { inherited: ReadonlyMap<string, Basis>; unread: string[] } {
    const inherited = new Map<string, Basis>();
    const unread: string[] = [];
    for (const [set, { uid }] of this.pending(basis)) {
      const memory = this.opened.get(uid);
      if (memory) inherited.set(set, memory);
      else if (!this.opened.has(uid)) unread.push(set);
    }
    return { inherited, unread };
  }

  async load(basis: Basis | undefined): Promise<void> {
    const opened = new Map<string, Basis | undefined>();
    for (const [set, inherits] of this.pending(basis)) {
      const { uid } = inherits;
      const known = [opened, this.opened].find((each) => each.has(uid));
      const open = (): Promise<Basis | undefined> => this.open(inherits);
      opened.set(
        uid,
        known ? known.get(uid) : await opening(`status.inherits of the WaveScope ${set}`, 'remove it', open),
      );
    }
    this.opened = opened;
  }

  /** In format 1 the memory was only in a WaveRollout. This copies it to the set's WaveScope. False on a conflict. */
  async migrate(basis: Basis | undefined): Promise<boolean> {
    const { cluster, caches } = this;
    for (const [set, inherits] of this.pending(basis)) {
      const own = caches.scopes.cache.get(set);
      const source = caches.rollouts.cache.get(inherits.rollout);
      const opened = this.opened.get(inherits.uid);
      if (recordIn(inherits) || !own || !source || !opened) continue;
      const { scope } = source.object.spec;
      const plan = await writePlan(cluster, opened, ownedBy(caches.scopes.cache.get(scope) ?? own));
      if (!(await patchScope(caches, own, { status: { inherits: { memory: encodeMemory(opened, scope, plan) } } })))
        return false;
    }
    return true;
  }

  private async open(inherits: Inheritance): Promise<Basis | undefined> {
    const { scopes, rollouts, namespace } = this.caches;
    let memory = recordIn(inherits);
    if (!memory) {
      // The watch may not have brought its last version.
      const old = await rollouts.read(inherits.rollout);
      if (old?.spec.id === inherits.uid)
        throw new Error('it has no `memory`, as when the CRDs are older than the backend');
      if (old?.metadata.uid !== inherits.uid) return undefined;
      memory = memoryFrom(old);
    } else if (!scopes.cache.get(memory.scope) && !(await scopes.read(memory.scope))) {
      return undefined;
    }
    return decodeMemory(memory, await readPlan(this.cluster, { namespace, name: memory.name }, memory.plan));
  }
}

/** A replica of the older release would move the set on, and leave the record of the move before. */
function recordIn({ memory, uid }: Inheritance): MemoryRecord | undefined {
  return memory?.id === uid ? parseStored(memoryRecord, memory) : undefined;
}
