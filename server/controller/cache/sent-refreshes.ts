import { subjectOf, type ActionResult } from '../../engine/model/actions';
import type { SentRefresh } from '../../engine/model/snapshot';

/** A set's generators are known to have run after two round trips. */
const KEPT = 2;
const LIFETIME = 60_000;

/** The refreshes that the scopes of one namespace have sent lately, so that each need not send its own. */
export class SentRefreshes {
  /** By UID, the least recent first. */
  private readonly sent = new Map<string, SentRefresh[]>();

  readonly of = (uid: string): readonly SentRefresh[] => this.sent.get(uid) ?? [];

  /** `sentAt` is no later than any of the requests. */
  note(results: readonly ActionResult[], sentAt: number): void {
    for (const [uid, refreshes] of this.sent) {
      if (refreshes.some((refresh) => refresh.sentAt > sentAt - LIFETIME)) break;
      this.sent.delete(uid);
    }
    for (const { action, result } of results) {
      const { key, outdated } = (action.type === 'refresh' ? action.confirmation : undefined) ?? {};
      const isRoundTrip = action.type === 'refreshSet' && action.value === undefined;
      if (result !== 'done' || (key === undefined && !isRoundTrip)) continue;
      const { uid } = subjectOf(action);
      const refreshes = [...this.of(uid), { sentAt, key, outdated }].slice(-KEPT);
      this.sent.delete(uid);
      this.sent.set(uid, refreshes);
    }
  }
}
