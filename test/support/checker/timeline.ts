/** A value that changes over time. */
export class Timeline<T> {
  private readonly entries: { from: number; value: T }[];

  constructor(first: T) {
    this.entries = [{ from: -Infinity, value: first }];
  }

  get present(): T {
    return this.entries.at(-1).value;
  }

  /** When it got its present value. */
  get since(): number {
    return this.entries.at(-1).from;
  }

  /** When it got the first value like this that it had from `start` on. */
  firstBecame(isLike: (value: T) => boolean, start: number): number | undefined {
    return this.entriesFrom(start).find(({ value }) => isLike(value))?.from;
  }

  set(from: number, value: T) {
    this.entries.push({ from, value });
  }

  /** Every value that it had at some time from `start` to `end`, oldest first. */
  during(start: number, end = Infinity): T[] {
    return this.entriesFrom(start)
      .filter(({ from }) => from <= end)
      .map(({ value }) => value);
  }

  private entriesFrom(start: number) {
    const first = this.entries.findLastIndex(({ from }) => from < start);
    return this.entries.slice(Math.max(0, first));
  }
}
