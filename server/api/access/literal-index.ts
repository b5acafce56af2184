/** A literal's start tells it from others nearly as well as the whole, and bounds the work at each place in a text. */
const DEEPEST = 32;

interface Branch<Item> {
  next?: Map<number, Branch<Item>>;
  items?: Item[];
}

/** Items filed under literals. One pass over a text finds those whose literal may be in it, however many others there are. */
export class LiteralIndex<Item> {
  private readonly root: Branch<Item> = {};

  add(literal: string, item: Item): void {
    let branch = this.root;
    for (let at = 0; at < Math.min(literal.length, DEEPEST); at++) {
      const branches = (branch.next ??= new Map<number, Branch<Item>>());
      branch = branches.get(literal.charCodeAt(at)) ?? {};
      branches.set(literal.charCodeAt(at), branch);
    }
    (branch.items ??= []).push(item);
  }

  /** Every item whose literal is in the text is tried, until one passes. */
  some(text: string, passes: (item: Item) => boolean): boolean {
    if (this.root.items?.some(passes)) return true;
    for (let start = 0; start < text.length; start++) {
      let branch: Branch<Item> | undefined = this.root;
      for (let at = start; branch && at < text.length; at++) {
        branch = branch.next?.get(text.charCodeAt(at));
        if (branch?.items?.some(passes)) return true;
      }
    }
    return false;
  }
}
