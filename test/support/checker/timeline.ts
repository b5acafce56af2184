/** A value that changes over time. */
export class Timeline<T> {
  private readonly entries: { from: number; value: T }[];

  constructor(first: T) {
    this.entries = [{ from: -Infinity, value: first }];
  }

  get present(): T {
    return this.entries.at(-1).value;
  }

  set(from: number, value: T) {
    this.entries.push({ from, value });
  }

  /** Every value that it had at some time from `start` to `end`, oldest first. */
  during(start: number, end = Infinity): T[] {
    const first = Math.max(
      0,
      this.entries.findLastIndex(({ from }) => from < start),
    );
    return this.entries
      .slice(first)
      .filter(({ from }) => from <= end)
      .map(({ value }) => value);
  }
}
