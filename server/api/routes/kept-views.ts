import { everyApplication } from '../../contract/applications';
import type { SetView } from '../../contract/set-view';
import type { Rights } from '../access/rights';

/** In Applications, each of which takes some 400 bytes. */
export const ROOM = 32_000;
/** What a view or a lane takes besides its Applications, in the same measure. */
const OVERHEAD = 10;
/** A tab asks once a second for as long as it is visible. */
export const PATIENCE = 10_000;

interface Kept {
  view: SetView;
  size: number;
  askedAt: number;
}

/**
 * The views that callers have now, as they were redacted for them. One is found only under the rights that it was made
 * for, so a tag that is somebody else's, or from before a change of the policy, finds nothing.
 */
export class KeptViews {
  private readonly views = new Map<string, Kept>();
  private readonly numbers = new WeakMap<Rights, number>();
  private callers = 0;

  constructor(private readonly now = (): number => performance.now()) {}

  /** If there is no room it is not kept. To push out another would leave all callers without one, each in turn. */
  keep(rights: Rights, etag: string, view: SetView): void {
    const askedAt = this.now();
    const size = everyApplication(view).length + OVERHEAD * (1 + (view.lanes?.length ?? 0));
    let taken = 0;
    for (const [key, kept] of this.views) {
      if (askedAt - kept.askedAt > PATIENCE) this.views.delete(key);
      else taken += kept.size;
    }
    if (taken + size <= ROOM) this.views.set(this.keyOf(rights, etag), { view, size, askedAt });
  }

  /** It also notes that the caller is still there. */
  find(rights: Rights, etag: string): SetView | undefined {
    const kept = this.views.get(this.keyOf(rights, etag));
    if (kept) kept.askedAt = this.now();
    return kept?.view;
  }

  drop(rights: Rights, etag: string): void {
    this.views.delete(this.keyOf(rights, etag));
  }

  private keyOf(rights: Rights, etag: string): string {
    const number = this.numbers.get(rights) ?? this.callers++;
    this.numbers.set(rights, number);
    return `${number} ${etag}`;
  }
}
