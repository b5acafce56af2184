/**
 * What has lately been made for each key. A fleet repeats a few revisions and sources thousands of times, and so holds
 * each once. A value must depend on its key alone, and nobody may change it.
 */
export class Recent<Value extends object | string> {
  private readonly values = new Map<string, Value>();

  constructor(private readonly most: number) {}

  get(key: string, make: () => Value): Value {
    let value = this.values.get(key);
    if (value === undefined) {
      if (this.values.size >= this.most) this.values.clear();
      this.values.set(key, (value = make()));
    }
    return value;
  }
}
