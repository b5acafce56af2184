import { emptyScratch, type Scratch } from '../rollout/scratch';

/** Lends out what a frozen rollout's scratch says of a few members, and takes it back, without a pass over the rest. */
export class ScratchParts {
  /** The topics of the timers, by their last word, which is a member's UID if they are about one. */
  private readonly topics = new Map<string, Set<string>>();

  constructor(private readonly whole: Scratch) {
    for (const topic of whole.timers.keys()) this.enrol(topic);
  }

  take(uids: readonly string[]): Scratch {
    const { whole } = this;
    const topics = uids.flatMap((uid) => [...(this.topics.get(uid) ?? [])]);
    return {
      ...emptyScratch(whole.rollout),
      barriers: entriesOf(whole.barriers, uids),
      verdicts: entriesOf(whole.verdicts, uids),
      failures: entriesOf(whole.failures, uids),
      timers: entriesOf(whole.timers, topics),
      wereOutOfSync: entriesOf(whole.wereOutOfSync, uids),
    };
  }

  /** `after` is what a step made of the part that was `taken`. */
  putBack(taken: Scratch, after: Scratch): void {
    const { whole } = this;
    replace(whole.barriers, taken.barriers, after.barriers);
    replace(whole.verdicts, taken.verdicts, after.verdicts);
    replace(whole.wereOutOfSync, taken.wereOutOfSync, after.wereOutOfSync);
    replace(whole.failures, taken.failures, after.failures);
    replace(whole.timers, taken.timers, after.timers);
    for (const topic of after.timers.keys()) this.enrol(topic);
  }

  private enrol(topic: string): void {
    const uid = topic.slice(topic.lastIndexOf(' ') + 1);
    this.topics.set(uid, (this.topics.get(uid) ?? new Set<string>()).add(topic));
  }
}

function entriesOf<T>(map: ReadonlyMap<string, T>, keys: readonly string[]): Map<string, T> {
  const entries = new Map<string, T>();
  for (const key of keys) {
    const value = map.get(key);
    if (value !== undefined) entries.set(key, value);
  }
  return entries;
}

function replace<T>(whole: Map<string, T>, before: ReadonlyMap<string, T>, after: ReadonlyMap<string, T>): void {
  for (const key of before.keys()) if (!after.has(key)) whole.delete(key);
  for (const [key, value] of after) whole.set(key, value);
}
