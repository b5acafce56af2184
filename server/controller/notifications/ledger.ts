import type { Delivery } from '../../endpoints/notification';
import { hasEnded } from '../../engine/model/rollout';
import type { Edit, NotificationRecord, Stop } from '../../store/notification-record';
import { editsSince } from './edits';
import { newsIn, ofEdit, waitPrefixOf, type News, type Sources } from './news';
import { LONGEST_WAIT, Outbox } from './outbox';

const MOST_EDITS = 100;
/** A dependency is often at rest for a moment, between a commit and its rollout. */
const BLOCKED_AFTER = 60_000;

export interface Present extends Sources {
  scopeUid: string;
  endpoints: readonly string[];
  /** Undefined while the scope has no set, whose pauses and holds another scope may have by now. */
  stops?: Stop[];
}

/** Which of one scope's news each endpoint has yet to get. */
export class Ledger {
  readonly outboxes = new Map<string, Outbox>();
  /** It knows something that a new leader could not find out again. */
  isUnsaved = false;
  private seen: Set<string>;
  private stops: Stop[];
  private edits: Edit[];
  private blockedSince = new Map<string, number>();

  /** Without a record it begins with the open rollouts, and leaves the past untold. */
  constructor(
    record: NotificationRecord | undefined,
    present: Present,
    private readonly onDelivery: (endpoint: string, news: News, delivery: Delivery, cause?: string) => void,
  ) {
    this.stops = record?.stops ?? present.stops ?? [];
    this.edits = record?.edits ?? [];
    const news = this.newsIn(present);
    this.seen = new Set(record?.seen ?? news.flatMap(({ key, isOpen }) => (isOpen ? [] : key)));
    for (const { endpoint, keys } of record?.waiting ?? []) {
      const wanted = new Set(keys);
      this.outboxOf(endpoint).waiting.push(...news.filter(({ key }) => wanted.has(key)));
    }
    this.isUnsaved = !record;
  }

  get record(): NotificationRecord {
    const waiting = [...this.outboxes]
      .map(([endpoint, outbox]) => ({ endpoint, keys: outbox.waiting.map(({ key }) => key) }))
      .filter(({ keys }) => keys.length > 0);
    return { seen: [...this.seen], waiting, stops: this.stops, edits: this.edits };
  }

  /** Gives each endpoint what is new. Returns when time alone will bring more. */
  update(present: Present): number {
    const { now, endpoints, loaded, stops = this.stops } = present;
    const open = [...loaded.values()].filter((rollout) => !hasEnded(rollout));
    const news = this.newsIn(present);
    const unseen = news.filter(({ key, at }) => !this.seen.has(key) && now < at + LONGEST_WAIT);
    const blocked = unseen.filter(({ details }) => details.event === 'blocked');
    this.blockedSince = new Map(blocked.map(({ key }) => [key, this.blockedSince.get(key) ?? now]));
    const dueAt = ({ key }: News): number => (this.blockedSince.get(key) ?? -Infinity) + BLOCKED_AFTER;
    const fresh = unseen.filter((each) => dueAt(each) <= now);

    const edits = editsSince({ stops: this.stops, edits: this.edits }, stops, {
      fresh,
      isEndingRollback: open.some(({ reason }) => reason.code === 'Pausing'),
      now,
    });
    fresh.push(...edits.map((edit) => ofEdit(edit, present, present.scopeUid)));
    this.stops = stops;
    this.edits = [...this.edits, ...edits].slice(-MOST_EDITS);
    this.isUnsaved ||= edits.length > 0;

    // A wait that comes back is not told again, so its key is kept for as long as its rollout is open.
    const prefixes = open.map(({ uid }) => waitPrefixOf(uid));
    const recent = new Set(news.flatMap(({ key, at }) => (now < at + 2 * LONGEST_WAIT ? key : [])));
    const kept = [...this.seen].filter((key) => recent.has(key) || prefixes.some((prefix) => key.startsWith(prefix)));
    this.seen = new Set([...kept, ...fresh.map(({ key }) => key)]);

    for (const name of this.outboxes.keys()) if (!endpoints.includes(name)) this.outboxes.delete(name);
    for (const name of endpoints) this.outboxOf(name).waiting.push(...fresh);
    return Math.min(...blocked.map(dueAt).filter((at) => at > now));
  }

  private newsIn(present: Present): News[] {
    const edits = this.edits.map((edit) => ofEdit(edit, present, present.scopeUid));
    return [...newsIn(present), ...edits].sort((a, b) => a.at - b.at);
  }

  private outboxOf(endpoint: string): Outbox {
    const outbox =
      this.outboxes.get(endpoint) ??
      new Outbox((...outcome) => {
        this.isUnsaved = true;
        this.onDelivery(endpoint, ...outcome);
      });
    this.outboxes.set(endpoint, outbox);
    return outbox;
  }
}
