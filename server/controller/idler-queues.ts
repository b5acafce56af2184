import type { Idler } from '../rollout/cruise';

interface Queue {
  /** Any one of them. */
  idler: Idler;
  /** Into the plan's members, ascending. */
  indexes: number[];
}

/** A rollout's idle members, by kind and in the plan's order. */
export class IdlerQueues {
  private readonly idlers = new Map<number, Idler>();
  private readonly byKind = new Map<string, Queue>();
  /** How many of them hold a slot. */
  slots = 0;
  /** No idler's timeout runs out sooner. It may be that of one that has left. */
  firstTimeout = Infinity;

  get(index: number): Idler | undefined {
    return this.idlers.get(index);
  }

  queues(): readonly Readonly<Queue>[] {
    return [...this.byKind.values()];
  }

  /** Without an `idler`, the member is idle no more. */
  set(index: number, idler: Idler | undefined): void {
    this.remove(index);
    if (!idler) return;
    const queue = this.byKind.get(idler.kind) ?? { idler, indexes: [] };
    queue.indexes.splice(placeOf(index, queue.indexes), 0, index);
    this.byKind.set(idler.kind, queue);
    this.idlers.set(index, idler);
    this.slots += Number(idler.holdsSlot);
    this.firstTimeout = Math.min(this.firstTimeout, idler.until);
  }

  private remove(index: number): void {
    const idler = this.idlers.get(index);
    if (!idler) return;
    const indexes = this.byKind.get(idler.kind)?.indexes ?? [];
    indexes.splice(placeOf(index, indexes), 1);
    if (indexes.length === 0) this.byKind.delete(idler.kind);
    this.idlers.delete(index);
    this.slots -= Number(idler.holdsSlot);
  }
}

/** How many of the ascending `numbers` are less than `number`. */
function placeOf(number: number, numbers: readonly number[]): number {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((numbers[middle] ?? Infinity) < number) low = middle + 1;
    else high = middle;
  }
  return low;
}
